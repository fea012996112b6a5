package traceback

import (
	"strings"

	"github.com/otel-gocrash/gocrash/internal/frames"
)

// A phase is a part of a dump. Each has a step function, with its production above it.
type phase uint8

const (
	idle phase = iota

	inPreamble
	inValue     // free text continues the message
	beforeStack // the message is complete

	inQuotedStack // a stack that was printed into a panic's value
	inStack       // as the runtime prints it
	inFrames      // in any other layout
	inReport      // a tool's text around such frames
	inRace
	inProfile
	done
)

// A lastLine is what the last line that was taken says of the next one.
type lastLine uint8

const (
	afterOther       lastLine = iota
	afterStart                // a further "panic:" would be nested
	afterRaisedValue          // it was marked as recovered, so a nested panic must follow
	afterCall                 // its position comes next
	afterC                    // a frame in C, so that a bare symbol may come next
	afterPosition             // in a library's stack, whose function may come next
	afterAddress              // gin's position, whose source may come next
	afterRegisters            // or what GOTRACEBACK=crash prints after them, to turn to another thread
	afterBreak                // a pause or a mention has come since: only a header takes the dump up again
)

// maxForeign is how many foreign lines in a row end a dump. It matters where no time passes, as in a file.
const maxForeign = 500

// A Cursor is a place in a dump. It is a small value: to ask what a line would be, step a copy.
// The zero Cursor stands before any dump.
type Cursor struct {
	// The place.
	phase      phase
	last       lastLine
	foreign    int          // lines in a row
	frames     int          // in the current stack
	decoration frames.Words // of its lines, if they are not the runtime's
	paused     bool
	verbose    bool // headers have "gp=", which only a dying runtime prints
	repeating  bool // after "-----"

	// The message.
	head         int    // the length of what stood before the start on its line
	earlierWords string // words from the lines before, which only a panic or a Fatal may take
	spoken       int    // its bytes so far
	patience     int    // what lines before the first stack may still cost

	evidence
	decision *Decision // nil until the lines are a dump
	joined   bool      // to an earlier printing, whose decision and message stand
}

// Kind returns the type of the dump, or "" while the lines are none.
func (c *Cursor) Kind() Kind {
	if c.decision == nil {
		return ""
	}
	return c.decision.Kind
}

// Confirmed reports whether the lines so far are a dump, even if nothing more comes.
func (c *Cursor) Confirmed() bool { return c.decision != nil }

// Settled reports whether a frame's position has confirmed the last start.
func (c *Cursor) Settled() bool { return c.Confirmed() && c.first.positions > 0 && c.InStack() }

// InStack reports whether a stack has begun since the last start.
func (c *Cursor) InStack() bool { return c.phase > beforeStack }

// InFrames reports whether the stack is in a layout that is not the runtime's.
func (c *Cursor) InFrames() bool { return c.first.loose && c.stacks == 0 }

// InTest reports whether the dump is a race in a test.
func (c *Cursor) InTest() bool { return c.form == FormRace && c.first.telltale == testRunner }

// ByRuntime reports whether the runtime has printed the dump, and no logger.
func (c *Cursor) ByRuntime() bool { return forms[c.form].runtime && c.Kind().Fatal() }

// Quote says that the start stands in a field of a logger's record, where Go's words alone are no death.
func (c *Cursor) Quote() {
	if !c.InStack() && c.form != FormLogFatal {
		c.claim, c.decision = noClaim, nil
	}
}

// Log says that the start stands behind a logger's header, which may be in the wrapper of the lines below it too.
func (c *Cursor) Log() {
	c.Quote()
	c.standing = behindWords
}

// Pause says that time has passed. Until the dump goes on, a line needs more to belong to it.
func (c *Cursor) Pause() {
	c.paused = true
	c.breakOff(c.foreign > 0)
	if c.phase == inValue && c.InFrames() {
		c.phase = inFrames // the runtime's stack has not come, so they were no value
	}
}

func (c *Cursor) breakOff(broken bool) {
	if broken && c.InStack() && c.last != afterCall {
		c.last = afterBreak
	}
}

