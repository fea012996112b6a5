package gocrashprocessor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/client"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/journal/memstore"
	"github.com/otel-gocrash/gocrash/internal/record"
)

// kill stops the processor so that nothing more leaves it, and returns what its storage then holds.
func (r *rig) kill(store *memstore.Store) *memstore.Store {
	r.next.refuse(errBusy)
	synctest.Wait()
	left := memstore.New(store.Values())
	require.NoError(r.t, r.Shutdown(r.t.Context()))
	r.next.refuse(nil)
	return left
}

func smallParts(c *Config) { c.MaxRecordSize, c.MetadataKeys = 1024, []string{"tenant"} }

func asTenant(name string) context.Context {
	return client.NewContext(context.Background(), client.Info{Metadata: client.NewMetadata(map[string][]string{"tenant": {name}})})
}

func TestADumpGoesOnAfterAKill(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		next, store := &downstream{}, memstore.New(nil)
		lines := slices.Concat(boom, waiters(2, 200))
		r := start(t, next, store, smallParts)
		require.NoError(t, r.ConsumeLogs(asTenant("a"), logsOf("shop", lines[:402]...)))
		r.send("other", "panic: perhaps")
		require.NotEmpty(t, next.events(record.EventText))

		store = r.kill(store)
		pass(time.Hour)
		r = start(t, next, store, smallParts)
		pass(time.Second)
		require.NoError(t, r.ConsumeLogs(asTenant("a"), logsOf("shop", lines[402:]...)))
		dumps := r.idle()
		require.Len(t, dumps, 1)
		assert.Equal(t, strings.Join(lines, "\n"), next.text(dumps[0]))
		assert.Equal(t, fmt.Sprint(len(next.events(record.EventText))+1), dumps[0].attr(record.PartCount), "delivered parts are not sent again")
		assert.Equal(t, "201", dumps[0].attr(record.GoroutineCount))
		assert.Equal(t, "a", dumps[0].tenant)
		assert.Equal(t, []string{"panic: perhaps"}, next.ordinary())
		assert.Len(t, store.Values(), 1, "only the count of slots is left")
	})
}

func TestADumpFindsItsStreamAgainAfterAKill(t *testing.T) {
	for name, wrap := range map[string]func(line string) sample{
		"journald": func(line string) sample {
			return sample{fields{"MESSAGE": line, "_PID": "7", "_SYSTEMD_UNIT": "shop.service"}, nil}
		},
		"syslog": func(line string) sample { return sample{line, fields{"hostname": "web-1", "proc_id": 7}} },
		"a pod": func(line string) sample {
			return sample{line, fields{"log.file.path": "/0.log", "log.iostream": "stderr"}}
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			var samples []sample
			for _, line := range slices.Concat(boom, waiters(2, 2)) {
				samples = append(samples, wrap(line))
			}
			next, store := &downstream{}, memstore.New(nil)
			r := start(t, next, store, nil)
			r.consume(logsOfSamples(t, samples[:len(boom)]...))
			r = start(t, next, r.kill(store), nil)
			r.consume(logsOfSamples(t, samples[len(boom):]...))
			dumps := r.idle()
			require.Len(t, dumps, 1, name)
			assert.Equal(t, "3", dumps[0].attr(record.GoroutineCount), name)
		})
	}
}

// The fixture is what a kill left of version 1. It is never made again: every later release must resume it.
func TestVersion1IsResumed(t *testing.T) {
	data, err := os.ReadFile("testdata/journal-v1.json")
	require.NoError(t, err)
	var values map[string][]byte
	require.NoError(t, json.Unmarshal(data, &values))
	synctest.Test(t, func(t *testing.T) {
		r := start(t, &downstream{}, memstore.New(values), smallParts)
		dumps := r.idle()
		require.Len(t, dumps, 1)
		assert.Equal(t, "stored-id", dumps[0].attr(record.ID))
		assert.Equal(t, "a", dumps[0].tenant)
		assert.Equal(t, "41", dumps[0].attr(record.GoroutineCount))
		assert.True(t, strings.HasPrefix(dumps[0].Body().Str(), "panic: boom\n"))
		parts := r.next.events(record.EventText)
		require.Len(t, parts, 1, "part 2 had been delivered")
		assert.Equal(t, "3", parts[0].attr(record.Part))
		assert.Equal(t, []string{"panic: perhaps"}, r.next.ordinary())
	})
}

func TestOrdinaryTrafficNeverTouchesStorage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := memstore.New(nil)
		r := start(t, &downstream{}, store, nil)
		r.send("shop", boom...)
		before := store.Calls()
		r.send("shop", "level=info msg=ordinary")
		r.send("other", "one", "panic recovered: 0", "two", "3", "4", "5", "6", "7", "8", "9", "10")
		pass(time.Second)
		assert.Equal(t, before, store.Calls())
	})
}

func TestAFullDiskCostsNothingButSafety(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := memstore.New(nil)
		r := start(t, &downstream{}, store, nil)
		store.Fail(errors.New("no space left on device"))
		r.send("shop", boom...)
		assert.Len(t, r.idle(), 1)
		assert.Equal(t, int64(1), r.count("storage_errors", ""))
	})
}

