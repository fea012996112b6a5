package logfile

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/logline"
)

// This file reads "journalctl -o export" and "-o verbose", which give each field of an entry a line.

var (
	// entryStart has the cursor's time, in microseconds.
	entryStart = regexp.MustCompile(`^(?:__CURSOR=|\w.* \[)s=\w+;i=\w+;b=\w+;m=\w+;t=(\w+);x=\w+\]?\s*$`)
	fieldStart = regexp.MustCompile(`^(?:    )?([A-Z0-9_]+)=`)
	fieldName  = regexp.MustCompile(`^[A-Z0-9_]+\n`)
)

// openEntries returns such a journal as "-o json" has it. Any other log comes back as it is.
func openEntries(log io.Reader) io.Reader {
	var head bytes.Buffer
	probe := bufio.NewReader(io.TeeReader(io.LimitReader(log, maxLine), &head))
	skipTitle(probe)
	first, _ := probe.ReadSlice('\n') // the log's reader repeats an error
	log = io.MultiReader(&head, log)
	if !entryStart.MatchString(logline.Clean(string(first))) {
		return log
	}
	e := &entryReader{fields: bufio.NewScanner(log)}
	e.fields.Buffer(nil, maxLine)
	e.fields.Split(e.splitField)
	return e
}

// An entryReader writes each field as it comes, and leaves its string open for more lines.
type entryReader struct {
	fields   *bufio.Scanner
	lines    bytes.Buffer
	inEntry  bool
	isExport bool
	indent   string // of the last field's further lines
}

func (e *entryReader) Read(p []byte) (int, error) {
	for e.lines.Len() == 0 && e.fields.Scan() {
		e.add(logline.Tidy(e.fields.Text()))
	}
	if e.lines.Len() == 0 {
		e.endEntry()
	}
	if e.lines.Len() == 0 {
		return 0, cmp.Or(e.fields.Err(), io.EOF)
	}
	return e.lines.Read(p)
}

// splitField also takes a value that is not plain text. An export has its length before it.
func (e *entryReader) splitField(data []byte, atEOF bool) (advance int, field []byte, err error) {
	const lengthSize = 8
	name := fieldName.Find(data)
	if name == nil || !e.inEntry || !e.isExport {
		return bufio.ScanLines(data, atEOF)
	}
	if rest := data[len(name):]; len(rest) > lengthSize {
		if size, value := binary.LittleEndian.Uint64(rest), rest[lengthSize:]; size < uint64(len(value)) {
			return len(name) + lengthSize + len(value[:size+1]), fmt.Appendf(nil, "%s=%s", name[:len(name)-1], value[:size]), nil
		}
	}
	if atEOF {
		err = errors.New("the journal's export is cut off or damaged")
	}
	return 0, nil, err
}

func (e *entryReader) add(line string) {
	if start := entryStart.FindStringSubmatch(line); start != nil {
		e.endEntry()
		at, _ := strconv.ParseInt(start[1], 16, 64) // journalctl wrote it
		fmt.Fprintf(&e.lines, `{"__CURSOR":"s","__REALTIME_TIMESTAMP":"%d`, at)
		e.inEntry, e.isExport = true, !strings.Contains(line, "[")
		return
	}
	field := fieldStart.FindStringSubmatch(line)
	switch {
	case e.inEntry && field != nil:
		e.lines.WriteString(`","` + field[1] + `":"`)
		e.writeText(line[len(field[0]):])
		e.indent = strings.Repeat(" ", len(field[0]))
	case e.inEntry && !e.isExport && (line == "" || line[0] == ' '):
		e.writeText("\n" + strings.TrimPrefix(line, e.indent))
	default:
		e.endEntry()
		if line != "" {
			e.lines.WriteString(line + "\n")
		}
	}
}

func (e *entryReader) writeText(text string) {
	quoted, _ := json.Marshal(text) // no string fails
	e.lines.Write(quoted[1 : len(quoted)-1])
}

func (e *entryReader) endEntry() {
	if e.inEntry {
		e.inEntry = false
		e.lines.WriteString("\"}\n")
	}
}
