package driver

import (
	"time"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/runs"
	"github.com/otel-gocrash/gocrash/internal/traceback"
	"github.com/otel-gocrash/gocrash/internal/unwrap"
)

type state uint8

// The states of a track. The package's comment describes them.
const (
	gone state = iota
	tentative
	remembered
	open
	sealed
	paused
	states // their number
)

func (s state) isStart() bool { return s == tentative || s == remembered }

// A track follows one start or one dump. Its slices are only appended to, so a copy keeps its past.
type track struct {
	state    state
	cursor   traceback.Cursor
	wrapper  unwrap.Wrapper
	lastLine int  // the number of the last line that it took
	fresh    bool // the current plan has restarted its idle timer
	savedIn  planID

	start
	opened

	// What a commit keeps up to date.
	since, lastActive time.Time
	size              int
	indexed           bool
}

// start is what a track has while it is tentative or remembered.
type start struct {
	lines      []*entry // the start's own first, with the bystanders
	holds      []*unit
	bytes      int // in lines
	bystanders int // what they have cost
	cursorHas  coverage
	loose      bool
	common     bool // such lines are common in ordinary logs
}

// A coverage says how much of a start's lines its cursor has read.
type coverage uint8

const (
	allLines   coverage = iota
	someLines           // others did not fit the wrapper that the start suggests
	wholeStack          // with the words before it, through the stack's own wrapper
)

// opened is what a track has once it is open.
type opened struct {
	assembly *assembly
	recalled []runs.Line
	hasText  bool
	end      crash.End // why it is paused
	whole    bool      // its record holds all of it
	sealedAt int       // the number of the line
	moment   moment    // if its process has died
	echo     bool      // it repeats a dump on the other channel, so its lines pass
}

// platform returns the part of a dump's wrapper that is surely no logger's, or nil.
func (t *track) platform() *unwrap.Wrapper {
	outer := t.wrapper.Outermost()
	prefix := outer.Sample().Text
	mayBeLoggers := logline.IsLogLine(prefix) && !logline.IsPrefix(prefix, true) && (t.wrapper.Enveloped() || !t.cursor.ByRuntime())
	if prefix == "" || mayBeLoggers {
		return nil
	}
	return new(outer)
}

// An entry is a line that no open dump took when it came.
type entry struct {
	unwrap.Line
	lead   *lead
	number int
	unit   *unit
	use    use
}

type use uint8

const (
	unused use = iota
	spent      // it stands before a dump of its source, and so leads no later one
	heard      // it gave a dump its words
	taken      // it is a line of a dump
)

// Estimates of memory, beyond the text itself.
const (
	trackSize  = 1536 // with its share of a stream
	entrySize  = 256
	recordSize = 512
)
