package gocrashprocessor

import (
	"slices"
	"sync"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/driver"
	"github.com/otel-gocrash/gocrash/internal/runs"
)

// A batch is what is known of the logs in one call of ConsumeLogs. It belongs to that call, and its
// memory is used again by a later one. A record's index counts through all of the logs.
type batch struct {
	*reader
	logs     plog.Logs
	tenant   streamKey
	firstSeq runs.Seq
	now      time.Time

	// What the prefilter found. The logs belong to the next consumer once they are sent, so
	// whatever is needed after that is noted here.
	lines               []runs.Line
	spans               []span
	hasClue, hasMention bool
	wanted              map[streamKey]bool // the streams to lock; true for those in which a dump may start

	// Only for a batch that may hold a part of a dump.
	records  []batchRecord
	streams  map[streamKey]*batchStream
	locked   []*batchStream
	released []*heldRecord // from earlier batches, which have turned out ordinary
}

// A span is neighbouring records of one stream. A key or a lock is needed once for each span.
type span struct {
	key        streamKey
	resource   plog.ResourceLogs
	scope      plog.ScopeLogs
	inScope    int       // where it starts among the scope's records
	start, end int       // its first record's index, and the one after its last
	fresh      int       // its first record that was not read before a restart
	wakes      bool      // a dump may start in one of its records
	plain      bool      // its records' only text is their body
	newcomer   *newcomer // set if its stream may be new

	// With storage.
	hasClue, beginsFile bool
	place               place
}

func (s *span) at(index int) location {
	return location{s.resource, s.scope, s.scope.LogRecords().At(s.inScope + index - s.start)}
}

// A batchRecord is what a plan has made of a record. Pointers cost most here, so the lines of a plain span set none.
type batchRecord struct {
	span      int
	observed  pcommon.Timestamp
	field     field     // where its text stands, unless its span is plain
	copy      *location // if the logs have gone on with it
	taken     bool      // by a dump or a start, so that it does not go on with the batch
	undecided bool      // it is taken, and so far is neither held nor in a dump
}

// A batchStream is a stream that a batch has locked, with what the batch would change in it.
type batchStream struct {
	*stream
	plan      *driver.Plan
	shapes    shapes
	hasStored bool  // its commit has changed the journal
	routed    []int // the indexes of the records that the plan has been given
}

var batches = sync.Pool{New: func() any { return &batch{wanted: map[streamKey]bool{}, streams: map[streamKey]*batchStream{}} }}

func newBatch(r *reader, logs plog.Logs) *batch {
	b, _ := batches.Get().(*batch)
	b.reader, b.logs, b.now = r, logs, time.Now()
	return b
}

// recycle keeps the batch's memory, but none of its records alive. Their texts go when the garbage collector empties the pool.
func (b *batch) recycle() {
	const maxKept = 1 << 14
	if cap(b.lines) > maxKept {
		return
	}
	if b.hasClue { // the next batch overwrites all of a line but that
		clear(b.lines)
	}
	clear(b.wanted)
	clear(b.streams)
	*b = batch{lines: b.lines[:0], spans: emptied(b.spans), records: emptied(b.records), wanted: b.wanted, streams: b.streams, locked: emptied(b.locked)}
	batches.Put(b)
}

func emptied[T any](list []T) []T { return slices.Delete(list, 0, len(list)) }

// find returns the batch's record with a number, or nil if it is from an earlier batch.
func (b *batch) find(seq runs.Seq) *batchRecord {
	if b == nil || seq < b.firstSeq || seq-b.firstSeq >= runs.Seq(len(b.records)) {
		return nil
	}
	return &b.records[seq-b.firstSeq]
}

// input returns one of the records that have been planned.
func (b *batch) input(index int) input {
	r := &b.records[index]
	s, in := &b.spans[r.span], input{field: r.field, channel: b.lines[index].Channel}
	if s.plain {
		in.field = wholeBody
	}
	if r.copy != nil {
		in.location = *r.copy
	} else {
		in.location = s.at(index)
	}
	return in
}

// remember gives an accepted batch's lines to their runs. Those of the streams that are planned wait for the commit.
func (b *batch) remember(planned bool) {
	b.out.telemetry.guard(func() {
		for i := range b.spans {
			s := &b.spans[i]
			if s.newcomer != nil {
				b.begin(s.newcomer, b.lines[s.start], b.now)
			}
			if !planned || b.streams[s.key] == nil {
				b.driver.Runs.Add(runs.Key(s.key), b.lines[s.fresh:s.end], b.now)
			}
		}
	})
}

// places returns the streams to store. One that has only let lines pass is not worth a write, unless
// it is a container's new run: its first line may be all that ever tells of it, and of the death before it.
func (b *batch) places() (places []place) {
	for i := range b.spans {
		switch s := &b.spans[i]; {
		case s.place.bookmark != nil && (s.hasClue || s.beginsFile || b.streams[s.key].hasStored):
			places = append(places, s.place)
		case s.newcomer != nil && s.newcomer.source.Container != "":
			places = append(places, place{key: s.key})
		}
	}
	return places
}

// deferIdle keeps the batch's streams from going idle for a while. It is for the stalls that the
// processor causes itself, by refusing their sender or making it wait. After any other, a dump resumes.
func (b *batch) deferIdle(d time.Duration) {
	until := time.Now().Add(d).UnixNano()
	for _, bs := range b.locked {
		bs.idleDeferredUntil.Store(until)
	}
}

func (b *batch) unlockStreams() {
	for _, bs := range b.locked {
		if bs.plan != nil {
			bs.plan.Discard()
		}
		bs.lock.give()
	}
}
