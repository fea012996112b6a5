package integration

import (
	"bytes"
	"compress/gzip"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
)

// patience bounds every wait. It is long, because it only ends a test that has failed.
const patience = 6 * time.Minute

// await polls until done reports true.
func await(tb testing.TB, what string, done func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			tb.Fatalf("gave up waiting for %s", what)
		}
	}
}

// cannotRun skips a test that this machine cannot run, or fails it where every test must run.
func cannotRun(t *testing.T, why ...any) {
	t.Helper()
	if os.Getenv("GOCRASH_SKIP_NOTHING") != "" {
		t.Fatal(why...)
	}
	t.Skip(why...)
}

// run runs a command in dir, and returns its output.
func run(tb testing.TB, dir string, env []string, name string, args ...string) string {
	tb.Helper()
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	output, err := cmd.CombinedOutput()
	require.NoError(tb, err, "%s\n%s", cmd, output)
	return string(output)
}

// serve runs a server until the test ends, and waits until it is ready.
func serve(tb testing.TB, ready func() bool, name string, args ...string) {
	tb.Helper()
	var log bytes.Buffer
	cmd := exec.Command(name, args...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &log, &log, time.Second // a child may keep the pipe open
	require.NoError(tb, cmd.Start(), "run `make integration-deps` first")
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // reports the kill
		close(exited)
	}()
	tb.Cleanup(func() {
		_ = cmd.Process.Kill() // fails only if it has ended
		<-exited
		if tb.Failed() {
			tb.Logf("the end of the log of %s:\n%s", name, log.Bytes()[max(0, log.Len()-16<<10):])
		}
	})
	await(tb, name, func() bool {
		select {
		case <-exited:
			tb.Fatalf("%s ended with %s", name, cmd.ProcessState)
		default:
		}
		return ready()
	})
}

// answers is a server's sign of being ready.
func answers(url string) func() bool {
	return func() bool {
		status, _ := get(url)
		return status == http.StatusOK
	}
}

// daemon finds a program that is not on an ordinary user's PATH.
func daemon(name string) string {
	if path, err := exec.LookPath(filepath.Join("/usr/sbin", name)); err == nil {
		return path
	}
	return name
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// freePort returns a port of the loopback address.
func freePort(tb testing.TB) string {
	tb.Helper()
	_, port := splitAddress(tb, collectortest.Address(tb))
	return strconv.Itoa(port)
}

// get returns a response's status and body, or 0 and the error.
func get(url string) (int, string) {
	response, err := http.Get(url)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, err.Error()
	}
	return response.StatusCode, string(body)
}

// A sink stands where the log store would, and keeps what arrives by OTLP over HTTP.
type sink struct {
	url string

	mu             sync.Mutex
	status         int // the answer to every request; only OK keeps the records
	kept           collectortest.Records
	largestRequest int
}

// newSink takes logs at prefix + /v1/logs.
func newSink(t *testing.T, prefix string) *sink {
	t.Helper()
	s := &sink{status: http.StatusOK}
	server := httptest.NewServer(s.handler(t, prefix))
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

// newLoki is a sink at a given address that, like a Loki with its default settings, wants a tenant.
func newLoki(t *testing.T, address string) *sink {
	t.Helper()
	s := &sink{status: http.StatusOK, url: "http://" + address + "/otlp"}
	handler := s.handler(t, "/otlp")
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Scope-OrgID") == "" {
			http.Error(w, "no org id", http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	})}
	listener, err := net.Listen("tcp", address)
	require.NoError(t, err)
	go func() { _ = server.Serve(listener) }() // reports the close
	t.Cleanup(func() { assert.NoError(t, server.Close()) })
	return s
}

func (s *sink) handler(t *testing.T, prefix string) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST "+prefix+"/v1/logs", func(w http.ResponseWriter, r *http.Request) {
		body, err := gunzip(r.Body)
		if err != nil { // the collector was killed
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		logs, err := (&plog.ProtoUnmarshaler{}).UnmarshalLogs(body)
		assert.NoError(t, err)

		s.mu.Lock()
		defer s.mu.Unlock()
		if s.status == http.StatusOK {
			s.kept = append(s.kept, collectortest.Flatten(logs)...)
			s.largestRequest = max(s.largestRequest, len(body))
		}
		w.WriteHeader(s.status)
	})
	return mux
}

func gunzip(r io.Reader) ([]byte, error) {
	plain, err := gzip.NewReader(r)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(plain)
}

func (s *sink) answer(status int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.status = status
}

func (s *sink) records() collectortest.Records {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.kept)
}

func (s *sink) dumps() collectortest.Records { return s.records().Named(schema.EventDump) }

// count returns how many dumps have each value of an attribute.
func (s *sink) count(attribute string) map[string]int {
	counts := map[string]int{}
	for _, dump := range s.dumps() {
		counts[dump.Str(attribute)]++
	}
	return counts
}

// hasLine reports whether an ordinary line has arrived.
func (s *sink) hasLine(line string) bool {
	return slices.Contains(bodies(s.records().Named("")), line)
}

// hasService reports whether a record of a service has arrived.
func (s *sink) hasService(name string) bool {
	return slices.ContainsFunc(s.records(), func(r collectortest.Record) bool { return r.Str("service.name") == name })
}

func bodies(records collectortest.Records) []string {
	var texts []string
	for _, r := range records {
		texts = append(texts, r.Body().AsString())
	}
	return texts
}
