package traceback

import (
	"slices"
	"strings"
)

// This file finds frames in lines whose wrapper is not known yet.

// IsFrame reports whether line is a line of a stack that needs no header, in any dialect.
func IsFrame(line string) bool {
	text, _ := trim(line)
	return isUnmarkedFrame(cutMarks(text))
}

func isUnmarkedFrame(text string) bool {
	if name, ok := parseCall(text); ok {
		return isQualified(name)
	}
	_, ok := readFrameLine(text)
	return ok
}

// MayPrecedePosition reports whether line is one that stands before the first position of a stack.
func MayPrecedePosition(line string) bool {
	text, _ := trim(line)
	var h Header
	return IsFrame(text) || parseHeader(text, &h) || strings.Contains(text, " @ 0x")
}

// MayHavePosition is a quick test that every line with a frame's position passes.
func MayHavePosition(line string) bool {
	for rest, more := line, true; more; {
		var before string
		if before, rest, more = strings.Cut(rest, ":"); rest == "" || !isDigit(rest[0]) {
			continue
		}
		_, tail, _ := cutCount(rest)
		if p := (position{file: before, tail: tail}); p.hasOffset() || p.inSource() && !strings.HasPrefix(tail, "] ") {
			return true
		}
	}
	return false
}

// PositionEnd measures a line that begins with a frame's position, or with a whole frame. What
// follows may be a wrapper's suffix, or more of the frame.
func PositionEnd(line string) (end int, ok bool) {
	text, indent := trim(line)
	if _, ok := functionThenPosition(text); ok {
		return len(line), true
	}
	rest, _ := trim(strings.TrimPrefix(text, culpritArrow))
	if _, _, position, ok := cutProfileFrame(text); ok {
		rest = position
	}
	p, ok := parsePosition(rest)
	if !ok {
		_, ok = positionThenFunction(text)
		return len(line), ok
	}
	for hasAnyPrefix(p.tail, positionDetails) {
		_, digits, _ := strings.Cut(p.tail, "0x")
		p.tail = digits[span(digits, isHex):]
	}
	return len(indent) + len(text) - len(p.tail), ok
}

var positionDetails = []string{" +0x", " fp=0x", " sp=0x"}

// maxSearched bounds the lines in which a frame is looked for.
const maxSearched = 2048

// FindFrame returns where a frame begins that ends the line.
func FindFrame(line string) (start int, ok bool) { return findFirst(line, isUnmarkedFrame) }

// FindPosition returns where a position, or a whole frame, begins in a line that may have a suffix.
// One that ends a sentence is no frame.
func FindPosition(line string) (start int, ok bool) {
	start, ok = findFirst(line, func(text string) bool {
		f, ok := readFrameLine(text)
		return ok && f.file != ""
	})
	if !ok {
		start, ok = findFirst(line, func(text string) bool {
			p, ok := parsePosition(text)
			return ok && p.inSource()
		})
	}
	before := strings.TrimRight(line[:start], " ")
	word := before[strings.LastIndexAny(before, " \t")+1:]
	return start, ok && (word == "" || span(word, isLower) < len(word) || slices.Contains(frameMarks, word) || start-len(before) > 1)
}

// findFirst tries the line from each of its words. A position may follow a mark with no space between.
func findFirst(line string, is func(text string) bool) (start int, ok bool) {
	if len(line) > maxSearched {
		return 0, false
	}
	line = strings.TrimRight(line, " \t\r\n")
	for start < len(line) {
		n := strings.IndexAny(line[start:], " \t|;=>]\"")
		word := line[start:]
		if n >= 0 {
			word = word[:n]
		}
		if word != "" && !strings.ContainsAny(word[:1], "[<#") && is(line[start:]) {
			return start, true
		}
		start += len(word) + 1
	}
	return 0, false
}

// findLabelledFrame finds the frame in `job failed stack=panic({0x1, 0x2})`, or returns -1.
func findLabelledFrame(line string) int {
	if !strings.Contains(line, "tack") && !strings.Contains(line, "race") {
		return -1
	}
	if at, ok := FindFrame(line); ok && len(CutLabel(line[:at])) < len(strings.TrimSpace(line[:at])) {
		return at
	}
	return -1
}

// FindFirstFrame returns the bounds of a frame with which a stack may begin, in a line whose wrapper is
// not known. end is 0 unless a suffix follows, which only the runtime's panic is sure enough for.
func FindFirstFrame(line string) (start, end int, ok bool) {
	if start, ok = FindFrame(line); ok || !strings.Contains(line, "runtime/panic.go:") {
		return start, 0, ok
	}
	if start, ok = FindPosition(line); ok {
		end, ok = PositionEnd(line[start:])
	}
	return start, start + end, ok
}

// IsPanicLine reports whether a line holds the runtime's panic frame.
func IsPanicLine(line string) bool {
	if !strings.Contains(line, "panic(") && !strings.Contains(line, "gopanic") && !strings.Contains(line, "panic.go:") {
		return false
	}
	start, end, ok := FindFirstFrame(line)
	if end == 0 {
		end = len(line)
	}
	text, _ := trim(line[start:end])
	f, isLibrarys := readFrameLine(text)
	if !isLibrarys {
		f.function, _ = parseCall(text)
	}
	return ok && IsPanicFrame(f.function, f.file)
}
