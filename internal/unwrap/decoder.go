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
		d.unpack(text, "", context, new(Envelope).enclose("", "", context), 0)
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
		d.decodeLines(restoreNewlines(line), &inner, depth+1)
		return
	}
	d.add(line, around, nil)
}

func (d *Decoder) decodeLines(text string, around *Envelope, depth int) {
	d.lines = slices.Grow(d.lines, strings.Count(text, "\n")+1)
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
	return slices.ContainsFunc(newlines, func(newline string) bool { return strings.Contains(text, newline) }) || hasBareReturns(text)
}

// newlines are the ways in which a line break is written inside a record.
var newlines = []string{"\n", `\n`, rsyslogNewline, `\u000a`}

// HoldsStack reports whether text has several lines, plain or escaped, and a stack may be among them.
func HoldsStack(text string) bool {
	text = strings.TrimSuffix(strings.TrimRight(text, "\n\r\"'"), `\n`)
	return hasNewline(text) && (strings.Contains(text, ".go:") || strings.Contains(text, "oroutine "))
}

// decodeRecord reads line as JSON or logfmt, and reports whether one of its fields matters.
func (d *Decoder) decodeRecord(line string, anchored bool, around *Envelope, depth int) bool {
	// A record may also be just the first of the lines in a text with escaped newlines.
	needsStack := anchored && HoldsStack(line) && !strings.HasSuffix(strings.TrimSpace(line), "}")
	try := func(start int, read func(string) []Field) bool {
		if start < 0 || !isOuter(line[:start]) {
			return false
		}
		outer, fields := line[:start], read(line[start:])
		chosen, whole := d.choose(outer, fields, anchored, around.Key)
		if chosen < 0 || needsStack && !whole {
			return false
		}
		field := fields[chosen]
		others := append(slices.Delete(fields, chosen, chosen+1), around.Fields...)
		inner := around.enclose(field.Key, outer, others)
		if whole {
			d.unpack(strings.TrimSuffix(field.text(), "\n"), outer, others, inner, depth+1)
			return true
		}
		first := len(d.lines)
		d.decodeLines(field.text(), &inner, depth+1)
		if line := &d.lines[first]; anchored && line.Key == inner.Key && line.Lead == nil {
			line.Lead = mentionLead(field, others)
		}
		return true
	}
	return try(jsonStart(line), jsonFields) || try(logfmtStart(line), logfmtFields)
}

// isOuter reports whether text can stand before a record. If it is Go's own, what follows is a
// part of its message.
func isOuter(text string) bool {
	if hasNewline(text) || strings.Contains(text, `="`) && strings.Count(text, `"`)%2 == 1 {
		return false
	}
	s, ok := grammar.FindStart(text)
	return !ok || !s.Wrapped && s.Form != grammar.FormStack
}

// How likely a field is to hold a dump's text.
type likelihood int

const (
	unlikely likelihood = iota
	isMessage
	isKnownKey
	hasStart
	hasFrames
	hasPanicFrame
	hasHeader
)

// choose returns the field that holds a dump's text, or -1. whole says that it holds a whole stack.
func (d *Decoder) choose(outer string, fields []Field, anchored bool, path string) (chosen int, whole bool) {
	// A start before the record outranks any field but a stack.
	chosen, best := -1, unlikely
	if s, ok := grammar.FindStart(outer); ok && s.Form != grammar.FormMention {
		best = hasStart
	} else if ok {
		best = isMessage
	}
	for i, field := range fields {
		// Of two stacks without a header, zap writes the record's own last.
		if l := d.weigh(field, anchored, path); l > best || l == hasFrames && best == hasFrames {
			chosen, best = i, l
		}
	}
	return chosen, best >= hasFrames
}

func (d *Decoder) weigh(field Field, anchored bool, path string) likelihood {
	if anchored && field.escaped {
		if HoldsStack(field.Value) {
			return weighStack(field.Value)
		}
		if startsDump(field) {
			return hasStart
		}
	}
	switch {
	case slices.ContainsFunc(d.Keys, func(known string) bool { return leadsTo(known, path, field.Key) }):
		return isKnownKey
	case anchored && slices.Contains(messageKeys, field.Key):
		return isMessage
	default:
		return unlikely
	}
}

// leadsTo reports whether the known path of keys goes on from path with key.
func leadsTo(known, path, key string) bool {
	rest, inPath := strings.CutPrefix(known, path)
	rest, isKey := strings.CutPrefix(rest, key)
	return inPath && isKey && strings.HasPrefix(rest, keyEnd)
}

func weighStack(text string) likelihood {
	if _, _, ok := grammar.FindHeader(text); ok {
		return hasHeader
	}
	if strings.Contains(text, "runtime/panic.go") {
		return hasPanicFrame
	}
	return hasFrames
}

func startsDump(field Field) bool {
	if scan.Index(field.Value) < 0 {
		return false
	}
	s, ok := grammar.FindStart(clean(field.text()))
	// One word alone is a level or a tag.
	return ok && (s.Form != grammar.FormMention || len(field.Value) > len("panicking"))
}
