package unwrap

import "strings"

// The readers here are lenient where encoding/json cannot be: a record may be cut anywhere, and
// only its text values matter.

// maxFields bounds the fields read from one record.
const maxFields = 256

// quotedEnd returns the position of the quote that closes the string which starts at from, or len(s).
func quotedEnd(s string, from int) int {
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

func skipSpace(s string, i int) int {
	for i < len(s) && s[i] <= ' ' {
		i++
	}
	return i
}

// jsonStart returns where a JSON object with at least one key starts in line, or -1.
func jsonStart(line string) int {
	for from := 0; ; {
		i := strings.IndexByte(line[from:], '{')
		if i < 0 {
			return -1
		}
		from += i + 1
		if next := skipSpace(line, from); next < len(line) && line[next] == '"' {
			return from - 1
		}
	}
}

// jsonFields returns the values in an object, at any depth, each under its innermost key.
// A list of strings becomes one value with a line for each.
func jsonFields(s string) []Field {
	fields := make([]Field, 0, 8)
	for i := 0; i < len(s) && len(fields) < maxFields; {
		open := strings.IndexByte(s[i:], '"')
		if open < 0 {
			break
		}
		open += i + 1
		end := quotedEnd(s, open)
		if i = skipSpace(s, min(end+1, len(s))); i == len(s) || s[i] != ':' {
			continue
		}
		field := Field{Key: s[open:end], escaped: true}
		if field.Value, i = jsonValue(s, skipSpace(s, i+1)); i >= 0 {
			fields = append(fields, field)
		} else {
			i = end + 1 // an object: go on with its keys
		}
	}
	return fields
}

// jsonValue reads the scalar or list of strings at s[i:]. next is -1 for anything else.
func jsonValue(s string, i int) (value string, next int) {
	switch {
	case i == len(s) || s[i] == '{':
		return "", -1
	case s[i] == '"':
		end := quotedEnd(s, i+1)
		return s[i+1 : end], min(end+1, len(s))
	case s[i] == '[':
		var items []string
		for i = skipSpace(s, i+1); i < len(s) && s[i] == '"'; {
			value, i = jsonValue(s, i)
			items = append(items, value)
			if i = skipSpace(s, i); i < len(s) && s[i] == ',' {
				i = skipSpace(s, i+1)
			}
		}
		return strings.Join(items, `\n`), i
	default:
		end := i
		for end < len(s) && s[end] != ',' && s[end] != '}' {
			end++
		}
		return s[i:end], end
	}
}

// logfmtStart returns where the first key=value pair starts in line, or -1.
func logfmtStart(line string) int {
	for from := 0; ; {
		i := strings.IndexByte(line[from:], '=')
		if i < 0 {
			return -1
		}
		from += i + 1
		start := from - 1
		for start > 0 && isKeyByte(line[start-1]) {
			start--
		}
		if start < from-1 && (start == 0 || line[start-1] <= ' ' || line[start-1] == '[') {
			return start
		}
	}
}

func isKeyByte(c byte) bool { return isAlphanumeric(c) || c == '_' || c == '.' || c == '-' || c == '@' }

// logfmtFields returns the key=value pairs in s, and skips the words between them.
func logfmtFields(s string) []Field {
	var fields []Field
	for len(fields) < maxFields {
		start := logfmtStart(s)
		if start < 0 {
			break
		}
		var field Field
		field.Key, s, _ = strings.Cut(s[start:], "=")
		if field.escaped = strings.HasPrefix(s, `"`); field.escaped {
			end := quotedEnd(s, 1)
			field.Value, s = s[1:end], s[min(end+1, len(s)):]
		} else {
			end := strings.IndexAny(s, " \t")
			if end < 0 {
				end = len(s)
			}
			field.Value, s = s[:end], s[end:]
		}
		fields = append(fields, field)
	}
	return fields
}
