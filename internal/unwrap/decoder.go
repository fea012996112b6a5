package unwrap

import (
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/grammar"
	"github.com/otel-gocrash/gocrash/internal/scan"
)

// Limits on what is decoded. A line beyond them is taken as plain text.
const (
	MaxSize  = 16 << 20
	MaxDepth = 4
)

// escapedKey is the Key of lines that stood in one line with escaped newlines.
const escapedKey = `\n`

// A Decoder splits records into lines.
type Decoder struct {
	// Keys are those under which open dumps get their lines. Only a start shows by its text
	// which field it is in; for the lines after it, the key must be known.
	Keys []string
	// Limited is set when a line was too large or too deeply nested to decode.
	Limited bool

	lines  []Line
	offset int
}

// Decode appends the lines in a record's text to lines. If the text is one field of a record,
// context holds the other fields that may say what it is.
func (d *Decoder) Decode(lines []Line, text string, context []Field) []Line {
	d.lines, d.offset = lines, 0
	if len(context) > 0 && HoldsStack(text) {
		d.unpack(text, "", Envelope{Key: escapedKey, Fields: context}, 0)
	} else {
		for more := true; more; {
			var line string
			line, text, _ = strings.Cut(text, "\n")
			d.decode(line, &Envelope{}, 0)
			d.offset += len(line) + 1
			more = text != ""
		}
	}
	lines, d.lines = d.lines, nil
	return lines
}

func (d *Decoder) decode(line string, around *Envelope, depth int) {
	if len(line) > MaxSize || depth > MaxDepth {
		d.Limited = true
		d.add(line, around, nil)
		return
	}
	line = clean(line)
	anchored := scan.Index(line) >= 0
	if anchored && isLabelledHeader(line) {
		d.add(line, around, nil)
		return
	}
	if (anchored || len(d.Keys) > 0) && d.decodeRecord(line, anchored, around, depth) {
		return
	}
	if anchored && HoldsStack(line) {
		inner := *around
		inner.Key = escapedKey
		if strings.Contains(line, rsyslogNewline) {
			d.decodeLines(strings.ReplaceAll(line, rsyslogNewline, "\n"), &inner, depth+1)
		} else {
			d.decodeLines(unescape(line), &inner, depth+1)
		}
		return
	}
	d.add(line, around, nil)
}

func (d *Decoder) decodeLines(text string, around *Envelope, depth int) {
	for line := range strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n") {
		d.decode(line, around, depth)
	}
}

func (d *Decoder) add(text string, around *Envelope, lead *Lead) {
	d.lines = append(d.lines, Line{Text: text, Offset: d.offset, Envelope: *around, Lead: lead})
}

// isLabelledHeader reports whether all that looks structured or escaped in line is a goroutine's labels.
func isLabelledHeader(line string) bool {
	start, end, ok := grammar.FindHeader(line)
	return ok && strings.Contains(line[start:end], `labels:{"`) && !hasNewline(line[:start]) && !hasNewline(line[end:])
}

func hasNewline(text string) bool {
	return slices.ContainsFunc(newlines, func(newline string) bool { return strings.Contains(text, newline) })
}

// newlines are the ways in which a line break is written inside a record.
var newlines = []string{"\n", `\n`, rsyslogNewline, `\u000a`}

// HoldsStack reports whether text has several lines, plain or escaped, and a stack may be among them.
func HoldsStack(text string) bool {
	text = strings.TrimSuffix(strings.TrimSuffix(text, "\n"), `\n`)
	return hasNewline(text) && (strings.Contains(text, ".go:") || strings.Contains(text, "oroutine "))
}

// decodeRecord reads line as JSON or logfmt, and reports whether one of its fields matters.
func (d *Decoder) decodeRecord(line string, anchored bool, around *Envelope, depth int) bool {
	if start := jsonStart(line); start >= 0 && !isQuoted(line[:start]) && isOuter(line[:start]) &&
		d.decodeFields(line[:start], jsonFields(line[start:]), anchored, around, depth) {
		return true
	}
	start := logfmtStart(line)
	return start >= 0 && isOuter(line[:start]) &&
		d.decodeFields(line[:start], logfmtFields(line[start:]), anchored, around, depth)
}

func isQuoted(before string) bool {
	return strings.Count(before, `="`) > 0 && strings.Count(before, `"`)%2 == 1
}

// isOuter reports whether text can stand before a record. If it is Go's own, what follows is a
// part of its message.
func isOuter(text string) bool {
	if strings.Contains(text, `\n`) || strings.Contains(text, rsyslogNewline) {
		return false
	}
	s, ok := grammar.FindStart(text)
	return !ok || !s.Wrapped && s.Form != grammar.FormStack
}

func (d *Decoder) decodeFields(outer string, fields []Field, anchored bool, around *Envelope, depth int) bool {
	chosen, whole := d.choose(outer, fields, anchored)
	if chosen < 0 {
		return false
	}
	field := fields[chosen]
	inner := Envelope{
		Key:    field.Key,
		Outer:  around.Outer + outer,
		Fields: append(slices.Delete(fields, chosen, chosen+1), around.Fields...),
	}
	level, hasLevel := findField(inner.Fields, levelKeys)
	inner.Logged = hasLevel || slices.Contains(detailKeys, field.Key)
	text := strings.TrimSuffix(field.text(), "\n")
	if whole {
		d.unpack(text, outer, inner, depth+1)
		return true
	}
	first := len(d.lines)
	d.decodeLines(text, &inner, depth+1)
	if line := &d.lines[first]; anchored && line.Key == inner.Key && line.Lead == nil {
		line.Lead = mentionLead(level, append([]Field{field}, inner.Fields...))
	}
	return true
}

// choose returns the field that holds a dump's text, or -1. whole says that it holds a whole stack.
func (d *Decoder) choose(outer string, fields []Field, anchored bool) (chosen int, whole bool) {
	const (
		none = iota
		isMessage
		isKnown
		hasStart
		hasFrames
		hasPanic
		hasHeader
	)
	if anchored {
		// The line's own start outranks any field but a stack.
		s, ok := grammar.FindStart(outer)
		anchored = !ok || s.Soft && s.Form == grammar.FormMention || slices.ContainsFunc(fields, func(f Field) bool { return HoldsStack(f.Value) })
		if !anchored {
			return -1, false
		}
	}
	best := none
	for i, field := range fields {
		rank := none
		switch {
		case anchored && HoldsStack(field.Value):
			rank = hasFrames
			if _, _, ok := grammar.FindHeader(field.Value); ok {
				rank = hasHeader
			} else if strings.Contains(field.Value, "runtime/panic.go") {
				rank = hasPanic
			}
		case anchored && hasStrongStart(field.Value):
			rank = hasStart
		case slices.Contains(d.Keys, field.Key):
			rank = isKnown
		case anchored && outerIsSilent(outer) && slices.Contains(messageKeys, field.Key):
			rank = isMessage
		}
		// Of two stacks without a header, zap writes the record's own last.
		if rank > best || rank == best && rank == hasFrames {
			chosen, best = i, rank
		}
	}
	if best == none {
		return -1, false
	}
	return chosen, best >= hasFrames
}

func outerIsSilent(outer string) bool { return scan.Index(outer) < 0 }

func hasStrongStart(value string) bool {
	if scan.Index(value) < 0 {
		return false
	}
	s, ok := grammar.FindStart(strings.TrimSuffix(strings.TrimSuffix(value, `\n`), `\r`))
	return ok && (s.Form != grammar.FormMention || len(value) > len("panicking"))
}
