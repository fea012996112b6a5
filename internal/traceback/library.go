package traceback

import (
	"strings"

	"github.com/otel-gocrash/gocrash/internal/ascii"
	"github.com/otel-gocrash/gocrash/internal/frames"
	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/scan"
)

// This file finds where a library's stack begins and ends. Package frames reads what lies between.

// firstFrame finds the frames with which a stack may begin. Their Start is 0 unless a message stands before them.
func firstFrame(line string) (frames.Line, bool) {
	if !strings.ContainsAny(line, ".(") {
		return frames.Line{}, false
	}
	part, ok := frames.Scan(line)
	head := line[:part.Start]
	switch {
	case !ok || part.Function == "" && part.Positions == 0:
		return part, false
	case isDecoration(head, &part) && (part.Function != "" || part.Panic || part.WordsBefore <= 1) && !mayBeCaller(line, &part):
		part.Start = 0
		return part, true
	default:
		// A message may end in a position, so it takes more.
		return part, labelAt(head) >= 0 || part.Panic && part.Positions > 0 || part.IsWholeStack()
	}
}

// mayBeCaller matches a logger's record that has its caller before its level.
func mayBeCaller(line string, part *frames.Line) bool {
	return part.Positions == 1 && !part.Panic && logline.IsLogLine(line)
}

// isDecoration tells the words that stand before each frame, such as "called from", from a message.
func isDecoration(head string, part *frames.Line) bool {
	most := 3
	if part.Positions == 0 || part.IsWholeStack() {
		most = 2
	}
	return part.WordsBefore <= most && scan.Index(head) < 0 && (part.WordsBefore == 0 || labelAt(head) < 0) && !logline.IsLogLine(head)
}

// beginFrames takes the first line of a stack that is not in the runtime's layout.
func (c *Cursor) beginFrames(text string, part *frames.Line, t *Token) Verdict {
	// The runtime's own stack may yet show that they are a part of the value.
	c.phase = inFrames
	if c.form == FormPanic && c.stacks == 0 && c.standing == ownLine {
		c.phase = inValue
	}
	c.frames, c.decoration = 0, 0
	c.takeFrames(text, part, t)
	return Part
}

func (c *Cursor) takeFrames(text string, part *frames.Line, t *Token) {
	if c.stacks <= 1 {
		c.first.loose = true
		c.first.noteCall(text, part.Panic)
		c.first.atBottom = c.first.atBottom || part.Bottom
	}
	c.first.positions += part.Positions
	c.frames, c.decoration, c.last = c.frames+part.Positions, c.decoration|part.Decoration, afterOther
	switch {
	case part.Function != "":
	case strings.HasSuffix(text, ")") && strings.Contains(text, " (0x"):
		c.last = afterAddress
	case part.Positions > 0:
		c.last = afterPosition
	}
	t.Role, t.Text = RoleFrames, text
}

// goesOn returns the frames in a line, if it goes on with the stack. Once two frames have shown their
// decoration, a line may have no other words than a function's short name.
func (c *Cursor) goesOn(text string) (frames.Line, bool) {
	part, ok := frames.Scan(text)
	mostNew := 2 * min(part.Positions, 1)
	if c.frames < 2 && c.foreign == 0 {
		mostNew = 6
	}
	// Files with words between them are a list, as in the summary of a test run.
	isListed := c.foreign > 0 && part.Function == "" && !c.Confirmed() && !c.runsThroughPanic()
	return part, ok && !isListed && c.last != afterBreak && isDecoration(text[:part.Start], &part) && (part.Decoration&^c.decoration).Len() <= mostNew
}

// stepFrames reads a stack in any layout:
//
//	{ frames | source | bracket } [ header ]
func (c *Cursor) stepFrames(text, indent string, t *Token) Verdict {
	t.Role = RoleText
	if parseWholeHeader(text, &t.Header) {
		return c.stepHeader(t)
	}
	if c.isSourceLine(text, indent) {
		c.first.calls++
		c.last = afterOther
		return Part
	}
	if part, ok := c.goesOn(text); ok {
		c.takeFrames(text, &part, t)
		return Part
	}
	if c.isShortName(text, indent) {
		c.takeFrames(text, &frames.Line{}, t)
		return Part
	}
	if c.foreign == 0 && (strings.Trim(text, "{}[](), ") == "" || c.takeAfterPanicPlace(text, t)) {
		return Part
	}
	if forms[c.form].runtime && c.stacks > 0 {
		return c.stepStack(text, indent, t)
	}
	// An error's chain has a few words between its stacks.
	if c.IsHeading(text) {
		return Foreign
	}
	v := c.other(text)
	if v == Foreign && !c.Confirmed() && (c.foreign > maxGap || c.frames == 0) {
		return End
	}
	return v
}

