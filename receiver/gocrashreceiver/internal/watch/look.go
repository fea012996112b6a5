package watch

import "time"

// A look is what a full dump showed of the goroutines in one place.
type look struct {
	poll        int
	ids         map[uint64]bool
	newestChild uint64 // of the goroutines that they started
	longestWait time.Duration
}

func (c census) lookAt(p place, poll int) *look {
	l := &look{poll: poll, ids: map[uint64]bool{}}
	for _, g := range c.crowds[p] {
		l.longestWait = max(l.longestWait, g.MaxWait)
		for _, member := range g.Goroutines {
			l.ids[member.ID] = true
		}
	}
	for i := range c.Groups {
		for _, member := range c.Groups[i].Goroutines {
			if l.ids[member.Parent] {
				l.newestChild = max(l.newestChild, member.ID)
			}
		}
	}
	return l
}

// waitsShowAfter is when the runtime is sure to print minutes for a wait. It starts to count at a
// garbage collection, and forces one every two minutes.
const waitsShowAfter = 4 * time.Minute

// settle compares a second full dump with the first, and drops the evidence that it refutes.
func (s *suspect) settle(c census, poll int) {
	first, second := s.firstLook, c.lookAt(s.place, poll)
	s.firstLook = nil
	stayed := 0
	for id := range first.ids {
		if second.ids[id] {
			stayed++
		}
	}

	comeAndGo := stayed == 0 || len(first.ids)-stayed > s.Rise/8
	if s.Rise > 0 && comeAndGo {
		for scale := range s.scale + 1 {
			s.healthy[scale] = max(s.healthy[scale], int64(s.count))
		}
		s.Rise = 0
	}

	// A goroutine in a loop is met in the same wait again, but it has started others, or its minutes do not add up.
	cameBack := second.newestChild > first.newestChild || s.Waited >= waitsShowAfter && c.MaxWait > 0 && second.longestWait == 0
	hasMoved := stayed < s.queue.first || cameBack
	if s.Waited > 0 && hasMoved && !s.queue.isDry {
		s.doubts, s.queue, s.Waited = min(s.doubts+1, maxDoubts), queue{}, 0
	}
}
