package gocrashconnector

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/extension/xextension/storage"
	"go.uber.org/zap"
)

// A store keeps a table's recent dumps and pending series across a restart. Each save is one batch,
// so a dump's id is never stored without its count.
type store struct {
	table *table

	mu     sync.Mutex
	client storage.Client // nil once closed
	head   savedHead      // as stored
	filled bucketSet      // the buckets that hold something in the storage
	owed   bucketSet      // the buckets that the next save must write, changed or not
}

// openStore takes up what the last run left. Only a wrong setting is an error: metrics that start
// from nothing are better than a collector that does not start.
func (c *crashConnector) openStore(ctx context.Context, host component.Host) error {
	extension, ok := host.GetExtensions()[*c.cfg.Storage].(storage.Extension)
	if !ok {
		return fmt.Errorf("storage must name a storage extension that is listed under service::extensions, and %q is none", c.cfg.Storage)
	}
	client, err := extension.GetClient(ctx, component.KindConnector, c.id, "")
	if err != nil {
		c.storageError(ctx, "The storage cannot be opened, so counts are kept in memory only", err)
		return nil
	}
	s := &store{table: c.table, client: client, head: savedHead{Version: formatVersion, Instance: c.encoder.instance}}
	damage, err := s.load(ctx)
	if err != nil {
		c.storageError(ctx, "The storage cannot be read, so counts are kept in memory only", errors.Join(err, s.close(ctx)))
		return nil
	}
	if damage != nil {
		c.storageError(ctx, "The storage is damaged. A crash from just before the restart may be missed or counted again", damage)
	}
	if s.filled != 0 { // the stored series go on, under the writer that began them
		c.encoder.instance = s.head.Instance
	}
	c.store, s.head.Instance = s, c.encoder.instance
	return nil
}

// save writes what has changed, and reports whether the storage is up to date.
func (c *crashConnector) save(ctx context.Context) bool {
	if c.store == nil {
		return false
	}
	// The dumps have been counted, so a caller who gives up must not stop the write.
	err := c.store.save(context.WithoutCancel(ctx))
	if err != nil {
		c.storageError(ctx, "The storage cannot be written, so a restart may lose or repeat counts", err)
	}
	return err == nil
}

func (c *crashConnector) storageError(ctx context.Context, message string, err error) {
	c.telemetry.ConnectorGocrashStorageErrors.Add(ctx, 1)
	c.logger.Warn(message, zap.Error(err))
}

// load fills the table. It goes on past damage, which the next save mends.
func (s *store) load(ctx context.Context) (damage, err error) {
	reads := []*storage.Operation{storage.GetOperation(headKey)}
	for b := range bucket(bucketCount) {
		reads = append(reads, storage.GetOperation(b.key()))
	}
	for page := range pageCount {
		reads = append(reads, storage.GetOperation(pageKey(page)))
	}
	if err := s.client.Batch(ctx, reads...); err != nil {
		return nil, err
	}
	head, buckets, pages := reads[0].Value, reads[1:1+bucketCount], reads[1+bucketCount:]
	if head != nil {
		damage = json.Unmarshal(head, &s.head)
	}
	version := s.head.Version
	if version < 1 || version > formatVersion {
		return nil, fmt.Errorf("its format has version %d, and this release reads versions 1 to %d", version, formatVersion)
	}
	s.head.Version = formatVersion // the next save writes every bucket again

	var hashes []byte
	for _, page := range pages {
		hashes = append(hashes, page.Value...)
	}
	if err := s.table.recent.restore(s.head.Recent, hashes); err != nil {
		damage, s.head.Recent = errors.Join(damage, err), 0
	}
	for b, read := range buckets {
		if read.Value != nil {
			s.filled.add(bucket(b))
			damage = errors.Join(damage, s.table.restoreBucket(read.Value, version, time.Now()))
		}
	}
	s.owed = s.filled
	return damage, nil
}

func (s *store) save(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.client == nil {
		return errors.New("it is closed")
	}
	snap := s.table.snapshot(s.head.Recent, s.owed, time.Now())
	writes, filled := snap.pages, s.filled&^snap.changed
	for b := range bucket(bucketCount) {
		if workloads := snap.buckets[b]; len(workloads) > 0 {
			filled.add(b)
			writes = append(writes, storage.SetOperation(b.key(), toJSON(workloads)))
		} else if snap.changed.has(b) && s.filled.has(b) {
			writes = append(writes, storage.DeleteOperation(b.key()))
		}
	}
	if len(writes) == 0 {
		return nil
	}
	head := s.head
	head.Recent = snap.recent
	if err := s.client.Batch(ctx, append(writes, storage.SetOperation(headKey, toJSON(head)))...); err != nil {
		s.owed = snap.changed
		return err
	}
	s.head, s.filled, s.owed = head, filled, 0
	return nil
}

func toJSON[T savedHead | []savedWorkload](value T) []byte {
	data, _ := json.Marshal(value) // these types cannot fail
	return data
}

// close does nothing without storage.
func (s *store) close(ctx context.Context) error {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	client := s.client
	s.client = nil
	return client.Close(ctx)
}
