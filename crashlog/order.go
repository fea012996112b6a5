package crashlog

import (
	"regexp"
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/engine"
	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/scan"
)

type order uint8

const (
	unknownOrder order = iota
	oldestFirst
	newestFirst
)

// A shape is what a line of a stack looks like in any wrapper.
type shape uint8

const (
	otherShape shape = iota
	headerShape
	callShape
	positionShape
)

// The last alternative of each is for a profile at debug=1, whose lines come in the same order.
var (
	headerPattern   = regexp.MustCompile(`goroutine \d+ (gp=.*)?\[[a-zA-Z]|by (main goroutine|goroutine \d+):| profile: total \d`)
	callPattern     = regexp.MustCompile(`[\w\]]\((0x[0-9a-f]|\{+0x|\.\.\.\)|\))|\d @ 0x[0-9a-f]`)
	positionPattern = regexp.MustCompile(`\.(go|s):\d+ \+0x[0-9a-f]|\w\+0x[0-9a-f].*\.go:\d`)
)

func shapeOf(line string) shape {
	header, call, position := headerPattern.MatchString(line), callPattern.MatchString(line), positionPattern.MatchString(line)
	switch {
	case header && !call && !position:
		return headerShape
	case call && !header && !position:
		return callShape
	case position && !header && !call:
		return positionShape
	default: // also a whole stack in one record, which reads the same in either order
		return otherShape
	}
}

// An orderCheck tells a log's order by the first goroutine that has its stack on lines of their own.
// Go prints a header, a call and its position; a log that is newest first has them the other way round.
// Times come second, for stacks without a header: many logs have none, or the same one on all lines of a dump.
type orderCheck struct {
	verdict order
	last    [engine.LookBack]string // a ring
	lines   int

	// The header that is being judged.
	before, after []shape // nearest first
	linesLeft     int

	// The times of the log's first lines.
	latest       logline.Time
	rises, falls int
	// matters is set once a stack, or a stack and its words, may stand on several lines.
	matters bool
}

// timedLines is how many lines at the start of a log give their times.
const timedLines = 64

// wantsLine reports whether the next line must not be skipped.
func (c *orderCheck) wantsLine() bool {
	return c.verdict == unknownOrder && (c.lines < timedLines || c.undecided())
}

func (c *orderCheck) undecided() bool { return c.linesLeft > 0 }

// suspects reports whether the header that is being judged has a stack above it.
func (c *orderCheck) suspects() bool { return c.undecided() && slices.Equal(c.before, frameShapes) }

func (c *orderCheck) add(line string) {
	const maxStackLine = 4 << 10
	if c.verdict != unknownOrder {
		return
	}
	if len(line) > maxStackLine {
		line = ""
	}
	if c.lines < timedLines {
		c.addTime(logline.Read(line).Time)
	}
	if c.timesFall() && !c.matters && scan.Index(line) >= 0 && strings.Count(line, ".go:") < 2 {
		c.matters = strings.Count(strings.Join(c.last[:], "\n"), ".go") >= 2 // a colour may come before the colon
	}
	if c.undecided() {
		c.after = appendShape(c.after, line)
		if c.linesLeft--; c.linesLeft == 0 || len(c.after) == len(frameShapes) {
			c.decide()
		}
	} else if strings.Contains(line, "goroutine") && shapeOf(line) == headerShape {
		c.before, c.after, c.linesLeft = nil, nil, len(c.last)
		for i := c.lines - 1; i >= max(c.lines-len(c.last), 0); i-- {
			c.before = appendShape(c.before, c.last[i%len(c.last)])
		}
	}
	c.last[c.lines%len(c.last)] = line
	c.lines++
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

// timesFall allows for several writers, whose times are a little out of order.
func (c *orderCheck) timesFall() bool { return c.falls >= 2 && c.falls > 4*c.rises }

// mayHaveMissed reports whether the log is newest first, and that matters.
func (c *orderCheck) mayHaveMissed() bool {
	return c.verdict == newestFirst || c.verdict == unknownOrder && c.matters && c.timesFall()
}

// frameShapes lead away from a header. Calls that were inlined have no offset, and so fold into the next.
var frameShapes = []shape{callShape, positionShape}

func appendShape(shapes []shape, line string) []shape {
	if len(shapes) == len(frameShapes) {
		return shapes
	}
	if s := shapeOf(line); s != otherShape {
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
