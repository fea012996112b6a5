package main

import (
	"runtime"
	"runtime/debug"
	"sync"
	"syscall"
	"time"
)

func init() {
	for name, f := range map[string]func(){
		"map-writes":         mapWrites,
		"deadlock":           deadlock,
		"goexit":             runtime.Goexit,
		"unlock":             unlock,
		"fatal-during-panic": fatalDuringPanic,
		"nil-go":             nilGo,
		"overflow":           overflow,
		"overflow-cycle":     overflowCycle,
		"out-of-memory":      outOfMemory,
		"threads":            threads,
		"fault":              fault,
	} {
		scenarios[name] = f
	}
}

func mapWrites() {
	m := map[int]int{0: 0} // never grows, so the race cannot damage it and crash in another way
	go scribble(m)
	go scribble(m)
	select {}
}

func scribble(m map[int]int) {
	for i := 0; ; i++ {
		m[0] = i
	}
}

func deadlock() {
	var mu sync.Mutex
	mu.Lock()
	go takeLock(&mu)
	make(chan int) <- 1
}

func takeLock(mu *sync.Mutex) { mu.Lock() }

func unlock() { new(sync.Mutex).Unlock() }

func fatalDuringPanic() {
	defer unlockAgain()
	panic("first trouble")
}

func unlockAgain() { new(sync.RWMutex).RUnlock() }

var noFunc func()

func nilGo() { go noFunc() }

func overflow() {
	debug.SetMaxStack(1 << 16)
	sink = recurse(0)
}

func recurse(n int) int { return recurse(n+1) + 1 }

func overflowCycle() {
	debug.SetMaxStack(1 << 16)
	sink = parseList(0)
}

func parseList(n int) int  { return parseItem(n+1) + 1 }
func parseItem(n int) int  { return parseValue(n+1) + 1 }
func parseValue(n int) int { return parseList(n+1) + 1 }

var hoard []byte

func outOfMemory() {
	const limit = 16 << 30
	check(syscall.Setrlimit(syscall.RLIMIT_AS, &syscall.Rlimit{Cur: limit, Max: limit}))
	hoard = make([]byte, 2*limit)
}

func threads() {
	debug.SetMaxThreads(10)
	for i := 0; i < 20; i++ {
		go holdThread()
		time.Sleep(time.Millisecond)
	}
	time.Sleep(time.Hour)
}

func holdThread() {
	runtime.LockOSThread()
	time.Sleep(time.Hour)
}

func fault() {
	page, err := syscall.Mmap(-1, 0, 4096, syscall.PROT_READ, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	check(err)
	page[0] = 1
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
