package grammar

import "strings"

// The lines between a start and its first stack each cost patience. When it runs out, the start
// was false, or its dump has no stack.
const (
	longPatience    = 100 // for Go's own words
	shortPatience   = 30
	mentionPatience = 6  // for a logger's word: enough for a line that was wrapped
	logLineCost     = 10 // a logger's record suggests that the process lives
)

// maxKeptMessage bounds the copy of the message by which a second printing is known.
const maxKeptMessage = 1024

// enter moves past a start line.
func (c *Cursor) enter(s Start) {
	c.form, c.wrapped, c.foreign = s.Form, s.Wrapped, 0
	c.message = s.Message[:min(len(s.Message), maxKeptMessage)]
	c.confirmed = c.confirmed || s.Sure
	c.phase, c.patience = inMessage, shortPatience
	c.multiline, c.nestable = false, false
	if s.Wrapped && (s.Form == FormPanic || s.Sure && s.Form != FormLogFatal) {
		c.patience = longPatience
	}
	if s.IsMention() {
		c.patience = mentionPatience
	}
	switch s.Form {
	case FormPanic:
		c.multiline, c.nestable = !isRuntimePanic(s.Message), true
		_, c.recovered = CutRecovered(s.Message)
	case FormFatalError:
		c.nestable = true
	case FormRecovered:
		c.multiline = !s.Soft
	case FormPreamble:
		c.phase = inPreamble
	case FormRace, FormRule:
		c.phase = inRace
	case FormProfile:
		c.phase = inProfile
	case FormMention:
		c.multiline = strings.HasSuffix(s.Message, "panic:") // the value is still to come
	case FormNone, FormSignal, FormLogFatal, FormStack:
	}
}

// Detach makes the cursor keep no line of the caller's alive.
func (c *Cursor) Detach() { c.message = strings.Clone(c.message) }

func (c *Cursor) stepMessage(text, indent string, t *Token) Verdict {
	t.Text = text
	// Since Go 1.23 a tab marks each later line of a panic's value, whatever it looks like.
	inValue := c.form == FormPanic && c.wrapped && c.multiline && strings.HasPrefix(indent, "\t")
	switch {
	case c.continuesStart(text, indent, t):
		return Part
	case inValue:
		c.confirmed = c.confirmed || parseHeader(text, &t.Header) && t.Header.End > 0
		return c.takeMessageLine(text, indent, t)
	case parseHeader(text, &t.Header) && t.Header.End > 0:
		return c.beginGoroutine(t)
	case strings.HasPrefix(text, systemHeader):
		return c.beginSystemStack(t)
	case c.fromRuntime() && c.takeDetail(text, t), c.takeFirstFrame(text, t):
		return Part
	}
	return c.stepFreeText(text, indent, t)
}

