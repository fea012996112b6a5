package main

import (
	"bufio"
	"context"
	"database/sql"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"
)

// These hang as tools and gateways do. The last few are healthy.
func init() {
	maps.Copy(programs, map[string]func(){
		"config-hook": configHook, "conn-map": connMap, "read-twice": readTwice, "scatter": scatter, "stderr-unread": stderrUnread,
		"report-chain": reportChain, "barrier": barrier, "drain-under-lock": drainUnderLock, "flight-in-flight": flightInFlight, "migration": migration,
		"health-probes": healthProbes, "timeout-leak": timeoutLeak, "rpc-in-tx": rpcInTx, "log-under-lock": logUnderLock, "supervisor": supervisorStop,
		"weighted-loop": weightedLoop, "state-file": stateFile, "three-stages": threeStages, "ack": ackNeverSent, "cond-close": condClose,
		"healthy-proxy": healthyProxy, "healthy-batch": healthyBatch, "healthy-actor": healthyActor, "healthy-agent": healthyAgent, "healthy-transaction": healthyTransaction,
	})
}

type Config struct {
	mu    sync.RWMutex
	hooks []func()
}

func (c *Config) Apply() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, hook := range c.hooks {
		hook()
	}
}

func (c *Config) Flag() bool {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return len(c.hooks) > 0
}

func rebuildRoutes(c *Config) { c.Flag() }

func configHook() {
	background()
	c := new(Config)
	c.hooks = append(c.hooks, func() { rebuildRoutes(c) })
	go c.Apply()
	time.Sleep(time.Second)
	requests(7, func(http.ResponseWriter, *http.Request) { c.Flag() })
}

type Backends struct {
	sync.Mutex
	conns map[string]net.Conn
}

func (b *Backends) For(name string) net.Conn {
	b.Lock()
	defer b.Unlock()
	if b.conns[name] == nil {
		b.conns[name] = login(dialSilent())
	}
	return b.conns[name]
}

func login(conn net.Conn) net.Conn {
	conn.Read(make([]byte, 4))
	return conn
}

func (b *Backends) reap() {
	for range time.Tick(2 * time.Second) {
		b.Lock()
		clear(b.conns)
		b.Unlock()
	}
}

func connMap() {
	background()
	b := &Backends{conns: map[string]net.Conn{}}
	go b.reap()
	requests(6, func(http.ResponseWriter, *http.Request) { b.For("billing") })
}

type Topology struct {
	mu    sync.RWMutex
	nodes []string
}

func (t *Topology) Describe() int {
	t.mu.RLock()
	defer t.mu.RUnlock()
	time.Sleep(2 * time.Second)
	return t.Size() + len(t.nodes)
}

func (t *Topology) Size() int {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return len(t.nodes)
}

func (t *Topology) Join() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.nodes = append(t.nodes, "new")
}

func readTwice() {
	background()
	t := new(Topology)
	go t.Describe()
	time.Sleep(time.Second)
	go t.Join()
	time.Sleep(2 * time.Second)
	requests(4, func(http.ResponseWriter, *http.Request) { t.Describe() })
}

func queryShard(n int, hits chan<- int) {
	if n == 2 {
		http.Get(url("/never"))
	}
	hits <- n
}

func searchShards() (total int) {
	hits := make(chan int, 3)
	for n := range 3 {
		go queryShard(n, hits)
	}
	for range 3 {
		total += <-hits
	}
	return total
}

func scatter() {
	background()
	requests(5, func(http.ResponseWriter, *http.Request) { searchShards() })
}

func readCompilerOutput(r io.Reader) { io.ReadAll(r) }

func compile() {
	cmd := exec.Command("sh", "-c", "head -c 1000000 /dev/zero >&2")
	out := must(cmd.StdoutPipe())
	must(cmd.StderrPipe())
	cmd.Start()
	readCompilerOutput(out)
	cmd.Wait()
}

func stderrUnread() {
	background()
	compile()
}

type Ledger struct {
	mu sync.Mutex
	db *sql.DB
}

func (l *Ledger) Settle() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.db.Exec("select account for update")
}

func (l *Ledger) Total() {
	l.mu.Lock()
	defer l.mu.Unlock()
}

func buildReport(l *Ledger) {
	g, _ := errgroup.WithContext(ctx)
	for range 2 {
		g.Go(func() error {
			l.Total()
			return nil
		})
	}
	g.Wait()
}

