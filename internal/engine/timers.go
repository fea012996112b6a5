package engine

import "time"

// This file ends waits: for a dump's next line, for a start's stack, and for a pause's end.

// dueBy notes that something may expire after a while.
func (s *Stream) dueBy(now time.Time, after time.Duration) {
	if at := now.Add(min(after, time.Hour)); s.due.IsZero() || at.Before(s.due) {
		s.due = at
	}
}

// Expire reports the dumps that have gone idle or gone on for too long, and closes those whose pause is over.
func (s *Stream) Expire(now time.Time, sink Sink) {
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
	p.Commit(now, sink)
	s.stopWhere(now, Idle, sink, func(t *track) bool {
		if isOver(t.lastActive, idle) {
			return true
		}
		if t.state == open && t.assembly.parses() && isOver(t.since, s.options.MaxDuration) {
			sink.LimitReached(LimitDuration)
			s.giveUpParsing(t, sink)
		}
		return false
	})
	s.forgetWhere(sink, func(t *track) bool { return isOver(t.lastActive, idle+s.options.ResumeTimeout) })
}

// Flush reports every dump, and lets every held record pass. What can go on is paused or remembered.
func (s *Stream) Flush(end End, sink Sink) {
	p := s.Plan()
	p.routeSplits(func(*splitLine) bool { return true })
	p.watch = watch{}
	p.Commit(s.lastActive(), sink)
	s.stopWhere(s.lastActive(), end, sink, func(*track) bool { return true })
}

func (s *Stream) lastActive() (last time.Time) {
	for _, t := range s.recentTracks() {
		if t.lastActive.After(last) {
			last = t.lastActive
		}
	}
	return last
}

// Forget closes the paused dumps, and drops the remembered starts.
func (s *Stream) Forget(sink Sink) { s.forgetWhere(sink, func(*track) bool { return true }) }

// stopWhere stops the chosen tracks from waiting for their next line.
func (s *Stream) stopWhere(now time.Time, end End, sink Sink, chosen func(*track) bool) {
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
	p.flushCloses()
	p.Commit(now, sink)
}

func (p *Plan) stop(t *track, end End) {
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
	p.events = append(p.events, event{op: opReport, track: t, text: string(end)})
}

func (s *Stream) forgetWhere(sink Sink, chosen func(*track) bool) {
	if s.count[paused]+s.count[remembered] == 0 {
		return
	}
	p := s.Plan()
	for _, t := range p.tracks {
		if (t.state == paused || t.state == remembered) && chosen(t) {
			p.end(t, t.end)
		}
	}
	p.flushCloses()
	p.Commit(time.Time{}, sink)
}
