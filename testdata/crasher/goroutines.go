package main

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"strconv"
	"sync"
	"time"
)

func init() {
	for name, f := range map[string]func(){
		"wait":        waitForSignal,
		"print-stack": debug.PrintStack,
		"print-panic": printPanic,
		"profile-1":   func() { bystanders(3); writeProfile("goroutine", 1) },
		"profile-2":   func() { bystanders(3); writeProfile("goroutine", 2) },
		"leak-1":      func() { leak(); writeProfile("goroutineleak", 1) },
		"leak-2":      func() { leak(); writeProfile("goroutineleak", 2) },
		"labels":      labels,
		"ancestors":   ancestors,
		"crowd":       crowd,
		"contention":  contention,
		"stuck":       stuck,
		"race":        race,
	} {
		scenarios[name] = f
	}
}

func waitForSignal() {
	bystanders(3)
	awaitSignal()
}

func writeProfile(name string, level int) {
	check(pprof.Lookup(name).WriteTo(os.Stderr, level))
}

func printPanic() {
	defer func() {
		os.Stderr.WriteString("job failed with a panic: " + recover().(string) + "\n")
		debug.PrintStack()
	}()
	runJob()
}

func runJob() { panic("the queue is gone") }

func leak() {
	for i := 0; i < 3; i++ {
		go deliver(make(chan int))
	}
	settle()
}

func deliver(c chan int) { c <- 1 }

func labels() {
	pprof.Do(context.Background(), pprof.Labels("route", `/a, [b]: "c"}`), func(context.Context) {
		bystanders(1)
		labelled()
	})
}

func labelled() { panic("labelled failure") }

func ancestors() {
	go parent()
	select {}
}

func parent() { go child() }
func child()  { panic("orphaned") }

// crowd panics with COUNT goroutines, 120 by default, blocked in one place.
func crowd() {
	n := 120
	if len(os.Args) > 2 {
		n = must(strconv.Atoi(os.Args[2]))
	}
	startSubscribers(n)
	settle()
	debug.SetTraceback("all")
	panic("too many subscribers")
}

func startSubscribers(n int) {
	for i := 0; i < n; i++ {
		go subscribe(make(chan int))
		go func() {}() // other work comes in between, so they are no pool
	}
}

func subscribe(events chan int) { <-events }

type registry struct {
	mu    sync.Mutex
	names int
}

func (r *registry) add() {
	r.mu.Lock()
	r.names++
	r.mu.Unlock()
}

func contention() {
	r := new(registry)
	r.mu.Lock()
	for i := 0; i < 12; i++ {
		go r.add()
	}
	settle()
	writeProfile("goroutine", 2)
}

// stuck takes a minute, the least that the runtime prints. The idle goroutines wait as long.
func stuck() {
	go deliver(make(chan int))
	bystanders(2)
	runtime.GC() // starts the clocks
	runtime.GC()
	time.Sleep(62 * time.Second)
	debug.SetTraceback("all")
	panic("the watchdog expired")
}

var counter int

// race needs the race detector.
func race() {
	go increment()
	settle()
	sink = current()
}

func increment() {
	counter = 1
	time.Sleep(time.Hour)
}

//go:noinline
func current() int { return counter }
