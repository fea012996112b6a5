package received

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/schema"
)

func TestRead(t *testing.T) {
	type raw = map[string]any
	now := time.Unix(1_700_000_000, 0)
	for name, tc := range map[string]struct {
		attributes raw
		want       Reading
	}{
		"a whole record": {
			raw{
				schema.ID: "a1", schema.Type: "signal", schema.Cause: "sigquit", schema.Fatal: true, schema.Findings: []any{"pileup", "stuck"},
				schema.GoroutineCount: 5, schema.GoroutineStates: raw{"select": 4, "running": 1}, schema.GoroutineMaxWait: 120,
			},
			Reading{
				ID: "a1", Type: "signal", Cause: "sigquit", Fatal: true, Findings: []string{"pileup", "stuck"},
				Goroutines: 5, States: map[string]int64{"select": 4, "running": 1}, MaxWaitSeconds: 120,
			},
		},
		"no attributes": {raw{}, Reading{Type: "other", Cause: "other"}},
		"text outside the closed sets": {
			raw{
				schema.Type: "oops", schema.Cause: "user 17 not found", schema.Findings: []any{"a", "pileup", 3, "pileup"},
				schema.GoroutineStates: raw{"select": 1, "secret": 2, "token": 3},
			},
			Reading{
				Type: "other", Cause: "other", Findings: []string{"other", "pileup"},
				Goroutines: 6, States: map[string]int64{"select": 1, "other": 5},
			},
		},
		"wrong types": {
			raw{schema.Type: 1, schema.Cause: raw{}, schema.Fatal: "yes", schema.Findings: "pileup", schema.GoroutineCount: "9", schema.GoroutineStates: []any{1}},
			Reading{Type: "other", Cause: "other"},
		},
		"odd numbers": {
			raw{schema.GoroutineCount: -4, schema.GoroutineMaxWait: math.NaN(), schema.GoroutineStates: raw{"select": 2.0, "sleep": -1, "running": math.Inf(1)}},
			Reading{
				Type: "other", Cause: "other",
				Goroutines: math.MaxInt32 + 2, States: map[string]int64{"select": 2, "running": math.MaxInt32},
			},
		},
		"states left out of the record": {
			raw{schema.Type: "panic", schema.GoroutineCount: 10, schema.GoroutineStates: raw{"select": 7}},
			Reading{Type: "panic", Cause: "other", Fatal: true, Goroutines: 10, States: map[string]int64{"select": 7, "other": 3}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := plog.NewLogRecord()
			require.NoError(t, r.Attributes().FromRaw(tc.attributes))
			tc.want.Time = now
			assert.Equal(t, tc.want, Read(r, now))
		})
	}
}

func TestReadTime(t *testing.T) {
	for name, tc := range map[string]struct{ event, observed, want pcommon.Timestamp }{
		"the event's first": {10, 20, 10},
		"else the observed": {0, 20, 20},
		"else now":          {0, 0, 100},
		"never the future":  {500, 20, 100},
	} {
		r := plog.NewLogRecord()
		r.SetTimestamp(tc.event)
		r.SetObservedTimestamp(tc.observed)
		assert.Equal(t, tc.want, pcommon.NewTimestampFromTime(Read(r, time.Unix(0, 100)).Time), name)
	}
}
