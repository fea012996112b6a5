package traceback

import (
	"strings"

	"github.com/otel-gocrash/gocrash/internal/logline"
)

// The lines between a start and its first stack cost patience, unless they are a panic's value.
// When it runs out, the start was false, or its dump has no stack.
const (
	longPatience  = 100 // for Go's own words
	shortPatience = 30
	levelPatience = 6  // for a logger's level: enough for a line that was wrapped
	logLineCost   = 10 // a logger's record suggests that the process lives
)

const (
	// MaxMessage is the most bytes that a dump's message keeps.
	MaxMessage = 64 << 10
	// maxKeptMessage bounds the copy of the message by which a second printing is known.
	maxKeptMessage = 1024
)

func clipped(message string) string { return message[:min(len(message), maxKeptMessage)] }

// enter moves past a start line.
func (c *Cursor) enter(s Start, wording Wording, t *Token) {
	c.form, c.phase, c.last, c.foreign = s.Form, forms[s.Form].next, afterStart, 0
	c.head, c.message = s.Offset, clipped(s.Message)
	c.standing, c.level, c.claim = s.standing, s.level, max(c.claim, s.claim)
	switch {
	case s.byLevel:
		c.phase, c.patience, c.head = beforeStack, levelPatience, wholeLine
		if s.claim == reported {
			c.patience = shortPatience
		}
	case s.Wrapped() && (s.Form == FormPanic || s.claim == certain && s.Form != FormLogFatal):
		c.patience = longPatience
	default:
		c.patience = shortPatience
	}
	if s.Form == FormPanic {
		c.noteRaised(s.Message)
		if isRuntimePanic(s.Message) {
			c.phase = beforeStack
		}
	}
	t.Role, t.Text = RoleStart, ""
	if s.Form == FormSignal {
		t.Text = s.Message
	}
	t.say(wording, s.Message)
}

func (c *Cursor) noteRaised(value string) bool {
	_, marked := CutRecovered(value)
	if marked {
		c.last, c.raised = afterRaisedValue, true
	}
	return marked
}

// stepMessage reads what stands between a start and its first stack:
//
//	{ start | value | detail | label } ( header | "runtime stack:" | frame )
func (c *Cursor) stepMessage(text, indent string, t *Token) Verdict {
	t.Text = text
	switch {
	case c.continuesStart(text, indent, t):
		return Part
	case c.phase == inValue && c.isMarkedAsValue(indent):
		return c.stepMarkedValue(text, indent, t)
	case parseWholeHeader(text, &t.Header):
		return c.stepFirstHeader("", t)
	case strings.HasPrefix(text, systemHeader):
		return c.beginSystemStack(t)
	case forms[c.form].runtime && c.takeDetail(text, t), c.takeFirstFrame(text, t):
		return Part
	}
	return c.stepFreeText(text, indent, t)
}

// takeFirstFrame begins a stack that has no header.
func (c *Cursor) takeFirstFrame(text string, t *Token) bool {
	if c.InFrames() {
		return false
	}
	if name, ok := parseCall(text); ok && isQualified(name) && forms[c.form].runtime {
		c.beginStack()
		return c.takeFrameLine(text, "", t)
	}
	part, ok := firstFrame(text)
	mayBeValue := part.Positions == 0 && c.phase == inValue && c.message == ""
	mayBeHandlers := !forms[c.form].runtime || c.form == FormPanic && c.claim != byRuntime && c.foreign == 0
	if !ok || mayBeValue || !mayBeHandlers {
		return false
	}
	c.beginFrames(text[part.Start:], &part, t)
	if c.phase == inValue {
		c.addWords(text, t)
	}
	return true
}

