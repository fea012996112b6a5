package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/links"
	"github.com/otel-gocrash/gocrash/internal/render"
	"github.com/otel-gocrash/gocrash/internal/render/github"
	"github.com/otel-gocrash/gocrash/internal/render/html"
	"github.com/otel-gocrash/gocrash/internal/render/jsonl"
	"github.com/otel-gocrash/gocrash/internal/render/markdown"
	"github.com/otel-gocrash/gocrash/internal/render/pprof"
	"github.com/otel-gocrash/gocrash/internal/render/text"
	"github.com/otel-gocrash/gocrash/internal/source"
)

// maxUnsettled bounds the memory of a log that is followed for days.
const maxUnsettled = 256

// A reporter reads the logs of one run, and gives what it finds to a format.
type reporter struct {
	opts  options
	con   console
	meter *progress
	stop  context.CancelFunc // ends the reading

	tree     *source.Tree // nil without --source
	refusals []string     // the reasons that have been given why it does not fit a dump

	out    *bufio.Writer
	format render.Format
	run    render.Run
	// unsettled are the present log's dumps that may still go on, oldest first. Each is counted once, as it finally stands.
	unsettled []*render.Incident
	failed    bool
}

func report(ctx context.Context, opts options, con console) int {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	r := &reporter{opts: opts, con: con, meter: newProgress(con.err, con.errTerminal), stop: stop, out: bufio.NewWriter(con.out)}
	if opts.source != "" {
		if err := r.openSource(); err != nil {
			con.warn("--source: %v", err)
			return exitTrouble
		}
	}
	r.format = r.newFormat()
	r.run.KeepExamples = opts.format == formatHTML || opts.format == formatMarkdown

	r.readAll(ctx, listFiles(opts.files, con.out, r.trouble))
	if opts.bug != "" && r.run.Dumps == 0 {
		r.run.AnyRead = false
		r.trouble("--bug", fmt.Errorf("no dump has the bug id or fingerprint %s", opts.bug))
	}
	var err error
	r.meter.hide(func() { err = cmp.Or(r.format.Finish(&r.run), r.out.Flush()) })

	interrupt, interrupted := errors.AsType[interruptError](context.Cause(ctx))
	switch {
	case err != nil:
		con.warn("cannot write the report: %v", err)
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
	o := render.Output{Out: r.out, MaxStacks: r.opts.MaxStacks, Source: r.tree}
	switch r.opts.format {
	case formatHTML:
		return &html.Format{Output: o}
	case formatMarkdown:
		return markdown.Format{Output: o}
	case formatGitHub:
		return github.New(o, cmp.Or(r.opts.source, "."))
	case formatJSON:
		return jsonl.Format{Output: o}
	case formatPprof:
		return pprof.New(o, r.con.warn)
	default:
		return text.New(o, r.con.outTerminal.width, r.con.outTerminal.colour, r.opts.bug != "")
	}
}

// add shows a crash, and hands it on to be counted.
func (r *reporter) add(found *crash.Report, live bool) {
	if !slices.Contains([]string{"", found.Bug.ID, found.Fingerprint}, r.opts.bug) {
		return
	}
	if r.tree != nil {
		r.refuseSource(r.tree.Check(found))
	}
	c := &render.Incident{Report: found, Modules: r.opts.Modules, Live: live}
	c.Linker = c.Link(r.opts.repositories, links.Build{Release: c.Origin.Release})
	c.Growth = r.run.Services.Add(c)
	if r.opts.explain {
		c.Explanation = strings.Join(c.Why, " ")
	}
	r.opts.judge(c)
	r.meter.hide(func() {
		r.format.Show(c)
		if r.out.Flush() != nil { // the last flush returns the error again
			r.stop()
		}
	})

	if !c.Update {
		r.unsettled = append(r.unsettled, c)
		r.settle(maxUnsettled)
		return
	}
	// Once a dump is counted, it is too late to change it.
	at := slices.IndexFunc(r.unsettled, func(earlier *render.Incident) bool { return earlier.Origin.Number == c.Origin.Number })
	if at >= 0 {
		r.unsettled[at] = c
	}
}

// settle counts the oldest dumps while they are complete, or more than most.
func (r *reporter) settle(most int) {
	for len(r.unsettled) > most || len(r.unsettled) > 0 && r.unsettled[0].End == crash.Complete {
		c := r.unsettled[0]
		r.unsettled[0], r.unsettled = nil, r.unsettled[1:]
		r.failed = r.failed || r.opts.fails(c)
		r.run.Add(c)
		r.format.Count(c)
	}
}

// settleAll is for the end of a log.
func (r *reporter) settleAll() { r.settle(0) }

// trouble says at once that a dump may be missed.
func (r *reporter) trouble(name string, err error) {
	trouble := fmt.Sprintf("%s: %v", name, withoutPath(err))
	r.run.Troubles = append(r.run.Troubles, trouble)
	r.warn(trouble)
}

func (r *reporter) warn(text string) { r.meter.hide(func() { r.con.warn("%s", text) }) }
