package unwrap

import (
	"strings"

	"github.com/otel-gocrash/gocrash/internal/grammar"
)

// A prefix is compared with a line token by token, so that numbers may change in value and width.
// A token is a punctuation mark, a word, or a number with all its parts: 2024-11-21T15:38:27.5Z.

// Classes of bytes.
const (
	wordByte = 1 << iota
	digitByte
	hexByte
	joinByte // joins the parts of a number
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
		case strings.ContainsRune(".:,-/+", rune(c)):
			classes[c] = joinByte
		}
	}
	return classes
}()

func isAlphanumeric(c byte) bool { return byteClasses[c]&wordByte != 0 }
func isDigit(c byte) bool        { return byteClasses[c]&digitByte != 0 }

type token struct {
	start, end int
	number     bool // or a word that could be one in hexadecimal
	digits     bool // it has some
}

// nextToken returns the token at or after s[i]. At the end of s it is empty.
func nextToken(s string, i int) token {
	i = skipSpace(s, i)
	if i == len(s) || !isAlphanumeric(s[i]) {
		return token{start: i, end: min(i+1, len(s))}
	}
	t := word(s, i)
	for t.number && t.end+1 < len(s) && byteClasses[s[t.end]]&joinByte != 0 && isAlphanumeric(s[t.end+1]) {
		// Letters alone continue a number only in a UUID.
		part := word(s, t.end+1)
		if !part.number || !part.digits && s[t.end] != '-' {
			break
		}
		t.end, t.digits = part.end, t.digits || part.digits
	}
	return t
}

func word(s string, start int) token {
	end, some, all := start, uint8(0), uint8(0xff)
	for ; end < len(s) && isAlphanumeric(s[end]); end++ {
		some |= byteClasses[s[end]]
		all &= byteClasses[s[end]]
	}
	return token{start: start, end: end, number: isDigit(s[start]) || all&hexByte != 0, digits: some&digitByte != 0}
}

// A change is what a difference between two tokens in the same place suggests.
type change uint8

const (
	timePassed   change = iota // nothing: times and levels always change
	counted                    // a number changed that stands alone, as a counter does
	renumbered                 // a number changed that is part of a name: web-1, app[1479]
	otherWrapper               // the line has another source, or another shape
)

// compare judges two tokens that differ. a is the learned one.
func compare(learned string, a token, line string, b token) change {
	was, is := learned[a.start:a.end], line[b.start:b.end]
	switch {
	case isTimeWord(was) && isTimeWord(is), grammar.IsLevel(was) && grammar.IsLevel(is):
		return timePassed
	case was == ":" && is == "-", was == "-" && is == ":":
		return timePassed // grep marks a match with one, and the lines around it with the other
	case !a.number || !b.number:
		if a.digits && b.digits {
			return renumbered
		}
		return otherWrapper
	case isTime(was) || isTime(is), isDuration(was) && isDuration(is):
		return timePassed
	case isName(learned[:a.start], was):
		return renumbered
	default:
		return counted
	}
}

// isName reports whether a number, given the text before it, more likely names a source than counts lines.
func isName(before, number string) bool {
	if isPadded(number) && strings.HasSuffix(before, "[") {
		return false // no process id has a leading zero
	}
	attached := before != "" && strings.IndexByte("-_./[(", before[len(before)-1]) >= 0
	return attached || !isDigit(number[0]) || strings.Count(number, ".") == 3 ||
		strings.HasSuffix(strings.ToLower(before[max(0, len(before)-4):]), "pid=")
}

// isTime matches a time of day, a date, seconds with a fraction, and seconds since 1970.
func isTime(number string) bool {
	digits := len(number) - len(strings.TrimLeft(number, "0123456789"))
	switch rest := number[digits:]; {
	case digits == 0:
		return false
	case rest == "":
		return digits >= 10
	case digits == 2 && len(rest) >= len(".12.2025") && rest[0] == rest[3] && isDigit(rest[7]) && isDigit(rest[6]) && isDigit(rest[5]):
		return true // the day or the month comes first
	case rest[0] == '.':
		return strings.Count(rest, ".") == 1
	default:
		return rest[0] == ':' || digits == 4 && (rest[0] == '-' || rest[0] == '/')
	}
}

// isDuration matches "12s" and "250ms".
func isDuration(number string) bool {
	unit := strings.TrimLeft(number, "0123456789")
	return unit != number && (unit == "s" || unit == "ms")
}

// isPadded matches logrus's "0012", but not a worker's "01".
func isPadded(number string) bool { return len(number) >= 4 && number[0] == '0' && isDigit(number[1]) }

const timeWords = " Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec Mon Tue Wed Thu Fri Sat Sun AM PM "

func isTimeWord(s string) bool {
	if len(s) != 2 && len(s) != 3 {
		return false
	}
	i := strings.Index(timeWords, s)
	return i > 0 && timeWords[i-1] == ' ' && timeWords[i+len(s)] == ' '
}
