package logline

import (
	"slices"
	"strings"
)

// This file reads what a logger's record says.

// LevelKeys name a record's level. Like the other keys, they match in any case.
var LevelKeys = []string{"level", "lvl", "severity", "L", "log.level", "@level", "detected_level"}

var (
	timeKeys    = []string{"time", "ts", "t", "timestamp", "@timestamp", "at", "__REALTIME_TIMESTAMP"}
	messageKeys = []string{"msg", "message", "m", "@message"}
	errorKeys   = []string{
		"panic", "recover", "recovered", "panic_value", "panicerror", "error", "err", "errormessage", "reason", "cause",
		"error.message", "exception.message",
	}
	// nothing is how loggers write a field that has no value.
	nothing = []string{"null", "<nil>", "true", "false"}
)

// IsLevelKey reports whether a field with this key holds a level.
func IsLevelKey(key string) bool { return isOneOf(key, LevelKeys) }

// IsErrorKey reports whether a field with this key says what went wrong.
func IsErrorKey(key string) bool { return isOneOf(key, errorKeys) }

func isOneOf(key string, keys []string) bool {
	return slices.ContainsFunc(keys, func(k string) bool { return len(k) == len(key) && strings.EqualFold(k, key) })
}

// A Wording chooses among the texts in a record.
type Wording struct {
	Omits func(text string) bool // it is no part of the message
	Tells func(text string) bool // it is a part, under any key
}

const runtimeError = "runtime error: "

var plainWording = Wording{
	Omits: func(text string) bool {
		return strings.Contains(text, "\n") && strings.Contains(text, ".go:") || strings.Trim(text, " -=*.:") == ""
	},
	Tells: func(text string) bool { return strings.Contains(text, runtimeError) },
}

// ReadWords reads a clean line of any logger: JSON, logfmt, klog or plain text.
func ReadWords(line string, w Wording) Said {
	outer, fields := FindRecord(line)
	return fields.words(line, outer, ReadHeader(line), w)
}

// words is [ReadWords] of a line that has been read both as a record and as plain text.
func (r Fields) words(line, outer string, plain Said, w Wording) Said {
	if member := jsonMember(line); member != nil {
		return Said{Text: member.Said("", "", "", w).Text}
	}
	before, key := plain, r.messageKey()
	if outer != line {
		before = ReadHeader(outer)
	}
	said := r.said(before, key, "", w)
	if key == "" && said.Text == before.bare() {
		said.Text = plain.Text // its fields have no names that we know, and any of them may be the value
	}
	said.Logged = plain.Logged || key != ""
	return said
}

// jsonMember reads a line of an indented object, such as `"error": "no disk",`.
func jsonMember(line string) Fields {
	prefix, rest, _ := strings.Cut(line, `"`)
	key, value, _ := strings.Cut(rest, `"`)
	indented := strings.TrimSpace(prefix) == "" || strings.HasSuffix(prefix, "  ") || strings.HasSuffix(prefix, "\t")
	if !indented || !strings.HasPrefix(value, ":") || strings.ContainsAny(key, " /") || strings.Contains(prefix, "{") {
		return nil
	}
	return jsonFields(line[len(prefix):])
}

func lastName(key string) string { return key[strings.LastIndexByte(key, '.')+1:] }

// messageKey looks at any depth: a shipper may have put the logger's record into an object of its own.
func (r Fields) messageKey() string {
	for _, field := range r {
		if isOneOf(lastName(field.Key), messageKeys) {
			return field.Key
		}
	}
	return ""
}

// find returns the first field in an object that has one of the names.
func (r Fields) find(object string, names ...string) (string, bool) {
	for _, field := range r {
		if name, ok := strings.CutPrefix(field.Key, object); ok && isOneOf(name, names) {
			return field.Text(), true
		}
	}
	return "", false
}

// logger returns the object that the logger wrote, as the beginning of its keys. That is the
// innermost one around a field that has a level and a message, and is no error's.
func (r Fields) logger(key string) string {
	for end := strings.LastIndexByte(key, '.'); end >= 0; end = strings.LastIndexByte(key[:end], '.') {
		object := key[:end+1]
		_, hasLevel := r.find(object, LevelKeys...)
		_, hasMessage := r.find(object, messageKeys...)
		if hasLevel && hasMessage && !IsErrorKey(lastName(key[:end])+".message") {
			return object
		}
	}
	return ""
}

// Level returns the level of the record that has a field with this key, which may be "".
func (r Fields) Level(key string) Level {
	name, _ := r.find(r.logger(key), LevelKeys...)
	// Google Cloud has names of its own for zap's levels.
	switch strings.ToLower(name) {
	case "emergency":
		return LevelFatal
	case "alert":
		return LevelPanic
	case "default", "info", "error":
		if key == plainPayload {
			return LevelNone // that only says which channel it came on
		}
	}
	return LevelOf(name)
}

// plainPayload is where Google Cloud puts a line that is no JSON.
const plainPayload = "textPayload"

// bare returns the message that console formats put before a record's fields.
func (s Said) bare() string { return strings.Trim(s.Text, "\"[] \t:,") }

// Said returns the level and the words of a record, as seen from the field with a key. outer stood
// before the record, and more is what that field adds to the message.
func (r Fields) Said(outer, key, more string, w Wording) Said {
	return r.said(ReadHeader(outer), key, more, w)
}

func (r Fields) said(before Said, key, more string, w Wording) Said {
	said := Said{Level: r.Level(key), Logged: true}
	logger, parent := r.logger(key), key[:len(key)-len(lastName(key))]
	message, hasMessage := r.find(logger, messageKeys...)
	// A console format has its level and words before its fields. Before any other record stands only a platform's prefix.
	if said.Level == LevelNone {
		said.Level = before.Level
		if !hasMessage && !isOneOf(key, messageKeys) {
			message = before.bare()
		}
	}
	parts := append(make([]string, 0, 8), message, more)
	for _, object := range slices.Compact([]string{logger, parent}) {
		parts = r.appendEach(parts, object, errorKeys)
		parts = r.appendEach(parts, object, messageKeys)
	}
	for _, field := range r {
		if w.Tells(field.Value) && !slices.ContainsFunc(parts, w.Tells) {
			parts = append(parts, field.Text())
		}
	}
	said.Text = w.join(parts...)
	return said
}

// appendEach adds an object's fields, in the order of their names.
func (r Fields) appendEach(texts []string, object string, names []string) []string {
	for _, name := range names {
		if text, ok := r.find(object, name); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

// join joins texts, each once.
func (w Wording) join(parts ...string) (joined string) {
	for _, part := range parts {
		part = strings.TrimSpace(part)
		switch {
		case strings.Contains(joined, part) || slices.Contains(nothing, part) || w.Omits(part):
		case joined == "":
			joined = part
		default:
			joined = strings.TrimSuffix(joined, ":") + ": " + part
		}
	}
	return joined
}
