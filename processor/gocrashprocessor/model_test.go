package gocrashprocessor

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/journal/memstore"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
)

var modelSeeds = flag.Uint64("seeds", 24, "how many seeds each random test tries")

// A source is one service in the model test. Each of its lines that says something is unique.
type source struct {
	name    string
	lines   []string
	sent    int
	crashes map[string]int // the goroutines of each, by its message
	rng     *rand.Rand
}

func newSource(name string, seed uint64) *source {
	s := &source{name: name, crashes: map[string]int{}, rng: rand.New(rand.NewPCG(seed, uint64(name[0])))}
	for i := range 12 {
		label := fmt.Sprintf("%s-%d", name, i)
		s.lines = append(s.lines, "level=info msg="+label)
		switch s.rng.IntN(4) {
		case 2:
			s.lines = append(s.lines, "panic: no stack follows "+label)
		case 0:
			s.lines = append(s.lines, "a worker panicked in "+label)
		case 1:
			s.crashes[label] = 1 + s.rng.IntN(80)
			crash := slices.Concat([]string{"panic: " + label}, boom[1:], waiters(2, s.crashes[label]-1))
			at := len(boom) + s.rng.IntN(len(crash)-len(boom)+1)
			s.lines = slices.Concat(s.lines, crash[:at], []string{"level=info msg=inside-" + label}, crash[at:])
		}
	}
	return s
}

// sendSome sends a few batches, each again and again until it is accepted. It often stalls for longer than the idle timeout.
func (s *source) sendSome(r *rig) {
	for range 4 {
		batch := s.lines[s.sent:min(len(s.lines), s.sent+1+s.rng.IntN(1+s.rng.IntN(60)))]
		for logs := logsOf(s.name, batch...); r.ConsumeLogs(asTenant(s.name), logs) != nil; {
			time.Sleep(time.Duration(s.rng.IntN(5000)) * time.Millisecond)
		}
		s.sent += len(batch)
		time.Sleep(time.Duration(s.rng.IntN(4000)) * time.Millisecond)
	}
}

// TestModel has concurrent senders that stall, a consumer that refuses at random, kills and graceful restarts.
func TestModel(t *testing.T) {
	for seed := range *modelSeeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { synctest.Test(t, func(t *testing.T) { runModel(t, seed) }) })
	}
}

func runModel(t *testing.T, seed uint64) {
	var mu sync.Mutex
	rng := rand.New(rand.NewPCG(seed, 0))
	flaky := func(plog.Logs) error {
		mu.Lock()
		defer mu.Unlock()
		if rng.IntN(4) == 0 {
			return errBusy
		}
		return nil
	}
	// Senders wait for each other between rounds, at times for longer than the default pause.
	configure := func(c *Config) { smallParts(c); c.ResumeTimeout = 5 * time.Minute }
	sources := []*source{newSource("a", seed), newSource("b", seed), newSource("c", seed), newSource("d", seed)}
	next, store := &downstream{}, memstore.New(nil)
	r := start(t, next, store, configure)
	for round := 0; slices.ContainsFunc(sources, func(s *source) bool { return s.sent < len(s.lines) }); round++ {
		next.answer(flaky)
		var senders sync.WaitGroup
		for _, s := range sources {
			senders.Go(func() { s.sendSome(r) })
		}
		senders.Wait()
		switch (uint64(round) + seed) % 3 {
		case 0:
			store = r.kill(store)
			r = start(t, next, store, configure)
		case 1:
			store = r.stopGracefully(store)
			r = start(t, next, store, configure)
		}
	}
	next.refuse(nil)
	r.assertAllIsLetGo()

	for _, s := range sources {
		checkSource(t, s, next)
	}
	assert.Len(t, store.Values(), 1, "only the count of slots is left")
}

func checkSource(t *testing.T, s *source, next *downstream) {
	var output []string
	ids := map[string]string{}
	for _, dump := range next.events(schema.EventDump) {
		if message := dump.attr(schema.ExceptionMessage); dump.service == s.name {
			require.Contains(t, s.crashes, message)
			require.NotContains(t, ids, message, "a crash is counted once")
			require.Equal(t, s.name, dump.tenant)
			require.Equal(t, "panic", dump.attr(schema.Type))
			require.Equal(t, strconv.Itoa(s.crashes[message]), next.final(dump).attr(schema.GoroutineCount), message)
			ids[message] = dump.attr(schema.ID)
			output = append(output, strings.Split(next.text(dump), "\n")...)
		}
	}
	require.Len(t, ids, len(s.crashes))
	for _, r := range next.events("") {
		if r.service == s.name {
			output = append(output, r.Body().Str())
		}
	}
	slices.Sort(output)
	require.Equal(t, slices.Sorted(slices.Values(s.lines)), output, "every line leaves once")
}

// After a kill, a receiver reads again from its last checkpoint, and the last delivery may not be in the journal yet.
// Dumps may then be mixed up, but every accepted line must leave as often as it came.
func TestLinesThatAreReadAgainLoseNothing(t *testing.T) {
	for seed := range *modelSeeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { synctest.Test(t, func(t *testing.T) { runRereads(t, seed) }) })
	}
}

func runRereads(t *testing.T, seed uint64) {
	rng := rand.New(rand.NewPCG(seed, 1))
	lines := collectortest.Journald(newSource("a", seed).lines)
	next, store := &downstream{}, memstore.New(nil)
	r := start(t, next, store, smallParts)
	missing := map[string]int{}
	for at := 0; at < len(lines); {
		batch := lines[at:min(len(lines), at+1+rng.IntN(100))]
		r.send("a", batch...)
		for _, line := range batch {
			missing[line]++
		}
		at += len(batch)
		switch rng.IntN(6) {
		case 0:
			r.idle()
			continue
		case 1:
			store = r.kill(store)
		case 2:
			unmarked := memstore.New(store.Values())
			r.idle()
			r.kill(store)
			store = unmarked
		default:
			continue
		}
		r = start(t, next, store, smallParts)
		at -= rng.IntN(min(at, 100))
	}
	r.assertAllIsLetGo()

	output := next.ordinary()
	last := map[string]delivery{}
	for _, dump := range next.events(schema.EventDump) {
		last[dump.attr(schema.ID)] = dump
	}
	for _, dump := range last {
		output = append(output, strings.Split(next.text(dump), "\n")...)
	}
	for _, line := range output {
		missing[line]--
	}
	maps.DeleteFunc(missing, func(_ string, count int) bool { return count <= 0 })
	assert.Empty(t, missing)
}
