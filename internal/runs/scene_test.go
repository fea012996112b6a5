package runs_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/runs"
	"github.com/otel-gocrash/gocrash/parser"
)

// A scene feeds a table as the driver does.
type scene struct {
	*runs.Table
	keys   map[runs.Source]runs.Key
	number runs.Seq
	now    time.Time
	got    []received
	limits []runs.Limit

	stamped bool // records have their own times
}

type received struct {
	*crash.Report
	to runs.Source
}

func (r received) String() string {
	return fmt.Sprintf("%s %s: %s", r.Dump.Kind, r.Cause, r.Dump.Message)
}

type recipient struct {
	scene  *scene
	source runs.Source
}

func (r recipient) Receive(report *crash.Report) {
	r.scene.got = append(r.scene.got, received{report, r.source})
}

func newScene() *scene {
	s := &scene{keys: map[runs.Source]runs.Key{}, now: time.Unix(1e9, 0)}
	s.Table = runs.NewTable(runs.Options{
		Exits: true, LastLines: 20, ReleaseField: "build.version", Guard: func(work func()) { work() },
		LimitReached: func(limit runs.Limit) { s.limits = append(s.limits, limit) },
	}, 16)
	return s
}

func (s *scene) next(source runs.Source, text string) (runs.Key, runs.Line) {
	s.number++
	line := runs.Line{Text: text, Number: s.number, Arrived: s.now.UnixNano(), Marks: s.Mark(text)}
	if s.stamped {
		line.Time = line.Arrived + int64(s.number)
	}
	if s.keys[source] == 0 {
		s.keys[source] = runs.Key(len(s.keys) + 1)
		s.Begin(s.keys[source], source, line, recipient{s, source}, s.now)
	}
	return s.keys[source], line
}

func (s *scene) say(source runs.Source, texts ...string) *scene {
	for _, text := range texts {
		key, line := s.next(source, text)
		if line.Marks&runs.MayTell != 0 {
			line.Clue = &runs.Clue{Source: source, Recipient: recipient{s, source}}
		}
		s.Add(key, []runs.Line{line}, s.now)
	}
	return s
}

// open starts a fatal dump, and returns the function that reports it.
func (s *scene) open(source runs.Source, first string) func() *crash.Report {
	return s.openAs(&parser.Dump{Kind: parser.Panic, Message: first}, source, first)
}

func (s *scene) openAs(dump *parser.Dump, source runs.Source, first string) func() *crash.Report {
	key, line := s.next(source, first)
	place := s.Open(key, source, line, nil, nil)
	return func() *crash.Report {
		report := &crash.Report{Dump: dump}
		place.Place(report, nil, s.now)
		return report
	}
}

func (s *scene) dump(source runs.Source, first string) *scene {
	s.open(source, first)()
	return s
}

func (s *scene) wait(d time.Duration) *scene {
	s.now = s.now.Add(d)
	return s
}

func (s *scene) reports() []received {
	s.ReportAll()
	got := s.got
	s.got = nil
	return got
}

func describe(deaths []received) (described []string) {
	for _, death := range deaths {
		described = append(described, death.String())
	}
	return described
}

func (s *scene) all() []string { return describe(s.reports()) }

// due returns the deaths that are reported at a time from now.
func (s *scene) due(in time.Duration) []string {
	s.Report(s.now.Add(in))
	got := s.got
	s.got = nil
	return describe(got)
}

func (s *scene) expect(t *testing.T, want ...string) []received {
	t.Helper()
	deaths := s.reports()
	require.Equal(t, strings.Join(want, "\n"), strings.Join(describe(deaths), "\n"))
	return deaths
}