// IsHeading matches the words above the next layer of an error. They may speak of
// the panic, but not as the first layer's did: those would be the next panic's.
func (c *Cursor) IsHeading(line string) bool {
	text, _ := trim(line)
	word, _ := ascii.CutWord(text)
	isFirstToAnnounce := c.Confirmed() && c.words() != "" && IsMention(text) && !announces(c.words())
	mayBeLayer := c.foreign == 0 && (c.claim == announced && !c.runsThroughPanic() || isFirstToAnnounce)
	return mayBeLayer && !logline.IsLogLine(text) && !strings.Contains(c.words(), word) && !HoldsRuntimeError(text) && !startsAnother(text) && !isTrailer(text)
}

// isSourceLine matches the "function: source" with which gin follows each position, or none.
func (c *Cursor) isSourceLine(text, indent string) bool {
	name, source := ascii.CutWord(text)
	isCode := strings.HasSuffix(name, ":") && !ascii.IsDigit(name[0]) && (!isName(source) || strings.HasSuffix(source, ")"))
	hasSources := c.frames == 1 || c.first.calls > c.frames
	return c.last == afterAddress && c.foreign == 0 && isCode && (indent != "" || hasSources && !startsAnother(text))
}

// isShortName matches a function without its package, such as "in Weigh", which only its place below a position tells from a word.
func (c *Cursor) isShortName(text, indent string) bool {
	lead, name := ascii.CutWord(text)
	return c.last == afterPosition && c.foreign == 0 && indent != "" && len(lead) <= len("from") && isName(name)
}

// takeAfterPanicPlace reads on where a report names the place of the panic first, as Ginkgo's does:
//
//	position [ value ] [ label ] frames
func (c *Cursor) takeAfterPanicPlace(text string, t *Token) bool {
	if c.first.calls != 1 || c.frames != 1 || !c.runsThroughPanic() || logline.IsLogLine(text) {
		return false
	}
	isValue := !isLabel(text) && (IsMention(text) || c.form == FormRecovered && c.message == "")
	if isValue {
		c.message, c.earlierWords = clipped(text), ""
		t.say(NewMessage, text)
	}
	return isValue || isLabel(text)
}

// StepPastSibling is StepPast where each of the stack's lines is a logger's record. Other goroutines log between those, until its last.
func (c *Cursor) StepPastSibling(line string) bool {
	const maxSiblings = 16
	return c.phase == inFrames && (c.first.atBottom || c.foreign > maxSiblings || IsMention(line)) && c.StepPast(line)
}

// StepPast is Step for a line that lacks the prefix of a headerless stack's lines. It reports whether that ends the stack.
func (c *Cursor) StepPast(line string) bool {
	text, _ := trim(line)
	if c.phase != inFrames || !logline.IsLogLine(text) && !IsMention(text) {
		return false
	}
	ends := c.endsHeaderless(text)
	c.foreign++
	return ends
}

// endsHeaderless reports whether a line ends a stack that has no header. Nothing else tells its
// frames from those of the next record, so a record that could have a stack ends it, and so does a second one.
func (c *Cursor) endsHeaderless(text string) bool {
	isHeaderless := c.phase == inFrames && c.form != FormRecord || c.phase == inReport && c.form == FormLocks
	if !isHeaderless {
		return false
	}
	isRoutine := c.foreign == 0 && c.Confirmed() && logline.ReadHeader(text).Level.Routine()
	return IsMention(text) || logline.IsLogLine(text) && !isRoutine
}

// CutPanicHeader reports whether the head of a field is Temporal's, and then returns no words.
func CutPanicHeader(head string) (string, bool) {
	if strings.HasSuffix(strings.TrimSpace(head), panicHeader) {
		return "", true
	}
	return head, false
}

// CutHead splits the text of a field where its stack begins. It fails if the text starts a dump by itself.
func CutHead(text string) (head, stack string, ok bool) {
	const maxHeadLines = 8
	stack = text
	for range maxHeadLines {
		line, rest, more := strings.Cut(stack, "\n")
		if s, isStart := FindStart(line); isStart && s.Form != FormStack && !strings.HasSuffix(line, panicHeader) {
			break
		}
		if at, _, isHeader := FindHeader(line); isHeader {
			return head + line[:at], stack[at:], true
		}
		if part, isFrame := firstFrame(line); isFrame {
			return head + line[:part.Start], stack[part.Start:], true
		}
		if CutLabel(line) != "" {
			head += line + "\n"
		}
		stack = rest
		if !more {
			break
		}
	}
	return "", text, false
}
