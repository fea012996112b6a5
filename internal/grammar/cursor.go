// Package grammar knows what Go prints when it crashes: the shapes of the lines, and the order
// in which they come. It keeps nothing of a dump but its place in it.
package grammar

import "strings"

// A Verdict says what a line is to the dump at hand.
type Verdict uint8

// The verdicts.
const (
	Foreign Verdict = iota // not part of the dump, which may go on
	Part                   // part of the dump
	Last                   // part of the dump, and its end
	End                    // not part of the dump, which is over or was a false start
	Next                   // the start of another dump
)

// A Role says what a line adds to its dump.
type Role uint8

// The roles. The comments name the fields of Token that each one sets.
const (
	RoleBlank     Role = iota
	RoleText           // free text that says nothing we keep
	RoleMessage        // Text: one more line of the message
	RoleNote           // a line of Go's own that says nothing we keep
	RoleStart          // Start: the first line, or a further start within the dump
	RoleReprint        // Start: the same death is printed again
	RoleSignal         // Text: a line about the signal
	RoleTest           // Text: the name of a running test
	RoleHeader         // Header
	RoleSystem         // "runtime stack:"
	RoleCall           // Text, Args: a function, and what stands between its parentheses
	RoleCCall          // Text: a C function
	RoleCreator        // Text, Parent: the function with the go statement, and its goroutine
	RolePosition       // File, Line, InC: of the last call or creator
	RoleFrame          // Text, File, Line: a whole frame on one line
	RoleElision        // frames were left out
	RoleAside          // the frames that follow belong to no live goroutine, or are repeats
	RoleRegisters      // Text
	RoleAccess         // Text: the heading of one side of a race
	RoleOrigin         // Header.ID: the heading of a racing goroutine's "created at"
	RoleGroup          // Line: the number of goroutines in a profile's group
)

// A Token is a line that has been read. Its strings point into that line.
type Token struct {
	Role   Role
	Text   string
	Args   string
	Parent uint64
	File   string
	Line   int
	InC    bool
	Header Header
	Start  Start
}

// Distinctive reports whether the line has a shape that only a Go dump has.
func (t *Token) Distinctive() bool { return t.Role > RoleMessage }

type phase uint8

const (
	idle phase = iota
	inPreamble
	inMessage
	inTests
	inStack
	inBareStack // a stack without header and arguments, as loggers print it
	inRace
	inProfile
	done
)

// maxForeign is how many foreign lines in a row end a dump. It matters where no time passes, as in a file.
const maxForeign = 500

// A Cursor is a place in a dump. It is a small value: to ask what a line would be, step a copy.
// The zero Cursor stands before any dump.
type Cursor struct {
	phase     phase
	form      Form
	confirmed bool // this is a dump, even if nothing more comes
	settled   bool // a frame's position has been read since the last start
	foreign   int  // foreign lines in a row

	// The start.
	message   string // to know a second printing by
	wrapped   bool
	patience  int  // what lines before the first stack may still cost
	multiline bool // free text continues the message
	nestable  bool // a "panic:" line here would be a nested panic
	recovered bool // the last value was marked as recovered, so a nested panic must follow
	inRequest bool // inside gin's copy of the request

	// The stacks.
	stacks       int
	firstID      uint64
	firstRunning bool
	verbose      bool
	frames       int  // in the current stack
	wantPosition bool // the last line was a call
	afterC       bool // the last frame was C's
	wantSource   bool // the last line was one of gin's positions
	sourceLines  bool // gin's source lines stand between the positions
	embedded     bool // the current stack was printed into a panic's value
	registers    bool // some have been read
	repeating    bool // after "-----"
	sawPanic     bool
}

// Confirmed reports whether the lines so far are a dump, even if nothing more comes.
func (c *Cursor) Confirmed() bool { return c.confirmed }

// Settled reports whether a stack has confirmed the last start.
func (c *Cursor) Settled() bool { return c.settled }

// InStack reports whether a stack has begun since the last start.
func (c *Cursor) InStack() bool { return c.phase > inTests }

// InBareStack reports whether the current stack has no arguments, so that a library printed it.
func (c *Cursor) InBareStack() bool { return c.phase == inBareStack }

// Doubt takes back the confirmation that a start's words alone gave.
func (c *Cursor) Doubt() { c.confirmed = false }

// Begin places the cursor after a start that was found elsewhere, such as in a structured record.
// A start of FormStack still has to be stepped.
func (c *Cursor) Begin(s Start) {
	*c = Cursor{}
	c.enter(s)
}

