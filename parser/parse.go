package parser

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

// Parse returns the dumps in a log, in order, and skips all other lines.
// If reading fails, it returns the dumps found so far together with the error.
func Parse(r io.Reader) ([]*Dump, error) {
	var log logParser
	_, err := io.Copy(&log, r)
	log.feed(log.partial.String())
	log.finish()
	if err != nil {
		return log.dumps, fmt.Errorf("reading the log: %w", err)
	}
	return log.dumps, nil
}

// A logParser collects the dumps in the text that is written to it.
type logParser struct {
	parser  Parser
	partial strings.Builder // a line that spans writes
	dumps   []*Dump
}

// chunkSize is how many bytes become one string. Its lines share it, so a line costs no allocation.
const chunkSize = 32 << 10

func (l *logParser) Write(data []byte) (int, error) {
	for chunk := range slices.Chunk(data, chunkSize) {
		l.split(string(chunk))
	}
	return len(data), nil
}

// WriteString spares the copy for a log that is a string already.
func (l *logParser) WriteString(text string) (int, error) {
	l.split(text)
	return len(text), nil
}

func (l *logParser) split(text string) {
	for {
		line, rest, whole := strings.Cut(text, "\n")
		if !whole {
			l.partial.WriteString(text)
			return
		}
		if l.partial.Len() > 0 {
			l.partial.WriteString(line)
			line = l.partial.String()
			l.partial.Reset()
		}
		l.feed(line)
		text = l.parser.skipKnownFrames(rest)
	}
}

func (l *logParser) feed(line string) {
	for {
		switch l.parser.Feed(line) {
		case End, Next:
			l.finish()
		case Last:
			l.finish()
			return
		case Part, Foreign:
			return
		}
	}
}

func (l *logParser) finish() {
	if dump := l.parser.Finish(); dump != nil {
		l.dumps = append(l.dumps, dump)
	}
}
