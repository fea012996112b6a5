package gocrashsentryexporter

import (
	"cmp"
	"slices"

	"github.com/otel-gocrash/gocrash/exporter/gocrashsentryexporter/internal/sentry"
	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/internal/links"
	"github.com/otel-gocrash/gocrash/parser"
)

// threads returns a thread for each stack, the most telling first. A group has no goroutine's id, so they are numbered from 1.
func threads(d *dump) []sentry.Thread {
	stacks := stacksOf(d)
	var all []parser.Frame
	for _, s := range stacks {
		all = append(all, s.frames...)
	}
	// The processor's setting repositories reaches the exporter only in the culprit's link.
	linker := links.New(nil, links.BuildOf(d.resourceText, d.Release), all)
	linker.Learn(d.culprit(), d.SourceURL)

	threads := make([]sentry.Thread, len(stacks))
	for i, s := range stacks {
		t := sentry.Thread{ID: i + 1, Name: sentry.Tag(s.header), State: sentry.Tag(s.state), HeldLocks: locksOf(stacks, i)}
		for _, f := range slices.Backward(s.frames) {
			link := linker.URL(f)
			if f == d.culprit() {
				link = cmp.Or(d.SourceURL, link)
			}
			t.Stacktrace.Frames = append(t.Stacktrace.Frames, newFrame(f, link))
		}
		threads[i] = t
	}
	return threads
}

func newFrame(f parser.Frame, link string) sentry.Frame {
	var byPath symbol.Modules
	pkg, function := symbol.Split(f.Function)
	_, _, inModule := symbol.Locate(f)
	return sentry.Frame{
		Function: sentry.Note(function), Module: sentry.Note(pkg),
		Filename: sentry.Note(cmp.Or(inModule, f.File)), AbsPath: sentry.Note(f.File), Line: f.Line,
		InApp: byPath.Own(f), SourceLink: sentry.Note(link),
	}
}

// locksOf returns the lock that a stack holds, and the one that it waits for.
func locksOf(stacks []stack, i int) map[string]sentry.Lock {
	s, locks := stacks[i], map[string]sentry.Lock{}
	if s.holds != "" {
		locks[sentry.Tag(s.holds)] = sentry.Lock{Type: sentry.Locked, ClassName: sentry.Tag(s.holds)}
	}
	if s.awaits != "" {
		holds := func(other stack) bool { return other.holds == s.awaits }
		holder := slices.IndexFunc(stacks, holds)
		if slices.ContainsFunc(stacks[holder+1:], holds) { // two locks may have one name
			holder = -1
		}
		locks[sentry.Tag(s.awaits)] = sentry.Lock{Type: sentry.Blocked, ClassName: sentry.Tag(s.awaits), ThreadID: holder + 1}
	}
	return locks
}
