package parser

import (
	"bytes"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/grammar"
)

const maxMessage = 64 << 10

// A message collects the values of a dump's start lines.
type message struct {
	text      []byte
	last      int  // where the last value begins
	previous  int  // where the one before it begins
	blank     bool // a blank line came since the last text
	recovered bool // a value was marked as recovered
}

// start begins the next value.
func (m *message) start(value string) {
	// Two threads that fail together can mix their words on one line.
	if rest, mixed := strings.CutPrefix(value, "fatal error: "); mixed {
		if value = rest; value[:len(value)/2] == value[len(value)/2:] {
			value = value[:len(value)/2]
		}
	}
	m.dropRepeat()
	m.previous, m.last, m.blank = m.last, len(m.text), false
	m.addLine(value)
}

func (m *message) addLine(line string) {
	line, recovered := grammar.CutRecovered(line)
	m.recovered = m.recovered || recovered
	if len(m.text) < maxMessage && line != "" {
		if m.blank && len(m.text) > m.last {
			m.text = append(m.text, '\n')
		}
		m.text = append(m.text, line[:min(len(line), maxMessage-len(m.text)+1)]...)
		m.text = append(m.text, '\n')
	}
	m.blank = false
}

// dropRepeat removes the last value if it equals the one before. Before Go 1.25, a panic that is
// raised again is printed twice.
func (m *message) dropRepeat() {
	if m.last > 0 && bytes.Equal(m.text[m.previous:m.last], m.text[m.last:]) {
		m.text, m.last = m.text[:m.last], m.previous
	}
}

// head returns enough of the message to tell what it is about.
func (m *message) head() string { return string(m.text[:min(len(m.text), 32)]) }

func (m *message) String() string {
	m.dropRepeat()
	return string(bytes.TrimSuffix(m.text, []byte("\n")))
}
