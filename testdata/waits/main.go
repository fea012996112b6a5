// Waits runs a program that hangs in a way that shows only with time, or a healthy one that looks alike.
// After a minute it prints a goroutine profile at debug=2, and ends with SIGQUIT.
//
//	waits NAME
//	waits list
//
// "make record-waits" stores what each prints in recorded/.
package main

import (
	"fmt"
	"maps"
	"os"
	"runtime"
	"runtime/pprof"
	"slices"
	"syscall"
	"time"
)

var programs = map[string]func(){}

func main() {
	switch os.Args[1] {
	case "list":
		for _, name := range slices.Sorted(maps.Keys(programs)) {
			fmt.Println(name)
		}
	case "peer":
		servePeer()
	default:
		// The second collection starts the goroutines' clocks.
		time.AfterFunc(7*time.Second, runtime.GC)
		time.AfterFunc(8*time.Second, runtime.GC)
		time.AfterFunc(75*time.Second, dump)
		programs[os.Args[1]]()
		select {}
	}
}

func dump() {
	pprof.Lookup("goroutine").WriteTo(os.Stderr, 2)
	os.Stderr.WriteString("\nthe profile has ended\n")
	runtime.LockOSThread()
	syscall.Tgkill(syscall.Getpid(), syscall.Gettid(), syscall.SIGQUIT)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
