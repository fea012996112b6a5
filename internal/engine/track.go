package engine

import (
	"strings"
	"time"

	"github.com/otel-gocrash/gocrash/internal/grammar"
	"github.com/otel-gocrash/gocrash/internal/unwrap"
	"github.com/otel-gocrash/gocrash/parser"
)

type trackID uint32

// A track follows one source's dump, or one start that may become a dump. It is a value, and its
// slices are only appended to, so that a copy can be changed and thrown away.
type track struct {
	id      trackID
	cursor  grammar.Cursor
	wrapper unwrap.Wrapper

	// Until a stack has shown the wrapper, the lines are held.
	open   bool
	lines  []heldLine
	before string // the line before the start, if it stood in the same record

	loose   bool // the start stood behind a logger's words, so its prefix says little about the source
	mention bool // and is itself no more than a logger's word
	steady  bool // the names in its prefix have stayed the same over two lines
	whole   bool // its record holds all of it
	sealed  bool // that record has ended, and it takes only a second printing
	gap     int  // lines of other sources since its start, or any since it was sealed
	gone    bool

	fresh           bool // it took a line in this plan
	since, lastLine time.Time
}

type heldLine struct {
	unwrap.Line
	unit      unitID
	number    int    // counts the stream's held lines
	text      string // as the cursor took it
	anchor    bool   // it has a shape that only a dump has
	bystander bool   // the cursor did not take it
	start     int    // where a start's words begin in Text
}

type heldRecord struct {
	unit unitID
	seq  Seq
	text string
}

// begin sets a track up from its start, which the cursor has read, and returns the line to hold.
func (t *track) begin(line *unwrap.Line, start grammar.Start, previous string) heldLine {
	first := heldLine{Line: *line, text: line.Text, anchor: true}
	if line.Lead != nil && start.IsMention() && !t.cursor.InStack() {
		t.cursor.Begin(leadStart(line.Lead))
		start.Offset = 0
	} else {
		first.Lead = nil
	}
	if first.start = start.Offset; start.Wrapped {
		first.text = line.Text[start.Offset:]
	}
	if line.Logged && start.Form != grammar.FormLogFatal {
		t.cursor.Doubt() // a logger quotes Go's words
	}
	t.loose, t.mention = !start.Wrapped || line.Logged, start.IsMention()
	t.wrapper = unwrap.Learn(line, start.Offset, start.End)
	if from, to, ok := grammar.FindHeader(line.Text); ok && t.cursor.InStack() {
		t.wrapper.Relearn(line, from, to)
		if _, speaks := grammar.FindStart(previous); !speaks && start.Form == grammar.FormStack {
			t.before = previous
		}
	}
	return first
}

// A reading is how a line fits one track.
type reading struct {
	unwrap.Match
	fits, tried bool
	rank        unwrap.Distance // tracks are asked from the lowest
	// If learnEnd is not negative, the wrapper is learned again from the line's text between these.
	learnStart, learnEnd int
}

// read takes the track's wrapper off a line.
func (t *track) read(line *unwrap.Line) reading {
	r := reading{Match: t.wrapper.Match(line), learnEnd: -1}
	if r.fits, r.rank = r.Whole, r.Distance; t.cursor.Settled() {
		if r.Distance >= unwrap.Renumbered {
			r.rank += 4 * unwrap.Unlike // its names have not changed so far
		}
		return r
	}
	if !r.Whole {
		// The start or the header may stand behind a logger's words, and the frames not.
		r.fits, r.learnStart, r.learnEnd = !r.Elsewhere, r.Start, 0
	}
	if t.cursor.InStack() {
		if grammar.IsFrame(r.Text) {
			r.rank -= unwrap.Renumbered / 2 // it has yet to learn which numbers are counters
		}
		return r
	}
	if r.Distance > 0 {
		r.rank += 2 * unwrap.Unlike // a stack that has begun has the better claim
	}
	// A header shows both ends of the wrapper.
	if start, end, ok := grammar.FindHeader(line.Text); ok {
		r.Start = min(r.Start, start)
		r.Text, r.learnStart, r.learnEnd = line.Text[r.Start:end], start, end
		if strings.TrimSpace(line.Text[r.Start:start]) == "" {
			r.learnStart = r.Start // indentation is no part of it
		} else if r.Distance > 0 {
			r.fits = false
		}
	} else if end := t.frameEnd(r.Text); end > 0 {
		r.Text, r.learnStart, r.learnEnd = r.Text[:end], r.Start, r.Start+end
	}
	return r
}

