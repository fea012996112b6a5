package traceback

import (
	"slices"
	"strconv"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/ascii"
	"github.com/otel-gocrash/gocrash/internal/logline"
)

// The read functions of the starts table. Each gets a start whose Message is the text after the row's.

const raceRule = "=================="

// nearby bounds how far a reader looks back, so that a line full of anchors costs linear time.
const nearby = 64

func justBefore(s *Start, line string) string { return line[max(0, s.Offset-nearby):s.Offset] }

// wholeText makes the row's text part of the message.
func wholeText(s *Start, line string) bool {
	s.Message = line[s.Offset:]
	return true
}

// endAt ends the start's words where rest, a tail of line, begins.
func endAt(s *Start, line, rest string) bool {
	s.End = len(line) - len(rest)
	s.Message = line[s.Offset:s.End]
	return endsPhrase(rest) || rest[0] == '"' // a relay may quote each line
}

func fixedText(s *Start, line string) bool { return endAt(s, line, s.Message) }

// endsInNumber reads `Signal 35` and `goroutine profile: total 4`.
func endsInNumber(s *Start, line string) bool {
	_, rest, ok := cutDecimal(s.Message)
	return ok && endAt(s, line, rest)
}

func ruleLine(s *Start, line string) bool {
	s.Soft = true
	return !strings.HasSuffix(line[:s.Offset], "=") && !strings.HasPrefix(s.Message, "=") && fixedText(s, line)
}

// panicValue reads `panic: VALUE`. The value may be empty, and trimming then takes the space too.
func panicValue(s *Start, line string) bool {
	if s.Message != "" && s.Message[0] > ' ' {
		return false
	}
	// "recovered from panic: boom" comes from a process that lives on.
	before := justBefore(s, line)
	if logline.IsPrefix(line[:s.Offset], false) {
		return true // there, such a word is a host's or a unit's name
	}
	for word := range strings.FieldsSeq(before[strings.LastIndexAny(before, "|]")+1:]) {
		if slices.Contains(recoveryWords, strings.ToLower(strings.TrimRight(word, ":,"))) {
			return false
		}
	}
	return true
}

var recoveryWords = []string{"recover", "recovered", "recovering", "recovery", "caught"}

// panicHeader ends the line that Temporal puts in place of a goroutine's header.
const panicHeader = " [panic]:"

// wordsBefore reads Temporal's `... Error VALUE StackTrace coroutine root [panic]:`, which stands for a header.
func wordsBefore(s *Start, line string) bool {
	if !fixedText(s, line) {
		return false
	}
	s.Message = ""
	if at := strings.LastIndex(line[:s.Offset], "Stack"); at >= 0 {
		s.Message = logline.ReadHeader(line[:strings.LastIndexByte(line[:at], ' ')+1]).Text
	}
	if _, value, ok := strings.Cut(s.Message, "Error "); ok {
		s.Message = value
	}
	return true
}

// afterPeer reads `http: panic serving 10.0.0.1:50712: VALUE`.
func afterPeer(s *Start, _ string) bool {
	_, s.Message = ascii.CutWord(s.Message)
	return true
}

// observed reads Kubernetes' `Observed a panic: VALUE` and `"Observed a panic" panic="VALUE"`.
func observed(s *Start, _ string) bool {
	s.Message = strings.TrimSuffix(strings.TrimLeft(s.Message, `:"`), "stacktrace=<")
	if field, ok := strings.CutPrefix(s.Message, " panic="); ok {
		if quoted, err := strconv.QuotedPrefix(field); err == nil {
			s.Message, _ = strconv.Unquote(quoted) // QuotedPrefix has checked it
		}
	}
	return true
}

// ginRecovery reads `[Recovery] TIME panic recovered:`, whose value comes on a later line.
func ginRecovery(s *Start, line string) bool {
	if !strings.Contains(justBefore(s, line), "[Recovery]") || !fixedText(s, line) {
		return false
	}
	s.Message = ""
	return true
}

// signalOffStack reads `signal 23 received but handler not on signal stack`.
func signalOffStack(s *Start, line string) bool {
	before := justBefore(s, line)
	i := strings.LastIndex(before, "signal ")
	if i < 0 {
		return false
	}
	s.Offset -= len(before) - i
	return wholeText(s, line)
}

// otherPreamble reads the open set of "runtime: ..." lines, but not "container runtime: ...".
func otherPreamble(s *Start, line string) bool {
	s.Soft = true
	return s.Offset <= logline.MaxPrefix && logline.IsPrefix(line[:s.Offset], false) && wholeText(s, line)
}

// signalName reads `SIGQUIT: quit`.
func signalName(s *Start, line string) bool {
	rest := s.Message[ascii.Span(s.Message, ascii.IsUpper):]
	return len(rest) > 2 && strings.HasPrefix(rest, ": ") && ascii.IsLetter(rest[2]) &&
		!strings.HasSuffix(line[:s.Offset], "[signal ") && wholeText(s, line)
}

// windowsException reads `Exception 0xc0000005 0x0 0x18 0x6e8c14b2`.
func windowsException(s *Start, line string) bool {
	rest := line[s.Offset+len("Exception"):]
	for range 4 {
		var ok bool
		_, rest, ok = CutHex(strings.TrimPrefix(rest, " "))
		if !ok {
			return false
		}
	}
	return endAt(s, line, rest)
}

// sanitizer reads `==15227==ERROR: AddressSanitizer: heap-use-after-free on address 0x60 at pc 0x54 ...`.
func sanitizer(s *Start, line string) bool {
	words, _, _ := strings.Cut(line[s.Offset+len("==ERROR: "):], " at pc ")
	s.Message, _, _ = strings.Cut(words, " (pc ")
	before, ok := strings.CutSuffix(strings.TrimRight(justBefore(s, line), "0123456789"), "==")
	s.Offset -= len(justBefore(s, line)) - len(before)
	return ok
}

// klogFatal reads `F0614 07:44:09.122604    5120 agent.go:118] MESSAGE`.
func klogFatal(s *Start, line string) bool {
	text := line[s.Offset:]
	n := logline.KlogHeaderLength(text)
	s.Message = text[n:]
	// C++ programs write the same header, with files of their own.
	return n > 0 && strings.Contains(text[:n], ".go:")
}

// bareHeader reads a goroutine header. Text before it that speaks of a panic is its message.
func bareHeader(s *Start, line string) bool {
	var h Header
	if s.Offset == 0 || !parseAfterWord(line, s.Offset+len(headerWord), &h) || h.End == 0 {
		return false
	}
	s.Offset, s.End, s.Message = s.Offset-1, h.End, ""
	return true
}
