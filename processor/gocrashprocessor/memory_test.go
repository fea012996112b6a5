package gocrashprocessor

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/testing/memstore"
)

func allocatedMiB(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return (after.TotalAlloc - before.TotalAlloc) >> 20
}

// heap returns the bytes that are in use. The second collection empties the pools.
func heap() int64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

func TestManyDumpsInOneRecordCostLinearMemory(t *testing.T) {
	for _, name := range []string{"bytes", "original", "long body"} {
		t.Run(name, func(t *testing.T) {
			var mib []uint64
			for _, n := range []int{400, 1600} {
				text := strings.Repeat(strings.Join(boom, "\n")+"\n", n)
				logs, store := logsOf("shop", text), (*memstore.Store)(nil)
				switch lr := recordsOf(logs).At(0); name {
				case "bytes":
					lr.Body().SetEmptyBytes().FromRaw([]byte(text))
				case "original":
					lr.Attributes().PutStr("log.record.original", text)
					store = memstore.New(nil)
				default:
					lr.Attributes().PutStr("stack", text)
					lr.Body().SetStr(strings.Repeat("x", 9000))
				}
				r := start(t, &downstream{}, store, nil)
				mib = append(mib, allocatedMiB(func() { require.NoError(t, r.ConsumeLogs(context.Background(), logs)) }))
				assert.LessOrEqual(t, len(r.next.ordinary()), 1, "copies of the body")
			}
			assert.Less(t, mib[1], 6*mib[0], "MiB for 4 times the input: %v", mib)
		})
	}
}

func TestRecordsThatOpenDumpsKeepAliveAreCounted(t *testing.T) {
	inBubble(t, func(c *Config) { c.Limits.Memory = 8 << 20 }, func(t *testing.T, r *rig) {
		r.next.answer(func(plog.Logs) error { r.next.got = nil; return nil })
		before := heap()
		text := "web-1  | " + strings.Join(slices.Concat(boom, waiters(2, 6000)), "\nweb-1  | ")
		for i := range 100 {
			r.send(fmt.Sprint(i), strings.Clone(text))
		}
		assert.Less(t, (heap()-before)>>20, int64(16), "MiB; held_bytes says %d MiB", r.heldBytes()>>20)
	})
}

func TestARememberedStartKeepsOnlyItsText(t *testing.T) {
	inBubble(t, func(c *Config) { c.Exits = true }, func(t *testing.T, r *rig) {
		before := heap()
		for i := range 40 {
			logs := logsOf(fmt.Sprint("shop-", i), strings.Repeat("a word. ", 1<<17))
			lr := recordsOf(logs).At(0)
			lr.SetSeverityNumber(plog.SeverityNumberFatal)
			lr.Attributes().PutStr("message", "panic: disk full")
			lr.Attributes().PutStr("request", strings.Repeat("x", 1<<20))
			r.consume(logs)
		}
		pass(30 * time.Second)
		r.next.mu.Lock()
		r.next.got = nil
		r.next.mu.Unlock()
		assert.Less(t, heap()-before, r.heldBytes()+10<<20)
	})
}

func TestPausedDumpsStayWithinTheMemoryLimitAndGoFirst(t *testing.T) {
	const limit = 32 << 20
	inBubble(t, func(c *Config) { c.Limits.Memory, c.MaxStacks = limit, 0 }, func(t *testing.T, r *rig) {
		r.next.answer(func(plog.Logs) error { r.next.got = nil; return nil })
		before := heap()
		for i := range 10_000 {
			r.send(fmt.Sprint(i), strings.Split(strings.Join(boom, "\n"), "\n")...) // as copies
			if i%500 == 499 {
				r.idle()
			}
		}
		assert.LessOrEqual(t, r.heldBytes(), int64(limit/2))
		assert.Less(t, heap()-before, int64(limit/2+limit/8)*5/4, "bytes with the last lines; they are estimates")
		assert.Positive(t, r.count("limits_reached", "paused_dumps"))
		assert.Zero(t, r.count("dumps", "end=limit"), "no open dump has had to give way")

		r.next.refuse(nil)
		r.next.got = nil
		r.send("0", waiters(2, 1)...)
		r.send("9999", waiters(2, 1)...)
		dumps := r.idle()
		require.Len(t, dumps, 1)
		assert.Equal(t, "0", dumps[0].service, "the oldest is forgotten")
		assert.Len(t, r.next.events(schema.EventUpdate), 1, "the newest goes on")
	})
}
