package main

import (
	"fmt"

	"github.com/otel-gocrash/gocrash/crashlog"
	"github.com/otel-gocrash/gocrash/internal/diagnose"
	"github.com/otel-gocrash/gocrash/internal/stamp"
)

// A crash is the scanner's report, and what the command adds to it.
type crash struct {
	*crashlog.Report
	seen    sighting
	program string // that died, where systemd or the kernel named it
	ignored bool
	live    bool // someone is watching the log as it is written
	// details has what only the command prints: every group, and what the source shows.
	details diagnose.Report
	growth  *growth // since the service's last dump; nil for its first
}

func newCrash(found *crashlog.Report, file string, details diagnose.Report) *crash {
	return &crash{Report: found, details: details, seen: sighting{position{file, found.Line}, stamp.Find(found.Text, found.Dump.Message)}}
}

func (c *crash) mayGoOn() bool { return c.End != crashlog.Complete }

func (c *crash) findings() []diagnose.Finding { return c.details.Findings }

// stacks returns up to n of the groups, those that matter most first.
func (c *crash) stacks(n int) []diagnose.Stack {
	return c.details.Stacks[:min(len(c.details.Stacks), n)]
}

// everyStack also has the only goroutine of a dump, which the report does not list.
func (c *crash) everyStack() []diagnose.Stack {
	if c.Dump.Count == 1 && len(c.Dump.Groups) == 1 {
		return []diagnose.Stack{{Group: c.Dump.Groups[0], Top: c.details.Culprit, Place: c.details.Culprit}}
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
