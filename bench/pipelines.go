package main

import (
	"fmt"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
)

func (b *bench) ordinary() ([]row, error) {
	const work = "Ordinary lines"
	rows, err := b.passing("ordinary", work, ordinaryMessages)
	if err == nil {
		l := load{files: oneFile(logLines(b.lines, ordinaryMessages))}
		_, err = b.shareRow(limitProfile, work, l, pipeline{settings: withCrash, want: tally{others: b.lines}})
	}
	return append(rows, b.ratioRows(work, "that share ÷ a processor's that only reads each body's bytes once", "ordinary", limitProfile)...), err
}

func (b *bench) nearMisses() ([]row, error) {
	const work = "A near miss in every line"
	rows, err := b.passing("near", work, nearMissMessages)
	return append(rows, b.ratioRows(work, "that share ÷ that on ordinary lines", "near", "ordinary")...), err
}

// passing measures lines that hold no dump.
func (b *bench) passing(name, work string, messages []string) ([]row, error) {
	lines := logLines(b.lines, messages)
	inCollector, err := b.shareRow(name, work, load{files: oneFile(lines)}, pipeline{settings: withCrash, want: tally{others: b.lines}})
	if err != nil {
		return nil, err
	}
	inProcess, err := b.allocationRow(work+", in process", feed{lines: lines[:b.lines/5], streams: 1})
	return []row{inCollector, inProcess}, err
}

func (b *bench) openStreams() ([]row, error) {
	const streams = 1000
	r, err := b.shareRow("open", "Ordinary lines, while 1,000 other streams hold a dump open",
		load{files: oneFile(logLines(b.lines, ordinaryMessages)), openStreams: streams},
		pipeline{settings: withCrash, want: tally{others: b.lines, dumps: streams, goroutines: streams}})
	return []row{r}, err
}

func (b *bench) recombine() ([]row, error) {
	want := tally{others: b.lines}
	all, err := b.compare(load{files: oneFile(logLines(b.lines, ordinaryMessages))}, pipeline{settings: withRecombine, want: want}, pipeline{settings: plain, want: want})
	if err != nil {
		return nil, err
	}
	with, without := all[0], all[1]
	return []row{{
		"Ordinary lines, with `recombine` in place of gocrash", "the collector's CPU ÷ with neither", with.cpu().over(without.cpu()).String(),
		fmt.Sprintf("%.0f and %.0f ns a line", with.nanosPer(b.lines), without.nanosPer(b.lines)),
	}}, nil
}

func (b *bench) journald() ([]row, error) {
	const crashes = 8 // one is too short to time well
	dump, err := cleanDump()
	if err != nil {
		return nil, err
	}
	lines := collectortest.Journald(collectortest.Lines(strings.Repeat(dump, crashes)))
	l, gocrash := load{files: oneFile(lines)}, pipeline{settings: withCrash, want: tally{dumps: crashes, goroutines: crashes * dumpGoroutines}}
	all, err := b.compare(l, gocrash,
		pipeline{settings: withTunedRecombine, want: tally{others: crashes, headers: crashes * dumpGoroutines}},
		pipeline{settings: plain, want: tally{others: len(lines)}})
	if err != nil {
		return nil, err
	}
	const work = "That dump with a journald prefix"
	ours, recombine, neither := all[0], all[1], all[2]
	inCollector, err := b.shareRow("journald", work, l, gocrash)
	return []row{inCollector, {
		work, "CPU that gocrash adds ÷ that `recombine` adds, which only joins",
		ours.cpu().minus(neither.cpu()).over(recombine.cpu().minus(neither.cpu())).String(),
		fmt.Sprintf("%.0f and %.0f ns a line, and %.0f with neither", ours.nanosPer(len(lines)), recombine.nanosPer(len(lines)), neither.nanosPer(len(lines))),
	}}, err
}
