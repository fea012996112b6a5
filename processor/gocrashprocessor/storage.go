package gocrashprocessor

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/extension/xextension/storage"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/journal"
)

// openJournal connects to the storage extension, and takes up what the last run left there.
func (p *crashProcessor) openJournal(ctx context.Context, host component.Host) error {
	extension, ok := host.GetExtensions()[*p.config.Storage].(storage.Extension)
	if !ok {
		return fmt.Errorf("storage must name a storage extension that is listed under service::extensions, and %q is none", p.config.Storage)
	}
	p.telemetry.openingJournal()
	var client storage.Client
	name, err := journalName(ctx, extension, p.id, pipelineOf(host))
	if err == nil {
		client, err = extension.GetClient(ctx, component.KindProcessor, p.id, name)
	}
	if err != nil {
		// Logs that stop flowing are worse than a dump that a kill might cut.
		p.telemetry.storageError("The storage cannot be opened, so dumps are held in memory only. After a timeout, see that no other "+
			"collector has its directory, and give each pipeline a processor of its own, such as go_crash/2.", err)
		return nil
	}
	var loader *journal.Loader
	p.journal, loader = journal.Open(client, p.config.Limits.Journal, time.Now().UTC().Format(time.RFC3339))
	for _, stored := range loader.Entries(ctx) {
		if err := p.replay(ctx, loader, &stored); err != nil {
			loader.SetAside(ctx, stored.Entry, err)
		}
	}
	p.telemetry.unreadable(loader.Problems)
	p.outbox.wake()
	return nil
}

// openEntry begins a journal entry for the one record in logs. Without storage it returns nil.
func (p *crashProcessor) openEntry(c *changes, tenant tenant, logs plog.Logs, head journal.Head) *journal.Entry {
	if p.journal == nil {
		return nil
	}
	head.Record, _ = sizer.MarshalLogs(logs) // cannot fail
	head.Metadata = tenant.metadata
	return c.tx.Open(head)
}

// store writes changes to the journal. If that fails, the processor goes on in memory.
func (p *crashProcessor) store(ctx context.Context, tx *journal.Tx) {
	if p.journal == nil {
		return
	}
	// The lines have been accepted, so a caller who gives up must not stop the write.
	switch err := p.journal.Commit(context.WithoutCancel(ctx), tx); {
	case errors.Is(err, journal.ErrFull):
		p.telemetry.limitReached(limitJournal)
	case err != nil:
		p.telemetry.storageError("The journal cannot be written, so some dumps are held in memory only.", err)
	}
}

func (p *crashProcessor) settled(ctx context.Context, parcels []parcel) {
	var tx journal.Tx
	for i := range parcels {
		if parcel := &parcels[i]; parcel.last {
			tx.Remove(parcel.entry)
		} else if parcel.mark != nil {
			tx.Mark(parcel.entry, *parcel.mark)
		}
	}
	p.store(ctx, &tx)
}

func (p *crashProcessor) refused(err error, records int) { p.telemetry.failedEmission(err, records) }
func (p *crashProcessor) full()                          { p.telemetry.limitReached(limitOutbox) }
