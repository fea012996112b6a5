package unwrap

import (
	"encoding/base64"
	"html"
	"regexp"
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/ascii"
	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/scan"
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
	{goroutine, breakAtPositions},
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
		if _, later, _ := strings.Cut(text, "\n"); isCode(later, strings.Contains(text, "oroutine")) {
			return text, true
		}
	}
	return line, false
}

// isInQuotedValue reports whether text ends inside a quotation in a message. A stack there is
// another process's, and the dump's own follows.
func isInQuotedValue(text string) bool { return strings.Count(text[messageAt(text):], `"`)%2 == 1 }

// goroutine is the anchor of the lines that name one. It lacks its first letter, which some tools overwrite.
const goroutine = "oroutine "

// isCode reports whether lines show two signs of being a stack's.
func isCode(lines string, namesGoroutine bool) bool {
	signs := strings.Count(lines, goroutine)
	if namesGoroutine {
		signs++
	}
	for line := range strings.Lines(lines) {
		if namesCode(line) || strings.Contains(line, "/") && nameAndLine.MatchString(line) {
			signs += 1 + min(1, ascii.SkipSpace(line, 0))
		}
	}
	return signs >= 2
}

// nameAndLine matches a frame that has no file, such as "example.com/shop.Total:12".
var nameAndLine = regexp.MustCompile(`/\w+\.[A-Z(]\S*:\d+\s*$`)

func namesCode(text string) bool {
	return strings.Contains(text, ".go") || strings.Contains(text, "runtime.") || strings.Contains(text, "main.")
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
		return namesCode(text) || strings.Contains(text, goroutine)
	}
	const minFiles = 3 // on one line
	files := strings.Count(text, ".go") - strings.Count(text, "runtime.go")
	return strings.HasPrefix(text, scan.Base64Header) || files >= minFiles || strings.Contains(text, "gopanic") && strings.Count(text, "runtime.") > 1
}

// fromBase64 keeps what it could decode: the text may be cut, or stand in a longer line.
func fromBase64(line string) string {
	at := strings.Index(line, scan.Base64Header)
	end := at
	for end < len(line) && (logline.IsWordByte(line[end]) || line[end] == '+' || line[end] == '/') {
		end++
	}
	decoded, _ := base64.RawStdEncoding.DecodeString(line[at:end])
	return line[:at] + string(decoded)
}

var flatPosition = regexp.MustCompile(`\]: |[ \t]+\S+:\d+(?: (?:\+|[a-z]{2}=)0x[0-9a-f]+)*(?: |$)`)

// breakAtPositions puts the newlines back where a goroutine's lines were joined by spaces.
func breakAtPositions(line string) string {
	at := strings.Index(line, goroutine)
	if !strings.Contains(line[at:], "]: ") || !strings.Contains(line[at:], " +0x") {
		return line
	}
	return line[:at] + flatPosition.ReplaceAllStringFunc(line[at:], func(found string) string {
		if found == "]: " {
			return "]:\n"
		}
		return "\n\t" + strings.TrimSpace(found) + "\n"
	})
}
