package gocrashconnector

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/connector/connectortest"
	"go.opentelemetry.io/collector/consumer/consumertest"

	"github.com/otel-gocrash/gocrash/connector/gocrashconnector/internal/metadata"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/testing/memstore"
)

var storageID = component.MustNewID("file_storage")

type storageHost struct{ *memstore.Store }

func (h storageHost) GetExtensions() map[component.ID]component.Component {
	return map[component.ID]component.Component{storageID: h.Store}
}

// A run is a rig with storage.
type run struct {
	*rig
	store     *memstore.Store
	configure func(*Config)
}

func startOn(t *testing.T, stored map[string][]byte, configure func(*Config)) run {
	t.Helper()
	store, set := memstore.New(stored), connectortest.NewNopSettings(metadata.Type)
	set.ID = component.NewID(metadata.Type)
	r := newRigOn(t, storageHost{store}, set, func(c *Config) {
		c.Storage = &storageID
		if configure != nil {
			configure(c)
		}
	})
	return run{r, store, configure}
}

func (r run) restart() run {
	require.NoError(r.t, r.Shutdown(r.t.Context()))
	return startOn(r.t, r.store.Values(), r.configure)
}

// kill starts the next run from what is stored now. Nothing more of this one is accepted.
func (r run) kill() run {
	synctest.Wait()
	stored := r.store.Values()
	r.refuse(errBusy)
	_ = r.Shutdown(r.t.Context())
	return startOn(r.t, stored, r.configure)
}

func TestAFirstCountOutlivesARestart(t *testing.T) {
	for name, end := range map[string]func(run) run{"shutdown": run.restart, "kill": run.kill} {
		synctest.Test(t, func(t *testing.T) {
			first := startOn(t, nil, perBug)
			first.send(bugIn("shop", "a", "v1"))
			time.Sleep(time.Second)
			second := end(first)
			time.Sleep(3 * interval)

			for _, metric := range []string{dumps, bugs} {
				before, after := first.samples(metric), second.samples(metric)
				assert.Equal(t, []int64{0}, before.values(), name)
				assert.Equal(t, []int64{0, 1}, slices.Compact(after.values()), name)
				assert.Equal(t, before[0].attributes, after[0].attributes, name)
				assert.Equal(t, before[0].writer, after[0].writer, name)
				assert.Equal(t, before[0].start, after[0].start, name)
			}
			assert.Equal(t, first.samples(lastSeen)[0].value, second.samples(lastSeen)[0].value, name)

			third := end(second)
			time.Sleep(3 * interval)
			assert.Empty(t, third.samples(dumps), "%s: a count that has been shown is not kept", name)
		})
	}
}

func TestADumpThatComesAgainAfterARestartIsNotCounted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := startOn(t, nil, nil)
		dump := crash("shop", raw{schema.ID: "1", schema.Findings: []any{"stuck"}})
		r.send(dump)
		time.Sleep(3 * interval)
		r = r.kill().restart()
		r.send(dump)
		r.send(updateOf(300, "stuck", "pileup"))
		time.Sleep(2 * interval)
		assert.Empty(t, r.samples(dumps))
		assert.Equal(t, map[any]int64{"pileup": 1}, r.samples(findings).latest(attrFinding))
	})
}

// A scraper reads the latest values now and then, and adds up their increases as Prometheus does.
type scraper struct {
	last  map[string]int64
	total int64
}

func (s *scraper) scrape(ss samples) {
	latest := map[string]int64{}
	for _, sample := range ss {
		latest[fmt.Sprint(sample.writer, sample.attributes)] = sample.value
	}
	for key, value := range latest {
		if before, ok := s.last[key]; ok && value >= before {
			s.total += value - before
		} else if ok {
			s.total += value
		}
		s.last[key] = value
	}
}

func TestIncreasesAddUpThroughRestarts(t *testing.T) {
	const crashes, scrapeEvery = 200, 15
	for seed := range uint64(12) {
		temporality := []Temporality{Cumulative, Cumulative, Cumulative, Delta}[seed%4]
		synctest.Test(t, func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			runs := []run{startOn(t, nil, func(c *Config) { c.Temporality, c.MaxSeries = temporality, 3 })}
			prometheus, restartEvery := scraper{last: map[string]int64{}}, []int{3, 40, 200}[seed%3]
			for second, sent, quiet := 0, 0, 0; quiet < 90; second++ {
				time.Sleep(time.Second)
				r := runs[len(runs)-1]
				if second%scrapeEvery == 0 {
					prometheus.scrape(r.samples(dumps))
				}
				switch {
				case sent == crashes:
					quiet++
				case random.IntN(restartEvery) == 0:
					runs = append(runs, []func(run) run{run.restart, run.kill}[random.IntN(2)](r))
				case random.IntN(8) == 0:
					for _, id := range []int{sent, random.IntN(sent + 1)} {
						r.send(crash(fmt.Sprint(id%5), raw{schema.ID: fmt.Sprint(id)}))
					}
					sent++
				}
			}
			if temporality == Delta {
				prometheus.total = 0
				for _, r := range runs {
					prometheus.total += r.samples(dumps).sum()
				}
			}
			assert.EqualValues(t, crashes, prometheus.total, "seed %d, %d runs", seed, len(runs))
		})
	}
}

