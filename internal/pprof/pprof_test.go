package pprof

import (
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	httppprof "net/http/pprof"
	"runtime/pprof"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/pprof/profile"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/parser"
)

func serve(t *testing.T, handler http.HandlerFunc) *Server {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	base, err := ParseAddress(server.URL)
	require.NoError(t, err)
	return NewServer(server.Client(), base, "")
}

func parked[T any](wait func() T) { wait() }

// parkInEveryWay returns the states in which it has left a goroutine under parked.
func parkInEveryWay(t *testing.T) (states []string) {
	t.Helper()
	var (
		mutex, condLock sync.Mutex
		written, read   sync.RWMutex
		group           sync.WaitGroup
	)
	cond, full, done := sync.NewCond(&condLock), make(chan int), make(chan int)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	mutex.Lock()
	written.Lock()
	read.RLock()
	group.Add(1)
	var ended sync.WaitGroup
	t.Cleanup(func() {
		mutex.Unlock()
		written.Unlock()
		read.RUnlock()
		group.Done()
		cond.Signal()
		<-full
		close(done)
		assert.NoError(t, listener.Close())
		ended.Wait()
	})
	for state, wait := range map[string]func(){
		"sync.Mutex.Lock": mutex.Lock, "sync.RWMutex.RLock": written.RLock, "sync.RWMutex.Lock": read.Lock, "sync.WaitGroup.Wait": group.Wait,
		"sync.Cond.Wait": func() { condLock.Lock(); cond.Wait() },
		"chan send":      func() { full <- 1 },
		"chan receive":   func() { <-done },
		"IO wait":        func() { _, _ = listener.Accept() },
		"select": func() {
			select {
			case <-done:
			case <-time.After(time.Hour):
			}
		},
	} {
		states = append(states, state)
		ended.Go(func() { parked(func() int { wait(); return 0 }) })
	}
	return states
}

func stacksByState(d *parser.Dump) map[string][]parser.Frame {
	stacks := map[string][]parser.Frame{}
	for _, g := range d.Groups {
		if slices.ContainsFunc(g.Frames, func(f parser.Frame) bool { return strings.HasSuffix(f.Function, ".parked[...]") }) {
			stacks[g.State] = g.Frames
		}
	}
	return stacks
}

func parse(t *testing.T, text string) *parser.Dump {
	t.Helper()
	dumps, err := parser.Parse(strings.NewReader(text))
	require.NoError(t, err)
	require.Len(t, dumps, 1)
	return dumps[0]
}

func TestAProfileHasTheStatesAndFramesOfAFullDump(t *testing.T) {
	states, server := parkInEveryWay(t), serve(t, httppprof.Index)
	var binary *parser.Dump
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		var err error
		binary, err = server.Goroutines(t.Context())
		require.NoError(c, err)
		for _, state := range states {
			assert.Contains(c, stacksByState(binary), state)
		}
	}, time.Minute, 10*time.Millisecond)

	text, err := server.Snapshot(t.Context())
	require.NoError(t, err)
	assert.NotEmpty(t, parse(t, text).First.Goroutines, "only a full dump lists goroutines")
	assert.Equal(t, stacksByState(parse(t, text)), stacksByState(binary))

	reread := parse(t, Text(binary))
	assert.Equal(t, stacksByState(binary), stacksByState(reread))
	assert.Equal(t, binary.States, reread.States)
	assert.Equal(t, binary.Count, reread.Count)
}

func TestGoroutinesThatDifferOnlyInLabelsAreOneGroup(t *testing.T) {
	const n = 50
	done := make(chan int)
	defer close(done)
	for i := range n {
		go pprof.Do(t.Context(), pprof.Labels("tenant", strconv.Itoa(max(i, 39))), func(context.Context) { <-done })
	}
	server := serve(t, httppprof.Index)
	var binary *parser.Dump
	require.Eventually(t, func() bool {
		d, err := server.Goroutines(t.Context())
		binary = d
		return err == nil && d.Groups[0].Count == n && d.Groups[0].State == "chan receive"
	}, time.Minute, 10*time.Millisecond)

	reread, err := parser.Parse(strings.NewReader(Text(binary)))
	require.NoError(t, err)
	assert.Equal(t, n, reread[0].Groups[0].Count)
	assert.Equal(t, map[parser.Label]int{{Key: "tenant", Value: "39"}: 40}, reread[0].Groups[0].Labels)
}