// stepFirstHeader takes the header of the first stack. The runtime prints that at once, so after other
// lines it may be another dump's: if time has passed too, it has words of its own, or it is no panic's.
func (c *Cursor) stepFirstHeader(words string, t *Token) Verdict {
	if forms[c.form].runtime && c.foreign > 0 {
		if c.paused || c.standing == ownLine && CutLabel(logline.ReadHeader(words).Text) != "" || c.form == FormPanic && !t.Header.Running() {
			return Next
		}
		if c.claim == certain {
			c.claim = byRuntime // whatever that stack is, it cannot undo this death
		}
	}
	return c.beginGoroutine(t)
}

// isMarkedAsValue knows the tab with which Go, since 1.23, marks each later line of a panic's
// value, whatever that looks like.
func (c *Cursor) isMarkedAsValue(indent string) bool {
	return c.form == FormPanic && c.standing == ownLine && strings.HasPrefix(indent, "\t")
}

// continuesStart takes a start line that belongs to the start before it.
func (c *Cursor) continuesStart(text, indent string, t *Token) bool {
	if !forms[c.form].runtime || c.form == FormSignal {
		return false
	}
	s, ok := FindStart(text)
	if ok && s.Offset > 0 && c.isEchoedBy(s) {
		t.Role = RoleNote
		return true
	}
	if !ok || s.Offset > 0 || !c.isContinuedBy(s.Form, indent) {
		return false
	}
	wording, vague := NextValue, strings.HasPrefix(c.message, "runtime: ")
	switch {
	case s.Form == FormPreamble:
		t.Role = RoleNote // a second thread's
		return true
	case c.form != FormPreamble:
		c.raised = true
	case s.Form == FormFatalError:
		// The preamble leads up to the error, but is not its name. A known one and its error together are Go's alone.
		wording = NewMessage
		c.prove(c.standing == ownLine && !vague)
	case vague:
		wording = NewMessage
	}
	if c.form == FormFatalError {
		s.Form = FormFatalError // whatever another thread does, this one ends the process
	}
	c.enter(s, wording, t)
	return true
}

// isEchoedBy matches syslog's "message repeated 2 times: [ fatal error: TEXT]", for other threads' reports.
func (c *Cursor) isEchoedBy(s Start) bool {
	return c.form == FormFatalError && s.Form == FormFatalError && c.last == afterStart && c.foreign == 0 && s.Message == c.message+"]"
}

func (c *Cursor) isContinuedBy(next Form, indent string) bool {
	direct := c.foreign == 0 && !c.paused && (c.standing == ownLine || c.Confirmed() || c.form == FormFatalError)
	switch {
	case c.form == FormPreamble:
		return next == FormFatalError || next == FormSignal
	case next == FormFatalError, next == FormPreamble:
		return direct && !c.InFrames() || next == FormFatalError && c.form == FormPanic && (c.last == afterRaisedValue || indent != "")
	case next != FormPanic:
		return false
	case c.form == FormFatalError:
		return direct && c.last == afterStart // from a second thread
	default:
		return direct && c.last == afterStart || c.last == afterRaisedValue || indent != ""
	}
}

// takeDetail takes the lines of Go's own that stand between a start and its stacks.
func (c *Cursor) takeDetail(text string, t *Token) bool {
	switch {
	case hasAnyPrefix(text, signalDetails):
		// "PC=" follows a signal's name, and "[signal" a message.
		if (c.form == FormSignal) == strings.HasPrefix(text, "PC=") {
			c.claim = byRuntime
		}
		c.phase, c.last, t.Role = beforeStack, afterOther, RoleSignal
		return true
	case c.isTestTimeout():
		name, running, isTest := parseRunningTest(text)
		t.Role, t.Text, t.Args = RoleTest, name, running
		if !isTest {
			t.Role = RoleNote
		}
		return isTest || strings.HasPrefix(text, "running tests:")
	case c.phase == inValue:
		return false
	case isNote(text):
		t.Role = RoleNote
		return c.phase == inPreamble || !startsAnother(text)
	case c.phase == inPreamble:
		t.Role = RoleText
		return c.foreign == 0 && strings.Contains(text, "0x") && !logline.IsLogLine(text)
	default:
		t.Role = RoleRegisters
		return c.form == FormSignal && c.Confirmed() && isRegisterLine(text)
	}
}

