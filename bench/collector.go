package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/collectortest"
	"github.com/otel-gocrash/gocrash/internal/record"
)

const baseConfig = `
receivers:
  otlp:
    protocols:
      http:
        endpoint: ${env:OTLP}` + collectortest.InboxReceiver + `
processors:
  go_crash:
    idle_timeout: 1h # keeps the other streams' dumps open
exporters:
  nop: {}
  file:
    path: ${env:RECORDS}
service:
  pipelines:
    logs:
      receivers: [otlp, file_log]
      exporters: [nop]
`

// Settings to lay over baseConfig.
const (
	plain       = "{}"
	withCrash   = "service::pipelines::logs::processors: [go_crash]"
	withRecords = "service::pipelines::logs::exporters: [file]"

	// A line that is no part of a stack starts a new entry.
	withRecombine = `receivers::file_log::operators:
  - type: recombine
    combine_field: body
    source_identifier: attributes["log.file.name"]
    is_first_entry: body matches "^(panic:|fatal error:|[IWEF][0-9]{4} |[{]|time=)"`

	// Tuned: no limit on the lines of an entry, and no regular expression to find its start.
	withTunedRecombine = `receivers::file_log::operators:
  - type: regex_parser
    regex: '^[^\]]+\]: ?(?P<message>.*)'
  - {type: move, from: attributes.message, to: body}
  - type: recombine
    combine_field: body
    source_identifier: attributes["log.file.name"]
    is_first_entry: body startsWith "panic:"
    max_batch_size: 0
    force_flush_period: 1h`
)

// A load is what a collector gets.
type load struct {
	log         string
	openStreams int // other files, each of which has begun a dump
}

// A tally is what came out of a collector.
type tally struct {
	dumps, goroutines int // in gocrash's records
	others, headers   int // other records, and the goroutine headers in them
}

// run returns the CPU time of a collector's whole life. With withRecords, it also returns a tally.
func (l load) run(settings ...string) (c cost, t tally, err error) {
	dir, err := os.MkdirTemp("", "gocrash-bench")
	if err != nil {
		return c, t, err
	}
	defer os.RemoveAll(dir)
	address, err := collectortest.FreeAddress()
	if err != nil {
		return c, t, err
	}
	records := filepath.Join(dir, "records.json")
	opts := collectortest.Options{Config: baseConfig, Env: []string{"OTLP=" + address, "RECORDS=" + records}}
	for _, setting := range settings {
		opts.Args = append(opts.Args, "--config=yaml:"+setting)
	}
	collector, err := collectortest.Launch(dir, opts)
	if err != nil {
		return c, t, err
	}
	err = errors.Join(collectortest.Send(address, l.openDumps()), collector.Feed("app.log", strings.NewReader(l.log)), collector.Stop())
	if err == nil && slices.Contains(settings, withRecords) {
		err = collectortest.ScanRecords(records, t.add)
	}
	return cost{cpu: collector.CPUTime()}, t, err
}

// openDumps differ from the measured stream in the file's name alone, which is the hardest case.
func (l load) openDumps() plog.Logs {
	logs := plog.NewLogs()
	records := logs.ResourceLogs().AppendEmpty().ScopeLogs().AppendEmpty().LogRecords()
	for stream := range l.openStreams {
		for _, line := range madeUpDump(1, 1) {
			appendLine(records, fmt.Sprintf("other-%d.log", stream), line)
		}
	}
	return logs
}

func (t *tally) add(r collectortest.Record) {
	switch r.EventName() {
	case record.EventDump:
		t.dumps++
		t.goroutines += r.Int(record.GoroutineCount)
	case "":
		t.others++
		t.headers += strings.Count(r.Body().Str(), "\ngoroutine ")
	}
}

// A pipeline is a collector's settings, and what it must make of a load.
type pipeline struct {
	settings string
	want     tally
}

