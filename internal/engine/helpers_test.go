package engine

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/parser"
)

// An outcome collects what a stream did with a log.
type outcome struct {
	released    []Seq
	dumps       []*collected
	falseStarts int
	limits      []Limit
	resume      Progress
	log         []string // all that was fed
}

// A Summary is a dump as it was delivered.
type Summary struct {
	Dump     *parser.Dump
	End      End
	Text     string
	Dropped  int
	Progress Progress
}

type collected struct {
	summary  Summary
	updates  []Summary
	recalled []Record
	seqs     []Seq
	parts    []string // from the second on
	marks    []Progress
	closed   End
}

func (o *outcome) Release(seq Seq)      { o.released = append(o.released, seq) }
func (o *outcome) FalseStart()          { o.falseStarts++ }
func (o *outcome) LimitReached(l Limit) { o.limits = append(o.limits, l) }

func (o *outcome) Open(_ Seq, recalled []Record) (DumpSink, Progress) {
	o.dumps = append(o.dumps, &collected{recalled: recalled})
	return o.dumps[len(o.dumps)-1], o.resume
}

func (c *collected) Text(seq Seq, _ string) { c.seqs = append(c.seqs, seq) }
func (c *collected) Close(end End)          { c.closed = end }
func (c *collected) text() string           { return c.summary.Text + strings.Join(c.parts, "") }

func (c *collected) Dump(dump *parser.Dump, end End, text Text) {
	s := Summary{dump, end, text.First, text.Dropped, text.Progress}
	if text.Again {
		c.updates = append(c.updates, s)
	} else {
		c.summary = s
	}
}

func (c *collected) Part(_ parser.Kind, text string, after Progress) {
	c.parts, c.marks = append(c.parts, text), append(c.marks, after)
}

var epoch = time.Unix(1_700_000_000, 0)

func testOptions() *Options {
	return &Options{IdleTimeout: 2 * time.Second, MaxDuration: time.Minute, PartSize: 64 << 10}
}

// feed commits records as one batch. Each is numbered by its place in the log, of which from came before.
func feed(s *Stream, o *outcome, now time.Time, from int, records ...string) {
	plan := s.Plan()
	for i, text := range records {
		o.add(plan, Seq(from+i), text)
	}
	plan.Commit(now, o)
}

// add routes a record as the processor does: with the lines that have passed since the last dump.
func (o *outcome) add(plan *Plan, seq Seq, text string) {
	if plan.Empty() && Prefilter(text) != Ordinary {
		from := max(0, len(o.log)-LookBack)
		for _, d := range o.dumps {
			from = max(from, int(slices.Max(d.seqs))+1)
		}
		for _, e := range plan.events {
			if e.op == opText || e.op == opTokenAndText {
				from = max(from, int(e.seq)+1)
			}
		}
		for _, passed := range o.log[min(from, len(o.log)):] {
			plan.Recall(&Record{Text: passed})
		}
	}
	o.log = append(o.log, text)
	plan.Add(&Record{Seq: seq, Text: text})
}

// run sends a whole log through a stream, and checks that every byte of it is accounted for.
func run(t testing.TB, records []string) *outcome {
	t.Helper()
	s, o := NewStream(testOptions()), &outcome{}
	feed(s, o, epoch, 0, records...)
	s.Flush(Idle, o)
	requireAccounted(t, records, o)
	require.True(t, s.Empty())
	require.Zero(t, s.Size())
	return o
}

func requireAccounted(t testing.TB, records []string, o *outcome) {
	t.Helper()
	released, inDumps := make([]int, len(records)), make([]int, len(records))
	for _, seq := range o.released {
		released[seq]++
	}
	for _, d := range o.dumps {
		require.NotNil(t, d.summary.Dump)
		require.NotEmpty(t, d.closed)
		for _, seq := range d.seqs {
			inDumps[seq]++
		}
	}
	want, got := 0, 0
	for seq, text := range records {
		if released[seq] > 1 || (released[seq] == 1) == (inDumps[seq] > 0) {
			t.Fatalf("record %d %q: released %d times, in %d dumps", seq, text, released[seq], inDumps[seq])
		}
		if inDumps[seq] > 0 {
			want += len(text) - strings.Count(text, "\n")
		}
	}
	for _, d := range o.dumps {
		got += len(d.text()) - strings.Count(d.text(), "\n")
	}
	require.Equal(t, want, got, "bytes of text, newlines aside")
}

func lines(text string) []string { return strings.Split(strings.TrimSuffix(text, "\n"), "\n") }

// asFileLog treats lines as file_log does: it trims each, and drops the blank ones.
func asFileLog(records []string) []string {
	var kept []string
	for _, text := range records {
		if text = strings.TrimSpace(text); text != "" {
			kept = append(kept, text)
		}
	}
	return kept
}

func (o *outcome) ordinary(records []string) []string {
	var texts []string
	for _, seq := range o.released {
		texts = append(texts, records[seq])
	}
	return texts
}
