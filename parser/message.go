package parser

import (
	"bytes"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/traceback"
)

// A message collects the values of a dump's start lines.
type message struct {
	text        []byte
	last        int  // where the last value begins
	previous    int  // where the one before it begins
	beforeStack int  // its length when the first stack began
	blank       bool // a blank line came since the last text
}

func (m *message) take(wording traceback.Wording, words string) {
	switch wording {
	case traceback.NewMessage:
		*m = message{}
		m.start(words)
	case traceback.NextValue:
		m.start(words)
	case traceback.MoreWords:
		m.addLine(words)
	case traceback.Unquote:
		m.text = m.text[:max(m.last, min(len(m.text), m.beforeStack))]
	case traceback.NoWords:
	}
}

// start begins the next value.
func (m *message) start(value string) {
	// Two threads that fail together can mix their words on one line.
	if rest, mixed := strings.CutPrefix(value, "fatal error: "); mixed {
		value = rest
		if value[:len(value)/2] == value[len(value)/2:] {
			value = value[:len(value)/2]
		}
	}
	m.dropRepeat()
	m.previous, m.last, m.blank = m.last, len(m.text), false
	m.addLine(value)
}

func (m *message) addLine(line string) {
	line, _ = traceback.CutRecovered(line)
	if len(m.text) < traceback.MaxMessage && line != "" {
		if m.blank && len(m.text) > m.last {
			m.text = append(m.text, '\n')
		}
		m.text = append(m.text, line[:min(len(line), traceback.MaxMessage-len(m.text)+1)]...)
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

func (m *message) String() string {
	m.dropRepeat()
	return string(bytes.TrimSuffix(m.text, []byte("\n")))
}
