package main

import (
	"context"
	"errors"
	"io"
	"math"
	"runtime"
	"slices"

	"github.com/otel-gocrash/gocrash/internal/driver"
	"github.com/otel-gocrash/gocrash/internal/logfile"
	"github.com/otel-gocrash/gocrash/internal/runs"
	"github.com/otel-gocrash/gocrash/internal/unpack"
)

// An inTurn runs a step of the report, in the order of the files. A reader must touch the report in no other way,
// because there may be one on each core.
type inTurn func(step func())

// readAll reads the files until ctx ends.
func (r *reporter) readAll(ctx context.Context, files []logFile) {
	groups := r.groups(files)
	// The source is not safe for concurrent use, and a pipe must wait for its turn.
	if len(groups) > 1 && r.tree == nil && !slices.ContainsFunc(files, logFile.isStream) {
		r.readTogether(ctx, groups)
		return
	}
	for _, group := range groups {
		r.readGroup(ctx, group, func(step func()) { step() })
	}
}

// groups parts files into those that cannot tell of each other. A container's run may have several files,
// and any log may explain an exit in any other.
func (r *reporter) groups(files []logFile) (groups [][]logFile) {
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

// readTogether reads a group on each core, and runs their steps in the order of the groups.
func (r *reporter) readTogether(ctx context.Context, groups [][]logFile) {
	// These bound the memory of what waits for its turn.
	const maxReaders, groupsAhead, stepsAhead = 8, 32, 128
	turns := make(chan chan func(), groupsAhead)
	go func() {
		defer close(turns)
		readers := make(chan struct{}, min(runtime.GOMAXPROCS(0), maxReaders))
		for _, group := range groups {
			steps := make(chan func(), stepsAhead)
			turns <- steps
			readers <- struct{}{}
			go func() {
				r.readGroup(ctx, group, func(step func()) { steps <- step })
				close(steps)
				<-readers
			}()
		}
	}()
	for steps := range turns {
		for step := range steps {
			step()
		}
	}
}

func (r *reporter) readGroup(ctx context.Context, files []logFile, do inTurn) {
	options := driver.Options{Options: runs.Options{Exits: r.opts.exits, ReleaseField: r.opts.releaseField, Examine: r.opts.Options}}
	options.Examine.MaxStacks = math.MaxInt
	set := logfile.NewSet(options)
	for _, file := range files {
		r.read(ctx, set, file, do)
	}
	set.End()
	for exit := set.Next(); exit != nil; exit = set.Next() {
		do(func() { r.add(exit, false) })
	}
	do(r.settleAll)
}

// orderMembers gives an archive the order of a directory.
func (r *reporter) orderMembers(names []string) []string {
	if r.opts.exits {
		return podsFirst(oldestFirst(names), sourceOf)
	}
	return oldestFirst(names)
}

// read reads the logs that one file holds.
func (r *reporter) read(ctx context.Context, set *logfile.Set, file logFile, do inTurn) {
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
			do(func() { r.trouble(name, err) })
		}
	}
	in, err := openInput(ctx, file.name, r.con.in, r.meter)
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
		set.Begin(log)
		for found := set.Next(); found != nil; found = set.Next() {
			live := feed.isLive(found)
			do(func() { r.add(found, live) })
		}
		do(r.settleAll)
		if whole {
			do(func() { r.run.AnyRead = true })
		}
	}
	u.Read(ctx, in.name, in.data)
}
