package unwrap

import (
	"encoding/base64"
	"html"
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/scan"
	"github.com/otel-gocrash/gocrash/internal/traceback"
)

// An encoding is a way to write several lines as one. It is tried on a line that has its mark.
type encoding struct {
	mark string
	undo func(line string) string
}

var encodings = []encoding{
	{"#012", strings.NewReplacer("#012", "\n", "#011", "\t").Replace}, // rsyslog
	{`\n`, logline.Unescape},
	{`\u000a`, logline.Unescape},
	{"&#xA;", html.UnescapeString},
	{"&#10;", html.UnescapeString},
	{"\r", strings.NewReplacer("\r", "\n").Replace}, // AWS Lambda
	{scan.Base64Header, fromBase64},
	{".go:", unflatten},
}

// decodeStack undoes the encoding of a line, but only if the result is a stack: "#012" and "\n"
// also stand in invoices and in Windows paths.
func decodeStack(line string) (text string, ok bool) {
	for _, e := range encodings {
		at := strings.Index(line, e.mark)
		if at < 0 || isInQuotedValue(line[:at]) {
			continue
		}
		text = e.undo(line)
		if _, later, _ := strings.Cut(text, "\n"); hasStackLine(later) {
			return text, true
		}
	}
	return line, false
}

// isInQuotedValue reports whether text ends inside a quotation in the value of Go's own "panic:".
// A stack there is another process's, and the dump's own follows.
func isInQuotedValue(text string) bool {
	s, ok := traceback.FindStart(text)
	return ok && s.Wrapped && s.Form == traceback.FormPanic && strings.Count(s.Message, `"`)%2 == 1
}

func hasStackLine(text string) bool {
	for line := range strings.Lines(text) {
		if _, _, ok := traceback.FindHeader(line); ok {
			return true
		}
		if line = strings.TrimRight(line, "\r\n"); traceback.MayHavePosition(line) {
			if _, ok := traceback.FindFrame(line); ok {
				return true
			}
		}
	}
	return false
}

// newlines are the ways in which a line break is written in text that may not have been unescaped.
var newlines = []string{"\n", `\n`, "#012", `\u000a`, "&#xA;", "&#10;"}

func hasNewline(text string) bool {
	return slices.ContainsFunc(newlines, func(newline string) bool { return strings.Contains(text, newline) }) || strings.Count(text, "\r") > 2
}

// HoldsStack reports whether text has several lines, plain or encoded, and a stack may be among them.
func HoldsStack(text string) bool {
	text = strings.TrimSuffix(strings.TrimRight(text, "\n\r\"'"), `\n`)
	if hasNewline(text) {
		return strings.Contains(text, ".go:") || strings.Contains(text, "oroutine ")
	}
	return strings.HasPrefix(text, scan.Base64Header) || strings.Count(text, ".go:") >= minFlattened && unflatten(text) != text
}

// fromBase64 keeps what it could decode: the text may be cut, or stand in a longer line.
func fromBase64(line string) string {
	at := strings.Index(line, scan.Base64Header)
	end := at
	for end < len(line) && (isAlphanumeric(line[end]) || line[end] == '+' || line[end] == '/') {
		end++
	}
	decoded, _ := base64.RawStdEncoding.DecodeString(line[at:end])
	return line[:at] + string(decoded)
}

// minFlattened is how many frames a stack on one line must have, if it has no header.
const minFlattened = 3

// unflatten puts the newlines back into `[a.go:1 b.go:2 c.go:3]` and `main.f() /a.go:1 +0x1 main.g() /b.go:2 ...`.
// Between its positions there may be only functions and headers.
func unflatten(line string) string {
	var lines []string
	frames, needed := 0, minFlattened
	for rest := line; ; frames++ {
		before, position, after := cutPosition(rest)
		if start, end, ok := traceback.FindHeader(before); ok {
			lines, before, needed = append(lines, before[:start], before[start:end]), before[end:], 1
		}
		before = strings.Trim(before, " \t,;|<>-[")
		isFunction := before == "" || traceback.IsFrame(before) || strings.HasPrefix(before, "created by ")
		if position == "" || !isFunction && frames >= needed {
			break
		}
		if !isFunction {
			// All so far were words, or a logger's caller.
			before = strings.TrimRight(line[:len(line)-len(after)-len(position)], " [")
			lines, frames = nil, 0
			if at, ok := traceback.FindFrame(before); ok && strings.HasSuffix(before, ")") {
				lines, before = append(lines, before[:at]), before[at:]
			}
		}
		if before != "" {
			lines = append(lines, before)
		}
		lines, rest = append(lines, position), after
	}
	if frames < needed {
		return line
	}
	return strings.Replace(strings.Join(lines, "\n"), " [signal SIG", "\n[signal SIG", 1)
}

// cutPosition splits text around its first word that is a position, with its offset.
func cutPosition(text string) (before, position, after string) {
	for from := 0; ; {
		colon := strings.IndexByte(text[from:], ':')
		if colon < 0 {
			return text, "", ""
		}
		colon += from
		end := colon + 1
		for end < len(text) && isDigit(text[end]) {
			end++
		}
		if from = end; end == colon+1 || !strings.HasSuffix(text[:colon], ".go") && !strings.HasSuffix(text[:colon], ".s") {
			continue
		}
		if strings.HasPrefix(text[end:], " +0x") {
			_, rest, _ := traceback.CutHex(text[end+len(" +"):])
			end = len(text) - len(rest)
		}
		start := strings.LastIndexAny(text[:colon], " \t[,=\"") + 1
		return text[:start], text[start:end], text[end:]
	}
}
