package traceback

import "strings"

func (c *Cursor) beginStack(p phase) { c.phase, c.last, c.frames = p, afterHeader, 0 }

func (c *Cursor) awaitsPosition() bool { return c.last == afterCall || c.last == afterCCall }

// beginGoroutine moves past the header in t.
func (c *Cursor) beginGoroutine(t *Token) Verdict {
	if c.stacks == 0 {
		c.firstID = t.Header.ID
		c.note(firstRuns, t.Header.Running())
	}
	c.stacks++
	c.note(verbose, t.Header.Verbose)
	// Any text passes for a panic's value, so after much of it a header may be a mere quotation, and a frame must follow.
	c.note(confirmed, forms[c.form].proof >= byRuntimeFrame && (c.form != FormPanic || c.has(ownLine) && c.spoken <= maxKeptMessage))
	c.beginStack(inStack)
	if t.Role = RoleHeader; c.has(repeating) {
		t.Role = RoleAside
	}
	return Part
}

func (c *Cursor) beginSystemStack(t *Token) Verdict {
	c.note(confirmed, c.form == FormFatalError || c.form == FormSignal)
	c.beginStack(inStack)
	t.Role = RoleSystem
	return Part
}

func (c *Cursor) takeCall(role Role, name string, t *Token) {
	if c.stacks <= 1 && role == RoleCall {
		c.witness(name, "")
	}
	c.frames++
	if c.last = afterCall; role == RoleCCall {
		c.last = afterCCall
	}
	t.Role, t.Text, t.Args = role, name, ""
}

func (c *Cursor) takePosition(p position, t *Token) {
	t.Role, t.File, t.Line, t.InC = RolePosition, p.file, p.line, p.inC()
	if !c.awaitsPosition() {
		t.Role = RoleNote // its call is lost
	}
	if c.last = afterOther; t.InC {
		c.last = afterCPosition
	}
	switch {
	case c.has(settled):
	case c.stacks > 0:
		c.note(confirmed|settled, !c.isHandledError())
	default:
		c.note(confirmed|settled, (c.form == FormStack || c.isProvedBy(byRuntimeFrame)) && (p.inSource() || p.hasOffset()))
	}
}

// stepStack reads stacks as the runtime prints them:
//
//	{ header { call position | elision | note } [ creator position ] } { registers }
func (c *Cursor) stepStack(text, indent string, t *Token) Verdict {
	if verdict, ok := c.stepCommon(text, indent, t); ok {
		return verdict
	}
	if c.takeRareLine(text, t) {
		return Part
	}
	return c.stepDamaged(text, t)
}

func (c *Cursor) stepCommon(text, indent string, t *Token) (_ Verdict, ok bool) {
	if c.takeFrameLine(text, indent, t) {
		return Part, true
	}
	if parseHeader(text, &t.Header) && (t.Header.End > 0 || c.foreign == 0 && c.has(settled)) {
		return c.stepHeader(t), true
	}
	return Foreign, false
}

// takeFrameLine takes a position, a call or a creator.
func (c *Cursor) takeFrameLine(text, indent string, t *Token) bool {
	if c.awaitsPosition() {
		if p, ok := parsePosition(text); ok {
			c.takePosition(p, t)
			return true
		}
	}
	if c.lostTouch() {
		return false
	}
	// A name without a package is likely a frame only in the midst of frames.
	if name, ok := parseCall(text); ok && (isQualified(name) || c.foreign == 0 && !c.awaitsPosition() && indent == "") {
		c.takeCall(RoleCall, name, t)
		t.Args = text[len(name)+1 : len(text)-1]
		return true
	}
	name, ok := parseCreator(text)
	if ok {
		c.takeCall(RoleCreator, name, t)
		t.Parent = ParentOf(text[len("created by ")+len(name):])
	}
	return ok
}

// lostTouch reports whether other lines have come since the dump's last, after a pause or with a mention
// among them. A frame is then more likely another stack's, and only a header takes the dump up again.
func (c *Cursor) lostTouch() bool { return c.foreign > 0 && c.evidence&(paused|interrupted) != 0 }

