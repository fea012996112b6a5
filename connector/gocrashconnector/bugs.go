package gocrashconnector

import (
	"cmp"
	"time"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/schema/received"
)

const (
	// maxBugs is how many bugs a workload's series name. A bug counts once for each release and type.
	maxBugs = 100
	// bugPatience is how long a quiet bug keeps its place against a new one.
	bugPatience = time.Hour

	overflowBug   = "overflow"
	overflowTitle = "other bugs"
)

// bugAttributes may not be dimensions beside per_bug.
var bugAttributes = []string{schema.BugID, schema.BugTitle, schema.Release}

func (u *update) countBug(dump received.Reading) {
	key := seriesKey{metric: metricBugs, name: dump.Type, cause: dump.Cause, bug: labelValue(dump.BugID), release: labelValue(dump.Release)}
	title := labelValue(cmp.Or(dump.BugTitle, dump.BugID))
	if u.workload.series[key] == nil && !u.makeRoomForBug() {
		key.bug, key.release, title = overflowBug, "", overflowTitle
		u.bugsFull = !u.workload.overflow
	}
	u.touchTitled(key, title).value++

	key.metric = metricLastSeen
	if seen := u.touchTitled(key, title); dump.Time.Unix() > seen.value {
		u.set(seen, dump.Time.Unix())
	}
}

// makeRoomForBug reports whether the workload can name one more bug, if need be in place of a quiet one.
// Bugs leave half of max_series to the series that alerts depend on.
func (u *update) makeRoomForBug() bool {
	w := u.workload
	if w.overflow {
		return false
	}
	var (
		bugs     int
		quietest *series
	)
	for key, s := range w.series {
		if key.metric == metricBugs && key.bug != overflowBug {
			bugs++
			if quietest == nil || s.updated.Before(quietest.updated) {
				quietest = s
			}
		}
	}
	const seriesOfABug = 2
	if bugs < maxBugs && u.tenant.size+seriesOfABug <= u.cfg.MaxSeries/2 {
		return true
	}
	if quietest == nil || quietest.unsent || u.now.Sub(quietest.updated) < bugPatience {
		return false
	}
	before, key := len(w.series), quietest.key
	delete(w.series, key)
	key.metric = metricLastSeen
	delete(w.series, key)
	u.tenant.size -= before - len(w.series)
	return u.tenant.size+seriesOfABug <= u.cfg.MaxSeries
}
