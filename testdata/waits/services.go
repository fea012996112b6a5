package main

import (
	"bufio"
	"context"
	"database/sql"
	"encoding/json"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/singleflight"
)

// These hang as services do, each in another style, and most have healthy goroutines too.
func init() {
	maps.Copy(programs, map[string]func(){
		"token-refresh": tokenRefresh, "actor": actorAsksActor, "pipeline": pipeline, "channel-limit": channelLimit, "stop-ignored": stopIgnored,
		"first-error": firstError, "bus": busSubscriber, "cond-queue": condQueue, "close-from-callback": closeFromCallback, "once-dial": onceDial,
		"rows-loop": rowsLoop, "stdout-unread": stdoutUnread, "multipart": multipartUpload, "retry-under-lock": retryUnderLock, "reload": reloadBehindReader,
		"own-pool": ownPool, "pool-submits-to-itself": poolSubmitsToItself, "missed-done": missedDone, "flight-for-lock": flightForLock, "async-log": asyncLog,
	})
}

// background starts what most services have beside their bug.
func background() {
	go compactHourly()
	go func() {
		for {
			time.Sleep(10 * time.Second)
		}
	}()
	go http.Serve(listen(), nil)
}

type Credentials struct {
	sync.RWMutex
	token string
}

func (c *Credentials) keepFresh() {
	for {
		c.Lock()
		c.token = exchange()
		c.Unlock()
		time.Sleep(time.Hour)
	}
}

func exchange() string { return must(http.Post(url("/never"), "text/plain", nil)).Status }

func (c *Credentials) Header() string {
	c.RLock()
	defer c.RUnlock()
	return "Bearer " + c.token
}

func tokenRefresh() {
	background()
	c := new(Credentials)
	go c.keepFresh()
	time.Sleep(2 * time.Second)
	requests(6, func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, c.Header()) })
}

type Sessions struct {
	asks  chan chan int
	rooms *Rooms
}

type Rooms struct {
	asks     chan chan int
	sessions *Sessions
}

func (s *Sessions) Count() int {
	reply := make(chan int)
	s.asks <- reply
	return <-reply
}

func (r *Rooms) Size() int {
	reply := make(chan int)
	r.asks <- reply
	return <-reply
}

func (s *Sessions) serve() {
	for reply := range s.asks {
		reply <- s.rooms.Size()
	}
}

func (r *Rooms) serve() {
	for reply := range r.asks {
		reply <- r.sessions.Count()
	}
}

func actorAsksActor() {
	background()
	s := &Sessions{asks: make(chan chan int)}
	s.rooms = &Rooms{make(chan chan int), s}
	go s.serve()
	go s.rooms.serve()
	requests(4, func(http.ResponseWriter, *http.Request) { s.Count() })
}

func generate() <-chan int {
	out := make(chan int)
	go func() {
		defer close(out)
		for i := range 100 {
			out <- i
		}
	}()
	return out
}

func enrich(in <-chan int) <-chan int {
	out := make(chan int)
	go func() {
		defer close(out)
		for n := range in {
			out <- n * 2
		}
	}()
	return out
}

func storeAll(in <-chan int, db *sql.DB) {
	for range in {
		db.Exec("select row for update")
	}
}

func pipeline() {
	background()
	storeAll(enrich(generate()), openDB(4))
}

var renderSlots = make(chan struct{}, 2)

func renderPage() {
	renderSlots <- struct{}{}
	defer func() { <-renderSlots }()
	readFonts(dialSilent())
}

func readFonts(conn net.Conn) { io.ReadFull(conn, make([]byte, 8)) }

func channelLimit() {
	background()
	requests(8, func(http.ResponseWriter, *http.Request) { renderPage() })
}

type Consumer struct {
	wg     sync.WaitGroup
	cancel func()
}

func NewConsumer() *Consumer {
	c := new(Consumer)
	running, cancel := context.WithCancel(ctx)
	c.cancel = cancel
	c.wg.Go(func() { <-running.Done() })
	c.wg.Go(func() { c.fetchMessages(dialSilent()) })
	return c
}

