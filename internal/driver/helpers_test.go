package driver

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/runs"
	"github.com/otel-gocrash/gocrash/parser"
)

// An outcome collects what a stream did with a log. Its records are known by their index.
type outcome struct {
	released    []int
	dumps       []*collected
	falseStarts int
	limits      []runs.Limit
	resume      Progress
}

// A summary is a dump as it was delivered.
type summary struct {
	*crash.Report
	Text
}

type collected struct {
	summary  summary
	updates  []summary
	recalled []runs.Line
	records  []int
	parts    []string // from the second on
	marks    []Progress
	closed   crash.End
}

func newStream(options StreamOptions) (*Stream, *outcome) {
	o := &outcome{}
	d := New(Options{
		Options:    runs.Options{LimitReached: func(l runs.Limit) { o.limits = append(o.limits, l) }},
		FalseStart: func() { o.falseStarts++ },
	})
	return d.NewStream(0, options, o), o
}

func (o *outcome) Release(seq runs.Seq) { o.released = append(o.released, int(seq-1)) }

func (o *outcome) Open(_ runs.Seq, recalled []runs.Line) (DumpSink, Opening) {
	o.dumps = append(o.dumps, &collected{recalled: recalled})
	return o.dumps[len(o.dumps)-1], Opening{Sent: o.resume}
}

func (c *collected) Text(seq runs.Seq, _ string) { c.records = append(c.records, int(seq-1)) }
func (c *collected) Close(end crash.End)         { c.closed = end }
func (c *collected) text() string                { return c.summary.First + strings.Join(c.parts, "") }

func (c *collected) Report(r *crash.Report, text Text) {
	if r.Update {
		c.updates = append(c.updates, summary{r, text})
	} else {
		c.summary = summary{r, text}
	}
}

func (c *collected) Part(_ parser.Kind, text string, after Progress) {
	c.parts, c.marks = append(c.parts, text), append(c.marks, after)
}

var epoch = time.Unix(1_700_000_000, 0)

func testOptions() StreamOptions {
	return StreamOptions{IdleTimeout: 2 * time.Second, MaxDuration: time.Minute, PartSize: 64 << 10}
}

// plan routes records as one batch. Each is numbered by its place in the log, of which from came before.
func plan(s *Stream, from int, records ...string) *Plan {
	p := s.Plan()
	for i, text := range records {
		p.Route(&runs.Line{Number: runs.Seq(from + i + 1), Text: text}, text, nil)
	}
	return p
}

func feed(s *Stream, now time.Time, from int, records ...string) {
	plan(s, from, records...).Commit(now)
}

func on(channel logline.Channel, texts []string) (records []runs.Line) {
	for _, text := range texts {
		records = append(records, runs.Line{Text: text, Channel: channel})
	}
	return records
}

// runChannels is run for records that have a channel.
func runChannels(t testing.TB, records []runs.Line) *outcome {
	t.Helper()
	s, o := newStream(testOptions())
	var texts []string
	for i, line := range records {
		line.Number, texts = runs.Seq(i+1), append(texts, line.Text)
		p := s.Plan()
		p.Route(&line, line.Text, nil)
		p.Commit(epoch)
	}
	s.Flush(epoch, crash.Idle)
	requireAccounted(t, texts, o)
	return o
}

// run sends a whole log through a stream, and checks that every byte of it is accounted for.
func run(t testing.TB, records []string) *outcome {
	t.Helper()
	s, o := newStream(testOptions())
	feed(s, epoch, 0, records...)
	s.Flush(epoch, crash.Idle)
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
		require.NotNil(t, d.summary.Report)
		require.NotEmpty(t, d.closed)
		for _, seq := range d.records {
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
