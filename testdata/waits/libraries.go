package main

import (
	"bufio"
	"context"
	"crypto/tls"
	"database/sql"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"os"
	"os/exec"
	"runtime/debug"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"
	"google.golang.org/grpc"
	"google.golang.org/grpc/health/grpc_health_v1"
)

// Each row of the table of libraries has a program here.
func init() {
	maps.Copy(programs, map[string]func(){
		"sql-nested": sqlNested, "sql-rows-left": sqlRowsLeft, "sql-slow-holder": sqlSlowHolder, "sql-no-answer": sqlNoAnswer, "pgx-not-released": pgxNotReleased,
		"http-limit": httpLimit, "http-limit-bodies": httpLimitBodies, "http-bodies": httpBodies, "http-no-answer": httpNoAnswer,
		"http-half-body": httpHalfBody, "http-handshake": httpHandshake, "grpc-call": grpcCall, "grpc-send": grpcSend,
		"semaphore": semaphoreHeld, "errgroup-limit": errgroupLimit, "errgroup-wait": errgroupWait, "singleflight": sharedCall,
		"child-output": childOutput, "child-run": childRun, "grandchild": grandchild, "pipe-write": pipeWrite, "pipe-read": pipeRead,
		"file-lock": fileLock, "log-writer": logWriter, "peer-does-not-read": peerDoesNotRead, "peer-is-silent": peerIsSilent, "collector": collector,
		"healthy-streams": healthyStreams, "healthy-events": healthyEvents, "healthy-sockets": healthySockets, "healthy-daemon": healthyDaemon,
	})
}

var ctx = context.Background()

func placeOrder(db *sql.DB, begun func()) {
	tx := must(db.Begin())
	defer tx.Rollback()
	begun()
	db.QueryRow("select price").Scan(new(int))
}

func sqlNested() {
	db := openDB(2)
	requests(5, func(http.ResponseWriter, *http.Request) { placeOrder(db, func() { time.Sleep(3 * time.Second) }) })
}

func anyOrders(db *sql.DB) bool { return must(db.Query("select id")).Next() }

func sqlRowsLeft() {
	db := openDB(2)
	requests(5, func(http.ResponseWriter, *http.Request) { anyOrders(db) })
}

func chargeCard() { http.Get(url("/never")) }

func sqlSlowHolder() {
	db := openDB(2)
	requests(5, func(http.ResponseWriter, *http.Request) {
		tx := must(db.Begin())
		defer tx.Commit()
		chargeCard()
	})
}

func lockRow(db *sql.DB) { db.Exec("select id for update") }

func sqlNoAnswer() {
	db := openDB(10)
	requests(3, func(http.ResponseWriter, *http.Request) { lockRow(db) })
}

func countUsers(pool *pgxpool.Pool) { must(pool.Acquire(ctx)).Exec(ctx, "select count") }

func pgxNotReleased() {
	pool := must(pgxpool.New(ctx, databaseURL()+"&pool_max_conns=2"))
	requests(5, func(http.ResponseWriter, *http.Request) { countUsers(pool) })
}

func limitedClient() *http.Client { return &http.Client{Transport: &http.Transport{MaxConnsPerHost: 2}} }

func fetchRates(client *http.Client, path string) { client.Get(url(path)) }

func httpLimit() {
	client := limitedClient()
	requests(6, func(http.ResponseWriter, *http.Request) { fetchRates(client, "/never") })
}

func httpLimitBodies() {
	client := limitedClient()
	requests(6, func(http.ResponseWriter, *http.Request) { fetchRates(client, "/ok") })
}

func httpBodies() {
	for range 6 {
		fetchRates(http.DefaultClient, "/ok")
	}
}

func httpNoAnswer() { requests(3, func(http.ResponseWriter, *http.Request) { chargeCard() }) }

func loadCatalog() { io.ReadAll(must(http.Get(url("/half"))).Body) }

func httpHalfBody() { loadCatalog() }

func greet(address string) { tls.Dial("tcp", address, nil) }

func httpHandshake() { go greet(listen().Addr().String()) }

func askHealth(conn *grpc.ClientConn) {
	grpc_health_v1.NewHealthClient(conn).Check(ctx, &grpc_health_v1.HealthCheckRequest{})
}

func grpcCall() {
	conn := dialGRPC()
	requests(3, func(http.ResponseWriter, *http.Request) { askHealth(conn) })
}

func upload(conn *grpc.ClientConn) {
	stream := must(conn.NewStream(ctx, &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, "/shop.Files/Upload"))
	for stream.SendMsg(&grpc_health_v1.HealthCheckRequest{Service: strings.Repeat("x", 1<<16)}) == nil {
	}
}

func grpcSend() { go upload(dialGRPC()) }

