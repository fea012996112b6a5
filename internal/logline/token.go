package logline

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/otel-gocrash/gocrash/internal/ascii"
)

// This file says what the pieces of a prefix of any shape stand for.

// A Token is a punctuation mark, a name with all its parts (shop-6f7c-k2x7n), or a number with
// all its parts (2024-11-21T15:38:27.5Z).
type Token struct {
	Start, End int
	Number     bool // or a word that could be one in hexadecimal
	digits     bool // it has some
}

// In returns the token's text.
func (t Token) In(s string) string { return s[t.Start:t.End] }

// Classes of bytes.
const (
	wordByte = 1 << iota
	digitByte
	hexByte
	numberJoint
	nameJoint
)

var byteClasses = func() (classes [256]uint8) {
	for class, members := range map[uint8]string{
		wordByte: digits + letters, digitByte: digits, hexByte: digits + "abcdefABCDEF", numberJoint: ".-/:,+", nameJoint: ".-/_@",
	} {
		for _, c := range []byte(members) {
			classes[c] |= class
		}
	}
	for c := utf8.RuneSelf; c < len(classes); c++ {
		classes[c] = wordByte
	}
	return classes
}()

// IsWordByte matches a letter, a digit, and all beyond ASCII.
func IsWordByte(c byte) bool { return byteClasses[c]&wordByte != 0 }

// NextToken returns the token at or after s[i]. At the end of s it is empty.
func NextToken(s string, i int) Token {
	i = ascii.SkipSpace(s, i)
	if i == len(s) || !IsWordByte(s[i]) {
		return Token{Start: i, End: min(i+1, len(s))}
	}
	t := wordAt(s, i)
	for t.End+1 < len(s) && IsWordByte(s[t.End+1]) {
		joint, part := byteClasses[s[t.End]], wordAt(s, t.End+1)
		// Letters alone continue a number only in a UUID.
		inNumber := t.Number && joint&numberJoint != 0 && part.Number && (part.digits || s[t.End] == '-')
		inName := (!t.Number || !t.digits) && joint&nameJoint != 0
		if !inNumber && !inName {
			break
		}
		t.End, t.Number, t.digits = part.End, inNumber, t.digits || part.digits
	}
	return t
}

func wordAt(s string, start int) Token {
	end, some, all := start, uint8(0), uint8(0xff)
	for ; end < len(s) && IsWordByte(s[end]); end++ {
		some |= byteClasses[s[end]]
		all &= byteClasses[s[end]]
	}
	return Token{Start: start, End: end, Number: ascii.IsDigit(s[start]) || all&hexByte != 0, digits: some&digitByte != 0}
}

// A Meaning is what a token stands for.
type Meaning uint8

// The meanings.
const (
	IsMark    Meaning = iota
	IsLiteral         // a word, or a name with no number in it
	IsName            // a name with a number, or a number that names a source: web-1, app[1479]
	IsCounter         // a number that stands alone
	IsTime            // or a part of one
	IsLoggers         // a level, or the file of a logger's caller
	IsChannel
)

// MeaningIn reads the token, given the text before it.
func (t Token) MeaningIn(s string) Meaning {
	before, text := s[:t.Start], t.In(s)
	first, _ := utf8.DecodeRuneInString(text)
	switch {
	case text == "", !IsWordByte(text[0]), unicode.IsSymbol(first), unicode.IsPunct(first):
		return IsMark
	case ChannelOf(text) != NoChannel:
		return IsChannel
	case isTimeWord(text), t.Number && mayBeTime(before, text):
		return IsTime
	case isLevelOrCaller(before, text):
		return IsLoggers
	case t.Number && !namesSource(before, text) && !strings.HasPrefix(s[t.End:], "["): // a container's id may be syslog's tag
		return IsCounter
	case t.Number, t.digits, isHexWord(text[strings.LastIndexByte(text, '-')+1:]):
		return IsName
	default:
		return IsLiteral
	}
}

func isHexWord(s string) bool {
	return ascii.All(s, func(c byte) bool { return byteClasses[c]&hexByte != 0 })
}

// namesSource reports whether a number, given the text before it, more likely does so than counts lines.
func namesSource(before, number string) bool {
	if ascii.HasShape(number, "0#") && len(number) >= len("0012") && strings.HasSuffix(before, "[") {
		return false // logrus's seconds: no process id has a leading zero
	}
	attached := before != "" && strings.IndexByte("-_./[(", before[len(before)-1]) >= 0
	return attached || !ascii.IsDigit(number[0]) || strings.Count(number, ".") == 3 ||
		strings.EqualFold(before[max(0, len(before)-len("pid=")):], "pid=")
}

// LoggersPart returns where a line begins to be surely a logger's: at its record, or else at the level, the caller
// or the last time in its header. What stands before that may be a prefix of any shape.
func LoggersPart(line string) int {
	if StartsRecord(line) {
		return 0
	}
	header := line[:strings.LastIndex(line, ReadHeader(line).Text)]
	start, inTime := 0, false
	for t := NextToken(header, 0); t.Start < t.End; t = NextToken(header, t.End) {
		meaning := t.MeaningIn(header)
		if !inTime && (meaning == IsTime || meaning == IsLoggers) {
			start = t.Start
		}
		if meaning == IsLoggers {
			break
		}
		inTime = meaning == IsTime || meaning == IsMark && inTime
	}
	return start
}
