package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"

	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
)

const (
	dumpGoroutines = 10_000
	// dumpDepth gives stacks of five to ten frames, like a server's.
	dumpDepth = 2
)

// cleanDump is the crash of a real program.
var cleanDump = sync.OnceValues(func() (string, error) { return collectortest.Crowd(dumpGoroutines, dumpDepth) })

var (
	ordinaryMessages = []string{
		"Successfully synced deployment", "request completed", "Updating endpoints for service",
		"cache miss, fetching from origin", "Starting watch for /api/v1/pods", "connection reset by peer, retrying",
	}
	nearMissMessages = []string{
		"runtime stats goroutines=41", "SIGNAL handler installed", "health: panic recovered: 0",
		"no fatal errors since start", "goroutine pool resized to 16", "received signal SIGHUP, reloading",
	}
)

// logLines returns lines of 100 to 150 bytes in the formats of klog, JSON and logfmt, each with one of the messages.
func logLines(n int, messages []string) []string {
	formats := []string{
		`I0314 09:%02d:%02d.%06d    1479 controller.go:214] %q namespace="shop" key="checkout-%08x"`,
		`{"level":"info","ts":"2026-03-14T09:%02d:%02d.%06dZ","caller":"api/server.go:88","msg":%q,"trace":"%08x"}`,
		`time=2026-03-14T09:%02d:%02d.%06dZ level=info msg=%q method=GET status=200 request_id=%08x`,
	}
	random := rand.New(rand.NewPCG(7, 7))
	lines := make([]string, n)
	for i := range lines {
		lines[i] = fmt.Sprintf(formats[random.IntN(len(formats))],
			i/60_000%60, i/1000%60, random.IntN(1e6), messages[random.IntN(len(messages))], random.Uint32())
	}
	return lines
}

func join(lines []string) string { return strings.Join(lines, "\n") + "\n" }

// madeUpDump returns a panic with the given number of goroutines, spread evenly over the given number of stacks.
func madeUpDump(goroutines, stacks int) []string {
	lines := []string{"panic: the queue is closed"}
	for id := range goroutines {
		lines = append(lines, "",
			fmt.Sprintf("goroutine %d [select]:", id+1),
			fmt.Sprintf("example.com/shop/queue.(*Queue).Pop(0xc000%06x)", id*64),
			"\t/src/shop/queue/queue.go:71 +0x8c",
			fmt.Sprintf("example.com/shop/jobs.run%05d({0x7a20f8, 0xc000%06x})", id%stacks, id*48),
			fmt.Sprintf("\t/src/shop/jobs/job%05d.go:33 +0x1d", id%stacks),
			"created by example.com/shop/jobs.Start in goroutine 1",
			"\t/src/shop/jobs/start.go:19 +0x45")
	}
	return lines
}

// recoveredPanics returns what net/http logs for a handler that panics again and again.
func recoveredPanics(count int) (lines []string) {
	for i := range count {
		lines = append(lines,
			fmt.Sprintf("2026/03/14 09:00:00 http: panic serving 192.0.2.7:%d: runtime error: invalid memory address or nil pointer dereference", 30_000+i%30_000),
			fmt.Sprintf("goroutine %d [running]:", i+2),
			"net/http.(*conn).serve.func1()", "\t/usr/local/go/src/net/http/server.go:1947 +0xbe",
			"panic({0x6a2f40?, 0x95a7d0?})", "\t/usr/local/go/src/runtime/panic.go:792 +0x132",
			fmt.Sprintf("main.checkout({0x7a1c58, 0xc000%06x}, 0xc00019a140)", i*64), "\t/src/shop/main.go:31 +0x1d",
			"net/http.HandlerFunc.ServeHTTP(0xc000016150?, {0x7a1c58?, 0xc0001a2000?}, 0x0?)", "\t/usr/local/go/src/net/http/server.go:2294 +0x29",
			"net/http.(*conn).serve(0xc000182000, {0x7a20f8, 0xc00011ad50})", "\t/usr/local/go/src/net/http/server.go:2102 +0x625",
			"created by net/http.(*Server).Serve in goroutine 1", "\t/usr/local/go/src/net/http/server.go:3454 +0x485")
	}
	return lines
}
