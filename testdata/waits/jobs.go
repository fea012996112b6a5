package main

import (
	"bufio"
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
)

// These hang as jobs and daemons do.
func init() {
	maps.Copy(programs, map[string]func(){
		"fan-in": fanIn, "batch-flush": batchFlush, "metrics-scrape": metricsScrape, "scheduler": schedulerTick, "tx-and-mutex": txAndMutex,
		"limit-one-slow": limitOneSlow, "nested-groups": nestedGroups, "client-mux": clientMux, "leader-stop": leaderStop, "spinning-reader": spinningReader,
		"future": future, "tx-forgotten": txForgotten, "pgx-holder": pgxHolder, "semaphore-twice": semaphoreTwice, "chat": chat,
		"nil-channel": nilChannel, "shutdown-order": shutdownOrder, "stream-copy": streamCopy, "cache-loader": cacheLoader, "results-after-wait": resultsAfterWait,
	})
}

func probeHost(name string) string {
	if name == "c" {
		line, _ := bufio.NewReader(dialSilent()).ReadString('\n')
		return line
	}
	return "up"
}

func surveyHosts() (states []string) {
	out := make(chan string)
	var wg sync.WaitGroup
	for _, name := range []string{"a", "b", "c"} {
		wg.Go(func() { out <- probeHost(name) })
	}
	go func() {
		wg.Wait()
		close(out)
	}()
	for state := range out {
		states = append(states, state)
	}
	return states
}

func fanIn() {
	background()
	surveyHosts()
}

type Batcher struct {
	in chan string
	db *sql.DB
}

func StartBatcher(db *sql.DB) *Batcher {
	b := &Batcher{make(chan string, 2), db}
	go b.collect()
	return b
}

func (b *Batcher) collect() {
	for tick := time.Tick(time.Second); ; {
		select {
		case <-b.in:
		case <-tick:
			b.write()
		}
	}
}

func (b *Batcher) write() { b.db.Exec("select counter for update") }

func (b *Batcher) Add(r *http.Request) {
	select {
	case b.in <- r.URL.Path:
	case <-r.Context().Done():
	}
}

func batchFlush() {
	background()
	b := StartBatcher(openDB(2))
	time.Sleep(2 * time.Second)
	requests(9, func(_ http.ResponseWriter, r *http.Request) { b.Add(r) })
}

type Gauges struct {
	mu     sync.Mutex
	values map[string]func() int
}

func (g *Gauges) Gather() (sum int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, value := range g.values {
		sum += value()
	}
	return sum
}

func (g *Gauges) Register(name string, value func() int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.values[name] = value
}

type Tenants struct {
	mu     sync.Mutex
	gauges *Gauges
	n      int
}

func (t *Tenants) Len() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.n
}

func (t *Tenants) Admit() {
	t.mu.Lock()
	defer t.mu.Unlock()
	time.Sleep(2 * time.Second)
	t.gauges.Register("new", t.Len)
}

func metricsScrape() {
	background()
	t := &Tenants{gauges: &Gauges{values: map[string]func() int{}}}
	t.gauges.Register("tenants", t.Len)
	go t.Admit()
	time.Sleep(time.Second)
	requests(4, func(http.ResponseWriter, *http.Request) { t.gauges.Gather() })
}

type Cron struct{ jobs []func() }

func (c *Cron) Run() {
	for range time.Tick(time.Second) {
		c.runDue()
	}
}

func (c *Cron) runDue() {
	var wg sync.WaitGroup
	for _, job := range c.jobs {
		wg.Add(1)
		go func() {
			defer wg.Done()
			job()
		}()
	}
	wg.Wait()
}

func renewCertificate() { askHealth(dialGRPC()) }

func schedulerTick() {
	background()
	(&Cron{[]func(){func() {}, renewCertificate}}).Run()
}

type Stock struct {
	mu sync.Mutex
	db *sql.DB
}

func (s *Stock) Recount() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.db.QueryRow("select count").Scan(new(int))
}

func (s *Stock) note() {
	s.mu.Lock()
	defer s.mu.Unlock()
}