// Detach makes the cursor keep no line of the caller's alive.
func (c *Cursor) Detach() {
	c.message, c.earlierWords = strings.Clone(c.message), strings.Clone(c.earlierWords)
}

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
	case inPreamble, inValue, beforeStack:
		v = c.stepMessage(text, indent, t)
	case inQuotedStack:
		v = c.stepQuotedStack(text, indent, t)
	case inStack:
		v = c.stepStack(text, indent, t)
	case inFrames:
		v = c.stepFrames(text, indent, t)
	case inReport:
		v = c.stepReport(text, t)
	case inRace:
		v = c.stepRace(text, t)
	case inProfile:
		v = c.stepProfile(text, t)
	case done:
		return End
	}
	switch {
	case v.Taken():
		c.foreign, c.paused = 0, false
		c.decide(t)
	case v == Foreign && c.phase != idle:
		c.foreign++
	}
	return v
}

// decide gives a token the dump's type, and the words that were waiting for it. What was a dump stays one.
func (c *Cursor) decide(t *Token) {
	if c.joined {
		t.mute()
	} else if d := classify(c.evidence); d.Kind != "" {
		c.decision = d
	}
	t.Decision = c.decision
	if c.earlierWords != "" && c.Confirmed() && c.Kind() != StackDump {
		t.say(NewMessage, c.earlierWords)
		c.message, c.earlierWords = clipped(c.earlierWords), ""
	}
}

// prove notes a line that only Go or its tools print.
func (c *Cursor) prove(shown bool) {
	if shown {
		c.claim = max(c.claim, certain)
	}
}

func (c *Cursor) stepBlank(t *Token) Verdict {
	t.Role, t.Decision = RoleBlank, c.decision
	if c.phase == idle || c.phase == done || c.foreign > 0 {
		return Foreign
	}
	if c.form == FormRecovered && c.phase == inValue {
		c.last = afterStart // gin's copy of the request ends here
	}
	return Part
}

// amidStacks reports whether the last line was one of a settled dump's stacks.
func (c *Cursor) amidStacks() bool {
	return c.phase == inStack && c.foreign == 0 && !c.paused && c.Settled()
}

// MaySkipFrames reports whether the next frames can change nothing but the cursor's place.
func (c *Cursor) MaySkipFrames() bool { return c.stacks > 1 && c.last != afterCall && c.amidStacks() }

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
	t.Decision, t.Wording, t.Replaces = c.decision, NoWords, NoStacks
	text, indent := trim(line)
	if text == "" {
		t.Role = RoleBlank
		return true
	}
	ok := c.stepCommon(text, indent, t) == Part
	if ok && c.stacks <= 2 {
		c.decide(t) // later stacks change nothing
	}
	return ok
}

// stepIdle reads the first line of a dump:
//
//	start | [words] header | [words] frames
func (c *Cursor) stepIdle(line string, t *Token) Verdict {
	s, isStart := FindStart(line)
	if isStart && forms[s.Form].next <= beforeStack {
		if at := findHeader(line, &t.Header); at >= 0 {
			c.enterBefore(line, at, t)
			return c.beginGoroutine(t)
		}
	}
	part, isFrame := frames.Line{}, false
	if !isStart || s.byLevel || strings.Contains(s.Message, ".go") || strings.Contains(s.Message, "runtime.") {
		part, isFrame = firstFrame(line)
	}
	switch {
	case isStart && s.Form == FormStack:
		c.enter(s, NoWords, t)
		return c.beginSystemStack(t)
	case isFrame && (!isStart || part.Start > 0 || s.byLevel):
		c.enterBefore(line, part.Start, t)
		text, _ := trim(line[part.Start:])
		return c.beginFrames(text, &part, t)
	case isStart:
		c.enter(s, NewMessage, t)
		return Part
	default:
		return Foreign
	}
}

// enterBefore enters the start that stands before line[at:], where a stack begins, or else a form with no words.
func (c *Cursor) enterBefore(line string, at int, t *Token) {
	head, _, _ := strings.Cut(line[:at], " [signal SIG")
	s, ok := FindStart(head)
	if !ok || s.byLevel || s.Soft && s.Message == "" {
		s = Start{Form: FormStack, Offset: at}
	}
	s.Message = CutLabel(s.Message)
	c.enter(s, NewMessage, t)
}

// other judges a line that the current phase does not expect.
func (c *Cursor) other(text string) Verdict {
	if s, ok := FindStart(text); ok && (!s.Soft || c.phase == inFrames && c.stacks == 0 || c.claim < certain && !c.Settled()) {
		return Next
	}
	if c.endsHeaderless(text) && IsMention(text) {
		return Next
	}
	if isTrailer(text) || c.foreign >= maxForeign || c.endsHeaderless(text) {
		return End
	}
	c.breakOff(c.paused || IsMention(text))
	return Foreign
}
