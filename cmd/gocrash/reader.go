package main

import (
	"context"
	"errors"
	"io"
	"math"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/driver"
	"github.com/otel-gocrash/gocrash/internal/logfile"
	"github.com/otel-gocrash/gocrash/internal/runs"
	"github.com/otel-gocrash/gocrash/internal/unpack"
)

// An event is a report, a reason why one may have been missed, or else the end of a log.
type event struct {
	report *crash.Report
	live   bool // the report is from a log that is being followed
	name   string
	err    error
	whole  bool // the log that has ended gave no error
}

// A reader finds the crashes in files.
type reader struct {
	opts  options
	stdin io.Reader
	meter *progress
	code  *codebase
}

// readAll gives take the events of each file in turn, for as long as it returns true.
func (r reader) readAll(ctx context.Context, names []string, take func(event) bool) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	emit := func(e event) {
		if !take(e) {
			stop()
		}
	}
	set := r.newSet()
	for _, name := range r.order(names) {
		r.read(ctx, set, name, emit)
	}
	for _, exit := range set.Exits() {
		emit(event{report: exit})
	}
	emit(event{})
}

func (r reader) newSet() *logfile.Set {
	examine := r.opts.Options
	examine.MaxStacks = math.MaxInt
	return logfile.NewSet(driver.Options{
		Options: runs.Options{Exits: r.opts.exits, ReleaseField: r.opts.releaseField, Examine: examine},
		Source:  r.code.reading,
	})
}

func (r reader) order(names []string) []string {
	if r.opts.exits {
		return podsFirst(names)
	}
	return names
}

// read reads the logs that one file holds.
func (r reader) read(ctx context.Context, set *logfile.Set, name string, emit func(event)) {
	if ctx.Err() != nil {
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	whole := true
	trouble := func(name string, err error) {
		_, interrupted := errors.AsType[interruptError](err)
		if !interrupted && !errors.Is(err, context.Canceled) {
			whole = false
			emit(event{name: name, err: err})
		}
	}
	in, err := openInput(ctx, name, r.stdin, r.meter)
	if err != nil {
		trouble(in.name, err)
		return
	}
	defer in.file.Close()

	u := unpack.Unpacker{Trouble: trouble, Order: func(names []string) []string { return r.order(oldestFirst(names)) }}
	u.Log = func(member string, text io.Reader) {
		log := logfile.Log{Name: member, Source: logfile.SourceOf(member), Text: text, OnError: func(err error) { trouble(member, err) }}
		var feed *feed
		if member == in.name {
			log.Source, feed = sourceOf(name), in.feed
		}
		if feed != nil {
			log.IdleTimeout = idleTimeout
		}
		scanner := set.Scan(log)
		for found := scanner.Next(); found != nil; found = scanner.Next() {
			emit(event{report: found, live: feed.isLive(found)})
		}
		emit(event{whole: whole})
	}
	u.Read(ctx, in.name, in.data)
}
