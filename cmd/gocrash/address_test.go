package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	httppprof "net/http/pprof"
	"runtime/pprof"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func awaitTheEnd(done <-chan struct{}) { <-done }

func TestAProfileAndAnAddress(t *testing.T) {
	for range 300 {
		go awaitTheEnd(t.Context().Done())
	}
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		var binary strings.Builder
		require.NoError(c, pprof.Lookup("goroutine").WriteTo(&binary, 0))
		got := piped(binary.String())
		assert.Empty(c, got.err)
		assert.Regexp(c, `300  \S*awaitTheEnd .*\n +chan receive`, got.out)
	}, time.Minute, 10*time.Millisecond)

	server := httptest.NewServer(http.HandlerFunc(httppprof.Index))
	defer server.Close()
	got := piped("", strings.Replace(server.URL, "//", "//user:secret@", 1))
	assert.Equal(t, exitOK, got.code, got.err)
	assert.Regexp(t, `300  \S*awaitTheEnd .*\n +chan receive, started by`, got.out)
	assert.NotContains(t, got.out, "secret")

	var heap strings.Builder
	require.NoError(t, pprof.Lookup("heap").WriteTo(&heap, 0))
	assert.Contains(t, piped(heap.String()).err, "not of goroutines")

	other := httptest.NewServer(http.NotFoundHandler())
	defer other.Close()
	got = piped("", other.URL)
	assert.Equal(t, exitTrouble, got.code)
	assert.Contains(t, got.err, other.URL+": /debug/pprof/goroutine answers 404 Not Found")
}

func TestGrowthLeavesOutTheRuntimeAndLikeCrashes(t *testing.T) {
	dump := func(start string, handlers, collectors int) string {
		var text strings.Builder
		text.WriteString(start + "goroutine 1 [running]:\nmain.main()\n\t/app/main.go:9 +0x1\n")
		for i := range handlers {
			fmt.Fprintf(&text, "\ngoroutine %d [select]:\nmain.handle()\n\t/app/main.go:20 +0x1\ncreated by main.main\n\t/app/main.go:8 +0x1\n", 10+i)
		}
		for i := range collectors {
			fmt.Fprintf(&text, "\ngoroutine %d [GC worker (idle)]:\nruntime.gcBgMarkWorker()\n\t/go/src/runtime/mgc.go:1 +0x1\n"+
				"created by runtime.gcBgMarkStartWorkers\n\t/go/src/runtime/mgc.go:2 +0x1\n", 100+i)
		}
		return text.String()
	}
	growth := func(first, second string) string {
		_, section, _ := strings.Cut(built(t, tree(t, map[string]string{"a": first, "b": second}), "", "a", "b").out, "Growth over")
		return section
	}
	asked := growth(dump("", 2, 0), dump("", 5, 16))
	assert.Contains(t, asked, "+3  main.handle")
	assert.NotContains(t, asked, "gcBgMarkWorker")
	assert.Empty(t, growth(dump("panic: boom\n\n", 2, 0), dump("panic: boom\n\n", 5, 16)))
}
