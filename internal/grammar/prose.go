package grammar

import (
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/scan"
)

// This file tells Go's own words from a program's, a logger's and a person's.

// levels are the words by which loggers grade a message.
var levels = map[string]bool{
	"trace": true, "debug": true, "dbg": true, "info": true, "inf": true, "notice": true,
	"warn": true, "warning": true, "wrn": true, "error": true, "err": true, "erro": true,
	"crit": true, "critical": true, "dpanic": true, "panic": true, "fatal": true,
	"default": true, // Google Cloud's, for a line that has none
}

// IsLevel reports whether word is a log level, in any case.
func IsLevel(word string) bool {
	var lower [8]byte
	if len(word) > len(lower) {
		return false
	}
	for i := range len(word) {
		lower[i] = word[i] | 0x20
	}
	return levels[string(lower[:len(word)])]
}

// isLevelMark matches "INFO" and "[warn]", but not "error", which may start a sentence.
func isLevelMark(word string) bool {
	bare := strings.Trim(word, "[]<>:")
	return IsLevel(bare) && (word[0] == '[' || span(bare, isUpper) == len(bare))
}

// klogHeaderLength measures `F0614 07:44:09.122604    5120 agent.go:118] `, whatever its first letter.
func klogHeaderLength(text string) int {
	if text == "" || !hasShape(text[1:], "#### ##:##:##") {
		return 0
	}
	end := strings.IndexByte(text[:min(len(text), 256)], ']')
	if end < 0 || !isDigit(text[end-1]) {
		return 0
	}
	return min(end+2, len(text))
}

var (
	timeShapes  = []string{"####-##-##", "####/##/##", "##:##:##", "##/##/##"}
	recordHeads = []string{"time=", "ts=", "t=", "level=", "lvl="}
)

func isTime(word string) bool {
	word = strings.TrimPrefix(word, "[")
	for _, shape := range timeShapes {
		if hasShape(word, shape) {
			return true
		}
	}
	return false
}

// StartsRecord reports whether text begins as the records of klog and of structured loggers do.
func StartsRecord(text string) bool {
	return klogHeaderLength(text) > 0 || hasAnyPrefix(text, recordHeads) || strings.HasPrefix(text, `{"`)
}

// isLogLine reports whether text looks like a logger's record, and so is no part of a message.
func isLogLine(text string) bool {
	first, rest := cutWord(text)
	if isTime(first) || isLevelMark(first) || klogHeaderLength(text) > 0 || hasAnyPrefix(text, recordHeads) {
		return true
	}
	if strings.HasPrefix(text, `{"`) {
		return strings.Contains(text, `"level"`) || strings.Contains(text, `"msg"`) || strings.Contains(text, `"time`)
	}
	second, third := cutWord(rest)
	return isTime(second) || isTime(third) || strings.Contains(text, " level=")
}

// LogMessage returns text without a logger's time, level and caller.
func LogMessage(text string) string {
	text, _ = trim(text)
	if n := klogHeaderLength(text); n > 0 {
		return text[n:]
	}
	// The header ends with the caller, or else the level, or else the time.
	message := text
	for left, rest := maxHeaderWords, text; left > 0; left-- {
		from := rest
		var word string
		if word, rest = cutWord(rest); rest == "" {
			break
		}
		switch p, ok := parsePosition(strings.Trim(word, "[]:")); {
		case ok && p.inSource():
			return rest
		case left > 2 && (isLevelMark(word) && !strings.HasSuffix(word, ":") || isTabbedLevel(from, word)):
			rest = afterBracket(word, rest)
			message, left = rest, 3 // a logger's name may stand before the caller
		case scan.Index(word) >= 0:
			return message
		case left > 2 && isTime(word):
			message = rest
		}
	}
	return message
}

const maxHeaderWords = 10

// afterBracket drops from rest the end of a bracket that word leaves open, as in "[WARN ]".
func afterBracket(word, rest string) string {
	if next, after := cutWord(rest); word[0] == '[' && !strings.Contains(word, "]") && strings.HasSuffix(next, "]") {
		return after
	}
	return rest
}

func isTabbedLevel(text, word string) bool { return IsLevel(word) && text[len(word)] == '\t' }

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

