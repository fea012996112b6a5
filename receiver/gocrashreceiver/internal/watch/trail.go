package watch

import (
	"time"

	"github.com/otel-gocrash/gocrash/internal/crash/hang"
)

const (
	minRise     = 6   // goroutines that a growth adds, poll by poll
	minLateRise = 100 // and at a longer stride, or where no full dump can confirm it
	queuePolls  = 5   // in which a queue must have stood still
	maxDoubts   = 8   // each doubles queuePolls
	endPolls    = 3   // in which what was reported must be gone, to be over
)

// firstScale has the shortest stride at which a growth counts. Connections follow the traffic, so theirs must outlast a day.
var firstScale = map[habit]int{pooled: 2, connected: len(strides) - 1}

// A trail is what is remembered of the goroutines in one place.
type trail struct {
	place
	habit    habit
	count    int // at the last poll
	lastSeen int // that poll's number
	leaked   int // by the last leak profile

	counts history
	// healthy has, for each stride, the highest count from which they were seen to go again.
	healthy [len(strides)]int64

	queue  queue
	doubts int // how often a second look has found that it moves

	suspected int   // polls in a row
	firstLook *look // nil until a full dump has been taken for it
	report    *reported
}

// A queue is the polls in a row in which goroutines have waited for a lock or a pool, with no sign of progress.
type queue struct {
	polls int
	since time.Time
	first int  // how many waited then
	isDry bool // nobody has been seen to use the database
}

type reported struct {
	at    time.Time
	bugID string
	gone  int // at this count, it is gone
	polls int // in a row for which it has been
}

// add takes a poll's profile.
func (t *trail) add(poll int, c census, now time.Time) {
	before := t.count
	t.count = c.crowds[t.place].count()
	if t.count > 0 {
		t.lastSeen = poll
	}
	t.counts.add(poll, int64(t.count))
	for scale := range strides {
		points := t.counts.over(span{scale, minSteps})
		if endsPoint(poll, scale) && points.hasJustFallen() {
			t.healthy[scale] = max(t.healthy[scale], points[minSteps-1])
		}
	}
	if t.habit.queues() {
		t.followQueue(c, before, now)
	}
	if t.report != nil {
		t.followReport()
	}
}

func (t *trail) followQueue(c census, before int, now time.Time) {
	if t.count == 0 || c.isAtWorkIn(t.at.Function) {
		t.queue = queue{}
		return
	}
	// The waiters for a dry pool may give up after a while, so their number says nothing.
	isDry := t.habit == forDatabase && !c.usesDatabase(c.crowds[t.place][0])
	t.queue.isDry = t.queue.isDry && isDry
	if t.queue.polls == 0 || t.count < before && !t.queue.isDry {
		t.queue = queue{since: now, first: t.count, isDry: isDry}
	}
	t.queue.polls++
}

// followReport forgets a finding that is over, as after a restart. That fall was no sign of health.
func (t *trail) followReport() {
	t.report.polls++
	if t.count > t.report.gone {
		t.report.polls = 0
	}
	if t.report.polls == endPolls {
		t.report, t.healthy, t.doubts = nil, [len(strides)]int64{}, 0
	}
}

// A suspect is a trail with evidence against it.
type suspect struct {
	*trail
	hang.Observation
	scale int // of its growth
}

// evidence returns what speaks against a trail's goroutines, which may be nothing.
func (p *Process) evidence(t *trail, now time.Time) suspect {
	s := suspect{trail: t}
	if t.queue.polls >= queuePolls<<t.doubts {
		s.Waited = now.Sub(t.queue.since)
	}
	for scale := firstScale[t.habit]; scale < len(strides); scale++ {
		for steps := minSteps; steps <= maxSteps && steps < p.polls/strides[scale]; steps++ {
			over := span{scale, steps}
			if p.hasGrown(t, over) {
				s.scale, s.Rise, s.Period = scale, int(t.counts.over(over).rise()), time.Duration(p.clock.over(over).rise())
				return s
			}
		}
	}
	return s
}

func (p *Process) hasGrown(t *trail, over span) bool {
	counts := t.counts.over(over)
	isEnough := counts.rise() >= minLateRise || over.scale == 0 && counts.rise() >= minRise
	if !isEnough || counts.last() <= 2*t.healthy[over.scale] || int64(t.count) < counts.last()-counts.noise() {
		return false
	}
	if t.habit == passing || t.habit.queues() {
		return counts.keepsRising(2)
	}
	followsTraffic := 2*p.connections.over(over).rise() >= counts.rise() && over.scale < firstScale[connected]
	return !followsTraffic && counts.keepsRising(3)
}

func (s *suspect) hasEvidence() bool { return s.leaked > 0 || s.Rise > 0 || s.Waited > 0 }

// isPlainFromProfiles reports whether the evidence is enough without a look at single goroutines.
func (s *suspect) isPlainFromProfiles() bool {
	return s.Rise >= minLateRise && s.suspected > 1 || s.Waited > 0 && s.suspected >= queuePolls
}
