package main

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"
)

// A scenario takes its next step, from 1.
var scenarios = map[string]func(step int){
	"slow-leak":    func(int) { subscribe() },
	"bursts":       leakInBursts,
	"unclosed":     func(int) { fetch() },
	"deadlock":     deadlock,
	"forgotten":    forgetToUnlock,
	"dry-pool":     func(int) { go listOrders(context.Background()) },
	"dry-timeouts": giveUpOnDryPool,
	"unreachable":  leakOnce,

	"waves":       waves,
	"long-ramp":   func(step int) { replaceJobs(10 * step) },
	"warm-up":     warmUp,
	"connections": followTraffic,
	"contention":  contend,
	"busy-pool":   useEveryConnection,
}

func subscribe() { go forwardEvents(context.Background()) }

// forwardEvents leaks out of the runtime's sight, because its ticker could wake it.
func forwardEvents(ctx context.Context) {
	ticker := time.NewTicker(time.Hour)
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

var results = make(chan int)

func leakInBursts(step int) {
	if step%4 == 0 {
		for range 200 {
			go deliver(results)
		}
	}
}

func deliver(to chan int) { to <- 1 }

func leakOnce(step int) {
	if step == 1 {
		go deliver(make(chan int))
	}
}

var (
	backend = sync.OnceValue(func() *httptest.Server {
		// It hangs up, as a server in another process would leave no goroutine here.
		return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Connection", "close")
			fmt.Fprint(w, "an answer")
		}))
	})
	responses []*http.Response
)

func fetch() {
	for range 3 {
		response, _ := http.Get(backend().URL)
		responses = append(responses, response)
	}
}

type stock struct {
	mu     sync.Mutex
	ledger *ledger
}

type ledger struct {
	mu    sync.Mutex
	stock *stock
}

var (
	shelves    = &stock{ledger: &ledger{}}
	bothLocked sync.WaitGroup
)

func deadlock(step int) {
	if step == 1 {
		shelves.ledger.stock = shelves
		bothLocked.Add(2)
		go shelves.sell()
		go shelves.ledger.audit()
	}
	if step > 12 { // later victims are no new bug
		go shelves.count()
	}
}

func (s *stock) sell() {
	s.mu.Lock()
	defer s.mu.Unlock()
	bothLocked.Done()
	bothLocked.Wait()
	s.ledger.book()
}

func (s *stock) count() {
	s.mu.Lock()
	defer s.mu.Unlock()
}

func (l *ledger) audit() {
	l.mu.Lock()
	defer l.mu.Unlock()
	bothLocked.Done()
	bothLocked.Wait()
	l.stock.count()
}

func (l *ledger) book() {
	l.mu.Lock()
	defer l.mu.Unlock()
}

var cacheLock sync.Mutex

func forgetToUnlock(step int) {
	go lookUp()
	if step > 12 {
		go evict()
	}
}

func lookUp() { cacheLock.Lock() }

func evict() {
	cacheLock.Lock()
	defer cacheLock.Unlock()
}

type database struct{ driver.Conn }

func (database) Connect(context.Context) (driver.Conn, error) { return database{}, nil }
func (database) Driver() driver.Driver                        { return nil }
func (database) Close() error                                 { return nil }

func openPool() *sql.DB {
	db := sql.OpenDB(database{})
	db.SetMaxOpenConns(2)
	return db
}

var orders = sync.OnceValue(openPool)

// listOrders never gives its connection back.
func listOrders(ctx context.Context) { orders().Conn(ctx) }

var giveUp = func() {}

func giveUpOnDryPool(step int) {
	giveUp()
	var ctx context.Context
	ctx, giveUp = context.WithCancel(context.Background())
	for range 3 + step*3%5 {
		go listOrders(ctx)
	}
}
