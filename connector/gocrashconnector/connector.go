package gocrashconnector

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"go.opentelemetry.io/collector/client"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/connector"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/consumer/consumererror"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/otel-gocrash/gocrash/connector/gocrashconnector/internal/metadata"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/schema/received"
)

const (
	// flushGap is the least time between flushes, so that a burst of new series leaves in few batches.
	flushGap = 100 * time.Millisecond
	// exportTimeout keeps one tenant's stuck backend from holding up the other tenants for long.
	exportTimeout = 30 * time.Second
)

var (
	skippedDuplicate = metric.WithAttributes(attribute.String("reason", "duplicate"))
	skippedTooOld    = metric.WithAttributes(attribute.String("reason", "too_old"))
)

// A crashConnector counts dumps on its callers' goroutines, and sends metrics from one of its own.
// So points leave in order, and a failing metrics backend never makes a log batch fail or wait.
type crashConnector struct {
	id      component.ID
	cfg     *Config
	next    consumer.Metrics
	table   *table
	encoder encoder
	store   *store // nil without storage

	logger    *zap.Logger // says each message once a minute at most
	telemetry *metadata.TelemetryBuilder

	wake     chan struct{} // a series is due at once
	stop     chan struct{}
	done     chan struct{}      // the sending goroutine has ended
	abort    context.CancelFunc // cancels its export; nil before Start
	stopOnce sync.Once
}

func newConnector(set connector.Settings, cfg *Config, next consumer.Metrics) (*crashConnector, error) {
	telemetry, err := metadata.NewTelemetryBuilder(set.TelemetrySettings)
	if err != nil {
		return nil, err
	}
	return &crashConnector{
		id:      set.ID,
		cfg:     cfg,
		next:    next,
		table:   newTable(cfg, time.Now()),
		encoder: newEncoder(set, cfg.Temporality),
		logger: set.Logger.WithOptions(zap.WrapCore(func(core zapcore.Core) zapcore.Core {
			return zapcore.NewSamplerWithOptions(core, time.Minute, 1, 0)
		})),
		telemetry: telemetry,
		wake:      make(chan struct{}, 1),
		stop:      make(chan struct{}),
		done:      make(chan struct{}),
	}, nil
}

func (*crashConnector) Capabilities() consumer.Capabilities {
	return consumer.Capabilities{MutatesData: false}
}

func (c *crashConnector) Start(ctx context.Context, host component.Host) error {
	if c.cfg.Storage != nil {
		if err := c.openStore(ctx, host); err != nil {
			return err
		}
	}
	ctx, abort := context.WithCancel(context.Background())
	c.abort = abort
	go c.run(ctx)
	return c.telemetry.RegisterConnectorGocrashSeriesCallback(func(_ context.Context, o metric.Int64Observer) error {
		o.Observe(c.table.size())
		return nil
	})
}

// ConsumeLogs never fails: an error would have the batch sent again to the log exporters too.
func (c *crashConnector) ConsumeLogs(ctx context.Context, logs plog.Logs) error {
	counted := false
	for _, resource := range logs.ResourceLogs().All() {
		for _, scope := range resource.ScopeLogs().All() {
			for _, r := range scope.LogRecords().All() {
				if event := r.EventName(); event == schema.EventDump || event == schema.EventUpdate {
					c.count(ctx, resource.Resource().Attributes(), r)
					counted = true
				}
			}
		}
	}
	if counted { // before the sender forgets the records
		c.save(ctx)
	}
	return nil
}

