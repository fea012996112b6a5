package traceback

import (
	"strings"

	"github.com/otel-gocrash/gocrash/internal/logline"
)

// A phase is a part of a dump. Each has a step function, with its production above it.
type phase uint8

const (
	idle phase = iota

	inPreamble
	inValue     // free text continues the message
	inRequest   // gin's copy of the request, before the value
	inTests     // the list after a test's time-out
	beforeStack // the message is complete

	inQuotedStack // a stack that was printed into a panic's value
	inStack       // as the runtime prints it
	inFrames      // as a library prints it
	inLockReport
	inRace
	inProfile
	done
)

// A shape is what the last line that was taken says of the next one.
type shape uint8

const (
	afterOther       shape = iota
	afterStart             // a further "panic:" would be nested
	afterRaisedValue       // it was marked as recovered, so a nested panic must follow
	afterHeader
	afterCall // its position comes next
	afterCCall
	afterCPosition
	afterLonePosition // its function or its source may come next
	afterBottom       // the outermost frame of a library's stack
	afterDashes       // GOTRACEBACK=crash turns to another thread
)

// maxForeign is how many foreign lines in a row end a dump. It matters where no time passes, as in a file.
const maxForeign = 500

// A Cursor is a place in a dump. It is a small value: to ask what a line would be, step a copy.
// The zero Cursor stands before any dump.
type Cursor struct {
	// The place.
	phase   phase
	last    shape
	foreign int // lines in a row
	stacks  int // goroutines so far
	frames  int // in the current stack
	firstID uint64

	// The start.
	form     Form
	head     int    // the length of what stood before it on its line
	message  string // to know a second printing by
	hearsay  string // words from the lines before, which only a panic or a Fatal may take
	spoken   int    // bytes of message so far
	patience int    // what lines before the first stack may still cost

	// What has been decided, and from what.
	kind     Kind
	evidence signs
}

// Confirmed reports whether the lines so far are a dump, even if nothing more comes.
func (c *Cursor) Confirmed() bool { return c.has(confirmed) }

// Settled reports whether a frame's position has confirmed the last start.
func (c *Cursor) Settled() bool { return c.has(settled) }

// InStack reports whether a stack has begun since the last start.
func (c *Cursor) InStack() bool { return c.phase > beforeStack }

// StepPast is Step for a line that lacks the marks of a headerless stack's lines. It reports whether that ends the stack.
func (c *Cursor) StepPast(line string) bool {
	text, _ := trim(line)
	if !c.InStack() || c.stacks > 0 || !logline.IsLogLine(text) && !IsMention(text) {
		return false
	}
	ends := c.endsHeaderless(text)
	c.foreign++
	return ends
}

// Doubt takes back the confirmation that Go's words alone gave, because a logger quotes them.
func (c *Cursor) Doubt() {
	if !c.InStack() && c.form != FormLogFatal {
		c.evidence &^= confirmed
	}
}

// Pause says that time has passed. Until the dump goes on, a line needs more to belong to it.
func (c *Cursor) Pause() { c.evidence |= paused }

// Detach makes the cursor keep no line of the caller's alive.
func (c *Cursor) Detach() { c.message, c.hearsay = strings.Clone(c.message), strings.Clone(c.hearsay) }

// Begin places the cursor after a start that was found elsewhere, such as in a structured record.
func (c *Cursor) Begin(s Start, t *Token) {
	*c, *t = Cursor{}, Token{}
	c.enter(s, NewMessage, t)
	c.decide(t)
}

// Step reads one line, without its wrapper, into t. After End and Next the cursor has not moved.
func (c *Cursor) Step(line string, t *Token) Verdict {
	t.Wording, t.Replaces = NoWords, NoStacks
	text, indent := trim(line)
	if text == "" {
		return c.stepBlank(t)
	}
	var v Verdict
	switch c.phase {
	case idle:
		v = c.stepIdle(line, t)
	case inPreamble, inValue, inRequest, inTests, beforeStack:
		v = c.stepMessage(text, indent, t)
	case inQuotedStack:
		v = c.stepQuotedStack(text, indent, t)
	case inStack:
		v = c.stepStack(text, indent, t)
	case inFrames:
		v = c.stepFrames(text, indent, t)
	case inLockReport:
		v = c.stepLockReport(text, t)
	case inRace:
		v = c.stepRace(text, t)
	case inProfile:
		v = c.stepProfile(text, t)
	case done:
		return End
	}
	switch {
	case v.Taken():
		c.foreign, c.evidence = 0, c.evidence&^(paused|interrupted)
		c.decide(t)
	case v == Foreign && c.phase != idle:
		c.foreign++
	}
	return v
}