func resize(slots *semaphore.Weighted) {
	slots.Acquire(ctx, 1)
	defer slots.Release(1)
	convert()
}

func convert() { child().Output() }

func semaphoreHeld() {
	slots := semaphore.NewWeighted(2)
	requests(5, func(http.ResponseWriter, *http.Request) { resize(slots) })
}

func crawl(g *errgroup.Group) {
	for range 3 {
		g.Go(func() error {
			crawl(g)
			return nil
		})
	}
}

func errgroupLimit() {
	g := new(errgroup.Group)
	g.SetLimit(3)
	crawl(g)
	g.Wait()
}

func errgroupWait() {
	var g errgroup.Group
	failures := make(chan error)
	g.Go(func() error { return reportFailure(failures) })
	g.Wait()
}

func reportFailure(failures chan error) error {
	failures <- io.EOF
	return nil
}

func sharedCall() {
	var calls singleflight.Group
	requests(4, func(http.ResponseWriter, *http.Request) {
		calls.Do("catalog", func() (any, error) {
			loadCatalog()
			return nil, nil
		})
	})
}

func childOutput() { go convert() }

func childRun() { child().Run() }

// grandchild's shell ends at once, and leaves a process behind that has its output open.
func grandchild() {
	cmd := exec.Command("sh", "-c", "sleep 80 &")
	cmd.Output()
}

func export(w io.Writer) { fmt.Fprintln(w, "id,name") }

func pipeWrite() {
	_, w := io.Pipe()
	go export(w)
}

func pipeRead() {
	r, _ := io.Pipe()
	var wg sync.WaitGroup
	requests(1, func(http.ResponseWriter, *http.Request) {
		wg.Go(func() { unpack(r) })
		wg.Wait()
	})
}

func unpack(r io.Reader) { io.ReadAll(r) }

func lockFile(name string) { syscall.Flock(int(keep(must(os.Open(name))).Fd()), syscall.LOCK_EX) }

func fileLock() {
	name := must(os.CreateTemp("", "lock")).Name()
	time.AfterFunc(5*time.Second, func() { os.Remove(name) })
	lockFile(name)
	lockFile(name)
}

func audit(logger *slog.Logger) { logger.Info("seen", "body", strings.Repeat("x", 1<<17)) }

func logWriter() {
	logger := slog.New(slog.NewJSONHandler(fullPipe(), nil))
	requests(4, func(http.ResponseWriter, *http.Request) { audit(logger) })
}

func push(conn net.Conn) {
	for {
		conn.Write(make([]byte, 1<<20))
	}
}

func dialSilent() net.Conn { return must(net.Dial("tcp", listen().Addr().String())) }

func peerDoesNotRead() { go push(dialSilent()) }

func askCache(conn net.Conn) { bufio.NewReader(conn).ReadString('\n') }

func peerIsSilent() { requests(3, func(http.ResponseWriter, *http.Request) { askCache(dialSilent()) }) }

type leaf struct{ next *leaf }

func grow() (head *leaf) {
	for range 20_000 {
		head = &leaf{head}
	}
	return head
}

// collector is at its memory limit for the last seconds before the dump.
func collector() {
	time.Sleep(72 * time.Second)
	debug.SetMemoryLimit(1 << 20)
	for range 60 {
		go func() {
			for {
				grow()
			}
		}()
	}
}

// healthyStreams has loops that wait for a long poll, streams and a child, among others that idle.
func healthyStreams() { runAll(pollChanges, followEvents, watchHealth, supervise, compactHourly) }

func runAll(loops ...func()) {
	var wg sync.WaitGroup
	for _, loop := range loops {
		wg.Go(loop)
	}
	wg.Wait()
}

func pollChanges() { http.Get(url("/never")) }

func followEvents() {
	for lines := bufio.NewScanner(must(http.Get(url("/half"))).Body); lines.Scan(); {
	}
}

func watchHealth() {
	must(grpc_health_v1.NewHealthClient(dialGRPC()).Watch(ctx, &grpc_health_v1.HealthCheckRequest{})).Recv()
}

func supervise() { child().Run() }

func compactHourly() {
	for range time.Tick(time.Hour) {
	}
}

func healthyEvents() {
	events := make(chan string)
	requests(120, func(w http.ResponseWriter, r *http.Request) {
		select {
		case event := <-events:
			io.WriteString(w, event)
		case <-r.Context().Done():
		}
	})
}

func healthySockets() {
	requests(120, func(w http.ResponseWriter, _ *http.Request) {
		conn, _, _ := w.(http.Hijacker).Hijack()
		go writePump(conn, make(chan []byte))
		io.Copy(io.Discard, conn)
	})
}

func writePump(conn net.Conn, out chan []byte) {
	for message := range out {
		conn.Write(message)
	}
}

func healthyDaemon() { runAll(compactHourly, compactHourly) }
