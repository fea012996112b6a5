package main

import (
	"context"
	"errors"
	"io"
	"math"
	"runtime"
	"slices"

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
func (r reader) readAll(ctx context.Context, files []logFile, take func(event) bool) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	emit := func(e event) {
		if !take(e) {
			stop()
		}
	}
	groups := r.groups(files)
	// The source is not safe for concurrent use, and a pipe must wait for its turn.
	if len(groups) > 1 && r.code == nil && !slices.ContainsFunc(files, logFile.isStream) {
		r.readTogether(ctx, groups, emit)
		return
	}
	for _, group := range groups {
		r.readGroup(ctx, group, emit)
	}
}

// groups parts files into those that cannot tell of each other. A container's run may have several files,
// and any log may explain an exit in any other.
func (r reader) groups(files []logFile) (groups [][]logFile) {
	if r.opts.exits {
		return [][]logFile{podsFirst(files, func(f logFile) runs.Source { return f.source })}
	}
	for i, file := range files {
		if i == 0 || file.source.Container == "" || file.source.Container != files[i-1].source.Container {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], file)
	}
	return groups
}

// readTogether reads a group on each core, and emits their events in the order of the groups.
func (r reader) readTogether(ctx context.Context, groups [][]logFile, emit func(event)) {
	// These bound the memory of what waits for its turn.
	const maxReaders, groupsAhead, eventsAhead = 8, 32, 128
	turns := make(chan chan event, groupsAhead)
	go func() {
		defer close(turns)
		readers := make(chan struct{}, min(runtime.GOMAXPROCS(0), maxReaders))
		for _, group := range groups {
			events := make(chan event, eventsAhead)
			turns <- events
			readers <- struct{}{}
			go func() {
				r.readGroup(ctx, group, func(e event) { events <- e })
				close(events)
				<-readers
			}()
		}
	}()
	for events := range turns {
		for e := range events {
			emit(e)
		}
	}
}

func (r reader) readGroup(ctx context.Context, files []logFile, emit func(event)) {
	set := r.newSet()
	for _, file := range files {
		r.read(ctx, set, file, emit)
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

// orderMembers gives an archive the order of a directory.
func (r reader) orderMembers(names []string) []string {
	if r.opts.exits {
		return podsFirst(oldestFirst(names), sourceOf)
	}
	return oldestFirst(names)
}

// read reads the logs that one file holds.
func (r reader) read(ctx context.Context, set *logfile.Set, file logFile, emit func(event)) {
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
	in, err := openInput(ctx, file.name, r.stdin, r.meter)
	if err != nil {
		trouble(in.name, err)
		return
	}
	defer in.file.Close()

	u := unpack.Unpacker{Trouble: trouble, Order: r.orderMembers}
	u.Log = func(member string, text io.Reader) {
		log := logfile.Log{Name: member, Source: logfile.SourceOf(member), Text: text, OnError: func(err error) { trouble(member, err) }}
		var feed *feed
		if member == in.name {
			log.Source, feed = file.source, in.feed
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
