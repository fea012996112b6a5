package runs

import (
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/unwrap"
)

// A writer tells one program's lines from the others in its log. Any line may be the zero writer's.
type writer struct {
	name   logline.Source  // as a known prefix has it
	prefix *unwrap.Wrapper // of any other shape
}

// writerOf returns the writer of a line of the run. Its prefix matters only where nothing else names the run.
// If no stack has shown it, it is what stands before the logger's part.
func (r *run) writerOf(text string, line *logline.Line, prefix *unwrap.Wrapper) writer {
	if line.Source != (logline.Source{}) || r.isOneRun() {
		return writer{name: line.Source}
	}
	text = logline.Tidy(text)
	if known, ok := strings.CutSuffix(text, line.Text); ok && prefix == nil {
		end := min(len(known)+logline.LoggersPart(line.Text), logline.MaxPrefix)
		prefix = new(unwrap.Learn(&unwrap.Line{Text: strings.Clone(text[:end])}, end, 0))
	}
	return writer{prefix: prefix}
}

// wrote judges a line. A bare number that differs may only count lines, but losing a line is better than showing another program's.
func (w writer) wrote(text string) bool {
	if w.prefix == nil {
		return w.name == logline.Source{} || logline.Unwrap(text).Source == w.name
	}
	m := w.prefix.Match(&unwrap.Line{Text: logline.Clean(text)})
	return m.Fit != unwrap.Elsewhere && m.Changes() == 0
}

// last returns the last n of the lines that it wrote.
func (w writer) last(n int, lines []Line) (own []Line) {
	for i := len(lines) - 1; i >= 0 && len(own) < n; i-- {
		if w.wrote(lines[i].Text) {
			own = append(own, lines[i])
		}
	}
	slices.Reverse(own)
	return own
}