// continuesStart takes a start line that belongs to the start before it.
func (c *Cursor) continuesStart(text, indent string, t *Token) bool {
	if c.form != FormPreamble && c.form != FormPanic && c.form != FormFatalError {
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
	// A known preamble and its fatal error together are Go's alone.
	s.Sure = s.Sure || c.form == FormPreamble && s.Form == FormFatalError && c.wrapped && !strings.HasPrefix(c.message, "runtime: ")
	c.enter(s)
	t.Role, t.Start = RoleStart, s
	return true
}

// isEchoedBy matches syslog's "message repeated 2 times: [ fatal error: TEXT]", for other threads' reports.
func (c *Cursor) isEchoedBy(s Start) bool {
	return c.form == FormFatalError && s.Form == FormFatalError && c.nestable && c.foreign == 0 && s.Message == c.message+"]"
}

func (c *Cursor) isContinuedBy(next Form, indent string) bool {
	direct := c.nestable && c.foreign == 0
	switch c.form {
	case FormPreamble:
		return next == FormFatalError || next == FormSignal
	case FormFatalError:
		return next == FormFatalError && direct // from a second thread
	default:
		nested := direct && (c.wrapped || c.confirmed) || c.recovered || indent != ""
		return nested && (next == FormPanic || next == FormFatalError)
	}
}

// fromRuntime reports whether the runtime printed the start, and not a library.
func (c *Cursor) fromRuntime() bool {
	return c.form == FormPanic || c.form == FormFatalError || c.form == FormSignal || c.form == FormPreamble
}

// takeDetail takes the lines of Go's own that stand between a start and its stacks.
func (c *Cursor) takeDetail(text string, t *Token) bool {
	switch {
	case hasAnyPrefix(text, signalDetails):
		// "PC=" follows a signal's name, and "[signal" a message.
		c.confirmed = c.confirmed || (c.form == FormSignal) == strings.HasPrefix(text, "PC=")
		c.multiline, c.nestable, c.recovered = false, false, false
		t.Role = RoleSignal
		return true
	case strings.HasPrefix(text, "running tests:") && IsTestTimeout(c.message):
		c.phase, t.Role = inTests, RoleNote
		return true
	case c.phase == inTests:
		name, ok := parseRunningTest(text)
		t.Role, t.Text = RoleTest, name
		return ok
	default:
		return !c.multiline && c.takeNote(text, t)
	}
}

func (c *Cursor) takeNote(text string, t *Token) bool {
	switch {
	case hasAnyPrefix(text, runtimeNotes) || isHexDump(text):
		t.Role = RoleNote
		return c.phase == inPreamble || !startsAnother(text)
	case c.phase == inPreamble:
		t.Role = RoleText
		return c.foreign == 0 && strings.Contains(text, "0x") && !isLogLine(text)
	default:
		t.Role = RoleRegisters
		return c.form == FormSignal && c.confirmed && isRegisterLine(text)
	}
}

// startsAnother tells the preamble of the next crash from a note within this one.
func startsAnother(text string) bool {
	s, ok := FindStart(text)
	return ok && !s.Soft
}

const testTimeout = "test timed out after "

// IsTestTimeout reports whether a panic's value is that of go test's -timeout.
func IsTestTimeout(message string) bool { return strings.HasPrefix(message, testTimeout) }

// culpritArrow is how chi marks the frame that panicked, at the top of its stack.
const culpritArrow = "-> "

// takeFirstFrame begins a stack that has no header.
func (c *Cursor) takeFirstFrame(text string, t *Token) bool {
	if name, ok := parseCall(text); ok && isQualified(name) {
		c.beginStack(inStack)
		c.takeCall(RoleCall, name, t)
		return true
	}
	// A logger's stack follows its message at once. After the runtime's "panic:", such lines are the value.
	logged := c.form == FormLogFatal || c.form == FormRecovered || c.form == FormMention || c.form == FormPanic && !c.wrapped
	if c.form == FormPanic && strings.HasPrefix(text, culpritArrow) {
		logged, text = true, text[len(culpritArrow):]
	}
	if !logged {
		return false
	}
	if p, ok := parsePosition(text); (!ok || !p.certain()) && (!isBareName(text) || c.multiline && c.message == "") {
		return false
	}
	c.beginStack(inBareStack)
	return c.stepBareStack(text, "", t) == Part
}

func (c *Cursor) stepFreeText(text, indent string, t *Token) Verdict {
	logLine := indent == "" && isLogLine(text)
	s, isStart := FindStart(text)
	if at := findHeader(text, &t.Header); at >= 0 && (!isStart || s.Offset >= at) {
		// A logger's prefix, or a label such as "stack:", stands before the header.
		return c.beginGoroutine(t)
	}
	if isStart && (!s.Soft || logLine || !c.multiline) {
		if v := c.other(text, t); v != Foreign {
			return v
		}
	} else if v, ok := c.takeFreeText(text, indent, logLine, t); ok {
		return v
	}
	if logLine || c.form == FormMention {
		return c.spend(logLineCost, Foreign)
	}
	return c.spend(1, Foreign)
}

func (c *Cursor) takeFreeText(text, indent string, logLine bool, t *Token) (_ Verdict, ok bool) {
	t.Role = RoleText
	switch {
	case c.inRequest && isRequestHeader(text), c.form == FormRecovered && isRequestLine(text):
		c.inRequest = true
		return Part, true
	case c.form != FormPanic && c.foreign == 0 && isStackLabel(LogMessage(text)):
		return c.spend(1, Part), true
	case c.multiline:
		if logLine {
			return Foreign, false
		}
		return c.takeMessageLine(text, indent, t), true
	case c.foreign == 0 && !strings.ContainsFunc(text, isWordRune):
		t.Role = RoleBlank // but for a suffix that is not known yet
		return c.spend(1, Part), true
	case c.form == FormMention && indent != "" && !isLogLine(text):
		return c.takeMessageLine(text, indent, t), true
	default:
		return End, isTrailer(text)
	}
}

func (c *Cursor) takeMessageLine(text, indent string, t *Token) Verdict {
	t.Role, t.Text = RoleMessage, text
	_, c.recovered = CutRecovered(text)
	c.nestable, c.inRequest = indent != "", false
	if c.message == "" {
		c.message = text[:min(len(text), maxKeptMessage)]
	}
	if c.confirmed && indent != "" {
		return Part
	}
	return c.spend(1, Part)
}

func (c *Cursor) spend(cost int, v Verdict) Verdict {
	if cost > c.patience {
		return End
	}
	c.patience -= cost
	return v
}
