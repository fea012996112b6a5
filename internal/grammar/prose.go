package grammar

import (
	"slices"
	"strings"
)

// This file tells Go's own words on a line from a program's, a logger's and a person's.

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
		return tagged && LevelOf(tag) == LevelNone && (sinceTime == 2 || plainWords == 1 && sinceTime > 0)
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
	loud := markedLevel(word) > LevelInfo && word != "ERR"
	return loud || strings.Contains(word, ".go:") || strings.HasPrefix(word, "level=")
}

// endsPhrase reports whether rest, the text after one of Go's messages, starts no further words.
// A wrapper's suffix or the message's numbers may follow.
func endsPhrase(rest string) bool {
	if rest, _ = trim(rest[:min(len(rest), nearby)]); rest == "" {
		return true
	}
	word, _ := cutWord(rest)
	return strings.IndexByte("\"'`.,;)?", rest[0]) < 0 && !strings.HasPrefix(rest, `\n"`) && (!isLetter(rest[0]) || strings.Contains(word, "="))
}
