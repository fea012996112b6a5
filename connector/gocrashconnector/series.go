package gocrashconnector

import (
	"time"

	"go.opentelemetry.io/collector/consumer/consumererror"
	"go.opentelemetry.io/collector/pdata/pcommon"
)

const (
	// retryDelay is the longest wait before a refused point is offered again.
	retryDelay = 5 * time.Second
	// zeroPatience is how long a count waits for its refused zero. A pipeline reports a refusal when
	// any of its exporters refuses, and one that is broken must not keep a crash from the others for good.
	zeroPatience = 10 * time.Minute
)

// A metricKind is a metric's name.
type metricKind string

const (
	metricDumps         metricKind = "gocrash.dumps"
	metricFindings      metricKind = "gocrash.findings"
	metricGoroutines    metricKind = "gocrash.goroutines"
	metricMaxWait       metricKind = "gocrash.goroutine.max_wait"
	metricBugs          metricKind = "gocrash.bugs"
	metricLastSeen      metricKind = "gocrash.bug.last_seen"
	metricReplicaDeaths metricKind = "gocrash.replica.deaths"
)

func (k metricKind) isSum() bool { return k == metricDumps || k == metricFindings || k == metricBugs }

func (k metricKind) isPerBug() bool { return k == metricBugs || k == metricLastSeen }

// A seriesKey tells the series of one workload apart. Only a bug's id and build come from no closed set. It is stored.
type seriesKey struct {
	Metric metricKind `json:"metric"`
	Name   string     `json:"name,omitempty"` // the dump's type, the finding or the state
	Cause  string     `json:"cause,omitempty"`
	Fatal  bool       `json:"fatal,omitempty"`

	Bug string `json:"bug,omitempty"`
	build
}

// A series is one time series and its schedule.
type series struct {
	// Fixed at creation, and so read without the lock.
	key      seriesKey
	workload *workload
	bug      bug

	value   int64             // a gauge's value, or what a sum has counted since start
	start   pcommon.Timestamp // of the period that a sum covers
	updated time.Time         // by the latest dump
	due     time.Time         // when to send it next
	unsent  bool              // no accepted point has shown the value yet

	// A scraper has had time to see the value by then. Until then, a restart could lose it.
	scrapedBy time.Time

	// increase() misses a counter's first value. So a cumulative sum that is new to this run shows
	// what it last offered, which at first is 0, until heldUntil.
	offered   int64
	heldUntil time.Time
	holdShown bool
}

// A point is a series' value at one moment.
type point struct {
	series *series
	value  int64
	start  pcommon.Timestamp
	held   bool // the series has counted more than value
}

func (s *series) point(now time.Time) point {
	if now.Before(s.heldUntil) {
		return point{series: s, value: s.offered, start: s.start, held: true}
	}
	return point{series: s, value: s.value, start: s.start}
}

// accumulates reports whether the series is a cumulative sum.
func (s *series) accumulates(cfg *Config) bool {
	return s.key.Metric.isSum() && cfg.Temporality == Cumulative
}

// hold keeps a cumulative sum's count back until the value before it has been shown for an interval.
func (s *series) hold(now time.Time, cfg *Config) {
	if s.accumulates(cfg) {
		s.heldUntil = now.Add(zeroPatience + cfg.FlushInterval)
	}
}

// pending reports whether a restart could lose the value.
func (s *series) pending(now time.Time) bool { return s.unsent || now.Before(s.scrapedBy) }

// schedule makes the series due at t at the latest.
func (s *series) schedule(t time.Time) {
	if t.Before(s.due) {
		s.due = t
	}
}

// settle records the next consumer's answer to p, which was stamped at stamp.
func (s *series) settle(p point, stamp pcommon.Timestamp, answer error, now time.Time, cfg *Config) {
	switch {
	case answer != nil && !consumererror.IsPermanent(answer):
		s.schedule(now.Add(retryDelay))
	case p.held:
		if answer == nil && !s.holdShown {
			s.holdShown, s.heldUntil = true, now.Add(cfg.FlushInterval)
		}
	case s.key.Metric.isSum() && cfg.Temporality == Delta:
		s.value -= p.value
		s.start, s.unsent = stamp, s.value != 0
	case s.unsent:
		s.unsent, s.scrapedBy = s.value != p.value, now.Add(cfg.FlushInterval)
	}
	if p.held {
		s.schedule(s.heldUntil)
	}
}
