package driver

import (
	"slices"
	"time"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/runs"
	"github.com/otel-gocrash/gocrash/internal/unwrap"
	"github.com/otel-gocrash/gocrash/parser"
)

// StreamOptions say how long a stream waits, and how much it keeps.
type StreamOptions struct {
	IdleTimeout time.Duration
	MaxDuration time.Duration
	// ResumeTimeout is how long a dump stays paused, and a start remembered. With 0, they end at once.
	ResumeTimeout time.Duration
	// PartSize is the most bytes in one part of a dump's text. With 0, no text is kept.
	PartSize int
	// MaxText is the most bytes of one dump's text to keep. With 0, all is kept.
	MaxText int
	Parser  parser.Limits

	noShortWay bool // lets a test compare followDump with the long way
}

// The limits that a stream keeps, as telemetry names them.
const (
	LimitDuration   runs.Limit = "dump_duration"
	LimitStacks     runs.Limit = "distinct_stacks"
	LimitTentative  runs.Limit = "tentative_lines"
	LimitRecordSize runs.Limit = "record_size"
	LimitSources    runs.Limit = "sources"
)

// A Stream holds the starts and dumps of one log. It is not safe for concurrent use.
type Stream struct {
	driver  *Driver
	key     runs.Key
	sink    Sink
	options StreamOptions

	routes

	// A plan that is undone may leave tracks here that are gone.
	bySource map[unwrap.Source][]*track

	plans planID
	size  int       // of the tracks
	due   time.Time // before this, nothing can expire; zero if nothing waits
}

// routes is what a stream's decisions depend on, besides its tracks. Its slices are only appended
// to while a plan lasts, so a copy keeps its past.
type routes struct {
	line        int // the number of the last one
	lastRetired int

	tracks  []*track // oldest first, some of them gone
	count   [states]int
	recent  [maxRecent]*track // latest first
	recents int
	sealed  []*track // oldest first

	backlog []*entry
	watch   watch

	splits   []splitLine
	newlines bool // the stream's Docker records end in a newline
}

// NewStream returns an empty stream.
func (d *Driver) NewStream(key runs.Key, options StreamOptions, sink Sink) *Stream {
	return &Stream{driver: d, key: key, sink: sink, options: options}
}

func (r *routes) live() int { return -r.count[gone] }

func (r *routes) waitsForLines() bool { return len(r.splits) > 0 || r.line < r.watch.until }

// Empty reports whether the stream holds nothing, so that a record with no anchor would be ordinary.
func (r *routes) Empty() bool { return r.live() == 0 && !r.waitsForLines() }

// Paused reports whether the stream holds only paused dumps and remembered starts, and some of those.
func (s *Stream) Paused() bool {
	return s.live() > 0 && s.live() == s.count[paused]+s.count[remembered] && !s.waitsForLines()
}

// Size estimates the bytes of memory that the stream holds.
func (s *Stream) Size() int {
	size := s.size + len(s.backlog)*entrySize
	for i, e := range s.backlog {
		if e.unit.fate != held && (i == 0 || e.unit != s.backlog[i-1].unit) {
			size += len(e.unit.records[0].Text)
		}
	}
	for _, split := range s.splits {
		size += recordBytes(split.records)
	}
	return size
}

func (s *Stream) measure(t *track) {
	s.size -= t.size
	t.size = 0
	if t.state != gone {
		t.size = trackSize + t.bytes + t.assembly.size()
	}
	s.size += t.size
}

// Shed sends on all that the stream holds, but keeps its place in each dump, so that the rest
// follows as text and does not count as another crash.
func (s *Stream) Shed(now time.Time) {
	p := s.Plan()
	p.routeSplits(func(*splitLine) bool { return true })
	for _, t := range p.tracks {
		if t.state.isStart() {
			p.settle(t)
		}
	}
	p.backlog, p.watch = nil, watch{}
	p.Commit(now)
	for _, t := range s.tracks {
		if t.state != gone {
			s.giveUpParsing(t, now)
		}
	}
}

func (s *Stream) giveUpParsing(t *track, now time.Time) {
	t.detach()
	t.assembly.giveUpParsing(now)
	s.measure(t)
}

func (t *track) detach() {
	t.wrapper.Detach()
	t.cursor.Detach()
}

// Abandon sends on the text of the open dumps and forgets everything else, without routing
// anything. It is the way out after a panic: the caller releases the records that were held.
func (s *Stream) Abandon(now time.Time) {
	tracks := s.tracks
	s.routes, s.bySource, s.size, s.due = routes{}, nil, 0, time.Time{}
	for _, t := range tracks {
		if t.assembly != nil {
			t.assembly.abandon(now)
		}
	}
}

// Resumed says that the records which follow are new, and not read back after a restart. A sure
// start among those becomes a dump, and a dump that has been reported as it stands is paused.
func (s *Stream) Resumed(now time.Time) {
	p := s.Plan()
	for _, t := range p.tracks {
		if t.state == tentative && t.cursor.Confirmed() {
			p.settle(t)
		}
	}
	p.Commit(now)
	s.stopWhere(now, crash.Idle, func(t *track) bool { return t.assembly != nil && t.assembly.endResume() })
}

// Remembered returns the records of the starts that have passed and still wait for their stack.
func (s *Stream) Remembered() []runs.Line {
	var lines []*entry
	for _, t := range s.tracks {
		if t.state == remembered {
			lines = append(lines, t.lines...)
		}
	}
	var records []runs.Line
	for _, e := range slices.CompactFunc(inOrder(lines), func(a, b *entry) bool { return a.unit == b.unit }) {
		records = e.unit.appendLines(records)
	}
	return records
}

// Remember gives a stream, after a restart, what Remembered returned before it.
func (s *Stream) Remember(now time.Time, lines []runs.Line) {
	p := s.Plan()
	first := len(p.tracks)
	for _, line := range lines {
		p.routeUnit(&unit{records: []record{{Line: line}}, fate: passed}, line.Text, nil)
	}
	for _, t := range p.tracks[first:] {
		if t.state == tentative {
			p.setState(t, remembered)
		}
	}
	// They have been counted. They may still end a start or a dump that the stream holds.
	p.events = slices.DeleteFunc(p.events, func(e event) bool { return e.op == opFalseStart || e.op == opLimit })
	p.Commit(now)
}
