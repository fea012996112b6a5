// Package frames reads the stacks that libraries and programs print in layouts of their own.
//
// It knows no layout. It finds the positions, which are a Go file and a number, and takes the name
// beside each for its function. Everything between is decoration. [Scan] says what one line holds of
// a stack, and [Read] makes frames of all its lines together.
package frames

import (
	"cmp"
	"math/bits"
	"strings"
	"unicode"
)

// A Line is what a line holds of a stack: any number of frames, or a part of one.
type Line struct {
	// Start and End bound that part. What stands before it may be a prefix or a message.
	Start, End int
	// First is where the first position begins, if there is one.
	First int
	// Positions counts those in Go's files.
	Positions int
	// Function is the first name that is surely a function's.
	Function string
	// Panic says that one of the frames is the runtime's panic.
	Panic bool
	// Bottom says that one is a goroutine's outermost.
	Bottom bool
	// WordsBefore and WordsAfter count the plain words on either side.
	WordsBefore, WordsAfter int
	// Decoration has all words and keys.
	Decoration Words
}

// IsWholeStack reports whether the line has so many positions that they are a stack, whatever stands before them.
func (l *Line) IsWholeStack() bool {
	const minPositions = 3
	return l.Positions >= minPositions
}

// EndsInFunction reports whether the line ends in a function that no message could be: one with its package's path, or in main or the runtime.
func (l *Line) EndsInFunction() bool {
	pkg, _, _ := strings.Cut(l.Function, ".")
	return l.WordsAfter == 0 && (strings.Contains(l.Function, "/") || pkg == "main" || pkg == "runtime")
}

// Words is a set of words, of which only the size is known.
type Words uint64

// Len estimates the number of words.
func (w Words) Len() int { return bits.OnesCount64(uint64(w)) }

func wordsOf(text string) Words {
	hash := 0
	for _, c := range []byte(text) {
		hash = (hash*31 + int(c)) % 61
	}
	return 1 << hash
}

// maxBetween is how many plain words may stand between two parts of a stack, as in "called from".
const maxBetween = 3

// Scan finds the last run of frames in a line. ok is false if the line has no part of a frame.
func Scan(text string) (line Line, ok bool) { return ScanFrom(text, 0) }

// ScanFrom is Scan for a line whose beginning is known to hold none.
func ScanFrom(text string, from int) (line Line, ok bool) {
	s := scanner{lexer: lexer{text: text, at: from}}
	for s.next() {
		s.take(&s.last)
	}
	if s.Function != "" || s.loose > 1 {
		s.Positions += s.loose
	}
	s.Panic = s.Panic || s.panicFile && (s.Function == "" || s.Positions > 1)
	s.Bottom = Frame{Function: s.Function, File: s.first.text}.isBottom()
	// Any word with a dot passes for a function, so it takes more for one that stands among words.
	mayBeProse := !s.first.isPosition() && s.Function != "" && s.WordsBefore > 0 && !isGoName(s.Function) && !strings.Contains(s.Function, "/")
	return s.Line, s.End > 0 && !mayBeProse && !saysMore(text, &s.Line)
}

// MayHavePosition is a quick test that every line with a position passes.
func MayHavePosition(text string) bool {
	if strings.Contains(text, ".go") || strings.Contains(text, ".s") && strings.ContainsAny(text, "_/") || strings.Contains(text, generated) {
		return true
	}
	for word := range strings.SplitSeq(text, " ") { // a name or another file, and its line
		if name := word[:max(strings.LastIndexByte(word, ':'), 0)]; strings.Contains(name, ".") && strings.ContainsFunc(name, unicode.IsLetter) {
			return true
		}
	}
	return false
}

type scanner struct {
	lexer
	Line
	words int // so far

	// Of the run.
	first     item // position
	loose     int  // positions that count only beside a function
	panicFile bool
	broken    bool // by a time of day or a key, with which a logger begins
}