// frameEnd finds the suffix of a stack that has no header: it is what follows a frame, and ends
// the start's line too. It returns 0 if text has none.
func (t *track) frameEnd(text string) int {
	const maxFrame = 1024
	if t.open || len(text) > maxFrame || grammar.StartsRecord(text) || grammar.IsFrame(text) {
		return 0
	}
	for _, end := range unwrap.SharedEndings(text, t.lines[0].Text) {
		// Alone, the word "panic" would pass for a frame, and a repeated mention for a stack.
		if strings.Contains(text[:end], ".") && grammar.IsFrame(text[:end]) {
			return end
		}
	}
	return 0
}

// isOwn reports whether a line has the track's source, whatever its text.
func (t *track) isOwn(line *unwrap.Line, r *reading) bool {
	if r.Distance < unwrap.Renumbered {
		return true
	}
	// One logger's record follows another's, with no platform's prefix that could name a source.
	return t.mention && !t.cursor.InStack() && (line.Logged || line.Key == "" && grammar.StartsRecord(line.Text))
}

// accepts decides on a line that the track's cursor would take. If its source is in doubt, a start
// or a first header begins a track of its own; the two are joined once a stack has shown the wrapper.
func (t *track) accepts(r *reading, token *grammar.Token) bool {
	switch {
	case r.Distance == 0:
		return true
	case token.Role == grammar.RoleStart:
		return false
	case token.Role == grammar.RoleReprint, token.Role == grammar.RoleCCall: // any one word can be a C symbol
		return r.Distance < unwrap.Renumbered
	case token.Role == grammar.RoleHeader || token.Role == grammar.RoleSystem:
		if !t.cursor.InStack() {
			return t.open && (r.Distance.OfSource() < unwrap.Renumbered || !t.steady)
		}
		return r.Distance < unwrap.Renumbered || token.Role == grammar.RoleHeader && token.Header.ID != 0 && !token.Header.Running()
	case r.Distance < unwrap.Renumbered:
		return true
	case r.Distance.OfSource() < unwrap.Renumbered:
		return token.Distinctive()
	case t.cursor.Settled():
		return token.Role == grammar.RoleCall && strings.HasSuffix(strings.TrimSpace(r.Text), ")") || token.Role == grammar.RoleCreator
	default:
		return token.Distinctive() && token.Role != grammar.RoleNote && !t.steady
	}
}

// learn updates the wrapper from a line that the track has taken.
func (t *track) learn(line *unwrap.Line, r *reading, token *grammar.Token) {
	if t.steady = t.steady || r.Distance < unwrap.Renumbered; !token.Distinctive() {
		return
	}
	t.wrapper.Adopt(&r.Match)
	switch {
	case token.Role == grammar.RoleReprint:
		t.wrapper.Relearn(line, r.Start+indentOf(r.Text)+token.Start.Offset, 0)
	case r.learnEnd >= 0 && t.cursor.InStack():
		t.wrapper.Relearn(line, r.learnStart, r.learnEnd)
	case r.Whole:
		t.wrapper.Follow(line, &r.Match)
	}
}

func indentOf(text string) int {
	return len(text) - len(strings.TrimLeftFunc(text, func(r rune) bool { return r <= ' ' }))
}

// leadStart is the start that a structured record stands for.
func leadStart(lead *unwrap.Lead) grammar.Start {
	return grammar.Logged(lead.Message, lead.Kind == parser.LogFatal, lead.Kind == parser.RecoveredPanic)
}

// Estimates of memory, beyond the text itself.
const (
	trackSize      = 512
	heldLineSize   = 192
	heldRecordSize = 512
)

func (t *track) heldBytes() int {
	return trackSize + len(t.lines)*heldLineSize
}

func recordBytes(records []heldRecord) int {
	size := len(records) * heldRecordSize
	for _, record := range records {
		size += len(record.text)
	}
	return size
}
