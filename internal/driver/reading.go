package driver

import (
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/traceback"
	"github.com/otel-gocrash/gocrash/internal/unwrap"
)

// A view is an entry as seen through a wrapper.
type view struct {
	*entry
	line unwrap.Line // decoded under the wrapper's keys
	unwrap.Match
}

// mayBeOwn reports whether the line names no other source or channel.
func (v *view) mayBeOwn() bool { return v.Fit <= unwrap.Partial && v.Fit != unwrap.Renamed }

// said reads a piece of the line as a logger's words. A logger that writes each line of a stack has its level in their prefix.
func (v *view) said(text string) logline.Said {
	if v.leadsStack() {
		return logline.ReadWords(text, wording)
	}
	prefix := v.line.Text[:v.Start]
	if _, fields := logline.FindRecord(prefix); text != "" && strings.HasSuffix(prefix, `"`) && fields.Level("") != logline.LevelNone {
		text = prefix + text // the prefix is the first part of a record
	}
	said := v.line.Said(text, wording)
	if said.Level == logline.LevelNone && !logline.IsPrefix(prefix, false) {
		if level := logline.ReadHeader(prefix).Level; level >= logline.LevelError {
			said.Level = level
		}
	}
	return said
}

// A reading is what a cursor makes of some views.
type reading struct {
	cursor traceback.Cursor
	parts  []part
	before []view  // the lines before its first
	heard  []*view // those that gave it its words
}

type part struct {
	*view
	token traceback.Token
}

func see(wrapper *unwrap.Wrapper, entries []*entry) []view {
	views := make([]view, len(entries))
	for i, e := range entries {
		v := &views[i]
		v.entry, v.line = e, e.Line
		if !e.leadsStack() {
			v.line = wrapper.Within(&e.Line)
		}
		v.Match = wrapper.Match(&v.line)
	}
	return views
}

// read steps a cursor through views[from:], as far as they fit. Where one dump ends, it either stops, or begins again.
func read(views []view, from int, worst unwrap.Fit, again bool) reading {
	r := reading{parts: make([]part, 0, min(len(views), 8))}
	for i := from; i < len(views); i++ {
		v := &views[i]
		// A field that holds a whole stack has no part in a later record's.
		if !r.admits(v, worst, again) || v.unit.whole && v.unit != views[len(views)-1].unit && again {
			if again && v.Fit == unwrap.Partial && r.cursor.StepPast(v.Text) { // as it would end an open dump
				r = reading{parts: r.parts[:0]}
			}
			continue
		}
		var token traceback.Token
		verdict := r.step(v, &token)
		if verdict == traceback.End || verdict == traceback.Next {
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
			r.before = views[:i]
			r.findWords(v, &token)
		}
		r.parts = append(r.parts, part{v, token})
	}
	return r
}

// admits reports whether a line may be read. A start, and the lines below it, may lack the
// innermost part of their stack's prefix.
func (r *reading) admits(v *view, worst unwrap.Fit, again bool) bool {
	if again && v.use != unused {
		return false
	}
	if v.Fit != unwrap.Partial || worst != unwrap.Partial {
		return v.Fit <= min(worst, unwrap.Counted)
	}
	_, isStart := traceback.FindStart(v.Text)
	return isStart || v.leadsStack() || !again || len(r.parts) > 0 && r.parts[0].Fit == unwrap.Partial && !r.cursor.InStack()
}

func (r *reading) step(v *view, token *traceback.Token) traceback.Verdict {
	leads := v.leadsStack()
	switch {
	case leads && len(r.parts) == 0:
		r.cursor.Begin(v.lead.Start, token)
		return traceback.Part
	case leads && (v.lead.whole || !r.cursor.Settled()):
		return traceback.Next
	default:
		return stepFirst(&r.cursor, &v.line, v.line.Text[:v.Start], v.Text, token)
	}
}

// endsWith reports whether the reading has taken a position. Any log line may end in one, so the
// line before it must share its whole wrapper, unless the position begins the reading.
func (r *reading) endsWith(position *entry) bool {
	n := len(r.parts)
	return n > 0 && r.parts[n-1].entry == position && r.parts[n-1].token.Distinctive() && (n == 1 || r.parts[n-2].Fit != unwrap.Partial)
}

// isLed reports whether the reading begins with a start, and not with its stack.
func (r *reading) isLed() bool {
	return len(r.parts) > 0 && r.parts[0].token.Role == traceback.RoleStart
}

// isProgramsLine reports whether the reading is one line in which the program repeats the runtime's words, as in
// "worker 3 panic: ...". A platform's prefix would stand before the lines around it too.
func (r *reading) isProgramsLine(views []view) bool {
	first := r.parts[0]
	isGos := func(p part) bool { return p.token.Distinctive() }
	if kind := r.cursor.Kind(); kind != traceback.Panic && kind != traceback.FatalError || slices.ContainsFunc(r.parts[1:], isGos) {
		return false
	}
	var fits []unwrap.Fit
	for _, v := range views {
		if v.entry != first.entry && v.Fit != unwrap.Across && strings.TrimSpace(v.line.Text) != "" {
			fits = append(fits, v.Fit)
		}
	}
	isLone := slices.Contains(fits, unwrap.Partial) || len(fits) > 0 && slices.Min(fits) == unwrap.Elsewhere
	return isLone && !logline.IsPlatforms(first.line.Text, first.Start)
}

// findWords lets the cursor take words from the source's lines before its first.
func (r *reading) findWords(first *view, token *traceback.Token) {
	var (
		asked []*view
		texts []string
	)
	words := r.cursor.LookBack(token, first.said(r.cursor.Head(first.Text)), func(yield func(logline.Said) bool) {
		for i := range slices.Backward(r.before) {
			v := &r.before[i]
			isInOtherStack := v.unit.whole && v.unit != first.unit && v.lead == nil
			if v.use != unused || v.Fit.NamesOther() || isInOtherStack {
				continue
			}
			said := v.said(v.Text)
			if v.Fit == unwrap.Across && !carriesAcross(said, token) {
				continue
			}
			asked, texts = append(asked, v), append(texts, traceback.CutLabel(said.Text))
			if !yield(said) {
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
func carriesAcross(said logline.Said, token *traceback.Token) bool {
	if said.Level >= logline.LevelPanic {
		return token.Role == traceback.RoleStart
	}
	_, startsItsOwn := traceback.FindStart(said.Text)
	return said.Logged && traceback.IsMention(said.Text) && !startsItsOwn
}
