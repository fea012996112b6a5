package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/processor"
	"go.opentelemetry.io/collector/processor/processortest"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
	"github.com/otel-gocrash/gocrash/processor/gocrashprocessor"
)

// batchSize is file_log's.
const batchSize = 100

// A feed is what one caller sends: the same lines to each of its streams, a line to each in turn.
type feed struct {
	lines    []string
	streams  int
	pods     bool           // the streams are containers, and not files
	settings map[string]any // of the processor
}

func appendLine(records plog.LogRecordSlice, file, line string) {
	r := records.AppendEmpty()
	r.Body().SetStr(line)
	r.Attributes().PutStr("log.file.name", file)
}

// batches builds the feed anew, because the processor changes what it is given.
func (f feed) batches(caller int) []plog.Logs {
	var batches []plog.Logs
	var records plog.LogRecordSlice
	for i := range len(f.lines) * f.streams {
		if i%batchSize == 0 {
			batches = append(batches, plog.NewLogs())
		}
		batch, name, line := batches[len(batches)-1], fmt.Sprintf("app-%d-%d", caller, i%f.streams), f.lines[i/f.streams]
		if f.pods {
			appendPodLine(batch, name, line)
			continue
		}
		if i%batchSize == 0 {
			records = batch.ResourceLogs().AppendEmpty().ScopeLogs().AppendEmpty().LogRecords()
		}
		appendLine(records, name+".log", line)
	}
	return batches
}

// A sink counts the goroutines in the dumps that it gets.
type sink struct{ goroutines atomic.Int64 }

func (*sink) Capabilities() consumer.Capabilities { return consumer.Capabilities{} }

func (s *sink) ConsumeLogs(_ context.Context, logs plog.Logs) error {
	for _, resource := range logs.ResourceLogs().All() {
		for _, scope := range resource.ScopeLogs().All() {
			for _, r := range scope.LogRecords().All() {
				if r.EventName() == schema.EventDump {
					s.goroutines.Add(int64(collectortest.Record{LogRecord: r}.Int(schema.GoroutineCount)))
				}
			}
		}
	}
	return nil
}

func startProcessor(ctx context.Context, settings map[string]any, next consumer.Logs) (processor.Logs, error) {
	factory := gocrashprocessor.NewFactory()
	cfg := factory.CreateDefaultConfig()
	// No dump may be cut short, by a slow machine or by the limit on memory.
	for _, layer := range []map[string]any{settings, {"idle_timeout": "1h", "limits::memory": 1 << 30}} {
		if err := confmap.NewFromStringMap(layer).Unmarshal(cfg); err != nil {
			return nil, err
		}
	}
	p, err := factory.CreateLogs(ctx, processortest.NewNopSettings(factory.Type()), cfg, next)
	if err != nil {
		return nil, err
	}
	return p, p.Start(ctx, componenttest.NewNopHost())
}

// processing is a side in which each of the callers sends the feed to one processor, which must
// find the given number of goroutines in each stream. The time runs until it has shut down.
func processing(f feed, callers, goroutines int) side {
	return func() (cost, error) {
		ctx, next := context.Background(), &sink{}
		p, err := startProcessor(ctx, f.settings, next)
		if err != nil {
			return cost{}, err
		}
		work, errs := make([][]plog.Logs, callers), make([]error, callers)
		for caller := range work {
			work[caller] = f.batches(caller)
		}
		return timed(func() error {
			var wg sync.WaitGroup
			for caller, batches := range work {
				wg.Go(func() { errs[caller] = send(ctx, p, batches) })
			}
			wg.Wait()
			return errors.Join(errors.Join(errs...), p.Shutdown(ctx),
				expect("goroutines", int(next.goroutines.Load()), callers*f.streams*goroutines))
		})
	}
}

// allocationRow measures a processor that has had the feed once, and so knows its streams.
func (b *bench) allocationRow(work string, f feed) (row, error) {
	ctx := context.Background()
	p, err := startProcessor(ctx, f.settings, &sink{})
	if err != nil {
		return row{}, err
	}
	sending := func() (cost, error) {
		batches := f.batches(0)
		return timed(func() error { return send(ctx, p, batches) })
	}
	_, warmErr := sending()
	all, err := b.alternate(sending)
	if err := errors.Join(warmErr, err, p.Shutdown(ctx)); err != nil {
		return row{}, err
	}
	records := len(f.lines) * f.streams
	return row{
		work, "allocations for each batch of 100 records", all[0].allocsPer(records / batchSize).String(),
		fmt.Sprintf("%.0f ns a line", all[0].nanosPer(records)),
	}, nil
}

func send(ctx context.Context, p consumer.Logs, batches []plog.Logs) error {
	for _, batch := range batches {
		if err := p.ConsumeLogs(ctx, batch); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) scale() ([]row, error) {
	growths := []struct {
		what string
		side func(times int) side
	}{
		{"goroutines (10,000)", func(n int) side { return processing(feed{lines: madeUpDump(10_000*n, 20), streams: 1}, 1, 10_000*n) }},
		{"streams (1,000)", func(n int) side { return processing(feed{lines: madeUpDump(5, 5), streams: 1000 * n}, 1, 5) }},
		{"distinct stacks (1,000)", func(n int) side { return processing(feed{lines: madeUpDump(1000*n, 1000*n), streams: 1}, 1, 1000*n) }},
		{"line length (near misses, 10 KB)", func(n int) side {
			line := strings.Join(logLines(80*n, nearMissMessages), " ")
			return processing(feed{lines: slices.Repeat([]string{line}, 500), streams: 1}, 1, 0)
		}},
		{"line length (a dump in a JSON field, 60 KB)", func(n int) side {
			line, _ := json.Marshal(map[string]string{"level": "error", "msg": join(madeUpDump(200*n, 20))}) // strings always marshal
			return processing(feed{lines: []string{string(line)}, streams: 50}, 1, 200*n)
		}},
	}
	var rows []row
	for _, g := range growths {
		all, err := b.alternate(g.side(1), g.side(10))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", g.what, err)
		}
		rows = append(rows, row{
			"Ten times the " + g.what, "CPU ÷ the usual size's", all[1].cpu().over(all[0].cpu()).String(),
			fmt.Sprintf("%.1f and %.1f ms", all[1].cpu().median()*1e3, all[0].cpu().median()*1e3),
		})
	}
	return rows, nil
}

// callers compares wall-clock times: CPU time cannot show that one caller waits for another.
func (b *bench) callers() ([]row, error) {
	dump, err := cleanDump()
	if err != nil {
		return nil, err
	}
	var rows []row
	for _, w := range []struct {
		what       string
		lines      []string
		goroutines int
	}{
		{"ordinary lines", logLines(b.lines/2, ordinaryMessages), 0},
		{"dumps", collectortest.Journald(collectortest.Lines(strings.Repeat(dump, 3))), 3 * dumpGoroutines},
	} {
		all, err := b.alternate(processing(feed{lines: w.lines, streams: 1}, 1, w.goroutines), processing(feed{lines: w.lines, streams: 1}, 2, w.goroutines))
		if err != nil {
			return nil, err
		}
		one := all[0].each(func(c cost) float64 { return float64(len(w.lines)) / c.wall.Seconds() })
		two := all[1].each(func(c cost) float64 { return 2 * float64(len(w.lines)) / c.wall.Seconds() })
		rows = append(rows, row{
			"Two callers with " + w.what + ", in process", "throughput by the clock ÷ one caller's", two.over(one).String(),
			fmt.Sprintf("%.1f and %.1f million lines a second", two.median()/1e6, one.median()/1e6),
		})
	}
	return rows, nil
}
