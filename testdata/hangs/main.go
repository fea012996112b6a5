// Hangs runs a program that hangs, or a healthy one that looks busy or idle, and prints its stacks.
//
//	hangs NAME quit|profile
//
// "quit" ends it with SIGQUIT, which prints the runtime's frames too. "profile" prints a goroutine
// profile at debug=2, which does not.
package main

import (
	"bytes"
	"os"
	"regexp"
	"runtime"
	"runtime/pprof"
	"sync"
	"syscall"
	"time"
)

var (
	// These come to rest.
	resting = map[string]func(){}
	// These never do, and are caught at any moment.
	busy = map[string]func(){}
)

func main() {
	name, how := os.Args[1], os.Args[2]
	run, rests := resting[name]
	if !rests {
		run = busy[name]
	}
	go watch(rests, how)
	run()
	time.Sleep(time.Hour)
}

func watch(rests bool, how string) {
	dumps := 1
	if rests {
		settle()
	} else {
		time.Sleep(20 * time.Millisecond)
		dumps = 10
	}
	if how == "quit" {
		runtime.LockOSThread()
		syscall.Tgkill(syscall.Getpid(), syscall.Gettid(), syscall.SIGQUIT)
	}
	for range dumps {
		pprof.Lookup("goroutine").WriteTo(os.Stderr, 2)
		os.Stderr.WriteString("\nthe profile has ended\n")
		time.Sleep(time.Millisecond)
	}
	os.Exit(0)
}

// unsettled matches a goroutine that is at work, or that waits only for the runtime.
var unsettled = regexp.MustCompile(`(?m)^goroutine \d+ \[(runnable|syscall|preempted|semacquire|GC |wait for GC)`)

func stacks() []byte {
	for buf := make([]byte, 1<<16); ; buf = make([]byte, 4*len(buf)) {
		if n := runtime.Stack(buf, true); n < len(buf) {
			return buf[:n]
		}
	}
}

// settle waits until the program has been set up and no other goroutine can run.
func settle() {
	for settled := false; !settled; {
		time.Sleep(time.Millisecond)
		turns.Wait()
		all := stacks()
		settled = !unsettled.Match(all) && !bytes.Contains(all, []byte("main.inTurn("))
	}
}

// turns keeps the watcher still, so that inTurn does not take it for a goroutine at work.
var turns sync.WaitGroup

// inTurn starts each function once those before it have come to rest.
func inTurn(functions ...func()) {
	turns.Add(1)
	defer turns.Done()
	for _, f := range functions {
		go f()
		for time.Sleep(time.Millisecond); unsettled.Match(stacks()); {
			time.Sleep(time.Millisecond)
		}
	}
}

// meeting returns a function that n goroutines must all call before any goes on. It makes an
// unlucky interleaving certain.
func meeting(n int) func() {
	var all sync.WaitGroup
	all.Add(n)
	return func() {
		all.Done()
		all.Wait()
	}
}

func times(n int, f func()) func() {
	return func() {
		for range n {
			go f()
		}
	}
}
