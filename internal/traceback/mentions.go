package traceback

import (
	"strings"

	"github.com/otel-gocrash/gocrash/internal/scan"
)

// A mention is a line that speaks of a panic, or holds the value of one, and starts nothing.

// IsMention reports whether text is or holds a mention.
func IsMention(text string) bool {
	for at := scan.Index(text); at >= 0; at = scan.Next(text, at+1) {
		if isRuntimeError(text, at) || strings.EqualFold(text[at:min(len(text), at+len("panic"))], "panic") && speaksOfPanic(text, at) {
			return true
		}
	}
	return false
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
	if at > 0 && (isLetter(line[at-1]) || strings.IndexByte("./_-*", line[at-1]) >= 0) {
		return false
	}
	rest := line[at+len("panic"):]
	letters := span(rest, isLetter)
	switch strings.ToLower(rest[:letters]) {
	case "", "ked", "king", "ed":
	default:
		return false
	}
	if rest = rest[letters:]; rest == "" {
		return true
	}
	call := rest[0] == '(' && (len(rest) == 1 || startsArguments(rest[1:]))
	extension := rest[0] == '.' && len(rest) > 1 && isLetter(rest[1])
	return !call && !extension && !isDigit(rest[0]) && strings.IndexByte("_-/+", rest[0]) < 0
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
	OtherWord    Word = iota
	PanicInProse      // at most a mention
	FatalInProse      // no start at all
)

// WordAt tells, without looking at the table of starts, the common uses of "panic" and "fatal"
// in sentences. It works on text that is still wrapped, and errs towards OtherWord.
func WordAt(text string, at int) Word {
	if at == 0 || text[at-1] != ' ' && text[at-1] != '"' {
		if isRuntimeError(text, at) {
			return PanicInProse
		}
		return OtherWord
	}
	// After one space comes a word, so this is neither a level nor "panic:".
	word, rest := text[at:min(len(text), at+len("panic "))], text[min(len(text), at+len("panic ")):]
	switch {
	case rest == "" || !isWordRune(rune(rest[0])):
		return OtherWord
	case word == "fatal " && !strings.HasPrefix(rest, "error:"):
		return FatalInProse
	case word == "panic " && !strings.HasPrefix(rest, "serving ") && !strings.HasSuffix(text[:at], "Observed a ") &&
		!isGinLine(text, at):
		return PanicInProse
	default:
		return OtherWord
	}
}

func isGinLine(text string, at int) bool {
	return isDigit(text[max(0, at-2)]) && strings.Contains(text[max(0, at-nearby):at], "[Recovery]")
}
