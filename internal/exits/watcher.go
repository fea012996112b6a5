package exits

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/otel-gocrash/gocrash/internal/lastlines"
)

// A Watcher gathers the evidence of deaths. T is what its caller needs to report one. It is safe for
// concurrent use.
type Watcher[T any] struct {
	// InDump, if set, says whether a process is in the middle of a dump, which may yet explain its end.
	// Due calls it with no lock held.
	InDump func(lastlines.Key) bool

	lines func(lastlines.Key) []string

	mu         sync.Mutex
	runs       runs[T]
	suspicions []*suspicion[T] // oldest first
	told       []toldDeath     // oldest first
}

type evidence uint8

const (
	byRestart evidence = iota
	byNotice
	byFatal
)

// A suspicion is a death that will be reported, unless something explains it first.
type suspicion[T any] struct {
	evidence  evidence
	at        time.Time
	explained bool

	source Source // of the line that told of it
	seq    uint64
	origin T
	notice notice
	fatal  fatalRecord

	run   *run[T] // the one that died, if it is known
	lines []string
}

// maxLookBack bounds the search for other evidence of one death, which lies close by.
const maxLookBack = 256

// NewWatcher returns a Watcher that gets a process's last lines, oldest first, from lines.
// It calls that with its lock held.
func NewWatcher[T any](lines func(lastlines.Key) []string) *Watcher[T] {
	return &Watcher[T]{lines: lines, runs: runs[T]{byProcess: map[lastlines.Key]*run[T]{}, byName: map[name][]*run[T]{}}}
}

// Began takes the first line of a process.
func (w *Watcher[T]) Began(s Source, origin T, now time.Time) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if r := w.runOf(s, now); r != nil {
		r.origin = origin
	}
}

// Forget drops a process whose last lines have been dropped.
func (w *Watcher[T]) Forget(process lastlines.Key) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if r := w.runs.byProcess[process]; r != nil {
		w.runs.remove(r)
	}
}

// Read takes a line for which [MayTell] holds, once it is among the last lines.
// seq rises with each line's arrival.
func (w *Watcher[T]) Read(s Source, seq uint64, line string, origin T, now time.Time) {
	e := entryOf(line)
	e.program, e.pid = cmp.Or(s.Program, e.program), cmp.Or(s.PID, e.pid)
	next := &suspicion[T]{at: now, source: s, seq: seq, origin: origin}
	if n, ok := readNotice(e); ok && s.Container == "" {
		next.evidence, next.notice = byNotice, n
		w.mu.Lock()
		defer w.mu.Unlock()
		w.noticed(next, line)
	} else if r, ok := readFatal(strings.Clone(e.text)); ok {
		next.evidence, next.fatal = byFatal, r
		next.source.Program, next.source.PID = strings.Clone(e.program), e.pid
		w.mu.Lock()
		defer w.mu.Unlock()
		w.loggedFatal(next, line)
	}
}

func (w *Watcher[T]) loggedFatal(next *suspicion[T], line string) {
	s := next.source
	if s.Container != "" && !w.explainRun(s, next.at) {
		return
	}
	if slices.ContainsFunc(w.recent(), func(open *suspicion[T]) bool { return open.evidence == byFatal && open.source.hasPIDOf(s) }) {
		return
	}
	next.lines = lastRun(upTo(w.lines(s.Process), line))
	w.suspicions = append(w.suspicions, next)
	w.tell(toldDeath{Source: s, seq: next.seq, at: next.at})
}

// Dumped takes a fatal dump, and may take it again. seq and text are those of its first line.
func (w *Watcher[T]) Dumped(s Source, seq uint64, text, message string, now time.Time) {
	first, _, _ := strings.Cut(text, "\n")
	e := entryOf(first)

	w.mu.Lock()
	defer w.mu.Unlock()
	if s.Container != "" {
		w.explainRun(s, now)
	}
	s.Program, s.PID = cmp.Or(s.Program, strings.Clone(e.program)), cmp.Or(s.PID, e.pid)
	if slices.ContainsFunc(w.told, func(t toldDeath) bool { return t.isDump && t.Process == s.Process && t.seq == seq }) {
		return
	}
	told := toldDeath{Source: s, seq: seq, at: now, isDump: true}
	for _, open := range slices.Backward(w.recent()) {
		if open.evidence == byFatal && !open.explained && open.isPrintedAgain(s, seq, message) {
			open.explained, told.noticed = true, true // the fatal record stands for both
			break
		}
	}
	w.tell(told)
}

// isPrintedAgain reports whether a dump is of the same death as a fatal record.
func (s *suspicion[T]) isPrintedAgain(dump Source, seq uint64, message string) bool {
	switch logged := s.source; {
	case logged.Host != dump.Host:
		return false
	case logged.Process == dump.Process && s.seq == seq:
		return true
	case logged.Container != "":
		return logged.Container == dump.Container && logged.Restarts == dump.Restarts
	case logged.PID > 1 && dump.PID > 1:
		return logged.hasPIDOf(dump)
	default:
		return logged.Process == dump.Process && s.seq <= seq && s.fatal.message != "" && strings.Contains(message, s.fatal.message)
	}
}

func (w *Watcher[T]) recent() []*suspicion[T] {
	return w.suspicions[max(len(w.suspicions)-maxLookBack, 0):]
}