func (c *Cursor) stepBlank(t *Token) Verdict {
	t.Role, t.Kind = RoleBlank, c.kind
	if c.phase == idle || c.phase == done || c.foreign > 0 {
		return Foreign
	}
	if c.phase == inRequest {
		c.phase = inValue
	}
	return Part
}

// amidStacks reports whether the last line was one of a settled dump's stacks.
func (c *Cursor) amidStacks() bool {
	return c.phase == inStack && c.evidence&(settled|paused) == settled && c.foreign == 0
}

// MaySkipFrames reports whether the next frames can change nothing but the cursor's place.
func (c *Cursor) MaySkipFrames() bool { return c.amidStacks() && c.stacks > 1 && !c.awaitsPosition() }

// SkipFrames moves the cursor past whole frames. It serves a caller who knows their lines already.
func (c *Cursor) SkipFrames(n int) {
	if n > 0 {
		c.last, c.frames = afterOther, c.frames+n
	}
}

// StepInStack is Step for the common lines amid a dump's stacks: it reports whether line is one,
// and does not move if it is not.
func (c *Cursor) StepInStack(line string, t *Token) bool {
	if !c.amidStacks() {
		return false
	}
	t.Kind, t.Wording, t.Replaces = c.kind, NoWords, NoStacks
	text, indent := trim(line)
	if text == "" {
		t.Role = RoleBlank
		return true
	}
	verdict, ok := c.stepCommon(text, indent, t)
	if ok = ok && verdict == Part; ok && c.stacks <= 2 {
		c.decide(t) // later stacks change nothing
	}
	return ok
}

// stepIdle reads the first line of a dump:
//
//	start | [words] header | [words label] frame
func (c *Cursor) stepIdle(line string, t *Token) Verdict {
	s, isStart := FindStart(line)
	at := -1
	if isStart {
		at = findHeader(line, &t.Header)
	}
	isHeader := at >= 0
	if !isHeader {
		at = findLabelledFrame(line)
	}
	switch {
	case isHeader && forms[s.Form].next <= beforeStack:
		c.enterBefore(line, at, FormStack, t)
		return c.beginGoroutine(t)
	case isStart && s.Form == FormStack:
		c.enter(s, NoWords, t)
		return c.beginSystemStack(t)
	case at >= 0 || !isStart:
		framed := *c
		framed.enterBefore(line, max(at, 0), FormFrames, t)
		if text, _ := trim(line[max(at, 0):]); framed.takeFirstFrame(text, t) {
			*c = framed
			return Part
		}
	}
	if !isStart {
		return Foreign
	}
	c.enter(s, NewMessage, t)
	return Part
}

// enterBefore enters the start that stands before line[at:], where a stack begins, or else a form with no words.
func (c *Cursor) enterBefore(line string, at int, otherwise Form, t *Token) {
	s, ok := FindStart(line[:at])
	if !ok || s.byLevel() {
		s = Start{Form: otherwise, Offset: at}
	}
	s.Message = CutLabel(s.Message)
	c.enter(s, NewMessage, t)
}

// other judges a line that the current phase does not expect.
func (c *Cursor) other(text string, t *Token) Verdict {
	if s, ok := FindStart(text); ok {
		if c.isPrintedAgainBy(s) {
			return c.enterAgain(s, t)
		}
		if !s.Soft || c.phase == inFrames || !c.has(confirmed) {
			return Next
		}
	}
	if isTrailer(text) || c.foreign >= maxForeign || c.InStack() && c.stacks == 0 && c.endsHeaderless(text) {
		return End
	}
	c.note(interrupted, IsMention(text))
	return Foreign
}
