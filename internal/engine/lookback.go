package engine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/grammar"
	"github.com/otel-gocrash/gocrash/internal/unwrap"
)

// This file opens a dump: it reads earlier lines again, through a wrapper that is now known.

// A view is an entry as seen through a wrapper.
type view struct {
	*entry
	line unwrap.Line // decoded under the wrapper's keys
	unwrap.Match
}

// A reading is what a cursor makes of some views.
type reading struct {
	cursor grammar.Cursor
	parts  []part
	heard  []*view // they gave it its words
}

type part struct {
	*view
	token grammar.Token
}

// attempts are the worst fits that a dump's first lines may have. The next is tried if no start was found.
var attempts = []unwrap.Fit{unwrap.Same, unwrap.Counted, unwrap.Partial}

// lookBack opens a dump if the line is a frame's position, and ends lines that are a dump's.
// It reports whether they are a stack at all.
func (p *Plan) lookBack(position *entry) bool {
	p.noteRecalled()
	earlier := slices.Clone(p.backlog)
	for _, r := range p.rivals {
		if r.isStartOfLine() {
			earlier = append(earlier, r.lines...)
		}
	}
	start, end, ok := p.findText(position)
	if !ok {
		return false
	}
	wrapper, views := learn(position, start, end, inOrder(earlier))
	var best reading
	for _, fit := range attempts {
		r := read(views, 0, fit, true)
		if r.endsWith(position) && (r.isLed() || len(r.parts) > len(best.parts)) {
			best = r
		}
		if best.isLed() {
			break
		}
	}
	if best.cursor.Confirmed() {
		p.open(&best, &wrapper)
	}
	// Where the evidence is not enough yet, the stack's start follows it from here.
	for _, r := range p.rivals {
		if r.state == tentative && slices.ContainsFunc(best.parts, func(part part) bool { return part.entry == r.lines[0] }) {
			t := p.change(r.track)
			t.cursor, t.wrapper, t.loose = best.cursor, wrapper, false
		}
	}
	return len(best.parts) > 0
}

// confirm opens the dump that a start's lines are, although no stack has shown their wrapper.
func (p *Plan) confirm(t *track) *track {
	first := t.lines[0]
	if first.use == taken || t.state != tentative {
		return nil
	}
	p.noteRecalled()
	earlier := slices.DeleteFunc(slices.Clone(p.backlog), func(e *entry) bool { return e.number > first.number })
	wrapper := t.wrapper
	views := see(&wrapper, inOrder(append(earlier, t.lines...)))
	from := slices.IndexFunc(views, func(v view) bool { return v.entry == first })
	if t.loose {
		views[from].Text = first.Text // its prefix may be its own words
	}
	var best reading
	for _, fit := range attempts {
		if r := read(views, from, fit, false); len(r.parts) > len(best.parts) && (fit != unwrap.Partial || t.loose) {
			best = r
		}
	}
	if len(best.parts) == 0 || best.parts[0].entry != first {
		return nil
	}
	return p.open(&best, &wrapper)
}

func inOrder(entries []*entry) []*entry {
	entries = slices.DeleteFunc(entries, func(e *entry) bool { return e.use == taken })
	slices.SortFunc(entries, func(a, b *entry) int { return cmp.Compare(a.number, b.number) })
	return slices.Compact(entries)
}

// findText returns the bounds of Go's text in a position's line. A start's prefix shows best
// where it begins; else the position's shape must.
func (p *Plan) findText(position *entry) (start, end int, ok bool) {
	prefix := func(start int) int { return len(strings.TrimSpace(position.Text[:start])) }
	for _, r := range p.rivals {
		if !r.state.isStart() || r.Fit > unwrap.Partial || ok && cmp.Or(cmp.Compare(prefix(r.Start), prefix(start)), cmp.Compare(start, r.Start)) <= 0 {
			continue
		}
		if length, isPosition := grammar.PositionEnd(position.Text[r.Start:]); isPosition {
			start, end, ok = r.Start, r.Start+length, true
		}
	}
	if ok {
		return start, end, true
	}
	if start, ok = grammar.FindPosition(position.Text); !ok {
		return 0, 0, false
	}
	length, ok := grammar.PositionEnd(position.Text[start:])
	return unwrap.PrefixEnd(position.Text, start), start + length, ok
}