func (c *Consumer) fetchMessages(conn net.Conn) {
	for lines := bufio.NewScanner(conn); lines.Scan(); {
	}
}

func (c *Consumer) Shutdown() {
	c.cancel()
	c.wg.Wait()
}

func stopIgnored() {
	background()
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	NewConsumer().Shutdown()
}

func checkMirror(failures chan<- error) { failures <- io.ErrUnexpectedEOF }

func checkMirrors() error {
	failures := make(chan error, 1)
	var wg sync.WaitGroup
	for range 4 {
		wg.Add(1)
		go func() {
			defer wg.Done()
			checkMirror(failures)
		}()
	}
	wg.Wait()
	return <-failures
}

func firstError() {
	background()
	requests(3, func(http.ResponseWriter, *http.Request) { checkMirrors() })
}

type Broker struct {
	mu   sync.RWMutex
	subs map[chan string]bool
}

func (b *Broker) Emit(event string) {
	b.mu.RLock()
	defer b.mu.RUnlock()
	for sub := range b.subs {
		sub <- event
	}
}

func (b *Broker) Remove(sub chan string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.subs, sub)
}

func busSubscriber() {
	background()
	sub := make(chan string)
	b := &Broker{subs: map[chan string]bool{sub: true}}
	go b.Emit("paid")
	time.Sleep(time.Second)
	go b.Remove(sub)
	time.Sleep(time.Second)
	requests(5, func(http.ResponseWriter, *http.Request) { b.Emit("seen") })
}

type Spool struct {
	changed *sync.Cond
	items   int
}

func (s *Spool) Put() {
	s.changed.L.Lock()
	defer s.changed.L.Unlock()
	for s.items >= 2 {
		s.changed.Wait()
	}
	s.items++
}

func (s *Spool) drainLoop(conn net.Conn) {
	for {
		s.ship(conn)
		s.changed.Broadcast()
	}
}

func (s *Spool) ship(conn net.Conn) { conn.Write(make([]byte, 64<<20)) }

func condQueue() {
	background()
	s := &Spool{changed: sync.NewCond(new(sync.Mutex))}
	go s.drainLoop(dialSilent())
	requests(7, func(http.ResponseWriter, *http.Request) { s.Put() })
}

type Watcher struct {
	onError func()
	done    chan struct{}
}

func Watch(onError func(*Watcher)) {
	w := &Watcher{done: make(chan struct{})}
	w.onError = func() { onError(w) }
	go w.dispatch()
}

func (w *Watcher) dispatch() {
	defer close(w.done)
	w.onError()
}

func (w *Watcher) Close() { <-w.done }

func closeFromCallback() {
	background()
	Watch(func(w *Watcher) { w.Close() })
}

var (
	searchOnce   sync.Once
	searchClient net.Conn
)

func search() net.Conn {
	searchOnce.Do(func() { searchClient = connectSearch() })
	return searchClient
}

func connectSearch() net.Conn {
	conn := dialSilent()
	json.NewDecoder(conn).Decode(new(string))
	return conn
}

func onceDial() {
	background()
	requests(6, func(http.ResponseWriter, *http.Request) { search() })
}

type Invoices struct{ db *sql.DB }

func (v Invoices) All(r *http.Request) {
	rows := must(v.db.QueryContext(r.Context(), "select id"))
	defer rows.Close()
	for rows.Next() {
		time.Sleep(2 * time.Second)
		v.lines(r.Context())
	}
}

func (v Invoices) lines(ctx context.Context) { v.db.QueryRowContext(ctx, "select line").Scan(new(int)) }

func rowsLoop() {
	background()
	v := Invoices{openDB(3)}
	requests(9, func(_ http.ResponseWriter, r *http.Request) { v.All(r) })
}

func dumpDatabase() error {
	cmd := exec.Command("head", "-c", "1000000", "/dev/zero")
	out := must(cmd.StdoutPipe())
	cmd.Start()
	cmd.Wait()
	_, err := io.ReadAll(out)
	return err
}

