package crash

import (
	"slices"

	"github.com/otel-gocrash/gocrash/internal/links"
)

// Link sets SourceURL, and returns the linker for the report's other frames.
func (r *Report) Link(repositories links.Repositories, build links.Build) links.Linker {
	frames := slices.Clone(r.Frames)
	for _, s := range r.Stacks {
		frames = append(frames, s.Frames...)
	}
	linker := links.New(repositories, build, frames)
	r.SourceURL = linker.URL(r.Culprit)
	return linker
}
