package traceback

import (
	"strings"

	"github.com/otel-gocrash/gocrash/internal/frames"
)

func (c *Cursor) beginStack() { c.phase, c.last, c.frames = inStack, afterOther, 0 }

// beginGoroutine moves past the header in t.
func (c *Cursor) beginGoroutine(t *Token) Verdict {
	if c.InFrames() && !c.Settled() {
		// What looked like frames was the end of the message.
		c.first, c.decision, t.Replaces = firstStack{}, nil, AllStacks
	}
	if c.stacks == 0 {
		c.first.id, c.first.running = t.Header.ID, t.Header.Running()
	}
	c.stacks++
	c.verbose = c.verbose || t.Header.Verbose
	// Any text passes for a panic's value, so after much of it a header may be a mere quotation, and a frame must follow.
	c.prove(!forms[c.form].neutral && (c.form != FormPanic || c.standing == ownLine && c.spoken <= maxKeptMessage))
	c.beginStack()
	t.Role = RoleHeader
	if c.repeating {
		t.Role = RoleAside
	}
	return Part
}

func (c *Cursor) beginSystemStack(t *Token) Verdict {
	c.prove(c.form == FormFatalError || c.form == FormSignal)
	c.beginStack()
	t.Role = RoleSystem
	return Part
}

func (c *Cursor) takeCall(role Role, name string, t *Token) {
	if c.stacks <= 1 && role == RoleCall {
		c.first.noteCall(name, frames.IsPanic(name, ""))
		// The stack is a part of the value, if the runtime's follows.
		if c.frames == 0 && c.first.printer && c.form == FormPanic && c.standing == ownLine && c.claim != byRuntime {
			c.phase = inQuotedStack
		}
	}
	c.last, c.frames = afterCall, c.frames+1
	t.Role, t.Text, t.Args = role, name, ""
}

func (c *Cursor) takePosition(p position, t *Token) {
	t.Role, t.File, t.Line, t.InC = RolePosition, p.file, p.line, p.inC()
	if c.last != afterCall {
		t.Role = RoleNote // its call is lost
	}
	c.last = afterOther
	if t.InC {
		c.last = afterC
	}
	if c.stacks > 0 || p.inSource() || p.hasOffset() {
		c.first.positions++
	}
}

// stepStack reads stacks as the runtime prints them:
//
//	{ header { call position | elision | note } [ creator position ] } { registers }
func (c *Cursor) stepStack(text, indent string, t *Token) Verdict {
	if verdict := c.stepCommon(text, indent, t); verdict != Foreign {
		return verdict
	}
	if c.takeRareLine(text, t) {
		return Part
	}
	return c.stepDamaged(text, t)
}

// stepCommon reads frames and headers. Foreign leaves the line to a later reading.
func (c *Cursor) stepCommon(text, indent string, t *Token) Verdict {
	if c.takeFrameLine(text, indent, t) {
		return Part
	}
	if parseHeader(text, &t.Header) && (t.Header.End > 0 || c.foreign == 0 && c.Settled()) {
		return c.stepHeader(t)
	}
	return Foreign
}

// takeFrameLine takes a position, a call or a creator.
func (c *Cursor) takeFrameLine(text, indent string, t *Token) bool {
	if c.last == afterCall {
		if p, ok := parsePosition(text); ok {
			c.takePosition(p, t)
			return true
		}
	}
	if c.last == afterBreak {
		return false
	}
	// A name without a package is likely a frame only in the midst of frames.
	if name, ok := parseCall(text); ok && (isQualified(name) || c.foreign == 0 && c.last != afterCall && indent == "") {
		c.takeCall(RoleCall, name, t)
		t.Args = text[len(name)+1 : len(text)-1]
		return true
	}
	name, ok := parseCreator(text)
	if ok {
		c.takeCall(RoleCreator, name, t)
		t.Args = text[len("created by ")+len(name):]
	}
	return ok
}

// stepHeader tells the next goroutine from the first of another dump. A dump starts with the
// goroutine that was running, and only a dying runtime shows two that run.
func (c *Cursor) stepHeader(t *Token) Verdict {
	h := &t.Header
	again := h.ID == c.first.id && h.ID != 0
	switch {
	case c.form == FormStack && c.InFrames() && (!c.Confirmed() || h.Running()):
		return Next
	case c.stacks == 0 && (forms[c.form].runtime || !c.Confirmed() || !h.Running()), c.repeating && (c.foreign == 0 || !h.Running()):
	case c.form == FormLeaks && c.frames == 0:
		t.Role = RoleNote // goleak before 1.3 prints Go's header after its own
		return Part
	case again && c.form == FormLogFatal && c.foreign == 0:
		c.stacks = 0 // klog prints the caller's stack, and then all stacks
	case again, h.Running() && !h.Verbose && c.endedBeforeRunning():
		return Next
	}
	return c.beginGoroutine(t)
}

