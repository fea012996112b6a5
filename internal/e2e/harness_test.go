package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/collectortest"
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
	withStorage = "processors::go_crash::storage: file_storage"
	// neverIdle keeps a stall of a loaded machine from cutting a dump in two.
	neverIdle = "processors::go_crash::idle_timeout: 1h"
)

// A pipeline is a collector and the log backend behind it. The backend and the storage outlive a restart.
type pipeline struct {
	*collectortest.Collector
	t                *testing.T
	settings         []string
	otlp, prometheus string
	storage, backend string

	mu       sync.Mutex
	received collectortest.Records
}

func startPipeline(t *testing.T, settings ...string) *pipeline {
	t.Helper()
	p := &pipeline{t: t, settings: settings, storage: t.TempDir()}
	backend := httptest.NewServer(p)
	t.Cleanup(backend.Close)
	p.backend = backend.URL
	p.start()
	return p
}

func (p *pipeline) start() {
	p.otlp, p.prometheus = collectortest.Address(p.t), collectortest.Address(p.t)
	opts := collectortest.Options{
		Config: baseConfig,
		Env:    []string{"STORAGE=" + p.storage, "BACKEND=" + p.backend, "OTLP=" + p.otlp, "PROMETHEUS=" + p.prometheus},
	}
	for _, setting := range p.settings {
		opts.Args = append(opts.Args, "--config=yaml:"+setting)
	}
	p.Collector = collectortest.Start(p.t, opts)
}

// ServeHTTP is the backend's OTLP endpoint.
func (p *pipeline) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, readErr := io.ReadAll(r.Body)
	logs, err := (&plog.ProtoUnmarshaler{}).UnmarshalLogs(body)
	if readErr != nil || err != nil { // the sender was killed
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.received = append(p.received, collectortest.Flatten(logs)...)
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
		require.NoError(p.t, collectortest.Send(p.otlp, collectortest.AppendLines(plog.NewLogs(), service, batch)))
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

func crowd(t *testing.T, goroutines int) string {
	t.Helper()
	dump, err := collectortest.Crowd(goroutines, 0)
	require.NoError(t, err)
	return dump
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
