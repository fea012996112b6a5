// Crowd parks goroutines in a few places, as a server does, and then panics.
//
//	crowd GOROUTINES DEPTH
package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strconv"
	"sync"
	"time"
)

type session struct {
	id    int
	user  string
	inbox chan []byte
}

var (
	registry sync.Mutex
	quit     = make(chan struct{})
)

//go:noinline
func (s *session) dispatch(user string, depth int) int {
	if depth > 0 {
		return s.dispatch(user, depth-1) + len(user)
	}
	switch s.id % 8 {
	case 0:
		registry.Lock()
	case 1:
		time.Sleep(time.Hour)
	case 2, 3:
		select {
		case <-s.inbox:
		case <-quit:
		}
	default:
		<-s.inbox
	}
	return len(user)
}

func (s *session) serve(depth int) { s.dispatch(s.user, depth+s.id%3) }

// settle waits until every other goroutine is parked.
func settle() {
	busy := []metrics.Sample{{Name: "/sched/goroutines/runnable:goroutines"}}
	for metrics.Read(busy); busy[0].Value.Uint64() > 0; metrics.Read(busy) {
		time.Sleep(10 * time.Millisecond)
	}
}

func main() {
	goroutines, _ := strconv.Atoi(os.Args[1])
	depth, _ := strconv.Atoi(os.Args[2])
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(-1)
	debug.SetTraceback("all")

	registry.Lock()
	for id := range goroutines - 1 {
		s := &session{id: id, user: "user-" + strconv.Itoa(id), inbox: make(chan []byte)}
		go s.serve(depth)
	}
	settle()
	panic("the crowd is complete")
}
