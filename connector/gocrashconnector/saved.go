package gocrashconnector

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"go.opentelemetry.io/collector/client"
	"go.opentelemetry.io/collector/extension/xextension/storage"
	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/otel-gocrash/gocrash/internal/schema"
)

// This file is the storage's format. Later releases must read it: testdata/storage-v1.json is an example.
//
//	head         JSON: a savedHead
//	recent/N     page N of the ring of recent dumps: big-endian hashes
//	pending/N    JSON: the savedWorkloads of bucket N that have a pending series
//
// Version 1 has the same layout. Its series were sent with the label otel_scope_version, and with any text as their release.
const (
	formatVersion = 2
	headKey       = "head"

	// Pages and buckets keep each write small.
	pageSize    = 250
	pageCount   = maxRecentDumps / pageSize
	bucketCount = 64
)

type (
	bucket    uint8
	bucketSet uint64
)

func bucketOf(workload string) bucket { return bucket(stableHash([]byte(workload)) % bucketCount) }

func (b bucket) key() string { return fmt.Sprint("pending/", b) }

func (s *bucketSet) add(b bucket) { *s |= 1 << b }

func (s *bucketSet) has(b bucket) bool { return *s&(1<<b) != 0 }

func pageKey(page int) string { return fmt.Sprint("recent/", page) }

type savedHead struct {
	Version int `json:"version"`
	// Instance is the writer of the pending series.
	Instance string `json:"instance"`
	// Recent is how many hashes have been added to the ring.
	Recent int `json:"recent"`
}

type savedWorkload struct {
	Tenant   map[string][]string `json:"tenant,omitempty"`
	Labels   [][2]string         `json:"labels"`
	Overflow bool                `json:"overflow,omitempty"`
	Gauged   gaugedDump          `json:"gauged,omitzero"`
	Deaths   []death             `json:"deaths,omitempty"`
	Series   []savedSeries       `json:"series"`
}

type savedSeries struct {
	seriesKey
	Title string `json:"title,omitempty"`

	Value   int64     `json:"value"`
	Offered int64     `json:"offered,omitempty"` // the part of a cumulative sum that a scraper may have seen
	Start   time.Time `json:"start"`
	Updated time.Time `json:"updated"`
}

// A snapshot is what has changed in a table.
type snapshot struct {
	recent  int
	pages   []*storage.Operation
	changed bucketSet
	buckets [bucketCount][]savedWorkload // the pending ones, where changed
}

// snapshot returns the changed buckets, and the pages that have changed since recent was added to the ring.
func (t *table) snapshot(recent int, also bucketSet, now time.Time) snapshot {
	t.mu.Lock()
	defer t.mu.Unlock()
	snap := snapshot{recent: t.recent.added, changed: t.changed | also}
	t.changed = 0
	for i := max(recent, snap.recent-maxRecentDumps); i < snap.recent; i += pageSize - i%pageSize {
		page := i % maxRecentDumps / pageSize
		hashes := t.recent.ring[page*pageSize:]
		value, _ := binary.Append(nil, binary.BigEndian, hashes[:min(len(hashes), pageSize)]) // cannot fail
		snap.pages = append(snap.pages, storage.SetOperation(pageKey(page), value))
	}
	for _, tenant := range t.tenants {
		for _, w := range tenant.workloads {
			if snap.changed.has(w.bucket) && w.pending(now) {
				snap.buckets[w.bucket] = append(snap.buckets[w.bucket], w.saved(tenant))
			}
		}
	}
	return snap
}

func (w *workload) pending(now time.Time) bool {
	for _, s := range w.series {
		if s.pending(now) {
			return true
		}
	}
	return false
}

func (w *workload) saved(t *tenant) savedWorkload {
	saved := savedWorkload{Tenant: map[string][]string{}, Overflow: w.overflow, Gauged: w.gauged, Deaths: slices.Clone(w.deaths)}
	for key := range t.metadata.Keys() {
		saved.Tenant[key] = t.metadata.Get(key)
	}
	for _, l := range w.labels {
		saved.Labels = append(saved.Labels, [2]string{l.name, l.value})
	}
	for key, s := range w.series {
		saved.Series = append(saved.Series, savedSeries{
			seriesKey: key, Title: s.bug.title,
			Value: s.value, Offered: s.offered, Start: s.start.AsTime(), Updated: s.updated.UTC(),
		})
	}
	return saved
}

// restoreBucket takes up the series of a stored bucket, before the table is in use.
func (t *table) restoreBucket(data []byte, version int, now time.Time) error {
	var workloads []savedWorkload
	if err := json.Unmarshal(data, &workloads); err != nil {
		return err
	}
	for _, saved := range workloads {
		metadata, tenantKey := tenantOf(client.NewMetadata(saved.Tenant), t.cfg.MetadataKeys)
		var ls labels
		for _, l := range saved.Labels {
			ls = ls.with(l[0], l[1])
		}
		tenant, key := t.tenantFor(tenantKey, metadata), ls.key()
		if saved.Overflow {
			key = overflowKey
		}
		w := tenant.workload(key, ls)
		w.gauged, w.deaths = saved.Gauged, saved.Deaths
		for _, s := range saved.Series {
			_, isKnown := metricInfo[s.Metric]
			if isKnown && (t.cfg.PerBug || !s.Metric.isPerBug()) {
				tenant.adopt(s.restore(w, version, now, t.cfg))
			}
		}
	}
	return nil
}

// adopt adds a restored series. Two that differed only in a label which is no longer sent become one.
func (t *tenant) adopt(s *series) {
	w := s.workload
	twin := w.series[s.key]
	switch {
	case twin == nil && w.overflow:
		w.series[s.key] = s
	case twin == nil:
		w.series[s.key] = s
		t.size++
	case s.key.Metric.isSum():
		twin.value += s.value
	default:
		twin.value = max(twin.value, s.value)
	}
}

func (saved savedSeries) restore(w *workload, version int, now time.Time, cfg *Config) *series {
	s := &series{
		key: saved.seriesKey, workload: w, bug: newBug(saved.Bug, saved.Title, saved.Name, saved.Cause, cfg.MessageInTitle),
		value: saved.Value, offered: saved.Offered, start: pcommon.NewTimestampFromTime(saved.Start),
		updated: saved.Updated, due: now, unsent: true,
	}
	if saved.Bug != s.bug.id {
		s.key, s.bug = s.key.inOverflow(), overflowBug
	}
	if version == 1 && !schema.LooksLikeRelease(saved.Release) {
		s.key.Release = ""
	}

	// A series with other labels, or another temporality, is a new one. It counts only what the old one did not show.
	relabelled := version == 1 || s.bug.title != saved.Title
	if relabelled || !s.accumulates(cfg) {
		s.value, s.offered = s.value-s.offered, 0
	}
	if relabelled || s.value > s.offered {
		s.hold(now, cfg)
	}
	return s
}
