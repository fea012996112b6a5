// Shop is a few small services that each die in a way of their own. Usage: shop VERSION FAULT
package main

import (
	"log"
	"log/slog"
	"net"
	"os"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"time"
)

type customer struct{ discount int }

type order struct {
	customer *customer // nil for a guest
	items    []string
}

func (o *order) firstItem() string { return o.items[0] }

func (o *order) total() int { return 100*len(o.items) - o.customer.discount }

func (o *order) isRegular() bool { return o.customer.discount > 0 }

func connect() {
	if _, err := net.Dial("unix", "no-such-directory/db.sock"); err != nil {
		log.Fatal("cannot connect to db")
	}
}

type ledger struct {
	mu    sync.Mutex
	stock *stock
}

type stock struct {
	mu     sync.Mutex
	ledger *ledger
}

var bothLocked sync.WaitGroup

//go:noinline
func (l *ledger) book() {
	l.mu.Lock()
	defer l.mu.Unlock()
	bothLocked.Done()
	bothLocked.Wait()
	l.stock.count()
}

//go:noinline
func (l *ledger) balance() {
	l.mu.Lock()
	defer l.mu.Unlock()
}

//go:noinline
func (s *stock) reserve() {
	s.mu.Lock()
	defer s.mu.Unlock()
	bothLocked.Done()
	bothLocked.Wait()
	s.ledger.balance()
}

//go:noinline
func (s *stock) count() {
	s.mu.Lock()
	defer s.mu.Unlock()
}

// watchdog ends the process once two goroutines wait for a lock.
func watchdog() {
	stacks := make([]byte, 1<<16)
	for strings.Count(string(stacks[:runtime.Stack(stacks, true)]), "[sync.Mutex.Lock") < 2 {
		time.Sleep(10 * time.Millisecond)
	}
	_ = syscall.Kill(os.Getpid(), syscall.SIGQUIT)
	time.Sleep(time.Hour)
}

func main() {
	logger := slog.New(slog.NewJSONHandler(os.Stdout, nil)).With("service.version", os.Args[1])
	logger.Info("starting", "pid", os.Getpid())
	switch os.Args[2] {
	case "empty-cart":
		logger.Info("sold", "item", new(order).firstItem())
	case "guest":
		logger.Info("paid", "cents", new(order).total())
	case "greeting":
		logger.Info("welcome", "back", new(order).isRegular())
	case "no-db":
		connect()
	case "lock-cycle":
		l := &ledger{stock: &stock{}}
		l.stock.ledger = l
		bothLocked.Add(2)
		go l.book()
		go l.stock.reserve()
		watchdog()
	}
}
