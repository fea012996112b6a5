package main

import (
	"slices"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/render"
)

// maxUnsettled bounds the memory of a log that is followed for days.
const maxUnsettled = 256

// unsettled holds the dumps of one log that may still go on, so that each is counted once, as it finally stands.
type unsettled struct {
	crashes []*render.Incident // oldest first
	settle  func(*render.Incident)
}

func (u *unsettled) add(c *render.Incident) {
	if c.Update {
		// Once a dump is counted, it is too late to change it.
		if at := slices.IndexFunc(u.crashes, func(earlier *render.Incident) bool { return earlier.Origin.Number == c.Origin.Number }); at >= 0 {
			u.crashes[at] = c
		}
		return
	}
	u.crashes = append(u.crashes, c)
	if len(u.crashes) > maxUnsettled {
		u.settleOldest()
	}
	for len(u.crashes) > 0 && u.crashes[0].End == crash.Complete {
		u.settleOldest()
	}
}

// close is for the end of the log.
func (u *unsettled) close() {
	for len(u.crashes) > 0 {
		u.settleOldest()
	}
}

func (u *unsettled) settleOldest() {
	u.settle(u.crashes[0])
	u.crashes[0], u.crashes = nil, u.crashes[1:]
}
