package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/otel-gocrash/gocrash/crashlog"
	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/exits"
	"github.com/otel-gocrash/gocrash/parser"
)

// A format writes crashes as they are found.
type format interface {
	// show is given each dump as soon as it is found, and again if it goes on.
	show(*incident) error
	// count is given each dump once, as it finally stands.
	count(*incident)
	// finish is told whether any input could be read.
	finish(anyRead bool) error
}

// A reporter reads the logs of one run, and gives their crashes to a format.
type reporter struct {
	opts   options
	con    console
	meter  *progress
	deaths *deathWatch // nil without --exits

	// What has come of reading.
	anyRead  bool
	troubled bool

	// What has been reported. In a live log, deaths come from a timer.
	mu       sync.Mutex
	out      *bufio.Writer
	format   format
	code     *codebase
	services services
	failed   bool
	writeErr error
}

func report(ctx context.Context, opts options, con console) int {
	r := &reporter{opts: opts, con: con, out: bufio.NewWriter(con.out), meter: newProgress(con.err, con.errTerminal)}
	if opts.source != "" {
		var err error
		if r.code, err = openCodebase(opts.source, r.meter, r.warn); err != nil {
			con.warn("--source: %v", err)
			return exitTrouble
		}
	}
	switch opts.format {
	case formatText:
		r.format = &textFormat{
			page: newPage(r.out, con.outTerminal), maxStacks: opts.MaxStacks,
			services: &r.services, code: r.code, printed: map[string]bool{},
		}
	case formatJSON:
		r.format = jsonFormat{r.out, opts.MaxStacks}
	case formatPprof:
		r.format = newPprofFormat(r.out, con.warn)
	}

	names := listFiles(opts.files, con.out, r.trouble)
	if opts.exits {
		r.deaths, names = newDeathWatch(), podsFirst(names)
	}
	for _, name := range names {
		if ctx.Err() == nil && r.writeErr == nil {
			r.read(ctx, name)
		}
	}
	if opts.exits {
		r.addDeaths(r.deaths.watcher.Flush(), false)
	}
	r.write(func() error { return r.format.finish(r.anyRead) })

	interrupt, interrupted := errors.AsType[interruptError](context.Cause(ctx))
	switch {
	case r.writeErr != nil:
		con.warn("cannot write the report: %v", r.writeErr)
		return exitTrouble
	case interrupted:
		return exitSignal + int(interrupt.signal)
	case r.troubled:
		return exitTrouble
	case r.failed:
		return exitCrashed
	default:
		return exitOK
	}
}

func (r *reporter) read(ctx context.Context, name string) {
	whole := true
	trouble := func(err error) {
		if _, interrupted := errors.AsType[interruptError](err); !interrupted {
			whole = false
			r.trouble(name, err)
		}
	}
	input, err := openLog(ctx, name, r.con.in, r.meter)
	if err != nil {
		trouble(err)
		return
	}
	defer input.close()

	scanner := crashlog.NewScanner(input.text)
	scanner.OnError = trouble
	r.scan(scanner, name, input.feed)
	r.anyRead = r.anyRead || whole
}

// scan reports what one log holds. The feed is nil for a file.
func (r *reporter) scan(scanner *crashlog.Scanner, name string, feed *feed) {
	if feed != nil {
		scanner.IdleTimeout = idleTimeout
	}
	var writer *process
	if r.deaths != nil {
		writer = r.deaths.begin(name)
		scanner.OnLine = func(number int, text string) {
			r.deaths.line(writer, logLine{position{displayName(name), number}, text})
		}
		if feed != nil {
			stop := r.deaths.follow(func(due []exits.Death[*logLine]) { r.addDeaths(due, true) })
			defer stop()
		}
	}

	open := &unsettled{settle: r.count}
	for writable := true; writable && scanner.Scan(); {
		found := scanner.Report()
		c := newIncident(found, displayName(name), r.examine(found.Dump))
		c.live = feed.isLive(found)
		if r.deaths != nil {
			r.deaths.dump(writer, c)
		}
		writable = r.add(c, open.add)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	open.close()
}

// examine goes further than the scanner's report: it lists every group, and reads the source.
func (r *reporter) examine(d *parser.Dump) *crash.Report {
	r.mu.Lock()
	defer r.mu.Unlock()
	return crash.Examine(d, crash.Options{Modules: r.opts.Modules, MaxStacks: math.MaxInt, Source: r.code.reading(d)})
}

func (r *reporter) addDeaths(deaths []exits.Death[*logLine], live bool) {
	for _, death := range deaths {
		dump, details := death.Examine(r.opts.Options)
		at := death.Origin
		c := newIncident(&crashlog.Report{Dump: dump, Line: at.line, Text: at.text, End: crashlog.Complete}, at.file, details)
		c.program, c.live = death.Name, live
		r.add(c, r.count)
	}
}

// add shows a crash, and hands it on to be counted. It reports whether the output can still be written.
func (r *reporter) add(c *incident, count func(*incident)) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	c.ignored, c.growth = r.opts.ignores(c), r.services.add(c)
	r.write(func() error { return r.format.show(c) })
	count(c)
	return r.writeErr == nil
}

func (r *reporter) count(c *incident) {
	r.failed = r.failed || r.opts.fails(c)
	r.format.count(c)
}

func (r *reporter) write(text func() error) {
	r.meter.hide(func() {
		if r.writeErr == nil {
			r.writeErr = text()
		}
		if r.writeErr == nil {
			r.writeErr = r.out.Flush()
		}
	})
}

// trouble says at once that a dump may be missed.
func (r *reporter) trouble(name string, err error) {
	r.troubled = true
	r.warn(fmt.Sprintf("%s: %v", displayName(name), withoutPath(err)))
}

func (r *reporter) warn(text string) { r.meter.hide(func() { r.con.warn("%s", text) }) }
