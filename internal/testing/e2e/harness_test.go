package e2e

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
	"github.com/otel-gocrash/gocrash/internal/testing/crashtest"
)

// The logs' exporter has no queue, so a record that gocrash has sent on is in the backend.
const baseConfig = `
extensions:
  file_storage:
    directory: ${env:STORAGE}
receivers:
  otlp:
    protocols:
      http:
        endpoint: ${env:OTLP}` + collectortest.InboxReceiver + `
processors:
  go_crash: {}
connectors:
  go_crash:
    flush_interval: 200ms
exporters:
  nop: {}
  otlp_http:
    endpoint: ${env:BACKEND}
    compression: none
    sending_queue:
      enabled: false
  prometheus:
    endpoint: ${env:PROMETHEUS}
service:
  extensions: [file_storage]
  pipelines:
    logs:
      receivers: [otlp, file_log]
      processors: [go_crash]
      exporters: [otlp_http, go_crash]
    metrics:
      receivers: [go_crash]
      exporters: [prometheus]
`

// Settings to lay over baseConfig.
const (
	withStorage      = "processors::go_crash::storage: file_storage"
	connectorStorage = "connectors::go_crash::storage: file_storage"
	// tailing follows the files that appendTo writes, also across a restart.
	tailing = `receivers::file_log: {include: ["${env:FILES}/*.log"], delete_after_read: false, storage: file_storage, poll_interval: 20ms,` +
		` retry_on_failure: {enabled: true, initial_interval: 50ms, max_interval: 200ms}}`
	// noRetry hands the backend's refusal back to gocrash at once.
	noRetry   = "exporters::otlp_http::retry_on_failure::enabled: false"
	quickIdle = "processors::go_crash::idle_timeout: 200ms"
	// neverIdle keeps a stall of a loaded machine from cutting a dump in two.
	neverIdle = "processors::go_crash::idle_timeout: 1h"
	// lastingZero keeps a new count at 0 for as long as the collector runs, so that no scrape can come too late for it.
	lastingZero = "connectors::go_crash::flush_interval: 1h"
)

// A pipeline is a collector and the log backend behind it. The backend and the storage outlive a restart.
type pipeline struct {
	*collectortest.Collector
	t                *testing.T
	settings         []string
	otlp, prometheus string
	storage, files   string // directories
	backend          string

	mu       sync.Mutex
	received collectortest.Records
	answer   answer
	refusals int
	// answering is held from a request's arrival until the collector has read that it was accepted.
	answering sync.RWMutex
}

// An answer is what the backend does with a request.
type answer int

const (
	accepts answer = iota
	refuses
	staysSilent // it keeps the records
)

// newPipeline returns a pipeline whose collector has yet to start.
func newPipeline(t *testing.T, settings ...string) *pipeline {
	t.Helper()
	p := &pipeline{
		t: t, settings: settings, storage: t.TempDir(), files: t.TempDir(),
		otlp: collectortest.Address(t), prometheus: collectortest.Address(t),
	}
	backend := httptest.NewServer(p)
	t.Cleanup(backend.Close)
	p.backend = backend.URL
	return p
}

func startPipeline(t *testing.T, settings ...string) *pipeline {
	t.Helper()
	p := newPipeline(t, settings...)
	p.start()
	return p
}

func (p *pipeline) start(flags ...string) {
	opts := collectortest.Options{
		Config: baseConfig,
		Args:   flags,
		Env: []string{
			"STORAGE=" + p.storage, "FILES=" + p.files, "BACKEND=" + p.backend, "OTLP=" + p.otlp, "PROMETHEUS=" + p.prometheus,
		},
	}
	for _, setting := range p.settings {
		opts.Args = append(opts.Args, "--config=yaml:"+setting)
	}
	p.Collector = collectortest.Start(p.t, opts)
}

// restart ends the collector with a signal, and waits until it runs again.
func (p *pipeline) restart(signal syscall.Signal) {
	p.t.Helper()
	switch signal {
	case syscall.SIGHUP:
		require.NoError(p.t, p.Reload())
		return
	case syscall.SIGKILL:
		p.Kill()
	default:
		require.NoError(p.t, p.Stop())
	}
	p.start()
}

// dropSetting takes a setting out of the collector's later runs.
func (p *pipeline) dropSetting(setting string) {
	p.settings = slices.DeleteFunc(slices.Clone(p.settings), func(s string) bool { return s == setting })
}

