package otlp_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/render/otlp"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/testing/crashtest"
	"github.com/otel-gocrash/gocrash/parser"
)

const twoSleepers = `panic: runtime error: index out of range [5] with length 3

goroutine 7 [running, locked to thread]:
main.pick({0xc000012345, 0x3, 0x3})
	/app/main.go:12 +0x1d
created by main.main in goroutine 1
	/app/main.go:30 +0x2a

goroutine 8 [sleep, 2 minutes]:
main.nap()
	/app/nap.go:5 +0x1d
created by main.main in goroutine 1
	/app/main.go:31 +0x2a

goroutine 9 [sleep, 3 minutes]:
main.nap()
	/app/nap.go:5 +0x1d
created by main.main in goroutine 1
	/app/main.go:31 +0x2a
`

func firstDump(t *testing.T, text string) *parser.Dump {
	t.Helper()
	dumps, err := parser.Parse(strings.NewReader(text))
	require.NoError(t, err)
	require.NotEmpty(t, dumps)
	return dumps[0]
}

func summed(d *parser.Dump) (map[string]any, *crash.Report) {
	attrs, report := pcommon.NewMap(), crash.Examine(d, crash.Options{MaxStacks: 10})
	otlp.PutSummary(attrs, report)
	otlp.PutStacktrace(attrs, report)
	return attrs.AsRaw(), report
}

func TestSummaryAndStack(t *testing.T) {
	attrs, report := summed(firstDump(t, twoSleepers))
	assert.Equal(t, map[string]any{
		"gocrash.type":               "panic",
		"gocrash.cause":              "index_out_of_range",
		"gocrash.fatal":              true,
		"gocrash.fingerprint":        report.Fingerprint,
		"gocrash.bug.id":             report.Bug.ID,
		"gocrash.bug.title":          "index out of range in main.pick",
		"gocrash.diagnosis":          "main.pick (main.go:12) used an index that is out of range.",
		"gocrash.goroutine.count":    int64(3),
		"gocrash.goroutine.states":   map[string]any{"running": int64(1), "sleep": int64(2)},
		"gocrash.goroutine.max_wait": int64(180),
		"exception.type":             "runtime.Error",
		"exception.message":          "runtime error: index out of range [5] with length 3",
		"exception.stacktrace":       "goroutine 7 [running, locked to thread]:\nmain.pick(...)\n\t/app/main.go:12\ncreated by main.main\n\t/app/main.go:30",
		"code.function.name":         "main.pick",
		"code.file.path":             "/app/main.go",
		"code.line.number":           int64(12),
	}, attrs)

	lr := plog.NewLogRecord()
	otlp.PutStack(lr, report.Stacks[0], 1000)
	assert.Equal(t, "gocrash.stack", lr.EventName())
	assert.Equal(t, "2 goroutines [sleep, 2 to 3 minutes]:\nmain.nap(...)\n\t/app/nap.go:5\ncreated by main.main\n\t/app/main.go:31", lr.Body().Str())
	assert.Equal(t, map[string]any{
		"gocrash.stack.count":    int64(2),
		"gocrash.stack.state":    "sleep",
		"gocrash.stack.min_wait": int64(120),
		"gocrash.stack.max_wait": int64(180),
		"gocrash.stack.function": "main.nap",
		"gocrash.stack.creator":  "main.main",
	}, lr.Attributes().AsRaw())
}

func TestStacktraceReadsBackAsTheSameFrames(t *testing.T) {
	for _, f := range crashtest.Fixtures(t) {
		if f.Wrapped || len(f.Want) == 0 {
			continue
		}
		d := firstDump(t, f.Text)
		if len(d.First.Goroutines) == 0 || len(d.First.Frames) == 0 {
			continue
		}
		attrs, _ := summed(d)
		trace, _ := attrs[schema.ExceptionStacktrace].(string)
		got, want := firstDump(t, trace).First.Stack, d.First.Stack
		if got.Elided && len(got.Frames) >= 50 {
			want.Frames, want.Elided = want.Frames[:len(got.Frames)], true
		}
		assert.Equal(t, want, got, f.String())
	}
}

