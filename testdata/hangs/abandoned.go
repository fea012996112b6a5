package main

import (
	"errors"
	"maps"
	"sync"

	"example.com/hangs/store"
)

func init() {
	maps.Copy(resting, map[string]func(){
		"early-return": earlyReturn, "recovered": recovered, "no-commit": noCommit, "read-left": readLeft, "idle-leaker": idleLeaker,
	})
}

type Cache struct {
	mu      sync.Mutex
	entries map[string]int
	jobs    chan string
	quit    chan struct{}
}

func NewCache() *Cache {
	c := &Cache{entries: map[string]int{}, jobs: make(chan string), quit: make(chan struct{})}
	go c.evict()
	return c
}

func (c *Cache) evict() {
	for {
		select {
		case key := <-c.jobs:
			c.Delete(key)
		case <-c.quit:
			return
		}
	}
}

func (c *Cache) Delete(key string) error {
	c.mu.Lock()
	if _, ok := c.entries[key]; !ok {
		return errors.New("no such key")
	}
	delete(c.entries, key)
	c.mu.Unlock()
	return nil
}

func (c *Cache) Put(key string, value int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries[key] = value
}

// Touch is no leak, though it takes the lock and lets it go in two statements.
func (c *Cache) Touch(key string, locked bool) {
	if !locked {
		c.mu.Lock()
	}
	c.entries[key]++
	if !locked {
		c.mu.Unlock()
	}
}

func (c *Cache) Refresh(key string) {
	c.Put(key, len(key))
	c.Put(key, 0)
}

func earlyReturn() {
	c := NewCache()
	c.Delete("missing")
	inTurn(times(3, func() { c.Refresh("a") }))
}

// In idleLeaker the goroutine that forgot the lock is still there, back in its select.
func idleLeaker() {
	c := NewCache()
	inTurn(func() { c.jobs <- "missing" }, func() { c.Put("a", 1) })
}

type Counters struct {
	mu     sync.Mutex
	counts map[string]int
}

func (c *Counters) Add(name string) {
	c.mu.Lock()
	c.counts[name]++
	c.mu.Unlock()
}

func (c *Counters) Get(name string) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.counts[name]
}

func recovered() {
	c := new(Counters)
	inTurn(func() {
		defer func() { recover() }()
		c.Add("requests")
	}, times(2, func() { c.Get("requests") }))
}

func refund(db *store.DB, amount int) error {
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	if amount < 0 {
		return errors.New("negative")
	}
	tx.Commit()
	return nil
}

func noCommit() {
	db := new(store.DB)
	refund(db, -1)
	go refund(db, 1)
}

func (s *Settings) Has(key string) bool {
	s.mu.RLock()
	for k := range s.values {
		if k == key {
			return true
		}
	}
	s.mu.RUnlock()
	return false
}

func readLeft() {
	s := &Settings{values: map[string]string{"a": "b"}}
	s.Has("a")
	inTurn(func() { s.Set("a", "c") }, func() { s.Get("a") })
}
