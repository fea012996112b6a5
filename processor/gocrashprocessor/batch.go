package gocrashprocessor

import (
	"slices"
	"sync"

	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/engine"
	"github.com/otel-gocrash/gocrash/internal/lastlines"
)

// A batch is what is known of the logs in one call of ConsumeLogs. It belongs to that call, and its
// memory is used again by a later one. A record's index counts through all of the logs.
type batch struct {
	logs     plog.Logs
	tenant   streamKey
	firstSeq engine.Seq

	// What the prefilter found. The logs belong to the next consumer once they are sent, so
	// whatever is needed after that is noted here.
	runs               []run
	tails              []lastlines.Line // the last lines of each run
	starts             []possibleStart  // the records in which a dump may start
	newcomers, tellers []*witness       // only with exits

	// Only for a batch that may hold a part of a dump.
	records  []batchRecord
	streams  map[streamKey]*batchStream
	locked   []*batchStream
	taken    int           // records that do not go on with the batch
	released []*heldRecord // from earlier batches, which have turned out ordinary
}

// A run is neighbouring records of one stream. A key or a lock is needed once for each run.
type run struct {
	key           streamKey
	resource      plog.ResourceLogs
	scope         plog.ScopeLogs
	inScope       int  // where it starts among the scope's records
	start, end    int  // its first record's index, and the one after its last
	tailEnd       int  // where its last lines end among the tails
	mayStart      bool // a dump may, in one of its records
	tells         bool // one of its records may tell of a death
	endsInMention bool

	// If uniform, its records' only text is their body, and all came on this channel.
	uniform bool
	channel string
}

func (r *run) at(index int) location {
	return location{r.resource, r.scope, r.scope.LogRecords().At(r.inScope + index - r.start)}
}

// line returns one of the run's records as a line of its process.
func (r *run) line(lr plog.LogRecord, fields *fieldReader) lastlines.Line {
	if r.uniform {
		return lastlines.Line{Text: lr.Body().Str(), Channel: r.channel}
	}
	return fields.line(lr)
}

type possibleStart struct {
	index   int
	follows bool // it has no anchor, but the record before it mentions a panic
}

type batchRecord struct {
	input
	stream    *batchStream // nil unless its stream is locked
	inStream  int          // its place in that stream's indexes
	plain     bool         // its only text is its body
	teller    *witness
	mayStart  bool
	follows   bool // a mention, whose first frame it may be
	taken     bool // by a dump or a start, so that it does not go on with the batch
	undecided bool // it is taken, and so far is neither held nor in a dump
}

// A batchStream is a stream that a batch has locked, with what the batch would change in it.
type batchStream struct {
	*stream
	plan       *engine.Plan
	shapes     shapes
	indexes    []int // of its records
	remembered int   // how many of those rememberPassed has seen
}

var batches = sync.Pool{New: func() any { return &batch{streams: map[streamKey]*batchStream{}} }}

func newBatch(logs plog.Logs) *batch {
	b, _ := batches.Get().(*batch)
	b.logs = logs
	return b
}

// recycle keeps the batch's memory, but none of its logs alive.
func (b *batch) recycle() {
	const maxKept = 1 << 14
	if max(cap(b.tails), cap(b.starts), cap(b.records)) > maxKept {
		return
	}
	clear(b.streams)
	*b = batch{
		runs: emptied(b.runs), tails: emptied(b.tails), starts: b.starts[:0],
		records: emptied(b.records), streams: b.streams, locked: emptied(b.locked),
	}
	batches.Put(b)
}

func emptied[T any](list []T) []T {
	clear(list)
	return list[:0]
}

// listRecords fills b.records, once the streams are locked.
func (b *batch) listRecords(fields *fieldReader) {
	count := b.runs[len(b.runs)-1].end
	b.records = slices.Grow(b.records, count)[:count]
	for i := range b.runs {
		r := &b.runs[i]
		bs := b.streams[r.key]
		if bs != nil {
			bs.indexes = slices.Grow(bs.indexes, r.end-r.start)
		}
		for index := r.start; index < r.end; index++ {
			record := &b.records[index]
			if record.location = r.at(index); bs != nil {
				record.stream, record.inStream, record.plain = bs, len(bs.indexes), r.uniform
				record.line = r.line(record.record, fields)
				bs.indexes = append(bs.indexes, index)
			}
		}
	}
	for _, s := range b.starts {
		b.records[s.index].mayStart, b.records[s.index].follows = !s.follows, s.follows
	}
	for _, w := range b.tellers {
		b.records[w.index].teller = w
	}
}

func (b *batch) seq(index int) engine.Seq { return b.firstSeq + engine.Seq(index) }

// find returns the batch's record with a number, or nil if it is from an earlier batch.
func (b *batch) find(seq engine.Seq) *batchRecord {
	if b == nil || seq < b.firstSeq || seq-b.firstSeq >= engine.Seq(len(b.records)) {
		return nil
	}
	return &b.records[seq-b.firstSeq]
}

// copyOrdinary returns the logs without the records that dumps and starts take.
func (b *batch) copyOrdinary() plog.Logs {
	out := copier{logs: plog.NewLogs()}
	for i := range b.records {
		if r := &b.records[i]; !r.taken {
			out.add(r.location)
		}
	}
	return out.logs
}

// detachTaken makes the records that dumps and starts take independent of the logs.
func (b *batch) detachTaken() {
	copies := copier{logs: plog.NewLogs()}
	for i := range b.records {
		if r := &b.records[i]; r.taken {
			r.location = copies.add(r.location)
		}
	}
}
