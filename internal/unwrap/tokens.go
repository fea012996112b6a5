package unwrap

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/otel-gocrash/gocrash/internal/ascii"
	"github.com/otel-gocrash/gocrash/internal/logline"
)

// A prefix is compared with a line token by token, so that numbers may change in value and width.
// A token is a punctuation mark, a name with all its parts (shop-6f7c-k2x7n), or a number with
// all its parts (2024-11-21T15:38:27.5Z).

// Classes of bytes.
const (
	wordByte = 1 << iota
	digitByte
	hexByte
	numberJoint
	nameJoint
)

var byteClasses = func() (classes [256]uint8) {
	for c := range classes {
		switch lower := c | 0x20; {
		case '0' <= c && c <= '9':
			classes[c] = wordByte | digitByte | hexByte
		case 'a' <= lower && lower <= 'f':
			classes[c] = wordByte | hexByte
		case 'g' <= lower && lower <= 'z' || c >= 0x80:
			classes[c] = wordByte
		case c == '.' || c == '-' || c == '/':
			classes[c] = numberJoint | nameJoint
		case c == ':' || c == ',' || c == '+':
			classes[c] = numberJoint
		case c == '_' || c == '@':
			classes[c] = nameJoint
		}
	}
	return classes
}()

func isAlphanumeric(c byte) bool { return byteClasses[c]&wordByte != 0 }

type token struct {
	start, end int
	number     bool // or a word that could be one in hexadecimal
	digits     bool // it has some
}

// nextToken returns the token at or after s[i]. At the end of s it is empty.
func nextToken(s string, i int) token {
	i = ascii.SkipSpace(s, i)
	if i == len(s) || !isAlphanumeric(s[i]) {
		return token{start: i, end: min(i+1, len(s))}
	}
	t := word(s, i)
	for t.end+1 < len(s) && isAlphanumeric(s[t.end+1]) {
		joint, part := byteClasses[s[t.end]], word(s, t.end+1)
		// Letters alone continue a number only in a UUID.
		inNumber := t.number && joint&numberJoint != 0 && part.number && (part.digits || s[t.end] == '-')
		inName := (!t.number || !t.digits) && joint&nameJoint != 0
		if !inNumber && !inName {
			break
		}
		t.end, t.number, t.digits = part.end, inNumber, t.digits || part.digits
	}
	return t
}

func word(s string, start int) token {
	end, some, all := start, uint8(0), uint8(0xff)
	for ; end < len(s) && isAlphanumeric(s[end]); end++ {
		some |= byteClasses[s[end]]
		all &= byteClasses[s[end]]
	}
	return token{start: start, end: end, number: ascii.IsDigit(s[start]) || all&hexByte != 0, digits: some&digitByte != 0}
}

// A kind is what a token stands for in a prefix.
type kind uint8

const (
	mark    kind = iota
	literal      // a word, or a name with no number in it
	name         // a name with a number, or a number that names a source: web-1, app[1479]
	counter      // a number that stands alone
	moment       // a time, or a part of one
	logger       // a level, or the file of a logger's caller
	channel      // standard output or standard error
)

func kindOf(s string, t token) kind {
	before, text := s[:t.start], s[t.start:t.end]
	switch {
	case text == "" || !isAlphanumeric(text[0]) || !isLetterOrDigit(text):
		return mark
	case logline.ChannelOf(text) != logline.NoChannel:
		return channel
	case logline.IsTimeWord(text), t.number && logline.MayBeTime(before, text):
		return moment
	case logline.IsLevelOrCaller(before, text):
		return logger
	case t.number && !isName(before, text):
		return counter
	case t.number || t.digits || isHexWord(text[strings.LastIndexByte(text, '-')+1:]):
		return name
	default:
		return literal
	}
}

// isLetterOrDigit tells the first character of a word from a bar or an arrow beyond ASCII.
func isLetterOrDigit(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return !unicode.IsSymbol(r) && !unicode.IsPunct(r)
}

// compare says how a line can still fit, given that its token b differs from the sample's token a.
// It returns Partial if the line has another shape from there on.
func compare(sample string, a token, line string, b token) Fit {
	was, is := sample[a.start:a.end], line[b.start:b.end]
	ours, theirs := kindOf(sample, a), kindOf(line, b)
	switch {
	case was == ":" && is == "-", was == "-" && is == ":":
		return Same // grep marks a match with one, and the lines around it with the other
	case ours == mark || theirs == mark:
		return Partial
	case ours == channel && theirs == channel:
		return Across
	case ours == theirs && (ours == moment || ours == logger), logline.LevelOf(was) != logline.LevelNone && logline.LevelOf(is) != logline.LevelNone:
		return Same
	case a.number && b.number:
		return compareNumbers(ours, theirs)
	case ours == name && theirs == name && stem(was) == stem(is):
		return Renamed
	case ours == moment || ours == logger:
		return Partial
	default:
		return Elsewhere
	}
}

func compareNumbers(ours, theirs kind) Fit {
	switch {
	case ours == moment || theirs == moment:
		return Same
	case ours == counter:
		return Counted
	default:
		return Renamed
	}
}

// stem returns a name's first word, which its replicas share. An id has none.
func stem(name string) string {
	first := name[:word(name, 0).end]
	if len(first) == len(name) {
		return ""
	}
	return first
}

func isHexWord(s string) bool { return s != "" && word(s, 0).number && word(s, 0).end == len(s) }

// isName reports whether a number, given the text before it, more likely names a source than counts lines.
func isName(before, number string) bool {
	if isPadded(number) && strings.HasSuffix(before, "[") {
		return false // no process id has a leading zero
	}
	attached := before != "" && strings.IndexByte("-_./[(", before[len(before)-1]) >= 0
	return attached || !ascii.IsDigit(number[0]) || strings.Count(number, ".") == 3 ||
		strings.HasSuffix(strings.ToLower(before[max(0, len(before)-4):]), "pid=")
}

// isPadded matches logrus's "0012", but not a worker's "01".
func isPadded(number string) bool {
	return len(number) >= 4 && number[0] == '0' && ascii.IsDigit(number[1])
}
