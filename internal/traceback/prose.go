package traceback

import (
	"strings"

	"github.com/otel-gocrash/gocrash/internal/ascii"
	"github.com/otel-gocrash/gocrash/internal/logline"
)

// This file tells Go's own words on a line from a program's, a logger's and a person's.

// endsPhrase reports whether rest, the text after one of Go's messages, starts no further words.
// A wrapper's suffix or the message's numbers may follow.
func endsPhrase(rest string) bool {
	rest, _ = trim(rest[:min(len(rest), nearby)])
	if rest == "" {
		return true
	}
	word, _ := ascii.CutWord(rest)
	return strings.IndexByte("\"'`.,;)?", rest[0]) < 0 && !strings.HasPrefix(rest, `\n"`) && (!ascii.IsLetter(rest[0]) || strings.Contains(word, "="))
}

// deadlyLevel reads the "panic" or "fatal" at line[at:], if it stands there as a level.
func deadlyLevel(line string, at int) logline.Level {
	word := line[at:min(len(line), at+len("panic"))]
	before, after := line[:at], line[at+len(word):]
	alone := (before == "" || before[at-1] <= ' ' || before[at-1] == '[') && after != "" && (after[0] <= ' ' || after[0] == ']')
	// zap's console format may have the level in lower case, between tabs or the spaces that replaced them.
	column := strings.HasPrefix(after, "\t") || strings.HasPrefix(after, "  ")
	if level := logline.LevelOf(word); level >= logline.LevelPanic && (alone && (ascii.IsUpper(word[1]) || column) || logline.OpensLevel(before)) {
		return level
	}
	return logline.LevelNone
}
