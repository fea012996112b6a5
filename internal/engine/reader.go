package engine

import (
	"math"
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
}

// NewReader returns a Reader that calls found with each dump as it closes.
func NewReader(found func(Found)) *Reader {
	r := &Reader{found: found, options: Options{MaxDuration: math.MaxInt64}, now: time.Unix(0, 0)}
	r.stream = NewStream(&r.options)
	return r
}

// Line takes the log's next line.
func (r *Reader) Line(text string) {
	r.lines++
	if r.Empty() && Glance(text) == Ordinary {
		return
	}
	if r.plan == nil {
		r.plan = r.stream.Plan()
	}
	r.plan.Add(&Record{Seq: r.lines, Text: text})
	// A plain line of a stack closes nothing, so it can wait for the next ones.
	const maxWaiting = 256
	if events := r.plan.router.events; len(events) == 0 || len(events) > maxWaiting || events[len(events)-1].op != opPlain {
		r.commit()
	}
}

// Empty reports whether the next line matters only if it has an anchor, or is among the LookBack
// lines before one that has.
func (r *Reader) Empty() bool { return r.stream.Empty() }

// Skip counts lines that the caller leaves out while the Reader is Empty.
func (r *Reader) Skip(lines int) { r.lines += Seq(lines) }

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
}

type readerSink struct{ reader *Reader }

func (readerSink) Release(Seq) {}
func (readerSink) FalseStart() {}

func (s readerSink) LimitReached(limit Limit) {
	if s.reader.LimitReached != nil {
		s.reader.LimitReached(limit, int(s.reader.lines))
	}
}

func (s readerSink) Open(first Seq) (DumpSink, Progress) {
	return &readerDump{found: s.reader.found, line: int(first)}, Progress{}
}

type readerDump struct {
	found func(Found)
	line  int
	text  string
}

func (*readerDump) Part(parser.Kind, string, Progress) {}
func (*readerDump) Close(End)                          {}

func (d *readerDump) Text(_ Seq, text string) {
	if d.text == "" {
		d.text = text
	}
}

func (d *readerDump) Summary(s Summary) {
	d.found(Found{Dump: s.Dump, Line: d.line, Text: d.text, End: s.End})
}