func reportChain() {
	background()
	l := &Ledger{db: openDB(5)}
	go l.Settle()
	time.Sleep(2 * time.Second)
	requests(3, func(http.ResponseWriter, *http.Request) { buildReport(l) })
}

func simulateRegion(start *sync.WaitGroup, n int) {
	if n == 0 {
		return
	}
	start.Done()
	start.Wait()
}

func simulate() {
	var start, all sync.WaitGroup
	start.Add(4)
	for n := range 4 {
		all.Go(func() { simulateRegion(&start, n) })
	}
	all.Wait()
}

func barrier() {
	background()
	simulate()
}

type Gateway struct {
	mu       sync.Mutex
	inFlight sync.WaitGroup
	open     int
}

func (g *Gateway) Accept() {
	g.inFlight.Add(1)
	go g.relay()
}

func (g *Gateway) relay() {
	defer g.inFlight.Done()
	time.Sleep(2 * time.Second)
	g.mu.Lock()
	g.open--
	g.mu.Unlock()
}

func (g *Gateway) Drain() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.inFlight.Wait()
	g.open = 0
}

func drainUnderLock() {
	background()
	g := new(Gateway)
	for range 3 {
		g.Accept()
	}
	g.Drain()
}

var lookups singleflight.Group

func resolveAlias() {
	lookups.Do("alias", func() (any, error) {
		followTarget()
		return nil, nil
	})
}

func followTarget() { resolveAlias() }

func flightInFlight() {
	background()
	requests(4, func(http.ResponseWriter, *http.Request) { resolveAlias() })
}

func recordVersion(db *sql.DB) { db.Exec("insert version") }

func migrate(db *sql.DB) {
	tx := must(db.Begin())
	defer tx.Commit()
	recordVersion(db)
}

func migration() {
	background()
	migrate(openDB(1))
}

type Prober struct{ client *http.Client }

func (p *Prober) check() bool {
	response, err := p.client.Get(url("/ok"))
	return err == nil && response.StatusCode == http.StatusOK
}

func healthProbes() {
	background()
	p := &Prober{&http.Client{}}
	for range time.Tick(200 * time.Millisecond) {
		p.check()
	}
}

func slowQuote(result chan<- int) {
	time.Sleep(50 * time.Millisecond)
	result <- 1
}

func quoteWithin(limit time.Duration) {
	result := make(chan int)
	go slowQuote(result)
	select {
	case <-result:
	case <-time.After(limit):
	}
}

func timeoutLeak() {
	background()
	requests(30, func(http.ResponseWriter, *http.Request) { quoteWithin(time.Millisecond) })
}

func reserveSeat(db *sql.DB, confirm func()) {
	tx := must(db.BeginTx(ctx, nil))
	defer tx.Rollback()
	confirm()
}

func listSeats(db *sql.DB) { db.QueryRow("select seats").Scan(new(int)) }

func rpcInTx() {
	background()
	db, conn := openDB(2), dialGRPC()
	requests(2, func(http.ResponseWriter, *http.Request) { reserveSeat(db, func() { askHealth(conn) }) })
	time.Sleep(2 * time.Second)
	requests(9, func(http.ResponseWriter, *http.Request) { listSeats(db) })
}

type Quota struct {
	mu   sync.Mutex
	log  *log.Logger
	used int
}

func (q *Quota) Charge() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.log.Print(strings.Repeat("x", 1<<17))
	q.used++
}

func logUnderLock() {
	background()
	q := &Quota{log: log.New(fullPipe(), "", 0)}
	requests(12, func(http.ResponseWriter, *http.Request) { q.Charge() })
}

type service interface{ Serve(context.Context) error }

type ticking struct{}

func (ticking) Serve(ctx context.Context) error {
	<-ctx.Done()
	return nil
}

type exporter struct{ batches chan int }

func (e exporter) Serve(ctx context.Context) error {
	<-ctx.Done()
	e.batches <- 0
	return nil
}

func serveAll(services ...service) error {
	limited, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	g, limited := errgroup.WithContext(limited)
	for _, s := range services {
		g.Go(func() error { return s.Serve(limited) })
	}
	return g.Wait()
}

func supervisorStop() {
	background()
	serveAll(ticking{}, exporter{make(chan int)}, ticking{})
}

func scanBuckets() {
	slots := semaphore.NewWeighted(2)
	for n := range 9 {
		slots.Acquire(ctx, 1)
		go func() {
			if n%2 == 0 {
				slots.Release(1)
			}
		}()
	}
}

func weightedLoop() {
	background()
	scanBuckets()
}

