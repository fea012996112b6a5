// Package frames reads the stacks that libraries and programs print in layouts of their own.
//
// It knows no layout. It finds the positions, which are a Go file and a number, and takes the name
// beside each for its function. Everything between is decoration. [Scan] says what one line holds of
// a stack, and [Read] makes frames of all its lines together.
package frames

import (
	"hash/crc32"
	"math/bits"
	"strings"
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
	// WordsBefore and WordsAfter count the plain words on either side.
	WordsBefore, WordsAfter int
	// Decoration has all words and keys.
	Decoration Words
}

// Words is a set of words, of which only the size is known.
type Words uint64

// Len estimates the number of words.
func (w Words) Len() int { return bits.OnesCount64(uint64(w)) }

func wordsOf(text string) Words { return 1 << (crc32.ChecksumIEEE([]byte(text)) % 64) }

// maxBetween is how many plain words may stand between two parts of a stack, as in "called from".
const maxBetween = 3

// Scan finds the last run of frames in a line. ok is false if the line has no part of a frame.
func Scan(text string) (line Line, ok bool) {
	var (
		l            = lexer{text: text}
		words        int  // so far
		loose        int  // positions that count only beside a function
		hasPositions bool // in any file
		panicFile    bool
	)
	for l.next() {
		it := &l.last
		if it.kind <= key {
			line.Decoration |= wordsOf(it.text)
		}
		if it.kind == word && !it.keyed && !isEnclosed(text, it) {
			words++
			line.WordsAfter++
		}
		if it.kind <= number {
			continue
		}
		// A name that another follows is a host's or a logger's.
		if !ok || line.WordsAfter > maxBetween || !hasPositions && line.Function != "" && it.kind != position && it.kind != lineNumber {
			line, ok = Line{Start: it.start, WordsBefore: words, Decoration: line.Decoration}, true
			loose, hasPositions, panicFile = 0, false, false
		}
		line.End, line.WordsAfter = it.end, 0
		if it.kind >= position && !hasPositions {
			line.First, hasPositions = it.start, true
		}
		if it.kind == name || it.kind == nameAndLine {
			line.Panic = line.Panic || IsPanic(it.text, "")
			if line.Function == "" {
				line.Function = it.text
			}
		}
		switch {
		case it.kind == position && it.loose:
			loose++
		case it.kind == position && isGoFile(it.text), it.kind == nameAndLine && isGoName(it.text):
			line.Positions++
			panicFile = panicFile || IsPanic("", it.text)
		}
	}
	if line.Function != "" || loose > 1 {
		line.Positions += loose
	}
	line.Panic = line.Panic || panicFile && (line.Function == "" || line.Positions > 1)
	return line, ok && !saysMore(text, &line)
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
