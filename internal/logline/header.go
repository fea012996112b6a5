package logline

import (
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/ascii"
)

// This file reads what loggers put around a message.

// KlogHeaderLength measures `F0614 07:44:09.122604    5120 agent.go:118] `, whatever its first letter.
func KlogHeaderLength(text string) int {
	if text == "" || !ascii.HasShape(text[1:], "#### ##:##:##") {
		return 0
	}
	end := strings.IndexByte(text[:min(len(text), 256)], ']')
	if end < 1 || !ascii.IsDigit(text[end-1]) {
		return 0
	}
	return min(end+2, len(text))
}

var recordHeads = []string{"time=", "ts=", "t=", "level=", "lvl="}

func startsLogfmt(text string) bool {
	return slices.ContainsFunc(recordHeads, func(head string) bool { return strings.HasPrefix(text, head) })
}

// StartsRecord reports whether text begins as the records of klog and of structured loggers do.
func StartsRecord(text string) bool {
	return KlogHeaderLength(text) > 0 || startsLogfmt(text) || strings.HasPrefix(text, `{"`)
}

// IsLogLine reports whether text looks like a logger's record, and so is no part of a message.
func IsLogLine(text string) bool {
	first, rest := ascii.CutWord(text)
	if isTime(first) || markedLevel(first) != LevelNone || KlogHeaderLength(text) > 0 || startsLogfmt(text) {
		return true
	}
	if strings.HasPrefix(text, `{"`) {
		return strings.Contains(text, `"level"`) || strings.Contains(text, `"msg"`) || strings.Contains(text, `"time`)
	}
	second, third := ascii.CutWord(rest)
	return isTime(second) || isTime(third) || strings.Contains(text, " level=")
}

// Said is what one line says.
type Said struct {
	Text  string // without a logger's time, level and caller
	Level Level
	// Logged says that the line is a logger's record, and so continues no other line.
	Logged bool
}

const maxHeaderWords = 10

// ReadHeader reads a line of plain text, which may still have a platform's prefix.
func ReadHeader(line string) Said {
	text := trim(line)
	said := Said{Text: text, Logged: IsLogLine(text)}
	if n := KlogHeaderLength(text); n > 0 {
		said.Text, said.Level = text[n:], letterLevels[text[0]]
		return said
	}
	// The header ends with the caller, or else the level, or else the time.
	for left, rest := maxHeaderWords, text; left > 0 && rest != ""; left-- {
		from := rest
		var word string
		word, rest = ascii.CutWord(from)
		level := levelAt(from, word)
		switch {
		case isPosition(strings.Trim(word, "[]:")):
			said.Text = rest
			return said
		case left > 2 && level != LevelNone:
			rest = afterBracket(word, rest)
			said.Text, said.Level, left = rest, level, 3 // a logger's name may stand before the caller
		case tagOf(word).PID > 0 && len(from) < len(said.Text): // after the host's name
			said.Text, left = rest, maxHeaderWords
		case isAlarm(word):
			return said
		case isTime(word) && !ascii.HasShape(word, "##:##:##"):
			said.Text, left = rest, maxHeaderWords // after a platform's header, the logger's own begins
		case isTime(word) && (left > 2 || len(from) == len(said.Text)):
			said.Text = rest
		}
	}
	return said
}

// isAlarm matches a word that belongs to the message, whatever follows it.
func isAlarm(word string) bool {
	lower := strings.ToLower(word)
	return strings.Contains(lower, "panic") || strings.Contains(lower, "fatal") || strings.HasPrefix(word, "SIG") && strings.HasSuffix(word, ":")
}

// isPosition matches "shop/main.go:9", and the "???:1" of a logger that found no caller.
func isPosition(word string) bool {
	colon := strings.LastIndexByte(word, ':')
	file := word[:max(colon, 0)]
	inSource := strings.HasSuffix(file, ".go") || strings.HasSuffix(file, ".s") || strings.HasSuffix(file, ".c") || strings.HasSuffix(file, "?")
	return inSource && ascii.All(word[colon+1:], ascii.IsDigit) && file[0] != '{' && !strings.Contains(file, `"`)
}

// isLevelOrCaller reports whether word, given the text before it, is a level, klog's level and date, or a part of a Go caller.
func isLevelOrCaller(before, word string) bool {
	isKlogDate := len(word) == len("E0102") && ascii.HasShape(word[1:], "####") && LevelOf(word[:1]) != LevelNone
	return isKlogDate || LevelOf(word) != LevelNone || strings.HasSuffix(word, ".go") || strings.HasSuffix(before, ".go:")
}

// levelAt reads the level that word, with which text begins, may be.
func levelAt(text, word string) Level {
	if len(word) > 1 && strings.HasPrefix(strings.TrimPrefix(text[len(word):], " "), "\t") && LevelOf(word) != LevelNone {
		return LevelOf(word)
	}
	if strings.HasSuffix(word, ":") {
		return LevelNone
	}
	return markedLevel(word)
}

// afterBracket drops from rest the end of a bracket that word leaves open, as in "[WARN ]".
func afterBracket(word, rest string) string {
	if next, after := ascii.CutWord(rest); word[0] == '[' && !strings.Contains(word, "]") && strings.HasSuffix(next, "]") {
		return after
	}
	return rest
}
