package parser

import (
	"errors"
	"fmt"
	"io"
	"strings"
)

// chunkSize is how much Parse reads at once. Its lines share one string, so a line costs no allocation.
const chunkSize = 32 << 10

// Parse returns the dumps in a log, in order, and skips all other lines.
// If reading fails, it returns the dumps found so far together with the error.
func Parse(r io.Reader) ([]*Dump, error) {
	var (
		log     logParser
		buffer  = make([]byte, chunkSize)
		partial strings.Builder // a line that spans chunks
	)
	for {
		n, err := r.Read(buffer)
		for text := string(buffer[:n]); text != ""; {
			end := strings.IndexByte(text, '\n')
			if end < 0 {
				partial.WriteString(text)
				break
			}
			line := text[:end]
			if partial.Len() > 0 {
				partial.WriteString(line)
				line = partial.String()
				partial.Reset()
			}
			log.feed(line)
			text = text[end+1:]
		}
		if err != nil {
			log.feed(partial.String())
			log.finish()
			if errors.Is(err, io.EOF) {
				return log.dumps, nil
			}
			return log.dumps, fmt.Errorf("reading the log: %w", err)
		}
	}
}

// A logParser collects one dump after another.
type logParser struct {
	parser Parser
	dumps  []*Dump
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
