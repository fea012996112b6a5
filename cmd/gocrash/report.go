package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/links"
	"github.com/otel-gocrash/gocrash/internal/render"
	"github.com/otel-gocrash/gocrash/internal/render/github"
	"github.com/otel-gocrash/gocrash/internal/render/html"
	"github.com/otel-gocrash/gocrash/internal/render/jsonl"
	"github.com/otel-gocrash/gocrash/internal/render/markdown"
	"github.com/otel-gocrash/gocrash/internal/render/pprof"
	"github.com/otel-gocrash/gocrash/internal/render/text"
)

// A reporter gives what is found in the logs of one run to a format.
type reporter struct {
	opts  options
	con   console
	meter *progress
	code  *codebase

	out      *bufio.Writer
	format   render.Format
	run      render.Run
	open     unsettled // of the log that is being read
	failed   bool
	writeErr error
}

func report(ctx context.Context, opts options, con console) int {
	r := &reporter{opts: opts, con: con, out: bufio.NewWriter(con.out), meter: newProgress(con.err, con.errTerminal)}
	if opts.source != "" {
		var err error
		r.code, err = openCodebase(opts.source, r.meter, r.warn)
		if err != nil {
			con.warn("--source: %v", err)
			return exitTrouble
		}
	}
	r.format, r.open.settle = r.newFormat(), r.count
	r.run.KeepExamples = opts.format == formatHTML || opts.format == formatMarkdown

	logs := reader{opts: opts, stdin: con.in, meter: r.meter, code: r.code}
	logs.readAll(ctx, listFiles(opts.files, con.out, r.trouble), r.take)
	if opts.bug != "" && r.run.Dumps == 0 {
		r.run.AnyRead = false
		r.trouble("--bug", fmt.Errorf("no dump has the bug id or fingerprint %s", opts.bug))
	}
	r.write(func() error { return r.format.Finish(&r.run) })

	interrupt, interrupted := errors.AsType[interruptError](context.Cause(ctx))
	switch {
	case r.writeErr != nil:
		con.warn("cannot write the report: %v", r.writeErr)
		return exitTrouble
	case interrupted:
		return exitSignal + int(interrupt.signal)
	case len(r.run.Troubles) > 0:
		return exitTrouble
	case r.failed:
		return exitCrashed
	default:
		return exitOK
	}
}

func (r *reporter) newFormat() render.Format {
	o := render.Options{MaxStacks: r.opts.MaxStacks, Explain: r.opts.explain}
	if r.code != nil {
		o.Source.Tree = r.code.tree
	}
	switch r.opts.format {
	case formatHTML:
		return html.New(r.out, o)
	case formatMarkdown:
		return markdown.Format{Options: o, Out: r.out}
	case formatGitHub:
		return github.New(r.out, cmp.Or(r.opts.source, "."))
	case formatJSON:
		return jsonl.Format{Options: o, Out: r.out}
	case formatPprof:
		return pprof.New(r.out, r.con.warn)
	default:
		screen := r.con.outTerminal
		return text.New(r.out, text.Options{Options: o, Whole: r.opts.bug != "", Width: screen.width, Colour: screen.colour})
	}
}

// take reports whether the output can still be written.
func (r *reporter) take(e event) bool {
	switch {
	case e.report != nil:
		r.add(e.report, e.live)
	case e.err != nil:
		r.trouble(e.name, e.err)
	default:
		r.open.close()
		r.run.AnyRead = r.run.AnyRead || e.whole
	}
	return r.writeErr == nil
}

// add shows a crash, and hands it on to be counted.
func (r *reporter) add(found *crash.Report, live bool) {
	if !slices.Contains([]string{"", found.Bug.ID, found.Fingerprint}, r.opts.bug) {
		return
	}
	c := &render.Incident{Report: found, Modules: r.opts.Modules, Live: live}
	c.Linker = c.Link(r.opts.repositories, links.Build{Release: c.Origin.Release})
	c.Growth = r.run.Services.Add(c)
	r.opts.judge(c)
	r.write(func() error { return r.format.Show(c) })
	r.open.add(c)
}

func (r *reporter) count(c *render.Incident) {
	r.failed = r.failed || r.opts.fails(c)
	r.run.Add(c)
	r.format.Count(c)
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
	trouble := fmt.Sprintf("%s: %v", name, withoutPath(err))
	r.run.Troubles = append(r.run.Troubles, trouble)
	r.warn(trouble)
}

func (r *reporter) warn(text string) { r.meter.hide(func() { r.con.warn("%s", text) }) }
