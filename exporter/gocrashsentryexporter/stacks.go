package gocrashsentryexporter

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/schema/received"
	"github.com/otel-gocrash/gocrash/parser"
)

// A stack is one that a record spells out.
type stack struct {
	header string         // "goroutine 7 [running]", "12 goroutines [select]"
	frames []parser.Frame // innermost first, and last the go statement

	state, holds, awaits string // of a group
}

// stacksOf returns a dump's stacks, the most telling first.
func stacksOf(d *dump) []stack {
	var groups []stack
	for _, r := range d.details {
		if r.EventName() != schema.EventStack {
			continue
		}
		for _, s := range readStacks(r.Body().AsString()) {
			s.state = received.Text(r.Attributes(), schema.StackState)
			s.holds, s.awaits = received.Text(r.Attributes(), schema.StackHolds), received.Text(r.Attributes(), schema.StackAwaits)
			groups = append(groups, s)
		}
	}
	if d.isHang() && len(groups) > 0 { // the goroutine that was printed first has nothing to do with it
		return groups
	}

	failed := readStacks(d.text(schema.ExceptionStacktrace))
	culprit := d.culprit()
	if len(failed) == 0 && culprit != (parser.Frame{}) { // the processor leaves out the stack of a repeat
		failed = []stack{{frames: []parser.Frame{culprit}}}
	}
	for i, s := range failed {
		twin := slices.IndexFunc(groups, func(group stack) bool { return slices.Equal(group.frames, s.frames) })
		if twin >= 0 {
			failed[i] = groups[twin]
			groups = slices.Delete(groups, twin, twin+1)
		}
	}
	stacks := slices.Concat(failed, groups)

	// A race has two stacks, the runtime's own may come before the goroutine's, and a test's time-out is raised by a timer.
	blamed := slices.IndexFunc(stacks, func(s stack) bool { return slices.ContainsFunc(s.frames, d.blames) })
	if blamed > 0 {
		stacks = slices.Concat(stacks[blamed:blamed+1], stacks[:blamed], stacks[blamed+1:])
	}
	return stacks
}

// blames reports whether f is the culprit or, where there is none, the function that the title ends in.
func (d *dump) blames(f parser.Frame) bool {
	if d.File == "" {
		return strings.HasSuffix(d.BugTitle, " "+symbol.ShortName(f))
	}
	return f.File == d.File && f.Line == int(d.Line)
}

func (d *dump) culprit() parser.Frame {
	return parser.Frame{Function: d.text(schema.CodeFunction), File: d.File, Line: int(d.Line)}
}

var positionLine = regexp.MustCompile(`^\t(.*):(\d+)$`)

// readStacks reads the one layout that gocrash writes. A redaction may have masked any part of it.
func readStacks(text string) []stack {
	var stacks []stack
	for block := range strings.SplitSeq(text, "\n\n") {
		var s stack
		for line := range strings.SplitSeq(block, "\n") {
			s.read(line)
		}
		if len(s.frames) > 0 {
			stacks = append(stacks, s)
		}
	}
	return stacks
}

func (s *stack) read(line string) {
	switch {
	case line == "", strings.HasPrefix(line, "..."): // frames were elided
	case strings.HasPrefix(line, "\t"):
		if len(s.frames) == 0 || s.frames[len(s.frames)-1].File != "" { // a stack of positions only
			s.frames = append(s.frames, parser.Frame{})
		}
		f := &s.frames[len(s.frames)-1]
		f.File = line[1:]
		position := positionLine.FindStringSubmatch(line)
		if position != nil {
			f.File = position[1]
			f.Line, _ = strconv.Atoi(position[2]) // 0 stands for none
		}
	case strings.HasSuffix(line, ":") && len(s.frames) == 0:
		s.header = strings.TrimSuffix(line, ":")
	default:
		function, isCall := strings.CutSuffix(line, "(...)")
		function, isCreator := strings.CutPrefix(function, "created by ")
		s.frames = append(s.frames, parser.Frame{Function: function, C: !isCall && !isCreator})
	}
}