func sell(s *Stock) {
	tx := must(s.db.Begin())
	defer tx.Commit()
	time.Sleep(3 * time.Second)
	s.note()
}

func txAndMutex() {
	background()
	s := &Stock{db: openDB(2)}
	requests(2, func(http.ResponseWriter, *http.Request) { sell(s) })
	time.Sleep(2 * time.Second)
	go s.Recount()
}

func mirrorImage(n int) error {
	_, err := io.Copy(io.Discard, must(http.Get(url("/half"))).Body)
	return fmt.Errorf("image %d: %w", n, err)
}

func mirrorAll() error {
	var g errgroup.Group
	g.SetLimit(2)
	for n := range 9 {
		g.Go(func() error { return mirrorImage(n) })
	}
	return g.Wait()
}

func limitOneSlow() {
	background()
	mirrorAll()
}

func buildTarget(progress chan<- string) error {
	progress <- "linking"
	return nil
}

func buildModule(progress chan<- string) error {
	var g errgroup.Group
	for range 2 {
		g.Go(func() error { return buildTarget(progress) })
	}
	return g.Wait()
}

func buildWorkspace() {
	progress := make(chan string, 1)
	var g errgroup.Group
	for range 3 {
		g.Go(func() error { return buildModule(progress) })
	}
	g.Wait()
}

func nestedGroups() {
	background()
	buildWorkspace()
}

type Link struct {
	replies chan string
	notices chan string
}

func Connect() *Link {
	l := &Link{make(chan string), make(chan string)}
	go l.readFrames(strings.NewReader("notice\nreply\n"))
	return l
}

func (l *Link) readFrames(r io.Reader) {
	for lines := bufio.NewScanner(r); lines.Scan(); {
		l.route(lines.Text())
	}
}

func (l *Link) route(frame string) {
	if frame == "notice" {
		l.notices <- frame
	} else {
		l.replies <- frame
	}
}

func (l *Link) Call() string { return <-l.replies }

func clientMux() {
	background()
	l := Connect()
	requests(5, func(http.ResponseWriter, *http.Request) { l.Call() })
}

type Elector struct {
	loops sync.WaitGroup
	quit  chan struct{}
}

func (e *Elector) Start() {
	e.loops.Go(e.heartbeat)
	e.loops.Go(e.campaign)
}

func (e *Elector) heartbeat() { <-e.quit }

func (e *Elector) campaign() {
	time.Sleep(time.Second)
	e.Resign()
}

func (e *Elector) Resign() {
	close(e.quit)
	e.loops.Wait()
}

func leaderStop() {
	background()
	(&Elector{quit: make(chan struct{})}).Start()
}

type Indexer struct{ docs chan string }

func (x *Indexer) loop() {
	for doc := range x.docs {
		x.tokenize(doc)
	}
}

func (x *Indexer) tokenize(doc string) {
	for i := 0; i < len(doc); {
		time.Sleep(20 * time.Millisecond)
	}
}

func (x *Indexer) Index(doc string) { x.docs <- doc }

func spinningReader() {
	background()
	x := &Indexer{make(chan string)}
	go x.loop()
	requests(6, func(http.ResponseWriter, *http.Request) { x.Index("text") })
}

type Promise[T any] struct {
	ready chan struct{}
	value T
}

func Async[T any](f func() T) *Promise[T] {
	p := &Promise[T]{ready: make(chan struct{})}
	go func() {
		defer close(p.ready)
		p.value = f()
	}()
	return p
}

func (p *Promise[T]) Await() T {
	<-p.ready
	return p.value
}

func loadProfile() int { return must(http.Get(url("/never"))).StatusCode }

func future() {
	background()
	requests(4, func(http.ResponseWriter, *http.Request) { Async(loadProfile).Await() })
}

func applyCoupon(db *sql.DB, code string) {
	tx := must(db.Begin())
	if code == "" {
		return
	}
	tx.Commit()
}

