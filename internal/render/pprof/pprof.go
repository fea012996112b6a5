// Package pprof writes dumps as a goroutine profile.
package pprof

import (
	"cmp"
	"encoding/binary"

	"github.com/google/pprof/profile"

	"github.com/otel-gocrash/gocrash/internal/render"
	"github.com/otel-gocrash/gocrash/parser"
)

// noStack stands in for the frames of goroutines that have none, so that the total stays exact.
var noStack = []parser.Frame{{Function: "(stack unavailable)"}}

// Format adds every dump's goroutines to one profile.
type Format struct {
	render.Output
	warn func(format string, args ...any)

	profile   profile.Profile
	locations map[parser.Frame]*profile.Location
	samples   map[sampleKey]*profile.Sample
	dumps     int
}

// A sampleKey holds a sample's labels and its locations' ids.
type sampleKey struct{ fingerprint, dump, state, creator, stack string }

// New returns a format with an empty profile.
func New(o render.Output, warn func(string, ...any)) *Format {
	unit := &profile.ValueType{Type: "goroutine", Unit: "count"} // as in runtime/pprof, so that the two compare
	return &Format{
		Output: o, warn: warn,
		profile: profile.Profile{
			SampleType: []*profile.ValueType{unit}, PeriodType: unit, Period: 1,
			// Without this, pprof looks for a binary to read names from.
			Mapping: []*profile.Mapping{{ID: 1, HasFunctions: true, HasFilenames: true, HasLineNumbers: true}},
		},
		locations: map[parser.Frame]*profile.Location{},
		samples:   map[sampleKey]*profile.Sample{},
	}
}

// Count adds a dump's goroutines. One that is only shown may yet go on.
func (f *Format) Count(c *render.Incident) {
	if c.Dump.Count == 0 {
		return
	}
	f.dumps++
	labels := sampleKey{fingerprint: c.Fingerprint}
	if c.Dump.Count > 1 { // a flood of recovered panics folds into one sample
		labels.dump = c.Seen().Position()
	}
	rest := c.Dump.Count
	for _, g := range c.Dump.Groups {
		key := labels
		key.state, key.creator = g.State, g.Creator.Function
		f.sample(key, g.Frames, g.Count)
		rest -= g.Count
	}
	f.sample(labels, nil, rest)
}

func (f *Format) sample(key sampleKey, frames []parser.Frame, n int) {
	if n <= 0 {
		return
	}
	if len(frames) == 0 {
		frames = noStack
	}
	locations := make([]*profile.Location, len(frames))
	var ids []byte
	for i, frame := range frames {
		locations[i] = f.location(frame)
		ids = binary.AppendUvarint(ids, locations[i].ID)
	}
	key.stack = string(ids)

	sample := f.samples[key]
	if sample == nil {
		sample = &profile.Sample{Location: locations, Value: []int64{0}, Label: map[string][]string{}}
		for name, value := range map[string]string{
			"fingerprint": key.fingerprint, "dump": key.dump, "state": key.state, "creator": key.creator,
		} {
			if value != "" {
				sample.Label[name] = []string{render.Visible(value)}
			}
		}
		f.samples[key], f.profile.Sample = sample, append(f.profile.Sample, sample)
	}
	sample.Value[0] += int64(n)
}

// location gives each line a function of its own, which [profile.Profile.Compact] later shares.
func (f *Format) location(frame parser.Frame) *profile.Location {
	if f.locations[frame] == nil {
		id := uint64(len(f.locations) + 1)
		// pprof prints names as they are.
		function := &profile.Function{ID: id, Name: render.Visible(cmp.Or(frame.Function, frame.File)), Filename: render.Visible(frame.File)}
		f.locations[frame] = &profile.Location{ID: id, Mapping: f.profile.Mapping[0], Line: []profile.Line{{Function: function, Line: int64(frame.Line)}}}
	}
	return f.locations[frame]
}

// Finish writes the profile.
func (f *Format) Finish(run *render.Run) error {
	switch {
	case f.dumps == 0 && run.AnyRead:
		f.warn("no goroutines found: the profile is empty")
	case f.dumps > 1:
		f.warn("the profile adds up %d dumps: list them with go tool pprof -tags, and pick with -tagfocus", f.dumps)
	}
	return f.profile.Compact().Write(f.Out)
}
