package main

import (
	"crypto/sha256"
	"io"
	"log"
	"maps"
	"math/rand/v2"
	"runtime"
	"sync"
	"time"

	"example.com/hangs/store"
)

func init() {
	maps.Copy(resting, map[string]func(){
		"pool": func() { startPool(200) }, "pools": pools, "select-pool": selectPool, "cond-pool": condPool, "ticker": ticker,
	})
	maps.Copy(busy, map[string]func(){
		"contention": contention, "sleepy-contention": sleepyContention, "tree": tree, "readers": readers,
		"back-pressure": backPressure, "ordered-transfers": orderedTransfers, "layers": layers, "busy-pool": busyPool,
	})
}

func work(jobs chan int) {
	for n := range jobs {
		burn(n)
	}
}

func burn(rounds int) {
	var sum [32]byte
	for range rounds {
		sum = sha256.Sum256(sum[:])
	}
}

func startPool(n int) chan int {
	jobs := make(chan int)
	for range n {
		go work(jobs)
	}
	return jobs
}

func pools() {
	for range 4 {
		startPool(64)
	}
}

type Pool struct {
	jobs chan func()
	quit chan struct{}
}

func (p *Pool) worker(int) {
	for {
		select {
		case job := <-p.jobs:
			job()
		case <-p.quit:
			return
		}
	}
}

func selectPool() {
	p := &Pool{make(chan func()), make(chan struct{})}
	var wg sync.WaitGroup
	for id := range 1200 {
		wg.Go(func() { p.worker(id) })
	}
	wg.Wait()
}

func condPool() { times(150, newGate().Pass)() }

func ticker() {
	go func() {
		for range time.Tick(time.Hour) {
		}
	}()
	select {}
}

func forever(n int, f func()) {
	times(n, func() {
		for {
			f()
		}
	})()
}

type Meter struct {
	mu    sync.Mutex
	ticks int
}

func (m *Meter) Record(during func()) {
	m.add(during)
	m.add(func() {})
}

func (m *Meter) add(during func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	during()
	m.ticks++
}

func contention() {
	m := new(Meter)
	forever(200, func() { m.Record(func() { burn(200) }) })
}

func sleepyContention() {
	m := new(Meter)
	forever(30, func() { m.Record(func() { time.Sleep(time.Millisecond) }) })
}

type Node struct {
	mu       sync.Mutex
	children []*Node
}

func newTree(depth int) *Node {
	n := new(Node)
	for i := 0; i < 2 && depth > 1; i++ {
		n.children = append(n.children, newTree(depth-1))
	}
	return n
}

// Walk locks a parent before its children.
func (n *Node) Walk(visit func(*Node)) {
	n.mu.Lock()
	defer n.mu.Unlock()
	visit(n)
	for _, child := range n.children {
		child.Walk(visit)
	}
}

func tree() {
	var nodes []*Node
	newTree(4).Walk(func(n *Node) { nodes = append(nodes, n) })
	forever(24, func() { nodes[rand.N(len(nodes))].Walk(func(*Node) { burn(100); runtime.Gosched() }) })
}

func readers() {
	s := &Settings{values: map[string]string{}}
	forever(40, func() { s.Get("a") })
	forever(4, func() { s.Set("a", "b") })
}

func backPressure() {
	h := NewHub()
	go func() {
		for range h.subscribers[0] {
			burn(500)
		}
	}()
	forever(20, func() { h.Broadcast("a") })
}

func orderedTransfers() {
	accounts := make([]Account, 6)
	forever(24, func() {
		from := rand.N(len(accounts) - 1)
		transfer(&accounts[from], &accounts[from+1], 1, runtime.Gosched)
	})
}

func layers() {
	j, db, l := &store.Journal{Out: io.Discard}, new(store.DB), log.New(slowWriter{}, "", 0)
	forever(30, func() {
		j.Append(nil)
		refund(db, 1)
		l.Print(j.Size())
	})
}

type slowWriter struct{}

func (slowWriter) Write(p []byte) (int, error) {
	burn(100)
	return len(p), nil
}

func busyPool() {
	jobs := startPool(150)
	for {
		jobs <- 1000
	}
}
