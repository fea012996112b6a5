package gocrashsentryexporter

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/exporter"
	"go.opentelemetry.io/collector/exporter/exporterhelper"
	"go.opentelemetry.io/collector/pdata/plog"
)

var errShed = errors.New("the queue's room for events that are no deaths is used up")

// A queue is exporterhelper's queue and retries for one service. It keeps half of its room for
// deaths, so that a flood of recovered panics cannot crowd one out.
type queue struct {
	exporter.Logs
	cfg     *Config
	project *project
	client  *http.Client // nil before Start

	mu      sync.Mutex
	waiting map[eventID]int64 // the sizes of the events that are no deaths, until their first try
	used    int64             // their sum
}

// newQueue returns a queue whose requests end with running.
func newQueue(ctx, running context.Context, set exporter.Settings, cfg *Config, p *project) (*queue, error) {
	q := &queue{cfg: cfg, project: p, waiting: map[eventID]int64{}}
	start := func(ctx context.Context, host component.Host) (err error) {
		q.client, err = cfg.ClientConfig.ToClient(ctx, host.GetExtensions(), set.TelemetrySettings)
		if err == nil { // a redirect would take the key to another host, and turn the POST into a GET
			q.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
		}
		return err
	}
	push := func(ctx context.Context, logs plog.Logs) error {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(running, cancel)()
		return q.push(ctx, logs)
	}

	var err error
	q.Logs, err = exporterhelper.NewLogs(ctx, set, cfg, push,
		exporterhelper.WithStart(start),
		exporterhelper.WithTimeout(exporterhelper.TimeoutConfig{}), // the client has one
		exporterhelper.WithRetry(cfg.RetryConfig),
		exporterhelper.WithQueue(cfg.QueueConfig),
	)
	return q, err
}

func (q *queue) add(ctx context.Context, d *dump) error {
	logs := d.copy()
	if !d.Fatal && !q.reserve(d.eventID, logs) {
		return errShed
	}
	err := q.ConsumeLogs(ctx, logs)
	if err != nil {
		q.release(d.eventID)
	}
	return err
}

// push sends the one dump that add has put into logs.
func (q *queue) push(ctx context.Context, logs plog.Logs) error {
	var errs []error
	for _, d := range dumpsIn(logs, time.Now()) {
		q.release(d.eventID)
		errs = append(errs, q.project.send(ctx, q.client, d))
	}
	return errors.Join(errs...)
}

func (q *queue) reserve(id eventID, logs plog.Logs) bool {
	if !q.cfg.QueueConfig.HasValue() {
		return true
	}
	settings, size := q.cfg.QueueConfig.Get(), int64(1)
	switch settings.Sizer {
	case exporterhelper.RequestSizerTypeBytes:
		size = int64((&plog.ProtoMarshaler{}).LogsSize(logs))
	case exporterhelper.RequestSizerTypeItems:
		size = int64(logs.LogRecordCount())
	}

	q.mu.Lock()
	defer q.mu.Unlock()
	if q.used > settings.QueueSize/2 {
		return false
	}
	q.used += size - q.waiting[id]
	q.waiting[id] = size
	return true
}

func (q *queue) release(id eventID) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.used -= q.waiting[id]
	delete(q.waiting, id)
}