func TestSummaryIsBoundedWhateverTheText(t *testing.T) {
	for _, unit := range []string{"a", "\x00", "\xff", "<", `"`, "é", "\u2028", "😀", "\xf0\x9f"} {
		for _, length := range []int{1, 7, 45, 600, 100_000} {
			d := dumpOf(strings.Repeat(unit, length))
			attrs, report := summed(d)

			encoded, err := json.Marshal(attrs)
			require.NoError(t, err)
			assert.LessOrEqual(t, len(encoded), 20<<10, "%q × %d", unit, length)
			states, _ := attrs[schema.GoroutineStates].(map[string]any)
			assert.LessOrEqual(t, len(attrs)+len(states), 56, "a list is one entry in Loki")

			var total int64
			for state, n := range states {
				assert.True(t, utf8.ValidString(state))
				total += n.(int64)
			}
			assert.EqualValues(t, d.Count, total, "the states still add up")
			for key, value := range attrs {
				assert.True(t, utf8.ValidString(fmt.Sprint(value)), key)
			}

			for _, limit := range []int{0, 10, 300, 4096} {
				lr := plog.NewLogRecord()
				otlp.PutStack(lr, report.Stacks[0], limit)
				assert.LessOrEqual(t, len(lr.Body().Str()), limit)
				assert.True(t, utf8.ValidString(lr.Body().Str()+fmt.Sprint(lr.Attributes().AsRaw())))
			}
		}
	}
}

// dumpOf puts text wherever a dump has any.
func dumpOf(text string) *parser.Dump {
	frame := parser.Frame{Function: "a.b" + text, File: text, Line: 1 << 30}
	g := parser.Group{State: text, Count: 5000, Leaked: true, MaxWait: time.Hour, Goroutines: []parser.Goroutine{{ID: 1}}}
	g.Creator = frame
	for range 200 {
		g.Frames = append(g.Frames, frame)
	}
	d := &parser.Dump{Kind: parser.Panic, Message: "(" + text + ") 0x1", First: g, System: g.Stack, Groups: []parser.Group{g}, States: map[string]int{}}
	for i := range 100 {
		d.States[fmt.Sprint(i, text)] = 1 << 20
		d.Count += 1 << 20
	}
	return d
}

func TestSeverity(t *testing.T) {
	for kind, want := range map[parser.Kind]plog.SeverityNumber{
		parser.Panic: plog.SeverityNumberFatal, parser.LogFatal: plog.SeverityNumberFatal,
		parser.RecoveredPanic: plog.SeverityNumberError, parser.DataRace: plog.SeverityNumberError,
		parser.StackDump: plog.SeverityNumberWarn,
	} {
		lr := plog.NewLogRecord()
		otlp.PutCommon(lr, "id", kind)
		assert.Equal(t, want, lr.SeverityNumber())
		assert.Equal(t, strings.ToUpper(want.String()), lr.SeverityText())
	}
}

func TestAnUpdateHasTotalsAndNothingThatQueriesCount(t *testing.T) {
	d := firstDump(t, twoSleepers)
	lr := plog.NewLogRecord()
	otlp.PutUpdate(lr, crash.Examine(d, crash.Options{}))
	assert.Equal(t, "gocrash.update", lr.EventName())
	assert.Equal(t, "The dump went on, to 3 goroutines in all.", lr.Body().Str())
	assert.Equal(t, map[string]any{
		"gocrash.diagnosis":          "main.pick (main.go:12) used an index that is out of range.",
		"gocrash.goroutine.count":    int64(3),
		"gocrash.goroutine.states":   map[string]any{"running": int64(1), "sleep": int64(2)},
		"gocrash.goroutine.max_wait": int64(180),
	}, lr.Attributes().AsRaw())
}

func TestContextKeepsTheNewestLines(t *testing.T) {
	for maxBody, want := range map[int]string{100: "one\ntwo\nété", 13: "one\ntwo\nété", 12: "two\nété", 9: "two\nété", 8: "été", 4: "té"} {
		lr := plog.NewLogRecord()
		otlp.PutContext(lr, "b1-7", []string{"one", "two", "été"}, maxBody)
		assert.Equal(t, "gocrash.context", lr.EventName())
		assert.Equal(t, want, lr.Body().Str(), maxBody)
		assert.Equal(t, map[string]any{"gocrash.context.bug_id": "b1-7"}, lr.Attributes().AsRaw())
	}
}
