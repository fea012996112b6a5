package traceback

import (
	"strings"

	"github.com/otel-gocrash/gocrash/internal/ascii"
	"github.com/otel-gocrash/gocrash/internal/frames"
)

// This file answers questions about one line, outside any dump.

// IsStackLine reports whether a line with no prefix belongs to a stack: a header, a creator, or a frame in any layout.
func IsStackLine(line string) bool {
	text, _ := trim(line)
	if text == "" {
		return false
	}
	var h Header
	_, isCreator := parseCreator(text)
	if name, isCall := parseCall(text); isCall && isQualified(name) || isCreator || parseHeader(text, &h) || isElision(text) {
		return true
	}
	part, isFrame := frames.Scan(text)
	return isFrame && part.WordsBefore <= 1 && part.WordsAfter == 0
}

// HasPosition reports whether a line with no prefix has a frame's position, in any layout.
func HasPosition(line string) bool {
	if _, ok := PositionEnd(line); ok || strings.HasSuffix(line, ")") && !strings.Contains(line, ".go") {
		return ok
	}
	part, isFrame := frames.Scan(line)
	return isFrame && part.Positions > 0
}

// MayHavePosition is a quick test that every line with a position in the runtime's layout passes.
func MayHavePosition(line string) bool {
	for rest, more := line, true; more; {
		var before string
		before, rest, more = strings.Cut(rest, ":")
		if rest == "" || !ascii.IsDigit(rest[0]) {
			continue
		}
		_, tail, _ := cutCount(rest)
		if p := (position{file: before, tail: tail}); p.hasOffset() || p.inSource() && !strings.HasPrefix(tail, "] ") {
			return true
		}
	}
	return false
}

// PositionEnd measures the position with which a line begins, as the runtime or a profile prints it.
// What follows may be a wrapper's suffix.
func PositionEnd(line string) (end int, ok bool) {
	text, indent := trim(line)
	rest := text
	if _, _, position, isProfiles := cutProfileFrame(text); isProfiles {
		rest = position
	}
	p, ok := parsePosition(rest)
	for hasAnyPrefix(p.tail, positionDetails) {
		_, digits, _ := strings.Cut(p.tail, "0x")
		p.tail = digits[ascii.Span(digits, isHex):]
	}
	return len(indent) + len(text) - len(p.tail), ok
}

var positionDetails = []string{" +0x", " fp=0x", " sp=0x"}

// BeginsStack reports whether a line with no prefix may be the first of a stack that has no header.
func BeginsStack(line string) bool {
	_, ok := firstFrame(line)
	return ok
}

// IsPanicLine reports whether a line in any wrapper holds the runtime's panic frame.
func IsPanicLine(line string) bool {
	if !strings.Contains(line, "panic(") && !strings.Contains(line, "gopanic") && !strings.Contains(line, "panic.go") {
		return false
	}
	part, _ := frames.Scan(line)
	return part.Panic
}

// A Shape is one of the lines with which the runtime begins a stack. They come in this order.
type Shape uint8

// The shapes.
const (
	OtherShape Shape = iota
	HeaderShape
	CallShape
	PositionShape
)

// ShapeOf tells the shape of a line in any wrapper. Those of a race and of a profile at debug=1 count too.
// A line that has several, such as a whole stack in one record, has none.
func ShapeOf(line string) Shape {
	_, _, isHeader := FindHeader(line)
	_, racer, _ := strings.Cut(line, " by ")
	isHeader = isHeader || isRacer(racer) || strings.Contains(line, " profile: total ")
	isCall, isPosition := hasCall(line) || strings.Contains(line, " @ 0x"), strings.Contains(line, "+0x") && MayHavePosition(line)
	switch {
	case isHeader && !isCall && !isPosition:
		return HeaderShape
	case isCall && !isHeader && !isPosition:
		return CallShape
	case isPosition && !isHeader && !isCall:
		return PositionShape
	default:
		return OtherShape
	}
}

// MayBeFrame reports whether a line in any wrapper may be one of a frame's two, as the runtime prints them.
func MayBeFrame(line string) bool {
	return hasCall(line) || MayHavePosition(line) || strings.Contains(line, "created by ")
}

func hasCall(line string) bool {
	for i := 1; i < len(line); i++ {
		if line[i] == '(' && !notInName[line[i-1]] && startsArguments(line[i+1:]) {
			return true
		}
	}
	return false
}
