package gocrashprocessor

import (
	"cmp"
	"context"
	"hash/crc32"
	"slices"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/otel-gocrash/gocrash/internal/journal"
	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/runs"
)

// After a restart, a receiver reads again from its last checkpoint. A stream's bookmark tells those
// lines by their offset or their time. They pass as ordinary records, and count for nothing.

// offsetKey is where file_log's include_file_record_offset puts a line's place in its file.
const offsetKey = "log.file.record_offset"

// markedText is how much of a line a bookmark keeps, which is enough for its time.
const markedText = 256

// fileHead is how many of a file's first bytes tell it from another, as they do for file_log.
const fileHead = 1000

// offsetAt returns the offset of one of a span's records.
func (s *span) offsetAt(index int) (offset int64, ok bool) {
	value, ok := s.at(index).record.Attributes().Get(offsetKey)
	if !ok || value.Type() != pcommon.ValueTypeInt {
		return 0, false
	}
	return value.Int(), true
}

func checksum(text string) uint32 { return crc32.ChecksumIEEE([]byte(text)) }

func marked(line *runs.Line) journal.Line {
	return journal.Line{Text: line.Text[:min(len(line.Text), markedText)], Channel: line.Channel, Time: line.Time}
}

// notePlaces notes how far the batch has read in the streams that it may change, while the logs are still ours.
// A file's head is always noted.
func (b *batch) notePlaces(ctx context.Context) {
	if !b.out.store.isOpen() {
		return
	}
	for i := range b.spans {
		s := &b.spans[i]
		if s.fresh == s.end {
			continue
		}
		offset, hasOffset := s.offsetAt(s.fresh)
		s.beginsFile = hasOffset && offset < fileHead
		if !s.beginsFile && !s.hasClue && b.streams[s.key] == nil {
			continue
		}
		s.place = place{key: s.key, bookmark: new(journal.Bookmark)}
		if !b.out.keeper.knows(s.key) {
			s.place.newcomer = cmp.Or(s.newcomer, b.newNewcomer(b.tenantOf(ctx), s.key, s.at(s.start)))
		}
		mark := s.place.bookmark
		if hasOffset {
			mark.Offset, _ = s.offsetAt(s.end - 1)
			mark.Sums = map[int64]uint32{mark.Offset: checksum(b.lines[s.end-1].Text)}
			for j := s.fresh; j < s.end && offset < fileHead; j++ {
				offset, _ = s.offsetAt(j)
				mark.Sums[offset] = checksum(b.lines[j].Text)
			}
		}
		for j := s.end - 1; j >= s.fresh; j-- {
			mark.Last = withLast(mark.Last, marked(&b.lines[j]))
		}
	}
}

// withLast adds a line unless its channel has one. Only the lines of one channel are in the order of their times.
func withLast(last []journal.Line, line journal.Line) []journal.Line {
	if lastOn(last, line.Channel) != nil {
		return last
	}
	return append(last, line)
}

func lastOn(last []journal.Line, channel logline.Channel) *journal.Line {
	if i := slices.IndexFunc(last, func(l journal.Line) bool { return l.Channel == channel }); i >= 0 {
		return &last[i]
	}
	return nil
}

// movedOn returns a later bookmark, with what only the earlier one knows.
func movedOn(earlier, later journal.Bookmark) journal.Bookmark {
	if _, isNewFile := later.Sums[0]; !isNewFile && later.Sums != nil {
		for offset, sum := range earlier.Sums {
			if offset < fileHead {
				later.Sums[offset] = sum
			}
		}
	}
	for _, line := range earlier.Last {
		later.Last = withLast(later.Last, line)
	}
	return later
}

// skipReread finds the lines at the start of each span that were read before the restart.
func (k *keeper) skipReread(b *batch) {
	if k.rereading.Load() == 0 {
		return
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	for i := range b.spans {
		s := &b.spans[i]
		if run := k.kept[s.key]; run != nil && run.rereading {
			s.fresh = firstFresh(s, b.lines, &run.bookmark)
			// The batch may come again, unless it has nothing but new lines.
			if s.fresh == s.start {
				k.endRereading(run)
			}
		}
	}
}

func firstFresh(s *span, lines []runs.Line, mark *journal.Bookmark) int {
	fresh := s.start
	for i := s.start; i < s.end; i++ {
		offset, hasOffset := s.offsetAt(i)
		sum, isKnown := mark.Sums[offset]
		switch {
		case !hasOffset && isNoLater(&lines[i], lastOn(mark.Last, lines[i].Channel)):
			fresh = i + 1
		case !hasOffset || offset > mark.Offset:
		case isKnown && sum != checksum(lines[i].Text), !isKnown && offset == 0: // it is another file
			return s.start
		default:
			fresh = i + 1
		}
	}
	return fresh
}

// isNoLater goes only by times with a fraction: many lines share a second.
func isNoLater(line *runs.Line, last *journal.Line) bool {
	if last == nil {
		return false
	}
	at, limit := line.Stamp(), (&runs.Line{Text: last.Text, Time: last.Time}).Stamp()
	return limit.Precise() && (at.Before(limit) || marked(line) == *last)
}
