package gocrashsentryexporter

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/schema/received"
	"github.com/otel-gocrash/gocrash/parser"
)

// A dump is a gocrash.dump record, and the records with its id that came in the same batch.
type dump struct {
	received.Reading
	eventID  eventID
	workload string

	resource pcommon.Resource
	record   plog.LogRecord
	details  []plog.LogRecord // gocrash.stack and gocrash.context
}

func dumpsIn(logs plog.Logs, now time.Time) []*dump {
	var dumps []*dump
	details := map[string][]plog.LogRecord{}
	for _, resource := range logs.ResourceLogs().All() {
		for _, scope := range resource.ScopeLogs().All() {
			for _, r := range scope.LogRecords().All() {
				switch r.EventName() {
				case schema.EventDump:
					dumps = append(dumps, newDump(resource.Resource(), r, now))
				case schema.EventStack, schema.EventContext:
					id := received.Text(r.Attributes(), schema.ID)
					details[id] = append(details[id], r)
				}
			}
		}
	}
	delete(details, "")
	for _, d := range dumps {
		d.details = details[d.ID]
	}
	return dumps
}

func newDump(resource pcommon.Resource, r plog.LogRecord, now time.Time) *dump {
	d := &dump{Reading: received.Read(r, now), workload: received.Workload(resource.Attributes(), r), resource: resource, record: r}
	identity := d.ID
	if identity == "" { // a processor of the user's has removed it
		identity = fmt.Sprint(d.workload, d.BugID, uint64(r.Timestamp()), uint64(r.ObservedTimestamp()))
	}
	d.eventID = newEventID(identity)
	return d
}

// isIssue leaves out a dump that someone asked for, and that shows nothing wrong.
func (d *dump) isIssue() bool {
	kind := parser.Kind(d.Type)
	return d.Fatal || kind == parser.RecoveredPanic || kind == parser.DataRace || len(d.Findings) > 0
}

// copy returns the records that an event is made of. The dump's text is no part of it.
func (d *dump) copy() plog.Logs {
	logs := plog.NewLogs()
	resource := logs.ResourceLogs().AppendEmpty()
	d.resource.CopyTo(resource.Resource())
	records := resource.ScopeLogs().AppendEmpty().LogRecords()

	first := records.AppendEmpty()
	d.record.CopyTo(first)
	first.Body().SetStr("")
	for _, r := range d.details {
		r.CopyTo(records.AppendEmpty())
	}
	return logs
}

func (d *dump) text(name string) string { return received.Text(d.record.Attributes(), name) }

func (d *dump) resourceText(name string) string { return received.Text(d.resource.Attributes(), name) }

// An eventID has the form of a UUID of version 4, but is the same each time that a dump is sent.
type eventID [16]byte

func newEventID(identity string) eventID {
	sum := sha256.Sum256([]byte(identity))
	id := eventID(sum[:16])
	id[6], id[8] = id[6]&0x0f|0x40, id[8]&0x3f|0x80
	return id
}

func (id eventID) String() string { return hex.EncodeToString(id[:]) }
