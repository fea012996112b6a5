package main

import (
	"bufio"
	"context"
	"errors"
	"math"

	"github.com/otel-gocrash/gocrash/crashlog"
	"github.com/otel-gocrash/gocrash/internal/diagnose"
	"github.com/otel-gocrash/gocrash/internal/stamp"
)

// A format writes crashes as they are found.
type format interface {
	// show is given each dump as soon as it is found, and again if it goes on.
	show(*crash) error
	// count is given each dump once, as it finally stands.
	count(*crash)
	// finish is told whether any input could be read.
	finish(anyRead bool) error
}

// A reporter reads the logs of one run, and gives their crashes to a format.
type reporter struct {
	opts   options
	con    console
	out    *bufio.Writer
	format format
	meter  *progress

	services services

	failed   bool
	anyRead  bool
	troubled bool
	writeErr error
}

func report(ctx context.Context, opts options, con console) int {
	r := &reporter{
		opts: opts, con: con, out: bufio.NewWriter(con.out),
		meter: newProgress(con.err, con.errTerminal),
	}
	switch opts.format {
	case formatText:
		r.format = newTextFormat(r.out, con.outTerminal, opts.MaxStacks, &r.services)
	case formatJSON:
		r.format = jsonFormat{r.out, opts.MaxStacks}
	case formatPprof:
		r.format = newPprofFormat(r.out, con.warn)
	}

	for _, name := range listFiles(opts.files, con.out, r.trouble) {
		if ctx.Err() == nil && r.writeErr == nil {
			r.read(ctx, name)
		}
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
	scanner.Modules, scanner.OnError = r.opts.Modules, trouble
	if input.feed != nil && r.opts.format != formatPprof { // a profile is written at the end anyway
		scanner.IdleTimeout = idleTimeout
	}
	open := unsettled{settle: r.count}
	for r.writeErr == nil && scanner.Scan() {
		c := r.examine(scanner.Report(), displayName(name))
		c.live = input.feed.isLive(c.Report)
		r.write(func() error { return r.format.show(c) })
		open.add(c)
	}
	open.close()
	r.anyRead = r.anyRead || whole
}

func (r *reporter) examine(found *crashlog.Report, file string) *crash {
	c := &crash{
		Report:  found,
		seen:    sighting{position{file, found.Line}, stamp.Find(found.Text, found.Dump.Message)},
		details: diagnose.Examine(found.Dump, diagnose.Options{Modules: r.opts.Modules, MaxStacks: math.MaxInt}),
	}
	c.ignored = r.opts.ignores(c)
	c.growth = r.services.add(c)
	return c
}

func (r *reporter) count(c *crash) {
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
	r.meter.hide(func() { r.con.warn("%s: %v", displayName(name), withoutPath(err)) })
}
