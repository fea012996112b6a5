package gocrashprocessor

import (
	"context"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/engine"
	"github.com/otel-gocrash/gocrash/internal/exits"
	"github.com/otel-gocrash/gocrash/internal/journal"
	"github.com/otel-gocrash/gocrash/internal/lastlines"
	"github.com/otel-gocrash/gocrash/internal/record"
	"github.com/otel-gocrash/gocrash/internal/schema/received"
)

// This file feeds the watcher of deaths without a stack, and reports what it finds.

// exitGrace is how long the evidence of a death waits, beyond idle_timeout, for a dump in another file to explain it.
const exitGrace = 2 * time.Second

// A witness is a record that the watcher may need later: a process's first, or one that may tell of a death.
// A death's records inherit from it.
type witness struct {
	ownRecord
	tenant tenant
	source exits.Source

	// Only in one that may tell of a death.
	index int // in its batch
	seq   engine.Seq
	text  string
}

func (p *crashProcessor) newWatcher() *exits.Watcher[*witness] {
	w := exits.NewWatcher[*witness](p.lastTexts)
	w.InDump = func(process lastlines.Key) bool { return p.streams.isOpen(streamKey(process)) }
	return w
}

func (p *crashProcessor) forgetProcess(process lastlines.Key) {
	if p.exits != nil {
		p.exits.Forget(process)
	}
}

// noteWitnesses copies a run's witnesses, while the logs are still ours. An ordinary run has none.
func (p *crashProcessor) noteWitnesses(ctx context.Context, b *batch, r *run) {
	if p.lastLines.Count(lastlines.Key(r.key)) == 0 {
		b.newcomers = append(b.newcomers, p.newcomer(p.fields.tenant(ctx), r.key, r.at(r.start)))
	}
	for index := r.start; index < r.end; index++ {
		at := r.at(index)
		if text := record.AsLine(at.record, p.fields.text(at.record)); exits.MayTell(text) && !record.IsOurs(at.record) {
			w := p.newWitness(p.fields.tenant(ctx), r.key, at)
			w.index, w.seq, w.text = index, b.seq(index), text
			b.tellers, r.tells = append(b.tellers, w), true
		}
	}
}

func (p *crashProcessor) newWitness(tenant tenant, process streamKey, at location) *witness {
	w := &witness{ownRecord: own(at), tenant: tenant, source: sourceOf(tenant, process, at)}
	record.Disown(w.record)
	record.Prune(w.record)
	w.record.Attributes().RemoveIf(func(key string, _ pcommon.Value) bool { return p.fields.roles.isText(key) })
	w.record.Body().SetStr("")
	return w
}

// newcomer keeps of a process's first record only what names the process. The rest says nothing of its death.
func (p *crashProcessor) newcomer(tenant tenant, process streamKey, at location) *witness {
	w := p.newWitness(tenant, process, at)
	names := plog.NewLogRecord()
	for key, value := range w.record.Attributes().All() {
		if role := p.fields.roles.of(key); received.NamesSender(key) || role != nil && role.namesSource(value) {
			value.CopyTo(names.Attributes().PutEmpty(key))
		}
	}
	names.MoveTo(w.record)
	return w
}

func sourceOf(tenant tenant, process streamKey, at location) exits.Source {
	source := record.SourceOf(at.resource.Resource(), at.record)
	source.Process, source.Host = lastlines.Key(process), uint64(tenant.key)
	return source
}

// began tells the watcher of the processes that an accepted batch has shown for the first time.
func (p *crashProcessor) began(newcomers ...*witness) {
	for _, w := range newcomers {
		p.guard(func() { p.exits.Began(w.source, w, time.Now()) })
	}
}

// tell gives the watcher an ordinary line that has just become its process's last.
func (p *crashProcessor) tell(w *witness) {
	p.guard(func() { p.exits.Read(w.source, uint64(w.seq), w.text, w, time.Now()) })
}

// reportExits reports the deaths that collect takes from the watcher.
func (p *crashProcessor) reportExits(ctx context.Context, collect func() []exits.Death[*witness]) {
	if p.exits == nil {
		return
	}
	var (
		deaths []exits.Death[*witness]
		c      changes
	)
	p.guard(func() { deaths = collect() })
	for _, death := range deaths {
		p.guard(func() { p.reportExit(&c, &death) })
	}
	p.publish(ctx, &c)
}

func (p *crashProcessor) dueExits() []exits.Death[*witness] {
	return p.exits.Due(time.Now().Add(-p.config.IdleTimeout - exitGrace))
}

func (p *crashProcessor) reportExit(c *changes, death *exits.Death[*witness]) {
	w := death.Origin
	first := &origin{ownRecord: own(w.location)}
	record.NameVictim(first.resource.Resource(), first.record, death.Name)
	if w.text == "" {
		now := pcommon.NewTimestampFromTime(time.Now())
		first.record.SetTimestamp(now)
		first.record.SetObservedTimestamp(now)
	}
	r := reporter{p: p, id: p.newID(), tenant: w.tenant.key, first: first, opening: w.text, before: death.Lines}
	dump, report := death.Examine(p.diagnoseOptions())
	text := strings.ToValidUTF8(death.Text[:min(len(death.Text), p.config.MaxRecordSize)], "")
	summary, details := r.summary(engine.Summary{Dump: dump, End: engine.Complete, Text: text, Progress: engine.Progress{Parts: 1}}, report)
	for _, out := range append(details, summary) {
		entry := p.openEntry(c, w.tenant, out.logs, journal.Head{InBody: true})
		c.tx.End(entry, string(engine.Complete))
		c.parcels = append(c.parcels, parcel{ownRecord: out, tenant: w.tenant, entry: entry, last: true})
	}
}
