package main

import (
	"maps"
	"sync"
)

// In each of these, something that holds no lock looks as if it did.
func init() {
	maps.Copy(resting, map[string]func(){
		"one-line": oneLine, "other-object": otherObject, "other-pointer": otherPointer, "two-shelves": twoShelves,
		"deep-writer": deepWriter, "deep-waiter": deepWaiter, "local-lock": localLock,
	})
}

func lockBoth(a, b *Account, pause func()) { a.mu.Lock(); pause(); b.mu.Lock() }

func swap(a, b *Account, pause func()) {
	lockBoth(a, b, pause)
	a.balance, b.balance = b.balance, a.balance
	b.mu.Unlock()
	a.mu.Unlock()
}

func oneLine() {
	a, b, pause := new(Account), new(Account), meeting(2)
	inTurn(func() { swap(a, b, pause) }, func() { swap(b, a, pause) }, func() { swap(a, b, pause) })
}

type Shelf struct {
	mu    sync.RWMutex
	items int
}

func (s *Shelf) Take() bool {
	s.mu.Lock()
	if s.items == 0 {
		return false
	}
	s.items--
	s.mu.Unlock()
	return true
}

func (s *Shelf) Ship(truck chan int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	truck <- s.items
	s.items = 0
}

func (s *Shelf) Recount(report chan int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	report <- s.items
	s.items++
}

func (s *Shelf) Count() int {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.items
}

func otherObject() {
	a, b := new(Shelf), new(Shelf)
	a.Take()
	inTurn(func() { b.Ship(make(chan int)) }, func() { a.Take() }, func() { a.Count() })
}

func twoShelves() {
	a, b := new(Shelf), new(Shelf)
	inTurn(func() { a.Ship(make(chan int)) }, func() { b.Recount(make(chan int)) }, func() { a.Take() }, func() { a.Count() })
}

type Drawer struct {
	mu    *sync.Mutex
	items int
}

func (d *Drawer) Take() bool {
	d.mu.Lock()
	if d.items == 0 {
		return false
	}
	d.items--
	d.mu.Unlock()
	return true
}

func (d *Drawer) Ship(truck chan int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	truck <- d.items
	d.items = 0
}

func otherPointer() {
	a, b := &Drawer{mu: new(sync.Mutex)}, &Drawer{mu: new(sync.Mutex)}
	a.Take()
	inTurn(func() { b.Ship(make(chan int)) }, func() { a.Ship(make(chan int)) })
}

func (s *Settings) Reload() {
	s.Set("a", "c")
	s.Set("b", "d")
}

func deepWriter() {
	s := &Settings{values: map[string]string{"a": "b"}}
	s.Has("a")
	inTurn(s.Reload, func() { s.Get("a") })
}

func deepWaiter() {
	c := NewCache()
	c.Delete("missing")
	go c.Refresh("a")
}

type Report struct{ rows []int }

func (r *Report) Build(results chan int) {
	var mu sync.Mutex
	add := func(n int) {
		mu.Lock()
		if n < 0 {
			return
		}
		r.rows = append(r.rows, n)
		mu.Unlock()
	}
	add(-1)
	go add(1)
	<-results
}

func localLock() { go new(Report).Build(make(chan int)) }
