package exits

import (
	"slices"
	"time"

	"github.com/otel-gocrash/gocrash/internal/lastlines"
)

// This file hands out the deaths that nothing has explained.

// Waiting reports whether a later call of Due may return a death.
func (w *Watcher[T]) Waiting() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.suspicions) > 0
}

// maxWaiting bounds the memory that a flood of evidence takes, if the caller heeds [Watcher.Crowded].
const maxWaiting = 10_000

// Crowded reports whether too many deaths wait. Due then returns the older half, however recent.
func (w *Watcher[T]) Crowded() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.suspicions) > maxWaiting
}

// Due returns the deaths whose evidence came before a time, and which nothing has explained since.
// One whose run is still being read waits for a later call.
func (w *Watcher[T]) Due(before time.Time) []Death[T] {
	ripe := w.ripe(before)
	for process := range ripe {
		ripe[process] = w.InDump == nil || !w.InDump(process)
	}
	return w.collect(func(s *suspicion[T], later int) bool {
		if len(w.suspicions) > maxWaiting && later >= maxWaiting/2 {
			return true
		}
		if !s.at.Before(before) {
			return false
		}
		moved := w.refresh(s)
		// A file that many runs share may never be out of a dump for long.
		const patience = time.Minute
		return s.explained || before.Sub(s.at) > patience || ripe[s.process()] && !moved
	})
}

// ripe returns the processes of the suspicions that arose before a time.
func (w *Watcher[T]) ripe(before time.Time) map[lastlines.Key]bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	processes := map[lastlines.Key]bool{}
	for _, s := range w.suspicions {
		if s.at.Before(before) {
			processes[s.process()] = true
		}
	}
	return processes
}

// process is the one that died, or else the one that told of it.
func (s *suspicion[T]) process() lastlines.Key {
	if s.run != nil {
		return s.run.Process
	}
	return s.source.Process
}

// Flush returns every death that nothing has explained.
func (w *Watcher[T]) Flush() []Death[T] {
	return w.collect(func(s *suspicion[T], _ int) bool {
		w.refresh(s)
		return true
	})
}

// refresh reads a run's last lines again, because they can arrive after the evidence of its end.
// It reports whether they have changed.
func (w *Watcher[T]) refresh(s *suspicion[T]) bool {
	if s.run == nil || s.run.Container == "" && s.run.PID == 0 || s.evidence == byNotice && s.lines == nil {
		return false
	}
	lines := w.lines(s.run.Process)
	if len(lines) == 0 || slices.Equal(lines, s.lines) {
		return false
	}
	s.lines = lines
	return true
}

// collect takes out the suspicions that are due. isDue is also told how many later ones wait.
func (w *Watcher[T]) collect(isDue func(s *suspicion[T], later int) bool) (deaths []Death[T]) {
	w.mu.Lock()
	defer w.mu.Unlock()
	var waiting []*suspicion[T]
	for i, s := range w.suspicions {
		if !isDue(s, len(w.suspicions)-1-i) {
			waiting = append(waiting, s)
		} else if !s.explained && (s.evidence != byRestart || !s.run.explained) {
			deaths = append(deaths, s.death())
		}
	}
	w.suspicions = waiting
	return deaths
}