func (c *Cursor) endedBeforeRunning() bool {
	switch {
	case c.paused, c.repeating:
		return true
	case forms[c.form].runtime:
		return c.verbose || c.foreign > 1 || c.foreign > 0 && c.stacks == 1
	case c.form == FormRecovered && c.stacks <= 1, c.form == FormLeaks, c.form == FormLocks:
		return c.foreign > 0 // else the first stack was in the value of a panic that was raised again
	default:
		return c.first.running || c.foreign > 0
	}
}

func (c *Cursor) takeRareLine(text string, t *Token) bool {
	t.Role, t.Text = RoleNote, text
	last := afterOther
	switch {
	case c.last == afterBreak:
		return false
	case isElision(text):
		t.Role = RoleElision
	case strings.HasPrefix(text, "[originating from goroutine "):
		t.Role = RoleAside
	case strings.HasPrefix(text, systemHeader):
		return c.beginSystemStack(t) == Part
	case isRegisterLine(text):
		t.Role, last = RoleRegisters, afterRegisters
	case isNote(text):
		if startsAnother(text) {
			return false
		}
		if strings.HasPrefix(text, "goroutine running") {
			c.prove(true)
			if c.stacks == 1 { // its own thread may print it later
				c.first.id, c.first.running = 0, false
			}
		}
	case strings.HasPrefix(text, "non-Go function"):
		c.takeCall(RoleCCall, "non-Go function", t)
		return true
	case strings.HasPrefix(text, "pc=0x") && (c.last == afterCall || c.last == afterC):
		last = afterC
	case c.form == FormLocks && isLockHeading(text):
		c.phase, t.Role = inReport, RoleAside
	default:
		return c.takeOtherThread(text, t)
	}
	c.last = last
	return true
}

// takeOtherThread takes what the other threads of a dying process print.
func (c *Cursor) takeOtherThread(text string, t *Token) bool {
	switch {
	case text == "-----" && (c.form == FormSignal || c.last == afterRegisters):
		c.repeating, c.last, c.frames, t.Role = true, afterRegisters, 0, RoleAside
		return true
	case c.repeating && c.frames == 0 && strings.HasPrefix(text, "SIGQUIT: quit"):
		return true
	case !forms[c.form].runtime || c.foreign > 0 || c.paused:
		return false
	case hasAnyPrefix(text, signalDetails):
		return true
	default:
		// A fatal error is printed without a lock, so it may land in the middle of another thread's frame.
		s, _ := FindStart(text)
		return (c.last == afterCall || c.frames == 0) && s.Offset == 0 && !s.Soft && (s.Form == FormFatalError || s.Form == FormPreamble)
	}
}

// stepDamaged tries the lenient readings, once it is clear that the line starts nothing.
func (c *Cursor) stepDamaged(text string, t *Token) Verdict {
	s, isStart := FindStart(text)
	if isStart && s.Form == FormStack && s.Offset > 0 && c.Settled() && findHeader(text, &t.Header) >= 0 && !t.Header.Running() {
		return c.stepHeader(t) // glued to other output
	}
	if isStart || c.last == afterBreak {
		return c.other(text)
	}
	if p, ok := parsePosition(text); ok && c.Settled() && (p.hasOffset() || p.certain() && c.foreign == 0) {
		c.takePosition(p, t)
		return Part
	}
	if name, ok := parseDamagedCall(text); ok {
		c.takeCall(RoleCall, name, t)
		return Part
	}
	if c.isCSymbol(text) {
		c.takeCall(RoleCCall, text, t)
		return Part
	}
	if part, ok := firstFrame(text); ok && c.mayChangeLayout(&part) {
		return c.beginFrames(text, &part, t) // gccgo's, or a handler's that keeps the header
	}
	if !c.Confirmed() && c.foreign >= maxGap {
		return End
	}
	return c.other(text)
}

// mayChangeLayout reports whether the line is the first below a header, in a dump that has had no frame of the runtime's.
// Below a death's header, gccgo begins with a function. Anything else there is another writer's.
func (c *Cursor) mayChangeLayout(part *frames.Line) bool {
	mayBeOwn := !c.ByRuntime() || part.Function != "" && part.WordsBefore == 0
	return mayBeOwn && c.frames == 0 && c.foreign == 0 && c.stacks > 0 && (c.stacks == 1 || c.first.loose)
}

// isCSymbol matches a C frame's function line: a bare symbol, on top of a dying process's stack.
func (c *Cursor) isCSymbol(text string) bool {
	onTop := c.frames == 0 || c.last == afterC
	return onTop && (c.verbose || c.form == FormSignal) && c.foreign == 0 && isName(text) && !isTrailer(text)
}
