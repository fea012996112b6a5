package logline

import (
	"strings"

	"github.com/otel-gocrash/gocrash/internal/ascii"
)

// The readers here are lenient where encoding/json cannot be: a record may be cut anywhere, and
// only its text values matter.

// A Field is one key and value of a record. The keys of nested objects are joined by dots.
type Field struct {
	Key, Value string
	escaped    bool
}

// Escaped reports whether Value is as it stood between quotes. No field of a [Line] is.
func (f Field) Escaped() bool { return f.escaped }

// Text returns the value without its escapes.
func (f Field) Text() string {
	if f.escaped {
		return Unescape(f.Value)
	}
	return f.Value
}

// Fields are those of one JSON or logfmt record, in their order.
type Fields []Field

// Get returns the value of the first of keys that has one.
func (r Fields) Get(keys ...string) string {
	for _, key := range keys {
		for _, field := range r {
			if field.Key == key && field.Value != "" {
				return field.Text()
			}
		}
	}
	return ""
}

// FindRecord returns the first record in line, and what stands before it. It takes any key=value for one.
func FindRecord(line string) (outer string, fields Fields) {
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

// maxFields bounds the fields read from one record.
const maxFields = 256

// QuotedEnd returns the position of the quote that closes the string which starts at from, or len(s).
func QuotedEnd(s string, from int) int {
	for {
		i := strings.IndexByte(s[from:], '"')
		if i < 0 {
			return len(s)
		}
		from += i
		if backslashes := from - len(strings.TrimRight(s[:from], `\`)); backslashes%2 == 0 {
			return from
		}
		from++
	}
}

// jsonStart returns where a JSON object with at least one key starts in line, or -1.
func jsonStart(line string) int {
	for from := 0; ; {
		i := strings.IndexByte(line[from:], '{')
		if i < 0 {
			return -1
		}
		from += i + 1
		if next := ascii.SkipSpace(line, from); next < len(line) && line[next] == '"' {
			return from - 1
		}
	}
}

// maxKey bounds a nested key. Deeper objects share it.
const maxKey = 256

// jsonFields returns the values in an object, at any depth. A list of strings or of objects becomes
// one value with a line for each.
func jsonFields(s string) Fields {
	fields := make(Fields, 0, 8)
	var around []string   // the paths of the objects around this one
	path, inner := "", "" // of this object, and of the next that opens
	for i := 0; i < len(s) && len(fields) < maxFields; i++ {
		switch s[i] {
		case '{':
			around, path = append(around, path), inner[:min(len(inner), maxKey)]
		case '}':
			if last := len(around) - 1; last >= 0 {
				around, path, inner = around[:last], around[last], path
			}
		case '"':
			end := QuotedEnd(s, i+1)
			key := s[i+1 : end]
			i = ascii.SkipSpace(s, min(end+1, len(s)))
			if i == len(s) || s[i] != ':' {
				i--
			} else if value, next := jsonValue(s, ascii.SkipSpace(s, i+1)); next >= 0 {
				fields, i = append(fields, Field{Key: path + key, Value: value, escaped: true}), next-1
			} else {
				inner = path + key + "."
			}
		}
	}
	return fields
}

// jsonValue reads the scalar, or the list of strings or objects, at s[i:]. next is -1 for anything else.
func jsonValue(s string, i int) (value string, next int) {
	switch {
	case i == len(s) || s[i] == '{':
		return "", -1
	case s[i] == '"':
		end := QuotedEnd(s, i+1)
		return s[i+1 : end], min(end+1, len(s))
	case s[i] == '[':
		return jsonList(s, i)
	default:
		end := i
		for end < len(s) && s[end] != ',' && s[end] != '}' {
			end++
		}
		return strings.TrimSpace(s[i:end]), end
	}
}

func jsonList(s string, i int) (value string, next int) {
	var lines []string
	for i = ascii.SkipSpace(s, i+1); i < len(s) && (s[i] == '"' || s[i] == '{'); {
		if s[i] == '"' {
			value, i = jsonValue(s, i)
		} else {
			end := objectEnd(s, i)
			value, i = strings.ReplaceAll(s[i:end], `\`, `\\`), end
		}
		lines = append(lines, value)
		i = ascii.SkipSpace(s, i)
		if i < len(s) && s[i] == ',' {
			i = ascii.SkipSpace(s, i+1)
		}
	}
	return strings.Join(lines, `\n`), i
}

// objectEnd returns the position after the object at s[i:], or len(s).
func objectEnd(s string, i int) int {
	for depth := 0; i < len(s); i++ {
		switch s[i] {
		case '"':
			i = QuotedEnd(s, i+1)
		case '{':
			depth++
		case '}':
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return len(s)
}

// logfmtStart returns where the first key=value pair starts in line, or -1.
func logfmtStart(line string) int {
	for from := 0; ; {
		i := strings.IndexByte(line[from:], '=')
		if i < 0 {
			return -1
		}
		from += i + 1
		key, quoted := strings.CutSuffix(line[:from-1], `"`) // as logr's own loggers have it
		start := len(key) - len(lastKey(key))
		named := start < len(key)
		if quoted && start > 0 && line[start-1] == '"' {
			start--
		} else if quoted {
			continue
		}
		if named && (start == 0 || line[start-1] <= ' ' || line[start-1] == '[') {
			return start
		}
	}
}

// lastKey returns the key with which text ends.
func lastKey(text string) string {
	start := len(text)
	for start > 0 && isKeyByte(text[start-1]) {
		start--
	}
	return text[start:]
}

func isKeyByte(c byte) bool { return IsWordByte(c) || c == '_' || c == '.' || c == '-' || c == '@' }

// logfmtFields returns the key=value pairs in s, and skips the words between them.
func logfmtFields(s string) Fields {
	var fields Fields
	for len(fields) < maxFields {
		start := logfmtStart(s)
		if start < 0 {
			break
		}
		var field Field
		field.Key, s, _ = strings.Cut(s[start:], "=")
		field.Key = strings.Trim(field.Key, `"`)
		end := -1
		if strings.HasPrefix(s, `"`) || strings.HasPrefix(s, `[{"`) || strings.HasPrefix(s, `["`) {
			field.Value, end = jsonValue(s, 0)
		}
		// A logger that escapes nothing may have a quote inside the value.
		field.escaped = end >= 0 && (end == len(s) || !IsWordByte(s[end]))
		if !field.escaped {
			end = unquotedEnd(field.Key, s)
			field.Value = strings.TrimRight(s[:end], " \t,")
		}
		fields, s = append(fields, field), s[end:]
	}
	return fields
}

// unquotedEnd measures a value. Some loggers quote none, so words run on to the next key.
func unquotedEnd(key, s string) int {
	end := strings.IndexAny(s, " \t")
	if end < 0 {
		return len(s)
	}
	if !isOneOf(key, messageKeys) && !IsErrorKey(key) && !strings.HasPrefix(s, runtimeError) {
		return end
	}
	if next := logfmtStart(s[end:]); next >= 0 {
		return end + next
	}
	return len(s)
}
