package logline

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	// GitHub Actions puts this before some of a dump's lines, and not before others.
	annotation = "##[error]"

	byteOrderMark = "\ufeff"
	noBreakSpace  = "\u00a0"
)

// Clean removes colours, annotations and byte-order marks, and restores spaces. A clean line costs no allocation.
func Clean(line string) string {
	if strings.IndexByte(line, '#') >= 0 && strings.Contains(line, "#0") {
		// rsyslog writes a carriage return and a colour's escape as "#" and three octal digits.
		line = strings.ReplaceAll(strings.ReplaceAll(strings.TrimSuffix(line, "#015"), "#015#012", "#012"), "#033[", "\x1b[")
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

// Unescape undoes the escapes of JSON and of Go's quoted strings. One that it does not know stays
// as it is, because the text may have been cut or may hold a Windows path.
func Unescape(s string) string {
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
