package traceback

import (
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/logline"
)

// Libraries print stacks in dialects of their own. A frame is read by its shape: it is a function
// and a position, in either order, on one line or two, behind marks or a number.

// A frameLine is a line of a library's stack. It has a function, a position, or both.
type frameLine struct {
	function string
	position
}

// dialects are the shapes of such a line, once its marks are gone.
var dialects = []func(text string) (frameLine, bool){
	functionThenPosition,
	positionThenFunction,
	positionAlone,
	functionAlone,
}

// frameMarks stand before a frame's line, and so do numbers.
var frameMarks = []string{"|", "│", "->", "-", "*", "at"}

// IsFrameMark reports whether a word is one that libraries put before each frame.
func IsFrameMark(word string) bool {
	return slices.ContainsFunc(frameMarks, func(mark string) bool { return word == mark || len(mark) == 1 && strings.Trim(word, mark) == "" })
}

// culpritArrow is how chi marks the frame that panicked. It leaves out the runtime's panic.
const culpritArrow = "->"

func readFrameLine(text string) (frameLine, bool) {
	const maxLength = 2048
	if len(text) <= maxLength {
		for _, dialect := range dialects {
			if f, ok := dialect(text); ok {
				return f, true
			}
		}
	}
	return frameLine{}, false
}

// cutMarks drops what stands before a frame: `| `, `-> `, `at `, `#3 `, `2). `.
func cutMarks(text string) string {
	for {
		word, rest := cutWord(text)
		number := strings.Trim(word, "#[]().:")
		isNumber := number != "" && span(number, isDigit) == len(number)
		if rest == "" || !isNumber && !IsFrameMark(word) {
			return text
		}
		text = rest
	}
}

// functionAlone reads zap's and pkg/errors' `main.(*T).M`, and errorx's `main.f()`.
func functionAlone(text string) (frameLine, bool) {
	name := strings.TrimSuffix(text, "()")
	return frameLine{function: name}, isBareName(name)
}

// positionAlone reads `/src/main.go:42`.
func positionAlone(text string) (frameLine, bool) {
	p, ok := parsePosition(text)
	return frameLine{position: p}, ok && p.certain()
}

// functionThenPosition reads `main.f /src/main.go:42`, `f (main.go:42)`, `main.f(main.go:42)` and `main.f@/src/main.go:42`.
func functionThenPosition(text string) (frameLine, bool) {
	file := strings.LastIndex(text, ":")
	if file < 0 {
		return frameLine{}, false
	}
	file = strings.LastIndexAny(text[:file], " \t([") + 1
	for _, joint := range []string{"@/", ":/"} {
		if i := strings.Index(text[file:], joint); i > len("C") {
			file += i + 1
		}
	}
	if strings.HasSuffix(strings.TrimRight(text[:file], " \t"), ":") && text[file-1] != ':' {
		return frameLine{}, false // "app.web: " is a platform's tag
	}
	p, ok := parsePosition(strings.TrimRight(text[file:], ")]"))
	function, isFunction := readFunction(strings.TrimSuffix(strings.TrimRight(text[:file], " \t([@:|-"), " at"))
	return frameLine{function, p}, ok && p.inSource() && p.certain() && (isFunction || function != "" && text[file-1] == '(')
}

// positionThenFunction reads `/src/main.go:42 main.f`, `main.go:42: f()` and `/src/main.go:42 (f) ---`.
func positionThenFunction(text string) (frameLine, bool) {
	word, rest := cutWord(text)
	p, ok := parsePosition(strings.TrimRight(word, ":,"))
	if !ok || !p.inSource() {
		return frameLine{}, false
	}
	word, rest = cutWord(cutMarks(strings.TrimPrefix(rest, "in ")))
	enclosed := len(word) > 2 && word[0] == '(' && word[len(word)-1] == ')' && (isLetter(word[1]) || word[1] == '(') && !strings.Contains(word, "-")
	if enclosed {
		word = word[1 : len(word)-1]
	}
	function, isFunction := readFunction(word)
	// go-deadlock adds the source in braces.
	ends := rest == "" || rest[0] == '{' || !strings.ContainsFunc(rest, isWordRune)
	return frameLine{function, p}, ends && (isFunction || function != "" && enclosed)
}

// readFunction reads a name, with or without arguments. sure says that it is more than a word.
func readFunction(text string) (name string, sure bool) {
	if name, ok := parseCall(text); ok {
		return name, true
	}
	if !isName(text) || isDigit(text[0]) {
		return "", false
	}
	return text, isBareName(text)
}

// takeFirstFrame begins a stack that has no header.
func (c *Cursor) takeFirstFrame(text string, t *Token) bool {
	if name, ok := parseCall(text); ok && isQualified(name) {
		c.beginStack(inStack)
		c.evidence |= rewritten // its header was cut off
		return c.takeFrameLine(text, "", t)
	}
	// After the runtime's own "panic:", such lines are the value.
	if forms[c.form].runtime && (c.form != FormPanic || c.has(ownLine) && !strings.HasPrefix(text, culpritArrow)) {
		return false
	}
	f, ok := readFrameLine(cutMarks(text))
	if !ok || f.file == "" && c.phase == inValue && c.message == "" || c.form == FormFrames && f.hasOffset() {
		return false
	}
	c.beginStack(inFrames)
	c.evidence |= libraryFrames
	c.note(positionFirst, f.function == "")
	return c.stepFrames(text, "", t) == Part
}

