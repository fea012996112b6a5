package unwrap

import (
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/scan"
	"github.com/otel-gocrash/gocrash/internal/traceback"
)

// Limits on what is decoded. A line beyond them is taken as plain text.
const (
	MaxSize  = 16 << 20
	MaxDepth = 4
)

// A Decoder splits records into lines.
type Decoder struct {
	// Known has the wrappers of dumps that are under way. Only a start shows by its text which
	// field it is in; for the lines after it, the key must be known.
	Known []*Wrapper
	// Limited is set when a line was too large or too deeply nested to decode.
	Limited bool

	yield  func(*Line)
	line   Line
	offset int
}

// Decode calls yield with each line of a record's text. The line is valid during the call. If the
// text is one field of a record, context holds the others.
func (d *Decoder) Decode(text string, context []logline.Field, yield func(*Line)) {
	d.yield, d.offset = yield, 0
	if len(context) > 0 && HoldsStack(text) {
		d.unpack(text, "", "", context, nil, 0)
	} else {
		eachLine(text, func(line string, offset int) {
			d.offset = offset
			d.decode(line, nil, 0)
		})
	}
	d.yield, d.line = nil, Line{}
}

// eachLine leaves out a blank line after another, which says nothing more.
func eachLine(text string, visit func(line string, offset int)) {
	for offset, wasBlank := 0, false; offset == 0 || offset < len(text); {
		line, _, _ := strings.Cut(text[offset:], "\n")
		blank := skipSpace(line, 0) == len(line)
		if !blank || !wasBlank {
			visit(line, offset)
		}
		offset, wasBlank = offset+len(line)+1, blank
	}
}

// Within returns what a line that was decoded before w was known holds under w's keys.
func (w *Wrapper) Within(line *Line) Line {
	inner := *line
	inner.Text = clean(line.Text)
	if len(line.envelope) < len(w.envelope) && line.Lead == nil {
		d := Decoder{Known: []*Wrapper{w}, yield: func(found *Line) { inner.Text, inner.envelope = found.Text, found.envelope }}
		d.decode(inner.Text, line.envelope, len(line.envelope))
	}
	return inner
}

func (d *Decoder) decode(line string, around envelope, depth int) {
	if len(line) > MaxSize || depth > MaxDepth {
		d.Limited = true
		d.add(line, around, nil)
		return
	}
	line = clean(line)
	anchored := scan.Index(line) >= 0
	switch {
	case anchored && isLabelledHeader(line):
	case (anchored || len(d.Known) > 0) && d.decodeRecord(line, anchored, around, depth):
		return
	case anchored:
		if text, ok := decodeStack(line); ok {
			d.decodeLines(text, around, depth+1)
			return
		}
	}
	d.add(line, around, nil)
}

func (d *Decoder) decodeLines(text string, around envelope, depth int) {
	eachLine(text, func(line string, _ int) { d.decode(line, around, depth) })
}

func (d *Decoder) add(text string, around envelope, lead *Lead) {
	d.line = Line{Text: text, Offset: d.offset, Lead: lead, envelope: around}
	d.yield(&d.line)
}

// isLabelledHeader reports whether all that looks structured or escaped in line is a goroutine's labels.
func isLabelledHeader(line string) bool {
	start, end, ok := traceback.FindHeader(line)
	return ok && strings.Contains(line[start:end], "{") && !hasNewline(line[:start]) && !hasNewline(line[end:]) &&
		!strings.Contains(line[:start], `"`)
}

// decodeRecord reads line as JSON or logfmt, and reports whether one of its fields matters.
func (d *Decoder) decodeRecord(line string, anchored bool, around envelope, depth int) bool {
	outer, fields := logline.FindRecord(line)
	if len(fields) == 0 || !isOuter(outer) {
		return false
	}
	chosen, weight := d.choose(fields, anchored, around)
	if weight >= hasFrames {
		field := fields[chosen]
		d.unpack(strings.TrimSuffix(field.Text(), "\n"), field.Key, outer, slices.Delete(fields, chosen, chosen+1), around, depth+1)
		return true
	}
	if anchored {
		// A record may be just the first of the lines in a text with escaped newlines, or a part of a start's message.
		if _, isStart := traceback.FindStart(outer); isStart || HoldsStack(line) && !strings.HasSuffix(strings.TrimSpace(line), "}") {
			return false
		}
		if fields.Level("") >= logline.LevelPanic {
			lead := Lead{Start: traceback.Logged(saidBy(fields, outer, "", ""))}
			lead.Offset = len(outer)
			d.add(line, around, &lead)
			return true
		}
	}
	// A logger's mention is read as a whole. A shipper's shows in which field the frames will come.
	if chosen < 0 || weight == hasMention && (outer != "" && logline.ReadHeader(outer).Level != logline.LevelNone || fields.Level("") != logline.LevelNone) {
		return false
	}
	field := fields[chosen]
	d.decodeLines(field.Text(), around.enclose(field.Key, outer, slices.Delete(fields, chosen, chosen+1)), depth+1)
	return true
}

