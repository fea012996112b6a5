package gocrashconnector

import (
	"maps"
	"slices"
	"sync"
	"time"

	"go.opentelemetry.io/collector/client"
	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/otel-gocrash/gocrash/internal/schema/received"
)

// maxBatchPoints keeps a batch far below gRPC's 4 MiB, also with the longest labels.
const maxBatchPoints = 1000

// A table holds every series. It has no clock: time is passed in.
type table struct {
	cfg *Config

	mu        sync.Mutex
	tenants   map[string]*tenant
	recent    recentDumps
	nextFlush time.Time
	changed   bucketSet // since the last snapshot
}

// A tenant holds the series that leave with the same client metadata.
type tenant struct {
	key       string
	metadata  client.Metadata
	workloads map[string]*workload // by their labels' key
	size      int                  // series outside the overflow
	stamp     pcommon.Timestamp    // the latest one given out
}

// A workload holds the series that share its labels.
type workload struct {
	labels   labels
	overflow bool
	bucket   bucket
	series   map[seriesKey]*series
	gauged   gaugedDump
	deaths   []death // oldest first
}

// A gaugedDump is the dump that a workload's gauges show.
type gaugedDump struct {
	ID         string    `json:"id"`
	Time       time.Time `json:"time"`
	Goroutines int64     `json:"goroutines"`
}

// overflowKey is no workload's key: each has a label.
const overflowKey = ""

// An observation is a dump and whose it is.
type observation struct {
	received.Reading
	isUpdate  bool // the dump went on, and has been counted already
	tenantKey string
	metadata  client.Metadata
	labels    labels
	replica   uint64
	bug       bug // zero without per_bug
	build     build
}

// An effect is what an observation did to the table.
type effect struct {
	duplicate  bool
	overflowed bool // the tenant has too many series
	bugsFull   bool // the workload has too many bugs
	urgent     bool // a series is due at once
}

// A batch is one call's worth of points for the next consumer.
type batch struct {
	tenant *tenant
	stamp  pcommon.Timestamp
	points []point
}

func newTable(cfg *Config, now time.Time) *table {
	return &table{cfg: cfg, tenants: map[string]*tenant{}, recent: newRecentDumps(), nextFlush: now.Add(cfg.FlushInterval)}
}

// observe counts a dump and each of its findings, unless it has done so lately.
func (t *table) observe(o observation, now time.Time) effect {
	u := update{table: t, now: now}
	key := o.labels.key()

	t.mu.Lock()
	defer t.mu.Unlock()
	isNew := func(finding string) bool {
		return o.ID == "" || t.recent.add(dumpKey{o.tenantKey, key, o.ID, finding})
	}
	if !o.isUpdate && !isNew("") {
		return effect{duplicate: true}
	}
	if t.tenants[o.tenantKey] == nil && len(t.tenants) >= t.cfg.MetadataCardinalityLimit {
		u.tenant = t.tenantFor("", client.Metadata{})
		u.workload, u.overflowed = u.tenant.overflow(), true
	} else {
		u.tenant = t.tenantFor(o.tenantKey, o.metadata)
		u.workload = u.tenant.workload(key, o.labels)
	}
	if !o.isUpdate {
		u.countDump(o)
	}
	for _, finding := range o.Findings {
		if isNew(finding) {
			u.touch(seriesKey{Metric: metricFindings, Name: finding}).value++
		}
	}
	u.setGauges(o.Reading)

	if len(u.workload.series) == 0 { // all of it overflowed, or an update had nothing new
		delete(u.tenant.workloads, key)
	}
	return u.effect
}

func (t *table) tenantFor(key string, metadata client.Metadata) *tenant {
	if t.tenants[key] == nil {
		t.tenants[key] = &tenant{key: key, metadata: metadata, workloads: map[string]*workload{}}
	}
	return t.tenants[key]
}

func (t *tenant) workload(key string, ls labels) *workload {
	if t.workloads[key] == nil {
		t.workloads[key] = &workload{labels: ls, overflow: key == overflowKey, bucket: bucketOf(t.key + key), series: map[seriesKey]*series{}}
	}
	return t.workloads[key]
}

func (t *tenant) overflow() *workload {
	return t.workload(overflowKey, labels{{attrWorkload, overflowWorkload}})
}

// visit calls f for every series. The caller holds the lock.
func (t *tenant) visit(f func(*series)) {
	for _, w := range t.workloads {
		for _, s := range w.series {
			f(s)
		}
	}
}

// collect drops the expired series and returns the points that are due. The caller settles each
// batch before it collects again.
func (t *table) collect(now time.Time) []batch {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !now.Before(t.nextFlush) {
		t.nextFlush = now.Add(t.cfg.FlushInterval)
	}
	var batches []batch
	for key, tenant := range t.tenants {
		tenant.expire(now.Add(-t.cfg.SeriesExpiration))
		if len(tenant.workloads) == 0 {
			delete(t.tenants, key)
		}
		var points []point
		tenant.visit(func(s *series) {
			if !s.due.After(now) {
				s.due = t.nextFlush
				p := s.point(now)
				if s.accumulates(t.cfg) {
					s.offered = p.value
				}
				points = append(points, p)
				t.changed.add(s.workload.bucket)
			}
		})
		if len(points) == 0 {
			continue
		}
		// Prometheus keeps milliseconds, and refuses a sample that is not later than the one before.
		tenant.stamp = max(pcommon.NewTimestampFromTime(now), tenant.stamp+pcommon.Timestamp(time.Millisecond))
		for chunk := range slices.Chunk(points, maxBatchPoints) {
			batches = append(batches, batch{tenant, tenant.stamp, chunk})
		}
	}
	return batches
}

// expire drops the series that no dump has touched since cutoff, but never a count that is still to be sent.
func (t *tenant) expire(cutoff time.Time) {
	for key, w := range t.workloads {
		before := len(w.series)
		maps.DeleteFunc(w.series, func(_ seriesKey, s *series) bool { return !s.unsent && s.updated.Before(cutoff) })
		if !w.overflow {
			t.size -= before - len(w.series)
		}
		if len(w.series) == 0 {
			delete(t.workloads, key)
		}
	}
}

// settle records the next consumer's answer to a batch.
func (t *table) settle(b batch, answer error, now time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, p := range b.points {
		p.series.settle(p, b.stamp, answer, now, t.cfg)
		t.changed.add(p.series.workload.bucket)
	}
}

// visit calls f for every series, under the lock.
func (t *table) visit(f func(*series)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, tenant := range t.tenants {
		tenant.visit(f)
	}
}

// nextDue returns when the first series is due, and limit if none is due before that.
func (t *table) nextDue(limit time.Time) time.Time {
	t.visit(func(s *series) {
		if s.due.Before(limit) {
			limit = s.due
		}
	})
	return limit
}

// expediteZeros makes every leading zero due that has not been accepted yet.
func (t *table) expediteZeros(now time.Time) {
	t.visit(func(s *series) {
		if !s.holdShown && now.Before(s.heldUntil) {
			s.due = now
		}
	})
}

// releaseAll makes every series due, with its real value.
func (t *table) releaseAll(now time.Time) {
	t.visit(func(s *series) { s.due, s.heldUntil = now, now })
}

func (t *table) size() (n int64) {
	t.visit(func(*series) { n++ })
	return n
}
