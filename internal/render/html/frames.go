package html

import (
	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/internal/render"
	"github.com/otel-gocrash/gocrash/internal/source"
	"github.com/otel-gocrash/gocrash/parser"
)

// A frame is a call as the page shows it. Its text is safe to show.
type frame struct {
	Name, Function string // without and with its directories
	Position, Path string // likewise
	Line           int
	URL            string
	Own, Culprit   bool
	Source         []source.Line
}

// frames makes each of one dump's frames once.
type frames struct {
	incident *render.Incident
	output   render.Output
	known    map[parser.Frame]*frame
}

// of returns nil for the zero frame.
func (all frames) of(f parser.Frame) *frame {
	shown, ok := all.known[f]
	if ok {
		return shown
	}
	shown = &frame{
		Name: render.Visible(symbol.ShortName(f)), Function: render.Visible(f.Function), Path: render.Visible(render.FileAndLine(f)),
		Line: f.Line, URL: all.incident.Linker.URL(f), Own: all.incident.Modules.Own(f), Source: all.output.SourceLines(f, 0),
	}
	if f.File != "" {
		shown.Position = render.Visible(symbol.Position(f))
	}
	all.known[f] = shown
	return shown
}

// A trace is a whole stack.
type trace struct {
	Title   string
	Frames  []*frame
	Elided  bool
	Creator *frame
}

// trace sets the culprit apart, with the source around it, if the stack is one that failed.
func (all frames) trace(t render.Trace, failed bool) trace {
	shown := trace{Title: t.Title, Elided: t.Elided, Creator: all.of(t.Creator)}
	for _, f := range t.Frames {
		call := all.of(f)
		if call == nil {
			continue
		}
		if failed && f == all.incident.Culprit {
			call, failed = new(*call), false
			call.Culprit, call.Source = true, all.output.SourceLines(f, render.LinesAround)
		}
		shown.Frames = append(shown.Frames, call)
	}
	return shown
}
