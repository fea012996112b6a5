package gocrashprocessor

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/processor"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/engine"
	"github.com/otel-gocrash/gocrash/internal/exits"
	"github.com/otel-gocrash/gocrash/internal/journal"
	"github.com/otel-gocrash/gocrash/internal/lastlines"
	"github.com/otel-gocrash/gocrash/parser"
)

// listedGoroutines is how many goroutines' ids a dump keeps for the diagnosis. All are counted.
const listedGoroutines = 10_000

type crashProcessor struct {
	id        component.ID
	config    *Config
	next      consumer.Logs
	telemetry *telemetry
	newID     func() string

	fields    fieldReader
	streams   *streamTable
	repeats   repeatCounter
	mentions  mentionTable
	outbox    *outbox
	journal   *journal.Journal // nil without storage
	lastLines *lastlines.Memory
	exits     *exits.Watcher[*witness] // nil unless the setting is on
	lastSeq   atomic.Uint64

	stopped atomic.Bool
	stop    chan struct{}
	workers sync.WaitGroup
}

func newProcessor(set processor.Settings, config *Config, next consumer.Logs) (*crashProcessor, error) {
	p := &crashProcessor{
		id: set.ID, config: config, next: next, newID: randomID,
		fields:  newFieldReader(config),
		streams: newStreamTable(),
		stop:    make(chan struct{}),
	}
	p.outbox = newOutbox(config.Limits.Memory/2, next, p)
	p.lastLines = lastlines.New(lastlines.Limits{Lines: config.keptLines(), Bytes: config.Limits.Memory / 8}, p.forgetProcess)
	if config.Exits {
		p.exits = p.newWatcher()
	}
	var err error
	p.telemetry, err = newTelemetry(set.TelemetrySettings, p.streams.open.Load, p.heldBytes)
	return p, err
}

func randomID() string { return fmt.Sprintf("%016x%016x", rand.Uint64(), rand.Uint64()) }

func (p *crashProcessor) heldBytes() int64 { return p.streams.size.Load() + p.outbox.size.Load() }

// newStream returns an empty stream. One whose lines pass anyway keeps no text.
func (p *crashProcessor) newStream(tenant tenant, linesPass bool) *stream {
	options := &engine.Options{
		IdleTimeout:   p.config.IdleTimeout,
		ResumeTimeout: p.config.ResumeTimeout,
		MaxDuration:   p.config.Limits.DumpDuration,
		MaxText:       p.config.MaxTextSize,
		Parser:        parser.Limits{Groups: p.config.Limits.DistinctStacks, Goroutines: listedGoroutines},
	}
	if !linesPass {
		options.PartSize = p.config.MaxRecordSize
	}
	return &stream{engine: engine.NewStream(options), linesPass: linesPass, tenant: tenant, shapes: plainShapes}
}

// reserveSeqs returns the first of count numbers that no other record has.
func (p *crashProcessor) reserveSeqs(count int) engine.Seq {
	return engine.Seq(p.lastSeq.Add(uint64(count)) - uint64(count))
}

func (p *crashProcessor) diagnoseOptions() crash.Options {
	return crash.Options{Modules: p.config.Modules, MaxStacks: p.config.MaxStacks}
}

// Capabilities says that a batch is never changed: one that holds a dump is copied without it.
func (*crashProcessor) Capabilities() consumer.Capabilities { return consumer.Capabilities{} }

func (p *crashProcessor) Start(ctx context.Context, host component.Host) error {
	p.telemetry.checkOrderGate()
	if p.config.Storage != nil {
		if err := p.openJournal(ctx, host); err != nil {
			return err
		}
	}
	p.workers.Go(p.watch)
	return nil
}

// Shutdown sends on everything that is held, for as long as ctx allows.
func (p *crashProcessor) Shutdown(ctx context.Context) error {
	if p.stopped.Swap(true) {
		return nil
	}
	defer p.telemetry.builder.Shutdown()
	close(p.stop)
	err := p.flushStreams(ctx)
	p.reportExits(ctx, p.exits.Flush)
	if unsent, cause := p.outbox.drain(ctx); unsent > 0 && p.journal == nil {
		err = errors.Join(err, fmt.Errorf("%d records were not delivered, and are lost without storage: %w", unsent, cause))
	} else if unsent > 0 {
		p.telemetry.unsentAtShutdown(unsent, cause)
	}
	err = errors.Join(err, wait(ctx, &p.workers), p.outbox.close(ctx))
	if p.journal != nil {
		err = errors.Join(err, p.journal.Close(ctx))
	}
	return err
}

func (p *crashProcessor) flushStreams(ctx context.Context) error {
	var err error
	for _, key := range p.streams.due(time.Now()) {
		s, busy := p.streams.acquire(ctx, key, nil)
		if busy != nil {
			err = fmt.Errorf("a stream was still busy: %w", busy)
		} else if s != nil {
			p.change(ctx, s, func(sink *streamSink) { s.engine.Flush(engine.Shutdown, sink) })
			p.streams.release(s)
		}
	}
	return err
}

func wait(ctx context.Context, group *sync.WaitGroup) error {
	done := make(chan struct{})
	go func() {
		group.Wait()
		close(done)
	}()
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
