package grammar

import (
	"strings"

	"github.com/otel-gocrash/gocrash/internal/scan"
)

// This file reads what loggers put around a message.

// A Level is how a logger grades a message.
type Level uint8

// The levels.
const (
	LevelNone Level = iota
	LevelInfo       // and all below it
	LevelWarn
	LevelError
	LevelPanic
	LevelFatal
)

// levels has the names of the levels, and the short ones of console formats.
var levels = map[string]Level{
	"trace": LevelInfo, "debug": LevelInfo, "debu": LevelInfo, "dbg": LevelInfo, "info": LevelInfo, "inf": LevelInfo, "notice": LevelInfo,
	"default": LevelInfo, // Google Cloud's, for a line that has none
	"warn":    LevelWarn, "warning": LevelWarn, "wrn": LevelWarn,
	"error": LevelError, "erro": LevelError, "eror": LevelError, "err": LevelError, "crit": LevelError, "critical": LevelError, "dpanic": LevelError,
	"panic": LevelPanic, "pani": LevelPanic, "pnc": LevelPanic,
	"fatal": LevelFatal, "fata": LevelFatal, "ftl": LevelFatal,
}

// letterLevels are klog's and beego's.
var letterLevels = map[byte]Level{'D': LevelInfo, 'I': LevelInfo, 'W': LevelWarn, 'E': LevelError, 'C': LevelError, 'F': LevelFatal}

// LevelOf reads a level's name, in any case, or its capital letter.
func LevelOf(word string) Level {
	var lower [8]byte
	if len(word) == 1 {
		return letterLevels[word[0]]
	}
	if len(word) > len(lower) {
		return LevelNone
	}
	for i := range len(word) {
		lower[i] = word[i] | 0x20
	}
	return levels[string(lower[:len(word)])]
}

// markedLevel reads "INFO", "[warn]" and logrus's "ERRO[0012]", but not "error" or "I", which may start a sentence.
func markedLevel(word string) Level {
	bare, _, _ := strings.Cut(strings.Trim(word, "[]<>:"), "[")
	if bare == "" || word[0] != '[' && (len(bare) == 1 || span(bare, isUpper) < len(bare)) {
		return LevelNone
	}
	return LevelOf(bare)
}

// deadlyLevel reads the "panic" or "fatal" at line[at:], if it stands there as a level.
func deadlyLevel(line string, at int) Level {
	word := line[at:min(len(line), at+len("panic"))]
	before, after := line[:at], line[at+len(word):]
	alone := (before == "" || before[at-1] <= ' ' || before[at-1] == '[') && after != "" && (after[0] <= ' ' || after[0] == ']')
	// zap's console format may have the level in lower case, between tabs or the spaces that replaced them.
	column := strings.HasPrefix(after, "\t") || strings.HasPrefix(after, "  ")
	if level := LevelOf(word); level >= LevelPanic && (alone && (isUpper(word[1]) || column) || strings.HasSuffix(before, "level=")) {
		return level
	}
	return LevelNone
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
	timeShapes  = []string{"####-##-##", "####/##/##", "##:##:##", "##/##/##", "##-##|##:", "#:##AM", "#:##PM", "##:##AM", "##:##PM"}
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

// IsLogLine reports whether text looks like a logger's record, and so is no part of a message.
func IsLogLine(text string) bool {
	first, rest := cutWord(text)
	if isTime(first) || markedLevel(first) != LevelNone || klogHeaderLength(text) > 0 || hasAnyPrefix(text, recordHeads) {
		return true
	}
	if strings.HasPrefix(text, `{"`) {
		return strings.Contains(text, `"level"`) || strings.Contains(text, `"msg"`) || strings.Contains(text, `"time`)
	}
	second, third := cutWord(rest)
	return isTime(second) || isTime(third) || strings.Contains(text, " level=")
}

// Said is what one line says.
type Said struct {
	Text  string // without a logger's time, level and caller
	Level Level
	// Logged says that the line is a logger's record, and so continues no other line.
	Logged bool
}

// LogMessage returns text without a logger's time, level and caller.
func LogMessage(text string) string { return ReadLog(text).Text }

const maxHeaderWords = 10

// ReadLog reads a line of plain text.
func ReadLog(line string) Said {
	text, _ := trim(line)
	said := Said{Text: text, Logged: IsLogLine(text)}
	if n := klogHeaderLength(text); n > 0 {
		said.Text, said.Level = text[n:], letterLevels[text[0]]
		return said
	}
	// The header ends with the caller, or else the level, or else the time.
	for left, rest := maxHeaderWords, text; left > 0; left-- {
		from := rest
		var word string
		if word, rest = cutWord(rest); word == "" {
			break
		}
		switch p, ok := parsePosition(strings.Trim(word, "[]:")); {
		case ok && p.inSource():
			said.Text = rest
			return said
		case left > 2 && levelAt(from, word) != LevelNone:
			rest = afterBracket(word, rest)
			said.Text, said.Level, left = rest, levelAt(from, word), 3 // a logger's name may stand before the caller
		case isProcessTag(word) && len(from) < len(said.Text): // after the host's name
			said.Text, left = rest, maxHeaderWords
		case scan.Index(word) >= 0:
			return said
		case isTime(word) && !hasShape(word, "##:##:##"):
			said.Text, left = rest, maxHeaderWords // after a platform's header, the logger's own begins
		case isTime(word) && (left > 2 || len(from) == len(said.Text)):
			said.Text = rest
		}
	}
	return said
}

// isProcessTag matches syslog's "app[1479]:".
func isProcessTag(word string) bool {
	_, pid, _ := strings.Cut(word, "[")
	n := span(pid, isDigit)
	return n > 0 && pid[n:] == "]:"
}

// levelAt reads the level that word, with which text begins, may be.
func levelAt(text, word string) Level {
	if len(word) > 1 && strings.HasPrefix(text[len(word):], "\t") && LevelOf(word) != LevelNone {
		return LevelOf(word)
	}
	if strings.HasSuffix(word, ":") {
		return LevelNone
	}
	return markedLevel(word)
}

// afterBracket drops from rest the end of a bracket that word leaves open, as in "[WARN ]".
func afterBracket(word, rest string) string {
	if next, after := cutWord(rest); word[0] == '[' && !strings.Contains(word, "]") && strings.HasSuffix(next, "]") {
		return after
	}
	return rest
}
