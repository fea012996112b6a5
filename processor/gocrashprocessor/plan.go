package gocrashprocessor

import "github.com/otel-gocrash/gocrash/internal/engine"

// plan asks the engine what it would do with the batch's records, and changes no stream.
// It returns the records from earlier batches that have turned out ordinary.
func (p *crashProcessor) plan(b *batch) (released []*heldRecord) {
	b.listRecords(&p.fields)
	for _, bs := range b.locked {
		bs.plan = bs.engine.Plan()
	}
	for i := range b.records {
		if r := &b.records[i]; r.stream != nil && (r.mayStart || !r.stream.plan.Empty()) {
			p.planRecord(b, i)
		}
	}
	for _, bs := range b.locked {
		for seq := range bs.plan.Released() {
			if r := b.find(seq); r != nil {
				r.taken, r.undecided = false, false
				b.taken--
			} else if held := bs.held[seq]; !held.gone && !bs.linesPass {
				released = append(released, held)
			}
		}
	}
	return released
}

func (p *crashProcessor) planRecord(b *batch, index int) {
	r := &b.records[index]
	bs := r.stream
	start := bs.shapes.on(r.line.Channel)
	f, text, ok := p.fields.pick(r.record, start.field)
	switch {
	case !ok:
		return
	case r.mayStart:
		*start = shapeOf(r.record, f)
	case !start.admits(r.record, f, text):
		return
	}
	r.field, r.taken, r.undecided = f, true, true
	b.taken++
	bs.plan.Add(&engine.Record{Seq: b.seq(index), Text: text, Context: contextOf(r.record, f, text)})
}
