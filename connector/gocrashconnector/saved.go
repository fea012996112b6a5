package gocrashconnector

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"go.opentelemetry.io/collector/client"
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
	hashSize    = 8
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
	Metric  string `json:"metric"`
	Name    string `json:"name,omitempty"`
	Cause   string `json:"cause,omitempty"`
	Fatal   bool   `json:"fatal,omitempty"`
	Bug     string `json:"bug,omitempty"`
	Title   string `json:"title,omitempty"`
	Release string `json:"release,omitempty"`
	Place   string `json:"place,omitempty"`
	URL     string `json:"url,omitempty"`

	Value   int64     `json:"value"`
	Offered int64     `json:"offered,omitempty"` // the part of a cumulative sum that a scraper may have seen
	Start   time.Time `json:"start"`
	Updated time.Time `json:"updated"`
}

// A snapshot is what has changed in a table.
type snapshot struct {
	recent  int
	pages   map[int][]byte
	buckets map[bucket][]savedWorkload
}

// snapshot returns the changed buckets, and the pages that have changed since recent was added to the ring.
func (t *table) snapshot(recent int, also bucketSet, now time.Time) snapshot {
	t.mu.Lock()
	defer t.mu.Unlock()
	snap := snapshot{recent: t.recent.added, pages: map[int][]byte{}, buckets: map[bucket][]savedWorkload{}}
	for i := max(recent, snap.recent-maxRecentDumps); i < snap.recent; i += pageSize - i%pageSize {
		page := i % maxRecentDumps / pageSize
		hashes := t.recent.ring[page*pageSize:]
		snap.pages[page], _ = binary.Append(nil, binary.BigEndian, hashes[:min(len(hashes), pageSize)]) // cannot fail
	}

	changed := t.changed | also
	t.changed = 0
	for b := range bucket(bucketCount) {
		if changed.has(b) {
			snap.buckets[b] = nil
		}
	}
	for _, tenant := range t.tenants {
		for _, w := range tenant.workloads {
			if changed.has(w.bucket) && w.pending(now) {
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
			Metric: metricInfo[key.metric].name, Name: key.name, Cause: key.cause, Fatal: key.fatal,
			Bug: key.bug, Title: s.bug.title, Release: key.build.release, Place: key.build.place, URL: key.build.url,
			Value: s.value, Offered: s.offered, Start: s.start.AsTime(), Updated: s.updated.UTC(),
		})
	}
	return saved
}

// restoreRecent takes up the ring from its pages, joined.
func (t *table) restoreRecent(added int, pages []byte) error {
	if want := min(added, maxRecentDumps) * hashSize; added < 0 || len(pages) < want {
		return fmt.Errorf("%d recent dumps are listed, but %d bytes of them are there", added, len(pages))
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.recent.added = added
	for hash := range slices.Chunk(pages[:min(added, maxRecentDumps)*hashSize], hashSize) {
		t.recent.ring = append(t.recent.ring, binary.BigEndian.Uint64(hash))
		t.recent.seen[binary.BigEndian.Uint64(hash)] = struct{}{}
	}
	return nil
}

// restoreBucket takes up the series of a stored bucket.
func (t *table) restoreBucket(data []byte, version int, now time.Time) error {
	var workloads []savedWorkload
	if err := json.Unmarshal(data, &workloads); err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, saved := range workloads {
		metadata, tenantKey := tenantOf(client.NewMetadata(saved.Tenant), t.cfg.MetadataKeys)
		var ls labels
		for _, l := range saved.Labels {
			ls = ls.with(l[0], l[1])
		}
		tenant, key := t.tenant(tenantKey, metadata), ls.key()
		if saved.Overflow {
			key = overflowKey
		}
		w := tenant.workload(key, ls)
		w.gauged, w.deaths = saved.Gauged, saved.Deaths
		for _, s := range saved.Series {
			restored, ok := s.restore(w, version, now, t.cfg)
			if ok {
				tenant.adopt(restored)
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
	case s.key.metric.isSum():
		twin.value += s.value
	default:
		twin.value = max(twin.value, s.value)
	}
}

// restore fails for a metric that this run does not send.
func (saved savedSeries) restore(w *workload, version int, now time.Time, cfg *Config) (*series, bool) {
	kind, ok := metricNamed(saved.Metric)
	if !ok || kind.isPerBug() && !cfg.PerBug {
		return nil, false
	}
	s := &series{
		key: seriesKey{
			metric: kind, name: saved.Name, cause: saved.Cause, fatal: saved.Fatal,
			bug: saved.Bug, build: build{saved.Release, saved.Place, saved.URL},
		},
		workload: w, bug: newBug(saved.Bug, saved.Title, saved.Name, saved.Cause, cfg.MessageInTitle),
		value: saved.Value, offered: saved.Offered, start: pcommon.NewTimestampFromTime(saved.Start),
		updated: saved.Updated, due: now, unsent: true,
	}
	if saved.Bug != s.bug.id {
		s.key, s.bug = s.key.inOverflow(), overflowBug
	}
	if version == 1 && !schema.LooksLikeRelease(saved.Release) {
		s.key.build.release = ""
	}

	// A series with other labels, or another temporality, is a new one. It counts only what the old one did not show.
	relabelled := version == 1 || s.bug.title != saved.Title
	if relabelled || !s.accumulates(cfg) {
		s.value, s.offered = s.value-s.offered, 0
	}
	if relabelled || s.value > s.offered {
		s.hold(now, cfg)
	}
	return s, true
}

func metricNamed(name string) (metricKind, bool) {
	for kind, info := range metricInfo {
		if info.name == name {
			return metricKind(kind), true
		}
	}
	return 0, false
}
