package grammar

import "strings"

func (c *Cursor) beginStack(p phase) {
	c.phase, c.frames = p, 0
	c.wantPosition, c.afterC, c.embedded = false, false, false
}

// beginGoroutine moves past the header in t.
func (c *Cursor) beginGoroutine(t *Token) Verdict {
	if c.stacks == 0 || c.embedded {
		c.firstID, c.firstRunning = t.Header.ID, t.Header.Running()
	}
	c.stacks++
	c.verbose = c.verbose || t.Header.Verbose
	c.confirmed = c.confirmed || c.form != FormStack && c.form != FormMention && (c.wrapped || c.form != FormPanic)
	c.beginStack(inStack)
	t.Role = RoleHeader
	if c.repeating {
		t.Role = RoleAside
	}
	return Part
}

func (c *Cursor) beginSystemStack(t *Token) Verdict {
	c.confirmed = c.confirmed || c.form == FormFatalError || c.form == FormSignal
	c.beginStack(inStack)
	t.Role = RoleSystem
	return Part
}

func (c *Cursor) takeCall(role Role, name string, t *Token) {
	if c.stacks <= 1 && role == RoleCall {
		c.sawPanic = c.sawPanic || IsPanicFrame(name, "")
		c.embedded = c.embedded || c.frames == 0 && c.form == FormPanic && c.wrapped && IsStackPrinter(name)
	}
	c.frames++
	c.wantPosition, c.afterC = true, role == RoleCCall
	t.Role, t.Text, t.Args = role, name, ""
}

func (c *Cursor) takePosition(p position, t *Token) {
	t.Role, t.File, t.Line, t.InC = RolePosition, p.file, p.line, p.inC()
	if !c.wantPosition {
		t.Role = RoleNote // its call is lost
	}
	c.wantPosition, c.afterC = false, p.inC()
	// With no header, only a panic's own stack makes a line that speaks of one a dump.
	if c.stacks > 0 || (c.form != FormMention || c.sawPanic) && (p.inSource() || p.hasOffset()) {
		c.confirmed, c.settled = true, true
	}
}

func (c *Cursor) stepStack(text, indent string, t *Token) Verdict {
	if verdict, ok := c.stepCommon(text, indent, t); ok {
		return verdict
	}
	if c.takeRareLine(text, indent, t) {
		return Part
	}
	return c.stepDamaged(text, t)
}

// stepCommon reads positions, calls, headers and creators.
func (c *Cursor) stepCommon(text, indent string, t *Token) (_ Verdict, ok bool) {
	if c.wantPosition {
		if p, ok := parsePosition(text); ok {
			c.takePosition(p, t)
			return Part, true
		}
	}
	// A name without a package is likely a frame only in the midst of frames.
	if name, ok := parseCall(text); ok && (isQualified(name) || c.foreign == 0 && !c.wantPosition && indent == "") {
		c.takeCall(RoleCall, name, t)
		t.Args = text[len(name)+1 : len(text)-1]
		return Part, true
	}
	if parseHeader(text, &t.Header) && (t.Header.End > 0 || c.foreign == 0 && c.settled) {
		return c.stepHeader(t), true
	}
	if name, ok := parseCreator(text); ok {
		c.takeCall(RoleCreator, name, t)
		t.Parent = ParentOf(text[len("created by ")+len(name):])
		return Part, true
	}
	return Foreign, false
}

// stepHeader tells the next goroutine from the first of another dump. A dump starts with the
// goroutine that was running, and only a dying runtime shows two that run.
func (c *Cursor) stepHeader(t *Token) Verdict {
	h := &t.Header
	if c.stacks == 0 || c.repeating || c.embedded {
		return c.beginGoroutine(t)
	}
	again := h.ID == c.firstID && h.ID != 0
	if again && c.form == FormLogFatal && c.foreign == 0 {
		// klog prints the caller's stack, and then all stacks.
		c.stacks = 0
		return c.beginGoroutine(t)
	}
	if again || h.Running() && !h.Verbose && c.endedBeforeRunning() {
		return Next
	}
	return c.beginGoroutine(t)
}

func (c *Cursor) endedBeforeRunning() bool {
	if c.fromRuntime() {
		return c.verbose || c.foreign > 1 || c.foreign > 0 && c.stacks == 1
	}
	if c.form == FormRecovered && c.stacks == 1 {
		return c.foreign > 0 // else the first stack was in the value of a panic that was raised again
	}
	return c.firstRunning || c.foreign > 0
}