// compare checks what each pipeline gives, and then measures it into nop. The cost of starting,
// of opening the other streams and of stopping is measured without the log, and taken off.
func (b *bench) compare(l load, pipelines ...pipeline) ([]costs, error) {
	var sides []side
	for _, p := range pipelines {
		if _, got, err := l.run(p.settings, withRecords); err != nil {
			return nil, err
		} else if got != p.want {
			return nil, fmt.Errorf("got %+v, want %+v, with %s", got, p.want, p.settings)
		}
		sides = append(sides, func() (cost, error) {
			idle, _, idleErr := load{log: "a line\n", openStreams: l.openStreams}.run(p.settings)
			busy, _, err := l.run(p.settings)
			return cost{cpu: busy.cpu - idle.cpu}, errors.Join(idleErr, err)
		})
	}
	return b.alternate(sides...)
}

func (b *bench) overhead(work, who string, with, without costs, t target) row {
	return row{
		work, "CPU " + who + " ÷ without", with.cpu().over(without.cpu()), t,
		fmt.Sprintf("%.0f and %.0f ns a line", with.nanosPer(b.lines), without.nanosPer(b.lines)),
	}
}

func (b *bench) ordinary() ([]row, error) {
	want := tally{others: b.lines}
	all, err := b.compare(load{log: join(logLines(b.lines, ordinaryMessages))},
		pipeline{plain, want}, pipeline{withCrash, want}, pipeline{withRecombine, want})
	if err != nil {
		return nil, err
	}
	const work = "Ordinary lines, `file_log` to `nop`"
	return []row{
		b.overhead(work, "with gocrash", all[1], all[0], atMost(1.05)),
		b.overhead(work, "with `recombine`", all[2], all[0], target{}),
	}, nil
}

func (b *bench) openStreams() ([]row, error) {
	const streams = 1000
	all, err := b.compare(load{log: join(logLines(b.lines, ordinaryMessages)), openStreams: streams},
		pipeline{plain, tally{others: b.lines + streams*len(madeUpDump(1, 1))}},
		pipeline{withCrash, tally{others: b.lines, dumps: streams, goroutines: streams}})
	if err != nil {
		return nil, err
	}
	return []row{b.overhead("Ordinary lines, while 1,000 other streams hold a dump open", "with gocrash", all[1], all[0], atMost(1.15))}, nil
}

func (b *bench) nearMisses() ([]row, error) {
	want := tally{others: b.lines}
	all, err := b.compare(load{log: join(logLines(b.lines, nearMissMessages))}, pipeline{plain, want}, pipeline{withCrash, want})
	if err != nil {
		return nil, err
	}
	return []row{b.overhead("A near miss in every line", "with gocrash", all[1], all[0], atMost(1.15))}, nil
}

func (b *bench) journald() ([]row, error) {
	const crashes = 4 // one is too short to time well
	dump, err := cleanDump()
	if err != nil {
		return nil, err
	}
	lines := collectortest.Journald(collectortest.Lines(strings.Repeat(dump, crashes)))
	all, err := b.compare(load{log: join(lines)},
		pipeline{withCrash, tally{dumps: crashes, goroutines: crashes * dumpGoroutines}},
		pipeline{withTunedRecombine, tally{others: crashes, headers: crashes * dumpGoroutines}},
		pipeline{plain, tally{others: len(lines)}})
	if err != nil {
		return nil, err
	}
	const work = "The dump with a journald prefix, `file_log` to `nop`"
	ours, recombine, neither := all[0], all[1], all[2]
	return []row{
		{
			work, "CPU with gocrash ÷ with `recombine`, which only joins", ours.cpu().over(recombine.cpu()), atMost(0.5),
			fmt.Sprintf("%.0f and %.0f ns a line", ours.nanosPer(len(lines)), recombine.nanosPer(len(lines))),
		},
		{
			work, "CPU that gocrash adds ÷ that `recombine` adds",
			ours.cpu().minus(neither.cpu()).over(recombine.cpu().minus(neither.cpu())),
			target{},
			fmt.Sprintf("%.0f ns a line with neither", neither.nanosPer(len(lines))),
		},
	}, nil
}
