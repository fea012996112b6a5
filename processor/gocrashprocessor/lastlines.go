package gocrashprocessor

import (
	"math"
	"slices"

	"github.com/otel-gocrash/gocrash/internal/engine"
	"github.com/otel-gocrash/gocrash/internal/lastlines"
)

// A process's last lines are those that passed as ordinary. dumpMark stands among them where a dump began.
var dumpMark = lastlines.Line{Channel: "dump"}

// keptLines is how many lines of each process are remembered.
func (c *Config) keptLines() int { return max(engine.LookBack, c.ContextLines) }

// noteTails notes the last lines of each run, while the logs are still ours.
func (p *crashProcessor) noteTails(b *batch) {
	for i := range b.runs {
		r := &b.runs[i]
		for index := max(r.start, r.end-p.config.keptLines()); index < r.end; index++ {
			b.tails = append(b.tails, p.fields.line(r.at(index).record))
		}
		r.tailEnd = len(b.tails)
	}
}

// rememberRuns adds an accepted batch to its processes' last lines. A commit has done so for the locked streams.
func (p *crashProcessor) rememberRuns(b *batch, committed bool) {
	tailStart := 0
	for i := range b.runs {
		r := &b.runs[i]
		if !committed || b.streams[r.key] == nil {
			p.lastLines.Add(lastlines.Key(r.key), b.tails[tailStart:r.tailEnd])
		}
		tailStart = r.tailEnd
	}
}

// rememberPassed adds a planned stream's ordinary lines to its last lines, up to the record at end.
func (p *crashProcessor) rememberPassed(b *batch, bs *batchStream, end int) {
	var lines []lastlines.Line
	for ; bs.remembered < len(bs.indexes) && bs.indexes[bs.remembered] < end; bs.remembered++ {
		if index := bs.indexes[bs.remembered]; !b.records[index].taken {
			lines = append(lines, b.records[index].line)
		}
	}
	if len(lines) > 0 {
		p.lastLines.Add(lastlines.Key(bs.key), lines)
	}
}

// sinceLastDump returns up to n of the ordinary lines between a stream's last dump and one of the
// batch's records, oldest first. The stream's plan must hold nothing.
func (p *crashProcessor) sinceLastDump(b *batch, r *batchRecord, n int) []lastlines.Line {
	var lines []lastlines.Line // newest first
	for _, index := range slices.Backward(r.stream.indexes[:r.inStream]) {
		if b.records[index].taken || len(lines) == n {
			n = len(lines)
			break
		}
		lines = append(lines, b.records[index].line)
	}
	for _, line := range slices.Backward(p.lastLines.Last(lastlines.Key(r.stream.key), n-len(lines))) {
		if line == dumpMark {
			break
		}
		lines = append(lines, line)
	}
	slices.Reverse(lines)
	return lines
}

// lastTexts returns all of a process's last lines, oldest first.
func (p *crashProcessor) lastTexts(key lastlines.Key) (texts []string) {
	for _, line := range p.lastLines.Last(key, math.MaxInt) {
		if line != dumpMark {
			texts = append(texts, line.Text)
		}
	}
	return texts
}
