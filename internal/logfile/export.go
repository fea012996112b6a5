package logfile

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

// listKeys are the members in which log stores return their entries.
var listKeys = []string{
	"entries", "logs", "records", "results",
	"events", "logEvents", // CloudWatch
	"hits",                     // Elasticsearch
	"data", "result", "values", // Loki
}

// openExport returns a log that was exported as JSON, or by journalctl, with one entry on each line. Any other log,
// also one with a JSON record on each line, comes back as it is. Either loses its byte-order mark.
func openExport(log io.Reader) io.Reader {
	var head bytes.Buffer
	probe := bufio.NewReader(io.TeeReader(io.LimitReader(log, maxLine), &head))
	if first, _, err := probe.ReadRune(); err == nil && first == '\ufeff' {
		head.Next(utf8.RuneLen(first))
	} else {
		_ = probe.UnreadRune() // the log's reader repeats an error
	}
	title := skipTitle(probe)
	export := isExport(json.NewDecoder(probe))
	log = io.MultiReader(&head, log)
	if !export {
		return openEntries(log)
	}
	e := &exportReader{source: log, decoder: json.NewDecoder(log)}
	e.lines.Write(head.Next(title))
	return e
}

// skipTitle reads the comments, prompts, headings and Markdown fences that stand above a pasted export, and returns their size.
func skipTitle(r *bufio.Reader) (size int) {
	const maxLines = 5
	for range maxLines {
		if first, err := r.Peek(1); err != nil || !bytes.ContainsAny(first, "#/$`-") {
			break
		}
		line, _ := r.ReadBytes('\n') // the log's reader repeats an error
		size += len(line)
	}
	return size
}

// isExport reads no more than it must, because a live log may be slow to send more.
func isExport(d *json.Decoder) bool {
	switch nextByte(d) {
	case '[':
		const proof = 256 // "[main] started" is not JSON for this long
		for tokens := 1; d.InputOffset() < proof; tokens++ {
			token, err := d.Token()
			if _, isNumber := token.(float64); err != nil || isNumber && tokens == 2 { // "[0] " is a prefix
				return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
			}
		}
		return true
	case '{':
		var first json.RawMessage
		if d.Decode(&first) != nil || !bytes.Contains(first, []byte("\n")) && entriesIn(first) == nil {
			return false
		}
		next := nextByte(d) // a program may start by printing its configuration
		return next == 0 || next == '{'
	default:
		return false
	}
}

// nextByte returns the first byte of what the decoder would read next, or 0 at the end.
func nextByte(d *json.Decoder) byte {
	d.More() // fills the buffer
	for rest, b := d.Buffered(), []byte{0}; ; {
		if n, _ := rest.Read(b); n == 0 {
			return 0
		} else if b[0] > ' ' {
			return b[0]
		}
	}
}

// entriesIn returns what an answer of a log store holds, or nil if value is an entry itself.
func entriesIn(value json.RawMessage) []json.RawMessage {
	var members map[string]json.RawMessage
	if !bytes.Contains(value, []byte("[")) || json.Unmarshal(value, &members) != nil {
		return nil
	}
	for _, key := range listKeys {
		member := members[key]
		var list []json.RawMessage
		switch {
		case 2*len(member) < len(value): // an entry may have such a member too, but is not mostly that
		case json.Unmarshal(member, &list) == nil:
			return list
		default:
			return entriesIn(member)
		}
	}
	return nil
}

// An exportReader decodes one entry at a time, so an array may have any length.
type exportReader struct {
	source  io.Reader
	decoder *json.Decoder
	inArray bool
	entries int
	lines   bytes.Buffer

	rest   io.Reader // set when the JSON has ended
	damage error     // returned at the end of the rest
}

func (e *exportReader) Read(p []byte) (int, error) {
	for e.rest == nil && e.lines.Len() == 0 {
		if err := e.decode(); err != nil {
			e.leave(err)
		}
	}
	if e.lines.Len() > 0 {
		return e.lines.Read(p)
	}
	n, err := e.rest.Read(p)
	if errors.Is(err, io.EOF) && e.damage != nil {
		err = e.damage
	}
	return n, err
}

// decode takes a bracket or a value. An export may have several pages.
func (e *exportReader) decode() error {
	if e.inArray && !e.decoder.More() || !e.inArray && nextByte(e.decoder) == '[' {
		_, err := e.decoder.Token()
		if err == nil {
			e.inArray = !e.inArray
		}
		return err
	}
	var value json.RawMessage
	err := e.decoder.Decode(&value)
	if err == nil {
		e.write(value)
	}
	return err
}

func (e *exportReader) write(value json.RawMessage) {
	if entries := entriesIn(value); entries != nil {
		for _, entry := range entries {
			e.write(entry)
		}
		return
	}
	columns := []json.RawMessage{value}
	if value[0] == '[' { // such as Loki's time and line
		_ = json.Unmarshal(value, &columns) // the decoder has checked the syntax
	}
	for i, column := range columns {
		if i > 0 {
			e.lines.WriteByte(' ')
		}
		var text string
		if column[0] == '"' && json.Unmarshal(column, &text) == nil {
			e.lines.WriteString(strings.TrimSuffix(text, "\n"))
		} else {
			_ = json.Compact(&e.lines, column) // as above
		}
	}
	e.lines.WriteByte('\n')
	e.entries++
}

// leave reads the rest as text.
func (e *exportReader) leave(err error) {
	e.rest = io.MultiReader(e.decoder.Buffered(), e.source)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF), e.inArray && errors.Is(err, io.EOF):
		e.damage = fmt.Errorf("the JSON cannot be read after entry %d: it is cut off", e.entries)
	case e.inArray:
		e.damage = fmt.Errorf("the JSON cannot be read after entry %d: %w", e.entries, err)
	}
}