func stdoutUnread() {
	background()
	g, _ := errgroup.WithContext(ctx)
	g.Go(dumpDatabase)
	g.Wait()
}

func writeArchive(w io.Writer, done chan struct{}) {
	defer close(done)
	io.WriteString(w, "archive")
}

func sendArchive() {
	r, w := io.Pipe()
	done := make(chan struct{})
	go writeArchive(w, done)
	<-done
	http.Post(url("/ok"), "application/zip", r)
}

func multipartUpload() {
	background()
	go sendArchive()
}

var (
	routesMu sync.Mutex
	routes   []string
)

func syncRoutes() {
	routesMu.Lock()
	defer routesMu.Unlock()
	for len(routes) == 0 {
		time.Sleep(3 * time.Second)
	}
}

func findRoute() int {
	routesMu.Lock()
	defer routesMu.Unlock()
	return len(routes)
}

func retryUnderLock() {
	background()
	go syncRoutes()
	time.Sleep(time.Second)
	requests(5, func(http.ResponseWriter, *http.Request) { findRoute() })
}

type Templates struct {
	mu    sync.RWMutex
	pages map[string]string
}

func (t *Templates) Render(w io.Writer) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	io.WriteString(w, t.pages["home"]+strings.Repeat(" ", 32<<20))
}

func (t *Templates) Swap() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.pages = nil
}

func reloadBehindReader() {
	background()
	t := new(Templates)
	render := func(w http.ResponseWriter, _ *http.Request) { t.Render(w) }
	requests(1, render)
	time.Sleep(time.Second)
	go t.Swap()
	time.Sleep(time.Second)
	requests(6, render)
}

type Browsers struct{ free chan int }

func (b *Browsers) Lease() int { return <-b.free }

func screenshot(b *Browsers) {
	n := b.Lease()
	if n < 10 {
		return
	}
	b.free <- n
}

func ownPool() {
	background()
	b := &Browsers{make(chan int, 2)}
	b.free <- 1
	b.free <- 2
	requests(8, func(http.ResponseWriter, *http.Request) { screenshot(b) })
}

type Executor struct{ tasks chan func() }

func NewExecutor(n int) *Executor {
	e := &Executor{make(chan func())}
	for range n {
		go func() {
			for task := range e.tasks {
				task()
			}
		}()
	}
	return e
}

func (e *Executor) Submit(task func()) { e.tasks <- task }

func splitJob(e *Executor) {
	time.Sleep(time.Second)
	e.Submit(func() {})
}

func poolSubmitsToItself() {
	background()
	e := NewExecutor(3)
	requests(9, func(http.ResponseWriter, *http.Request) { e.Submit(func() { splitJob(e) }) })
}

func warmCaches(names []string) {
	var wg sync.WaitGroup
	wg.Add(len(names))
	for _, name := range names {
		if name != "" {
			go wg.Done()
		}
	}
	wg.Wait()
}

func missedDone() {
	background()
	warmCaches([]string{"users", ""})
}

type Directory struct {
	mu    sync.Mutex
	calls singleflight.Group
}

func (d *Directory) Resolve() {
	d.calls.Do("all", func() (any, error) {
		d.mu.Lock()
		defer d.mu.Unlock()
		return nil, nil
	})
}

func (d *Directory) Snapshot(out chan<- int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	out <- 1
}

func flightForLock() {
	background()
	d := new(Directory)
	go d.Snapshot(make(chan int))
	time.Sleep(time.Second)
	requests(6, func(http.ResponseWriter, *http.Request) { d.Resolve() })
}

var auditLines = make(chan string, 1)

func writeAuditLines(to *log.Logger) {
	for line := range auditLines {
		to.Print(line)
	}
}

func noteAccess() { auditLines <- strings.Repeat("x", 1<<17) }

func asyncLog() {
	background()
	go writeAuditLines(log.New(fullPipe(), "", 0))
	requests(8, func(http.ResponseWriter, *http.Request) { noteAccess() })
}
