package main

import (
	"fmt"

	"github.com/otel-gocrash/gocrash/crashlog"
	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/crash/hang"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/stamp"
)

// An incident is the scanner's report, and what the command adds to it.
type incident struct {
	*crashlog.Report
	seen    sighting
	program string // that died, where systemd or the kernel named it
	ignored bool
	live    bool // someone is watching the log as it is written
	// details has what only the command prints: every group, and what the source shows.
	details *crash.Report
	growth  *growth // since the service's last dump; nil for its first
}

func newIncident(found *crashlog.Report, file string, details *crash.Report) *incident {
	return &incident{Report: found, details: details, seen: sighting{position{file, found.Line}, stamp.Find(found.Text, found.Dump.Message)}}
}

func (c *incident) mayGoOn() bool { return c.End != crashlog.Complete }

func (c *incident) findings() []schema.FindingKind { return c.details.FindingKinds() }

// stacks returns up to n of the groups, those that matter most first.
func (c *incident) stacks(n int) []hang.Stack {
	return c.details.Stacks[:min(len(c.details.Stacks), n)]
}

// everyStack also has the only goroutine of a dump, which the report does not list.
func (c *incident) everyStack() []hang.Stack {
	if c.Dump.Count == 1 && len(c.Dump.Groups) == 1 {
		return []hang.Stack{{Group: c.Dump.Groups[0], Top: c.details.Culprit, Place: c.details.Culprit}}
	}
	return c.details.Stacks
}

type position struct {
	file string
	line int
}

func (p position) String() string { return fmt.Sprintf("%s:%d", p.file, p.line) }

// A sighting is where and when a dump was logged.
type sighting struct {
	position position
	stamp    stamp.Stamp
}

// before reports whether the times, or else the lines of one file, show that s came before other.
// Where they do not, the order of reading holds.
func (s sighting) before(other sighting) bool {
	byLine := s.position.file == other.position.file && s.position.line < other.position.line
	return s.stamp.Before(other.stamp) || byLine && !other.stamp.Before(s.stamp)
}
