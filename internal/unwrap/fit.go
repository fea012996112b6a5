package unwrap

import (
	"github.com/otel-gocrash/gocrash/internal/ascii"
	"github.com/otel-gocrash/gocrash/internal/logline"
)

// A Fit says how a line's wrapper compares with a source's.
type Fit uint8

// The fits, from the best.
const (
	Same      Fit = iota // but for times, levels and what is known to vary
	Counted              // a number differs that could be a counter
	Renamed              // a name differs in its number, as "web-2" from "web-1"
	Partial              // the line has only the outer part of the wrapper, and that is the same
	Across               // it comes from the process's other output
	Elsewhere            // it names another source
)

// NamesOther reports whether the line names another source.
func (f Fit) NamesOther() bool { return f == Renamed || f == Elsewhere }

func (f Fit) keepsShape() bool { return f != Partial && f != Elsewhere }

// and returns the fit of a line of which one part fits as f, and another as other.
func (f Fit) and(other Fit) Fit {
	if worse := max(f, other); min(f, other) != Renamed || worse == Renamed {
		return worse
	}
	return Elsewhere
}

// compare says how a line can still fit, given that its token b differs from the sample's token a.
// It returns Partial if the line has another shape from there on.
func compare(sample string, a logline.Token, line string, b logline.Token) Fit {
	was, is := a.In(sample), b.In(line)
	ours, theirs := a.MeaningIn(sample), b.MeaningIn(line)
	changes, areNumbers := ours == logline.IsTime || ours == logline.IsLoggers, a.Number && b.Number
	switch {
	case isGrepsMark(was) && isGrepsMark(is):
		return Same
	case ours == logline.IsMark || theirs == logline.IsMark:
		return Partial
	case ours == logline.IsChannel && theirs == ours:
		return Across
	case changes && theirs == ours, logline.LevelOf(was) != logline.LevelNone && logline.LevelOf(is) != logline.LevelNone,
		areNumbers && (ours == logline.IsTime || theirs == logline.IsTime):
		return Same
	case areNumbers && ours == logline.IsCounter:
		return Counted
	case areNumbers, ours == logline.IsName && theirs == ours && stem(was) == stem(is):
		return Renamed
	case changes:
		return Partial
	default:
		return Elsewhere
	}
}

// isGrepsMark matches the mark of a match, and that of the lines around it.
func isGrepsMark(token string) bool { return token == ":" || token == "-" }

// stem returns a name's first word, which its replicas share. An id has none.
func stem(name string) string {
	if n := ascii.Span(name, logline.IsWordByte); n < len(name) {
		return name[:n]
	}
	return ""
}