// startsAnother tells the preamble of the next crash from a note within this one.
func startsAnother(text string) bool {
	s, ok := FindStart(text)
	return ok && !s.Soft
}

func (c *Cursor) stepFreeText(text, indent string, t *Token) Verdict {
	logLine := indent == "" && logline.IsLogLine(text)
	s, isStart := FindStart(text)
	if at := findHeader(text, &t.Header); at >= 0 && (!isStart || s.Offset >= at) {
		// A logger's prefix, or a label such as "stack:", stands before the header.
		return c.stepFirstHeader(text[:at], t)
	}
	var v Verdict
	if isStart && (!s.Soft || logLine || c.phase != inValue) {
		v = c.other(text)
	} else {
		v = c.takeFreeText(text, indent, logLine, t)
	}
	switch {
	case v != Foreign:
		return v
	case logLine:
		return c.spend(logLineCost, Foreign)
	default:
		return c.spend(1, Foreign)
	}
}

func (c *Cursor) takeFreeText(text, indent string, logLine bool, t *Token) Verdict {
	t.Role = RoleText
	switch {
	case c.form == FormRecovered && c.message == "" && (isRequestLine(text) || c.last == afterOther && isRequestHeader(text)):
		c.last = afterOther // gin's copy of the request stands before the value
		return Part
	case c.InFrames() && c.endsFramesInValue(text, logLine):
		return End
	case c.foreign == 0 && isLabel(logline.ReadHeader(text).Text):
		return c.spend(1, Part)
	case c.phase == inValue && logLine:
		if c.standing == behindWords && !c.InFrames() {
			c.phase = beforeStack // a logger writes its value at once, so what follows is this record's
		}
		return Foreign
	case c.phase == inValue:
		return c.takeValue(text, indent, t)
	case c.foreign == 0 && !strings.ContainsFunc(text, isWordRune):
		t.Role = RoleBlank // but for a suffix that is not known yet
		return c.spend(1, Part)
	case isTrailer(text):
		return End
	default:
		return Foreign
	}
}

// takeValue takes one more line of the message. A panic's value may have any length.
func (c *Cursor) takeValue(text, indent string, t *Token) Verdict {
	free := indent != "" || c.form == FormPanic
	if !free && c.spend(1, Part) == End {
		return End
	}
	c.phase, c.last, t.Role = inValue, afterOther, RoleText
	if indent != "" {
		c.last = afterStart
	}
	if c.form == FormPanic {
		c.noteFrames(text, t)
	}
	c.noteRaised(text)
	if c.message == "" {
		c.message = clipped(text)
	}
	if !isLabel(text) {
		c.addWords(text, t)
	}
	return Part
}

// noteFrames takes a line of a panic's value for frames too. They are its stack if the runtime's does not follow.
func (c *Cursor) noteFrames(text string, t *Token) {
	part, ok := c.goesOn(text)
	if ok && (c.InFrames() || part.Function != "" || part.Positions > 0) && !c.isSourceLine(text, "") {
		c.takeFrames(text, &part, t)
	}
}

// endsFramesInValue reports whether a line shows that a handler printed the frames after "panic:", and has finished.
func (c *Cursor) endsFramesInValue(text string, logLine bool) bool {
	if c.first.positions == 0 {
		return false
	}
	if c.standing == ownLine {
		return c.foreign >= maxGap || c.foreign > 0 && !logLine
	}
	return logLine || IsMention(text) && !IsStackLine(text)
}

// addWords lengthens a message that is not the runtime's, which has one line.
func (c *Cursor) addWords(text string, t *Token) {
	if c.spoken < MaxMessage && (c.form != FormPanic || !isRuntimePanic(c.message)) {
		c.spoken += len(text) + 1
		t.say(MoreWords, text)
	}
}

func (c *Cursor) spend(cost int, v Verdict) Verdict {
	if cost > c.patience {
		return End
	}
	c.patience -= cost
	return v
}
