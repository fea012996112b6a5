package engine

import (
	"strings"

	"github.com/otel-gocrash/gocrash/internal/grammar"
	"github.com/otel-gocrash/gocrash/internal/scan"
)

// A Hint is what one quick scan says of a record's text. Nearly every record is Ordinary.
type Hint uint8

// The hints, from the weakest.
const (
	Ordinary Hint = iota
	Mention       // it speaks of a panic, which matters only if a stack comes next
	MayStart
)

// Glance scans a record's text.
func Glance(text string) Hint {
	hint := Ordinary
	for at := scan.Index(text); at >= 0; at = scan.Next(text, at+1) {
		switch grammar.WordAt(text, at) {
		case grammar.PanicInProse:
			hint = Mention
		case grammar.FatalInProse:
		default:
			return MayStart
		}
	}
	return hint
}

// mentionReach is how many records after a mention a stack must have shown a header or a panic.
const mentionReach = 24

// LeadsNowhere reports whether a Mention can be taken as ordinary, given that the ahead records
// which follow it in its stream are no MayStart, and that next is the first of them.
// It spares logs that speak of panics all day the cost of a tentative start.
func LeadsNowhere(ahead int, next string) bool {
	if ahead >= mentionReach {
		return true
	}
	// A logger's record ends a mention. A shipper's may hold a line of the stack.
	return grammar.StartsRecord(next) && (next[0] < 'a' || strings.Contains(next, `"level":`) || strings.Contains(next, "level="))
}
