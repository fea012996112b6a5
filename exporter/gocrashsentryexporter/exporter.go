package gocrashsentryexporter

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/config/configopaque"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/exporter"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/otel-gocrash/gocrash/exporter/gocrashsentryexporter/internal/metadata"
)

const (
	// otherServices is the key of the setting dsn among the services.
	otherServices = ""
	// maxRecentEvents is how many ids are remembered, so that a batch which comes again is not sent again.
	maxRecentEvents = 10_000
	// shutdownGrace is how long a tracker can hold up the collector's end.
	shutdownGrace = 5 * time.Second
)

// A sentryExporter picks the dumps out of each batch. Each service has a queue of its own, so that one
// project's rate limit delays no other.
type sentryExporter struct {
	queues map[string]*queue
	recent *lru.Cache[eventID, struct{}]
	abort  context.CancelFunc // ends all requests

	logger    *zap.Logger // says each message once a minute at most
	telemetry *metadata.TelemetryBuilder
}

func newExporter(ctx context.Context, set exporter.Settings, cfg *Config) (*sentryExporter, error) {
	telemetry, err := metadata.NewTelemetryBuilder(set.TelemetrySettings)
	if err != nil {
		return nil, err
	}
	recent, _ := lru.New[eventID, struct{}](maxRecentEvents) // fails only for a size below 1
	running, abort := context.WithCancel(context.Background())
	e := &sentryExporter{
		queues: map[string]*queue{}, recent: recent, abort: abort, telemetry: telemetry,
		logger: set.Logger.WithOptions(zap.WrapCore(func(core zapcore.Core) zapcore.Core {
			return zapcore.NewSamplerWithOptions(core, time.Minute, 1, 0)
		})),
	}

	services := map[string]configopaque.String{}
	maps.Copy(services, cfg.Services)
	if cfg.DSN != "" {
		services[otherServices] = cfg.DSN
	}
	projects := map[dsn]*project{} // services that share one obey its limits together
	for service, text := range services {
		address, err := parseDSN(text)
		if err != nil {
			return nil, err
		}
		if projects[address] == nil {
			projects[address] = &project{dsn: address, version: set.BuildInfo.Version}
		}
		own := set // the id names the queue's storage and metrics
		own.ID = component.NewIDWithName(set.ID.Type(), path.Join(set.ID.Name(), service))
		e.queues[service], err = newQueue(ctx, running, own, cfg, projects[address])
		if err != nil {
			return nil, err
		}
	}
	return e, nil
}

func (*sentryExporter) Capabilities() consumer.Capabilities {
	return consumer.Capabilities{MutatesData: false}
}

func (e *sentryExporter) Start(ctx context.Context, host component.Host) error {
	for _, q := range e.queues {
		err := q.Start(ctx, host)
		if err != nil {
			return err
		}
	}
	return nil
}

// ConsumeLogs never fails: an error would have the batch sent again to the log exporters too.
func (e *sentryExporter) ConsumeLogs(ctx context.Context, logs plog.Logs) error {
	for _, d := range dumpsIn(logs, time.Now()) {
		q := e.queueOf(d)
		if q == nil || !d.isIssue() || e.recent.Contains(d.eventID) {
			continue
		}
		err := q.add(ctx, d)
		switch { // exporterhelper counts and logs any other error
		case err == nil:
			e.recent.Add(d.eventID, struct{}{})
		case errors.Is(err, errShed):
			e.telemetry.ExporterGocrashShedEvents.Add(ctx, 1)
			e.logger.Warn("The tracker does not keep up. Giving up events that are no deaths while the queue is half full",
				zap.String("workload", d.workload))
		}
	}
	return nil
}

// queueOf returns nil for a workload that has no project.
func (e *sentryExporter) queueOf(d *dump) *queue {
	namespaced := d.resourceText("k8s.namespace.name") + "/" + d.workload
	return cmp.Or(e.queues[namespaced], e.queues[d.workload], e.queues[otherServices])
}

// Shutdown tries once to send each event that waits in memory.
func (e *sentryExporter) Shutdown(ctx context.Context) error {
	defer e.telemetry.Shutdown()
	grace, cancel := context.WithTimeout(ctx, shutdownGrace)
	defer cancel()
	context.AfterFunc(grace, e.abort)

	var errs []error
	for _, q := range e.queues {
		errs = append(errs, q.Shutdown(ctx))
	}
	return errors.Join(errs...)
}