// maxWrapper is the length of the longest prefix that a platform is believed to add.
const maxWrapper = 512

// isWrapper reports whether what stands before a start looks like a platform's prefix: not
// indentation, a quotation, a comment, a sentence, or the header of a logger that is still alive.
func isWrapper(prefix string, before Form) bool {
	if prefix == "" {
		return true
	}
	text, _ := trim(prefix)
	if text == "" || len(text) > maxWrapper || strings.ContainsAny(text, "`'") || strings.Count(text, `"`)%2 == 1 {
		return false
	}
	// The standard log package writes a date with slashes, and programs add a word of their own.
	if isCommentMark(text) || hasShape(text, "####/##/## ##:") && !strings.Contains(text, "]") {
		return false
	}
	var (
		last     string
		sentence bool
	)
	plainWords, sinceTime := 0, -1 // at the end of the text so far
	for rest := text; rest != ""; {
		if klogHeaderLength(rest) > 0 {
			return false
		}
		last, rest = cutWord(rest)
		if plainWords++; !isPlainWord(last) {
			plainWords = 0
		}
		if isTime(last) {
			sinceTime = 0
		} else if sinceTime >= 0 {
			sinceTime++
		}
		// Before the time, a CI system may name its job and step in any words.
		if sentence = sinceTime != 0 && (sentence || plainWords > 2); isLoggerWord(last) {
			return false
		}
	}
	// No sentence runs on into klog's header, so any tag will do before it.
	return !sentence && (before == FormLogFatal && isTag(text) || endsWrapper(last, plainWords, sinceTime))
}

// isTag matches text that is more than words, and opens no quotation or field.
func isTag(text string) bool {
	return strings.ContainsAny(text, "0123456789") && strings.IndexByte(`"=(,`, text[len(text)-1]) < 0
}

// wrapperEnds are the words with which platforms name a stream, or end a time.
var wrapperEnds = []string{"F", "stderr", "stdout", "ERR", "OUT", "AM", "PM", "UTC"}

// endsWrapper judges a prefix's last word, given how many plain words end the prefix and how many
// words follow its time (-1 if it has none).
func endsWrapper(last string, plainWords, sinceTime int) bool {
	switch {
	case slices.Contains(wrapperEnds, last):
		return true
	case plainWords == 0:
		// A compiler's "a.c:1:10:" is none.
		return strings.IndexByte(`"=(,.:`, last[len(last)-1]) < 0 || strings.HasSuffix(last, "]:") || strings.HasSuffix(last, "):") ||
			strings.HasSuffix(last, ":") && sinceTime >= 0
	default:
		// A tag, as in syslog's "TIME HOST TAG:", and not the first words of a message.
		tag, tagged := strings.CutSuffix(last, ":")
		return tagged && !IsLevel(tag) && (sinceTime == 2 || plainWords == 1 && sinceTime > 0)
	}
}

func isPlainWord(word string) bool {
	word = strings.TrimRight(word, ":,")
	return word != "" && span(word, isLetter) == len(word)
}

func isCommentMark(text string) bool {
	word, _ := cutWord(text)
	return word == "//" || word == "#" || word == "*" || word == "-" || word == "+" || word == ">"
}

// isLoggerWord matches what a program's own logger puts before a panic that it reports. Hosts that
// relay another process's output do so at a low level, or name the stream "ERR".
func isLoggerWord(word string) bool {
	level := strings.ToLower(strings.Trim(word, "[]<>:"))
	relayed := word == "ERR" || level == "info" || level == "debug" || level == "trace" || level == "default"
	return isLevelMark(word) && !relayed || strings.Contains(word, ".go:") || strings.HasPrefix(word, "level=")
}

// endsPhrase reports whether rest, the text after one of Go's messages, starts no further words.
// A wrapper's suffix or the message's numbers may follow.
func endsPhrase(rest string) bool {
	if rest, _ = trim(rest[:min(len(rest), nearby)]); rest == "" {
		return true
	}
	word, _ := cutWord(rest)
	return strings.IndexByte("\"'`.,;)?", rest[0]) < 0 && (!isLetter(rest[0]) || strings.Contains(word, "="))
}
