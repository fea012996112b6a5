// Package logfile reads logs from start to end through a driver, as the command and package crashlog do.
// It cuts bytes into lines, opens an export, and says why a dump may have been missed.
package logfile

import (
	"time"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/driver"
	"github.com/otel-gocrash/gocrash/internal/runs"
	"github.com/otel-gocrash/gocrash/internal/schema"
)

// Defaults that agree with the configurations in deploy/.
const (
	LastLines    = 20
	ReleaseField = "service.version"
)

// lineBits is how much of a line's number counts the lines of its file. The rest counts the files.
const lineBits = 40

// A Set is logs that are read one after another, and whose lines may tell of each other's deaths.
// Its clock moves only while it waits for a live log, so a slow disk changes no result.
type Set struct {
	driver  *driver.Driver
	exits   bool
	now     time.Time
	files   []string
	keys    map[runs.Source]runs.Key // of the containers' runs, each of which may have several files
	found   []*crash.Report
	scanner *scanner // of the last log; nil before the first
}

// NewSet returns a set that has read nothing.
func NewSet(options driver.Options) *Set {
	s := &Set{exits: options.Exits, now: time.Unix(0, 0), keys: map[runs.Source]runs.Key{}}
	options.LastLines = LastLines
	options.LimitReached = func(limit runs.Limit) {
		switch { // the other limits change no count, or a dump's report tells of them
		case limit == runs.LimitExits:
			s.scanner.limitReached(limit, "a death may count twice")
		case limit == runs.LimitRuns && s.exits, limit == driver.LimitRecordSize, limit == driver.LimitSources:
			s.scanner.limitReached(limit, mayMissDump)
		}
	}
	s.driver = driver.New(options)
	return s
}

// SourceOf returns what a file's path says of its writer.
func SourceOf(path string) runs.Source {
	get := func(keys ...string) string {
		if keys[0] == schema.FilePath {
			return path
		}
		return ""
	}
	return runs.SourceOf(get, get)
}

// keyOf returns the key of the next file's log.
func (s *Set) keyOf(source runs.Source) runs.Key {
	key := runs.Key(len(s.files))
	if source.Container == "" {
		return key
	}
	run := runs.Source{Container: source.Container, Restarts: source.Restarts}
	if _, known := s.keys[run]; !known {
		s.keys[run] = key
	}
	return s.keys[run]
}

// Receive takes a report from the driver.
func (s *Set) Receive(r *crash.Report) {
	r.Origin.File, r.Origin.Line = s.files[r.Origin.Number>>lineBits], int(r.Origin.Number&(1<<lineBits-1))
	s.found = append(s.found, r)
}

// Next returns the log's next report, in the order in which they end, or nil if it has no more.
func (s *Set) Next() *crash.Report {
	if s.scanner != nil {
		s.scanner.scan()
	}
	if len(s.found) == 0 {
		return nil
	}
	r := s.found[0]
	s.found[0], s.found = nil, s.found[1:]
	return r
}

// End follows the last log. [Set.Next] then gives the deaths without a stack that were still waiting.
func (s *Set) End() { s.driver.Runs.ReportAll() }
