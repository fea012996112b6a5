package traceback

import (
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/ascii"
	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/scan"
)

// A mention is a line that speaks of a panic or a recovery, or holds the value of one, and starts nothing.
// It announces one if it says that it has happened. It reports one if it also has the runtime's own message.

// IsMention reports whether text is or holds a mention.
func IsMention(text string) bool {
	return atAnyAnchor(text, func(at int) bool { return isRuntimeError(text, at) || speaksOfPanic(text, at) || announcesAt(text, at) })
}

func atAnyAnchor(text string, holds func(at int) bool) bool {
	for at := range scan.All(text) {
		if holds(at) {
			return true
		}
	}
	return false
}

// announcesPanic reports whether the words of a stack show that it is a panic's.
func announcesPanic(text string, level logline.Level) bool {
	return HoldsRuntimeError(text) || !level.Routine() && announces(text)
}

func announces(text string) bool {
	return atAnyAnchor(text, func(at int) bool { return announcesAt(text, at) })
}

var (
	// denials stand shortly before a panic that has not happened.
	denials = []string{"no", "not", "without", "avoid", "prevent", "would"}
	// sequels follow "panic" where it is the event, and not the first half of "panic mode".
	sequels = []string{"in", "after", "while", "during", "when", "caught", "stack"}
)

// announcesAt judges the word that has an anchor at text[at:].
func announcesAt(text string, at int) bool {
	start, end := at, at+ascii.Span(text[at:min(len(text), at+nearby)], ascii.IsLetter)
	if start > 0 && text[start-1]|0x20 == 'r' {
		start--
	}
	word, rest := text[start:end], text[end:min(len(text), end+nearby)]
	isPanic := speaksOfPanic(text, at)
	if !isPanic && (!ascii.HasPrefixFold(word, "recover") || isInName(text, start)) || isCountOfNone(rest) {
		return false
	}
	before := strings.Fields(strings.ToLower(text[max(0, start-nearby):start]))
	before = before[max(0, len(before)-2):]
	if slices.ContainsFunc(before, func(word string) bool { return slices.Contains(denials, word) }) {
		return false
	}
	next, endsPhrase := nextWord(rest)
	switch {
	case isPanic:
		return endsPhrase || len(word) > len("panic") || word == "PANIC" || isSequel(rest) || slices.Contains(before, "from")
	case strings.EqualFold(word, "recovered"), strings.EqualFold(word, "recovering"):
		return endsPhrase || next == "from" || next == "in"
	default:
		// "[Recovery]" and "recover:", but not "failed to recover:".
		last := strings.TrimRight(text[:start], " ")
		return (endsPhrase || next == "from") && (last == "" || !ascii.IsLower(last[len(last)-1]))
	}
}

// isSequel judges the words after "panic". It matches "recovery: boom" and "recover err: boom", but not "recovery enabled".
func isSequel(rest string) bool {
	next, _ := nextWord(rest)
	if next != "recover" && next != "recovery" {
		return strings.HasSuffix(next, "ed") || slices.Contains(sequels, next)
	}
	rest = strings.TrimPrefix(rest, " ")[len(next):]
	next, endsPhrase := nextWord(rest)
	word, _ := ascii.CutWord(strings.TrimPrefix(rest, " "))
	return endsPhrase || next == "from" || next == "in" || strings.IndexAny(word, ":=") == len(next)
}

// nextWord returns the word that follows one, in small letters, and whether a phrase ends before it.
func nextWord(rest string) (next string, endsPhrase bool) {
	next, _ = ascii.CutWord(strings.TrimPrefix(rest, " "))
	endsPhrase = rest == "." || next == "" || !isWordRune(rune(next[0])) && rest[0] != '(' && rest[0] != '.' && rest[0] != '`'
	return strings.ToLower(next[:ascii.Span(next, ascii.IsLetter)]), endsPhrase
}

func isInName(text string, start int) bool {
	return start > 0 && (ascii.IsLetter(text[start-1]) || strings.IndexByte("./_-*", text[start-1]) >= 0)
}

// isCountOfNone matches the rest of "panic recovered: 0" and "panic=false", but not of "panic after 0 tests".
func isCountOfNone(rest string) bool {
	rest = strings.TrimPrefix(rest, " ")
	rest = rest[ascii.Span(rest, ascii.IsLetter):]
	marks := rest[:ascii.Span(rest, func(c byte) bool { return c == '"' || c == ':' || c == '=' || c == ' ' })]
	rest = rest[len(marks):]
	value := rest[:ascii.Span(rest, func(c byte) bool { return ascii.IsDigit(c) || ascii.IsLetter(c) })]
	countsOther := marks == " " && strings.HasPrefix(rest, "0 ")
	return value == "0" && !countsOther || value == "false" || value == "null"
}

// MayReportPanic is a quick test that every line passes of which [ReportsPanic] is true.
func MayReportPanic(line string) bool {
	return atAnyAnchor(line, func(at int) bool { return mayReportAt(line, at) }) && runtimeMessageIn(line) != ""
}

