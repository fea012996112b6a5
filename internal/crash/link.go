package crash

import (
	"github.com/otel-gocrash/gocrash/internal/links"
	"github.com/otel-gocrash/gocrash/parser"
)

// Link sets SourceURL, and returns the linker for the report's other frames.
func (r *Report) Link(repositories links.Repositories, build links.Build) links.Linker {
	var frames []parser.Frame
	for _, f := range r.Frames {
		frames = append(frames, f.Frame)
	}
	for _, s := range r.Stacks {
		frames = append(frames, s.Frames...)
	}
	linker := links.New(repositories, build, frames)
	r.SourceURL = linker.URL(r.Culprit)
	return linker
}
