package driver

import (
	"cmp"
	"slices"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/unwrap"
)

// This file finds the tracks that a line may belong to, at a cost that does not grow with their number.

const (
	// maxRecent is how many tracks are compared with every line. The others are found by their source.
	maxRecent = 16
	// maxNamesakes is how many tracks with one source's names are compared.
	maxNamesakes = 8
	// maxSealedGap is how many lines, of any source, a dump waits for its second printing.
	maxSealedGap = 64
	// maxSilence is how many lines of other sources end a track. It matters where no time passes, as in a file.
	maxSilence = 100_000
)

// A candidate is a track, and how the current line fits it.
type candidate struct {
	*track
	unwrap.Match
	took bool // it is a start, and its cursor took the line
}

// isStartOfLine reports whether the line may belong to a start, which has yet to learn its wrapper.
func (r candidate) isStartOfLine() bool {
	return r.state.isStart() && (r.Fit <= unwrap.Partial || r.loose && r.Fit != unwrap.Across)
}

// mayMissLine reports whether the line may belong to a start that could not read it, for want of the right wrapper.
func (r candidate) mayMissLine() bool { return r.isStartOfLine() && !r.took }

// findCandidates lists the tracks that the line may belong to: the best fit first, and then the latest.
func (p *Plan) findCandidates(line *unwrap.Line) {
	p.candidates = p.candidates[:0]
	add := func(t *track) {
		if t.state != gone && t.state != sealed {
			p.candidates = append(p.candidates, candidate{track: t, Match: t.wrapper.Match(line)})
		}
	}
	for _, t := range p.recentTracks() {
		add(t)
	}
	if len(p.bySource) > 0 {
		for source := range line.Sources() {
			namesakes := p.bySource[source]
			for _, t := range slices.Backward(namesakes[max(0, len(namesakes)-maxNamesakes):]) {
				if !slices.ContainsFunc(p.candidates, func(r candidate) bool { return r.track == t }) {
					add(t)
				}
			}
		}
	}
	slices.SortStableFunc(p.candidates, func(a, b candidate) int { return cmp.Compare(a.Fit, b.Fit) })
}

func (r *routes) recentTracks() []*track { return r.recent[:r.recents] }

// promote makes t the latest track.
func (p *Plan) promote(t *track) {
	at := slices.Index(p.recentTracks(), t)
	if at < 0 {
		at = slices.IndexFunc(p.recentTracks(), func(t *track) bool { return t.state == gone })
	}
	var oldest *track
	if at < 0 {
		at = min(p.recents, maxRecent-1)
		oldest, p.recents = p.recent[at], at+1
	}
	copy(p.recent[1:], p.recent[:at])
	p.recent[0] = t
	switch {
	case oldest == nil:
	case oldest.state.isStart() && oldest.common:
		p.drop(oldest) // it could not keep the lines that follow in order
	default:
		p.index(p.change(oldest))
	}
}

func (s *Stream) index(t *track) {
	if t.indexed {
		return
	}
	if s.bySource == nil {
		s.bySource = map[unwrap.Source][]*track{}
	}
	source := t.wrapper.Source()
	s.bySource[source], t.indexed = append(s.bySource[source], t), true
}

// add begins a track.
func (p *Plan) add(t *track, in state) *track {
	p.tracks = append(p.tracks, t)
	p.setState(t, in)
	t.lastLine, t.fresh = p.line, true
	p.promote(t)
	return t
}

// retire ends the tracks that have waited for too many lines.
func (p *Plan) retire() {
	for len(p.sealed) > 0 && (p.sealed[0].state != sealed || p.line-p.sealed[0].sealedAt > maxSealedGap) {
		if p.sealed[0].state == sealed {
			p.close(p.sealed[0], crash.Complete)
		}
		p.sealed = p.sealed[1:]
	}
	if p.line-p.lastRetired < maxSilence/8 {
		return
	}
	p.lastRetired = p.line
	for _, t := range p.tracks {
		if t.state != gone && p.line-t.lastLine > maxSilence {
			p.end(t, crash.Idle)
		}
	}
}

// sweep lets go of the tracks that are gone, once they are the most.
func (s *Stream) sweep() {
	if 2*s.live() >= len(s.tracks) {
		return
	}
	isGone := func(t *track) bool { return t.state == gone }
	s.tracks, s.sealed = slices.DeleteFunc(s.tracks, isGone), slices.DeleteFunc(s.sealed, isGone)
	s.recents, s.bySource = len(slices.DeleteFunc(s.recentTracks(), isGone)), nil
	for _, t := range s.tracks {
		t.indexed = false
		if !slices.Contains(s.recentTracks(), t) {
			s.index(t)
		}
	}
}
