package frames

import (
	"path"
	"slices"
	"strings"
)

// A Frame is one call. Either its function or its file may be missing.
type Frame struct {
	Function, File string
	Line           int
}

// InC reports whether the frame has a file that is not Go's.
func (f Frame) InC() bool { return f.File != "" && !isGoFile(f.File) }

// A Stack is a list of calls, innermost first.
type Stack struct {
	Frames  []Frame
	Creator Frame // the go statement, if the text has the runtime's "created by"
}

// A block is a stack's text, cut at its positions.
type block struct {
	text      string
	positions []item
	gaps      [][]item       // gaps[i] stands before positions[i], and the last one after them all
	counts    map[string]int // of each word
}

// The sides of a position on which the rest of its frame may stand. They are offsets into gaps.
const before, after = 0, 1

// Read makes frames of a stack's lines. Where an error has a stack for each layer, it takes the one
// that runs through a panic. The strings point into text.
func Read(text string) Stack {
	b := block{text: text, gaps: make([][]item, 1, 16), counts: map[string]int{}}
	for l := (lexer{text: text}); l.next(); {
		switch it, last := l.last, len(b.gaps)-1; it.kind {
		case position, nameAndLine:
			b.positions, b.gaps = append(b.positions, it), append(b.gaps, nil)
		case word:
			b.counts[it.text]++
			fallthrough
		case name, lineNumber:
			b.gaps[last] = append(b.gaps[last], it)
		case key, number:
		}
	}
	var stack Stack
	functions, lines := b.decide(b.findFunction), b.decide(findLineNumber)
	for i, at := range b.positions {
		f := Frame{Function: functions[i].text, File: at.text, Line: max(at.line, lines[i].line)}
		if at.kind == nameAndLine {
			f = Frame{Function: at.text, Line: at.line}
		}
		if !strings.HasSuffix(text[:functions[i].start], "created by ") {
			stack.Frames = append(stack.Frames, f)
		} else if stack.Creator == (Frame{}) {
			stack.Creator = f
		}
	}
	if isOutermostFirst(stack.Frames) {
		slices.Reverse(stack.Frames)
	}
	stack.Frames = oneLayer(stack.Frames)
	return stack
}

// decide returns one item for each position, all from the side that fits better. A side on which most
// positions have nothing has only stray words.
func (b *block) decide(find func(gap []item) int) []item {
	best, bestScore := make([]item, len(b.positions)), 0
	for _, side := range [...]int{before, after} {
		found, count, score := make([]item, len(b.positions)), 0, 0
		for i, at := range b.positions {
			gap := slices.Clone(b.gaps[i+side])
			if side == before {
				slices.Reverse(gap)
			}
			if n := find(gap); n >= 0 {
				found[i], count, score = gap[n], count+1, score+b.fit(gap[n], at)
			}
		}
		if score > bestScore && 2*count >= len(b.positions) {
			best, bestScore = found, score
		}
	}
	return best
}

// findFunction picks the nearest name in a gap, or else the nearest word that is not in every frame.
func (b *block) findFunction(gap []item) int {
	at := slices.IndexFunc(gap, func(it item) bool { return it.kind == name })
	if at >= 0 || len(b.positions) == 1 {
		return at
	}
	return slices.IndexFunc(gap, func(it item) bool { return it.kind == word && b.counts[it.text] < max(2, len(b.positions)-1) })
}

func findLineNumber(gap []item) int {
	return slices.IndexFunc(gap, func(it item) bool { return it.kind == lineNumber })
}

// fit counts the signs that an item belongs to a position.
func (b *block) fit(it, at item) int {
	between := b.text[min(it.end, at.end):max(it.start, at.start)]
	pkg, _, _ := strings.Cut(path.Base(it.text), ".")
	fit := 1
	for _, sign := range [...]bool{
		!strings.ContainsAny(between, "\n}"),
		pkg == path.Base(path.Dir(at.text)),
		IsPanic(it.text, "") && path.Base(at.text) == "panic.go",
	} {
		if sign {
			fit++
		}
	}
	return fit
}

// isOutermostFirst reports whether frames are listed in the order of their calls.
func isOutermostFirst(frames []Frame) bool {
	at := slices.IndexFunc(frames, Frame.isPanic)
	switch {
	case len(frames) == 0 || frames[len(frames)-1].isEntry():
		return false
	case at < 0:
		return frames[0].isEntry()
	case at == len(frames)-1:
		return frames[0].isEntry() || slices.ContainsFunc(frames, Frame.raisesPanic)
	}
	// The runtime calls its panic, and that calls the closure that a function further out has deferred.
	deferrer, _, isClosure := strings.Cut(frames[at+1].Function, ".func")
	return frames[0].isEntry() || slices.ContainsFunc(frames[:at], func(f Frame) bool { return f.raisesPanic() || isClosure && f.Function == deferrer })
}

func (f Frame) isPanic() bool { return IsPanic(f.Function, f.File) }

func (f Frame) raisesPanic() bool {
	return f.Function == "runtime.sigpanic" || strings.HasSuffix(f.File, "runtime/signal_unix.go")
}

// isEntry matches the outermost frames of a goroutine, also where the package stands apart.
func (f Frame) isEntry() bool {
	name := f.Function[strings.LastIndexByte(f.Function, '.')+1:]
	return name == "main" || name == "serve" && strings.HasSuffix(f.File, "net/http/server.go") || f.isBottom() || f.Function == "" && strings.HasSuffix(f.File, "runtime/proc.go")
}

// isBottom matches runtime.goexit. Old releases call deferred functions through the same file.
func (f Frame) isBottom() bool {
	return strings.HasSuffix(f.Function, "goexit") || f.Function == "" && strings.Contains(f.File, "asm_") && strings.HasSuffix(f.File, ".s")
}

// oneLayer cuts frames after the first whole stack that runs through a panic, or else after the first.
func oneLayer(frames []Frame) []Frame {
	from := max(0, slices.IndexFunc(frames, Frame.isPanic))
	// The runtime's assembly also raises panics, and without names it looks like the bottom.
	from += max(0, slices.IndexFunc(frames[from:], func(f Frame) bool { return !strings.Contains(f.File, "runtime/") }))
	if end := slices.IndexFunc(frames[from:], Frame.isBottom); end > 0 {
		return frames[:from+end+1]
	}
	return frames
}
