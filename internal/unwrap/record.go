package unwrap

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/grammar"
)

// Fields returns the fields of a JSON or logfmt record, with nested keys dotted and values unescaped.
func Fields(line string) (fields []Field) {
	at := jsonStart(line)
	if at < 0 {
		for _, f := range logfmtFields(line) {
			fields = append(fields, Field{Key: f.Key, Value: f.text()})
		}
		return fields
	}
	decoder := json.NewDecoder(strings.NewReader(line[at:]))
	decoder.UseNumber()
	var read func(key string)
	read = func(key string) {
		token, err := decoder.Token()
		if _, opens := token.(json.Delim); !opens {
			if err == nil {
				fields = append(fields, Field{Key: key, Value: fmt.Sprint(token)})
			}
			return
		}
		for count := 0; decoder.More() && count < maxFields; count++ {
			inner := key
			if token == json.Delim('{') {
				name, _ := decoder.Token()
				inner = strings.TrimPrefix(fmt.Sprint(key, ".", name), ".")
			}
			read(inner)
		}
		_, _ = decoder.Token()
	}
	if json.Valid([]byte(line[at:])) {
		read("")
	}
	return fields
}

// Said returns the level and the words of a logger's record.
func Said(line string) grammar.Said {
	fields := Fields(line)
	level, structured := findField(fields, levelKeys)
	said := grammar.Said{Text: joinMessage("", fields)}
	if !structured {
		said.Text = grammar.LogMessage(line)
		for word := range strings.FieldsSeq(strings.TrimSuffix(line, said.Text)) {
			if word = strings.Trim(word, "[]:"); grammar.IsLevel(word) {
				level = word
			}
		}
	}
	if strings.EqualFold(level, "fatal") {
		said.Level = grammar.LevelFatal
	} else if level != "" {
		said.Level = grammar.LevelInfo
	}
	return said
}
