package driver

import (
	"slices"
	"strings"
	"unicode"

	"github.com/otel-gocrash/gocrash/internal/frames"
	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/traceback"
	"github.com/otel-gocrash/gocrash/internal/unwrap"
)

// This file tells a stack from the callers that loggers write into ordinary records.

// callerEnd returns where a line's caller ends, or 0. A position is one if a line that is no frame has its own in that place.
func callerEnd(e *entry, earlier []*entry) int {
	sample := unwrap.Learn(&e.Line, 0, 0)
	for _, v := range slices.Backward(see(&sample, earlier)) {
		if v.entry == e {
			continue
		}
		end, ok := sharedCaller(e.Text, v.line.Text)
		if !ok {
			continue
		}
		if rest, _ := frames.ScanFrom(e.Text, end); rest.Positions == 0 && rest.WordsBefore == 0 && rest.EndsInFunction() {
			return 0 // the position follows on a line of its own
		}
		return end
	}
	return 0
}

// sharedCaller returns the end of the one position with which two lines begin alike, if the other is no frame.
func sharedCaller(text, other string) (end int, ok bool) {
	shared, _ := unwrap.SharedPrefix(text, other)
	if !frames.MayHavePosition(text[:shared]) {
		return 0, false
	}
	head, _ := frames.Scan(text[:shared])
	if head.Positions != 1 || shared <= head.End && !logline.IsLogLine(text[:head.Start]) {
		return 0, false
	}
	_, isFrame := frames.Scan(other)
	return head.End, !isFrame
}

// A caller is a logger's record that has one frame, or a part of one.
type caller struct {
	frames.Line
	text, place string
	level       logline.Level
	// isOrdinary says that it has a message of its own behind the position, or a field that grades it as no trouble.
	isOrdinary bool
}

// findCaller also returns what any other line has of a stack.
func findCaller(e *entry) (c caller, isRecord bool) {
	part, ok := frames.Scan(e.Text) // words behind it may have passed for a suffix
	c = caller{Line: part, text: e.Text, place: e.Text[part.Start:part.End]}
	if part.Positions > 1 || part.Positions == 1 && strings.Contains(e.Text[part.First:], " +0x") {
		return c, false
	}
	text := logline.Unwrap(e.Text).Text
	hasMessage := strings.HasPrefix(e.Text[part.End:], ":") && part.WordsAfter > 0
	hasFields := logline.HasLevelField(text)
	c.level = logline.ReadHeader(text).Level
	c.isOrdinary = hasMessage || hasFields && logline.Read(text).Level.Routine()
	isOnlyFrame := ok && !hasFields && part.EndsInFunction() && !strings.ContainsFunc(logline.ReadHeader(e.Text[:part.Start]).Text, unicode.IsLetter)
	return c, hasMessage || logline.IsLogLine(text) && !isOnlyFrame
}

// follows reports whether two records in a row are parts of one stack. Their levels may differ: a host may grade each line that it relays.
func (c *caller) follows(before *caller) bool {
	return before.place != "" && before.place != c.place && (before.Panic || before.Positions == 0 || !c.isOrdinary && c.saysTheSame(before))
}

// saysTheSame compares the words of two records behind their prefix, where ids may differ.
func (c *caller) saysTheSame(other *caller) bool {
	from, otherFrom := unwrap.SharedPrefix(c.text[:c.Start], other.text[:other.Start])
	ours, _ := frames.ScanFrom(c.text, from)
	theirs, _ := frames.ScanFrom(other.text, otherFrom)
	differing := (ours.Decoration ^ theirs.Decoration).Len()
	return differing == 0 || c.level != other.level && differing <= 2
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