// isOuter reports whether text can stand before a record. If it is Go's own, what follows is a
// part of its message.
func isOuter(text string) bool {
	if hasNewline(text) {
		return false
	}
	s, ok := traceback.FindStart(text)
	return !ok || !s.Wrapped && s.Form != traceback.FormStack
}

// How likely a field is to hold a dump's text.
type likelihood int

const (
	unlikely likelihood = iota
	hasMention
	hasKnownKey
	hasStart
	hasFrames
	hasPanicFrame
	hasHeader
)

// choose returns the field that holds a dump's text, or -1.
func (d *Decoder) choose(fields []logline.Field, anchored bool, around envelope) (chosen int, best likelihood) {
	chosen = -1
	for i, field := range fields {
		weight := unlikely
		if anchored && field.Escaped() {
			weight = weigh(field, len(around))
		}
		if weight < hasKnownKey && slices.ContainsFunc(d.Known, func(w *Wrapper) bool { return w.leadsTo(around, field.Key) }) {
			weight = hasKnownKey
		}
		// Of two stacks without a header, zap writes the record's own last.
		if weight > best || weight == hasFrames && best == hasFrames {
			chosen, best = i, weight
		}
	}
	return chosen, best
}

func weigh(field logline.Field, depth int) likelihood {
	if HoldsStack(field.Value) {
		if _, _, ok := traceback.FindHeader(field.Value); ok || strings.HasPrefix(field.Value, scan.Base64Header) {
			return hasHeader
		}
		if strings.Contains(field.Value, "panic.go:") {
			return hasPanicFrame
		}
		return hasFrames
	}
	if scan.Index(field.Value) < 0 || len(field.Value) <= len("panicking") && !strings.Contains(field.Value, ":") {
		return unlikely // one word alone is a level or a tag
	}
	text := clean(field.Text())
	if _, ok := traceback.FindStart(text); ok || traceback.IsPanicLine(text) {
		return hasStart
	}
	// The field may hold a logger's record.
	if _, inner := logline.FindRecord(text); depth < MaxDepth {
		if inner.Level("") >= logline.LevelPanic || slices.ContainsFunc(inner, func(f logline.Field) bool { return f.Escaped() && weigh(f, depth+1) >= hasStart }) {
			return hasStart
		}
	}
	if traceback.IsMention(text) {
		return hasMention
	}
	return unlikely
}

// unpack adds the lines of a field that holds a whole stack, led by what the record says of it.
func (d *Decoder) unpack(text, key, outer string, others logline.Fields, around envelope, depth int) {
	around = around.enclose(key, outer, others)
	if !strings.Contains(text, "\n") && depth <= MaxDepth {
		// The field holds another record, or its lines are encoded once more.
		if text = clean(text); d.decodeRecord(text, true, around, depth) {
			return
		}
		text, _ = decodeStack(text)
	}
	if head, stack, ok := cutHead(text); ok {
		said := saidBy(others, outer, key, head)
		if s, isStart := traceback.FindStart(outer); isStart && s.Form == traceback.FormRecovered {
			said.Level = logline.LevelPanic
		}
		if strings.HasSuffix(strings.TrimSpace(head), panicHeader) {
			said = saidBy(others, outer, key, "")
			said.Level = logline.LevelPanic
		}
		// A record that says nothing may be a shipper's, with only some of a dump's lines.
		if said.Text != "" || said.Level >= logline.LevelPanic {
			d.add("", around, &Lead{Start: traceback.Logged(said), Whole: true})
			text = stack
		}
	}
	d.decodeLines(text, around, depth)
}

// panicHeader ends the line that Temporal puts in place of a goroutine's header.
const panicHeader = " [panic]:"

// maxHeadLines is how many lines before a stack, in one field, can be its message.
const maxHeadLines = 8

// cutHead splits text where its stack begins. It fails if the text starts a dump by itself.
func cutHead(text string) (head, stack string, ok bool) {
	stack = text
	for range maxHeadLines {
		line, rest, more := strings.Cut(stack, "\n")
		if s, isStart := traceback.FindStart(line); isStart && s.Form != traceback.FormStack && !strings.HasSuffix(line, panicHeader) {
			break
		}
		if at, _, isHeader := traceback.FindHeader(line); isHeader {
			return head + line[:at], stack[at:], true
		}
		if traceback.IsFrame(line) {
			return head, stack, true
		}
		if traceback.CutLabel(line) != "" {
			head += line + "\n"
		}
		if stack = rest; !more {
			break
		}
	}
	return "", text, false
}
