package engine

import (
	"strings"

	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/scan"
	"github.com/otel-gocrash/gocrash/internal/traceback"
)

// A Hint is what one quick scan says of a record's text. Nearly every record is Ordinary.
type Hint uint8

// The hints, from the weakest.
const (
	Ordinary Hint = iota
	Mention       // it speaks of a panic, which matters only if frames come next
	MayStart
)

// Prefilter scans a record's text.
func Prefilter(text string) Hint {
	hint := Ordinary
	for at := scan.Index(text); at >= 0; at = scan.Next(text, at+1) {
		switch traceback.WordAt(text, at) {
		case traceback.InMention:
			hint = Mention
		case traceback.InProse:
		default:
			return MayStart
		}
	}
	return hint
}

// MayFollowMention reports whether a record could be a frame. If not, the Mention before it is
// Ordinary, which keeps logs cheap that speak of panics all day.
func MayFollowMention(text string) bool {
	// A shipper's record, which has no level, may hold a line of the stack.
	return !logline.StartsRecord(text) || text[0] >= 'a' && !strings.Contains(text, `"level":`) && !strings.Contains(text, "level=")
}
