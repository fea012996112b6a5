package exits

import (
	"slices"
	"strings"
	"time"
)

// This file joins the notices of systemd and the kernel with what their victim printed.

// A toldDeath has a record already: a dump, or a fatal record. The notice that follows it is no news.
type toldDeath struct {
	Source
	seq     uint64
	at      time.Time
	isDump  bool
	noticed bool
}

// maxNoticeDelay is how long after a death its notice can come, such as after a large core dump.
const maxNoticeDelay = 2 * time.Minute

func (w *Watcher[T]) noticed(next *suspicion[T], line string) {
	s := next
	for _, open := range slices.Backward(w.recent()) {
		if open.evidence == byNotice && open.source.beside(next.source) && open.notice.joins(next.notice) {
			s = open
			s.notice.join(next.notice)
			break
		}
	}
	if s == next {
		w.suspicions = append(w.suspicions, s)
	}
	if next.notice.pod != "" && w.killedInPod(s) {
		s.explained = true
	}
	if s.explained {
		return
	}
	if s.run == nil && s.lines == nil {
		w.findVictim(s, line)
	}
	for i := range slices.Backward(w.told) {
		if t := &w.told[i]; !t.noticed && s.at.Sub(t.at) < maxNoticeDelay && s.follows(t) {
			t.noticed, s.explained = true, true
			return
		}
	}
}

// findVictim looks for the run that a notice names: a process of its own, or lines in the notice's stream.
func (w *Watcher[T]) findVictim(s *suspicion[T], line string) {
	s.run = w.runs.victim(&s.notice, s.source)
	switch {
	case s.run == nil && s.source.Program == "":
		s.lines = linesOf(&s.notice, line, w.lines(s.source.Process))
	case s.run == nil:
	case !s.run.ended || s.run.PID == 0: // else the run that died printed nothing
		s.lines, s.run.ended = w.lines(s.run.Process), true
	}
}

// tell notes a death that has a record. A dump is summed up late, so its notice may have come already.
func (w *Watcher[T]) tell(t toldDeath) {
	if t.Container != "" {
		return
	}
	for _, s := range w.recent() {
		if !t.noticed && s.evidence == byNotice && !s.explained && s.follows(&t) {
			t.noticed, s.explained = true, true
			break
		}
	}
	w.told = append(slices.Delete(w.told, 0, max(len(w.told)-maxLookBack, 0)), t)
}

// follows reports whether a notice is about a death that has been told.
func (s *suspicion[T]) follows(t *toldDeath) bool {
	if !s.source.beside(t.Source) {
		return false
	}
	// Lines of one stream keep their order. So do those of one journal, but for a run's very last.
	sameLog := t.Process == s.source.Process || t.PID != 0 && (s.run == nil || s.run.Process != t.Process)
	if sameLog && t.seq > s.seq {
		return false
	}
	if s.notice.names(t.Source) {
		return true
	}
	// Where a program is not named after its unit, the exit status tells: Go's is 2, and a logger's 1 or 255.
	number, _, _ := strings.Cut(s.notice.status, "/")
	fits := !s.notice.signal && (number == "1" || number == "255" || number == "2" && t.isDump) || s.notice.status == "6/ABRT" && t.isDump
	return fits && t.Unit == "" && s.run == nil && (t.PID == 0 || len(s.lines) == 0 || t.Program == entryOf(s.lines[0]).program)
}
