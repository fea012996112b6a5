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

	// Until a stack has shown the wrapper, the lines and their records are held.
	open    bool
	lines   []heldLine
	records []heldRecord
	before  string // the line before the start, if it stood in the same record

	loose  bool // the start stood behind a logger's words, so its prefix says little about the source
	steady bool // the source's name has stayed the same over two lines
	whole  bool // its record holds all of it
	sealed bool // that record has ended, and it takes only a second printing
	gap    int  // lines of other sources since its start, or any since it was sealed
	gone   bool

	fresh           bool // it took a line in this plan
	since, lastLine time.Time
}

type heldLine struct {
	unwrap.Line
	unit   unitID
	text   string // as the cursor took it
	anchor bool   // it is the start, or has a shape that only a dump has
}

type heldRecord struct {
	unit unitID
	seq  Seq
	text string
}

// A reading is how a line fits one track.
type reading struct {
	unwrap.Match
	fits, tried bool
	// If learnEnd is not negative, the wrapper is learned again from the line's text between these.
	learnStart, learnEnd int
}

// read takes the track's wrapper off a line.
func (t *track) read(line *unwrap.Line) reading {
	r := reading{Match: t.wrapper.Match(line), learnEnd: -1}
	if t.cursor.Settled() {
		r.fits = r.Whole
		return r
	}
	r.fits = r.Whole || !r.Elsewhere || t.loose
	if !t.cursor.InStack() {
		if start, end, ok := grammar.FindHeader(line.Text); ok {
			return t.readHeader(line, r, start, end)
		}
	}
	if !r.Whole {
		// The start or the header stood behind a logger's words, and the frames do not.
		r.learnStart, r.learnEnd = r.Start, 0
	}
	return r
}

// readHeader learns the wrapper again from a dump's first stack line, whose two ends are known.
func (t *track) readHeader(line *unwrap.Line, r reading, start, end int) reading {
	r.Start = min(r.Start, start)
	between := strings.TrimSpace(line.Text[r.Start:start])
	r.Text, r.learnStart, r.learnEnd = line.Text[r.Start:end], start, end
	switch {
	case between == "" && r.Whole:
		r.learnStart = r.Start // indentation is no part of the wrapper
		return r
	case between == "":
		r.fits = true
	case t.wrapper.IsCutFrom(line.Text[:start]):
		r.Text, r.fits = line.Text[start:end], true
	default:
		r.fits = r.Whole || t.loose && !r.Elsewhere
	}
	r.Elsewhere = false
	r.Distance = max(r.Distance, unwrap.Unlike) + unwrap.Distance(min(len(between), int(unwrap.Renumbered)-1))
	return r
}

// isOwn reports whether a line has the track's source, whatever its text.
func (t *track) isOwn(r *reading) bool {
	if t.loose && !t.cursor.InStack() {
		return !r.Elsewhere && (r.Distance%unwrap.Unlike < unwrap.Renumbered || t.wrapper.Key() != "")
	}
	return r.Distance < unwrap.Renumbered
}

// accepts decides on a line that the track's cursor would take, but whose source is in doubt.
func (t *track) accepts(r *reading, token *grammar.Token) bool {
	switch {
	case r.Distance == 0:
		return true
	case r.Elsewhere:
		return false
	case token.Role == grammar.RoleStart || token.Role == grammar.RoleReprint:
		// Two replicas often crash together.
		return token.Role == grammar.RoleStart && (t.cursor.AwaitsStart() || isIndented(r.Text) || r.Distance == unwrap.Unlike) ||
			token.Role == grammar.RoleReprint && r.Distance < unwrap.Renumbered
	case token.Role == grammar.RoleHeader && token.Header.Running():
		return !t.steady || r.Distance%unwrap.Unlike < unwrap.Renumbered
	default:
		return token.Distinctive() || t.isOwn(r)
	}
}

func isIndented(text string) bool { return text != "" && text[0] <= ' ' }

// learn updates the wrapper from a line that the track has taken.
func (t *track) learn(line *unwrap.Line, r *reading, token *grammar.Token) {
	t.steady = t.steady || r.Distance == 0
	if !token.Distinctive() {
		return
	}
	t.wrapper.Adopt(&r.Match)
	switch {
	case token.Role == grammar.RoleReprint || token.Role == grammar.RoleStart && !r.Whole:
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
	start := grammar.Start{Form: grammar.FormMention, Message: lead.Message, Soft: true}
	switch lead.Kind {
	case parser.LogFatal:
		start.Form = grammar.FormLogFatal
	case parser.RecoveredPanic:
		start.Form = grammar.FormRecovered
	default:
	}
	return start
}

// replay reads the held lines again through the wrapper as it is now known. It returns the cursor
// after them, and those that are part of the dump, each with its text.
func (t *track) replay() (grammar.Cursor, []heldLine) {
	var (
		cursor grammar.Cursor
		token  grammar.Token
		parts  = make([]heldLine, 0, len(t.lines))
	)
	for i, line := range t.lines {
		if i == 0 && line.Lead != nil {
			cursor.Begin(leadStart(line.Lead))
			parts = append(parts, line)
			continue
		}
		line.Lead = nil
		if m := t.wrapper.Match(&line.Line); m.Whole && m.Distance < unwrap.Renumbered {
			line.text = m.Text
		} else if line.anchor {
			line.text = t.wrapper.CutSuffix(line.text)
		} else {
			continue
		}
		verdict := cursor.Step(line.text, &token)
		if verdict == grammar.End || verdict == grammar.Next {
			cursor, parts = grammar.Cursor{}, parts[:0]
			verdict = cursor.Step(line.text, &token)
		}
		if verdict != grammar.Foreign {
			parts = append(parts, line)
		}
	}
	return cursor, parts
}

// Estimates of memory, beyond the text itself.
const (
	trackSize      = 512
	heldLineSize   = 192
	heldRecordSize = 512
)

func (t *track) heldBytes() int {
	return trackSize + len(t.lines)*heldLineSize + recordBytes(t.records)
}

func recordBytes(records []heldRecord) int {
	size := len(records) * heldRecordSize
	for _, record := range records {
		size += len(record.text)
	}
	return size
}
