package runs

import (
	"math"
	"slices"
	"time"

	"github.com/otel-gocrash/gocrash/internal/logline"
)

const (
	// maxDisorder is how much later than a run's first line that of an earlier run can arrive.
	maxDisorder = time.Minute
	// maxBackOff allows for the kubelet's longest wait before a restart, which is 5 minutes.
	maxBackOff = 6 * time.Minute
)

// compareRuns suspects a death of each run of a container that has a later one. Files are read in
// any order, so that may be the new log's own.
func (t *Table) compareRuns(l *log, now time.Time) {
	others, restarts := slices.Clone(t.byName[name{l.source.Tenant, l.source.Container}]), l.source.Restarts
	hasFallen := func(other *log) bool {
		return other.source.Restarts > restarts && time.Duration(l.first.Arrived-other.first.Arrived) > maxDisorder
	}
	if slices.ContainsFunc(others, hasFallen) { // this is another container under the old name
		for _, other := range others {
			t.unlist(other)
		}
		return
	}
	for _, other := range others {
		if other.source.Restarts == restarts { // the same run, under another key
			r := other.runOf(logline.Source{})
			r.log, l.runs = l, []*run{r}
		}
	}
	for _, other := range others {
		if other.source.Restarts < restarts {
			t.restarted(other.runOf(logline.Source{}), now)
		} else if other.source.Restarts > restarts {
			t.restarted(l.runOf(logline.Source{}), now)
		}
	}
}

func (t *Table) restarted(r *run, now time.Time) {
	if r.restarted {
		return
	}
	d := t.deathOf(r)
	if d == nil {
		d = t.suspect(&death{run: r, at: now})
		t.capture(d, math.MaxUint64)
	}
	r.restarted, d.restarted = true, true
	t.await(d, nil)
}

// killedInPod leaves a kill to the restart that follows it, because the kernel does not say which of a
// pod's containers it was, or whether it was only a child. It reports whether the pod is known.
func (t *Table) killedInPod(kill *death) bool {
	logs := t.byName[name{kill.notice.by.Tenant, kill.notice.pod}]
	var alive []*run
	for _, l := range slices.Backward(logs) {
		r := l.runOf(logline.Source{})
		switch {
		case t.outlives(r, kill):
		case !r.restarted:
			alive = append(alive, r)
		case r.death != nil && r.death.state == waiting && r.death.printing == nil && r.kill == nil && t.untilNextRun(l, kill) >= -time.Second:
			r.kill = kill // the kernel's log came late
			return true
		}
	}
	for _, r := range alive {
		r.kill = kill
	}
	return len(logs) > 0
}

// untilNextRun returns how long after a kill the next run of a log's container began, or 0 if no times tell.
func (t *Table) untilNextRun(l *log, kill *death) time.Duration {
	for _, next := range t.byName[name{l.source.Tenant, l.source.Container}] {
		if after, ok := next.first.Stamp().Sub(kill.notice.line.Stamp()); ok && next.source.Restarts == l.source.Restarts+1 {
			return after
		}
	}
	return 0
}

// outlives reports whether a run has logged after a kill, which so was another's.
func (t *Table) outlives(r *run, kill *death) bool {
	lines := t.lastLines(r, 1)
	if len(lines) == 0 {
		return false
	}
	after, _ := gap(&kill.notice.line, &lines[0])
	return after > 2*lastMoment
}

// killOf returns the kernel's word on a restart, which then explains no other.
func (t *Table) killOf(d *death) *notice {
	kill := d.run.kill
	if kill == nil || kill.restarted || max(d.at.Sub(kill.at), t.untilNextRun(d.run.log, kill)) > maxBackOff || t.outlives(d.run, kill) {
		return nil
	}
	kill.restarted = true
	return kill.notice
}
