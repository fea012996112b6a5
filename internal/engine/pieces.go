package engine

import (
	"slices"
	"time"

	"github.com/otel-gocrash/gocrash/internal/unwrap"
)

// maxPieces bounds a split line: container runtimes cut at 16 KiB, so it allows 1 MiB.
const maxPieces = 64

// A splitLine holds the pieces of a line until its last one comes.
type splitLine struct {
	pieces  []unwrap.Piece
	records []heldRecord
	since   time.Time
}

// joinPieces takes a record that is a piece of a line, and routes the line once it is whole.
func (r *router) joinPieces(record *Record) bool {
	piece, ok := unwrap.FindPiece(record.Text)
	if !ok || len(record.Context) > 0 {
		return false
	}
	r.newlines = r.newlines || piece.Final
	final := piece.Final || piece.Unsure && !r.newlines
	at := slices.IndexFunc(r.splits, func(s splitLine) bool { return s.pieces[0].Source == piece.Source })
	if at < 0 {
		if final || len(r.splits) >= maxTracks {
			return false
		}
		at, r.splits = len(r.splits), append(r.splits, splitLine{})
	}
	split := &r.splits[at]
	split.pieces = append(split.pieces, piece)
	split.records = append(split.records, heldRecord{seq: record.Seq, text: record.Text})
	if final || len(split.pieces) >= maxPieces {
		r.routeSplit(at)
	}
	return true
}

func (r *router) routeSplit(at int) {
	split := r.splits[at]
	r.splits = slices.Delete(r.splits, at, at+1)
	r.routeUnit(split.records, unwrap.JoinPieces(split.pieces), nil)
}
