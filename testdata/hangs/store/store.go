// Package store keeps orders, under locks that it takes in several styles.
package store

import (
	"errors"
	"io"
	"sync"
)

// A Mutex wraps the standard one, as large programs do to debug it.
type Mutex struct{ inner sync.Mutex }

func (m *Mutex) Lock()   { m.inner.Lock() }
func (m *Mutex) Unlock() { m.inner.Unlock() }

type Index struct {
	name   string
	mu     Mutex
	Orders *Orders
	Pause  func()
	size   int
}

func (x *Index) Rebuild() {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.Pause()
	x.size = x.Orders.Len()
}

func (x *Index) Add() {
	x.mu.Lock()
	x.size++
	x.mu.Unlock()
}

type Orders struct {
	mu    Mutex
	Index *Index
	count int
}

func (o *Orders) Len() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.count
}

func (o *Orders) Insert() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.Index.Pause()
	o.Index.Add()
	o.count++
}

// A DB lets one transaction run at a time.
type DB struct {
	Closed bool
	writer sync.Mutex
}

type Tx struct{ db *DB }

func (db *DB) Begin() (*Tx, error) {
	db.writer.Lock()
	if db.Closed {
		db.writer.Unlock()
		return nil, errors.New("closed")
	}
	return &Tx{db}, nil
}

func (tx *Tx) Commit() { tx.db.writer.Unlock() }

type Journal struct {
	Out     io.Writer
	mu      sync.Mutex
	written int
}

func (j *Journal) lock() func() {
	j.mu.Lock()
	return j.mu.Unlock
}

func (j *Journal) Append(entry []byte) {
	defer j.lock()()
	n, _ := j.Out.Write(entry)
	j.written += n
}

func (j *Journal) Size() int {
	unlock := j.lock()
	defer unlock()
	return j.written
}
