package driver

import (
	"slices"
	"time"

	"github.com/otel-gocrash/gocrash/internal/unwrap"
)

const (
	// maxPieces bounds a split line: container runtimes cut at 16 KiB, so it allows 1 MiB.
	maxPieces = 64
	// maxSplits is how many sources of one stream can be in the middle of a line at once.
	maxSplits = 1024
)

// A splitLine holds the pieces of a line until its last one comes.
type splitLine struct {
	pieces  []unwrap.Piece
	records []record
	since   time.Time
}

// joinPieces takes a record that is a piece of a line, and routes the line once it is whole.
func (p *Plan) joinPieces(r *record) bool {
	piece, ok := unwrap.FindPiece(r.Text)
	if !ok {
		return false
	}
	p.newlines = p.newlines || piece.Final
	final := piece.Final || piece.Unsure && !p.newlines
	at := slices.IndexFunc(p.splits, func(s splitLine) bool { return s.pieces[0].Source == piece.Source })
	if at < 0 {
		if final {
			return false
		}
		if len(p.splits) >= maxSplits {
			p.limitReached(LimitSources)
			return false
		}
		at, p.splits = len(p.splits), append(p.splits, splitLine{})
	}
	split := &p.splits[at]
	split.pieces, split.records = append(split.pieces, piece), append(split.records, *r)
	if final || len(split.pieces) >= maxPieces {
		p.routeSplit(at)
	}
	return true
}

func (p *Plan) routeSplit(at int) {
	split := p.splits[at]
	p.splits = slices.Delete(p.splits, at, at+1)
	p.routeUnit(&unit{records: split.records}, unwrap.JoinPieces(split.pieces), nil)
}

// routeSplits routes the chosen lines without waiting for their last piece.
func (p *Plan) routeSplits(chosen func(*splitLine) bool) {
	for i := 0; i < len(p.splits); {
		if chosen(&p.splits[i]) {
			p.routeSplit(i)
		} else {
			i++
		}
	}
}