func TestUnreadableStateIsSetAside(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := memstore.New(nil)
		r := start(t, &downstream{}, store, nil)
		r.send("shop", boom...)
		r.send("other", boom...)
		values := r.kill(store).Values()
		values["0/head"] = []byte("garbage")

		r = start(t, &downstream{}, memstore.New(values), nil)
		assert.Len(t, r.idle(), 1)
		assert.Equal(t, 1, r.logs.FilterMessageSnippet("set aside").Len())
	})
}

func TestAJournalCutAtItsLimitLosesOnlyWhatItLacks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		next, store := &downstream{}, memstore.New(nil)
		small := func(c *Config) { c.Limits.Journal = 1 << 20 }
		r := start(t, next, store, small)
		r.send("shop", boom...)
		for i := range 20 {
			r.send("shop", waiters(2+i*1000, 1000)...)
		}
		assert.Equal(t, int64(1), r.count("limits_reached", "journal"))

		r = start(t, next, r.kill(store), small)
		r.send("shop", waiters(99_999, 1)...)
		dumps := r.idle()
		require.Len(t, dumps, 1)
		assert.True(t, strings.HasPrefix(next.text(dumps[0]), "panic: boom\n"))
		assert.Contains(t, next.text(dumps[0]), "goroutine 99999 [")
	})
}

// A source is one service in the model test. Each of its lines that says something is unique.
type source struct {
	name    string
	lines   []string
	sent    int
	crashes []string // their messages
	rng     *rand.Rand
}

func newSource(name string, seed uint64) *source {
	s := &source{name: name, rng: rand.New(rand.NewPCG(seed, uint64(name[0])))}
	for i := range 12 {
		label := fmt.Sprintf("%s-%d", name, i)
		s.lines = append(s.lines, "level=info msg="+label)
		switch s.rng.IntN(3) {
		case 0:
			s.lines = append(s.lines, "a worker panicked in "+label)
		case 1:
			crash := slices.Concat([]string{"panic: " + label}, boom[1:], waiters(2, s.rng.IntN(80)))
			s.crashes = append(s.crashes, label)
			at := len(boom) + s.rng.IntN(len(crash)-len(boom)+1)
			s.lines = slices.Concat(s.lines, crash[:at], []string{"level=info msg=inside-" + label}, crash[at:])
		}
	}
	return s
}

// sendSome sends a few batches, each again and again until it is accepted.
func (s *source) sendSome(r *rig) {
	for range 4 {
		batch := s.lines[s.sent:min(len(s.lines), s.sent+1+s.rng.IntN(40))]
		for logs := logsOf(s.name, batch...); r.ConsumeLogs(asTenant(s.name), logs) != nil; {
			time.Sleep(time.Duration(s.rng.IntN(5000)) * time.Millisecond)
		}
		s.sent += len(batch)
		time.Sleep(time.Duration(s.rng.IntN(100)) * time.Millisecond)
	}
}

// TestModel has concurrent senders, a consumer that refuses at random, and kills.
func TestModel(t *testing.T) {
	for seed := range uint64(40) {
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
	// Senders wait for each other between rounds, for longer than the default timeout.
	configure := func(c *Config) { smallParts(c); c.IdleTimeout, c.Limits.DumpDuration = 5*time.Minute, 24*time.Hour }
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
		if (uint64(round)+seed)%2 == 0 {
			store = r.kill(store)
			r = start(t, next, store, configure)
		}
	}
	next.refuse(nil)
	r.idle()

	for _, s := range sources {
		checkSource(t, s, next)
	}
	assert.Len(t, store.Values(), 1, "only the count of slots is left")
	assert.Zero(t, r.heldBytes())
}

func checkSource(t *testing.T, s *source, next *downstream) {
	var output []string
	ids := map[string]string{}
	for _, dump := range next.events(record.EventDump) {
		if message := dump.attr(record.ExceptionMessage); dump.service == s.name {
			require.Contains(t, s.crashes, message)
			require.NotContains(t, ids, message, "a crash is counted once")
			require.Equal(t, s.name, dump.tenant)
			ids[message] = dump.attr(record.ID)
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

func TestSlotsThatCouldNotBeReadAreNotUsed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		next, store := &downstream{}, memstore.New(nil)
		r := start(t, next, store, smallParts)
		require.NoError(t, r.ConsumeLogs(asTenant("a"), logsOf("a", boom...)))
		require.NoError(t, r.ConsumeLogs(asTenant("a"), logsOf("a", "", "goroutine 2 [select]:", "main.secretOfA()", "\t/a.go:1 +0x1")))
		store = r.kill(store)
		store.Fail(errBusy)
		r = start(t, next, store, smallParts)
		store.Fail(nil)
		require.NoError(t, r.ConsumeLogs(asTenant("b"), logsOf("b", boom...)))
		store = memstore.New(store.Values())
		r.idle()
		next.got = nil
		r = start(t, next, store, smallParts)
		dumps := r.idle()
		require.Len(t, dumps, 1)
		assert.Equal(t, "a", dumps[0].tenant)
		assert.Contains(t, next.text(dumps[0]), "secretOfA")
	})
}
