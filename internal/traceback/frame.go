package traceback

import (
	"strings"
	"unicode"

	"github.com/otel-gocrash/gocrash/internal/ascii"
	"github.com/otel-gocrash/gocrash/internal/logline"
)

// parseCall reads `main.(*T).M(0x1, {0x2, 0x3})` and yields "main.(*T).M".
func parseCall(text string) (name string, ok bool) {
	if !strings.HasSuffix(text, ")") {
		return "", false
	}
	open := strings.LastIndexByte(text, '(')
	if open <= 0 || !startsArguments(text[open+1:]) {
		return "", false
	}
	return text[:open], isName(text[:open])
}

// parseDamagedCall reads a call that was chopped in its arguments, or has other output glued to it.
func parseDamagedCall(text string) (name string, ok bool) {
	for i := 1; i < len(text); i++ {
		if text[i] == '(' && (startsArguments(text[i+1:]) || strings.Trim(text[i+1:], "{0.") == "") {
			// "main.f() failed" is a sentence; with arguments, it is not.
			sentence := strings.HasPrefix(text[i:], "() ") || strings.HasPrefix(text[i:], "():")
			return text[:i], !sentence && IsPlainCall(text[:i])
		}
	}
	return "", false
}

// IsPlainCall reports whether "name(" and arguments is a call wherever it stands in a stack.
func IsPlainCall(name string) bool { return isQualified(name) && isName(name) }

// IsArguments reports whether s is the rest of a call after its "(": `0x1, {0x2, 0x3})`.
func IsArguments(s string) bool {
	return s != "" && s[len(s)-1] == ')' && (len(s) > 2 && s[:2] == "0x" || startsArguments(s)) && strings.IndexByte(s, '(') < 0
}

// startsArguments checks how an argument list begins. The rest is not checked: releases keep changing it.
func startsArguments(s string) bool {
	s = strings.TrimLeft(s, "{")
	return strings.HasPrefix(s, "0x") || s != "" && (s[0] == ')' || s[0] == '}' || s[0] == '_' || s[0] == '?') || strings.HasPrefix(s, "...")
}

// notInName marks the bytes that no function name holds.
var notInName = func() (marks [256]bool) {
	for c := range marks {
		marks[c] = c <= ' ' || strings.IndexByte("\"'`=:;<>|!?#$&\\", byte(c)) >= 0
	}
	return marks
}()

func isName(s string) bool {
	for i := range len(s) {
		if notInName[s[i]] {
			// The methods of unnamed types spell the type out: go.(*struct { io.Reader }).Read
			return strings.HasPrefix(s[i:], " {") && strings.Contains(s[i:], "}") && isQualified(s[:i]) &&
				(strings.HasSuffix(s[:i], "struct") || strings.HasSuffix(s[:i], "interface"))
		}
	}
	return s != ""
}

// isQualified reports whether a name has a package, as all but "panic" do.
func isQualified(name string) bool {
	return name == "panic" || strings.IndexByte(name, '.') > 0 && name[len(name)-1] != '.'
}

// parseCreator reads `created by main.main in goroutine 1` and yields "main.main".
func parseCreator(text string) (name string, ok bool) {
	if !strings.HasPrefix(text[1:], "reated by ") {
		return "", false
	}
	const parent = "in goroutine " // which may be chopped
	name, rest := ascii.CutWord(text[len("created by "):])
	if rest != "" && ascii.IsLetter(rest[0]) && !strings.HasPrefix(rest, parent[:min(len(rest), len(parent))]) {
		return "", false
	}
	return name, IsPlainCall(name)
}

// ParentOf reads " in goroutine 7" after a creator's name and yields 7, or else 0.
func ParentOf(rest string) uint64 {
	id, _, _ := cutDecimal(strings.TrimPrefix(rest, " in goroutine "))
	return id
}

// A position is a parsed location line.
type position struct {
	file string
	line int
	tail string // what follows the number, such as " +0x1d"
}

// parsePosition reads `/src/main.go:42 +0x1d fp=0xc0 sp=0xc1 pc=0x4a`. It is lenient: see certain.
func parsePosition(text string) (p position, ok bool) {
	for from := 0; ; {
		colon := strings.IndexByte(text[from:], ':')
		if colon < 0 {
			return p, false
		}
		from += colon + 1
		line, tail, isNumber := cutCount(text[from:])
		if !isNumber {
			continue
		}
		if tail == "" || tail[0] <= ' ' || tail[0] == '"' {
			p = position{file: text[:from-1], line: line, tail: tail}
			return p, isPath(p.file) && (p.hasOffset() || p.inSource() || tail == "" && hasExtension(p.file))
		}
	}
}

// IsPlainPosition reports whether text is "FILE:LINE", and a position wherever a call stands before it.
func IsPlainPosition(text, file string) bool {
	p, ok := parsePosition(text)
	return ok && p.file == file && p.tail == "" && p.inSource()
}

// isPath rejects log text that happens to end in a position. A path may hold spaces, but not
// before its first slash.
func isPath(file string) bool {
	first, _, hasSpace := strings.Cut(file, " ")
	if !hasSpace {
		return file != "" && (file[0] == '/' || file[0] != '{' && !strings.ContainsAny(file, "\"\t="))
	}
	return strings.Contains(first, "/") && !ascii.IsDigit(file[0]) && file[0] != '[' && !strings.ContainsAny(file, "\"\t|") && !strings.Contains(file, " /")
}

func hasExtension(file string) bool {
	dot := strings.LastIndexByte(file, '.')
	// A longer ending is more likely a host name before a port.
	return dot > 0 && dot+1 < len(file) && ascii.IsLetter(file[dot+1]) && !strings.Contains(file, "://") &&
		(len(file)-dot <= 3 || strings.Contains(file, "/"))
}

func (p position) inSource() bool { return logline.IsSource(p.file) }

func (p position) hasOffset() bool {
	return strings.HasPrefix(p.tail, " +0x") || strings.HasPrefix(p.tail, " fp=0x") || p.inC()
}

func (p position) inC() bool { return strings.HasPrefix(p.tail, " pc=0x") }

// certain reports whether the line is a position even with no function line before it.
func (p position) certain() bool {
	return p.hasOffset() || p.inSource() && !strings.ContainsFunc(p.tail, isWordRune)
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
