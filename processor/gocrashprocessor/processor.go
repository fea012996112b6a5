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
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/processor"

	"github.com/otel-gocrash/gocrash/internal/diagnose"
	"github.com/otel-gocrash/gocrash/internal/engine"
	"github.com/otel-gocrash/gocrash/internal/journal"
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

	fields  fieldReader
	streams *streamTable
	repeats repeatCounter
	outbox  *outbox
	journal *journal.Journal // nil without storage
	clock   inputClock
	lastSeq atomic.Uint64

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
	var err error
	p.telemetry, err = newTelemetry(set.TelemetrySettings, p.streams.count.Load, p.heldBytes)
	return p, err
}

func randomID() string { return fmt.Sprintf("%016x%016x", rand.Uint64(), rand.Uint64()) }

func (p *crashProcessor) heldBytes() int64 { return p.streams.size.Load() + p.outbox.size.Load() }

// newStream returns an empty stream. One whose lines pass anyway keeps no text.
func (p *crashProcessor) newStream(tenant tenant, linesPass bool) *stream {
	options := &engine.Options{
		IdleTimeout: p.config.IdleTimeout,
		MaxDuration: p.config.Limits.DumpDuration,
		MaxText:     p.config.MaxTextSize,
		Parser:      parser.Limits{Groups: p.config.Limits.DistinctStacks, Goroutines: listedGoroutines},
	}
	if !linesPass {
		options.PartSize = p.config.MaxRecordSize
	}
	return &stream{engine: engine.NewStream(options), linesPass: linesPass, tenant: tenant, field: wholeBody}
}

// reserveSeqs returns the first of count numbers that no other record has.
func (p *crashProcessor) reserveSeqs(count int) engine.Seq {
	return engine.Seq(p.lastSeq.Add(uint64(count)) - uint64(count))
}

func (p *crashProcessor) diagnoseOptions() diagnose.Options {
	return diagnose.Options{Modules: p.config.Modules, MaxStacks: p.config.MaxStacks}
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
	p.workers.Go(p.watchStreams)
	return nil
}

// ConsumeLogs passes a batch with no dump on as it came, after one scan and without a lock.
func (p *crashProcessor) ConsumeLogs(ctx context.Context, logs plog.Logs) (err error) {
	call := p.clock.begin()
	defer func() { p.clock.end(call, err) }()
	concerned := false
	if p.guard(func() { concerned = p.concerns(ctx, logs) }); !concerned {
		return p.next.ConsumeLogs(ctx, logs)
	}
	return p.process(ctx, logs)
}

// concerns reports whether a record may start a dump, or may be in a stream that has one open.
func (p *crashProcessor) concerns(ctx context.Context, logs plog.Logs) bool {
	anyOpen := p.streams.count.Load() > 0
	var (
		tenant  streamKey
		sources *sourceHasher
	)
	if anyOpen {
		tenant, sources = p.fields.tenantKey(ctx), new(sourceHasher)
	}
	for _, resource := range logs.ResourceLogs().All() {
		for _, scope := range resource.ScopeLogs().All() {
			var base streamKey
			if anyOpen {
				base = scopeKey(tenant, resource, scope)
			}
			records := scope.LogRecords()
			// From the end, where a mention cannot be dismissed: the batch is then scanned only once.
			for last, i := records.Len()-1, records.Len()-1; i >= 0; i-- {
				source, hint := p.fields.glance(records.At(i), sources)
				if hint == engine.MayStart || anyOpen && p.streams.mayHave(base+source) ||
					hint == engine.Mention && (i == last || !p.endsMention(records.At(i), records.At(i+1))) {
					return true
				}
			}
		}
	}
	return false
}

// endsMention reports whether the record after a mention shows that no stack follows.
func (p *crashProcessor) endsMention(mention, next plog.LogRecord) bool {
	return engine.LeadsNowhere(1, next.Body().Str()) && mention.Attributes().Equal(next.Attributes())
}

// watchStreams closes the dumps that have gone idle.
func (p *crashProcessor) watchStreams() {
	period := min(max(p.config.IdleTimeout/8, time.Millisecond), time.Second)
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	for {
		select {
		case <-p.stop:
			return
		case <-ticker.C:
		}
		p.clock.tick(period, patience*p.config.IdleTimeout)
		for _, key := range p.streams.keys() {
			// A stream that is busy is looked at by whoever has it.
			if s := p.streams.tryAcquire(key); s != nil {
				p.update(context.Background(), s, p.expire)
				p.streams.release(s)
			}
		}
		p.outbox.wake()
	}
}

func (p *crashProcessor) expire(sink *streamSink) {
	if s := sink.stream; time.Now().UnixNano() >= s.heldUpUntil.Load() {
		s.engine.Expire(p.clock.now(), sink)
	}
}

// Shutdown sends on everything that is held, for as long as ctx allows.
func (p *crashProcessor) Shutdown(ctx context.Context) error {
	if p.stopped.Swap(true) {
		return nil
	}
	defer p.telemetry.builder.Shutdown()
	close(p.stop)
	err := p.flushStreams(ctx)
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
	for _, key := range p.streams.keys() {
		s, busy := p.streams.acquire(ctx, key, nil)
		if busy != nil {
			err = fmt.Errorf("a stream was still busy: %w", busy)
		} else if s != nil {
			p.update(ctx, s, func(sink *streamSink) { s.engine.Flush(engine.Shutdown, sink) })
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
