package traceback

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/otel-gocrash/gocrash/internal/ascii"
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
	case c.form == FormPanic:
		if head.Level == logline.LevelFatal {
			c.level = head.Level
		}
		// logrus logs the message, and panics with its entry. Others panic with the message, but without its error.
		if said := nearest(before); said.Level == logline.LevelPanic && (isPointer(c.message) || addsReason(said.Text, c.message)) {
			t.say(NewMessage, said.Text)
		}
	case c.form == FormSignal && strings.HasPrefix(c.message, "SIGABRT"):
		if reason := abortReason(before); reason != "" {
			t.say(NewMessage, reason+"\n"+t.Words)
		}
	case c.form == FormRecord:
		return c.takeWords(logline.Said{Text: c.message, Level: c.level}, before, t)
	case c.head == wholeLine && head.Text != "":
		c.message = clipped(head.Text)
		t.say(NewMessage, head.Text)
	case c.form == FormStack:
		return c.takeWords(head, before, t)
	case c.form == FormRecovered && c.message == "" && c.phase != inValue:
		t.say(NewMessage, wordsIn(head, before).text)
	}
	return t.Words
}

// abortWords are what C's libraries print before they abort, in lower case.
var abortWords = []string{"assert", "free(): ", "double free", "malloc(): ", "corrupted ", "what(): ", "stack smashing"}

// abortReason finds those words. The library's own last lines may follow them, and other threads' records.
func abortReason(before iter.Seq[logline.Said]) string {
	lines := 0
	for said := range before {
		if said.Text != "" {
			lines++
		}
		if lines > maxPlainLines {
			break
		}
		isComplaint := !said.Logged || said.Level >= logline.LevelError && lines == 1
		if isComplaint && containsAny(strings.ToLower(said.Text), abortWords) {
			return said.Text
		}
	}
	return ""
}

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

// words are what goes with a stack.
type words struct {
	text  string
	level logline.Level
	// distance counts the lines between them and the stack. A logger's record counts for maxGap.
	distance int
}

// takeWords gives words to a stack whose start has none. Those that speak of no panic may be
// another line's, so they wait until the stack has shown a panic or a Fatal.
func (c *Cursor) takeWords(head logline.Said, before iter.Seq[logline.Said], t *Token) string {
	found := wordsIn(head, before)
	if found.level >= logline.LevelPanic {
		c.form = Logged(logline.Said{Level: found.level}).Form
	}
	c.level, c.earlierWords = found.level, found.text
	if found.distance < maxGap && announcesPanic(found.text, found.level) {
		c.claim, c.message = max(c.claim, announced), clipped(found.text)
	}
	if found.distance == 0 && IsMention(found.text) {
		t.say(NewMessage, found.text)
	}
	c.decide(t)
	return found.text
}

// wordsIn picks a stack's words from the head of its first line, and the lines before.
func wordsIn(head logline.Said, before iter.Seq[logline.Said]) words {
	own := words{text: CutLabel(head.Text), level: head.Level}
	if own.text == "" {
		above := wordsAbove(before)
		above.level = cmp.Or(above.level, head.Level)
		return above
	}
	if !HoldsRuntimeError(own.text) {
		// A handler may log the value first, and then the stack with words of its own.
		if above := nearest(before); HoldsRuntimeError(above.Text) && !above.Level.Routine() {
			own.text = above.Text + "\n" + own.text
		}
	}
	return own
}

// linesAbove returns the lines that may be a stack's words, the nearest first.
func linesAbove(before iter.Seq[logline.Said]) (lines []logline.Said) {
	records := 0
	for said := range before {
		said.Text = CutLabel(said.Text)
		if said.Text == "" || IsStackLine(said.Text) && !said.Logged && len(lines) > 0 {
			continue
		}
		// "Time: 2026-01-02 15:04:05 UTC" has the header of a record, and nothing more.
		said.Logged = said.Logged && (said.Level != logline.LevelNone || strings.ContainsFunc(said.Text, unicode.IsLower))
		// A busy log may part a stack from its report, which would count a second time.
		if records < maxRecords && len(lines) < maxPlainLines || MayReportPanic(said.Text) {
			lines = append(lines, said)
		}
		if said.Logged {
			records++
		}
	}
	return lines
}

