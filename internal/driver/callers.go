package driver

import (
	"strings"

	"github.com/otel-gocrash/gocrash/internal/frames"
	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/traceback"
	"github.com/otel-gocrash/gocrash/internal/unwrap"
)

// This file tells a stack from the callers that loggers write into ordinary records.

// A caller is a logger's record that has one frame, or a part of one.
type caller struct {
	frames.Line
	place string
	level logline.Level
}

// findCaller also returns what any other line has of a stack.
func findCaller(e *entry) (c caller, isRecord bool) {
	part, ok := frames.Scan(e.Text)
	c = caller{Line: part, place: e.Text[part.Start:part.End]}
	if !ok || part.Positions > 1 || part.Positions == 1 && strings.Contains(e.Text[part.First:], " +0x") {
		return c, false
	}
	text := logline.Unwrap(e.Text).Text
	c.level = logline.ReadHeader(text).Level
	return c, logline.IsLogLine(text)
}

// follows reports whether two records in a row are parts of one stack. Their levels may differ: a host may grade each line that it relays.
func (c *caller) follows(before *caller) bool {
	differing := (c.Decoration ^ before.Decoration).Len()
	saysTheSame := differing == 0 || c.level != before.level && differing <= 2
	return before.place != "" && before.place != c.place && (before.Panic || before.Positions == 0 || saysTheSame)
}

// hasOnlyCallers reports whether the reading has positions, and each may only say where a logger was called. A record for each
// frame looks just like that. But one of those has the panic's frame, or the one before has the function, or says the same at another place.
func (r *reading) hasOnlyCallers(views []view) (found bool) {
	if r.isLed() && r.parts[0].Fit != unwrap.Partial {
		return false // the start has the same prefix, so that is not these records' own header
	}
	var before caller
	for i, p := range r.parts {
		if i > 0 && linesBetween(views, r.parts[i-1].number, p.number) > 0 {
			before = caller{}
		}
		switch p.token.Role {
		case traceback.RolePosition:
			return false
		case traceback.RoleFrames:
			c, isRecord := findCaller(p.entry)
			if c.Positions > 0 && (!isRecord || c.Panic || c.follows(&before)) {
				return false
			}
			found, before = found || c.Positions > 0, c
		default:
		}
	}
	return found
}
