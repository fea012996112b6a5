package driver

import (
	"time"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/engine"
	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/runs"
	"github.com/otel-gocrash/gocrash/parser"
)

// A Stream is a log for as long as it may be in a dump. It is not safe for concurrent use.
type Stream struct {
	driver *Driver
	key    runs.Key
	sink   Sink
	engine *engine.Stream

	held   []runs.Line // that wait behind a start, oldest first
	places int         // bytes that the places of its dumps hold
	commit commit      // that is under way
}

// A Sink learns what became of the lines that a stream was given. A line is held until it is released,
// or its text is given to a dump.
type Sink interface {
	Release(engine.Seq)
	// Open says that a dump begins with a line. It was also read from the recalled ones, which pass.
	Open(first engine.Seq, recalled []engine.Record) (DumpSink, Opening)
	FalseStart()
	LimitReached(engine.Limit)
}

// An Opening is what the caller knows of a dump's first record.
type Opening struct {
	Source runs.Source
	Fields logline.Fields // that a parser or an SDK has split off
	// Sent is how much of the dump had left before a restart of the caller, and Fatal what its report said.
	Sent  engine.Progress
	Fatal bool
}

// A DumpSink receives one dump.
type DumpSink interface {
	engine.TextSink
	// Report delivers the dump as it stands: with the first part of its text, and again with none if it goes on.
	Report(*crash.Report, engine.Text)
}

// NewStream returns a stream that holds nothing.
func (d *Driver) NewStream(key runs.Key, options *engine.Options, sink Sink) *Stream {
	return &Stream{driver: d, key: key, sink: sink, engine: engine.NewStream(options)}
}

// Empty reports whether the stream holds nothing.
func (s *Stream) Empty() bool { return s.engine.Empty() }

// Paused reports whether the stream holds only what has been reported or has passed, and some of that.
func (s *Stream) Paused() bool { return s.engine.Paused() }

// Size estimates the bytes of memory that the stream holds.
func (s *Stream) Size() int { return s.engine.Size() + s.places }

// Remembered returns the starts that have passed, and still wait for their stack.
func (s *Stream) Remembered() []engine.Record { return s.engine.Remembered() }

// Skim takes the whole lines at the beginning of text that are amid a dump's stacks, for a caller that keeps
// no text and has no plan. last is the number of the line before them.
func (s *Stream) Skim(text string, last uint64, now time.Time) (rest string, lines int) {
	rest, lines = s.engine.Skim(text, now)
	if lines > 0 {
		s.driver.Runs.Taken(s.key, last+uint64(lines))
	}
	return rest, lines
}

// Expire reports the dumps that have gone idle, and closes those whose pause is over.
func (s *Stream) Expire(now time.Time) {
	s.change(now, func(sink engine.Sink) { s.engine.Expire(now, sink) })
}

// Flush reports every dump, and lets every held line pass.
func (s *Stream) Flush(now time.Time, end crash.End) {
	s.change(now, func(sink engine.Sink) { s.engine.Flush(engine.End(end), sink) })
}

// Shed sends on all that the stream holds, but keeps its place in each dump.
func (s *Stream) Shed(now time.Time) {
	s.change(now, func(sink engine.Sink) { s.engine.Shed(now, sink) })
}

// Forget closes the dumps that have been reported.
func (s *Stream) Forget(now time.Time) { s.change(now, s.engine.Forget) }

// Remember gives a stream, after a restart of the caller, what Remembered returned before it.
func (s *Stream) Remember(now time.Time, records []engine.Record) {
	s.change(now, func(sink engine.Sink) { s.engine.Remember(now, records, sink) })
}

// Resumed says that the lines which follow are new, and not read back after a restart of the caller.
func (s *Stream) Resumed(now time.Time) {
	s.change(now, func(sink engine.Sink) { s.engine.Resumed(now, sink) })
}

// Abandon is the way out after a panic. It reports the dumps, and leaves the held lines to the caller.
func (s *Stream) Abandon(now time.Time) {
	s.held = nil
	s.change(now, s.engine.Abandon)
}

func (s *Stream) change(now time.Time, change func(engine.Sink)) { s.newPlan().carryOut(now, change) }

// A dump stands between the engine and the caller's sink, and makes the reports.
type dump struct {
	DumpSink
	stream  *Stream
	place   *runs.Dump
	message *runs.Line // a line that has passed, and may have given the dump its message
	size    int
}

func (d *dump) Text(seq engine.Seq, text string) {
	d.stream.commit.take(seq)
	d.DumpSink.Text(seq, text)
}

func (d *dump) Dump(parsed *parser.Dump, end engine.End, text engine.Text) {
	driver := d.stream.driver
	r := driver.examine(parsed)
	r.End, r.Update = crash.End(end), text.Again
	if parsed.Message == "" {
		d.message = nil
	}
	driver.options.Guard(func() { d.place.Place(r, d.message, d.stream.commit.now) })
	d.resize(d.place.Size())
	d.Report(r, text)
}

func (d *dump) Close(end engine.End) {
	d.resize(0)
	d.DumpSink.Close(end)
}

func (d *dump) resize(size int) {
	d.stream.places += size - d.size
	d.size = size
}
