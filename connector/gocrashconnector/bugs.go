package gocrashconnector

import (
	"iter"
	"maps"
	"time"

	"github.com/otel-gocrash/gocrash/internal/schema"
)

const (
	// maxBugs is how many places a workload has for bugs. A bug takes one for each type and build.
	maxBugs = 100
	// bugPatience is how long a quiet bug keeps its place against a new one.
	bugPatience = time.Hour
	// seriesOfAPlace are the count and the last sighting.
	seriesOfAPlace = 2
)

var overflowBug = bug{id: "overflow", title: "other bugs"}

// bugAttributes may not be dimensions beside per_bug.
var bugAttributes = []string{schema.BugID, schema.BugTitle, schema.Release, attrPlace, schema.SourceURL}

func (u *update) countBug(o observation) {
	key, named := u.placeFor(seriesKey{Metric: metricBugs, Name: o.Type, Cause: o.Cause, Bug: o.bug.id, build: o.build}, o.bug)
	if !named {
		key, o.bug = key.inOverflow(), overflowBug
		u.bugsFull = !u.workload.overflow
	}
	u.touchIn(u.workload, key, o.bug).value++

	key.Metric = metricLastSeen
	seen := u.touchIn(u.workload, key, o.bug)
	if o.Time.Unix() > seen.value {
		u.set(seen, o.Time.Unix())
	}
}

func (k seriesKey) inOverflow() seriesKey {
	k.Bug, k.build = overflowBug.id, build{}
	return k
}

// placeFor returns the key under which a bug's dump counts, and false if the bug gets no place.
// Bugs leave half of max_series to the series that every alert depends on.
func (u *update) placeFor(key seriesKey, b bug) (seriesKey, bool) {
	w := u.workload
	if w.overflow || w.series[key] != nil {
		return key, !w.overflow
	}
	all := surveyOf(w)
	workloadFull := all.count >= maxBugs
	tenantFull := u.tenant.size+seriesOfAPlace > u.cfg.MaxSeries/2
	if !workloadFull && !tenantFull {
		return key, true
	}

	var giver *series
	switch {
	case all.quietest != nil && !all.quietest.unsent && u.now.Sub(all.quietest.updated) >= bugPatience:
		giver = all.quietest
	case all.bugs[key.withoutBuild()].count > 0: // one place stands for all further builds of a bug
		key = key.withoutBuild()
		if w.series[key] != nil {
			return key, true
		}
		giver = all.bugs[key].quietest
	default:
		own := all.subjects[subject{key.Name, b.subject}].count
		giver = all.spare(own)
		if giver == nil && own == 0 && !workloadFull {
			giver = u.tenant.sparePlace()
		}
	}
	if giver == nil {
		return key, false
	}
	u.vacate(giver)
	return key, u.tenant.size+seriesOfAPlace <= u.cfg.MaxSeries
}

func (k seriesKey) withoutBuild() seriesKey {
	k.build = build{}
	return k
}

// vacate frees a place. What it has counted and not yet shown goes to the overflow.
func (u *update) vacate(place *series) {
	w, seen := place.workload, place.key
	seen.Metric = metricLastSeen
	before := len(w.series)
	delete(w.series, place.key)
	delete(w.series, seen)
	u.tenant.size -= before - len(w.series)
	u.changed.add(w.bucket)

	unshown := place.value - place.offered
	if unshown > 0 {
		u.touchIn(w, place.key.inOverflow(), overflowBug).value += unshown
		u.bugsFull = true
	}
}

// sparePlace returns a place that any workload can spare, or nil.
func (t *tenant) sparePlace() *series {
	for _, w := range t.workloads {
		place := surveyOf(w).spare(0)
		if place != nil {
			return place
		}
	}
	return nil
}

// A subject is one kind of failure in one function, whatever its message.
type subject struct{ dumpType, title string }

// A crowd is some of a workload's places.
type crowd struct {
	count    int
	quietest *series
}

func (c crowd) with(place *series) crowd {
	if c.quietest == nil || place.updated.Before(c.quietest.updated) {
		c.quietest = place
	}
	c.count++
	return c
}

// A survey says who holds a workload's places.
type survey struct {
	crowd
	bugs     map[seriesKey]crowd // by their keys without a build
	subjects map[subject]crowd
}

func surveyOf(w *workload) survey {
	all := survey{bugs: map[seriesKey]crowd{}, subjects: map[subject]crowd{}}
	for key, s := range w.series {
		if key.Metric != metricBugs || key.Bug == overflowBug.id {
			continue
		}
		bug, its := key.withoutBuild(), subject{key.Name, s.bug.subject}
		all.crowd, all.bugs[bug], all.subjects[its] = all.with(s), all.bugs[bug].with(s), all.subjects[its].with(s)
	}
	return all
}

// spare returns the place that a new bug may take, whose subject holds own places: that of another bug's
// further build, or else one of the subject that holds the most, if that leaves it no fewer. Or it returns nil.
func (all survey) spare(own int) *series {
	builds := largest(maps.Values(all.bugs))
	if builds.count > 1 {
		return builds.quietest
	}
	variants := largest(maps.Values(all.subjects))
	if variants.count > own+1 {
		return variants.quietest
	}
	return nil
}

func largest(crowds iter.Seq[crowd]) (most crowd) {
	for c := range crowds {
		if c.count > most.count {
			most = c
		}
	}
	return most
}
