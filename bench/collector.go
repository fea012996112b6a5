package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/pprof/profile"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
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
	files       []file
	openStreams int // other files, each of which has begun a dump
	profiled    bool
}

type file struct{ path, text string }

func oneFile(lines []string) []file { return []file{{"app.log", join(lines)}} }

// A tally is what came out of a collector.
type tally struct {
	dumps, goroutines int // in gocrash's records
	others, headers   int // other records, and the goroutine headers in them
}

// An outcome is what a run of the collector gave.
type outcome struct {
	cpu     time.Duration    // of its whole life
	tally   tally            // with withRecords
	profile *profile.Profile // of a profiled load, while the files were read
}

func (l load) run(binary string, settings ...string) (out outcome, err error) {
	dir, err := os.MkdirTemp("", "gocrash-bench")
	if err != nil {
		return out, err
	}
	defer os.RemoveAll(dir)
	otlp, otlpErr := collectortest.FreeAddress()
	profiler, err := collectortest.FreeAddress()
	records := filepath.Join(dir, "records.json")
	opts := collectortest.Options{
		Binary: binary,
		Config: baseConfig,
		Env:    []string{"OTLP=" + otlp, "PROFILER=" + profiler, "RECORDS=" + records, "STORAGE=" + filepath.Join(dir, "storage")},
	}
	for _, setting := range settings {
		opts.Args = append(opts.Args, "--config=yaml:"+setting)
	}
	if err := errors.Join(otlpErr, err); err != nil {
		return out, err
	}
	collector, err := collectortest.Launch(dir, opts)
	if err != nil {
		return out, err
	}

	read := func() error { return l.feed(collector, dir) }
	switch err = collectortest.Send(otlp, l.openDumps()); {
	case err != nil:
	case l.profiled:
		out.profile, err = profileDuring(profiler, read)
	default:
		err = read()
	}
	if err = errors.Join(err, collector.Stop()); err == nil && slices.Contains(settings, withRecords) {
		err = collectortest.ScanRecords(records, out.tally.add)
	}
	out.cpu = collector.CPUTime()
	return out, err
}

// feed hands the receiver all files at once, and waits until it has read and deleted them.
func (l load) feed(collector *collectortest.Collector, dir string) error {
	staged, inbox := filepath.Join(dir, "staged"), filepath.Join(dir, "inbox")
	for _, f := range l.files {
		path := filepath.Join(staged, f.path)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(f.text), 0o600)); err != nil {
			return err
		}
	}
	if err := os.Rename(staged, inbox); err != nil {
		return err
	}
	return collector.Await("the end of the files", func() bool {
		return !slices.ContainsFunc(l.files, func(f file) bool {
			_, err := os.Stat(filepath.Join(inbox, f.path))
			return err == nil
		})
	})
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
	case schema.EventDump:
		t.dumps++
		t.goroutines += r.Int(schema.GoroutineCount)
	case "":
		t.others++
		t.headers += strings.Count(r.Body().Str(), "\ngoroutine ")
	}
}

// A pipeline is a collector's settings, and what it must make of a load.
type pipeline struct {
	settings string
	want     tally
	binary   string // the built collector if empty
}

func (l load) check(p pipeline) error {
	out, err := l.run(p.binary, p.settings, withRecords)
	if err == nil && out.tally != p.want {
		err = fmt.Errorf("got %+v, want %+v, with %s", out.tally, p.want, p.settings)
	}
	return err
}

// compare checks what each pipeline gives, and then measures it into nop. The cost of starting
// and of stopping is measured without the log, and taken off.
func (b *bench) compare(l load, pipelines ...pipeline) ([]costs, error) {
	var sides []side
	for _, p := range pipelines {
		if err := l.check(p); err != nil {
			return nil, err
		}
		sides = append(sides, func() (cost, error) {
			idle, idleErr := load{files: oneFile([]string{"a line"})}.run(p.binary, p.settings)
			busy, err := l.run(p.binary, p.settings)
			return cost{cpu: busy.cpu - idle.cpu}, errors.Join(idleErr, err)
		})
	}
	return b.alternate(sides...)
}
