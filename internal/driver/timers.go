package driver

import (
	"time"

	"github.com/otel-gocrash/gocrash/internal/crash"
)

// This file ends waits: for a dump's next line, for a start's stack, and for a pause's end.

// dueBy notes that something may expire after a while.
func (s *Stream) dueBy(now time.Time, after time.Duration) {
	if at := now.Add(min(after, time.Hour)); s.due.IsZero() || at.Before(s.due) {
		s.due = at
	}
}

// Expire reports the dumps that have gone idle or gone on for too long, and closes those whose pause is over.
func (s *Stream) Expire(now time.Time) {
	if s.due.IsZero() || now.Before(s.due) {
		return
	}
	s.due = time.Time{}
	isOver := func(since time.Time, timeout time.Duration) bool {
		left := timeout - now.Sub(since)
		if left > 0 {
			s.dueBy(now, left)
		}
		return left <= 0
	}
	idle := s.options.IdleTimeout
	if s.line < s.watch.until && isOver(s.watch.since, idle) {
		s.watch = watch{}
	}
	p := s.Plan()
	p.routeSplits(func(split *splitLine) bool { return isOver(split.since, idle) })
	p.Commit(now)
	s.stopWhere(now, crash.Idle, func(t *track) bool {
		if isOver(t.lastActive, idle) {
			return true
		}
		if t.state == open && t.assembly.parses() && isOver(t.since, s.options.MaxDuration) {
			s.driver.options.LimitReached(LimitDuration)
			s.giveUpParsing(t, now)
		}
		return false
	})
	s.forgetWhere(now, func(t *track) bool { return isOver(t.lastActive, idle+s.options.ResumeTimeout) })
}

// Flush reports every dump, and lets every held record pass. What can go on is paused or remembered.
func (s *Stream) Flush(now time.Time, end crash.End) {
	p := s.Plan()
	p.routeSplits(func(*splitLine) bool { return true })
	p.watch = watch{}
	p.Commit(now)
	s.stopWhere(now, end, func(*track) bool { return true })
}

// Forget closes the paused dumps, and drops the remembered starts.
func (s *Stream) Forget(now time.Time) { s.forgetWhere(now, func(*track) bool { return true }) }

// stopWhere stops the chosen tracks from waiting for their next line.
func (s *Stream) stopWhere(now time.Time, end crash.End, chosen func(*track) bool) {
	p := s.Plan()
	// A start may go on with an earlier dump, so that must still be there.
	for _, t := range p.tracks {
		if t.state == tentative && chosen(t) {
			p.stop(t, end)
		}
	}
	for _, t := range p.tracks {
		if (t.state == open || t.state == sealed) && chosen(t) {
			p.stop(t, end)
		}
	}
	p.Commit(now)
}

func (p *Plan) stop(t *track, end crash.End) {
	mayResume := p.options.ResumeTimeout > 0
	if t.state == tentative {
		d := p.confirm(t)
		if d == nil && mayResume {
			p.remember(t)
			return
		}
		p.drop(t)
		if d == nil {
			return
		}
		t = d
	}
	if !mayResume || t.state == sealed || t.echo {
		p.close(t, end)
		return
	}
	p.setState(t, paused)
	t.end = end
	t.cursor.Pause()
	t.detach()
	p.events = append(p.events, event{op: opReport, track: t, passed: len(p.passed), text: string(end)})
}

func (s *Stream) forgetWhere(now time.Time, chosen func(*track) bool) {
	if s.count[paused]+s.count[remembered] == 0 {
		return
	}
	p := s.Plan()
	for _, t := range p.tracks {
		if (t.state == paused || t.state == remembered) && chosen(t) {
			p.end(t, t.end)
		}
	}
	p.Commit(now)
}
