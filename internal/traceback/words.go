package traceback

import (
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/logline"
)

// The stack says that there is a dump. This file finds the words that go with it.

const (
	// maxPlainLines is how many lines above a stack, since the last logger's record, may be its message.
	maxPlainLines = 8
	// maxRecords is how many of a logger's records are searched for a mention.
	maxRecords = 3
)

const wholeLine = math.MaxInt

// Head returns what a logger may have written of the first line that the cursor took: all that stands before Go's words.
func (c *Cursor) Head(line string) string { return line[:min(len(line), c.head)] }

// LookBack completes the message after the first line of a dump, whose token t is. head is what
// [Cursor.Head] says, and before yields the source's earlier lines, the nearest first.
// It returns the words that it found.
func (c *Cursor) LookBack(t *Token, head logline.Said, before iter.Seq[logline.Said]) string {
	switch {
	case c.form == FormPanic && isPointer(c.message):
		// logrus logs the message, and panics with its entry.
		if said := nearest(before); said.Level == logline.LevelPanic {
			t.say(NewMessage, said.Text)
		}
	case c.form == FormSignal && strings.HasPrefix(c.message, "SIGABRT"):
		if said := nearest(before); !said.Logged && containsAny(said.Text, abortWords) {
			t.say(NewMessage, said.Text+"\n"+t.Words)
		}
	case c.form == FormRecord:
		return c.takeWords(logline.Said{Text: c.message}, before, t)
	case c.head == wholeLine && head.Text != "":
		c.message = clipped(head.Text)
		t.say(NewMessage, head.Text)
	case c.form == FormStack || c.form == FormFrames:
		return c.takeWords(head, before, t)
	case c.form == FormRecovered && c.message == "" && c.phase != inValue:
		t.say(NewMessage, wordsIn(head, before).Text)
	}
	return t.Words
}

// abortWords are what C's libraries print before they abort.
var abortWords = []string{"ssertion", "free(): ", "double free", "malloc(): ", "corrupted ", "what(): ", "stack smashing"}

// isPointer matches `(*logrus.Entry) 0xc0001d4310`.
func isPointer(value string) bool {
	return strings.HasPrefix(value, "(*") && strings.Contains(value, ") 0x")
}

func nearest(before iter.Seq[logline.Said]) logline.Said {
	for said := range before {
		if said.Text != "" {
			return said
		}
	}
	return logline.Said{}
}

// takeWords gives words to a stack whose start has none. Those that speak of no panic may be
// another line's, so they wait until the stack has shown a panic or a Fatal.
func (c *Cursor) takeWords(head logline.Said, before iter.Seq[logline.Said], t *Token) string {
	found := wordsIn(head, before)
	if found.Level >= logline.LevelPanic && c.form != FormRecord {
		c.form = Logged(found).Form
		c.note(confirmed|settled, c.has(positioned))
	}
	c.note(complaint, found.Level == logline.LevelError)
	c.note(announced, IsMention(found.Text))
	c.note(faulted, strings.Contains(found.Text, runtimeError))
	if c.hearsay = found.Text; c.has(announced) && found.Logged {
		t.say(NewMessage, found.Text)
	}
	c.decide(t)
	return found.Text
}

// wordsIn picks a stack's words from the head of its first line, and the lines before.
// The result's Logged says that they stand right before the stack.
func wordsIn(head logline.Said, before iter.Seq[logline.Said]) logline.Said {
	head.Text, head.Logged = CutLabel(head.Text), true
	if head.Text == "" {
		return wordsAbove(before)
	}
	if !HoldsRuntimeError(head.Text) {
		// A handler may log the value first, and then the stack with words of its own.
		if above := nearest(before); HoldsRuntimeError(above.Text) && !above.Level.Routine() {
			head.Text = above.Text + "\n" + head.Text
		}
	}
	return head
}

// linesAbove returns the lines that may be a stack's words, the nearest first.
func linesAbove(before iter.Seq[logline.Said]) (lines []logline.Said) {
	records := 0
	for said := range before {
		if said.Text = CutLabel(said.Text); said.Text == "" || IsFrame(said.Text) && !said.Logged && len(lines) > 0 {
			continue
		}
		if lines = append(lines, said); said.Logged {
			records++
		}
		if records == maxRecords || len(lines) == maxPlainLines {
			break
		}
	}
	return lines
}

func wordsAbove(before iter.Seq[logline.Said]) logline.Said {
	lines := linesAbove(before)
	// A mention, or else a logger's complaint, is the first line of the message. Else the nearest line is.
	record := slices.IndexFunc(lines, func(s logline.Said) bool { return s.Logged })
	first := slices.IndexFunc(lines, func(s logline.Said) bool { return IsMention(s.Text) || HoldsRuntimeError(s.Text) })
	switch {
	case first > 0 && lines[first].Level.Routine(), first < 0:
		first = 0
		if record > 0 && lines[record].Level > logline.LevelInfo {
			first = record
		}
		if len(lines) == 0 || lines[first].Level.Routine() {
			return logline.Said{}
		}
	case first+1 < len(lines) && !lines[first].Logged && strings.HasSuffix(lines[first+1].Text, ":"):
		first++ // "Caught panic:", with the value below it
	}
	found := lines[first]
	found.Logged = first == 0
	if first > 0 && first != record {
		found.Level = logline.LevelNone
	}
	if strings.HasSuffix(found.Text, ":") || first == record && !HoldsRuntimeError(found.Text) {
		for i := first - 1; i >= 0 && !lines[i].Logged; i-- {
			found.Text, found.Logged = found.Text+"\n"+lines[i].Text, i == 0
		}
	}
	return found
}

// stackWords name a stack, and labelWords may stand beside one in a label.
var (
	stackWords = []string{"stack", "trace", "stacktrace", "traceback", "backtrace", "callstack"}
	labelWords = []string{"full", "goroutine", "call", "panic", "error", "attached", "the", "is", "of", "dump", "follows", "debug", "begin", "recovered"}
)

// isLabel matches a line such as "Full stack trace:", which only announces a stack.
func isLabel(text string) bool {
	const maxLabel = 48
	if len(text) > maxLabel {
		return false
	}
	named := false
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return r < 'a' || 'z' < r && r < 0x80 }) {
		if slices.Contains(stackWords, word) {
			named = true
		} else if !slices.Contains(labelWords, word) {
			return false
		}
	}
	return named
}

// CutLabel drops the label that announces a stack from the end of text: `, stack trace:` or ` stack=`.
func CutLabel(text string) string {
	if text, _ = trim(text); isLabel(text) || !strings.ContainsFunc(text, isWordRune) {
		return ""
	}
	rest := strings.TrimRight(text, `"<[ `)
	if !strings.HasSuffix(rest, ":") && !strings.HasSuffix(rest, "=") {
		return text
	}
	for rest = rest[:len(rest)-1]; ; text = rest {
		at := strings.LastIndexFunc(rest, func(r rune) bool { return !isWordRune(r) }) + 1
		if !slices.Contains(stackWords, strings.ToLower(rest[at:])) {
			return text
		}
		rest = strings.TrimRight(rest[:at], " \t,;.|-_")
	}
}