// learn returns the wrapper of a position's line, and the earlier lines as seen through it.
func learn(position *entry, start, end int, earlier []*entry) (unwrap.Wrapper, []view) {
	wrapper := unwrap.Learn(&position.Line, start, 0)
	views := see(&wrapper, earlier)
	others := views[:len(views)-1]
	// What follows the position, or its next word, is a suffix if the last line of another shape has it too.
	for _, v := range slices.Backward(others) {
		if _, isPosition := grammar.PositionEnd(v.Text); v.Fit <= unwrap.Partial && !isPosition && strings.TrimSpace(v.Text) != "" {
			wrapper = unwrap.LearnSuffix(&position.Line, start, end, &v.line)
			break
		}
	}
	// The line most like it has its source, so what differs there is no name. A frame or a header
	// may show further counters, such as the ids of threads that take turns.
	for _, isLikely := range []func(*view) bool{
		func(v *view) bool { return v.Fit <= unwrap.Renamed },
		func(v *view) bool { return v.Fit <= unwrap.Counted && grammar.MayPrecedePosition(v.Text) },
	} {
		var partner *view
		for i := range slices.Backward(others) {
			v := &others[i]
			if v.Match = wrapper.Match(&v.line); isLikely(v) && (partner == nil || v.Changes() < partner.Changes()) {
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

func see(wrapper *unwrap.Wrapper, entries []*entry) []view {
	views := make([]view, len(entries))
	for i, e := range entries {
		v := &views[i]
		v.entry, v.line = e, wrapper.Within(&e.Line)
		v.Match = wrapper.Match(&v.line)
	}
	return views
}

// read steps a cursor through views[from:], as far as they fit. Where one dump ends, it either stops, or begins again.
func read(views []view, from int, worst unwrap.Fit, again bool) reading {
	r := reading{parts: make([]part, 0, min(len(views), 8))}
	for i := from; i < len(views); i++ {
		v := &views[i]
		if !r.admits(v, worst, again) {
			continue
		}
		var token grammar.Token
		verdict := r.step(v, &token)
		if verdict == grammar.End || verdict == grammar.Next {
			if !again {
				break
			}
			r = reading{parts: r.parts[:0]}
			verdict = r.step(v, &token)
		}
		if !verdict.Taken() {
			continue
		}
		if len(r.parts) == 0 {
			r.findWords(v, views[:i], &token)
		}
		r.parts = append(r.parts, part{v, token})
	}
	return r
}

// admits reports whether a line may be read. A start, and the lines below it, may lack the
// innermost part of their stack's prefix.
func (r *reading) admits(v *view, worst unwrap.Fit, again bool) bool {
	if v.Fit != unwrap.Partial || worst != unwrap.Partial {
		return v.Fit <= min(worst, unwrap.Counted)
	}
	_, isStart := grammar.FindStart(v.Text)
	return isStart || v.line.Lead != nil || !again || len(r.parts) > 0 && r.parts[0].Fit == unwrap.Partial && !r.cursor.InStack()
}

func (r *reading) step(v *view, token *grammar.Token) grammar.Verdict {
	lead := v.line.Lead
	switch {
	case lead != nil && len(r.parts) == 0:
		r.cursor.Begin(lead.Start, token)
		return grammar.Part
	case lead != nil && (lead.Whole || !r.cursor.Confirmed()):
		return grammar.Next
	default:
		return stepFirst(&r.cursor, &v.line, v.Text, token)
	}
}

// endsWith reports whether the reading has taken a position. Any log line may end in one, so the
// line before it must share its whole wrapper, unless the position begins the reading.
func (r *reading) endsWith(position *entry) bool {
	n := len(r.parts)
	return n > 0 && r.parts[n-1].entry == position && r.parts[n-1].token.Distinctive() && (n == 1 || r.parts[n-2].Fit != unwrap.Partial)
}

// isLed reports whether the reading begins with a start, and not with its stack.
func (r *reading) isLed() bool { return len(r.parts) > 0 && r.parts[0].token.Role == grammar.RoleStart }

// findWords lets the cursor take words from the source's lines before its first.
func (r *reading) findWords(first *view, before []view, token *grammar.Token) {
	var (
		asked []*view
		texts []string
	)
	words := r.cursor.LookBack(token, first.line.Said(r.cursor.Head(first.Text)), func(yield func(grammar.Said) bool) {
		for i := range slices.Backward(before) {
			v := &before[i]
			if v.use != unused || v.Fit == unwrap.Renamed || v.Fit == unwrap.Elsewhere {
				continue
			}
			said := v.line.Said(v.Text)
			if v.Fit == unwrap.Across && !carriesAcross(said, token) {
				continue
			}
			if asked, texts = append(asked, v), append(texts, grammar.CutLabel(said.Text)); !yield(said) {
				return
			}
		}
	})
	for i, v := range slices.Backward(asked) {
		if texts[i] != "" && strings.Contains(words, texts[i]) {
			r.heard = append(r.heard, v)
		}
	}
}

// carriesAcross reports whether a line on the process's other output may give its words to a dump that begins with token.
func carriesAcross(said grammar.Said, token *grammar.Token) bool {
	if said.Level >= grammar.LevelPanic {
		return token.Role == grammar.RoleStart
	}
	_, startsItsOwn := grammar.FindStart(said.Text)
	return said.Logged && grammar.IsMention(said.Text) && !startsItsOwn
}

// open makes a dump of a reading, or adds it to the dump that it goes on with. It returns nil if it is neither.
func (p *Plan) open(r *reading, wrapper *unwrap.Wrapper) *track {
	t, isEcho := p.findSameDeath(r, wrapper)
	if t == nil && !r.cursor.Confirmed() {
		return nil
	}
	if t == nil {
		t = p.add(&track{}, open)
		t.echo = isEcho
	}
	p.resume(p.change(t))
	lead := r.parts[0].line.Lead
	t.cursor, t.wrapper, t.whole, t.indexed = r.cursor, *wrapper, lead != nil && lead.Whole, false
	for _, v := range r.heard {
		p.use(t, v.entry, heard)
	}
	for i := range r.parts {
		part := &r.parts[i]
		if part.Fit == unwrap.Counted && part.token.Distinctive() {
			t.wrapper.Adopt(&part.Match)
		}
		p.use(t, part.entry, taken)
		p.take(t, &part.token, part.unit, part.Offset)
	}
	p.dropTaken()
	return t
}

func (p *Plan) use(t *track, e *entry, as use) {
	save(&p.past.entries, e).use = as
	known := len(t.recalled) > 0 && t.recalled[len(t.recalled)-1].Text == e.unit.records[0].Text
	if t.assembly == nil && !known && (e.unit.fate == passed || e.unit.fate == held && as == heard) {
		t.recalled = append(t.recalled, e.unit.records...)
	}
}

// dropTaken ends the starts whose lines a dump has taken.
func (p *Plan) dropTaken() {
	for _, r := range slices.Backward(p.rivals) {
		if r.state.isStart() && (r.lines[0].use != unused || r.took && r.lines[len(r.lines)-1].use == taken) {
			p.drop(r.track)
		}
	}
	for _, t := range slices.Backward(p.recentTracks()) {
		if t.state.isStart() && t.lines[0].use == taken {
			p.drop(t)
		}
	}
}

// findSameDeath looks among the process's dumps for one that a reading prints again, or whose stack it is.
// The reading then goes on from that dump's cursor. Other dumps that only waited for this are closed.
func (p *Plan) findSameDeath(r *reading, wrapper *unwrap.Wrapper) (_ *track, isEcho bool) {
	for _, t := range p.recentTracks() {
		if t.state == gone || t.state.isStart() || t.echo || p.line-t.lastLine > maxSealedGap {
			continue
		}
		sample := t.wrapper.Sample()
		fit := wrapper.Match(&sample).Fit
		switch {
		case fit == unwrap.Renamed || fit == unwrap.Elsewhere:
		case r.goOnFrom(t.cursor, fit):
			return t, false
		case fit == unwrap.Same && t.state == sealed && r.cursor.Join(&t.cursor):
			for i := range r.parts {
				r.parts[i].token.Mute()
			}
			return t, false
		case fit == unwrap.Across && r.cursor.Echoes(&t.cursor):
			isEcho = true
		case t.state == sealed && fit != unwrap.Across && r.cursor.Confirmed():
			p.close(t, Complete)
		}
	}
	return nil, isEcho
}

func (r *reading) goOnFrom(cursor grammar.Cursor, fit unwrap.Fit) bool {
	var token grammar.Token
	awaitsStack := !cursor.InStack() && fit <= unwrap.Counted
	first := r.parts[0]
	if first.line.Lead != nil || first.line.Logged() || cursor.Step(first.Text, &token) != grammar.Part {
		return false
	}
	// A signal follows a logger's Fatal on its own channel.
	printsAgain := token.Replaces == grammar.AllStacks || token.Replaces == grammar.AllButFirst && fit != unwrap.Across
	if (!printsAgain || fit == unwrap.Counted) && (!awaitsStack || !token.Distinctive()) {
		return false
	}
	parts := []part{{first.view, token}}
	for _, next := range r.parts[1:] {
		if cursor.Step(next.Text, &token).Taken() {
			parts = append(parts, part{next.view, token})
		}
	}
	*r = reading{cursor: cursor, parts: parts}
	return true
}
