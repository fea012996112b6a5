package gocrashreceiver

import (
	"errors"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
	"github.com/otel-gocrash/gocrash/internal/testing/livetest"
	"github.com/otel-gocrash/gocrash/parser"
)

func TestRealPrograms(t *testing.T) {
	program := livetest.Build(t)
	for _, c := range []struct {
		args, title, diagnosis string
		dumps                  int
	}{
		{"slow-leak", "goroutine growth in main.forwardEvents", `in a select in main.forwardEvents \(faults.go:\d+\), started by main.subscribe, probably leak: they have grown by 8 in .*, or \d+ a minute, to 10\.`, 2},
		{"bursts", "goroutine growth in main.deliver", "started by main.leakInBursts, probably leak: they have grown by 400", 2},
		{"unclosed", "goroutine growth in http.(*persistConn).readLoop", `readLoop`, 2},
		{"deadlock", "lock cycle in main.(*ledger).audit and main.(*stock).sell", `sell`, 2},
		{"forgotten", "goroutine stuck in main.lookUp", `may have been left locked`, 4},
		{"dry-pool", "no free place in main.listOrders", "for a database connection", 2},
		{"dry-timeouts", "no free place in main.listOrders", "for a database connection", 2},
		{"waves warm-up contention slow-leak", "goroutine growth in main.forwardEvents", "forwardEvents", 2},
		{"-crowd=10001 bursts", "goroutine growth in main.deliver", `to send on a channel in main.deliver \(faults.go:\d+\), probably leak`, 0},
	} {
		t.Run(c.args, func(t *testing.T) {
			t.Parallel()
			service := livetest.Start(t, program, strings.Fields(c.args)...)
			r := newRig(t, service.URL)
			var polls atomic.Int64
			r.onLogs = func(plog.Logs) error {
				polls.Store(int64(service.Stats(t).Polls))
				return nil
			}
			r.start().awaitPolls(30)

			for _, dump := range r.dumps() {
				t.Logf("poll %d: %s: %s", polls.Load(), dump.Str(schema.BugTitle), dump.Str(schema.Diagnosis))
			}
			require.Len(t, r.dumps(), 1)
			dump := r.dumps()[0]
			assert.LessOrEqual(t, int(polls.Load()), 10)
			assert.Equal(t, c.title, dump.Str(schema.BugTitle))
			assert.Regexp(t, c.diagnosis, dump.Str(schema.Diagnosis))
			assert.Equal(t, "stack_dump", dump.Str(schema.Type))
			assert.Equal(t, "shop", dump.Str("service.name"))
			assert.NotZero(t, dump.Timestamp())
			assert.Contains(t, dump.Str(schema.Diagnosis), strings.TrimPrefix(r.records().Named(schema.EventStack)[0].Str(schema.StackFunction), "net/"))
			assert.Equal(t, c.dumps, service.Stats(t).Dumps)
			assert.Equal(t, c.dumps, r.count("full_dumps"))

			reread, err := parser.Parse(strings.NewReader(r.records().Text(dump.Str(schema.ID))))
			require.NoError(t, err)
			require.Len(t, reread, 1)
			assert.Equal(t, dump.Int(schema.GoroutineCount), reread[0].Count)
		})
	}

	t.Run("two bugs are two reports", func(t *testing.T) {
		t.Parallel()
		r := newRig(t, livetest.Start(t, program, "deadlock", "slow-leak").URL)
		r.start().awaitPolls(30)
		require.Len(t, r.dumps(), 2)
		assert.Equal(t, `["lock_cycle"]`, r.dumps()[0].Str(schema.Findings))
		assert.Equal(t, `["growing"]`, r.dumps()[1].Str(schema.Findings))
	})

	t.Run("a healthy program is left alone, also when it restarts", func(t *testing.T) {
		t.Parallel()
		// A port that the system picked could go to another program between the two runs.
		healthy := strings.Fields("-listen " + collectortest.Address(t) + " waves warm-up connections contention busy-pool")
		service := livetest.Start(t, program, healthy...)
		r := newRig(t, service.URL)
		r.start().awaitPolls(200)
		service.Stop()
		livetest.Start(t, program, healthy...)
		r.awaitPolls(40)
		assert.Empty(t, r.records())
		assert.Zero(t, r.count("full_dumps"))
	})

	t.Run("a second look clears load that only rises", func(t *testing.T) {
		t.Parallel()
		r := newRig(t, livetest.Start(t, program, "long-ramp").URL)
		r.start().awaitPolls(30)
		assert.Empty(t, r.records())
		assert.GreaterOrEqual(t, r.count("full_dumps"), 2)
	})

	t.Run("a refused finding is sent again", func(t *testing.T) {
		t.Parallel()
		r, refusals := newRig(t, livetest.Start(t, program, "slow-leak").URL), 3
		r.onLogs = func(logs plog.Logs) error {
			if refusals == 0 {
				return nil
			}
			refusals--
			logs.ResourceLogs().RemoveIf(func(plog.ResourceLogs) bool { return true })
			return errors.New("the queue is full")
		}
		r.start().awaitPolls(30)
		assert.Len(t, r.dumps(), 1)
	})
}
