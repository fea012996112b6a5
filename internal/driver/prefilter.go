package driver

import (
	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/runs"
	"github.com/otel-gocrash/gocrash/internal/scan"
	"github.com/otel-gocrash/gocrash/internal/traceback"
)

// Prefilter scans a record's text, and returns MayStart, Mention or no mark.
func Prefilter(text string) (mark runs.Marks) {
	for at := range scan.All(text) {
		switch traceback.WordAt(text, at) {
		case traceback.InMention:
			mark = runs.Mention
		case traceback.InProse:
		default:
			return runs.MayStart
		}
	}
	return mark
}

// Wakes reports whether a stream that holds nothing must see a line, given the marks of the line before it.
func Wakes(line *runs.Line, before runs.Marks) bool {
	return line.Marks&runs.MayStart != 0 || before&runs.Mention != 0 && mayFollowMention(line.Text)
}

// mayFollowMention reports whether a record could be a frame. If not, the mention before it is
// ordinary, which keeps logs cheap that speak of panics all day.
func mayFollowMention(text string) bool {
	// A shipper's record, which has no level, may hold a line of the stack.
	return logline.KlogHeaderLength(text) == 0 && (!logline.StartsRecord(text) || !logline.HasLevelField(text))
}
