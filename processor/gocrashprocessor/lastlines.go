package gocrashprocessor

import (
	"math"
	"slices"

	"github.com/otel-gocrash/gocrash/internal/engine"
	"github.com/otel-gocrash/gocrash/internal/exits"
	"github.com/otel-gocrash/gocrash/internal/lastlines"
)

// A process's last lines are those that passed as ordinary. The first line of each dump stands among
// them, on this channel.
const dumpChannel = "dump"

// keptLines is how many lines of each process are remembered.
func (c *Config) keptLines() int {
	if c.Exits {
		return max(exits.LinesWanted, c.ContextLines)
	}
	return max(engine.LookBack, c.ContextLines)
}

// noteTail notes the last lines of a run, while the logs are still ours.
func (p *crashProcessor) noteTail(b *batch, r *run) {
	from := max(r.start, r.end-p.config.keptLines())
	if r.tells { // the lines before a teller count too
		from = r.start
	}
	for index := from; index < r.end; index++ {
		b.tails = append(b.tails, r.line(r.at(index).record, &p.fields))
	}
	r.tailEnd = len(b.tails)
}

// rememberRuns adds an accepted batch to its processes' last lines, but for the streams that are left to a commit.
func (p *crashProcessor) rememberRuns(b *batch, except map[streamKey]*batchStream) {
	p.began(b.newcomers...)
	next, tellers := 0, b.tellers
	for i := range b.runs {
		r := &b.runs[i]
		add := func(end int, teller *witness) {
			if except[r.key] == nil {
				p.remember(r.key, b.tails[next:end], teller)
			}
			next = end
		}
		for ; len(tellers) > 0 && tellers[0].index < r.end; tellers = tellers[1:] {
			add(r.tailEnd-(r.end-1-tellers[0].index), tellers[0])
		}
		add(r.tailEnd, nil)
		p.mentions.note(r.key, r.endsInMention)
	}
}

// rememberPassed adds a planned stream's ordinary lines to its last lines, up to the record at end.
func (p *crashProcessor) rememberPassed(b *batch, bs *batchStream, end int) {
	var lines []lastlines.Line
	for ; bs.remembered < len(bs.indexes) && bs.indexes[bs.remembered] < end; bs.remembered++ {
		r := &b.records[bs.indexes[bs.remembered]]
		if r.taken {
			continue
		}
		if lines = append(lines, r.line); r.teller != nil {
			p.remember(bs.key, lines, r.teller)
			lines = lines[:0]
		}
	}
	p.remember(bs.key, lines, nil)
}

// remember adds to a process's last lines. teller is the last of them, if that may tell of a death.
func (p *crashProcessor) remember(process streamKey, lines []lastlines.Line, teller *witness) {
	if len(lines) > 0 {
		p.lastLines.Add(lastlines.Key(process), lines)
	}
	if teller != nil {
		p.tell(teller)
	}
}

// markDump notes among the stream's last lines that a dump begins with a record. It returns the lines
// before that, if a setting needs them.
func (k *streamSink) markDump(first engine.Seq) (before []string) {
	if r := k.batch.find(first); r != nil && r.stream != nil {
		k.p.rememberPassed(k.batch, r.stream, int(first-k.batch.firstSeq))
	}
	var opening string
	if k.origin == nil || k.origin.seq != first { // once for the dumps of one record
		opening = k.peek(first).line.Text
	}
	if k.p.config.ContextLines > 0 || k.p.config.ReleaseField != "" {
		for _, line := range k.p.lastLines.Last(lastlines.Key(k.stream.key), math.MaxInt) {
			if line.Channel != dumpChannel {
				before = append(before, line.Text)
			}
		}
		before = exits.OwnLines(before, opening)
	}
	k.p.remember(k.stream.key, []lastlines.Line{{Text: opening, Channel: dumpChannel}}, nil)
	return before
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
		if line.Channel == dumpChannel {
			break
		}
		lines = append(lines, line)
	}
	slices.Reverse(lines)
	return lines
}

// lastTexts returns all of a process's last lines, oldest first. A panic that it recovered from can be its last words.
func (p *crashProcessor) lastTexts(key lastlines.Key) (texts []string) {
	for _, line := range p.lastLines.Last(key, math.MaxInt) {
		texts = append(texts, line.Text)
	}
	return texts
}