func txForgotten() {
	background()
	db := openDB(3)
	requests(8, func(http.ResponseWriter, *http.Request) { applyCoupon(db, "") })
}

func claimJob(pool *pgxpool.Pool) { pool.Exec(ctx, "select job for update") }

func listJobs(pool *pgxpool.Pool) { pool.Exec(ctx, "select jobs") }

func pgxHolder() {
	background()
	pool := must(pgxpool.New(ctx, databaseURL()+"&pool_max_conns=2"))
	go claimJob(pool)
	go claimJob(pool)
	time.Sleep(2 * time.Second)
	requests(7, func(http.ResponseWriter, *http.Request) { listJobs(pool) })
}

var openFiles = semaphore.NewWeighted(2)

func readInclude() {
	openFiles.Acquire(ctx, 1)
	defer openFiles.Release(1)
}

func readManifest() {
	openFiles.Acquire(ctx, 1)
	defer openFiles.Release(1)
	time.Sleep(time.Second)
	readInclude()
}

func semaphoreTwice() {
	background()
	requests(6, func(http.ResponseWriter, *http.Request) { readManifest() })
}

type Member struct{ outbox chan []byte }

func (m *Member) writeLoop(conn net.Conn) {
	for message := range m.outbox {
		conn.Write(message)
	}
}

func (m *Member) Deliver(message []byte) { m.outbox <- message }

type Room struct {
	posts   chan []byte
	members []*Member
}

func (r *Room) run() {
	for post := range r.posts {
		for _, m := range r.members {
			m.Deliver(post)
		}
	}
}

func (r *Room) Post() { r.posts <- make([]byte, 32<<20) }

func chat() {
	background()
	m := &Member{make(chan []byte)}
	r := &Room{make(chan []byte), []*Member{m}}
	go m.writeLoop(dialSilent())
	go r.run()
	requests(5, func(http.ResponseWriter, *http.Request) { r.Post() })
}

type Tracer struct{ spans chan string }

func (t *Tracer) Finish(name string) { t.spans <- name }

func nilChannel() {
	background()
	requests(4, func(http.ResponseWriter, *http.Request) { new(Tracer).Finish("request") })
}

type Source struct {
	out  chan int
	done chan struct{}
}

func NewSource() *Source {
	s := &Source{make(chan int), make(chan struct{})}
	go s.emit()
	return s
}

func (s *Source) emit() {
	defer close(s.done)
	s.out <- 1
}

func (s *Source) Stop() { <-s.done }

func shutdownOrder() {
	background()
	NewSource().Stop()
}

func encodeRows(w io.WriteCloser) {
	defer w.Close()
	for rows := json.NewEncoder(w); rows.Encode(strings.Repeat("x", 1<<20)) == nil; {
	}
}

func backUp(to *os.File) {
	r, w := io.Pipe()
	go encodeRows(w)
	io.Copy(to, r)
}

func streamCopy() {
	background()
	backUp(fullPipe())
}

type Avatars struct {
	mu      sync.Mutex
	loading map[string]chan struct{}
	log     *slog.Logger
}

func (a *Avatars) Get(user string) {
	a.mu.Lock()
	ready, isLoading := a.loading[user]
	if !isLoading {
		ready = make(chan struct{})
		a.loading[user] = ready
	}
	a.mu.Unlock()
	if !isLoading {
		a.render()
		close(ready)
	}
	<-ready
}

func (a *Avatars) render() { child().CombinedOutput() }

func cacheLoader() {
	background()
	a := &Avatars{loading: map[string]chan struct{}{}}
	requests(8, func(http.ResponseWriter, *http.Request) { a.Get("ann") })
}

func hashFiles(names <-chan string, sums chan<- int) {
	for name := range names {
		sums <- len(name)
	}
}

func verifyTree() (total int) {
	names, sums := make(chan string), make(chan int, 2)
	for range 3 {
		go hashFiles(names, sums)
	}
	for range 50 {
		names <- "file"
	}
	for range 50 {
		total += <-sums
	}
	return total
}

func resultsAfterWait() {
	background()
	verifyTree()
}
