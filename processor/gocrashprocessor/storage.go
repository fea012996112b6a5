package gocrashprocessor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/extension/xextension/storage"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/journal"
)

// A store keeps what the processor holds across a kill. Until it is open, it keeps nothing.
type store struct {
	journal   *journal.Journal
	telemetry *telemetry
}

func (s *store) isOpen() bool { return s.journal != nil }

// open connects to the storage extension, and hands what the last run left there to takeUp.
func (s *store) open(ctx context.Context, host component.Host, id component.ID, config *Config,
	takeUp func(context.Context, *journal.Loader, *journal.Stored) error,
) error {
	extension, ok := host.GetExtensions()[*config.Storage].(storage.Extension)
	if !ok {
		return fmt.Errorf("storage must name a storage extension that is listed under service::extensions, and %q is none", config.Storage)
	}
	s.telemetry.openingJournal()
	var client storage.Client
	name, err := journalName(ctx, extension, id, pipelineOf(host))
	if err == nil {
		client, err = extension.GetClient(ctx, component.KindProcessor, id, name)
	}
	if err != nil {
		// Logs that stop flowing are worse than a dump that a kill might cut.
		s.telemetry.storageError("The storage cannot be opened, so dumps are held in memory only. After a timeout, see that no other "+
			"collector has its directory, and give each pipeline a processor of its own, such as go_crash/2.", err)
		return nil
	}
	var loader *journal.Loader
	s.journal, loader = journal.Open(client, config.Limits.Journal, time.Now().UTC().Format(time.RFC3339))
	// A dump's run must be known before the dump goes on.
	entries := loader.Entries(ctx)
	isRun := func(stored journal.Stored) bool { return stored.Head.Run != nil }
	others := slices.DeleteFunc(slices.Clone(entries), isRun)
	entries = slices.DeleteFunc(entries, func(stored journal.Stored) bool { return !isRun(stored) })
	for _, stored := range append(entries, others...) {
		if err := takeUp(ctx, loader, &stored); err != nil {
			loader.SetAside(ctx, stored.Entry, err)
		}
	}
	for _, err := range loader.Problems {
		s.telemetry.storageError(`Stored state cannot be read. It is set aside under the key prefix "aside/".`, err)
	}
	return nil
}

// openEntry begins a journal entry for the one record in logs. Without storage it returns nil.
func (s *store) openEntry(c *changes, tenant tenant, logs plog.Logs, head journal.Head) *journal.Entry {
	if s.journal == nil {
		return nil
	}
	head.Record, _ = sizer.MarshalLogs(logs) // cannot fail
	head.Metadata = tenant.metadata
	return c.tx.Open(head)
}

// commit writes changes to the journal. If that fails, the processor goes on in memory.
func (s *store) commit(ctx context.Context, tx *journal.Tx) {
	if s.journal == nil {
		return
	}
	// The lines have been accepted, so a caller who gives up must not stop the write.
	switch err := s.journal.Commit(context.WithoutCancel(ctx), tx); {
	case errors.Is(err, journal.ErrFull):
		s.telemetry.limitReached(limitJournal)
	case err != nil:
		s.telemetry.storageError("The journal cannot be written, so some dumps are held in memory only.", err)
	}
}

// settled notes the parcels that were accepted, or refused for good.
func (s *store) settled(ctx context.Context, parcels []parcel) {
	if !s.isOpen() {
		return
	}
	var tx journal.Tx
	for i := range parcels {
		if parcel := &parcels[i]; parcel.last {
			tx.Remove(parcel.entry)
		} else if parcel.mark != nil {
			tx.Mark(parcel.entry, *parcel.mark)
		}
	}
	s.commit(ctx, &tx)
}

func (s *store) close(ctx context.Context) error {
	if !s.isOpen() {
		return nil
	}
	return s.journal.Close(ctx)
}
