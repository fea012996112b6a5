package logline

import (
	"strings"

	"github.com/otel-gocrash/gocrash/internal/ascii"
)

// A Level is how a logger grades a message.
type Level uint8

// The levels.
const (
	LevelNone  Level = iota
	LevelDebug       // and all below it
	LevelInfo
	LevelWarn
	LevelError
	LevelPanic
	LevelFatal
)

// Routine reports whether the logger graded the message as no trouble at all.
func (l Level) Routine() bool { return l == LevelDebug || l == LevelInfo }

// levels has the names of the levels, and the short ones of console formats.
var levels = map[string]Level{
	"trace": LevelDebug, "debug": LevelDebug, "debu": LevelDebug, "dbg": LevelDebug, "info": LevelInfo, "inf": LevelInfo, "notice": LevelInfo,
	"default": LevelInfo, // Google Cloud's, for a line that has none
	"warn":    LevelWarn, "warning": LevelWarn, "wrn": LevelWarn,
	"error": LevelError, "erro": LevelError, "eror": LevelError, "err": LevelError, "crit": LevelError, "critical": LevelError, "dpanic": LevelError,
	"panic": LevelPanic, "pani": LevelPanic, "pnc": LevelPanic,
	"fatal": LevelFatal, "fata": LevelFatal, "ftl": LevelFatal,
}

// letterLevels are klog's and beego's.
var letterLevels = map[byte]Level{'D': LevelDebug, 'I': LevelInfo, 'W': LevelWarn, 'E': LevelError, 'C': LevelError, 'F': LevelFatal}

// LevelOf reads a level's name, in any case, or its capital letter.
func LevelOf(word string) Level {
	var lower [8]byte
	if len(word) == 1 {
		return letterLevels[word[0]]
	}
	if len(word) > len(lower) || !ascii.All(word, ascii.IsLetter) {
		return LevelNone
	}
	for i := range len(word) {
		lower[i] = word[i] | 0x20
	}
	return levels[string(lower[:len(word)])]
}

// HasLevelField reports whether text has a level as logfmt or JSON writes it. It allocates nothing.
func HasLevelField(text string) bool { return hasLevel(text, "=") || hasLevel(text, `":`) }

func hasLevel(text, separator string) bool {
	for {
		before, value, found := strings.Cut(text, separator)
		if !found || isLevelField(lastKey(before), value) {
			return found
		}
		text = value
	}
}

// OpensLevel reports whether what follows text is the value of logfmt's level.
func OpensLevel(text string) bool {
	before, isPair := strings.CutSuffix(text, "=")
	return isPair && IsLevelKey(lastKey(before))
}

// isLevelField looks at the value too, because a program may print any l=3.
func isLevelField(key, rest string) bool {
	if !IsLevelKey(key) {
		return false
	}
	value := strings.TrimLeft(rest, ` "`)
	return LevelOf(value[:ascii.Span(value, ascii.IsLetter)]) != LevelNone
}

// markedLevel reads "INFO", "[warn]" and logrus's "ERRO[0012]", but not "error" or "I", which may start a sentence.
func markedLevel(word string) Level {
	bare, _, _ := strings.Cut(strings.Trim(word, "[]<>:"), "[")
	if bare == "" || word[0] != '[' && (len(bare) == 1 || !ascii.All(bare, ascii.IsUpper)) {
		return LevelNone
	}
	return LevelOf(bare)
}
