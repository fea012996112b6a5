package main

import (
	"log"
	"maps"
	"os"
	"sync"
	"time"

	"example.com/hangs/store"
)

func init() {
	maps.Copy(resting, map[string]func(){
		"slow-subscriber": slowSubscriber, "full-pipe": fullPipe, "backoff": backoff, "transaction": transaction,
		"two-instances": twoInstances, "already-unlocked": alreadyUnlocked, "queue-of-locks": queueOfLocks,
		"cond": condUnderLock, "shutdown": shutdown, "logger": logger, "try-lock": tryLock, "handed-over": handedOver,
		"stuck-tree": stuckTree, "slow-reader": slowReader, "read-locker": readLocker, "interface": throughInterface,
		"continue": skippedUnlock, "hand-over-hand": handOverHand, "middleware": middleware,
	})
}

type Hub struct {
	mu          sync.Mutex
	subscribers []chan string
	requests    chan string
	sent        int
}

func NewHub() *Hub {
	h := &Hub{subscribers: []chan string{make(chan string)}, requests: make(chan string)}
	go h.dispatch()
	return h
}

func (h *Hub) dispatch() {
	for message := range h.requests {
		h.Broadcast(message)
	}
}

func (h *Hub) Broadcast(message string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, subscriber := range h.subscribers {
		subscriber <- message
	}
	h.sent++
}

// Notify lets the lock go before it sends.
func (h *Hub) Notify(message string) {
	h.mu.Lock()
	first := h.subscribers[0]
	h.mu.Unlock()
	first <- message
	h.sent++
}

func (h *Hub) Sent() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.sent
}

func slowSubscriber() {
	h := NewHub()
	inTurn(func() { h.Broadcast("a") }, times(4, func() { h.Sent() }))
}

func alreadyUnlocked() {
	h := NewHub()
	inTurn(func() { h.Notify("a") }, func() { h.Broadcast("b") }, func() { h.Sent() })
}

func twoInstances() {
	a, b := NewHub(), NewHub()
	inTurn(func() { a.Flush() }, func() { b.Broadcast("b") }, func() { b.Sent() })
}

func (h *Hub) Flush() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.subscribers[0] <- "flush"
	h.sent++
}

// unreadPipe keeps its reading end open, and never reads it.
var unreadPipe *os.File

func pipe() *os.File {
	r, w, err := os.Pipe()
	if err != nil {
		panic(err)
	}
	unreadPipe = r
	return w
}

func fullPipe() {
	j := &store.Journal{Out: pipe()}
	inTurn(func() { j.Append(make([]byte, 1<<20)) }, times(3, func() { j.Size() }))
}

func logger() {
	l := log.New(pipe(), "", 0)
	inTurn(func() { l.Print(string(make([]byte, 1<<20))) }, times(3, func() { l.Print("hello") }))
}

type Dialer struct {
	sync.Mutex
	attempts int
}

func (d *Dialer) Reconnect() {
	d.Lock()
	defer d.Unlock()
	for {
		d.attempts++
		time.Sleep(10 * time.Minute)
	}
}

func (d *Dialer) Attempts() int {
	d.Lock()
	defer d.Unlock()
	return d.attempts
}

func backoff() {
	d := new(Dialer)
	inTurn(d.Reconnect, func() { d.Attempts() })
}

func checkout(db *store.DB, approved chan bool) error {
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	defer tx.Commit()
	<-approved
	return nil
}

func transaction() {
	db := new(store.DB)
	inTurn(times(3, func() { checkout(db, make(chan bool)) }))
}

type Stats struct {
	mu    sync.Mutex
	hub   *Hub
	total int
}

func (s *Stats) Collect() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.total += s.hub.Sent()
}

func queueOfLocks() {
	s := &Stats{hub: NewHub()}
	inTurn(func() { s.hub.Broadcast("a") }, s.Collect, times(12, s.Collect))
}

type Gate struct {
	mu     sync.Mutex
	opened *sync.Cond
	open   bool
}

func newGate() *Gate {
	g := new(Gate)
	g.opened = sync.NewCond(&g.mu)
	return g
}

func (g *Gate) Pass() {
	g.opened.L.Lock()
	for !g.open {
		g.opened.Wait()
	}
	g.opened.L.Unlock()
}

