package traceback

import (
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/ascii"
)

// signalDetails are the lines between a start and its first stack that describe a signal.
var signalDetails = []string{"[signal SIG", "[signal 0x", "PC=0x", "signal arrived during ", "instruction bytes: "}

// runtimeNotes are the lines that the runtime prints between frames, and that say nothing we keep.
var runtimeNotes = []string{
	"runtime: ",
	"traceback: ",
	"stack: frame={",
	"^ <", "^ SP", "^ FP", "^ LR",
	"7 6 5 4  3 2 1 0", "7 6 5 4 3 2 1 0", "3 2 1 0  7 6 5 4", "0 1 2 3  4 5 6 7",
	"goroutine running on other thread; stack",
	"panic during panic",
	"stack trace unavailable",
}

// trailers come from the parent process once the child is dead.
var trailers = []string{"exit status ", "signal: ", "FAIL\t", "FAIL ", "*** Test killed"}

func isTrailer(text string) bool { return text == "FAIL" || hasAnyPrefix(text, trailers) }

// isNote matches runtimeNotes, and the lines of a hex dump: `0x000000c000046770:  0x00...` and, since Go 1.26, `000000c000046770: 00...`.
func isNote(text string) bool {
	address := strings.TrimPrefix(text, "0x")
	digits := ascii.Span(address, isHex)
	return hasAnyPrefix(text, runtimeNotes) || (digits == 8 || digits == 16) && strings.HasPrefix(address[digits:], ": ")
}

// isElision matches `...12 frames elided...` and `...additional frames elided...`.
func isElision(text string) bool {
	return strings.HasPrefix(text, "...") && strings.Contains(text, " frames elided")
}

// registerNames lists the registers of all architectures but the numbered ones: r0, x5, t1, s11, a7.
var registerNames = []string{
	"rax", "rbx", "rcx", "rdx", "rdi", "rsi", "rbp", "rsp", "rip", "rflags", "cs", "fs", "gs",
	"eax", "ebx", "ecx", "edx", "edi", "esi", "ebp", "esp", "eip", "eflags",
	"lr", "sp", "pc", "fault", "cpsr", "trap", "error", "oldmask", "fp", "ip",
	"ctr", "link", "xer", "ccr", "lo", "hi", "ra", "gp", "tp",
}

// CutRegister reads `rax    0xca`. Some architectures print a second one on the same line.
func CutRegister(text string) (name string, value uint64, rest string, ok bool) {
	name, rest = ascii.CutWord(text)
	number, rest := ascii.CutWord(rest)
	value, junk, ok := CutHex(number)
	if !ok || junk != "" || name == "" {
		return "", 0, "", false
	}
	numbered := len(name) > 1 && len(name) <= 3 && strings.IndexByte("rxtsa", name[0]) >= 0 && ascii.All(name[1:], ascii.IsDigit)
	return name, value, rest, numbered || slices.Contains(registerNames, name)
}

func isRegisterLine(text string) bool {
	_, _, rest, ok := CutRegister(text)
	if ok && rest != "" && ascii.IsLetter(rest[0]) {
		_, _, _, ok = CutRegister(rest)
	}
	return ok
}

// parseRunningTest reads `TestX/sub (10m0s)`.
func parseRunningTest(text string) (name, running string, ok bool) {
	name, rest := ascii.CutWord(text)
	running, _, _ = strings.Cut(strings.TrimPrefix(rest, "("), ")")
	return name, running, ascii.HasShape(rest, "(#") && strings.Contains(rest, "s)")
}

// IsTestName matches the name of a function that "go test" runs, with or without subtests.
func IsTestName(name string) bool {
	return hasAnyPrefix(name, []string{"Test", "Benchmark", "Fuzz", "Example"})
}

// CutRecovered removes the mark that ends the value of a panic that was recovered and raised again.
func CutRecovered(value string) (string, bool) {
	if i := strings.LastIndex(value, "[recovered"); i >= 0 {
		if mark := value[i:]; strings.HasPrefix(mark, "[recovered]") || strings.HasPrefix(mark, "[recovered, ") {
			return strings.TrimSuffix(value[:i], " "), true
		}
	}
	return value, false
}

// isRequestLine matches `GET /path HTTP/1.1`, with which gin starts its copy of the request.
func isRequestLine(text string) bool {
	method, rest := ascii.CutWord(text)
	_, protocol := ascii.CutWord(rest)
	return ascii.Span(method, ascii.IsUpper) == len(method) && strings.HasPrefix(protocol, "HTTP/")
}

// isRequestHeader matches `User-Agent: curl`.
func isRequestHeader(text string) bool {
	name, _ := ascii.CutWord(text)
	return ascii.IsUpper(name[0]) && strings.HasSuffix(name, ":")
}
