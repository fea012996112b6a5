package driver

import (
	"slices"
	"strings"
	"time"

	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/runs"
	"github.com/otel-gocrash/gocrash/internal/traceback"
)

// This file has the short ways for the lines amid a dump's stacks.

// followed returns the dump that gets such a line without a contest, or nil.
func (s *Stream) followed() *track {
	if t := s.recent[0]; t != nil && t.state == open && t.hasText && len(s.splits) == 0 && !s.options.noShortWay {
		return t
	}
	return nil
}

// followDump is the short way for nearly every line of a large dump: it has the latest track's
// wrapper, nothing to decode, and is one more line of its stacks.
func (p *Plan) followDump(line *runs.Line, text string) bool {
	t := p.followed()
	if t == nil {
		return false
	}
	stripped, ok := p.change(t).wrapper.StripPlain(text, line.Channel)
	if !ok {
		return false
	}
	// The token is read into its place, which spares a large copy.
	n := len(p.events)
	p.events = slices.Grow(p.events, 1)[:n+1]
	e := &p.events[n]
	if !t.cursor.StepInStack(stripped, &e.token) {
		*e, p.events = event{}, p.events[:n]
		return false
	}
	e.op, e.track, e.seq, e.text = opTokenAndText, t, line.Number, text
	p.line, p.taken = p.line+1, line.Number
	t.lastLine, t.fresh = p.line, true
	return true
}

// Skim is followDump for the whole lines at the beginning of text, and skips the frames that repeat a known
// stack. It needs no plan and tells no sink, so it serves a log that keeps its own text. It keeps none alive.
// last is the number of the line before them.
func (s *Stream) Skim(text string, last runs.Seq, now time.Time) (rest string, lines int) {
	t := s.followed()
	if t == nil || !t.assembly.parses() {
		return text, 0
	}
	var (
		token  traceback.Token
		prefix traceback.Prefix
		taker  = traceback.TakerOf(t.assembly.parser)
	)
	if !t.wrapper.Bare() {
		prefix = t.wrapper.CutPrefix
	}
	for rest = text; rest != ""; lines++ {
		line, after, _ := strings.Cut(rest, "\n")
		line, ok := t.wrapper.StripPlain(strings.TrimSuffix(line, "\r"), logline.NoChannel)
		if !ok || !t.cursor.StepInStack(line, &token) {
			break
		}
		taker.Take(&token)
		rest = after
		if token.Role != traceback.RoleBlank && t.cursor.MaySkipFrames() {
			var frames int
			rest, frames = taker.SkipKnown(rest, prefix)
			t.cursor.SkipFrames(frames)
			lines += 2 * frames
		}
	}
	taker.Detach()
	t.detach()
	if lines > 0 {
		s.line += lines
		t.lastLine, t.lastActive = s.line, now
		t.assembly.text.length += len(text) - len(rest)
		s.measure(t)
		s.driver.Runs.Taken(s.key, last+runs.Seq(lines))
	}
	return rest, lines
}
