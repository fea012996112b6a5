package main

import (
	"fmt"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/crash/hang"
	"github.com/otel-gocrash/gocrash/internal/logline"
)

// An incident is a report, and how this run of the command treats it.
type incident struct {
	*crash.Report
	ignored bool
	live    bool    // someone is watching the log as it is written
	growth  *growth // since the service's last dump; nil for its first
}

func (c *incident) seen() sighting {
	return sighting{position{c.Origin.File, c.Origin.Line}, c.Origin.Time}
}

func (c *incident) mayGoOn() bool { return c.End != crash.Complete }

// stacks returns up to n of the groups, those that matter most first.
func (c *incident) stacks(n int) []hang.Stack {
	return c.Stacks[:min(len(c.Stacks), n)]
}

// everyStack also has the only goroutine of a dump, which the report does not list.
func (c *incident) everyStack() []hang.Stack {
	if c.Dump.Count == 1 && len(c.Dump.Groups) == 1 {
		return []hang.Stack{{Group: c.Dump.Groups[0], Top: c.Culprit, Place: c.Culprit}}
	}
	return c.Stacks
}

type position struct {
	file string
	line int
}

func (p position) String() string { return fmt.Sprintf("%s:%d", p.file, p.line) }

// A sighting is where and when a dump was logged.
type sighting struct {
	position position
	stamp    logline.Time
}

// before reports whether the times, or else the lines of one file, show that s came before other.
// Where they do not, the order of reading holds.
func (s sighting) before(other sighting) bool {
	byLine := s.position.file == other.position.file && s.position.line < other.position.line
	return s.stamp.Before(other.stamp) || byLine && !other.stamp.Before(s.stamp)
}
