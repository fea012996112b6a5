// Package received reads gocrash's records as a later component gets them, after the user's own processors.
package received

import (
	"cmp"
	"math"
	"slices"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/schema"
)

// A Reading is what metrics need of a gocrash.dump or gocrash.update record. Anybody may have written
// that record, so no number is negative, and the type, cause, findings and states come from closed sets.
type Reading struct {
	ID   string
	Time time.Time

	Type     string
	Cause    string
	Fatal    bool
	Findings []string // each once

	// These are as the record has them.
	BugID, BugTitle, Release string
	File, SourceURL          string
	Line                     int64

	Goroutines     int64
	States         map[string]int64 // empty, or it adds up to Goroutines
	MaxWaitSeconds int64
}

// Read reads a record. One with no time, or a time still to come, is from now.
func Read(r plog.LogRecord, now time.Time) Reading {
	get := func(name string) pcommon.Value {
		if value, ok := r.Attributes().Get(name); ok {
			return value
		}
		return pcommon.NewValueEmpty()
	}
	reading := Reading{
		ID:             get(schema.ID).AsString(),
		Time:           now,
		Type:           member(schema.Types, get(schema.Type)),
		Cause:          member(schema.CauseKinds, get(schema.Cause)),
		Fatal:          get(schema.Fatal).Bool() || slices.Contains(schema.FatalTypes, get(schema.Type).Str()),
		Findings:       readFindings(get(schema.Findings)),
		BugID:          get(schema.BugID).Str(),
		BugTitle:       get(schema.BugTitle).Str(),
		Release:        get(schema.Release).AsString(),
		File:           get(schema.CodeFile).Str(),
		SourceURL:      get(schema.SourceURL).Str(),
		Line:           amount(get(schema.CodeLine)),
		Goroutines:     amount(get(schema.GoroutineCount)),
		MaxWaitSeconds: amount(get(schema.GoroutineMaxWait)),
	}
	if stamp := cmp.Or(r.Timestamp(), r.ObservedTimestamp()); stamp != 0 && stamp.AsTime().Before(now) {
		reading.Time = stamp.AsTime()
	}
	if states := get(schema.GoroutineStates); states.Type() == pcommon.ValueTypeMap {
		reading.readStates(states.Map())
	}
	return reading
}

func readFindings(list pcommon.Value) []string {
	if list.Type() != pcommon.ValueTypeSlice {
		return nil
	}
	var findings []string
	for _, value := range list.Slice().All() {
		if finding := member(schema.FindingKinds, value); !slices.Contains(findings, finding) {
			findings = append(findings, finding)
		}
	}
	return findings
}

func (r *Reading) readStates(states pcommon.Map) {
	r.States = map[string]int64{}
	var listed int64
	for state, value := range states.All() {
		if !schema.KnownState(state) {
			state = schema.Unlisted
		}
		if count := amount(value); count > 0 {
			r.States[state] += count
			listed += count
		}
	}
	if 0 < listed && listed < r.Goroutines {
		r.States[schema.Unlisted] += r.Goroutines - listed
	}
	r.Goroutines = max(r.Goroutines, listed)
}

// member returns the set's own spelling of value.
func member[T ~string](set []T, value pcommon.Value) string {
	if i := slices.Index(set, T(value.Str())); i >= 0 {
		return string(set[i])
	}
	return schema.Unlisted
}

// amount reads a number that a trip through JSON may have turned into a float. The cap keeps sums from overflowing.
func amount(value pcommon.Value) int64 {
	n := value.Int()
	if f := value.Double(); f > 0 {
		n = int64(min(f, math.MaxInt32))
	}
	return min(max(n, 0), math.MaxInt32)
}
