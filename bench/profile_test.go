package main

import (
	"testing"

	"github.com/google/pprof/profile"
)

func TestShareLeavesOutTheNextConsumer(t *testing.T) {
	const ours, next, receiver = ourModule + "processor.(*p).ConsumeLogs", "otel/consumer.Func.ConsumeLogs", "stanza.emit"
	var p profile.Profile
	for samples, stack := range map[int64][]string{
		1: {ours, receiver},
		2: {"runtime.mallocgc", ours, next, receiver},
		4: {"nop.export", next, ours, receiver},
		8: {"runtime.gcBgMarkWorker"},
	} {
		inlined := &profile.Location{}
		for _, name := range stack {
			inlined.Line = append(inlined.Line, profile.Line{Function: &profile.Function{Name: name}})
		}
		p.Sample = append(p.Sample, &profile.Sample{Value: []int64{samples}, Location: []*profile.Location{inlined}})
	}
	if got, want := shareOf(&p), (share{ours: 3, all: 15}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
