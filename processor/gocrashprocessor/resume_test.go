package gocrashprocessor

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/testing/memstore"
)

func TestAStalledDumpGoesOnUnderItsID(t *testing.T) {
	inBubble(t, nil, func(t *testing.T, r *rig) {
		lines := slices.Concat(boom, waiters(2, 299))
		for piece := range slices.Chunk(lines, 401) {
			r.send("shop", piece...)
			pass(4 * time.Second)
		}
		dumps, updates := r.idle(), r.next.events(schema.EventUpdate)
		require.Len(t, dumps, 1)
		require.Len(t, updates, 2)
		assert.Equal(t, "100", dumps[0].attr(schema.GoroutineCount))
		assert.Equal(t, strings.Join(lines, "\n"), r.next.text(dumps[0]))
		for key, want := range map[string]string{
			schema.ID: dumps[0].attr(schema.ID), schema.GoroutineCount: "300", schema.PartCount: "3", "log.file.name": "app.log",
			schema.Type: "", schema.Fatal: "", schema.Fingerprint: "", schema.BugID: "",
		} {
			assert.Equal(t, want, updates[1].attr(key), key)
		}
		assert.Equal(t, int64(1), r.count("dumps", ""))
		r.assertAllIsLetGo()
	})
}

func TestWhatComesAfterAPause(t *testing.T) {
	for name, c := range map[string]struct {
		timeout, wait time.Duration
		first, then   []string
		want          []string
	}{
		"the stack of a start that has left": {time.Minute, 30 * time.Second, boom[:1], boom[1:], []string{"panic: boom"}},
		"a new crash":                        {time.Minute, 30 * time.Second, boom, boom, []string{"panic: boom", "panic: boom"}},
		"lines that are too late":            {time.Minute, 65 * time.Second, boom, waiters(2, 2), []string{"panic: boom", "stack_dump: "}},
		"lines with resume_timeout 0":        {0, 3 * time.Second, boom, waiters(2, 2), []string{"panic: boom", "stack_dump: "}},
	} {
		inBubble(t, func(config *Config) { config.ResumeTimeout = c.timeout }, func(t *testing.T, r *rig) {
			r.send("shop", c.first...)
			pass(c.wait)
			r.send("shop", c.then...)
			assert.Equal(t, c.want, r.deaths(), name)
			assert.Empty(t, r.next.events(schema.EventUpdate), name)
		})
	}
}

func TestAnotherFilesRetryDoesNotSplitADump(t *testing.T) {
	inBubble(t, nil, func(t *testing.T, r *rig) {
		r.send("shop", boom...)
		r.next.refuse(errBusy)
		require.Error(t, r.ConsumeLogs(t.Context(), logsOf("other", "ordinary")))
		pass(3 * time.Second) // the one sender backs off
		r.next.refuse(nil)
		r.send("other", "ordinary")
		r.send("shop", waiters(2, 5)...)
		pass(time.Minute)
		require.Len(t, r.idle(), 1)
		assert.Equal(t, "6", r.next.final(r.idle()[0]).attr(schema.GoroutineCount))
	})
}

// An interruption returns what the storage holds for the next start.
type interruption func(*rig, *memstore.Store) *memstore.Store

var interruptions = map[string]interruption{
	"a graceful restart": (*rig).stopGracefully,
	"a kill":             (*rig).kill,
	"a stall and a kill": func(r *rig, store *memstore.Store) *memstore.Store {
		r.idle()
		return r.kill(store)
	},
}

func TestADumpOutlivesAnInterruptionAfterEveryLine(t *testing.T) {
	lines := slices.Concat(boom, waiters(2, 2))
	for name, interrupt := range interruptions {
		for _, keepOriginal := range []bool{false, true} {
			t.Run(fmt.Sprint(name, ", keep_original ", keepOriginal), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					next, store := &downstream{}, memstore.New(nil)
					configure := func(c *Config) { c.KeepOriginal = keepOriginal }
					r := start(t, next, store, configure)
					for _, line := range lines {
						r.send("shop", line)
						store = interrupt(r, store)
						r = start(t, next, store, configure)
					}
					require.Equal(t, []string{"panic: boom"}, r.deaths())
					dump, output := next.events(schema.EventDump)[0], next.ordinary()
					assert.Equal(t, "3", next.final(dump).attr(schema.GoroutineCount))
					if !keepOriginal {
						output = append(output, strings.Split(next.text(dump), "\n")...)
					}
					assert.Equal(t, lines, output)

					// A restart alone sends nothing again.
					sent := len(next.got)
					store = interrupt(r, store)
					start(t, next, store, configure).assertAllIsLetGo()
					assert.Len(t, next.got, sent)
					assert.Len(t, store.Values(), 1, "only the count of slots is left")
				})
			})
		}
	}
}

func TestAStartThatCouldNotLeaveBeforeARestartLeavesOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		next, store := &downstream{}, memstore.New(nil)
		r := start(t, next, store, nil)
		r.send("shop", boom[0])
		next.refuse(errBusy)
		store = r.stopGracefully(store)
		next.refuse(nil)
		r = start(t, next, store, nil)
		r.send("shop", boom[2:]...)
		r.assertAllIsLetGo()
		assert.Equal(t, []string{"panic: boom"}, r.deaths())
		assert.Equal(t, boom[:1], next.ordinary())
	})
}

// zapPanic is what zap's Panic writes before the runtime prints boom.
var zapPanic = `{"level":"panic","ts":1,"msg":"boom","stacktrace":` + strconv.Quote("main.main\n\t/src/main.go:9") + `}`

func TestADeathOnBothChannelsCountsOnce(t *testing.T) {
	for name, interrupt := range interruptions {
		synctest.Test(t, func(t *testing.T) {
			next, store := &downstream{}, memstore.New(nil)
			r := start(t, next, store, nil)
			r.consume(on("stdout", logsOf("shop", zapPanic)))
			r.consume(on("stderr", logsOf("shop", slices.Concat(boom, waiters(2, 1))...)))
			r = start(t, next, interrupt(r, store), nil)
			r.consume(on("stderr", logsOf("shop", waiters(3, 1)...)))
			require.Equal(t, []string{"panic: boom"}, r.deaths(), name)
			assert.Equal(t, "3", next.final(next.events(schema.EventDump)[0]).attr(schema.GoroutineCount), name)
		})
	}
}

func TestALineOfTheOtherChannelIsNoFrame(t *testing.T) {
	inBubble(t, nil, func(t *testing.T, r *rig) {
		for _, line := range boom {
			r.consume(on("stderr", logsOf("shop", line)))
			r.consume(on("stdout", logsOf("shop", "main.printed()")))
		}
		require.Equal(t, []string{"panic: boom"}, r.deaths())
		assert.Equal(t, strings.Join(boom, "\n"), r.next.events(schema.EventDump)[0].Body().Str())
		assert.Len(t, r.next.ordinary(), len(boom))
	})
}
