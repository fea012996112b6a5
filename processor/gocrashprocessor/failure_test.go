package gocrashprocessor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/consumer/consumererror"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/schema"
)

var errBusy = errors.New("busy")

func TestARefusedBatchChangesNothing(t *testing.T) {
	inBubble(t, nil, func(t *testing.T, r *rig) {
		r.send("shop", boom...)
		lines := slices.Concat(waiters(2, 2), []string{"level=info msg=ordinary"})
		logs := logsOf("shop", lines...)
		r.next.answer(func(given plog.Logs) error {
			recordsOf(given).At(0).Body().SetStr("changed downstream")
			return consumererror.NewLogs(errBusy, given)
		})
		err := r.ConsumeLogs(t.Context(), logs)
		require.ErrorIs(t, err, errBusy)
		assert.Equal(t, logsOf("shop", lines...), logs)
		var partial consumererror.Logs
		require.ErrorAs(t, err, &partial)
		assert.Equal(t, logs, partial.Data(), "all of it must come again")

		r.next.refuse(nil)
		pass(30 * time.Second) // the sender backs off for far longer than the idle timeout
		require.NoError(t, r.ConsumeLogs(t.Context(), logs))
		dumps := r.idle()
		require.Len(t, dumps, 1)
		assert.Equal(t, "3", dumps[0].attr(schema.GoroutineCount))
		assert.Equal(t, []string{"level=info msg=ordinary"}, r.next.ordinary())
	})
}

func TestAPermanentErrorKeepsTheDump(t *testing.T) {
	inBubble(t, nil, func(t *testing.T, r *rig) {
		r.next.refuse(consumererror.NewPermanent(errBusy))
		require.True(t, consumererror.IsPermanent(r.ConsumeLogs(t.Context(), logsOf("shop", append([]string{"ordinary"}, boom...)...))))
		r.next.refuse(nil)
		require.Len(t, r.idle(), 1)

		r.send("shop", boom...)
		r.next.refuse(consumererror.NewPermanent(errBusy))
		require.Len(t, r.idle(), 1)
		assert.Equal(t, int64(1), r.count("failed_emissions", "permanent=true"))
		assert.Equal(t, 1, r.logs.FilterMessageSnippet("they are lost").Len())
		r.assertAllIsLetGo()
	})
}

func TestAFailedEmissionIsRetriedWithBackOff(t *testing.T) {
	inBubble(t, nil, func(t *testing.T, r *rig) {
		r.send("shop", boom...)
		r.next.refuse(errBusy)
		pass(time.Minute)
		assert.InDelta(t, 17, r.count("failed_emissions", "permanent=false"), 2)
		r.next.refuse(nil)
		pass(maxBackoff)
		assert.Len(t, r.next.events(schema.EventDump), 1)
	})
}

func TestAFullOutboxRefusesInput(t *testing.T) {
	inBubble(t, func(c *Config) { c.Limits.Memory = 16 << 20 }, func(t *testing.T, r *rig) {
		r.send("shop", boom...)
		r.next.refuse(errBusy)
		sent := slices.Clone(boom)
		var err error
		for id := 2; err == nil; id += 1000 {
			lines := waiters(id, 1000)
			if err = r.ConsumeLogs(t.Context(), logsOf("shop", lines...)); err == nil {
				sent = append(sent, lines...)
			}
		}
		require.ErrorIs(t, err, errOutboxFull)
		assert.Less(t, r.heldBytes(), int64(9<<20))
		assert.Equal(t, int64(1), r.count("limits_reached", "outbox"))

		r.next.refuse(nil)
		require.NoError(t, r.Shutdown(t.Context()))
		assert.Equal(t, strings.Join(sent, "\n"), r.next.text(r.next.events(schema.EventDump)[0]))
		assert.Less(t, r.next.largest, 4<<20)
	})
}

func TestASlowStreamDoesNotHoldUpAnother(t *testing.T) {
	inBubble(t, nil, func(t *testing.T, r *rig) {
		unblock := make(chan struct{})
		r.next.answer(func(logs plog.Logs) error {
			if recordsOf(logs).At(0).Body().Str() == "slow" {
				<-unblock
			}
			return nil
		})
		go func() {
			assert.NoError(t, r.ConsumeLogs(t.Context(), logsOf("slow", append([]string{"slow"}, boom...)...)))
		}()
		synctest.Wait()
		r.send("quick", append([]string{"quick"}, boom...)...)
		require.Len(t, r.idle(), 1)
		close(unblock)
		require.Len(t, r.idle(), 2)
	})
}

