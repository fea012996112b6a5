package gocrashconnector

import (
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
)

const (
	// retryDelay is the longest wait before a refused point is offered again.
	retryDelay = 5 * time.Second
	// zeroPatience is how long a count waits for its refused zero. A pipeline reports a refusal when
	// any of its exporters refuses, and one that is broken must not keep a crash from the others for good.
	zeroPatience = 10 * time.Minute
)

type metricKind uint8

const (
	metricDumps metricKind = iota
	metricFindings
	metricGoroutines
	metricMaxWait
)

func (k metricKind) isSum() bool { return k == metricDumps || k == metricFindings }

// A seriesKey tells the series of one workload apart. Its strings come from closed sets.
type seriesKey struct {
	metric metricKind
	name   string // the dump's type, the finding or the state
	cause  string
	fatal  bool
}

// A series is one time series and its schedule.
type series struct {
	// Fixed at creation, and so read without the lock.
	key      seriesKey
	workload *workload

	value   int64             // a gauge's value, or what a sum has counted since start
	start   pcommon.Timestamp // of the period that a sum covers
	updated time.Time         // by the latest dump
	due     time.Time         // when to send it next
	unsent  bool              // no accepted point has shown the value yet

	// A new cumulative sum shows 0 until release, because increase() misses a counter's first value.
	release   time.Time
	zeroShown bool
}

// A point is a series' value at one moment.
type point struct {
	series *series
	value  int64
	start  pcommon.Timestamp
	held   bool // value is the leading zero
}

// An outcome is the next consumer's answer to a point.
type outcome uint8

const (
	accepted outcome = iota
	refused          // worth another try
	rejected         // for good
)

func (s *series) point(now time.Time) point {
	if now.Before(s.release) {
		return point{series: s, start: s.start, held: true}
	}
	return point{series: s, value: s.value, start: s.start}
}

// schedule makes the series due at t at the latest.
func (s *series) schedule(t time.Time) {
	if t.Before(s.due) {
		s.due = t
	}
}

// settle records the outcome of p, which was stamped at stamp.
func (s *series) settle(p point, stamp pcommon.Timestamp, result outcome, now time.Time, cfg *Config) {
	switch {
	case result == refused:
		s.schedule(now.Add(retryDelay))
	case p.held:
		if result == accepted && !s.zeroShown {
			s.zeroShown, s.release = true, now.Add(cfg.FlushInterval)
		}
	case s.key.metric.isSum() && cfg.Temporality == Delta:
		s.value -= p.value
		s.start, s.unsent = stamp, s.value != 0
	default:
		s.unsent = s.value != p.value
	}
	if p.held {
		s.schedule(s.release)
	}
}