type State struct {
	mu   sync.Mutex
	path string
}

func (s *State) Save() {
	s.mu.Lock()
	defer s.mu.Unlock()
	file := must(os.Open(s.path))
	defer file.Close()
	syscall.Flock(int(file.Fd()), syscall.LOCK_EX)
}

func (s *State) Read() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.path
}

func stateFile() {
	background()
	s := &State{path: must(os.CreateTemp("", "state")).Name()}
	lockFile(s.path)
	go s.Save()
	time.Sleep(time.Second)
	os.Remove(s.path)
	requests(4, func(http.ResponseWriter, *http.Request) { s.Read() })
}

func tailFile(lines chan<- string) {
	for {
		lines <- "line"
	}
}

func parseLines(lines <-chan string, events chan<- []byte) {
	for range lines {
		events <- make([]byte, 8<<20)
	}
}

func forwardEvents(events <-chan []byte, conn net.Conn) {
	for event := range events {
		conn.Write(event)
	}
}

func threeStages() {
	background()
	lines, events := make(chan string, 4), make(chan []byte, 1)
	go tailFile(lines)
	go parseLines(lines, events)
	go parseLines(lines, events)
	go forwardEvents(events, dialSilent())
}

type Journal struct{ entries chan chan error }

func OpenJournal() *Journal {
	j := &Journal{make(chan chan error, 16)}
	go j.commitLoop()
	return j
}

func (j *Journal) commitLoop() {
	for range j.entries {
	}
}

func (j *Journal) Append() error {
	ack := make(chan error)
	j.entries <- ack
	return <-ack
}

func ackNeverSent() {
	background()
	j := OpenJournal()
	requests(6, func(http.ResponseWriter, *http.Request) { j.Append() })
}

type Mailbox struct {
	arrived *sync.Cond
	workers sync.WaitGroup
	closed  bool
}

func NewMailbox() *Mailbox {
	m := &Mailbox{arrived: sync.NewCond(new(sync.Mutex))}
	for range 3 {
		m.workers.Go(m.consume)
	}
	return m
}

func (m *Mailbox) consume() {
	m.arrived.L.Lock()
	defer m.arrived.L.Unlock()
	for !m.closed {
		m.arrived.Wait()
	}
}

func (m *Mailbox) Close() {
	m.closed = true
	m.arrived.Signal()
	m.workers.Wait()
}

func condClose() {
	background()
	m := NewMailbox()
	time.Sleep(time.Second)
	m.Close()
}

func splice(a, b net.Conn) {
	var wg sync.WaitGroup
	wg.Go(func() { io.Copy(a, b) })
	wg.Go(func() { io.Copy(b, a) })
	wg.Wait()
}

func healthyProxy() {
	background()
	requests(110, func(w http.ResponseWriter, _ *http.Request) {
		conn, _, _ := w.(http.Hijacker).Hijack()
		splice(conn, dialSilent())
	})
}

func transcodeAll() {
	var g errgroup.Group
	g.SetLimit(3)
	for range 100 {
		g.Go(func() error {
			for range 1000 {
				time.Sleep(100 * time.Millisecond)
			}
			return nil
		})
	}
	g.Wait()
}

func healthyBatch() {
	background()
	transcodeAll()
}

type Inbox struct{ items chan int }

func (i *Inbox) Next() int { return <-i.items }

type Dispatcher struct {
	inbox *Inbox
	done  chan struct{}
}

func (d *Dispatcher) work() {
	for {
		d.inbox.Next()
	}
}

func (d *Dispatcher) Execute() {
	for range 3 {
		go d.work()
	}
	<-d.done
}

func healthyActor() {
	background()
	(&Dispatcher{&Inbox{make(chan int)}, make(chan struct{})}).Execute()
}

func relayOutput(r io.Reader) {
	for lines := bufio.NewScanner(r); lines.Scan(); {
	}
}

func manageSidecar() {
	cmd := child()
	out := must(cmd.StdoutPipe())
	cmd.Start()
	go relayOutput(out)
	cmd.Wait()
}

func healthyAgent() {
	background()
	var g errgroup.Group
	g.Go(func() error { manageSidecar(); return nil })
	g.Go(func() error { pollChanges(); return nil })
	g.Go(func() error { return http.Serve(listen(), nil) })
	g.Wait()
}

func healthyTransaction() {
	background()
	db := openDB(2)
	for range 6 {
		go func() {
			for {
				reserveSeat(db, func() { time.Sleep(100 * time.Millisecond) })
			}
		}()
	}
}