func (c *crashConnector) count(ctx context.Context, resource pcommon.Map, r plog.LogRecord) {
	defer func() {
		if p := recover(); p != nil {
			c.logger.Error("Could not count a dump. This is a bug in gocrash", zap.Any("cause", p))
		}
	}()
	now := time.Now()
	o := observation{Reading: received.Read(r, now), isUpdate: r.EventName() == schema.EventUpdate}
	if c.cfg.MaxRecordAge > 0 && now.Sub(o.Time) > c.cfg.MaxRecordAge {
		if !o.isUpdate {
			c.telemetry.ConnectorGocrashSkippedDumps.Add(ctx, 1, skippedTooOld)
		}
		return
	}
	o.metadata, o.tenantKey = tenantOf(client.FromContext(ctx).Metadata, c.cfg.MetadataKeys)
	o.labels, o.replica = labelsOf(resource, r, o.metadata, c.cfg.Dimensions), replicaOf(resource)
	if c.cfg.PerBug {
		o.bug = newBug(o.BugID, o.BugTitle, o.Type, o.Cause, c.cfg.MessageInTitle)
		o.build = newBuild(o.Reading, resource)
	}

	effect := c.table.observe(o, now)
	if effect.duplicate {
		c.telemetry.ConnectorGocrashSkippedDumps.Add(ctx, 1, skippedDuplicate)
	}
	if effect.overflowed {
		c.logger.Warn("Counting dumps in overflow series. Remove a dimension, or raise the limit",
			zap.Int("max_series", c.cfg.MaxSeries), zap.Int("metadata_cardinality_limit", c.cfg.MetadataCardinalityLimit))
	}
	if effect.bugsFull {
		c.logger.Warn("A workload has too many bugs, or bugs take half of max_series. Counting further ones as the bug overflow",
			zap.String("workload", o.labels[0].value), zap.Int("bugs_per_workload", maxBugs), zap.Int("max_series", c.cfg.MaxSeries))
	}
	if effect.urgent {
		select {
		case c.wake <- struct{}{}:
		default:
		}
	}
}

// run sends each series when it is due, until Shutdown.
func (c *crashConnector) run(ctx context.Context) {
	defer close(c.done)
	for {
		select {
		case <-c.stop:
			return
		case <-c.wake:
		case <-time.After(time.Until(c.table.nextDue(time.Now().Add(c.cfg.FlushInterval)))):
		}
		if err := c.flush(ctx); err != nil {
			c.logger.Warn("The next consumer refused metrics", zap.Error(err))
		}
		select {
		case <-c.stop:
			return
		case <-time.After(min(flushGap, c.cfg.FlushInterval)):
		}
	}
}

// flush sends what is due, and returns the last refusal.
func (c *crashConnector) flush(ctx context.Context) (refusal error) {
	batches := c.table.collect(time.Now())
	c.save(ctx) // first, so that no later run shows less than this one has
	defer c.save(ctx)
	for _, b := range batches {
		err := c.export(ctx, b)
		if err != nil {
			refusal = err
			c.telemetry.ConnectorGocrashFailedExports.Add(ctx, 1)
		}
		c.table.settle(b, err, time.Now())
	}
	return refusal
}

func (c *crashConnector) export(ctx context.Context, b batch) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = consumererror.NewPermanent(fmt.Errorf("exporting panicked: %v", p))
		}
	}()
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(client.NewContext(ctx, client.Info{Metadata: b.tenant.metadata}), exportTimeout)
	defer cancel()
	return c.next.ConsumeMetrics(ctx, c.encoder.encode(b))
}

// Shutdown stores or sends what is pending.
func (c *crashConnector) Shutdown(ctx context.Context) (err error) {
	c.stopOnce.Do(func() {
		defer c.telemetry.Shutdown()
		if c.abort != nil {
			err = errors.Join(c.drain(ctx), c.store.close(ctx))
		}
	})
	return err
}

func (c *crashConnector) drain(ctx context.Context) error {
	defer c.abort()
	close(c.stop)
	select {
	case <-c.done:
	case <-ctx.Done():
		return fmt.Errorf("waiting for an export of metrics: %w", ctx.Err())
	}
	// Nothing scrapes a collector that is stopping, so a stored count waits for the next run.
	if c.cfg.Temporality == Cumulative && c.save(ctx) {
		return nil
	}
	// A leading zero still goes first, but its count no longer waits.
	c.table.expediteZeros(time.Now())
	zeros := c.flush(ctx)
	c.table.releaseAll(time.Now())
	if counts := c.flush(ctx); counts != nil {
		return fmt.Errorf("sending the last metrics: %w", errors.Join(zeros, counts))
	}
	return nil
}
