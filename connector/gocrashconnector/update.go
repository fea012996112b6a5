package gocrashconnector

import (
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/otel-gocrash/gocrash/internal/record"
)

// An update adds one dump to its workload's series, under the table's lock.
type update struct {
	cfg      *Config
	now      time.Time
	tenant   *tenant
	workload *workload
	effect
}

func (u *update) apply(dump record.Reading) {
	u.count(seriesKey{metric: metricDumps, name: dump.Type, cause: dump.Cause, fatal: dump.Fatal})
	for _, finding := range dump.Findings {
		u.count(seriesKey{metric: metricFindings, name: finding})
	}
	// A one-goroutine panic must not erase a pile-up, nor a late record a newer one.
	if dump.Goroutines < 2 || len(dump.States) == 0 || dump.Time.Before(u.workload.gaugesAt) {
		return
	}
	u.workload.gaugesAt = dump.Time
	for key, s := range u.workload.series {
		if key.metric == metricGoroutines && s.value != 0 && dump.States[key.name] == 0 {
			u.set(key, 0)
		}
	}
	for state, count := range dump.States {
		u.set(seriesKey{metric: metricGoroutines, name: state}, count)
	}
	u.set(seriesKey{metric: metricMaxWait}, dump.MaxWaitSeconds)
}

func (u *update) count(key seriesKey) {
	u.touch(key).value++
}

// set makes a gauge due at once, so that one dump's gauges leave together.
func (u *update) set(key seriesKey, value int64) {
	s := u.touch(key)
	s.value, s.due, u.urgent = value, u.now, true
}

// touch returns the series that a new value goes to: the workload's own if there is room, else the overflow's.
func (u *update) touch(key seriesKey) *series {
	w := u.workload
	if w.series[key] == nil && !w.overflow {
		if u.tenant.size < u.cfg.MaxSeries {
			u.tenant.size++
		} else {
			w, u.overflowed = u.tenant.overflow(), true
		}
	}
	s := w.series[key]
	if s == nil {
		u.tenant.stamp = max(u.tenant.stamp, pcommon.NewTimestampFromTime(u.now))
		s = &series{key: key, workload: w, start: u.tenant.stamp, due: u.now}
		if key.metric.isSum() && u.cfg.Temporality == Cumulative {
			s.release = u.now.Add(zeroPatience + u.cfg.FlushInterval)
		}
		w.series[key], u.urgent = s, true
	}
	s.updated, s.unsent = u.now, true
	return s
}
