package unwrap

import (
	"strings"

	"github.com/otel-gocrash/gocrash/internal/logline"
)

// A Piece is a record that carries a line, or only a piece of one. Container runtimes and
// "go test -json" split long lines.
type Piece struct {
	Source string // pieces of one source belong together
	Final  bool   // the line ends here
	// Unsure marks a Docker record with no newline. That is a piece only in a log whose other
	// records have one, for shippers use the same keys and strip it.
	Unsure bool

	record     string
	start, end int // of the text in record
}

// criTag is how far into a record CRI's "stderr F" may stand.
const criTag = 256

// FindPiece reports whether record is in a format that splits lines.
func FindPiece(record string) (Piece, bool) {
	line := strings.TrimSuffix(record, "\n")
	if i := strings.Index(line[:min(len(line), criTag)], " std"); i >= 0 {
		if channel, final, rest := logline.CutCRITag(line[i+1:]); channel != logline.NoChannel {
			return Piece{Source: channel.String(), Final: final, record: record, start: len(line) - len(rest), end: len(line)}, true
		}
	}
	if strings.IndexByte(record, '"') < 0 {
		return Piece{}, false
	}
	if piece, ok := jsonPiece(record, `"Output":"`, `"Package":"`); ok {
		return piece, true
	}
	piece, ok := jsonPiece(record, `"log":"`, `"stream":"`)
	piece.Unsure = !piece.Final
	return piece, ok
}

func jsonPiece(record, textKey, sourceKey string) (Piece, bool) {
	start, end := stringValue(record, textKey)
	sourceStart, sourceEnd := stringValue(record, sourceKey)
	if start < 0 || sourceStart < 0 {
		return Piece{}, false
	}
	return Piece{
		Source: record[sourceStart:sourceEnd],
		Final:  end == len(record) || strings.HasSuffix(record[start:end], `\n`),
		record: record, start: start, end: end,
	}, true
}

func stringValue(record, key string) (start, end int) {
	start = strings.Index(record, key)
	if start < 0 {
		return -1, -1
	}
	start += len(key)
	return start, logline.QuotedEnd(record, start)
}

// JoinPieces returns the record that would have carried the whole line.
func JoinPieces(pieces []Piece) string {
	var joined strings.Builder
	last := pieces[len(pieces)-1]
	if head, ok := strings.CutSuffix(strings.TrimSuffix(last.record[:last.start], " "), last.Source+" P"); ok {
		joined.WriteString(head + last.Source + " F ")
	} else {
		joined.WriteString(last.record[:last.start])
		if strings.HasSuffix(last.record[:last.start], " F") {
			joined.WriteByte(' ') // trimming took the space after an empty piece's tag
		}
	}
	for _, piece := range pieces {
		joined.WriteString(piece.record[piece.start:piece.end])
	}
	joined.WriteString(last.record[last.end:])
	return joined.String()
}
