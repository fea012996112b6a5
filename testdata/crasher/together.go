package main

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

func init() {
	scenarios["two-fatal-errors"] = func() { together(unlockShelf, unlockShelf) }
	scenarios["two-panics"] = func() { together(dropShelf, dropShelf) }
}

// together starts two failures at one moment, on two threads. Chance decides whether both get printed.
func together(a, b func()) {
	var ready int32
	for _, fail := range []func(){a, b} {
		go func(fail func()) {
			runtime.LockOSThread()
			for atomic.AddInt32(&ready, 1); atomic.LoadInt32(&ready) < 2; {
			}
			fail()
		}(fail)
	}
	time.Sleep(time.Hour)
}

func unlockShelf() { new(sync.Mutex).Unlock() }

func dropShelf() { panic("the shelf fell") }
