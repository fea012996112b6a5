package logfile

import (
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/driver"
	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/scan"
	"github.com/otel-gocrash/gocrash/internal/traceback"
)

type order uint8

const (
	unknownOrder order = iota
	oldestFirst
	newestFirst
)

// An orderCheck tells a log's order by the first goroutine that has its stack on lines of their own.
// Go prints a header, a call and its position; a log that is newest first has them the other way round.
// Times come second, for stacks without a header: many logs have none, or the same one on all lines of a dump.
type orderCheck struct {
	verdict order
	lines   int
	recent  [driver.LookBack]string // the nearest last

	// The header that is being judged.
	before, after []traceback.Shape // nearest first
	linesLeft     int

	// The times of the log's first lines.
	latest       logline.Time
	rises, falls int
	// matters is set once a stack, or a stack and its words, may stand on several lines.
	matters bool
}

// timedLines is how many lines at the start of a log give their times.
const timedLines = 64

const maxStackLine = 4 << 10

// wantsLine reports whether the next line must not be skipped.
func (c *orderCheck) wantsLine() bool {
	return c.verdict == unknownOrder && (c.wantsTime() || c.undecided())
}

// wantsTime reports whether the times can still turn out to fall.
func (c *orderCheck) wantsTime() bool {
	return c.lines < timedLines && (fallsPerRise+1)*c.rises < timedLines
}

func (c *orderCheck) undecided() bool { return c.linesLeft > 0 }

// suspects reports whether the header that is being judged has a stack above it.
func (c *orderCheck) suspects() bool { return c.undecided() && slices.Equal(c.before, frameShapes) }

// add takes a line. Before one that has an anchor, it must have had as many as a stream looks back at.
func (c *orderCheck) add(line string) {
	if c.verdict != unknownOrder {
		return
	}
	if len(line) > maxStackLine {
		line = ""
	}
	if c.wantsTime() {
		c.addTime(logline.Read(line).Time)
	}
	if c.timesFall() && !c.matters && scan.Index(line) >= 0 && strings.Count(line, ".go:") < 2 {
		files := 0
		for _, earlier := range c.recent {
			files += strings.Count(earlier, ".go") // a colour may come before the colon
		}
		c.matters = files >= 2
	}
	if c.undecided() {
		c.after = appendShape(c.after, line)
		c.linesLeft--
		if c.linesLeft == 0 || len(c.after) == len(frameShapes) {
			c.decide()
		}
	} else if strings.Contains(line, "goroutine") && traceback.ShapeOf(line) == traceback.HeaderShape {
		c.before, c.after, c.linesLeft = nil, nil, driver.LookBack
		for _, earlier := range slices.Backward(c.recent[:]) {
			c.before = appendShape(c.before, earlier)
		}
	}
	c.lines++
	copy(c.recent[:], c.recent[1:])
	c.recent[len(c.recent)-1] = line
}

// addDump takes the line on which a dump starts. One that is neither a logger's record nor tells of
// the crash itself has its words on another line.
func (c *orderCheck) addDump(line string) {
	if !c.matters && c.verdict == unknownOrder {
		words, _, _ := strings.Cut(line, "goroutine ")
		c.matters = scan.Index(words) < 0 && logline.Read(line).Level == logline.LevelNone
	}
}

func (c *orderCheck) addTime(now logline.Time) {
	switch {
	case now.IsZero():
		return
	case now.Before(c.latest):
		c.falls++
	case c.latest.Before(now):
		c.rises++
	}
	c.latest = now
}

// fallsPerRise allows for several writers, whose times are a little out of order.
const fallsPerRise = 4

func (c *orderCheck) timesFall() bool { return c.falls >= 2 && c.falls > fallsPerRise*c.rises }

// mayHaveMissed reports whether the log is newest first, and that matters.
func (c *orderCheck) mayHaveMissed() bool {
	return c.verdict == newestFirst || c.verdict == unknownOrder && c.matters && c.timesFall()
}

// frameShapes lead away from a header. Calls that were inlined have no offset, and so fold into the next.
var frameShapes = []traceback.Shape{traceback.CallShape, traceback.PositionShape}

func appendShape(shapes []traceback.Shape, line string) []traceback.Shape {
	if len(shapes) == len(frameShapes) {
		return shapes
	}
	if s := traceback.ShapeOf(line); s != traceback.OtherShape {
		return slices.Compact(append(shapes, s))
	}
	return shapes
}

func (c *orderCheck) decide() {
	switch below, above := slices.Equal(c.after, frameShapes), slices.Equal(c.before, frameShapes); {
	case c.verdict != unknownOrder, below == above:
	case below:
		c.verdict = oldestFirst
	default:
		c.verdict = newestFirst
	}
	c.linesLeft = 0
}
