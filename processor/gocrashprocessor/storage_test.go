package gocrashprocessor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/client"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/testing/memstore"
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

// stopGracefully shuts the processor down in good order, and returns what its storage then holds.
func (r *rig) stopGracefully(store *memstore.Store) *memstore.Store {
	require.NoError(r.t, r.Shutdown(r.t.Context()))
	return memstore.New(store.Values())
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
		require.NotEmpty(t, next.events(schema.EventText))

		store = r.kill(store)
		pass(time.Hour)
		r = start(t, next, store, smallParts)
		pass(time.Second)
		require.NoError(t, r.ConsumeLogs(asTenant("a"), logsOf("shop", lines[402:]...)))
		dumps := r.idle()
		require.Len(t, dumps, 1)
		assert.Equal(t, strings.Join(lines, "\n"), next.text(dumps[0]))
		assert.Equal(t, fmt.Sprint(len(next.events(schema.EventText))+1), dumps[0].attr(schema.PartCount), "delivered parts are not sent again")
		assert.Equal(t, "201", dumps[0].attr(schema.GoroutineCount))
		assert.Equal(t, "a", dumps[0].tenant)
		assert.Equal(t, []string{"panic: perhaps"}, next.ordinary())
		r.assertAllIsLetGo()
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
			assert.Equal(t, "3", dumps[0].attr(schema.GoroutineCount), name)
		})
	}
}

// The fixture is what a kill left of version 1. It is never made again: every later release must resume it.
func TestALineBehindAFalseStartStillEndsItAfterARestart(t *testing.T) {
	for name, interrupt := range interruptions {
		synctest.Test(t, func(t *testing.T) {
			next, store := &downstream{}, memstore.New(nil)
			r := start(t, next, store, nil)
			r.send("shop", "panic: no stack follows")
			r.idle()
			r.send("shop", "level=info msg=serving")
			r = start(t, next, interrupt(r, store), nil)
			r.send("shop", slices.Concat([]string{"panic: real"}, boom[1:])...)
			assert.Equal(t, []string{"panic: real"}, r.deaths(), name)
		})
	}
}

func TestVersion1IsResumed(t *testing.T) {
	data, err := os.ReadFile("testdata/journal-v1.json")
	require.NoError(t, err)
	var values map[string][]byte
	require.NoError(t, json.Unmarshal(data, &values))
	synctest.Test(t, func(t *testing.T) {
		r := start(t, &downstream{}, memstore.New(values), smallParts)
		dumps := r.idle()
		require.Len(t, dumps, 1)
		assert.Equal(t, "stored-id", dumps[0].attr(schema.ID))
		assert.Equal(t, "a", dumps[0].tenant)
		assert.Equal(t, "41", dumps[0].attr(schema.GoroutineCount))
		assert.True(t, strings.HasPrefix(dumps[0].Body().Str(), "panic: boom\n"))
		parts := r.next.events(schema.EventText)
		require.Len(t, parts, 1, "part 2 had been delivered")
		assert.Equal(t, "3", parts[0].attr(schema.Part))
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
