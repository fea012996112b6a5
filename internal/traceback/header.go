package traceback

import (
	"iter"
	"strconv"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/ascii"
	"github.com/otel-gocrash/gocrash/internal/logline"
)

// A Header is the first line of a goroutine's stack.
type Header struct {
	ID      uint64
	State   string
	Minutes int
	Locked  bool
	Leaked  bool
	Labels  string // as printed between the braces; see [Labels]
	Verbose bool   // it has "gp=", which only a dying runtime prints
	// End is the position after the closing "]:", or 0 if the line was chopped before it.
	End int
}

// headerWord lacks its first letter, which some tools overwrite.
const headerWord = "oroutine "

const systemHeader = "runtime stack:"

// Running reports whether the goroutine was on a thread.
func (h *Header) Running() bool { return h.State == "running" }

// parseHeader reads a header at the start of text:
//
//	goroutine 7 gp=0xc000007c00 m=nil [chan receive (durable), 3 minutes, locked to thread]:
//
// yields id 7, state "chan receive", 3 minutes, locked. Text may follow it.
func parseHeader(text string, h *Header) bool {
	switch {
	case len(text) < len("goroutine 1 ["):
		return false
	case strings.HasPrefix(text[1:], headerWord):
		return parseAfterWord(text, 1+len(headerWord), h)
	case strings.HasPrefix(text[2:], headerWord) && (ascii.IsLetter(text[0]) || text[0] == '['):
		return parseAfterWord(text, 2+len(headerWord), h)
	default:
		return false
	}
}

// parseWholeHeader is parseHeader for a line that was not chopped.
func parseWholeHeader(text string, h *Header) bool { return parseHeader(text, h) && h.End > 0 }

// FindHeader returns the bounds of the first whole goroutine header, or else "runtime stack:", in line.
func FindHeader(line string) (start, end int, ok bool) {
	var h Header
	start = findHeader(line, &h)
	if start >= 0 {
		return start, h.End, true
	}
	start = strings.Index(line, systemHeader)
	return start, start + len(systemHeader), start >= 0
}

func findHeader(line string, h *Header) int {
	for from := 1; from < len(line); from += len(headerWord) {
		i := strings.Index(line[from:], headerWord)
		if i < 0 {
			break
		}
		from += i
		if parseAfterWord(line, from+len(headerWord), h) && h.End > 0 {
			return from - 1
		}
	}
	return -1
}

// maxHeader bounds the search for a header's end, so that a line full of half headers costs linear time.
const maxHeader = 4096

func parseAfterWord(text string, at int, h *Header) bool {
	text = text[:min(len(text), at+maxHeader)]
	id, rest, ok := cutDecimal(text[at:])
	if !ok {
		return false
	}
	*h = Header{ID: id, Verbose: strings.HasPrefix(rest, " gp=0x")}
	if h.Verbose {
		open := strings.Index(rest, " [")
		if open < 0 {
			return true
		}
		rest = rest[open:]
	}
	if !strings.HasPrefix(rest, " [") {
		return h.readLeak(text, rest)
	}
	rest = rest[len(" ["):]
	status, labels, length := cutStatus(rest)
	h.Labels = labels
	if length > 0 {
		h.End = len(text) - len(rest) + length
	}
	h.readStatus(status)
	return true
}

// readLeak reads goleak's header after its id: ` in state select, with main.f on top of the stack:`.
func (h *Header) readLeak(text, rest string) bool {
	rest, isLeak := strings.CutPrefix(rest, " in state ")
	status, rest, _ := strings.Cut(rest, ", with ")
	_, rest, whole := strings.Cut(rest, " on top of the stack:")
	if !isLeak || !whole {
		return false
	}
	h.End = len(text) - len(rest)
	h.readStatus(status)
	return true
}

// cutStatus reads a header after its "[", with labels as either release prints them:
//
//	select labels:{"k": "v"}]:   Go 1.26
//	select] {k: v}:              Go 1.27
//
// length includes the last colon, and is 0 if that is missing.
func cutStatus(s string) (status, labels string, length int) {
	status, _, _ = strings.Cut(s, "]")
	end := len(status)
	brace, closer := strings.IndexByte(status, '{'), "]:"
	switch {
	case brace >= 0:
		status = strings.TrimSuffix(s[:brace], " labels:")
	case strings.HasPrefix(s[end:], "] {"):
		brace, closer = end+len("] "), ":"
	}
	if brace >= 0 {
		end = brace + labelsLength(s[brace:])
		labels = strings.TrimSuffix(s[brace+1:end], "}")
	}
	if strings.HasPrefix(s[end:], closer) {
		length = end + len(closer)
	}
	return status, labels, length
}

// Labels reads `id: 4bf9, "a b":"c"` as far as it is whole. The results point into text.
func Labels(text string) iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		for rest := text + ", "; rest != ""; {
			key, after, keyOK := cutLabel(rest, ":")
			value, after, valueOK := cutLabel(strings.TrimPrefix(after, " "), ", ")
			if !keyOK || !valueOK || !yield(key, value) {
				return
			}
			rest = after
		}
	}
}

// cutLabel reads a key or a value, quoted or not, and the separator after it.
func cutLabel(s, separator string) (word, rest string, ok bool) {
	if !strings.HasPrefix(s, `"`) {
		return strings.Cut(s, separator)
	}
	quoted, err := strconv.QuotedPrefix(s)
	if err != nil {
		return "", "", false
	}
	word, _ = strconv.Unquote(quoted)
	rest, ok = strings.CutPrefix(s[len(quoted):], separator)
	return word, rest, ok
}

// labelsLength measures `{"k": "v"}`, whose quoted text may hold any bracket.
func labelsLength(s string) int {
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case '"':
			i = logline.QuotedEnd(s, i+1)
		case '}':
			return i + 1
		}
	}
	return len(s)
}

func (h *Header) readStatus(status string) {
	state, _, _ := strings.Cut(status, ",")
	details := status[len(state):]
	state = strings.TrimSuffix(strings.TrimSuffix(state, " (durable)"), " (scan)")
	state, marked := strings.CutSuffix(state, " (leaked)")
	h.State, h.Leaked = state, marked || state == "leaked"
	if n, rest, ok := cutCount(strings.TrimPrefix(details, ", ")); ok && strings.HasPrefix(rest, " minutes") {
		h.Minutes, details = n, rest[len(" minutes"):]
	}
	h.Locked = strings.HasPrefix(details, ", locked to thread")
}