// ServeHTTP is the backend's OTLP endpoint.
func (p *pipeline) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, readErr := io.ReadAll(r.Body)
	logs, err := (&plog.ProtoUnmarshaler{}).UnmarshalLogs(body)
	if readErr != nil || err != nil { // the sender was killed
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	p.answering.RLock()
	answer := p.receive(logs)
	if answer == accepts {
		assert.NoError(p.t, accept(w))
	}
	p.answering.RUnlock()
	switch answer {
	case accepts:
	case refuses:
		w.WriteHeader(http.StatusServiceUnavailable)
	case staysSilent:
		<-r.Context().Done()
	}
}

func (p *pipeline) receive(logs plog.Logs) answer {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.answer == refuses {
		p.refusals++
	} else {
		p.received = append(p.received, collectortest.Flatten(logs)...)
	}
	return p.answer
}

// accept answers, and returns when the collector hangs up, which shows that it has read the answer.
func accept(w http.ResponseWriter) error {
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return err
	}
	// Both fail only if the collector has gone.
	_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 0\r\n\r\n")
	_, _ = io.Copy(io.Discard, conn)
	return conn.Close()
}

// Await also waits for the answers under way. A signal would cancel their batches, which the backend shows already.
func (p *pipeline) Await(what string, done func() bool) error {
	err := p.Collector.Await(what, done)
	p.answering.Lock()
	defer p.answering.Unlock()
	return err
}

func (p *pipeline) setBackend(answer answer) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.answer = answer
}

// awaitRefusal waits until the backend has refused one more request.
func (p *pipeline) awaitRefusal() {
	p.t.Helper()
	count := func() int {
		p.mu.Lock()
		defer p.mu.Unlock()
		return p.refusals
	}
	before := count()
	require.NoError(p.t, p.Await("a refusal", func() bool { return count() > before }))
}

// awaitRecord waits for the backend's first record with an event name.
func (p *pipeline) awaitRecord(event string) collectortest.Record {
	p.t.Helper()
	require.NoError(p.t, p.Await("a record named "+event, func() bool { return len(p.records().Named(event)) > 0 }))
	return p.records().Named(event)[0]
}

// appendTo adds lines to a file that tailing follows.
func (p *pipeline) appendTo(name string, lines ...string) {
	file, err := os.OpenFile(filepath.Join(p.files, name), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if assert.NoError(p.t, err) {
		_, err = file.WriteString(strings.Join(lines, "\n") + "\n")
		assert.NoError(p.t, errors.Join(err, file.Close()))
	}
}

func (p *pipeline) records() collectortest.Records {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.received)
}

// send sends a service's lines by OTLP, in batches of 500.
func (p *pipeline) send(service string, lines []string) {
	p.t.Helper()
	for batch := range slices.Chunk(lines, 500) {
		require.NoError(p.t, collectortest.Send(p.otlp, logsOf(service, batch)))
	}
}

// await scrapes until there are samples of the given name and labels that add up to want, and returns that scrape.
func (p *pipeline) await(want float64, name string, labels ...string) (scrape collectortest.Samples) {
	p.t.Helper()
	err := p.Await(fmt.Sprint(name, labels, " = ", want), func() bool {
		var err error
		scrape, err = collectortest.Scrape(p.prometheus)
		require.NoError(p.t, err)
		selected := scrape.Select(name, labels...)
		return len(selected) > 0 && selected.Sum() == want
	})
	require.NoError(p.t, err, "the last scrape: %v", scrape)
	return scrape
}

// crowds has a function for each count of goroutines, which crashes the program once.
var crowds sync.Map

func crowd(t *testing.T, goroutines int) string {
	t.Helper()
	once, _ := crowds.LoadOrStore(goroutines, sync.OnceValues(func() (string, error) { return collectortest.Crowd(goroutines, 0) }))
	dump, err := once.(func() (string, error))()
	require.NoError(t, err)
	return dump
}

// goroutinesIn returns the last goroutine count that records give for a dump.
func goroutinesIn(records collectortest.Records, id string) (count int) {
	for _, r := range slices.Concat(records.Named(schema.EventDump), records.Named(schema.EventUpdate)) {
		if r.Str(schema.ID) == id {
			count = r.Int(schema.GoroutineCount)
		}
	}
	return count
}

// trimmed returns the lines as file_log reads them.
func trimmed(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

func logsOf(service string, lines []string) plog.Logs {
	return collectortest.AppendLines(plog.NewLogs(), service, lines)
}

// fixture returns the lines of a crash that was recorded under Go 1.26.
func fixture(t *testing.T, name string) []string {
	t.Helper()
	dir, err := crashtest.FixtureDir()
	require.NoError(t, err)
	text, err := os.ReadFile(filepath.Join(dir, "go1.26", name+".log"))
	require.NoError(t, err)
	return collectortest.Lines(string(text))
}