func TestTheRingIsStoredAcrossItsEnd(t *testing.T) {
	open := func(client *memstore.Store) *store {
		s := &store{table: newTable(createDefaultConfig().(*Config), time.Now()), client: client, head: savedHead{Version: formatVersion}}
		damage, err := s.load(t.Context())
		require.NoError(t, err)
		require.NoError(t, damage)
		return s
	}
	client := memstore.New(nil)
	s := open(client)
	for i := range maxRecentDumps + 300 {
		s.table.recent.add(dumpKey{id: fmt.Sprint(i)})
		if i%7777 == 0 {
			require.NoError(t, s.save(t.Context()))
		}
	}
	require.NoError(t, s.save(t.Context()))
	restored := open(client).table.recent
	assert.True(t, slices.Equal(s.table.recent.ring, restored.ring))
	assert.Equal(t, s.table.recent.added, restored.added)
}

// storedV1 holds the tenant red's dump "shown" of shop, which was sent as 1, and "waiting", which was not.
func storedV1(t *testing.T) map[string][]byte {
	t.Helper()
	data, err := os.ReadFile("testdata/storage-v1.json")
	require.NoError(t, err)
	var file struct {
		JSON   map[string]json.RawMessage
		Base64 map[string][]byte
	}
	require.NoError(t, json.Unmarshal(data, &file))
	for key, value := range file.JSON {
		file.Base64[key] = value
	}
	return file.Base64
}

func byTenant(c *Config) { c.PerBug, c.MetadataKeys = true, []string{"x-tenant"} }

func TestVersion1Opens(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := startOn(t, storedV1(t), byTenant)
		r.sendAs(map[string][]string{"x-tenant": {"red"}}, crash("shop", raw{schema.ID: "waiting"}))
		time.Sleep(2 * interval)

		assert.Zero(t, r.logs.Len())
		got := r.samples(bugs)
		assert.Equal(t, []int64{0, 1}, slices.Compact(got.values()), "a new series counts only what the old one did not show")
		assert.Equal(t, []int64{0, 1}, slices.Compact(r.samples(dumps).values()))
		assert.Equal(t, "nil dereference in main.total", got[0].attributes[schema.BugTitle])
		assert.Equal(t, []string{"red"}, got[0].metadata.Get("x-tenant"))
		assert.Regexp(t, "^node-1/", got[0].writer)

		asDelta := startOn(t, storedV1(t), func(c *Config) { c.Temporality = Delta })
		assert.Equal(t, []int64{1}, asDelta.samples(dumps).values(), "only what was not sent")
		assert.Empty(t, asDelta.samples(bugs))
	})
}

func TestDamageIsNamedAndMended(t *testing.T) {
	for key := range storedV1(t) {
		synctest.Test(t, func(t *testing.T) {
			stored := storedV1(t)
			stored[key] = stored[key][:5]
			r := startOn(t, stored, byTenant)
			assert.Equal(t, 1, r.logs.FilterMessageSnippet("damaged").Len(), key)
			r.send(crash("till", nil))
			r = r.restart()
			time.Sleep(2 * interval)
			assert.EqualValues(t, 1, r.samples(dumps).latest(attrWorkload)["till"], key)
			assert.Zero(t, r.logs.Len(), key)
		})
	}
}

func TestALaterFormatIsLeftAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stored := map[string][]byte{headKey: []byte(`{"version":3}`)}
		r := startOn(t, stored, nil)
		r.send(crash("shop", nil))
		require.NoError(t, r.Shutdown(t.Context()))
		assert.Equal(t, []int64{0, 1}, r.samples(dumps).values())
		assert.Contains(t, r.logs.All()[0].ContextMap()["error"], "version 3")
		assert.Equal(t, stored, r.store.Values())
	})
}

func TestAFailedWriteIsMadeUpFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := startOn(t, nil, nil)
		r.store.Fail(errBusy)
		r.send(crash("shop", raw{schema.ID: "1"}))
		assert.Equal(t, 1, r.logs.FilterMessageSnippet("cannot be written").Len())
		r.store.Fail(nil)
		r = r.restart()
		r.send(crash("shop", raw{schema.ID: "1"}))
		time.Sleep(2 * interval)
		assert.Equal(t, []int64{0, 1}, slices.Compact(r.samples(dumps).values()))

		r.store.Fail(errBusy)
		r.send(crash("shop", nil))
		require.NoError(t, r.Shutdown(t.Context()))
		assert.Equal(t, map[any]int64{"shop": 2}, r.samples(dumps).latest(attrWorkload), "what cannot be stored is sent")
	})
}

func TestStorageMustNameAnExtension(t *testing.T) {
	cfg := load(t, raw{"storage": "file_storage"})
	c, err := createLogsToMetrics(t.Context(), connectortest.NewNopSettings(metadata.Type), cfg, consumertest.NewNop())
	require.NoError(t, err)
	require.ErrorContains(t, c.Start(t.Context(), componenttest.NewNopHost()), `"file_storage" is none`)
	assert.NoError(t, c.Shutdown(t.Context()))
}