// ReportsPanic reports whether a program says in line that it caught a panic of the runtime's, which needs no stack.
func ReportsPanic(line string) bool {
	if !MayReportPanic(line) {
		return false
	}
	read := logline.Read(line)
	before, _, _ := strings.Cut(strings.ToLower(read.Text), strings.ToLower(runtimeMessageIn(read.Text)))
	recovers := strings.Contains(before, "recover")
	switch {
	case strings.Contains(before, "// "), strings.Contains(before, "`"):
		return false // it is source code
	case read.Level == logline.LevelFatal && read.ByGo:
		return false // it is a death without a stack, like any other such record
	case read.Logged && (!strings.HasPrefix(strings.TrimSpace(read.Text), "{") || len(read.Fields) > 0):
		return recovers || !read.Level.Routine()
	default:
		// Without a logger's header, it must read as a handler prints it, and not as a sentence that quotes Go.
		isPrinted := strings.HasSuffix(strings.TrimSuffix(before, " "), ":") || len(strings.Fields(before)) <= maxGap
		isPlain := before != "" && (ascii.IsLetter(before[0]) || before[0] == '[') && !strings.ContainsAny(before, `"'(`)
		return isPrinted && isPlain && (recovers || strings.Contains(before, "panicked") || strings.HasPrefix(strings.TrimPrefix(before, "["), "panic"))
	}
}

// mayReportAt is laxer than announcesAt, because the runtime's message leaves little doubt.
func mayReportAt(text string, at int) bool {
	return speaksOfPanic(text, at) || ascii.HasPrefixFold(text[at:], "ecover") && at > 0 && !isInName(text, at-1)
}

// runtimeMessageIn returns the value of a panic of the runtime's that text holds, or "".
func runtimeMessageIn(text string) string {
	hasError := strings.Contains(text, "runtime error")
	for _, known := range runtimePanics {
		if !hasError && known[0] == 'r' {
			continue
		}
		if at := strings.Index(text, known); at >= 0 && known != testTimeout {
			details := text[at+len(known):]
			if end := strings.IndexAny(details, "\"\n\t,:;()"); end >= 0 {
				details = details[:end]
			}
			value, _ := CutRecovered(text[at : at+len(known)+len(details)])
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// HoldsRuntimeError reports whether text holds a value with which only the runtime panics.
func HoldsRuntimeError(text string) bool {
	for _, known := range runtimePanics {
		if !strings.HasPrefix(known, runtimeError) && strings.Contains(text, known) {
			return true
		}
	}
	return strings.Contains(text, runtimeError)
}

// speaksOfPanic reports whether the "panic" at line[at:] is a word, not a piece of a name or a path.
func speaksOfPanic(line string, at int) bool {
	if !ascii.HasPrefixFold(line[at:], "panic") || isInName(line, at) {
		return false
	}
	rest := line[at+len("panic"):]
	letters := ascii.Span(rest, ascii.IsLetter)
	switch strings.ToLower(rest[:letters]) {
	case "", "ked", "king", "ed":
	default:
		return false
	}
	rest = rest[letters:]
	if rest == "" {
		return true
	}
	call := rest[0] == '(' && (len(rest) == 1 || startsArguments(rest[1:]))
	extension := rest[0] == '.' && len(rest) > 1 && ascii.IsLetter(rest[1])
	return !call && !extension && !ascii.IsDigit(rest[0]) && strings.IndexByte("_-/+", rest[0]) < 0
}

// A handler may log the value of a panic without that word. The anchor stands this far into it.
const runtimeError, runtimeErrorAnchor = "runtime error: ", len("ru")

func isRuntimeError(line string, anchor int) bool {
	return anchor >= runtimeErrorAnchor && strings.HasPrefix(line[anchor-runtimeErrorAnchor:], runtimeError)
}

// A Word says how an anchor is used.
type Word uint8

// The uses of an anchor.
const (
	OtherWord Word = iota
	InMention      // at most a mention
	InProse        // no start at all
)

// WordAt tells, without looking at the table of starts, the common uses of "panic" and "fatal"
// in sentences. It works on text that is still wrapped, and errs towards OtherWord.
func WordAt(text string, at int) Word {
	if text[at]|0x20 == 'e' && ascii.HasPrefixFold(text[at:], "ecover") {
		return recoveryAt(text, at)
	}
	if at == 0 || text[at-1] != ' ' && text[at-1] != '"' {
		if isRuntimeError(text, at) {
			return InMention
		}
		return OtherWord
	}
	// After one space comes a word, so this is neither a level nor "panic:".
	word, rest := text[at:min(len(text), at+len("panic "))], text[min(len(text), at+len("panic ")):]
	switch {
	case rest == "" || !isWordRune(rune(rest[0])):
		return OtherWord
	case word == "fatal " && !strings.HasPrefix(rest, "error:"):
		return InProse
	case word != "panic " || strings.HasPrefix(rest, "serving ") || strings.HasSuffix(text[:at], "Observed a ") || isGinLine(text, at):
		return OtherWord
	case isCountOfNone(text[at+len("panic") : min(len(text), at+nearby)]), !mayBeWhole(text):
		return InMention
	default:
		return OtherWord
	}
}

// recoveryAt is WordAt for the anchor in "recover".
func recoveryAt(text string, at int) Word {
	switch {
	case isCountOfNone(text[at:min(len(text), at+nearby)]):
		return InProse
	case mayReportAt(text, at) && mayBeWhole(text), strings.ContainsAny(text[max(0, at-len("\\u001b[0;31mr")):at], "\x1b\\#"):
		return OtherWord
	case announcesAt(text, at):
		return InMention
	default:
		return InProse
	}
}

// mayBeWhole reports whether the record of a mention may hold the runtime's message or a stack too.
func mayBeWhole(text string) bool {
	const maxSearched = 1024
	return len(text) > maxSearched || strings.Count(text, ".go") > 1 || strings.Contains(text, "main.") && strings.Contains(text, "runtime.") || HoldsRuntimeError(text)
}

func isGinLine(text string, at int) bool {
	return ascii.IsDigit(text[max(0, at-2)]) && strings.Contains(text[max(0, at-nearby):at], "[Recovery]")
}