func (s *scanner) take(it *item) {
	if it.kind <= key {
		s.Decoration |= wordsOf(it.text)
	}
	if it.kind == word && !it.keyed && !isLabel(it.text) && !isEnclosed(s.text, it) {
		s.words++
		s.WordsAfter++
	}
	if it.kind <= number {
		s.broken = s.broken || it.kind == number && isMinutesAndSeconds(s.text[it.end:]) || it.kind == key && !isLabel(it.text) && s.endsInTag()
		return
	}
	if s.beginsRun(it) {
		*s = scanner{lexer: s.lexer, words: s.words, Line: Line{Start: it.start, WordsBefore: s.words, Decoration: s.Decoration}}
		if it.isLabelled() && it.kind != name && (it.kind == lineNumber || it.line == 0) {
			s.Start = it.labelStart // it needs its label to be read again
		}
	}
	s.extendRun(it)
}

// endsInTag reports whether the run is only a name and a colon, as a host puts before the lines that it relays.
func (s *scanner) endsInTag() bool {
	return !s.first.isPosition() && strings.HasPrefix(s.text[s.End:], ": ")
}

func (s *scanner) beginsRun(it *item) bool {
	// A name that another follows is a host's or a logger's.
	isSecondName := !s.first.isPosition() && s.Function != "" && (it.kind == name || it.kind == nameAndLine)
	return s.End == 0 || s.broken || s.WordsAfter > maxBetween || isSecondName || s.followsCaller()
}

func (s *scanner) extendRun(it *item) {
	s.End, s.WordsAfter = it.end, 0
	if it.isPosition() && !s.first.isPosition() {
		s.first, s.First = *it, it.start
	}
	if it.kind == name || it.kind == nameAndLine {
		s.Function, s.Panic = cmp.Or(s.Function, it.text), s.Panic || IsPanic(it.text, "")
	}
	switch {
	case it.kind == position && it.loose:
		s.loose++
	case it.kind == position && isGoFile(it.text), it.kind == nameAndLine && isGoName(it.text):
		s.Positions++
		s.panicFile = s.panicFile || IsPanic("", it.text)
	}
}

// followsCaller reports whether the run so far is a logger's caller, which ends unlike the position that comes next.
func (s *scanner) followsCaller() bool {
	if s.Positions != 1 || s.End != s.first.end || s.End == len(s.text) || strings.IndexByte(":]\t", s.text[s.End]) < 0 {
		return false
	}
	ahead := s.lexer
	for !ahead.last.isPosition() {
		if !ahead.next() {
			return false
		}
	}
	return !strings.HasPrefix(s.text[ahead.last.end:], s.text[s.End:s.End+1])
}

func isMinutesAndSeconds(text string) bool {
	return len(text) >= len(":04:05") && text[0] == ':' && countDigits(text[1:]) == 2 && text[3] == ':' && countDigits(text[4:]) == 2
}

// isEnclosed matches a word alone in brackets, which is a function or a remark, and no prose.
func isEnclosed(text string, it *item) bool {
	return it.start > 0 && it.end < len(text) && strings.IndexByte("([", text[it.start-1]) >= 0 && strings.IndexByte(")]", text[it.end]) >= 0
}

// saysMore tells a frame from a logger's caller and from a sentence that names a function: words follow those.
func saysMore(text string, line *Line) bool {
	switch rest := text[line.End:]; {
	case line.Positions > 1, strings.HasPrefix(rest, " {"): // go-deadlock adds the source in braces
		return false
	case line.Positions == 0, strings.HasPrefix(rest, ": "), strings.HasPrefix(rest, "] "):
		return line.WordsAfter > 0
	default:
		return line.WordsAfter > 1
	}
}

// IsPanic reports whether a frame is the runtime's panic. Where the function is missing, the file stands for it.
func IsPanic(function, file string) bool {
	if function == "" {
		return strings.HasSuffix(file, "runtime/panic.go")
	}
	return function == "panic" || function == "runtime.gopanic" || function == "runtime.panic" || function == "gopanic"
}
