package gocrashprocessor

import (
	"context"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/driver"
	"github.com/otel-gocrash/gocrash/internal/journal"
	"github.com/otel-gocrash/gocrash/internal/record"
	"github.com/otel-gocrash/gocrash/internal/runs"
	"github.com/otel-gocrash/gocrash/internal/schema/received"
	"github.com/otel-gocrash/gocrash/parser"
)

// An exitOrigin is a record, without its text, that the records of a death without a stack may inherit from.
type exitOrigin struct {
	ownRecord
	tenant tenant
	key    streamKey
	out    *emitter
}

// A newcomer stands for a stream. It keeps of the first record only what names the process.
type newcomer struct {
	exitOrigin
	source runs.Source
}

func (r *reader) newExitOrigin(tenant tenant, key streamKey, at location) exitOrigin {
	o := exitOrigin{own(at), tenant, key, r.out}
	record.Disown(o.record)
	record.Prune(o.record)
	o.record.Attributes().RemoveIf(func(key string, _ pcommon.Value) bool { return r.roles.isText(key) })
	o.record.Body().SetStr("")
	return o
}

func (r *reader) newNewcomer(tenant tenant, key streamKey, at location) *newcomer {
	n := &newcomer{r.newExitOrigin(tenant, key, at), sourceOf(tenant, at)}
	names := plog.NewLogRecord()
	for key, value := range n.record.Attributes().All() {
		if received.NamesSender(key) && r.roles.of(key) == nil {
			value.CopyTo(names.Attributes().PutEmpty(key))
		}
	}
	r.platformNames(at.record, func(role *role, value pcommon.Value) { value.CopyTo(names.Attributes().PutEmpty(role.key)) })
	names.MoveTo(n.record)
	return n
}

func (r *reader) begin(n *newcomer, first runs.Line, now time.Time) {
	r.driver.Runs.Begin(runs.Key(n.key), n.source, first, n, now)
	r.out.keeper.add(n)
}

// newClue copies what is needed of a record that may tell of a death, while the logs are still ours.
func (r *reader) newClue(tenant tenant, key streamKey, at location) *runs.Clue {
	if record.IsOurs(at.record) {
		return nil
	}
	return &runs.Clue{Fields: r.splitOff(at.record), Source: sourceOf(tenant, at), Recipient: new(r.newExitOrigin(tenant, key, at))}
}

func sourceOf(tenant tenant, at location) runs.Source {
	source := record.SourceOf(at.resource.Resource(), at.record)
	source.Tenant = uint64(tenant.key)
	return source
}

// Receive emits a death that a stream's end shows.
func (n *newcomer) Receive(report *crash.Report) { n.emit(own(n.location), report) }

// Receive emits a death that the record tells of.
func (o *exitOrigin) Receive(report *crash.Report) {
	first := own(o.location)
	if report.Dump.Kind == parser.Exit && report.Origin.Service != "" {
		record.NameVictim(first.resource.Resource(), first.record, report.Origin.Service)
	}
	o.emit(first, report)
}

func (o *exitOrigin) emit(first ownRecord, report *crash.Report) {
	text := report.Diagnosis
	if d := report.Dump; d.Message != "" {
		text = string(d.Kind) + ": " + d.Message
	}
	text = strings.ToValidUTF8(text[:min(len(text), o.out.config.MaxRecordSize)], "")
	record.Stamp(first.record, time.Now())
	r := reporter{out: o.out, id: o.out.newID(), tenant: o.tenant.key, first: &origin{ownRecord: first}}

	c := changes{places: []place{{key: o.key}}}
	for _, p := range r.summary(report, driver.Text{First: text, Progress: driver.Progress{Parts: 1}}) {
		p.tenant, p.last = o.tenant, true
		p.entry = o.out.store.openEntry(&c, o.tenant, p.logs, journal.Head{InBody: true})
		c.tx.End(p.entry, string(crash.Complete))
		c.parcels = append(c.parcels, p)
	}
	o.out.publish(context.Background(), &c)
}
