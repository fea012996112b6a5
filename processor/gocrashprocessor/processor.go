package gocrashprocessor

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/processor"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/driver"
	"github.com/otel-gocrash/gocrash/internal/runs"
)

// exitGrace is how long the evidence of a death waits, beyond idle_timeout, for a dump in another file to explain it.
const exitGrace = 2 * time.Second

type crashProcessor struct {
	id        component.ID
	config    *Config
	next      consumer.Logs
	telemetry *telemetry

	reader  *reader
	streams *streams
	out     *emitter

	stopped atomic.Bool
	stop    chan struct{}
	workers sync.WaitGroup
}

func newProcessor(set processor.Settings, config *Config, next consumer.Logs) (*crashProcessor, error) {
	p := &crashProcessor{id: set.ID, config: config, next: next, stop: make(chan struct{})}
	table := &streamTable{byKey: map[streamKey]*stream{}}
	telemetry, err := newTelemetry(set.TelemetrySettings, table.open, p.heldBytes)
	if err != nil {
		return nil, err
	}
	p.telemetry, p.out = telemetry, newEmitter(config, next, telemetry)
	p.reader = &reader{config: config, roles: newRoleTable(config), textFields: textFields(config.TextFields), out: p.out}
	p.reader.driver = driver.New(driver.Options{FalseStart: telemetry.falseStart, Options: runs.Options{
		LastLines: config.ContextLines, ReleaseField: config.ReleaseField, Exits: config.Exits, Memory: config.Limits.Memory / 8,
		Examine:      crash.Options{Modules: config.Modules, Helpers: config.Helpers, MaxStacks: config.MaxStacks},
		LimitReached: telemetry.limitReached,
		Guard:        func(work func()) { telemetry.guard(work) },
	}})
	p.out.keeper.table = p.reader.driver.Runs
	p.streams = &streams{streamTable: table, reader: p.reader}
	return p, nil
}

func (p *crashProcessor) heldBytes() int64 { return p.streams.size.Load() + p.out.outbox.size.Load() }

// Capabilities says that a batch is never changed: one that holds a dump is copied without it.
func (*crashProcessor) Capabilities() consumer.Capabilities { return consumer.Capabilities{} }

func (p *crashProcessor) Start(ctx context.Context, host component.Host) error {
	p.telemetry.checkOrderGate()
	if p.config.Storage != nil {
		if err := p.out.store.open(ctx, host, p.id, p.config, p.streams.replay); err != nil {
			return err
		}
		p.out.outbox.wake()
	}
	p.workers.Go(p.watch)
	return nil
}

// watch does what is due because time has passed, until the processor stops.
func (p *crashProcessor) watch() {
	ticker := time.NewTicker(min(max(p.config.IdleTimeout/8, time.Millisecond), time.Second))
	defer ticker.Stop()
	for {
		select {
		case <-p.stop:
			return
		case <-ticker.C:
			p.streams.expire()
			p.reportExits()
			p.out.keeper.sweep(context.Background(), time.Now().Add(-quietRun))
			p.out.outbox.wake()
		}
	}
}

func (p *crashProcessor) reportExits() {
	p.reader.driver.Runs.Report(time.Now().Add(-p.config.IdleTimeout - exitGrace))
}

// Shutdown sends on everything that is held, for as long as ctx allows.
func (p *crashProcessor) Shutdown(ctx context.Context) error {
	if p.stopped.Swap(true) {
		return nil
	}
	defer p.telemetry.builder.Shutdown()
	close(p.stop)
	err := errors.Join(wait(ctx, &p.workers), p.streams.flush(ctx))
	p.reader.driver.Runs.ReportAll()
	p.out.keeper.sweep(ctx, time.Time{})
	unsent, cause := p.out.outbox.drain(ctx)
	if unsent > 0 && p.out.store.isOpen() {
		p.telemetry.unsentAtShutdown(unsent, cause)
	} else if unsent > 0 {
		err = errors.Join(err, fmt.Errorf("%d records were not delivered, and are lost without storage: %w", unsent, cause))
	}
	return errors.Join(err, p.out.outbox.close(ctx), p.out.store.close(ctx))
}