func TestShutdownHonoursItsContext(t *testing.T) {
	inBubble(t, nil, func(t *testing.T, r *rig) {
		r.send("shop", boom...)
		r.next.refuse(errBusy)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		began := time.Now()
		require.ErrorContains(t, r.Shutdown(ctx), "1 records were not delivered")
		assert.Equal(t, time.Second, time.Since(began))
	})
}

func TestLimitsLoseNothingAndCountNothingTwice(t *testing.T) {
	for limit, configure := range map[string]func(*Config){
		"open_streams":    func(c *Config) { c.Limits.OpenStreams = 100 },
		"memory":          func(c *Config) { c.Limits.Memory = 1 << 20 },
		"distinct_stacks": func(c *Config) { c.Limits.DistinctStacks = 1 },
		"dump_duration":   func(c *Config) { c.Limits.DumpDuration = time.Second },
	} {
		inBubble(t, configure, func(t *testing.T, r *rig) {
			const streams = 300
			lines := slices.Concat(boom, waiters(2, 4))
			for batch := range slices.Chunk(lines, 5) {
				for i := range streams {
					r.send(fmt.Sprint(i), batch...)
				}
				pass(time.Second)
			}
			dumps := r.idle()
			require.Len(t, dumps, streams, limit)
			for _, dump := range dumps {
				require.Equal(t, strings.Join(lines, "\n"), r.next.text(dump), limit)
			}
			assert.Positive(t, r.count("dumps", "end=limit"), limit)
			assert.Positive(t, r.count("limits_reached", limit), limit)
			assert.Equal(t, 1, r.logs.FilterMessageSnippet(limit).Len(), "it logs once in a while")
		})
	}
}

func TestDisorderIsNoticed(t *testing.T) {
	inBubble(t, nil, func(t *testing.T, r *rig) {
		for i, lines := range [][]string{boom, waiters(4, 1), waiters(3, 1), waiters(2, 1)} {
			logs := logsOf("shop", lines...)
			for _, lr := range recordsOf(logs).All() {
				lr.SetObservedTimestamp(at([]int64{1, 4, 3, 2}[i]))
			}
			require.NoError(t, r.ConsumeLogs(t.Context(), logs))
		}
		assert.Equal(t, "4", r.idle()[0].attr(schema.GoroutineCount))
		assert.Equal(t, int64(2), r.count("out_of_order", ""))
		assert.Equal(t, 1, r.logs.FilterMessageSnippet("stanza.synchronousLogEmitter").Len())
	})
}

func TestAPanicOfOurOwnCostsNoRecord(t *testing.T) {
	inBubble(t, nil, func(t *testing.T, r *rig) {
		r.send("shop", boom...)
		r.send("shop", boom[0])
		r.send("other", boom...)
		r.out.newID = func() string { panic("bug") }
		r.send("shop", boom[1:]...)
		r.send("other", slices.Concat(waiters(2, 1), boom)...)

		dumps := r.idle()
		require.Len(t, dumps, 2)
		assert.Equal(t, strings.Join(slices.Concat(boom, waiters(2, 1)), "\n"), r.next.text(dumps[1]))
		assert.Equal(t, slices.Concat(boom, boom), r.next.ordinary())
		assert.Equal(t, int64(2), r.count("internal_errors", ""))
		r.assertAllIsLetGo()
	})
}

func TestASlowConsumerDoesNotSplitADump(t *testing.T) {
	inBubble(t, nil, func(t *testing.T, r *rig) {
		r.next.answer(func(plog.Logs) error { time.Sleep(3 * time.Second); return nil })
		for batch := range slices.Chunk(slices.Concat(boom, waiters(2, 10000)), 100) {
			r.send("shop", batch...) // the sender never pauses
		}
		pass(time.Minute)
		assert.Len(t, r.idle(), 1)
	})
}

