// Package logline reads one line of a log: what a platform put around it, and what a logger wrote in it.
// It knows nothing of dumps.
//
// [Read] reads a line in full. The recogniser, which learns a prefix from a stack, calls the parts that it needs.
package logline

import (
	"cmp"
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/ascii"
)

// A Line is a line of a log, read. Its strings may share memory with the text that it was read from.
type Line struct {
	// What the platform says.
	Source  Source
	Channel Channel
	Time    Time // the platform's, or else the logger's

	// What the program wrote.
	Text    string // without the platform's prefix or envelope, colours and line end
	Logged  bool   // Text has a logger's header or fields
	Level   Level
	Message string // its words, with its error joined on. Bug ids depend on the spelling
	Caller  Caller
	Fields  Fields // of a record, or those that end a console logger's line
	ByGo    bool   // its caller or its form shows that a Go logger wrote it
}

// A Source says who wrote a line. It is zero if nothing does.
type Source struct {
	Host string
	Name string // a syslog tag, a service's replica, POD/CONTAINER, or a dyno
	Unit string // systemd's
	PID  int
}

// Read reads any line.
func Read(text string) Line {
	l := Unwrap(text)
	l.readText()
	return l
}

// Unwrap is the first half of [Read]. It gives Text, and what the platform says.
func Unwrap(text string) Line {
	l := Line{Text: Tidy(text)}
	l.cutPrefix()
	for range maxEnvelopes {
		if !l.openEnvelope() {
			break
		}
	}
	l.cutUnknownPrefix()
	return l
}

// FromFields reads a record whose fields a parser or an SDK has split off. text is its body.
func FromFields(text string, fields Fields) Line {
	l := Read(text)
	if l.Level != LevelNone && (l.Level == fields.Level("") || len(l.Fields) > 0) {
		return l // the body is still the whole record
	}
	l.Fields = slices.Concat(fields, l.Fields)
	if l.Time.IsZero() {
		l.Time = fields.time()
	}
	if caller := fields.caller(""); caller.File != "" {
		l.Caller, l.ByGo = caller, true
	}
	if level := fields.Level(""); level != LevelNone && !l.Logged {
		l.Level, l.Logged, l.Message = level, true, plainWording.join(l.Text, fields.Get("error", "exception.message"))
	} else {
		l.Level = cmp.Or(l.Level, level)
	}
	return l
}

// Tidy is [Clean] without the line's end and the spaces before it.
func Tidy(text string) string { return strings.TrimRight(Clean(text), " \r\n") }

// readText reads what the program wrote.
func (l *Line) readText() {
	text := strings.TrimSpace(l.Text)
	plain := ReadHeader(text)
	outer, fields := FindRecord(text)
	said := fields.words(text, outer, plain, plainWording)
	l.Level, l.Message, l.Fields = said.Level, cmp.Or(said.Text, text), ownFields(text, outer, fields)
	header := text[:len(text)-len(plain.Text)]
	l.Logged = header != "" || l.Level != LevelNone || strings.HasPrefix(text, "{") || l.Fields.messageKey() != ""

	start, _, _ := strings.Cut(said.Text, ": ")
	before, _, found := strings.Cut(text, start)
	if !found || strings.ContainsAny(before, "{=") {
		before = ""
	}
	l.Caller = l.Fields.caller(before)
	l.ByGo = l.Caller.File != "" || hasGoForm(text, l.Fields)
	l.readFatal(text, said)
	l.Time = cmp.Or(l.Time, timeIn(header), l.Fields.time())
}

// ownFields returns the fields of a record, or those that end a line. A pair among words is one of the words.
func ownFields(text, outer string, fields Fields) Fields {
	isRecord := outer == "" && (strings.HasPrefix(text, "{") || startsLogfmt(text) || fields.messageKey() != "")
	endsInObject := strings.HasPrefix(text[len(outer):], "{") && strings.HasSuffix(text, "}")
	if !isRecord && !endsInObject && outer != text {
		fields = logfmtFields(lastPairs(text))
	}
	for i, field := range fields {
		fields[i] = Field{Key: field.Key, Value: field.Text()}
	}
	return fields
}

// lastPairs returns the key=value pairs with which text ends.
func lastPairs(text string) (pairs string) {
	for i := 0; i < len(text); i = ascii.SkipSpace(text, i) {
		start, depth := i, 0
		for ; i < len(text) && (text[i] > ' ' || depth > 0); i++ {
			switch text[i] {
			case '"':
				i = QuotedEnd(text, i+1)
			case '[', '{':
				depth++
			case ']', '}':
				depth--
			}
		}
		if logfmtStart(text[start:min(i, len(text))]) != 0 {
			pairs = ""
		} else if pairs == "" {
			pairs = text[start:]
		}
	}
	return pairs
}

func (r Fields) time() Time {
	text, _ := r.find("", timeKeys...)
	t, _ := cutTime(text)
	return t
}
