// Command crasher fails in the way that its argument names. It builds with Go 1.12 and later.
// The right answers stand in internal/testing/crashtest.
package main

import (
	"bytes"
	"fmt"
	"os"
	"runtime"
	"time"
)

// scenarios is filled by each file's init, because some need a newer Go.
var scenarios = map[string]func(){}

func main() {
	if len(os.Args) < 2 || scenarios[os.Args[1]] == nil {
		fmt.Fprintln(os.Stderr, "usage: crasher SCENARIO [COUNT]")
		os.Exit(64)
	}
	scenarios[os.Args[1]]()
}

// settle returns when every other goroutine is blocked, however busy the machine is.
func settle() {
	buf := make([]byte, 1<<16+512*runtime.NumGoroutine())
	for {
		time.Sleep(time.Millisecond)
		n := runtime.Stack(buf, true)
		switch all := buf[:n]; {
		case n == len(buf):
			buf = make([]byte, 2*n)
		case !bytes.Contains(all, []byte("[runnable")) && bytes.Count(all, []byte("[running")) == 1:
			return
		}
	}
}

// awaitSignal tells the parent process to send its signal.
func awaitSignal() {
	settle()
	fmt.Println("ready")
	time.Sleep(time.Hour)
}

func idle(c chan int) { <-c }

// bystanders starts goroutines that have nothing to do with the fault.
func bystanders(n int) {
	c := make(chan int)
	for i := 0; i < n; i++ {
		go idle(c)
	}
	settle()
}
