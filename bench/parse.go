package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"strings"

	"github.com/DataDog/gostackparse"
	"github.com/maruel/panicparse/v2/stack"

	"github.com/otel-gocrash/gocrash/crashlog"
	"github.com/otel-gocrash/gocrash/internal/scan"
	"github.com/otel-gocrash/gocrash/parser"
)

// A place is what all three parsers say of a goroutine in the same words.
type place struct {
	state, file string
	line, depth int
}

// A census counts goroutines by place.
type census map[place]int

// A contender parses a dump. It returns the census as a function, to keep that out of the time.
type contender func(dump string) (func() census, error)

func withGocrash(text string) (func() census, error) {
	var dumps []*parser.Dump
	scanner := crashlog.NewScanner(strings.NewReader(text))
	for scanner.Scan() {
		dumps = append(dumps, scanner.Report().Dump)
	}
	return func() census {
		c := census{}
		for _, dump := range dumps {
			for _, g := range dump.Groups {
				c[place{g.State, g.Frames[0].File, g.Frames[0].Line, len(g.Frames)}] += g.Count
			}
		}
		return c
	}, scanner.Err()
}

func withGostackparse(text string) (func() census, error) {
	goroutines, errs := gostackparse.Parse(strings.NewReader(text))
	return func() census {
		c := census{}
		for _, g := range goroutines {
			c[place{g.State, g.Stack[0].File, g.Stack[0].Line, len(g.Stack)}]++
		}
		return c
	}, errors.Join(errs...)
}

func withPanicparse(text string) (func() census, error) {
	// Empty options keep it from reading source files, which the others do not do either.
	snapshot, _, err := stack.ScanSnapshot(strings.NewReader(text), io.Discard, &stack.Opts{})
	if snapshot == nil || err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("panicparse: %w", err)
	}
	buckets := snapshot.Aggregate(stack.AnyValue).Buckets
	return func() census {
		c := census{}
		for _, b := range buckets {
			calls := b.Stack.Calls
			c[place{b.State, calls[0].RemoteSrcPath, calls[0].Line, len(calls)}] += len(b.IDs)
		}
		return c
	}, nil
}

func agree(dump string, contenders ...contender) error {
	var first census
	for i, parse := range contenders {
		count, err := parse(dump)
		if err != nil {
			return err
		}
		got, total := count(), 0
		if i == 0 {
			first = got
		}
		for _, n := range got {
			total += n
		}
		if total != dumpGoroutines || !maps.Equal(got, first) {
			return fmt.Errorf("parser %d found %d goroutines: %v; want %d: %v", i+1, total, got, dumpGoroutines, first)
		}
	}
	return nil
}

func (b *bench) parse() ([]row, error) {
	dump, err := cleanDump()
	if err != nil {
		return nil, err
	}
	if err := agree(dump, withGocrash, withGostackparse, withPanicparse); err != nil {
		return nil, err
	}
	parsing := func(n int, parse contender) side {
		return repeated(n, func() error {
			_, err := parse(dump)
			return err
		})
	}
	all, err := b.alternate(parsing(40, withGocrash), parsing(10, withGostackparse), parsing(1, withPanicparse), splitting(100, dump))
	if err != nil {
		return nil, err
	}
	ours, datadog, panicparse, split := all[0], all[1], all[2], all[3]
	speeds := func(peer costs) string {
		return fmt.Sprintf("%.0f and %.0f MB per CPU second", ours.megabytesPerSecond(len(dump)), peer.megabytesPerSecond(len(dump)))
	}
	const work = "A clean dump of 10,000 goroutines, through `crashlog`, examined"
	return []row{
		{work, "speed ÷ gostackparse's, which only parses", datadog.cpu().over(ours.cpu()).String(), speeds(datadog)},
		{work, "speed ÷ panicparse's", panicparse.cpu().over(ours.cpu()).String(), speeds(panicparse)},
		{work, "CPU ÷ splitting it with `bytes.IndexByte`", ours.cpu().over(split.cpu()).String(), speeds(split)},
		{
			work, "allocations a goroutine", ours.allocsPer(dumpGoroutines).String(),
			fmt.Sprintf("gostackparse makes %.0f", datadog.allocsPer(dumpGoroutines).median()),
		},
	}, nil
}

// splitting is the limit: it finds each line's end, and nothing more.
func splitting(n int, text string) side {
	input, want := []byte(text), strings.Count(text, "\n")
	return repeated(n, func() error {
		lines := 0
		for rest := input; len(rest) > 0; lines++ {
			rest = rest[bytes.IndexByte(rest, '\n')+1:]
		}
		return expect("lines", lines, want)
	})
}

// scan takes few enough lines to stay in the cache, as a line that was just received does.
func (b *bench) scan() ([]row, error) {
	const count, passes = 2000, 1000
	text := join(logLines(count, ordinaryMessages))
	lines := strings.SplitN(text, "\n", count)
	scanning := repeated(passes, func() error {
		anchors := 0
		for _, line := range lines {
			if scan.Index(line) >= 0 {
				anchors++
			}
		}
		return expect("anchors", anchors, 0)
	})
	all, err := b.alternate(scanning, splitting(passes, text))
	if err != nil {
		return nil, err
	}
	return []row{{
		"Ordinary lines, scanned for anchors", "CPU ÷ splitting them with `bytes.IndexByte`", all[0].cpu().over(all[1].cpu()).String(),
		fmt.Sprintf("%.1f and %.1f ns a line", all[0].nanosPer(count), all[1].nanosPer(count)),
	}}, nil
}

func expect(what string, got, want int) error {
	if got != want {
		return fmt.Errorf("found %d %s, want %d", got, what, want)
	}
	return nil
}
