package unwrap

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/otel-gocrash/gocrash/internal/grammar"
)

const (
	// GitHub Actions puts this before some of a dump's lines, and not before others.
	annotation = "##[error]"

	byteOrderMark = "\ufeff"
	noBreakSpace  = "\u00a0"
)

// needsDecoding marks the bytes with which anything starts that a Decoder undoes.
var needsDecoding = [256]uint8{'\n': 1, '\x1b': 1, '"': 1, '\\': 1, '#': 1, 0xc2: 1, 0xef: 1}

func isPlain(s string) bool {
	var found uint8
	for ; len(s) >= 8; s = s[8:] {
		found |= needsDecoding[s[0]] | needsDecoding[s[1]] | needsDecoding[s[2]] | needsDecoding[s[3]] |
			needsDecoding[s[4]] | needsDecoding[s[5]] | needsDecoding[s[6]] | needsDecoding[s[7]]
	}
	for i := range len(s) {
		found |= needsDecoding[s[i]]
	}
	return found == 0
}

// clean removes colours, annotations and byte-order marks, and restores tabs and spaces. A clean line costs no allocation.
func clean(line string) string {
	if strings.IndexByte(line, '#') >= 0 && strings.Contains(line, "#0") {
		line = restoreControls(line)
	}
	if strings.IndexByte(line, '#') >= 0 && strings.Contains(line, annotation) {
		line = strings.Replace(line, annotation, "", 1)
	}
	if strings.IndexByte(line, byteOrderMark[0]) >= 0 {
		line = strings.ReplaceAll(line, byteOrderMark, "")
	}
	if strings.IndexByte(line, noBreakSpace[0]) >= 0 {
		line = strings.ReplaceAll(line, noBreakSpace, " ")
	}
	if strings.IndexByte(line, '\x1b') >= 0 {
		line = removeColours(line)
	}
	return line
}

// restoreControls undoes rsyslog's "#" and three octal digits for a colour, a carriage return and a tab.
func restoreControls(line string) string {
	line = strings.ReplaceAll(strings.ReplaceAll(strings.TrimSuffix(line, "#015"), "#015#012", "#012"), "#033[", "\x1b[")
	// After Go's own start, the rest of the line is a message.
	if s, ok := grammar.FindStart(line); ok && s.Form != grammar.FormStack && s.Wrapped {
		return strings.ReplaceAll(line[:s.Offset], "#011", "\t") + line[s.Offset:]
	}
	return strings.ReplaceAll(line, "#011", "\t")
}

// removeColours drops each "ESC [ parameters letter".
func removeColours(line string) string {
	var out strings.Builder
	out.Grow(len(line))
	for {
		before, after, found := strings.Cut(line, "\x1b[")
		out.WriteString(before)
		if !found {
			return out.String()
		}
		end := 0
		for end < len(after) && ' ' <= after[end] && after[end] < '@' {
			end++
		}
		line = after[min(end+1, len(after)):]
	}
}

// unescape undoes the escapes of JSON and of Go's quoted strings. One that it does not know stays
// as it is, because the text may have been cut or may hold a Windows path.
func unescape(s string) string {
	if strings.IndexByte(s, '\\') < 0 {
		return s
	}
	out := make([]byte, 0, len(s))
	for {
		i := strings.IndexByte(s, '\\')
		if i < 0 {
			return string(append(out, s...))
		}
		out = append(out, s[:i]...)
		out, s = appendEscape(out, s[i:])
	}
}

func appendEscape(out []byte, s string) (appended []byte, rest string) {
	if strings.HasPrefix(s, `\/`) || strings.HasPrefix(s, `\'`) {
		return append(out, s[1]), s[2:]
	}
	if r := surrogatePair(s); r != utf8.RuneError {
		return utf8.AppendRune(out, r), s[len(`\ud83d\ude00`):]
	}
	r, multibyte, rest, err := strconv.UnquoteChar(s, '"')
	switch {
	case err != nil:
		return append(out, '\\'), s[1:]
	case multibyte:
		return utf8.AppendRune(out, r), rest
	default:
		return append(out, byte(r)), rest
	}
}

// surrogatePair decodes JSON's `\ud83d\ude00`, which Go's own escapes lack.
func surrogatePair(s string) rune {
	if len(s) < 12 || s[1] != 'u' || s[6:8] != `\u` {
		return utf8.RuneError
	}
	high, _ := strconv.ParseUint(s[2:6], 16, 16) // 0 on error, which is no surrogate
	low, _ := strconv.ParseUint(s[8:12], 16, 16)
	return utf16.DecodeRune(rune(high), rune(low))
}
