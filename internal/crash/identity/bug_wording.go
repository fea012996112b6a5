package identity

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/otel-gocrash/gocrash/internal/ascii"
	"github.com/otel-gocrash/gocrash/internal/crash/cause"
	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/internal/english"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

const (
	valueMark = "…"
	maxWords  = 24
)

func (c *Facts) wording() label {
	d := c.Dump
	if c.Cause == schema.Other && c.ErrorType != "" { // all else is the value
		return label{c.ErrorType, english.Clip(c.ErrorType)}
	}
	message := messageOf(d)
	switch d.Kind {
	case parser.Panic: // later lines can be later panics
		message = panicValue(firstLine(message))
	case parser.RecoveredPanic:
		message = panicValue(message)
	default:
	}
	line := firstLine(message)
	w := wordsOf(line)
	if n := valueLen(line); w.key == "" && n > 0 && line[0] == '"' { // the whole was printed with %q
		return wordsOf(strings.Trim(line[:n], `"`))
	}
	return w
}

func messageOf(d *parser.Dump) string { return strings.ToValidUTF8(cause.Head(d.Message), "") }

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return line
}

// recoverersWords match a clause that speaks of the panic, or says only that some work failed, and all
// before it on its line: "http: panic serving ADDRESS: ", "job 7 failed: ".
var recoverersWords = regexp.MustCompile(`(?i)^(?:.*\b(?:panic(?:ked|ed|king)?|recover(?:ed|ing|y)?)\b.*?(?::\s|\n)|` +
	`(?:\S+: )?(?:job|task|request|call|handler|worker)(?: \S*[\d/"]\S*)? (?:failed|crashed):\s)`)

// panicValue drops what a recovering handler put before the value, which differs from one handler to the next.
func panicValue(message string) string {
	if value := message[len(recoverersWords.FindString(message)):]; strings.TrimSpace(value) != "" {
		return value
	}
	return message
}

// wordsOf keeps the plain words of a line. The title has their punctuation too, and a mark where values stood.
//
//	order 17 of "ann" failed: dial tcp 10.0.0.5:5432: refused, tries=3
//	order … of … failed: dial tcp …: refused, tries=…
func wordsOf(line string) label {
	var words, keys, shown []string
	for line = strings.TrimSpace(line); line != "" && len(words) < maxWords; line = strings.TrimSpace(line) {
		n := tokenLen(line)
		token := strings.TrimRight(line[:n], ":,.;!?")
		punctuation := line[len(token):n]
		line = line[n:]

		word, hasValue := plainWord(token)
		isField := word != "" && strings.HasPrefix(token, word+"=")
		if isField { // a logger adds fields to some calls and not to others
			keys = append(keys, word)
		} else if word != "" {
			words = append(words, word)
		}
		last := len(shown) - 1
		switch {
		case !hasValue:
			shown = append(shown, token+punctuation)
		case word == "" && last >= 0 && strings.HasSuffix(strings.TrimRight(shown[last], ",:"), valueMark):
			shown[last] = strings.TrimRight(shown[last], ",:") + punctuation // one mark for values in a row
		case isField:
			shown = append(shown, word+"="+valueMark+punctuation)
		default:
			shown = append(shown, word+valueMark+punctuation)
		}
	}
	if len(words) == 0 {
		words = keys
	}
	title := strings.TrimPrefix(strings.TrimPrefix(strings.Join(shown, " "), valueMark+": "), valueMark+" ")
	return label{strings.Join(words, " "), english.Clip(strings.TrimRight(title, ":,.; "))}
}

// tokenLen returns the length of the text up to the first space that is in no quotation or bracket.
func tokenLen(s string) int {
	for i := 0; i < len(s); i++ {
		if s[i] <= ' ' && i > 0 {
			return i
		}
		if apostrophe := s[i] == '\'' && i > 0 && unicode.IsLetter(rune(s[i-1])); !apostrophe {
			i += max(valueLen(s[i:])-1, 0)
		}
	}
	return len(s)
}

// valueLen returns the length of the quotation or bracket with which s starts, or 0.
func valueLen(s string) int {
	const opening, closing = "\"'`[{(<", "\"'`]})>"
	kind := strings.IndexAny(opening, s[:min(len(s), 1)])
	if kind < 0 {
		return 0
	}
	for i, depth := 1, 1; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case closing[kind]:
			depth--
			if depth == 0 {
				return i + 1
			}
		case opening[kind]:
			depth++
		}
	}
	if s[0] == '"' || s[0] == '{' { // the message was cut inside it
		return len(s)
	}
	return 0
}

// wordShape matches "refused", "can't", "read-only", "PAYMENTS_URL", "sql.Open" and "i/o", and so no
// number, id, address, host or path.
var wordShape = regexp.MustCompile(`^(?:[\pL\pM]+(?:['’:_-][\pL\pM]+|\.\p{Lu}\pL*)*|\pL/\pL)$`)

// dateWords are the parts of a printed time that look like words.
var dateWords = symbol.SetOf(strings.Fields("Mon Tue Wed Thu Fri Sat Sun Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec"))

// plainWord returns the part of a token that is no value, and whether there is another.
func plainWord(token string) (word string, hasValue bool) {
	const minHexID = 8
	switch end := strings.IndexAny(token, "=(["); {
	case len(token) >= minHexID && strings.Trim(token, "abcdef-") == "", dateWords[token]:
		return "", true
	case ascii.All(token, ascii.IsLetter), wordShape.MatchString(token):
		return token, false
	case end > 0 && wordShape.MatchString(token[:end]):
		return token[:end], true // "tries=3", "load(7)"
	case valueLen(token) > 0:
		return "", true
	default:
		return caseless(token), true
	}
}

// caseless keeps the letters of scripts without case, many of which put no space between a word and a value.
func caseless(token string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Lo, r) {
			return r
		}
		return -1
	}, token)
}
