package engine

import (
	"math"
	"slices"
	"time"

	"github.com/otel-gocrash/gocrash/parser"
)

// LookBack is how many records before a start may tell of its dump.
const LookBack = 16

// Found is one dump in a log.
type Found struct {
	Dump *parser.Dump
	Line int    // where it starts, from 1
	Text string // of that line
	End  End
	// Update says that the dump was found before, at this Line, and has gone on since.
	Update bool
}

// A Reader finds the dumps in one log that is read from start to end.
// Its clock moves only in Wait, so a slow caller ends no dump.
type Reader struct {
	// IdleTimeout is how long Wait lets a dump go without a line.
	IdleTimeout time.Duration
	// LimitReached, if set, hears of each limit, and of the line that was read last.
	LimitReached func(limit Limit, line int)

	found   func(Found)
	options Options
	stream  *Stream
	plan    *Plan
	lines   Seq
	now     time.Time

	last     [LookBack]string // the latest lines, by their numbers
	mention  bool             // the last line was one, and matters only if a frame comes next
	lastUsed Seq              // no line up to this one is recalled
}

const readerResumeTimeout = 2 * time.Minute

// NewReader returns a Reader that calls found with each dump as it closes.
func NewReader(found func(Found)) *Reader {
	r := &Reader{found: found, options: Options{MaxDuration: math.MaxInt64, ResumeTimeout: readerResumeTimeout}, now: time.Unix(0, 0)}
	r.stream = NewStream(&r.options)
	return r
}

// Line takes the log's next line.
func (r *Reader) Line(text string) {
	r.lines++
	hint := MayStart
	if r.stream.Empty() && (!r.mention || !MayFollowMention(text)) {
		hint = Prefilter(text)
	}
	if r.mention = hint == Mention; hint == MayStart {
		r.route(text)
	}
	r.last[r.lines%LookBack] = text
}

func (r *Reader) route(text string) {
	if r.plan == nil {
		r.plan = r.stream.Plan()
	}
	if r.stream.Empty() {
		for seq := max(r.lastUsed+1, max(r.lines, LookBack)-LookBack); seq < r.lines; seq++ {
			r.plan.Recall(&Record{Seq: seq, Text: r.last[seq%LookBack]})
		}
	}
	planned := len(r.plan.events)
	r.plan.Add(&Record{Seq: r.lines, Text: text})
	// Lines that end nothing can wait for the next ones.
	const maxWaiting = 256
	isNews := func(e event) bool { return e.op == opClose || e.op == opLimit }
	if r.stream.Empty() || len(r.plan.events) > maxWaiting || slices.ContainsFunc(r.plan.events[planned:], isNews) {
		r.commit()
	}
}

// Empty reports whether the next line matters only if it has an anchor, or is among the LookBack
// lines before one that has.
func (r *Reader) Empty() bool { return r.stream.Empty() && !r.mention }

// Skip counts lines that the caller leaves out while the Reader is Empty.
func (r *Reader) Skip(lines int) {
	if r.lines += Seq(lines); lines > 0 {
		r.lastUsed = r.lines
	}
}

// Wait says that the caller has waited this long for the log, and reports the dumps that have gone idle.
func (r *Reader) Wait(d time.Duration) {
	r.commit()
	r.now, r.options.IdleTimeout = r.now.Add(d), r.IdleTimeout
	r.stream.Expire(r.now, readerSink{r})
}

func (r *Reader) commit() {
	if r.plan != nil {
		r.plan.Commit(r.now, readerSink{r})
		r.plan = nil
	}
}

// Close ends the dumps that are open at the end of the log.
func (r *Reader) Close() {
	r.commit()
	r.stream.Flush(Idle, readerSink{r})
	r.stream.Forget(readerSink{r})
}

type readerSink struct{ reader *Reader }

func (readerSink) Release(Seq) {}
func (readerSink) FalseStart() {}

func (s readerSink) LimitReached(limit Limit) {
	// A start that has held too many lines is remembered, so a Reader loses nothing by it.
	if s.reader.LimitReached != nil && limit != LimitTentative {
		s.reader.LimitReached(limit, int(s.reader.lines))
	}
}

func (s readerSink) Open(first Seq, recalled []Record) (DumpSink, Progress) {
	return &readerDump{reader: s.reader, found: Found{Line: int(first)}, recalled: recalled}, Progress{}
}

type readerDump struct {
	reader   *Reader
	found    Found
	recalled []Record
}

func (*readerDump) Part(parser.Kind, string, Progress) {}
func (*readerDump) Close(End)                          {}

func (d *readerDump) Text(seq Seq, text string) {
	d.reader.lastUsed = max(d.reader.lastUsed, seq)
	if d.found.Text == "" {
		d.found.Text = text
	}
}

func (d *readerDump) Summary(s Summary) {
	// A dump begins where its message does.
	if len(d.recalled) > 0 && int(d.recalled[0].Seq) < d.found.Line && s.Dump.Message != "" {
		d.found.Line, d.found.Text = int(d.recalled[0].Seq), d.recalled[0].Text
	}
	d.found.Dump, d.found.End, d.recalled = s.Dump, s.End, nil
	d.reader.found(d.found)
}

func (d *readerDump) Update(s Summary) {
	d.found.Update = true
	d.Summary(s)
}
