package unwrap

import (
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/ascii"
	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/scan"
)

// Limits on what is decoded. A line beyond them is taken as plain text.
const (
	MaxSize  = 16 << 20
	MaxDepth = 4
)

// A Decoder splits records into lines.
type Decoder struct {
	// Known has the wrappers of dumps that are under way. Only a line with an anchor shows by its
	// text which field it is in; for the others, the key must be known.
	Known []*Wrapper
	// Limited is set when a line was too large or too deeply nested to decode.
	Limited bool

	yield  func(*Line)
	line   Line
	offset int
	record string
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
		blank := ascii.SkipSpace(line, 0) == len(line)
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
	if len(line.envelope) < len(w.envelope) {
		d := Decoder{Known: []*Wrapper{w}, yield: func(*Line) {}}
		d.decode(inner.Text, line.envelope, len(line.envelope))
		inner.Text, inner.envelope = d.line.Text, d.line.envelope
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
	d.line = Line{Text: text, Offset: d.offset, Record: d.record, Lead: lead, envelope: around}
	d.yield(&d.line)
}

// decodeRecord reads line as JSON or logfmt, and reports whether one of its fields matters.
func (d *Decoder) decodeRecord(line string, anchored bool, around envelope, depth int) bool {
	outer, fields := logline.FindRecord(line)
	if len(fields) == 0 || hasNewline(outer) || anchored && messageAt(line) < len(outer) {
		return false
	}
	chosen, weight := d.choose(fields, anchored, around)
	if weight >= hasCode {
		field := fields[chosen]
		d.unpack(strings.TrimSuffix(field.Text(), "\n"), field.Key, outer, slices.Delete(fields, chosen, chosen+1), around, depth+1)
		return true
	}
	// A record may be a part of a message, or just the first of the lines in a text with escaped newlines.
	isInMessage := anchored && scan.Index(outer) >= 0 && !logline.IsPrefix(outer, true)
	if isInMessage || anchored && HoldsStack(line) && (!strings.HasSuffix(strings.TrimSpace(line), "}") || repeatsKey(fields)) {
		return false
	}
	if anchored && fields.Level("") >= logline.LevelPanic {
		d.add(line, around, &Lead{Outer: outer, Fields: fields})
		return true
	}
	if chosen < 0 {
		return false
	}
	field, record := fields[chosen], d.record
	d.record = line
	d.decodeLines(field.Text(), around.enclose(field.Key, outer, slices.Delete(fields, chosen, chosen+1)), depth+1)
	d.record = record
	return true
}

// repeatsKey tells a row of objects from one record.
func repeatsKey(fields logline.Fields) bool {
	return slices.ContainsFunc(fields[1:], func(f logline.Field) bool { return f.Key == fields[0].Key })
}

// How likely a field is to hold a dump's text.
type likelihood int

const (
	unlikely likelihood = iota
	hasAnchor
	hasAnchorAndColon
	hasKnownKey
	hasCode
	hasCodeAndAnchor
	hasCodeAndGoroutine
)

// choose returns the field that holds a dump's text, or -1.
func (d *Decoder) choose(fields logline.Fields, anchored bool, around envelope) (chosen int, best likelihood) {
	chosen = -1
	namesFunction := slices.ContainsFunc(fields, func(f logline.Field) bool { return strings.Contains(f.Key, "unc") })
	for i, field := range fields {
		weight := unlikely
		if anchored && field.Escaped() {
			weight = weigh(field.Value, namesFunction)
		}
		if (weight == hasAnchor || weight == hasAnchorAndColon) && fields.IsMetadata(i) {
			weight = unlikely
		}
		if weight < hasKnownKey && slices.ContainsFunc(d.Known, func(w *Wrapper) bool { return w.leadsTo(around, field.Key) }) {
			weight = hasKnownKey
		}
		// Of two stacks without a header, zap writes the record's own last.
		if weight > best || weight == best && (best == hasCode || best == hasCodeAndAnchor) {
			chosen, best = i, weight
		}
	}
	return chosen, best
}

func weigh(value string, namesFunction bool) likelihood {
	at := scan.Index(value)
	switch {
	case !HoldsStack(value):
	case strings.Contains(value, goroutine) || strings.HasPrefix(value, scan.Base64Header):
		return hasCodeAndGoroutine
	case strings.Contains(value, "panic.go"):
		return hasCodeAndAnchor
	default:
		return hasCode
	}
	// One word alone is a level, a tag, or a part of a frame that the whole record describes.
	isWord := !strings.ContainsAny(value, " \\=") && (namesFunction || !strings.ContainsAny(value, ":("))
	switch {
	case at < 0 || isWord:
		return unlikely
	case strings.Contains(value[at:], ":"):
		return hasAnchorAndColon
	default:
		return hasAnchor
	}
}

// unpack adds the lines of a field that holds a whole stack, led by the rest of its record.
func (d *Decoder) unpack(text, key, outer string, others logline.Fields, around envelope, depth int) {
	around = around.enclose(key, outer, others)
	if !strings.Contains(text, "\n") && depth <= MaxDepth {
		// The field holds another record, or its lines are encoded once more.
		text = clean(text)
		if d.decodeRecord(text, true, around, depth) {
			return
		}
		text, _ = decodeStack(text)
	}
	lead := Lead{Outer: outer, Fields: others, Key: key, Text: text}
	d.add("", around, &lead)
	d.decodeLines(lead.Text, around, depth)
}
