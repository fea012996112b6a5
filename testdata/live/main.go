// Command live serves pprof on loopback while it plays some scenarios, such as a leak.
//
// By default they take a step for each goroutine profile that is asked for, so that a test sees the same on a
// busy machine. GET /stats counts the requests, and gives the longest pause since the last such call.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/http/pprof"
	"runtime"
	"runtime/metrics"
	"strings"
	"sync"
	"time"
)

type stats struct {
	Polls, Dumps int
	LastDumpAt   int           // in which poll
	LongestPause time.Duration // the upper bound of its bucket
}

func main() {
	address := flag.String("listen", "127.0.0.1:0", "the address")
	every := flag.Duration("every", 0, "take a step at this interval instead")
	size := flag.Int("crowd", 0, "start this many goroutines that never change")
	flag.Parse()
	startCrowd(*size)

	var mu sync.Mutex
	var seen stats
	steps := 0
	step := func() {
		steps++
		for _, name := range flag.Args() {
			scenarios[name](steps)
			settle()
		}
	}
	if *every > 0 {
		go func() {
			for range time.Tick(*every) {
				step()
			}
		}()
	}
	listener, err := net.Listen("tcp", *address)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(listener.Addr())
	log.Fatal(http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Any path may stand before pprof's, so that one process can be many targets.
		_, name, isPprof := strings.Cut(r.RequestURI, "/debug/pprof/")
		mu.Lock()
		switch {
		case !isPprof:
			seen.LongestPause = longestPause()
			json.NewEncoder(w).Encode(seen)
		case name == "goroutine":
			seen.Polls++
			if *every == 0 {
				step()
			}
		case strings.HasSuffix(name, "debug=2"):
			seen.Dumps++
			seen.LastDumpAt = seen.Polls
		}
		mu.Unlock()
		if isPprof {
			name, _, _ = strings.Cut(name, "?")
			pprof.Handler(name).ServeHTTP(w, r)
		}
	})))
}

// settle gives new goroutines the time to reach their waits.
func settle() {
	for range 20 {
		runtime.Gosched()
	}
	time.Sleep(time.Millisecond)
}

var pausesBefore = map[string][]uint64{}

func longestPause() (longest time.Duration) {
	samples := []metrics.Sample{{Name: "/sched/pauses/total/other:seconds"}, {Name: "/sched/pauses/total/gc:seconds"}}
	metrics.Read(samples)
	for _, sample := range samples {
		h, before := sample.Value.Float64Histogram(), pausesBefore[sample.Name]
		for i := range before {
			if h.Counts[i] > before[i] {
				longest = max(longest, time.Duration(h.Buckets[i+1]*float64(time.Second)))
			}
		}
		pausesBefore[sample.Name] = h.Counts
	}
	return longest
}

var neverSent = make(chan int)

// startCrowd gives the goroutines 64 distinct stacks, of 8 frames each.
func startCrowd(n int) {
	var started sync.WaitGroup
	started.Add(n)
	for i := range n {
		go descend(i, 6, &started)
	}
	started.Wait()
}

func descend(path, depth int, started *sync.WaitGroup) {
	switch {
	case depth == 0:
		started.Done()
		rest()
	case path%2 == 0:
		descend(path/2, depth-1, started)
	default:
		descend(path/2, depth-1, started)
	}
}

func rest() { <-neverSent }
