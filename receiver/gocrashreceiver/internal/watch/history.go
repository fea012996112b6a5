package watch

import "slices"

// strides are the numbers of polls whose lowest value is one point of a history. The longer ones
// show a leak that is slower than the noise of the work around it.
var strides = [...]int{1, 4, 16, 64, 256}

const (
	minSteps = 8 // that a growth must span
	maxSteps = minSteps + 1
)

// A history keeps the last points of a series at each stride. Before its first value, the series was 0.
type history [len(strides)]struct {
	points [maxSteps + 1]int64 // the oldest first
	lowest int64               // of the polls that are not yet a point
}

// add takes the value at a process's poll, which counts from 0.
func (h *history) add(poll int, value int64) {
	for scale, stride := range strides {
		s := &h[scale]
		if poll%stride == 0 || value < s.lowest {
			s.lowest = value
		}
		if endsPoint(poll, scale) {
			copy(s.points[:], s.points[1:])
			s.points[maxSteps] = s.lowest
		}
	}
}

func endsPoint(poll, scale int) bool { return (poll+1)%strides[scale] == 0 }

// A span is the last steps at one stride.
type span struct{ scale, steps int }

func (h *history) over(s span) series { return h[s.scale].points[maxSteps-s.steps:] }

// A series is some points, the oldest first.
type series []int64

func (s series) last() int64 { return s[len(s)-1] }

func (s series) rise() int64 { return s.last() - s[0] }

// noise is the change that is too small beside the whole rise to count as one.
func (s series) noise() int64 { return max(s.rise(), 0) / 32 }

// hasJustFallen reports whether the last step went down.
func (s series) hasJustFallen() bool { return s.last() < s[len(s)-2]-s.noise() }

// keepsRising reports whether s never fell, rose at least that often, and has kept its pace from end to end.
// What warms up is flat for longer, before or after, than between two of its steps.
func (s series) keepsRising(minRises int) bool {
	pauses := []int{0} // around the rises
	for i, point := range s[1:] {
		switch change := point - s[i]; {
		case change < -s.noise():
			return false
		case change > s.noise():
			pauses = append(pauses, 0)
		default:
			pauses[len(pauses)-1]++
		}
	}
	rises := len(pauses) - 1
	return rises >= minRises && max(pauses[0], pauses[rises]) <= slices.Max(pauses[1:rises])
}
