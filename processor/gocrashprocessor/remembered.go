package gocrashprocessor

import (
	"github.com/otel-gocrash/gocrash/internal/journal"
	"github.com/otel-gocrash/gocrash/internal/runs"
)

// rememberedStarts is what the journal has of the starts that a stream let pass before their stack came.
type rememberedStarts struct {
	entry    *journal.Entry
	records  int
	followed bool      // a line behind the last start is among them
	sample   ownRecord // one of them, which names the stream
	field    field
}

// storeRemembered brings the journal up to date when a start has been let pass or has ended.
// Of the ordinary lines behind one, only the first is worth a write: it parts the start from a later one.
func (k *streamSink) storeRemembered() {
	stored := &k.stream.remembered
	if !k.out.store.isOpen() || stored.entry == nil && k.lastReleased == nil {
		return
	}
	records := k.stream.driver.Remembered()
	hasNew := k.lastReleased != nil && len(records) > 0
	// A start whose stack has begun is not remembered, but its dump has no entry yet.
	hasEnded := len(records) < stored.records && len(k.stream.held) == 0
	isFollowed := !hasNew && !stored.followed && len(records) > stored.records
	if !hasNew && !hasEnded && !isFollowed {
		return
	}
	k.changes.tx.Remove(stored.entry)
	if len(records) == 0 {
		*stored = rememberedStarts{}
		return
	}
	if hasNew {
		stored.sample, stored.field = own(k.lastReleased.location), k.lastReleased.field
	}
	stored.records, stored.followed = len(records), isFollowed
	stored.entry = k.openEntry(stored.sample.logs, stored.field, journal.Head{Remembered: storedLines(records)})
}

func storedLines(records []runs.Line) (lines []journal.Line) {
	for _, r := range records {
		lines = append(lines, journal.Line{Text: r.Text, Channel: r.Channel})
	}
	return lines
}

func loadedLines(stored []journal.Line) (lines []runs.Line) {
	for _, l := range stored {
		lines = append(lines, runs.Line{Text: l.Text, Channel: l.Channel})
	}
	return lines
}
