package exits

import (
	"time"

	"github.com/otel-gocrash/gocrash/internal/logline"
)

// An entry is a line without what a platform put around it.
type entry struct {
	text    string
	program string // "" where the line names none
	pid     int
	clock   time.Time // zero if the line names no program, or has no time
}

func entryOf(line string) entry {
	l := logline.Read(line)
	e := entry{text: l.Text, program: l.Source.Name, pid: l.Source.PID}
	if e.program != "" {
		e.clock, _ = l.Time.At()
	}
	return e
}

// within reports whether two times are at most d apart, to the second. An unknown time is near any other.
func within(a, b time.Time, d time.Duration) bool {
	return a.IsZero() || b.IsZero() || a.Truncate(time.Second).Sub(b.Truncate(time.Second)).Abs() <= d
}
