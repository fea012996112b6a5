package engine

import (
	"time"

	"github.com/otel-gocrash/gocrash/parser"
)

// Found is one dump in a log.
type Found struct {
	Dump *parser.Dump
	Line int // where it starts, from 1
	End  End
}

// A Reader finds the dumps in one log that is read from start to end, with no clock.
type Reader struct {
	stream *Stream
	plan   *Plan
	sink   readerSink
	lines  Seq
}

// NewReader returns a Reader that calls found with each dump as it closes.
func NewReader(found func(Found)) *Reader {
	return &Reader{stream: NewStream(&Options{}), sink: found}
}

// Line takes the log's next line.
func (r *Reader) Line(text string) {
	r.lines++
	if r.stream.Empty() && Glance(text) == Ordinary {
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

func (r *Reader) commit() {
	if r.plan != nil {
		r.plan.Commit(time.Time{}, r.sink)
		r.plan = nil
	}
}

// Close ends the dumps that are open at the end of the log.
func (r *Reader) Close() {
	r.commit()
	r.stream.Flush(Idle, r.sink)
}

type readerSink func(Found)

func (readerSink) Release(Seq)        {}
func (readerSink) FalseStart()        {}
func (readerSink) LimitReached(Limit) {}

func (s readerSink) Open(first Seq) (DumpSink, Progress) {
	return readerDump{found: s, line: int(first)}, Progress{}
}

type readerDump struct {
	found func(Found)
	line  int
}

func (readerDump) Text(Seq, string)                   {}
func (readerDump) Part(parser.Kind, string, Progress) {}
func (readerDump) Close(End)                          {}

func (d readerDump) Summary(s Summary) { d.found(Found{Dump: s.Dump, Line: d.line, End: s.End}) }