func (c *Cursor) takeRareLine(text, indent string, t *Token) bool {
	t.Role, t.Text = RoleNote, text
	switch {
	case isElision(text):
		t.Role = RoleElision
	case strings.HasPrefix(text, "[originating from goroutine "):
		t.Role = RoleAside
	case strings.HasPrefix(text, systemHeader):
		c.beginSystemStack(t)
	case isRegisterLine(text):
		c.registers, t.Role = true, RoleRegisters
	case hasAnyPrefix(text, runtimeNotes) || isHexDump(text):
		if startsAnother(text) {
			return false
		}
		c.confirmed = c.confirmed || strings.HasPrefix(text, "goroutine running")
	case strings.HasPrefix(text, "non-Go function"):
		c.takeCall(RoleCCall, "non-Go function", t)
		return true
	case strings.HasPrefix(text, "pc=0x") && c.afterC:
		c.wantPosition = false
		return true
	default:
		return c.takeRepeat(text, t) || c.takeAfterEmbedded(text, indent, t)
	}
	c.wantPosition = false
	return true
}

// takeRepeat takes the lines with which GOTRACEBACK=crash introduces each further thread.
func (c *Cursor) takeRepeat(text string, t *Token) bool {
	switch {
	case text == "-----" && (c.form == FormSignal || c.registers):
		c.repeating, c.frames = true, -1
		t.Role = RoleAside
		return true
	case c.repeating && c.frames < 0:
		return strings.HasPrefix(text, "SIGQUIT: quit") || hasAnyPrefix(text, signalDetails)
	default:
		// A second thread reports the same fault in the middle of the first one's frame.
		return c.form == FormFatalError && c.wantPosition && text == "fatal error: "+c.message
	}
}

// takeAfterEmbedded takes the rest of a panic's value that held a stack.
func (c *Cursor) takeAfterEmbedded(text, indent string, t *Token) bool {
	if !c.embedded {
		return false
	}
	if _, marked := CutRecovered(text); marked {
		c.recovered = true
		return true
	}
	if strings.HasPrefix(text, "panic: ") && (c.recovered || indent != "") {
		c.recovered = false
		return true
	}
	t.Role = RoleSignal
	return hasAnyPrefix(text, signalDetails)
}

// stepDamaged tries the lenient readings, once it is clear that the line starts nothing.
func (c *Cursor) stepDamaged(text string, t *Token) Verdict {
	s, isStart := FindStart(text)
	if isStart && s.Form == FormStack && s.Offset > 0 && c.settled && findHeader(text, &t.Header) >= 0 && !t.Header.Running() {
		return c.stepHeader(t) // glued to other output
	}
	if isStart && s.Form != FormMention {
		return c.other(text, t)
	}
	if p, ok := parsePosition(text); ok && p.certain() && c.settled {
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
	if !c.confirmed && c.foreign >= maxReprintGap {
		return End
	}
	return c.other(text, t)
}

// isCSymbol matches a C frame's function line: a bare symbol, on top of a dying process's stack.
func (c *Cursor) isCSymbol(text string) bool {
	onTop := c.frames == 0 || c.afterC
	return onTop && (c.verbose || c.form == FormSignal) && c.foreign == 0 && !c.wantPosition && isName(text) && !isTrailer(text)
}

// stepBareStack reads zap's names and positions, and stacks of positions only.
func (c *Cursor) stepBareStack(text, indent string, t *Token) Verdict {
	if rest, marked := strings.CutPrefix(text, culpritArrow); marked {
		text, _ = trim(rest)
		c.sawPanic = true
	}
	if p, ok := parsePosition(text); ok && (c.wantPosition || p.certain()) {
		return c.takeBarePosition(p, t)
	}
	if isBareName(text) && !c.wantSource {
		c.takeCall(RoleCall, text, t)
		return Part
	}
	// gin follows each position with "function: source".
	if name, _ := cutWord(text); c.wantSource && strings.HasSuffix(name, ":") && c.foreign == 0 &&
		(indent != "" || (c.frames == 1 || c.sourceLines) && !startsAnother(text)) {
		c.wantSource, c.sourceLines, t.Role = false, true, RoleText
		return Part
	}
	if parseHeader(text, &t.Header) && t.Header.End > 0 && !c.settled {
		return c.beginGoroutine(t) // what looked like a frame was the end of the message
	}
	if v := c.other(text, t); v != Foreign || c.confirmed {
		return v
	}
	return End
}

func (c *Cursor) takeBarePosition(p position, t *Token) Verdict {
	t.Role, t.Text, t.File, t.Line, t.InC = RolePosition, "", p.file, p.line, false
	if !c.wantPosition {
		t.Role = RoleFrame
		c.frames++
		c.sawPanic = c.sawPanic || IsPanicFrame("", p.file)
	}
	c.wantPosition, c.wantSource = false, p.hasPC()
	if p.inSource() && (c.sawPanic || c.form == FormLogFatal || c.form == FormRecovered) {
		c.confirmed, c.settled = true, true
	}
	return Part
}
