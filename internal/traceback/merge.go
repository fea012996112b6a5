package traceback

import (
	"cmp"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/logline"
)

const (
	// maxGap is how many foreign lines may part two stacks of one error, or two printings of one death.
	maxGap = 3
	// maxValueGap is how many may part two printings that have the same value. Deferred calls run between them, and may log.
	maxValueGap = 20
)

// A Meeting is what a log shows of two printings of one source, besides their text.
type Meeting struct {
	Gap    int  // the source's lines between them
	Across bool // they are on its two outputs, which are read in any order
	AtOnce bool // their lines name one process at one moment
}

// A Relation says what a printing is to the one before it.
type Relation uint8

// The relations. All but the first make one dump of the two.
const (
	Apart     Relation = iota
	Completes          // the first has only words, and the second is their stack
	Replaces           // the second is the better account
	Adds               // the first keeps its type, its message and its first stack
	Repeats            // the second says nothing new, so its lines pass
)

// Merge decides whether two printings are one death. Without evidence they are two.
func Merge(first, second *Cursor, m Meeting) Relation {
	m.Gap = max(m.Gap, first.foreign)
	switch {
	case !first.Confirmed() || m.Gap > maxValueGap:
		return Apart
	case first.awaitsStack(second, m):
		return Completes
	case first.abortsBy(second, m):
		return Adds
	case first.paused:
		return Apart
	case first.diesWith(second, m):
		return Adds
	case first.foretells(second, m), first.isRecoveredBy(second, m), first.isOnlyWordsOf(second):
		return Replaces
	case m.Across && second.foretells(first, m), second.isOnlyWordsOf(first), second.isRecordsStack(first, m):
		return Repeats
	default:
		return Apart
	}
}

// awaitsStack: a start whose prefix differs from its stack's, or a handler that logs the value and then the stack.
func (c *Cursor) awaitsStack(stack *Cursor, m Meeting) bool {
	if c.hasStack() || !stack.Confirmed() || forms[stack.form].runtime || m.Across || c.paused {
		return false
	}
	if c.isOnlyWords() {
		// A busy log may part a report from the stack that its handler prints.
		isHandlers := stack.first.printer && stack.claim == noClaim
		return (isHandlers || m.Gap <= maxGap && stack.Kind() == RecoveredPanic) && (forms[stack.form].neutral || stack.message == "") && runtimeMessageIn(stack.words()) == ""
	}
	return m.Gap <= maxGap && stack.words() == "" && stack.Kind() == StackDump && (stack.first.running || c.form != FormPanic)
}

// abortsBy: glog ends the process with a signal.
func (c *Cursor) abortsBy(signal *Cursor, m Meeting) bool {
	isAbort := signal.form == FormSignal && signal.standing == ownLine && strings.HasPrefix(signal.message, "SIGABRT")
	return c.Kind() == LogFatal && !c.joined && c.stacks > 0 && isAbort && m.Gap <= maxGap && !m.Across
}

// diesWith: two threads that fail together print one after the other. So does a process that is restarted at once.
func (c *Cursor) diesWith(other *Cursor, m Meeting) bool {
	return m.AtOnce && m.Gap == 0 && c.ByRuntime() && other.ByRuntime() && c.stacks > 0 && other.stacks > 0 && c.first.id != other.first.id
}

// foretells: a program logs a panic with a stack, and the runtime then prints it.
func (c *Cursor) foretells(death *Cursor, m Meeting) bool {
	if death.form != FormPanic || death.standing != ownLine || !death.isRuntimesPanic() || !c.Confirmed() || c.Kind().Fatal() {
		return false
	}
	value, _ := CutRecovered(death.message)
	isNear := m.Gap <= maxGap
	switch {
	case c.logsBeforePanic():
		return c.tellsOf(value)
	case c.stacks == 1 && death.stacks > 0 && c.first.id == death.first.id && !c.runsThroughPanic():
		return isNear && !m.Across && c.first.running // a logger's Panic prints its caller's stack first
	default:
		// A handler raised it again. Its words need not hold the value.
		return death.raised && c.Kind() == RecoveredPanic && (c.tellsOf(value) || forms[c.form].neutral && isNear)
	}
}

