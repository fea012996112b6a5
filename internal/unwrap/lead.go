package unwrap

import (
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/grammar"
	"github.com/otel-gocrash/gocrash/parser"
)

// The keys by which loggers name a record's parts.
var (
	levelKeys   = []string{"level", "lvl", "severity", "L", "log.level", "@level"}
	messageKeys = []string{"msg", "message", "MESSAGE", "M", "@message"}
	detailKeys  = []string{"panic", "recover", "recovered", "panic_value", "error", "err", "exception.message"}
)

// IsContext reports whether a field of this name says what a stack in the same record is.
func IsContext(key string) bool {
	return slices.Contains(levelKeys, key) || slices.Contains(messageKeys, key) || slices.Contains(detailKeys, key)
}

func findField(fields []Field, keys []string) (string, bool) {
	for _, field := range fields {
		if slices.Contains(keys, field.Key) {
			return field.text(), true
		}
	}
	return "", false
}

func kindOfLevel(level string) parser.Kind {
	switch strings.ToLower(level) {
	case "fatal", "emergency": // Google Cloud's names for zap's levels come second
		return parser.LogFatal
	case "panic", "alert":
		return parser.RecoveredPanic
	default:
		return parser.StackDump
	}
}

// joinMessage joins a record's message, panic and error fields, each text once.
func joinMessage(first string, fields []Field) string {
	parts := []string{first}
	if message, ok := findField(fields, messageKeys); ok {
		parts = []string{message, first}
	}
	for _, key := range detailKeys {
		detail, _ := findField(fields, []string{key})
		parts = append(parts, detail)
	}
	joined := ""
	for _, part := range parts {
		part = strings.TrimSpace(part)
		switch {
		case strings.Contains(joined, part) || HoldsStack(part):
		case joined == "":
			joined = part
		default:
			joined += ": " + part
		}
	}
	return joined
}

// mentionLead returns the lead of a record without a stack, if a stack that follows would be its own.
func mentionLead(text Field, others []Field) *Lead {
	level, _ := findField(others, levelKeys)
	lead := Lead{Kind: kindOfLevel(level), Message: joinMessage("", append([]Field{text}, others...))}
	if lead.Kind != parser.StackDump {
		return &lead
	}
	// Where the text says it all, it is read as any line is.
	if _, speaks := grammar.FindStart(lead.Message); !speaks || lead.Message == strings.TrimSpace(text.text()) {
		return nil
	}
	return &lead
}

// maxHeadLines is how many lines before a stack, in one field, can be its message.
const maxHeadLines = 8

// unpack adds the lines of a field that holds a whole stack, led by what the record says of it.
func (d *Decoder) unpack(text, outer string, fields []Field, around Envelope, depth int) {
	if !strings.Contains(text, "\n") && depth <= MaxDepth {
		// The field holds another record, or its newlines are escaped once more.
		if d.decodeRecord(clean(text), true, &around, depth) {
			return
		}
		text = restoreNewlines(text)
	}
	head, stack, ok := cutHead(text)
	level, _ := findField(fields, levelKeys)
	lead := Lead{Kind: kindOfLevel(level), Whole: true}
	// In zap's console format and in klog, level and message stand before the fields.
	if s, speaks := grammar.FindStart(outer); speaks {
		if head = strings.Trim(s.Message, `"[] `) + " " + head; s.Form == grammar.FormLogFatal {
			lead.Kind = parser.LogFatal
		}
	}
	lead.Message = joinMessage(head, fields)
	if ok && (lead.Message != "" || lead.Kind != parser.StackDump) {
		d.add("", &around, &lead)
		text = stack
	}
	d.decodeLines(text, &around, depth)
}

// cutHead splits text where its stack begins. It fails if the text starts a dump by itself.
func cutHead(text string) (head, stack string, ok bool) {
	stack = text
	for range maxHeadLines {
		line, rest, more := strings.Cut(stack, "\n")
		at, _, isHeader := grammar.FindHeader(line)
		if s, isStart := grammar.FindStart(line); isStart && s.Form != grammar.FormStack && s.Form != grammar.FormMention {
			break
		}
		if isHeader {
			return text[:len(text)-len(stack)+at], stack[at:], true
		}
		if grammar.IsFrame(line) {
			return text[:len(text)-len(stack)], stack, true
		}
		if stack = rest; !more {
			break
		}
	}
	return "", text, false
}
