package traceback

import "strings"

// A library that raises a worker's panic again, as conc and singleflight do, prints the worker's
// stack into the new value. That stack is the one to blame. One that runs through no panic is
// only a part of the message.

// stepMarkedValue takes a line that is marked as a value, with which a stack may begin.
func (c *Cursor) stepMarkedValue(text, indent string, t *Token) Verdict {
	if parseWholeHeader(text, &t.Header) {
		c.beginGoroutine(t)
	} else if name, ok := parseCall(text); ok && !c.InFrames() && isQualified(name) && (name == stackPrinter || !strings.HasSuffix(text, "()")) {
		c.beginStack()
		c.takeCall(RoleCall, name, t)
	} else {
		return c.takeValue(text, indent, t)
	}
	c.phase, c.claim = inQuotedStack, byRuntime
	c.addWords(text, t)
	return Part
}

// stepQuotedStack reads the rest of a value that holds a stack:
//
//	{ call position | text } { nested panic | signal } header
func (c *Cursor) stepQuotedStack(text, indent string, t *Token) Verdict {
	marked := c.claim == byRuntime && c.isMarkedAsValue(indent)
	if !marked && parseWholeHeader(text, &t.Header) {
		// The runtime's own stack follows the value at once.
		if c.claim == byRuntime || c.foreign == 0 && t.Header.Running() {
			return c.leaveQuotedStack(t)
		}
		if c.foreign > 0 {
			return Next
		}
		return c.stepHeader(t)
	}
	blamed := c.runsThroughPanic()
	switch {
	case c.takeFrameLine(text, "", t):
	case strings.HasPrefix(text, "panic: ") && (c.last == afterRaisedValue || indent != ""):
		c.last, t.Role = afterOther, RoleNote
	case hasAnyPrefix(text, signalDetails):
		t.Role, t.Text = RoleSignal, text
	case !startsAnother(text) && c.noteRaised(text), marked:
		t.Role = RoleText
	default:
		return c.stepStack(text, indent, t)
	}
	switch {
	case !marked || blamed:
	case c.runsThroughPanic():
		t.say(Unquote, "")
	default:
		c.addWords(text, t)
	}
	return Part
}

// leaveQuotedStack moves past the header of the runtime's own stack.
func (c *Cursor) leaveQuotedStack(t *Token) Verdict {
	t.Replaces = AllStacks
	if c.runsThroughPanic() {
		t.Replaces = AllButFirst
	}
	c.stacks, c.claim = 0, byRuntime
	return c.beginGoroutine(t)
}
