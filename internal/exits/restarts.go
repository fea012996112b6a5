package exits

import (
	"slices"
	"time"
)

// maxDisorder is how much later than a run's first line that of an earlier run can arrive.
const maxDisorder = time.Minute

// runOf returns a source's run, which it adds if it is new. It returns nil for a source with no name.
func (w *Watcher[T]) runOf(s Source, now time.Time) *run[T] {
	if r := w.runs.byProcess[s.Process]; r != nil || len(s.names()) == 0 {
		return r
	}
	r := &run[T]{Source: s, began: now}
	if s.Container != "" {
		w.compareRuns(r)
	}
	w.runs.add(r)
	return r
}

// compareRuns suspects a death of each run of a container that has a later one. Files are read in
// any order, so that may be the new run itself.
func (w *Watcher[T]) compareRuns(r *run[T]) {
	others := slices.Clone(w.runs.ofContainer(r.Source))
	if slices.ContainsFunc(others, func(o *run[T]) bool { return o.Restarts > r.Restarts && r.began.Sub(o.began) > maxDisorder }) {
		// The count has fallen: this is another container under the old name.
		for _, other := range others {
			w.runs.remove(other)
		}
		return
	}
	for _, other := range others {
		if other.Restarts == r.Restarts { // the same run, in a rotated file
			r.ended, r.explained = r.ended || other.ended, r.explained || other.explained
		}
	}
	for _, other := range slices.Backward(others) {
		if other.Restarts < r.Restarts {
			w.restarted(other, others, r.began)
		} else if other.Restarts > r.Restarts {
			w.restarted(r, others, r.began)
		}
	}
}

// restarted ends a run, and those among others that are the same run.
func (w *Watcher[T]) restarted(r *run[T], others []*run[T], now time.Time) {
	if r.ended {
		return
	}
	r.ended = true
	for _, other := range others {
		other.ended = other.ended || other.Restarts == r.Restarts
	}
	w.suspicions = append(w.suspicions, &suspicion[T]{evidence: byRestart, at: now, source: r.Source, run: r, lines: w.lines(r.Process)})
}

// explainRun notes that the death of a container's run has a record, and reports whether that is news.
func (w *Watcher[T]) explainRun(s Source, now time.Time) bool {
	r := w.runOf(s, now)
	isNews := !r.explained
	r.explained = true
	for _, other := range w.runs.ofContainer(s) {
		other.explained = other.explained || other.Restarts == s.Restarts
	}
	return isNews
}

// killedInPod leaves a kill to the restart that follows it, because the kernel does not say which of
// a pod's containers it was. It reports whether the pod is known.
func (w *Watcher[T]) killedInPod(s *suspicion[T]) bool {
	inPod := w.runs.byName[s.source.name(byPod, s.notice.pod)]
	for _, open := range slices.Backward(w.recent()) {
		if open.evidence == byRestart && slices.Contains(inPod, open.run) { // the kernel's log came late
			open.run.podKill = s.at
			return true
		}
	}
	for _, r := range inPod {
		if !r.ended {
			r.podKill = s.at
		}
	}
	return len(inPod) > 0
}
