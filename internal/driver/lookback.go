package driver

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/otel-gocrash/gocrash/internal/frames"
	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/traceback"
	"github.com/otel-gocrash/gocrash/internal/unwrap"
)

// This file learns a stack's wrapper, and picks the earlier lines to read again through it.

// attempts are the worst fits that a dump's first lines may have. The next is tried if no start was found.
var attempts = []unwrap.Fit{unwrap.Same, unwrap.Counted, unwrap.Partial}

// lookBack opens a dump if the line is a frame's position, and ends lines that are a dump's.
// It reports whether they are a stack at all.
func (p *Plan) lookBack(position *entry) bool {
	var frame frames.Line
	start, end, ok := p.findText(position)
	if !ok {
		if !frames.MayHavePosition(position.Text) {
			return false
		}
		frame, ok = frames.Scan(position.Text)
		if !ok && !traceback.MayHavePosition(position.Text) || frame.Positions == 0 {
			return false
		}
	}
	p.noteRecalled()
	earlier := slices.Clone(p.backlog)
	for _, r := range p.candidates {
		if r.isStartOfLine() {
			earlier = append(earlier, r.lines...)
		}
	}
	earlier = inOrder(earlier)
	if frame.Positions > 0 {
		if start, end, ok = findFrames(position, frame, earlier); !ok {
			return false
		}
	}
	wrapper, views := learn(position, start, end, earlier)
	best := readUpTo(position, views)
	if best.hasOnlyCallers(views) {
		return false
	}
	if best.cursor.Settled() {
		p.open(&best, &wrapper)
	}
	// Where the evidence is not enough yet, the stack's start follows it from here.
	for _, r := range p.candidates {
		if r.state == tentative && slices.ContainsFunc(best.parts, func(part part) bool { return part.entry == r.lines[0] }) {
			t := p.change(r.track)
			t.cursor, t.wrapper, t.loose, t.cursorHas = best.cursor, wrapper, false, wholeStack
		}
	}
	return len(best.parts) > 0
}

// readUpTo returns the first reading that leads from a start to a position, or else the longest that ends there.
func readUpTo(position *entry, views []view) (best reading) {
	for _, fit := range attempts {
		r := read(views, 0, fit, true)
		if r.endsWith(position) && (r.isLed() || len(r.parts) > len(best.parts)) {
			best = r
		}
		if best.isLed() {
			break
		}
	}
	return best
}

// confirm opens the dump that a start's lines are, although no stack has shown their wrapper.
func (p *Plan) confirm(t *track) *track {
	first := t.lines[0]
	if first.use == taken || t.state != tentative {
		return nil
	}
	if !first.isReport() {
		if d := p.confirmLines(t); d != nil {
			return d
		}
	}
	return p.confirmReport(t)
}

// viewsUpTo returns the lines before a start's first, and then some of its own, as seen through its wrapper.
func (p *Plan) viewsUpTo(t *track, own ...*entry) []view {
	p.noteRecalled()
	earlier := slices.DeleteFunc(slices.Clone(p.backlog), func(e *entry) bool { return e.number > own[0].number })
	return see(&t.wrapper, inOrder(append(earlier, own...)))
}

func (p *Plan) confirmLines(t *track) *track {
	if p.isFalse(t) {
		return nil
	}
	first, wrapper, views := t.lines[0], t.wrapper, p.viewsUpTo(t, t.lines...)
	from := slices.IndexFunc(views, func(v view) bool { return v.entry == first })
	if t.loose && !traceback.IsStackLine(views[from].Text) {
		views[from].Text = first.Text // its prefix may be its own words
	}
	var best reading
	for _, fit := range attempts {
		if fit == unwrap.Partial && !t.loose {
			continue
		}
		if r := read(views, from, fit, false); len(r.parts) > len(best.parts) {
			best = r
		}
	}
	if len(best.parts) == 0 || best.parts[0].entry != first || best.isProgramsLine(views) || best.parts[0].token.Role == traceback.RoleFrames && best.hasOnlyCallers(views) {
		return nil
	}
	// Text after the frames in a handler's "panic:" was taken for its value.
	for n := len(best.parts); best.cursor.InFrames() && n > 1 && !best.parts[n-1].token.Distinctive(); n-- {
		best.parts = best.parts[:n-1]
	}
	return p.open(&best, &wrapper)
}

// isFalse reports whether a start's own cursor shows that its lines are no dump, as it does for most.
func (p *Plan) isFalse(t *track) bool {
	hasDumps := p.count[open]+p.count[sealed]+p.count[paused] > 0 // which it may print again
	return !t.cursor.Confirmed() && (t.cursorHas == wholeStack || t.cursorHas == allLines && !t.cursor.InStack() && !hasDumps)
}

func inOrder(entries []*entry) []*entry {
	entries = slices.DeleteFunc(entries, func(e *entry) bool { return e.use == taken })
	slices.SortFunc(entries, func(a, b *entry) int { return cmp.Compare(a.number, b.number) })
	return slices.Compact(entries)
}

