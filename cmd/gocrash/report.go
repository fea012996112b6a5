package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/otel-gocrash/gocrash/internal/driver"
	"github.com/otel-gocrash/gocrash/internal/logfile"
	"github.com/otel-gocrash/gocrash/internal/runs"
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
	opts  options
	con   console
	meter *progress
	logs  *logfile.Set
	code  *codebase

	// What has come of reading.
	anyRead  bool
	troubled bool

	// What has been reported.
	out      *bufio.Writer
	format   format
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
	examine := opts.Options
	examine.MaxStacks = math.MaxInt
	r.logs = logfile.NewSet(driver.Options{
		Options: runs.Options{Exits: opts.exits, ReleaseField: opts.releaseField, Examine: examine},
		Source:  r.code.reading,
	})
	switch opts.format {
	case formatText:
		r.format = &textFormat{
			page: newPage(r.out, con.outTerminal), maxStacks: opts.MaxStacks, explain: opts.explain,
			services: &r.services, code: r.code, printed: map[string]bool{},
		}
	case formatJSON:
		r.format = jsonFormat{r.out, opts.MaxStacks, opts.explain}
	case formatPprof:
		r.format = newPprofFormat(r.out, con.warn)
	}

	names := listFiles(opts.files, con.out, r.trouble)
	if opts.exits {
		names = podsFirst(names)
	}
	for _, name := range names {
		if ctx.Err() == nil && r.writeErr == nil {
			r.read(ctx, name)
		}
	}
	for _, exit := range r.logs.Exits() {
		r.add(&incident{Report: exit}, r.count)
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

	text := logfile.Log{Name: displayName(name), Source: sourceOf(name), Text: input.text, OnError: trouble}
	if input.feed != nil {
		text.IdleTimeout = idleTimeout
	}
	scanner, open := r.logs.Scan(text), &unsettled{settle: r.count}
	for found := scanner.Next(); found != nil; found = scanner.Next() {
		if !r.add(&incident{Report: found, live: input.feed.isLive(found)}, open.add) {
			break
		}
	}
	open.close()
	r.anyRead = r.anyRead || whole
}

// add shows a crash, and hands it on to be counted. It reports whether the output can still be written.
func (r *reporter) add(c *incident, count func(*incident)) bool {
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