func written(t testing.TB, name string) []byte {
	t.Helper()
	var out bytes.Buffer
	require.NoError(t, pprof.Lookup(name).WriteTo(&out, 0))
	return out.Bytes()
}

// withCount returns this process's profile, with that many goroutines on its first stack.
func withCount(t *testing.T, count int64) []byte {
	t.Helper()
	p, err := profile.ParseData(written(t, "goroutine"))
	require.NoError(t, err)
	p.Sample[0].Value[0] = count
	var out bytes.Buffer
	require.NoError(t, p.Write(&out))
	return out.Bytes()
}

func unpacked(t testing.TB, data []byte) []byte {
	t.Helper()
	r, err := gzip.NewReader(bytes.NewReader(data))
	require.NoError(t, err)
	data, err = io.ReadAll(r)
	require.NoError(t, err)
	return data
}

func TestIsProfile(t *testing.T) {
	for _, data := range [][]byte{written(t, "goroutine"), written(t, "heap"), withCount(t, 1)} {
		assert.True(t, IsProfile(unpacked(t, data)))
	}
	assert.False(t, IsProfile([]byte("goroutine profile: total 1")))
}

func TestABadAnswerNamesItsFault(t *testing.T) {
	var bomb bytes.Buffer
	packer := gzip.NewWriter(&bomb)
	_, err := packer.Write(make([]byte, maxProfileSize+1))
	require.NoError(t, err)
	require.NoError(t, packer.Close())
	for want, body := range map[string][]byte{
		"it is not a profile":                []byte("<html>Welcome</html>"),
		"it is not a profile, or it is cut":  nil,
		"unexpected EOF":                     written(t, "goroutine")[:100],
		`it is a profile of "alloc_objects"`: written(t, "heap"),
		"it counts -1 goroutines":            withCount(t, -1),
		"it is larger than 16 MiB":           bomb.Bytes(),
		"it is larger than 16":               make([]byte, maxProfileSize+1),
	} {
		_, err := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(body) }).Goroutines(t.Context())
		assert.ErrorContains(t, err, "reading /debug/pprof/goroutine: "+want)
	}
}

func TestNoRedirectIsFollowed(t *testing.T) {
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") })
	_, err := serve(t, http.RedirectHandler(elsewhere.base.String(), http.StatusFound).ServeHTTP).Goroutines(t.Context())
	assert.EqualError(t, err, "/debug/pprof/goroutine answers 302 Found")
}

func TestALargeProcessIsNotAskedForAFullDump(t *testing.T) {
	body := withCount(t, maxStoppedGoroutines+1)
	text, err := serve(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "/debug/pprof/goroutine", r.RequestURI)
		_, _ = w.Write(body)
	}).Snapshot(t.Context())
	require.NoError(t, err)
	assert.Empty(t, parse(t, text).First.Goroutines, "only a full dump lists goroutines")
	assert.Equal(t, maxStoppedGoroutines+1, parse(t, text).Groups[0].Count)

	deep := parser.Group{Count: 2000, Stack: parser.Stack{Frames: make([]parser.Frame, 51)}}
	assert.False(t, MayStop(&parser.Dump{Count: deep.Count, Groups: []parser.Group{deep}}))
}

func TestParseAddress(t *testing.T) {
	for address, want := range map[string]string{
		"http://shop:6060":                               "http://shop:6060",
		"https://shop/admin/debug/pprof/":                "https://shop/admin",
		"http://shop:6060/debug/pprof/goroutine?debug=2": "http://shop:6060",
	} {
		base, err := ParseAddress(address)
		require.NoError(t, err)
		assert.Equal(t, want, base.String())
	}
	for _, address := range []string{"", "shop:6060", "ftp://shop", "http://:6060", "http://a b"} {
		_, err := ParseAddress(address)
		assert.Error(t, err, address)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(unpacked(f, written(f, "goroutine")))
	f.Fuzz(func(t *testing.T, data []byte) {
		d, err := Read(bytes.NewReader(data))
		if err == nil {
			assert.True(t, strings.HasPrefix(Text(d), "goroutine"))
		}
	})
}