// messageStart returns the index of the message's first line, or -1. That is a mention, or else the
// nearest record if it complains, or else the nearest line.
func messageStart(lines []logline.Said, record int) int {
	first := slices.IndexFunc(lines, func(s logline.Said) bool { return IsMention(s.Text) || HoldsRuntimeError(s.Text) })
	switch {
	case first > 0 && lines[first].Level.Routine(), first < 0:
		first = 0
		if record > 0 && lines[record].Level > logline.LevelInfo {
			first = record
		}
		if len(lines) == 0 || lines[first].Level.Routine() {
			return -1
		}
	case first+1 < len(lines) && !lines[first].Logged && strings.HasSuffix(lines[first+1].Text, ":"):
		first++ // "Caught panic:", with the value below it
	}
	return first
}

func wordsAbove(before iter.Seq[logline.Said]) words {
	lines := linesAbove(before)
	record := slices.IndexFunc(lines, func(s logline.Said) bool { return s.Logged })
	first := messageStart(lines, record)
	if first < 0 {
		return words{}
	}
	found := words{text: lines[first].Text, distance: first}
	switch {
	case record >= 0 && record < first:
		found.distance += maxGap
		if lines[record].Level == logline.LevelError {
			found.level = logline.LevelError // the stack may be that record's
		}
	case first == 0 || first == record:
		found.level = lines[first].Level
	}
	if strings.HasSuffix(found.text, ":") || first == record && !HoldsRuntimeError(found.text) {
		for i := first - 1; i >= 0 && !lines[i].Logged; i-- {
			found.text, found.distance = found.text+"\n"+lines[i].Text, found.distance-1
		}
	}
	return found
}

// stackWords name a stack, and labelWords may stand beside one in a label.
var (
	stackWords = []string{"stack", "trace", "stacktrace", "traceback", "backtrace", "callstack"}
	labelWords = []string{"full", "goroutine", "call", "panic", "error", "attached", "the", "is", "of", "dump", "follows", "debug", "begin", "recovered", "function", "file"}
)

// isLabel matches a line such as "Full stack trace:", which only announces a stack.
func isLabel(text string) bool {
	const maxLabel = 256
	if len(text) > maxLabel {
		return false
	}
	named := false
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return r < 'a' || 'z' < r && r < 0x80 }) {
		if slices.Contains(stackWords, word) || word == "line" && !ascii.IsDigit(text[len(text)-1]) { // a table's heading
			named = true
		} else if !slices.Contains(labelWords, word) {
			return false
		}
	}
	return named
}

// CutLabel drops the label that announces a stack from the end of text: `, stack trace:` or ` stack=`.
func CutLabel(line string) string {
	whole, _ := trim(line)
	text := strings.TrimSuffix(strings.TrimSuffix(whole, " ["), " {")
	if at := labelAt(text); at >= 0 {
		text = strings.TrimRight(text[:at], " \t,;.|-_")
	}
	if isLabel(whole) || !strings.ContainsFunc(text, isWordRune) {
		return ""
	}
	return text
}

// labelAt returns where the label begins with which text ends, or -1. The decoration of a first frame may follow it.
func labelAt(text string) int {
	const maxLabel, maxDecoration = 64, 2
	at, after := -1, 0 // words
	for end := len(text); end > max(0, len(text)-maxLabel) && after <= maxDecoration; {
		end = strings.LastIndexFunc(text[:end], isLetterRune) + 1
		start := strings.LastIndexFunc(text[:end], func(r rune) bool { return !isLetterRune(r) }) + 1
		word, rest := strings.ToLower(text[start:end]), strings.TrimPrefix(text[end:], `"`)
		endsLabel := strings.HasPrefix(rest, ":") || strings.HasPrefix(rest, "=")
		switch {
		case slices.Contains(stackWords, word) && (endsLabel || at >= 0):
			at = start
		case at >= 0:
			return at
		case !endsLabel && len(word) > len("from"):
			return -1
		default:
			after++
		}
		end = start
	}
	return at
}

func isLetterRune(r rune) bool { return r < 0x80 && ascii.IsLetter(byte(r)) }