// findText returns the bounds of a position that stands right behind a start's prefix.
func (p *Plan) findText(position *entry) (start, end int, ok bool) {
	words := func(start int) int { return len(strings.TrimSpace(position.Text[:start])) }
	for _, r := range p.candidates {
		// The prefix with the most words wins, and then the one with the least indentation.
		isBetter := !ok || cmp.Or(cmp.Compare(words(r.Start), words(start)), cmp.Compare(start, r.Start)) > 0
		if !r.state.isStart() || r.Fit > unwrap.Partial || r.cursor.InFrames() && r.cursor.InStack() || !isBetter {
			continue
		}
		if length, isPosition := traceback.PositionEnd(position.Text[r.Start:]); isPosition {
			start, end, ok = r.Start, r.Start+length, true
		}
	}
	return start, end, ok
}

// findFrames returns the bounds of a line's frames, behind any prefix.
func findFrames(position *entry, part frames.Line, earlier []*entry) (start, end int, ok bool) {
	from := callerEnd(position, earlier)
	if from > 0 {
		part, _ = frames.ScanFrom(position.Text, from)
	}
	if part.Positions == 0 {
		return 0, 0, false
	}
	if start = sharedPrefix(position, &part, earlier); start < 0 {
		return 0, 0, false
	}
	end = part.End
	if length, isRuntimes := traceback.PositionEnd(position.Text[start:]); isRuntimes {
		end = max(end, start+length)
	}
	return start, end, true
}

// sharedPrefix returns where the prefix ends before a line's frames. It is what a line without frames has too:
// the rest is their decoration, or their message. It returns -1 for a position that ends a sentence.
func sharedPrefix(position *entry, part *frames.Line, earlier []*entry) int {
	text := position.Text
	end := 0
	if prefix, ok := strings.CutSuffix(strings.TrimRight(text, " \r"), logline.Read(text).Text); ok {
		end = min(part.Start, len(prefix))
	}
	head := strings.TrimRight(text[end:part.Start], " \t")
	end += len(head) - len(logline.ReadHeader(head).Text)
	known, sample := end, unwrap.Learn(&position.Line, 0, 0)
	for _, v := range see(&sample, earlier[:len(earlier)-1]) {
		shared, from := unwrap.SharedPrefix(text[:part.First], v.line.Text)
		opensKey := shared > 0 && text[shared-1] == '"' && part.Start == shared && part.First > shared
		if shared <= end || opensKey || !mayBeShared(text[:shared], known, v.line.Text[:from], part) {
			continue
		}
		// A file or a line may need its label to be seen.
		if _, hasFrames := frames.Scan(v.line.Text[min(from, part.Start):]); !hasFrames {
			end = shared
		}
	}
	if !traceback.BeginsStack(text[end:]) {
		if before := text[:part.Start]; strings.HasSuffix(before, " ") && endsInSmallWord(before[:len(before)-1]) {
			return -1
		}
		end = max(end, part.Start)
	}
	return unwrap.PrefixEnd(text, end+len(text[end:])-len(strings.TrimLeft(text[end:], " \t")))
}

// mayBeShared reports whether the words with which a line of frames and another begin may be their prefix, of which
// prefix[:known] surely is. Mere marks must be equal. Before a whole stack stands its message, which an earlier record may begin with too.
func mayBeShared(prefix string, known int, other string, part *frames.Line) bool {
	from, otherFrom := unwrap.SharedPrefix(prefix[:known], other)
	if more := prefix[from:]; !strings.ContainsFunc(more, unicode.IsLetter) && !strings.ContainsFunc(more, unicode.IsDigit) {
		return more == other[otherFrom:]
	}
	return !part.IsWholeStack() || logline.IsPrefix(prefix, false)
}

func endsInSmallWord(text string) bool {
	rest := strings.TrimRightFunc(text, unicode.IsLower)
	return rest != text && strings.HasSuffix(rest, " ")
}

// learn returns the wrapper of a position's line, and the earlier lines as seen through it.
func learn(position *entry, start, end int, earlier []*entry) (unwrap.Wrapper, []view) {
	wrapper := unwrap.Learn(&position.Line, start, 0)
	views := see(&wrapper, earlier)
	others := views[:len(views)-1]
	// What follows the position, or its next word, is a suffix if the last line of another shape has it too.
	hasOwn := slices.ContainsFunc(others, func(v view) bool { return v.Fit <= unwrap.Counted })
	for _, v := range slices.Backward(others) {
		if (v.mayBeOwn() || v.Fit == unwrap.Renamed && !hasOwn) && strings.TrimSpace(v.Text) != "" && !traceback.HasPosition(v.Text) {
			wrapper = unwrap.LearnSuffix(&position.Line, start, end, &v.line)
			break
		}
	}
	// The line most like it has its source, so what differs there is no name. A frame or a header
	// may show further counters, such as the ids of threads that take turns.
	for _, isLikely := range []func(*view) bool{
		func(v *view) bool { return v.Fit <= unwrap.Renamed },
		func(v *view) bool {
			return v.Fit <= unwrap.Counted && (traceback.IsStackLine(v.Text) || traceback.ShapeOf(v.Text) != traceback.OtherShape)
		},
	} {
		var partner *view
		for i := range slices.Backward(others) {
			v := &others[i]
			v.Match = wrapper.Match(&v.line)
			if (partner == nil || v.Changes() < partner.Changes()) && isLikely(v) {
				partner = v
			}
		}
		if partner != nil {
			wrapper.Adopt(&partner.Match)
		}
	}
	for i := range views {
		views[i].Match = wrapper.Match(&views[i].line)
	}
	return wrapper, views
}
