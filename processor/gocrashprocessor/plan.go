package gocrashprocessor

import "github.com/otel-gocrash/gocrash/internal/engine"

// plan asks the engine what it would do with the batch's records, and changes no stream.
// It returns the records from earlier batches that have turned out ordinary.
func (p *crashProcessor) plan(b *batch) []*heldRecord {
	b.listRecords(&p.fields)
	for _, bs := range b.locked {
		bs.plan = bs.engine.Plan()
	}
	for i := range b.records {
		if r := &b.records[i]; r.stream != nil && (r.mayStart || r.follows || !r.stream.plan.Empty()) {
			p.planRecord(b, i)
		}
	}
	for _, bs := range b.locked {
		b.noteReleased(bs)
	}
	return b.released
}

func (p *crashProcessor) planRecord(b *batch, index int) {
	r := &b.records[index]
	bs := r.stream
	start, isFirst := bs.shapes.on(r.line.Channel), bs.plan.Empty()
	f, text, ok := wholeBody, r.line.Text, true
	if !r.plain {
		f, text, ok = p.fields.pick(r.record, start.field)
	}
	switch {
	case !ok:
		return
	case r.mayStart || isFirst:
		*start = shapeOf(r.record, f)
	case !start.admits(r.record, f, text):
		return
	}
	if isFirst {
		b.noteReleased(bs)
		for _, line := range p.sinceLastDump(b, r, engine.LookBack) {
			bs.plan.Recall(&engine.Record{Text: line.Text, Channel: line.Channel})
		}
	}
	r.field, r.taken, r.undecided = f, true, true
	b.taken++
	bs.plan.Add(&engine.Record{Seq: b.seq(index), Text: text, Context: contextOf(r.record, f, text), Channel: r.line.Channel})
}

// noteReleased notes the records that a plan has found ordinary so far.
func (b *batch) noteReleased(bs *batchStream) {
	for seq := range bs.plan.Released() {
		if r := b.find(seq); r != nil {
			r.taken, r.undecided = false, false
			b.taken--
		} else if held := bs.held[seq]; !held.gone && !bs.linesPass {
			b.released = append(b.released, held)
		}
	}
}