type Scheduler struct {
	mu   sync.Mutex
	gate *Gate
	runs int
}

func (s *Scheduler) Next() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.gate.Pass()
	s.runs++
}

func condUnderLock() {
	s := &Scheduler{gate: newGate()}
	inTurn(s.gate.Pass, s.Next, s.Next)
}

type Server struct {
	mu       sync.Mutex
	handlers sync.WaitGroup
	active   int
}

func (s *Server) Shutdown() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.handlers.Wait()
	s.active = 0
}

func (s *Server) finish() {
	defer s.handlers.Done()
	s.mu.Lock()
	s.active--
	s.mu.Unlock()
}

func shutdown() {
	s := new(Server)
	s.handlers.Add(2)
	inTurn(s.Shutdown, times(2, s.finish))
}

func (h *Hub) compact(done chan struct{}) {
	if !h.mu.TryLock() {
		return
	}
	<-done
	h.mu.Unlock()
}

func tryLock() {
	h := NewHub()
	inTurn(func() { h.compact(make(chan struct{})) }, func() { h.Sent() })
}

func (h *Hub) startUpload(done chan struct{}) {
	h.mu.Lock()
	go func() {
		defer h.mu.Unlock()
		<-done
	}()
}

func handedOver() {
	h := NewHub()
	h.startUpload(make(chan struct{}))
	go h.Sent()
}

func stuckTree() {
	root, never := newTree(3), make(chan int)
	middle := root.children[0]
	leaf := middle.children[0]
	visit := func(n *Node) {
		if n == leaf {
			never <- 1
		}
	}
	inTurn(func() { leaf.Walk(visit) }, func() { middle.Walk(visit) }, func() { root.Walk(visit) })
}

func (s *Settings) Export(out chan string) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	out <- s.values["a"]
	out <- s.values["b"]
}

func slowReader() {
	s := &Settings{values: map[string]string{}}
	inTurn(func() { s.Export(make(chan string)) }, func() { s.Set("a", "b") }, times(3, func() { s.Get("a") }))
}

type Exporter struct {
	guard sync.Locker
	out   chan int
}

func (e *Exporter) Export() {
	e.guard.Lock()
	defer e.guard.Unlock()
	e.out <- 1
}

func readLocker() {
	s := &Settings{values: map[string]string{}}
	e := &Exporter{guard: s.mu.RLocker(), out: make(chan int)}
	inTurn(e.Export, func() { s.Set("a", "b") })
}

type Resource interface {
	Reserve()
	Free()
}

type printer struct{ mu sync.Mutex }

func (p *printer) Reserve() { p.mu.Lock() }
func (p *printer) Free()    { p.mu.Unlock() }

func printAll(r Resource, pages chan int) {
	r.Reserve()
	defer r.Free()
	<-pages
}

func throughInterface() {
	p := new(printer)
	inTurn(times(3, func() { printAll(p, make(chan int)) }))
}

func (d *Dialer) tally(results chan int) {
	for n := range results {
		d.Lock()
		if n < 0 {
			continue
		}
		d.attempts += n
		d.Unlock()
	}
}

func skippedUnlock() {
	d, results := new(Dialer), make(chan int)
	inTurn(func() { d.tally(results) }, func() { results <- -1 }, func() { d.Attempts() })
}

type Link struct {
	mu   sync.Mutex
	next *Link
}

func (l *Link) Last(found chan *Link) {
	l.mu.Lock()
	for l.next != nil {
		next := l.next
		next.mu.Lock()
		l.mu.Unlock()
		l = next
	}
	found <- l
	l.mu.Unlock()
}

func handOverHand() {
	list := &Link{next: &Link{next: &Link{next: new(Link)}}}
	inTurn(times(4, func() { list.Last(make(chan *Link)) }))
}

type Turnstile struct{ mu sync.Mutex }

func (g *Turnstile) Pass(next func()) { g.mu.Lock(); defer g.mu.Unlock(); next() }

func awaitBackend() { make(chan int) <- 1 }

// The holder and its waiters stand at one line.
func middleware() {
	g := &Turnstile{}
	for range 3 {
		go g.Pass(awaitBackend)
	}
}