// stepHeader tells the next goroutine from the first of another dump. A dump starts with the
// goroutine that was running, and only a dying runtime shows two that run.
func (c *Cursor) stepHeader(t *Token) Verdict {
	h := &t.Header
	again := h.ID == c.firstID && h.ID != 0
	switch {
	case c.form == FormFrames && !c.has(confirmed):
		return Next
	case c.stacks == 0 && (forms[c.form].runtime || !c.has(confirmed) || !h.Running()), c.has(repeating) && (c.foreign == 0 || !h.Running()):
	case c.form == FormLeaks && c.last == afterHeader:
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
	case c.has(paused), c.has(repeating):
		return true
	case forms[c.form].runtime:
		return c.has(verbose) || c.foreign > 1 || c.foreign > 0 && c.stacks == 1
	case c.form == FormRecovered && c.stacks <= 1, c.form == FormLeaks, c.form == FormLocks:
		return c.foreign > 0 // else the first stack was in the value of a panic that was raised again
	default:
		return c.has(firstRuns) || c.foreign > 0
	}
}

func (c *Cursor) takeRareLine(text string, t *Token) bool {
	t.Role, t.Text = RoleNote, text
	last := afterOther
	switch {
	case c.lostTouch():
		return false
	case isElision(text):
		t.Role = RoleElision
	case strings.HasPrefix(text, "[originating from goroutine "):
		t.Role = RoleAside
	case strings.HasPrefix(text, systemHeader):
		return c.beginSystemStack(t) == Part
	case isRegisterLine(text):
		c.evidence, t.Role = c.evidence|registers, RoleRegisters
	case hasAnyPrefix(text, runtimeNotes) || isHexDump(text):
		if startsAnother(text) {
			return false
		}
		if strings.HasPrefix(text, "goroutine running") {
			c.evidence |= confirmed
			if c.stacks == 1 { // its own thread may print it later
				c.firstID, c.evidence = 0, c.evidence&^firstRuns
			}
		}
	case strings.HasPrefix(text, "non-Go function"):
		c.takeCall(RoleCCall, "non-Go function", t)
		return true
	case strings.HasPrefix(text, "pc=0x") && c.afterC():
		last = afterCPosition
	case c.form == FormLocks && isLockHeading(text):
		c.phase, t.Role = inLockReport, RoleAside
	default:
		return c.takeOtherThread(text, t)
	}
	c.last = last
	return true
}

func (c *Cursor) afterC() bool { return c.last == afterCCall || c.last == afterCPosition }

// takeOtherThread takes what the other threads of a dying process print.
func (c *Cursor) takeOtherThread(text string, t *Token) bool {
	switch {
	case text == "-----" && (c.form == FormSignal || c.has(registers)):
		c.evidence, c.last, t.Role = c.evidence|repeating, afterDashes, RoleAside
		return true
	case c.last == afterDashes:
		return strings.HasPrefix(text, "SIGQUIT: quit") || hasAnyPrefix(text, signalDetails)
	default:
		// A fatal error is printed without a lock, so it may land in the middle of another thread's frame.
		midFrame := c.awaitsPosition() || c.last == afterHeader
		return forms[c.form].runtime && midFrame && c.foreign == 0 && !c.has(paused) && strings.HasPrefix(text, "fatal error: ")
	}
}

// stepDamaged tries the lenient readings, once it is clear that the line starts nothing.
func (c *Cursor) stepDamaged(text string, t *Token) Verdict {
	s, isStart := FindStart(text)
	if isStart && s.Form == FormStack && s.Offset > 0 && c.has(settled) && findHeader(text, &t.Header) >= 0 && !t.Header.Running() {
		return c.stepHeader(t) // glued to other output
	}
	if isStart || c.lostTouch() {
		return c.other(text, t)
	}
	if p, ok := parsePosition(text); ok && c.has(settled) && (p.hasOffset() || p.certain() && c.foreign == 0) {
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
	if c.isBareCall(text) {
		c.evidence |= bareCalls
		c.takeCall(RoleCall, text, t)
		return Part
	}
	if !c.has(confirmed) && c.foreign >= maxGap {
		return End
	}
	return c.other(text, t)
}

// isBareCall matches gccgo's functions, which have no arguments. Its closures are named "main.$nested1".
func (c *Cursor) isBareCall(text string) bool {
	return c.foreign == 0 && (c.stacks == 1 && c.last == afterHeader || c.has(bareCalls)) && isBareName(strings.ReplaceAll(text, "$", ""))
}

// isCSymbol matches a C frame's function line: a bare symbol, on top of a dying process's stack.
func (c *Cursor) isCSymbol(text string) bool {
	onTop := c.frames == 0 || c.last == afterCPosition
	return onTop && (c.has(verbose) || c.form == FormSignal) && c.foreign == 0 && isName(text) && !isTrailer(text)
}
