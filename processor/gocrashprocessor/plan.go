package gocrashprocessor

import (
	"slices"

	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/runs"
)

// plan asks the driver what it would do with the batch's records, and changes no stream.
// It returns the logs that go on at once.
func (b *batch) plan() plog.Logs {
	b.records = slices.Grow(b.records, len(b.lines))[:len(b.lines)]
	for _, bs := range b.locked {
		bs.plan = bs.driver.Plan()
	}
	for i := range b.spans {
		s := &b.spans[i]
		bs := b.streams[s.key]
		for index := s.start; index < s.end; index++ {
			b.records[index].span = i
			if bs != nil && index >= s.fresh && (!bs.plan.Wants(&b.lines[index]) || !b.route(bs, s, index)) {
				bs.plan.Pass(&b.lines[index])
			}
		}
	}
	taken := 0
	for _, bs := range b.locked {
		taken += len(bs.routed) - b.noteReleased(bs)
	}
	switch {
	case taken == 0:
		return b.logs
	case b.config.KeepOriginal:
		b.detachTaken()
		return b.logs
	default:
		return b.copyOrdinary()
	}
}

// route gives the plan a record, unless that cannot be a line of a dump.
func (b *batch) route(bs *batchStream, s *span, index int) bool {
	r, line, lr := &b.records[index], &b.lines[index], s.at(index).record
	start := bs.shapes.on(line.Channel)
	f, text, ok := wholeBody, line.Text, true
	if !s.plain {
		f, text, ok = b.pick(lr, start.field)
		r.field = f
	}
	switch {
	case !ok:
		return false
	case line.Marks&runs.MayStart != 0 || bs.plan.Empty():
		*start = shapeOf(lr, f)
	case !start.admits(lr, f, text):
		return false
	}
	r.taken, r.undecided, r.observed = true, true, lr.ObservedTimestamp()
	bs.routed = append(slices.Grow(bs.routed, s.end-index), index)
	bs.plan.Route(line, text, contextOf(lr, f, text))
	return true
}

// noteReleased notes the records that a plan has found ordinary, and returns how many are the batch's own.
func (b *batch) noteReleased(bs *batchStream) (own int) {
	for _, seq := range bs.plan.Released() {
		if r := b.find(seq); r != nil {
			r.taken, r.undecided = false, false
			own++
		} else if held := bs.held[seq]; !held.gone && !bs.linesPass {
			b.released = append(b.released, held)
		}
	}
	return own
}

// copyOrdinary returns the logs without the records that dumps and starts take.
func (b *batch) copyOrdinary() plog.Logs {
	out := copier{logs: plog.NewLogs()}
	for i := range b.records {
		if !b.records[i].taken {
			out.add(b.input(i).location)
		}
	}
	return out.logs
}

// detachTaken makes the records that dumps and starts take independent of the logs.
func (b *batch) detachTaken() {
	copies := copier{logs: plog.NewLogs()}
	for i := range b.records {
		if r := &b.records[i]; r.taken {
			r.copy = new(copies.add(b.input(i).location))
		}
	}
}