// Step reads one line, without its wrapper, into t. After End and Next the cursor has not moved.
func (c *Cursor) Step(line string, t *Token) Verdict {
	text, indent := trim(line)
	if text == "" {
		t.Role = RoleBlank
		if c.phase == idle || c.phase == done || c.foreign > 0 {
			return Foreign
		}
		c.inRequest = false
		return Part
	}
	var v Verdict
	switch c.phase {
	case idle:
		return c.stepIdle(line, t)
	case inPreamble, inMessage, inTests:
		v = c.stepMessage(text, indent, t)
	case inStack:
		v = c.stepStack(text, indent, t)
	case inBareStack:
		v = c.stepBareStack(text, indent, t)
	case inRace:
		v = c.stepRace(text, t)
	case inProfile:
		v = c.stepProfile(text, t)
	case done:
		return End
	}
	switch v {
	case Part:
		c.foreign = 0
	case Last:
		c.phase = done
	case Foreign:
		c.foreign++
	case End, Next:
	}
	return v
}

// SkipFrame moves the cursor as a call, or else its position, would. It serves a caller who knows
// the line already. It reports false, and does nothing, where the line needs a closer look.
func (c *Cursor) SkipFrame(call bool) bool {
	if c.phase != inStack || c.stacks < 2 || !c.settled || c.wantPosition == call {
		return false
	}
	c.wantPosition, c.afterC, c.foreign = call, false, 0
	c.frames++
	return true
}

// StepInStack is Step for the common lines amid a dump's stacks: it reports whether line is one,
// and does not move if it is not.
func (c *Cursor) StepInStack(line string, t *Token) bool {
	if c.phase != inStack || !c.settled || c.foreign > 0 {
		return false
	}
	text, indent := trim(line)
	if text == "" {
		t.Role = RoleBlank
		return true
	}
	verdict, ok := c.stepCommon(text, indent, t)
	return ok && verdict == Part
}

func (c *Cursor) stepIdle(line string, t *Token) Verdict {
	s, ok := FindStart(line)
	if !ok {
		return Foreign
	}
	c.Begin(s)
	t.Role, t.Start = RoleStart, s
	// A header may stand at the end of the line that holds the message.
	if at := findHeader(line, &t.Header); at >= 0 && (s.Form == FormStack || c.phase == inMessage) {
		lead, _ := FindStart(line[:at])
		if lead.Form == FormNone {
			lead = s
		}
		c.Begin(lead)
		t.Start = lead
		return c.beginGoroutine(t)
	}
	if s.Form == FormStack {
		return c.beginSystemStack(t)
	}
	return Part
}

// other judges a line that the current phase does not expect.
func (c *Cursor) other(text string, t *Token) Verdict {
	if s, ok := FindStart(text); ok {
		if c.IsReprint(s) {
			*c = Cursor{confirmed: true}
			c.enter(s)
			t.Role, t.Start = RoleReprint, s
			return Part
		}
		if !s.Soft || c.phase == inBareStack || !c.confirmed {
			return Next
		}
	}
	if isTrailer(text) || c.foreign >= maxForeign {
		return End
	}
	return Foreign
}

// maxReprintGap is how many foreign lines may part two printings of one death.
const maxReprintGap = 3

// IsReprint reports whether s prints the death of the current dump again.
func (c *Cursor) IsReprint(s Start) bool {
	switch {
	case !c.confirmed || c.foreign > maxReprintGap:
		return false
	case s.Form == FormRecovered && !s.Soft:
		// A server recovers the panic that zap has logged.
		return c.loggedBeforePanic() && s.Message != "" && strings.HasPrefix(c.message, s.Message)
	case !s.Wrapped:
		return false
	case c.form == FormLogFatal:
		// glog ends the process with a signal.
		return s.Form == FormSignal && strings.HasPrefix(s.Message, "SIGABRT") && c.stacks > 0
	case s.Form != FormPanic || c.form == FormPanic && c.wrapped:
		return false
	default:
		return c.wasLogged(s.Message)
	}
}

// wasLogged reports whether the dump is a logger's report of the panic with this value.
func (c *Cursor) wasLogged(value string) bool {
	value, raisedAgain := CutRecovered(value)
	// The logged message may go on with an error, and the value with a suffix that is not known yet.
	logged, _, _ := strings.Cut(c.message, ": ")
	same := value != "" && strings.Contains(c.message, value) || logged != "" && strings.HasPrefix(value, logged+" ")
	if c.sawPanic {
		// A handler logged the panic and raised it again.
		return raisedAgain && (same || c.form == FormStack) && c.form != FormSignal && c.form != FormFatalError
	}
	return c.loggedBeforePanic() && same
}

// loggedBeforePanic reports whether the dump is zap's: it logs the message, and only then panics with it.
func (c *Cursor) loggedBeforePanic() bool {
	return c.form == FormRecovered && c.phase == inBareStack && !c.sawPanic
}
