package logline

import (
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/ascii"
)

// This file tells a prefix of any shape from a program's, a logger's and a person's words.

// MaxPrefix is the length of the longest prefix that a platform is believed to add.
const MaxPrefix = 512

// IsPrefix reports whether what stands before a known text looks like a platform's prefix: not
// indentation, a quotation, a comment, a sentence, or the header of a logger that is still alive.
// beforeHeader says that the text begins with a header such as klog's.
func IsPrefix(prefix string, beforeHeader bool) bool {
	if _, rest := cutName(prefix); rest == "" {
		return true
	}
	text := trim(prefix)
	if text == "" || len(text) > MaxPrefix || strings.ContainsAny(text, "`'") || strings.Count(text, `"`)%2 == 1 {
		return false
	}
	if isCommentMark(text) {
		return false
	}
	var (
		last     string
		sentence bool
	)
	plainWords, sinceTime := 0, -1 // at the end of the text so far
	for rest := text; rest != ""; {
		if beginsLoggersHeader(rest, last) || !beforeHeader && isLoneClock(rest, last) {
			return false
		}
		last, rest = ascii.CutWord(rest)
		plainWords++
		if !isPlainWord(last) {
			plainWords = 0
		}
		if isTime(last) {
			sinceTime = 0
		} else if sinceTime >= 0 {
			sinceTime++
		}
		// Before the time, a CI system may name its job and step in any words.
		sentence = sinceTime != 0 && (sentence || plainWords > 2)
	}
	// No sentence runs on into a header, so any tag will do before it.
	return !sentence && (beforeHeader && isTag(text) || endsPrefix(last, plainWords, sinceTime))
}

// IsPlatforms reports whether the prefix line[:end] is surely no words of the program's: it is a known one, or ends in a time or a channel.
func IsPlatforms(line string, end int) bool {
	prefix := trim(line[:end])
	last := prefix[strings.LastIndexAny(prefix, " \t")+1:]
	return isTime(last) || isPrefixEnd(last) || trim(Unwrap(line).Text) == trim(line[end:]) || prefix == ""
}

// isTag matches text that is more than words, and opens no quotation or field.
func isTag(text string) bool {
	isOneName := strings.HasSuffix(text, ":") && !strings.Contains(text, " ") && !isPlainWord(text)
	return isOneName || strings.ContainsAny(text, digits) && strings.IndexByte(`"=(,`, text[len(text)-1]) < 0
}

// prefixEnds are the words, other than a channel, that end a prefix: CRI's mark of a whole line, and the ends of a time.
var prefixEnds = []string{"F", "AM", "PM", "UTC"}

func isPrefixEnd(word string) bool {
	return slices.Contains(prefixEnds, word) || ChannelOf(word) != NoChannel
}

// endsPrefix judges a prefix's last word, given how many plain words end the prefix and how many
// words follow its time (-1 if it has none).
func endsPrefix(last string, plainWords, sinceTime int) bool {
	switch {
	case isPrefixEnd(last):
		return true
	case plainWords == 0:
		// What opens a bracket or a value is none, and neither is a compiler's "a.c:1:10:".
		return strings.IndexByte(`"=([{<,.:`, last[len(last)-1]) < 0 || strings.HasSuffix(last, "]:") || strings.HasSuffix(last, "):") ||
			strings.HasSuffix(last, ":") && sinceTime >= 0
	default:
		// A tag, as in syslog's "TIME HOST TAG:", and not the first words of a message.
		tag, tagged := strings.CutSuffix(last, ":")
		return tagged && LevelOf(tag) == LevelNone && (sinceTime == 2 || plainWords == 1 && sinceTime > 0)
	}
}

func isPlainWord(word string) bool { return ascii.All(strings.TrimRight(word, ":,"), ascii.IsLetter) }

func isCommentMark(text string) bool {
	word, _ := ascii.CutWord(text)
	return word == "//" || word == "#" || word == "*" || word == "-" || word == "+" || word == ">"
}

// beginsLoggersHeader matches what a program's own logger puts before a panic that it reports, given the word before text.
func beginsLoggersHeader(text, before string) bool {
	word, _ := ascii.CutWord(text)
	// Hosts that relay another process's output do so at a low level, or name its source and then the stream "ERR".
	loud := markedLevel(word) > LevelInfo && (word != "ERR" || isTime(before))
	// The standard log package writes a date with slashes, and programs add a word of their own.
	isStandard := ascii.HasShape(text[strings.LastIndexByte(word, ']')+1:], "####/##/##") && !strings.Contains(text[len(word):], "]")
	return loud || isStandard || KlogHeaderLength(text) > 0 || strings.Contains(word, ".go:") || HasLevelField(word)
}

// IsGoLoggers reports whether a prefix has a caller, or ends in the standard logger's time and perhaps a level. No platform writes those.
func IsGoLoggers(prefix string) bool {
	words := strings.Fields(prefix)
	isDate := func(word string) bool { return ascii.HasShape(word, "####/##/##") && len(word) == len("2006/01/02") }
	return strings.Contains(prefix, ".go:") || slices.ContainsFunc(words[max(len(words)-3, 0):], isDate)
}

// isLoneClock matches the time of day that the standard log package writes without a date. A platform gives a day or a name too.
func isLoneClock(text, before string) bool {
	followsDay := ascii.HasShape(before, "#") && isMadeOf(before, ascii.IsDigit, "-/")
	return ascii.HasShape(text, "##:##:##") && isMadeOf(text, ascii.IsDigit, ":.") && !followsDay
}