func TestADumpInABusyStreamGoesIdle(t *testing.T) {
	inBubble(t, nil, func(t *testing.T, r *rig) {
		for _, line := range boom {
			r.send("host", "web-1  | "+line)
		}
		r.next.answer(func(plog.Logs) error { time.Sleep(37 * time.Millisecond); return nil })
		for began := time.Now(); time.Since(began) < 55*time.Second; {
			r.send("host", "db  | checkpoint complete")
		}
		assert.Len(t, r.next.events(schema.EventDump), 1, "55 s after the dump's last line")
		r.next.refuse(nil)
	})
}

func TestARefusedTenantDoesNotHoldUpAnother(t *testing.T) {
	inBubble(t, smallParts, func(t *testing.T, r *rig) {
		r.next.answer(func(logs plog.Logs) error {
			if serviceOf(logs) == "a" {
				return errBusy
			}
			return nil
		})
		require.NoError(t, r.ConsumeLogs(asTenant("a"), logsOf("a", boom...)))
		r.idle()
		require.NoError(t, r.ConsumeLogs(asTenant("b"), logsOf("b", boom...)))
		pass(10 * time.Minute)
		assert.Len(t, r.next.events(schema.EventDump), 1, "b's dump")
		r.next.refuse(nil)
	})
}

func serviceOf(logs plog.Logs) string {
	v, _ := logs.ResourceLogs().At(0).Resource().Attributes().Get("service.name")
	return v.Str()
}

func TestKeepOriginalPassesLinesWhenTheOutboxIsFull(t *testing.T) {
	inBubble(t, func(c *Config) { c.KeepOriginal, c.Limits.Memory = true, 1<<20 }, func(t *testing.T, r *rig) {
		r.next.answer(func(logs plog.Logs) error {
			if recordsOf(logs).At(0).EventName() != "" {
				return errBusy
			}
			return nil
		})
		defer r.next.refuse(nil)
		for i := range 2000 {
			require.NoError(t, r.ConsumeLogs(t.Context(), logsOf("shop", boom...)), "batch %d: every line must pass at once", i)
		}
	})
}

func TestNoLineOvertakesThoseThatWereHeld(t *testing.T) {
	inBubble(t, func(c *Config) { c.ResumeTimeout = 0 }, func(t *testing.T, r *rig) {
		r.send("shop", "panic: no stack follows")
		r.next.refuse(errBusy)
		r.idle()
		require.Error(t, r.ConsumeLogs(t.Context(), logsOf("shop", "later")))
		r.next.refuse(nil)
		r.send("other", "another stream's")
		r.send("shop", "later")
		assert.Equal(t, []string{"another stream's", "panic: no stack follows", "later"}, r.next.ordinary())
	})
}

func TestHeldLinesLeaveInTheirOrderWhicheverStartEndsFirst(t *testing.T) {
	inBubble(t, nil, func(t *testing.T, r *rig) {
		held := []string{"web-1  | panic: disk full", "job-1  | panic: no quota"}
		const tick = "  | 2026/01/02 10:00:00 INFO tick"
		later := slices.Concat(slices.Repeat([]string{"job-1" + tick}, 10), slices.Repeat([]string{"web-1" + tick}, 10))
		r.send("shop", held...)
		r.send("shop", later...)
		assert.Equal(t, append(held, later...), r.next.ordinary())
	})
}

func TestADumpsRecordsLeaveInOneBatch(t *testing.T) {
	inBubble(t, func(c *Config) { c.ContextLines = 30 }, func(t *testing.T, r *rig) {
		chatter := slices.Repeat([]string{"level=info msg=" + strings.Repeat("x", 1900)}, 30)
		r.next.answer(func(logs plog.Logs) error {
			if recordsOf(logs).At(0).EventName() != "" {
				return errBusy
			}
			return nil
		})
		for i := range 150 {
			r.send(fmt.Sprint("shop-", i), slices.Concat(chatter, boom)...)
		}
		r.idle()
		batches := 0
		r.next.answer(func(logs plog.Logs) error {
			batches++
			assert.Equal(t, schema.EventContext, recordsOf(logs).At(0).EventName())
			assert.Zero(t, logs.LogRecordCount()%2)
			return nil
		})
		pass(time.Minute)
		assert.Len(t, r.idle(), 150)
		assert.Greater(t, batches, 2)
	})
}