// stepFrames reads a library's stack:
//
//	{ function position | position [ function | source ] | frame }
func (c *Cursor) stepFrames(text, indent string, t *Token) Verdict {
	bare := cutMarks(text)
	f, ok := readFrameLine(bare)
	if !ok && c.awaitsPosition() {
		f.position, ok = parsePosition(bare)
	}
	switch {
	case c.isSourceLine(text, indent):
		c.last, c.evidence, t.Role = afterOther, c.evidence|sourceLines, RoleText
		return Part
	case c.takeAfterPanicPlace(text, t):
		return Part
	case ok && !c.lostTouch():
		c.note(throughPanic|belowPanic, strings.HasPrefix(text, culpritArrow))
		c.note(rewritten, f.function != "" && (strings.HasSuffix(f.file, ".go") || f.file == "" && isDigit(text[0]) && bare != text))
		c.takeLibraryFrame(f, t)
		return Part
	case parseHeader(text, &t.Header) && t.Header.End > 0 && !c.has(settled) && c.form != FormFrames:
		c.evidence &^= libraryFrames | positionFirst
		return c.beginGoroutine(t) // what looked like a frame was the end of the message
	}
	v := c.other(text, t)
	// An error's chain has a few words between its stacks.
	if v == Foreign && !c.has(confirmed) && (c.foreign > maxGap || !c.has(positioned)) {
		return End
	}
	return v
}

// takeAfterPanicPlace reads on where a report names only the place of the panic, as Ginkgo's does:
//
//	position [ value ] [ label ] call
func (c *Cursor) takeAfterPanicPlace(text string, t *Token) bool {
	if c.frames != 1 || c.last != afterLonePosition || !c.has(throughPanic) || c.foreign > 0 || logline.IsLogLine(text) {
		return false
	}
	t.Role = RoleText
	if name, ok := parseCall(text); ok && isQualified(name) && !IsPanicFrame(name, "") {
		c.phase = inStack
		return c.takeFrameLine(text, "", t)
	}
	if !isLabel(text) && IsMention(text) && !IsFrame(text) {
		t.say(NewMessage, text)
		return true
	}
	return isLabel(text)
}

// isSourceLine matches the "function: source" with which gin follows each position.
func (c *Cursor) isSourceLine(text, indent string) bool {
	name, _ := cutWord(text)
	return c.last == afterLonePosition && c.has(addresses) && strings.HasSuffix(name, ":") && c.foreign == 0 &&
		(indent != "" || (c.frames == 1 || c.has(sourceLines)) && !startsAnother(text))
}

func (c *Cursor) takeLibraryFrame(f frameLine, t *Token) {
	t.Text, t.File, t.Line, t.InC = f.function, f.file, f.line, false
	switch {
	case c.last == afterBottom && c.has(confirmed):
		t.Role = RoleNote // an error that wraps the panic adds a stack of its own
		return
	case f.file == "" && c.last == afterLonePosition && c.has(positionFirst):
		c.frames--
		c.witness(f.function, "")
		c.frames++
		c.last, t.Role = afterOther, RoleFunction
		return
	case f.file == "":
		c.takeCall(RoleCall, f.function, t)
		return
	case f.function == "" && c.awaitsPosition():
		c.last, t.Role = afterOther, RolePosition
	default:
		c.witness(f.function, f.file)
		c.frames++
		if c.last, t.Role = afterOther, RoleFrame; f.function == "" {
			c.last = afterLonePosition
		}
	}
	c.evidence |= positioned
	c.note(addresses, f.hasPC())
	c.note(confirmed|settled, f.inSource() && c.isProvedBy(byAnyFrame))
	if isBottom(f.file) && c.last != afterLonePosition {
		c.last = afterBottom
	}
}

// IsOutermostFirst reports whether a library lists the functions of a stack in the order of their calls.
func IsOutermostFirst(functions []string) bool {
	isEntry := func(name string) bool {
		return name == "runtime.goexit" || name == "runtime.main" || name == "main.main"
	}
	at := slices.IndexFunc(functions, func(name string) bool { return IsPanicFrame(name, "") })
	switch {
	case len(functions) == 0 || isEntry(functions[len(functions)-1]):
		return false
	case at < 0 || at == len(functions)-1:
		return isEntry(functions[0])
	default:
		// The runtime calls its panic, and that calls the closure that a function further out has deferred.
		deferrer, _, isClosure := strings.Cut(functions[at+1], ".func")
		return isEntry(functions[0]) || slices.Contains(functions[:at], "runtime.sigpanic") || isClosure && slices.Contains(functions[:at], deferrer)
	}
}

// isBottom matches the file of runtime.goexit.
func isBottom(file string) bool {
	return strings.HasSuffix(file, ".s") && strings.Contains(file, "asm_")
}

// endsHeaderless reports whether a line ends a stack that has no header. Nothing else tells its
// frames from those of the next record, so a record that could have a stack ends it, and so does a second one.
func (c *Cursor) endsHeaderless(text string) bool {
	if forms[c.form].runtime && c.kind != RecoveredPanic || c.phase >= inRace || c.form == FormRecord {
		return false
	}
	return IsMention(text) || logline.IsLogLine(text) && (c.last == afterBottom || c.foreign > 0 || !c.has(confirmed) || logline.ReadHeader(text).Level >= logline.LevelWarn)
}
