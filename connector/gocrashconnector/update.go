package gocrashconnector

import (
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/otel-gocrash/gocrash/internal/schema/received"
)

// An update adds one dump to its workload's series, under the table's lock.
type update struct {
	*table
	now      time.Time
	tenant   *tenant
	workload *workload
	effect
}

func (u *update) countDump(o observation) {
	u.touch(seriesKey{Metric: metricDumps, Name: o.Type, Cause: o.Cause, Fatal: o.Fatal}).value++
	if mayBeRoutine(o) {
		u.countDeath(o)
	}
	if o.bug.id != "" {
		u.countBug(o)
	}
}

func (u *update) setGauges(dump received.Reading) {
	// A one-goroutine panic must not erase a pile-up, nor a late record a newer one.
	shown := u.workload.gauged
	late := dump.Time.Before(shown.Time)
	if dump.ID != "" && dump.ID == shown.ID {
		late = dump.Goroutines < shown.Goroutines // a dump only grows
	}
	if dump.Goroutines < 2 || len(dump.States) == 0 || late {
		return
	}
	u.workload.gauged = gaugedDump{labelValue(dump.ID), dump.Time, dump.Goroutines}
	for key, s := range u.workload.series {
		if key.Metric == metricGoroutines && s.value != 0 && dump.States[key.Name] == 0 {
			u.set(u.touch(key), 0)
		}
	}
	for state, count := range dump.States {
		u.set(u.touch(seriesKey{Metric: metricGoroutines, Name: state}), count)
	}
	u.set(u.touch(seriesKey{Metric: metricMaxWait}), dump.MaxWaitSeconds)
}

// set makes a gauge due at once, so that one dump's gauges leave together.
func (u *update) set(s *series, value int64) {
	s.value, s.due, u.urgent = value, u.now, true
}

// touch returns the series that a new value goes to: the workload's own if there is room, else the overflow's.
func (u *update) touch(key seriesKey) *series { return u.touchIn(u.workload, key, bug{}) }

// touchIn is touch for any of the tenant's workloads. A new series gets the labels of b.
func (u *update) touchIn(w *workload, key seriesKey, b bug) *series {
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
		s = &series{key: key, workload: w, bug: b, start: u.tenant.stamp, due: u.now}
		s.hold(u.now, u.cfg)
		w.series[key], u.urgent = s, true
	}
	s.updated, s.unsent = u.now, true
	u.changed.add(w.bucket)
	return s
}
