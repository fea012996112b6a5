package gocrashprocessor

import (
	"cmp"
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
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
	"github.com/otel-gocrash/gocrash/internal/testing/memstore"
)

var modelSeeds = flag.Uint64("seeds", 24, "how many seeds each random test tries")

// A source is one service in the model test. Each of its lines that says something is unique.
type source struct {
	name    string
	lines   []string
	sent    int
	crashes map[string]int // the goroutines of each, by its message
	rng     *rand.Rand

	// A container's lines say where each of its runs begins.
	starts []int
	exits  []string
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

// newContainer returns a source whose runs each log, and then panic, log a fatal record, complain or end in silence.
func newContainer(name string, seed uint64) *source {
	s := &source{name: name, crashes: map[string]int{}, rng: rand.New(rand.NewPCG(seed, uint64(name[0])))}
	const lastRun = 11
	for i := range lastRun + 1 {
		label := fmt.Sprintf("%s-%d", name, i)
		s.starts = append(s.starts, len(s.lines))
		s.lines = append(s.lines, fmt.Sprintf("level=info msg=%s version=v1.%d", label, i), "level=info msg=serving-"+label)
		switch way := s.rng.IntN(4); {
		case i == lastRun:
		case way == 0:
			s.crashes[label] = 1 + s.rng.IntN(20)
			s.lines = slices.Concat(s.lines, []string{"panic: " + label}, boom[1:], waiters(2, s.crashes[label]-1))
		case way == 1:
			s.lines, s.exits = append(s.lines, `time="2026-03-14T09:00:00Z" level=fatal msg=`+label), append(s.exits, fmt.Sprintf("log_fatal v1.%d", i))
		case way == 2:
			s.lines, s.exits = append(s.lines, "cannot reach "+label), append(s.exits, fmt.Sprintf("exit v1.%d", i))
		default:
			s.exits = append(s.exits, fmt.Sprintf("exit v1.%d", i))
		}
	}
	return s
}

// nextBatch returns some lines, all of one run.
func (s *source) nextBatch() plog.Logs {
	end := min(len(s.lines), s.sent+1+s.rng.IntN(1+s.rng.IntN(60)))
	if len(s.starts) == 0 || s.sent == end {
		return logsOf(s.name, s.lines[s.sent:end]...)
	}
	next, _ := slices.BinarySearch(s.starts, s.sent+1)
	if next < len(s.starts) {
		end = min(end, s.starts[next])
	}
	logs := runOf(s.name, next-1, s.lines[s.sent:end]...)
	logs.ResourceLogs().At(0).Resource().Attributes().PutStr("service.name", s.name)
	return logs
}

// sendSome sends a few batches, each again and again until it is accepted. It often stalls for longer than the idle timeout.
func (s *source) sendSome(r *rig) {
	for range 4 {
		logs := s.nextBatch()
		count := logs.LogRecordCount()
		for r.ConsumeLogs(asTenant(s.name), logs) != nil {
			time.Sleep(time.Duration(s.rng.IntN(5000)) * time.Millisecond)
		}
		s.sent += count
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
	configure := func(c *Config) { smallParts(c); shipped(c); c.ResumeTimeout = 5 * time.Minute }
	sources := []*source{newSource("a", seed), newSource("b", seed), newContainer("c", seed), newContainer("d", seed)}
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
	assert.Len(t, store.Values(), 3, "only the count of slots and the containers' last runs are left")
}

func checkSource(t *testing.T, s *source, next *downstream) {
	var output []string
	ids, exits := map[string]string{}, []string{}
	for _, dump := range next.events(schema.EventDump) {
		message := dump.attr(schema.ExceptionMessage)
		if dump.service == s.name && dump.attr(schema.GoroutineCount) == "0" {
			exits = append(exits, dump.attr(schema.Type)+" "+dump.attr(schema.Release))
		} else if dump.service == s.name {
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
	require.ElementsMatch(t, s.exits, exits, "each run dies once, and keeps its release")
	for _, r := range next.events("") {
		if r.service == s.name {
			output = append(output, r.Body().Str())
		}
	}
	slices.Sort(output)
	require.Equal(t, slices.Sorted(slices.Values(s.lines)), output, "every line leaves once")
}

// After a kill, a receiver reads again from its last checkpoint, and the last delivery may not be in the journal yet.
// Every accepted line must leave as often as it came, and each death must have one id.
func TestLinesThatAreReadAgainLoseNothing(t *testing.T) {
	for seed := range *modelSeeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { synctest.Test(t, func(t *testing.T) { runRereads(t, seed) }) })
	}
}

func runRereads(t *testing.T, seed uint64) {
	rng := rand.New(rand.NewPCG(seed, 1))
	source := newSource("a", seed)
	for i := range 3 {
		source.lines = append(source.lines, fmt.Sprintf("level=fatal msg=a-%d", 20+i), "starting")
	}
	// A line is known by its offset, by its record's time, or by the time in its prefix.
	lines := source.lines
	send := func(r *rig, from, to int) {
		logs := logsOf("a", lines[from:to]...)
		for i, lr := range recordsOf(logs).All() {
			switch seed % 3 {
			case 0:
				lr.Attributes().PutInt(offsetKey, int64(100*(from+i)))
			case 1:
				lr.SetTimestamp(at(1e9) + pcommon.Timestamp(1+from+i))
			}
		}
		r.consume(logs)
	}
	if seed%3 == 2 {
		lines = strings.Split(strings.ReplaceAll(strings.Join(collectortest.Journald(lines), "\n"), "[1479]", ""), "\n")
	}
	configure := func(c *Config) { smallParts(c); shipped(c) }
	next, store := &downstream{}, memstore.New(nil)
	r := start(t, next, store, configure)
	missing := map[string]int{}
	for at := 0; at < len(lines); {
		batch := lines[at:min(len(lines), at+1+rng.IntN(100))]
		send(r, at, at+len(batch))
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
			var unmarked *memstore.Store // as it was when the last batch was accepted
			next.answer(func(plog.Logs) error {
				if unmarked != nil {
					return errBusy
				}
				unmarked = memstore.New(store.Values())
				return nil
			})
			r.idle()
			store = cmp.Or(unmarked, r.kill(store))
		default:
			continue
		}
		r = start(t, next, store, configure)
		at -= rng.IntN(min(at, 100))
	}
	r.assertAllIsLetGo()

	output := next.ordinary()
	last := map[string]delivery{}
	for _, dump := range next.events(schema.EventDump) {
		last[dump.attr(schema.ID)] = dump
	}
	goroutines := map[string]int{}
	for _, dump := range last {
		output = append(output, strings.Split(next.text(dump), "\n")...)
		goroutines[dump.attr(schema.ExceptionMessage)], _ = strconv.Atoi(next.final(dump).attr(schema.GoroutineCount))
	}
	maps.Copy(source.crashes, map[string]int{"a-20": 0, "a-21": 0, "a-22": 0})
	assert.Equal(t, source.crashes, goroutines)
	assert.Equal(t, len(source.crashes), len(last), "ids") //nolint:testifylint // the records would fill the screen
	for _, line := range output {
		missing[line]--
	}
	maps.DeleteFunc(missing, func(_ string, count int) bool { return count <= 0 })
	assert.Empty(t, missing)
}