// isRecoveredBy: a server recovers the panic that a logger has written. Any later, it is another request's.
func (c *Cursor) isRecoveredBy(server *Cursor, m Meeting) bool {
	isNext := c.logsBeforePanic() && m.Gap <= maxGap || c.form != FormRecovered && m.Gap == 0
	isServers := server.form == FormRecovered && server.level == 0 && server.message != ""
	return c.Kind() == RecoveredPanic && isServers && isNext && strings.Contains(c.message, server.message)
}

// isOnlyWordsOf: a line reports the value of a panic whose stack stands nearby.
func (c *Cursor) isOnlyWordsOf(other *Cursor) bool {
	ours, theirs := runtimeMessageIn(c.message), runtimeMessageIn(other.words())
	isSame := theirs != "" && (strings.HasPrefix(ours, theirs) || strings.HasPrefix(theirs, ours))
	return c.isOnlyWords() && other.Confirmed() && !other.isOnlyWords() && isSame
}

// isRecordsStack: a console logger, or the handler, prints a stack below a record that has the same panic's stack.
func (c *Cursor) isRecordsStack(record *Cursor, m Meeting) bool {
	// Below a stack in the message, the logger's first frames count as foreign lines.
	isNext := c.form == FormStack && c.words() == "" && !m.Across && (m.Gap == 0 || record.first.printer && m.Gap <= maxPlainLines)
	isOfPanic := record.Kind() == RecoveredPanic || record.Kind() == LogFatal && record.runsThroughPanic()
	isLoggers := c.stacks == 0 && c.Kind() == RecoveredPanic
	isHandlers := c.first.printer && record.InFrames() && record.words() != ""
	return isNext && isOfPanic && (isLoggers || isHandlers)
}

func (c *Cursor) words() string { return cmp.Or(c.earlierWords, c.message) }

// tellsOf reports whether the dump's words are a logger's report of a panic with this value.
func (c *Cursor) tellsOf(value string) bool {
	// The logged message may go on with an error, and the value with a suffix that is not known yet.
	logged, _, _ := strings.Cut(c.message, ": ")
	return value != "" && strings.Contains(c.words(), value) || logged != "" && strings.HasPrefix(value, logged+" ")
}

// logsBeforePanic reports whether the dump is zap's: it logs the message, and only then panics with it.
func (c *Cursor) logsBeforePanic() bool {
	return c.form == FormRecovered && c.level == logline.LevelPanic && c.first.loose && !c.runsThroughPanic()
}

// Join makes the cursor go on in the dump of first. It amends the tokens that it has given so far.
func (c *Cursor) Join(first *Cursor, as Relation, tokens ...*Token) {
	switch as {
	case Completes:
		c.opening, c.earlierWords = first.opening, ""
		if c.claim == certain {
			c.claim = byRuntime
		}
	case Adds:
		c.decision, c.joined = first.decision, true
		if first.Kind() == LogFatal {
			tokens[0].Replaces = AllButFirst // the signal prints every goroutine again
		}
	default:
		tokens[0].Replaces = AllStacks
		if forms[c.form].runtime {
			c.claim = max(c.claim, certain)
		}
		if first.logsBeforePanic() && addsReason(first.message, c.message) {
			tokens[0].say(NewMessage, first.message)
		}
	}
	for _, t := range tokens {
		c.decide(t)
		if as == Completes {
			t.Wording = NoWords
		}
	}
}

// addsReason reports whether a logger's words are a panic's value, and then the error that the value lacks.
func addsReason(logged, value string) bool {
	return value != "" && strings.HasPrefix(logged, value+": ")
}
