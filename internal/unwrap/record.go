package unwrap

import (
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/grammar"
)

// This file reads what a logger's record says.

// The keys by which loggers name a record's parts, in lower case.
var (
	levelKeys   = []string{"level", "lvl", "severity", "l", "log.level", "@level"}
	messageKeys = []string{"msg", "message", "m", "@message"}
	detailKeys  = []string{
		"panic", "recover", "recovered", "panic_value", "panicerror", "error", "err", "errormessage", "reason", "cause",
		"error.message", "exception.message",
	}
)

// nothing is how loggers write a field that has no value.
var nothing = []string{"null", "<nil>", "true", "false"}

// A record is the fields of one JSON or logfmt record.
type record []Field

// Fields returns the fields of the JSON or logfmt record in line, if it has one.
func Fields(line string) []Field {
	_, fields := findRecord(clean(line))
	for i, field := range fields {
		fields[i] = Field{Key: field.Key, Value: field.text()}
	}
	return fields
}

// findRecord returns the first record in line, and what stands before it.
func findRecord(line string) (outer string, fields record) {
	start, read := jsonStart(line), jsonFields
	if pairs := logfmtStart(line); pairs >= 0 && (start < 0 || pairs < start && isInValue(line[pairs:start])) {
		start, read = pairs, logfmtFields
	}
	if start < 0 {
		return line, nil
	}
	return line[:start], read(line[start:])
}

// isInValue reports whether what follows logfmt's pairs is the value of the last.
func isInValue(pairs string) bool {
	return strings.HasSuffix(strings.TrimSuffix(pairs, "["), "=") || strings.Count(pairs, `"`)%2 != strings.Count(pairs, `\"`)%2
}

// Said reads a line of any logger: JSON, logfmt, klog or plain text.
func Said(line string) grammar.Said {
	line = clean(line)
	if fields := jsonMember(line); fields != nil {
		return grammar.Said{Text: fields.said("", "", "").Text}
	}
	outer, fields := findRecord(line)
	plain := grammar.ReadLog(line)
	// A shipper may have put the logger's record into an object of its own.
	at := slices.IndexFunc(fields, func(f Field) bool { return slices.Contains(messageKeys, strings.ToLower(lastName(f.Key))) })
	key := ""
	if at >= 0 {
		key = fields[at].Key
	}
	said := fields.said(outer, key, "")
	if at < 0 && said.Text == wordsBefore(outer) {
		said.Text = plain.Text // its fields have no names that we know, and any of them may be the value
	}
	said.Logged = plain.Logged || at >= 0
	return said
}

// jsonMember reads a line of an indented object, such as `"error": "no disk",`.
func jsonMember(line string) record {
	prefix, rest, _ := strings.Cut(line, `"`)
	key, value, _ := strings.Cut(rest, `"`)
	indented := strings.TrimSpace(prefix) == "" || strings.HasSuffix(prefix, "  ") || strings.HasSuffix(prefix, "\t")
	if !indented || !strings.HasPrefix(value, ": ") || strings.ContainsAny(key, " /") || strings.Contains(prefix, "{") {
		return nil
	}
	return jsonFields(line[len(prefix):])
}

func lastName(key string) string { return key[strings.LastIndexByte(key, '.')+1:] }

// find returns the first field in an object that has one of the names.
func (r record) find(object string, names ...string) (string, bool) {
	for _, field := range r {
		if name, ok := strings.CutPrefix(field.Key, object); ok && slices.ContainsFunc(names, func(n string) bool { return strings.EqualFold(n, name) }) {
			return field.text(), true
		}
	}
	return "", false
}

// logger returns the object that the logger wrote, as the beginning of its keys. That is the
// innermost one around a field that has a level and a message, and is no error's.
func (r record) logger(key string) string {
	for end := strings.LastIndexByte(key, '.'); end >= 0; end = strings.LastIndexByte(key[:end], '.') {
		object := key[:end+1]
		_, hasLevel := r.find(object, levelKeys...)
		_, hasMessage := r.find(object, messageKeys...)
		if hasLevel && hasMessage && !slices.Contains(detailKeys, lastName(key[:end])+".message") {
			return object
		}
	}
	return ""
}

// level returns the level of the record that has a field.
func (r record) level(key string) grammar.Level {
	name, _ := r.find(r.logger(key), levelKeys...)
	// Google Cloud has names of its own for zap's levels.
	switch strings.ToLower(name) {
	case "emergency":
		return grammar.LevelFatal
	case "alert":
		return grammar.LevelPanic
	default:
		return grammar.LevelOf(name)
	}
}

// wordsBefore returns the message that console formats put before a record's fields.
func wordsBefore(outer string) string {
	return strings.Trim(grammar.LogMessage(outer), "\"[] \t:")
}

// said returns the level and the words of a record, as seen from the field with a key. outer stood
// before the record, and head before the stack in that field.
func (r record) said(outer, key, head string) grammar.Said {
	said := grammar.Said{Level: r.level(key), Logged: true}
	logger, parent := r.logger(key), key[:len(key)-len(lastName(key))]
	message, hasMessage := r.find(logger, messageKeys...)
	// A console format has its level and words before its fields. Before any other record stands only a platform's prefix.
	if said.Level == grammar.LevelNone {
		said.Level = grammar.ReadLog(outer).Level
		if !hasMessage && !slices.Contains(messageKeys, strings.ToLower(key)) {
			message = wordsBefore(outer)
		}
	}
	parts := []string{message, grammar.CutLabel(head)}
	for _, object := range []string{logger, parent} {
		for _, name := range slices.Concat(detailKeys, messageKeys) {
			detail, _ := r.find(object, name)
			parts = append(parts, detail)
		}
	}
	for _, field := range r {
		if grammar.HoldsRuntimeError(field.Value) && !slices.ContainsFunc(parts, grammar.HoldsRuntimeError) {
			parts = append(parts, field.text())
		}
	}
	said.Text = joinWords(parts)
	return said
}

// joinWords joins texts, each once.
func joinWords(parts []string) (joined string) {
	for _, part := range parts {
		part = strings.TrimSpace(part)
		switch {
		case strings.Contains(joined, part) || slices.Contains(nothing, part) || HoldsStack(part) || grammar.CutLabel(part) == "":
		case joined == "":
			joined = part
		default:
			joined = strings.TrimSuffix(joined, ":") + ": " + part
		}
	}
	return joined
}
