package gocrashprocessor

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/schema"
)

type fields = map[string]any

// A sample is a record's body and attributes.
type sample struct {
	body       any
	attributes fields
}

func logsOfSamples(t *testing.T, samples ...sample) plog.Logs {
	logs := logsOf("shop")
	for _, s := range samples {
		lr := recordsOf(logs).AppendEmpty()
		require.NoError(t, lr.Body().FromRaw(s.body))
		require.NoError(t, lr.Attributes().FromRaw(s.attributes))
	}
	return logs
}

func TestWhichRecordsShareAStream(t *testing.T) {
	const zap = `{"level":"info","hostname":"web-1"}`
	plain := sample{"a line", fields{"log.file.name": "a"}}
	for name, c := range map[string]struct {
		first, second sample
		same          bool
	}{
		"one file":                  {plain, plain, true},
		"two files":                 {plain, sample{"a line", fields{"log.file.name": "b"}}, false},
		"another attribute":         {plain, sample{"a line", fields{"log.file.name": "a", "order": 7}}, true},
		"swapped values":            {sample{"x", fields{"hostname": "a", "appname": "b", "n": 1}}, sample{"x", fields{"hostname": "b", "appname": "a", "n": 1}}, false},
		"another key":               {plain, sample{"a line", fields{"hostname": "a"}}, false},
		"two pids as numbers":       {sample{"x", fields{"proc_id": 1}}, sample{"x", fields{"proc_id": 2}}, false},
		"an empty name":             {sample{"x", fields{"appname": ""}}, sample{"x", fields{"appname": "shop"}}, false},
		"stdout and stderr":         {sample{"x", fields{"log.iostream": "stdout"}}, sample{"x", fields{"log.iostream": "stderr"}}, true},
		"two named streams":         {sample{"x", fields{"stream": "orders"}}, sample{"x", fields{"stream": "refunds"}}, false},
		"streams named ERR and OUT": {sample{"x", fields{"stream": "ERR"}}, sample{"x", fields{"stream": "OUT"}}, false},
		"two runs":                  {sample{"x", fields{"k8s.container.restart_count": "0"}}, sample{"x", fields{"k8s.container.restart_count": "1"}}, false},
		"journald's pids":           {sample{fields{"MESSAGE": "x", "_PID": "1"}, nil}, sample{fields{"MESSAGE": "x", "_PID": "2"}, nil}, false},
		"a parsed own field":        {plain, sample{zap, fields{"log.file.name": "a", "level": "info", "hostname": "web-1"}}, true},
		"an own field in a body":    {plain, sample{fields{"level": "info", "hostname": "web-1"}, plain.attributes}, true},
		"syslog's host, logged too": {
			sample{"a line", fields{"hostname": "web-1"}}, sample{zap, fields{"hostname": "web-1"}}, true,
		},
		"a shipper's parsed field": {
			sample{`{"log":"x","container_id":"1"}`, fields{"log": "x", "container_id": "1"}},
			sample{`{"log":"x","container_id":"2"}`, fields{"log": "x", "container_id": "2"}},
			false,
		},
	} {
		p := discarding(t, 0)
		for _, order := range [][]sample{{c.first, c.second}, {c.second, c.first}} {
			b := newBatch(p.reader, logsOfSamples(t, order...))
			b.prefilter(t.Context())
			assert.Equal(t, c.same, len(b.spans) == 1, name)
		}
	}
}

func TestARecordWithMoreToItIsNoLineOfADump(t *testing.T) {
	for name, give := range map[string]func(plog.LogRecord){
		"a severity": func(lr plog.LogRecord) { lr.SetSeverityNumber(plog.SeverityNumberInfo) },
		"a trace id": func(lr plog.LogRecord) { lr.SetTraceID(pcommon.TraceID{7}) },
	} {
		inBubble(t, nil, func(t *testing.T, r *rig) {
			logs := logsOf("shop", slices.Insert(slices.Clone(boom), 1, "order stored")...)
			give(recordsOf(logs).At(1))
			want := plog.NewLogRecord()
			recordsOf(logs).At(1).CopyTo(want)
			require.NoError(t, r.ConsumeLogs(t.Context(), logs))

			assert.Equal(t, "boom", r.idle()[0].attr(schema.ExceptionMessage), name)
			require.Len(t, r.next.events(""), 1, name)
			assert.Equal(t, want, r.next.events("")[0].LogRecord, name)
		})
	}
}

func TestASeverityThatIsGuessedFromEachLineSplitsNoDump(t *testing.T) {
	lines := slices.Concat(boom[:3], []string{"main.wrapError(0x1)", "\t/src/errors.go:4 +0x1"}, boom[3:])
	for name, graded := range map[string][]string{"the start too": {"panic", "rror"}, "frames only": {"rror"}} {
		inBubble(t, nil, func(t *testing.T, r *rig) {
			logs := logsOf("shop", lines...)
			for _, lr := range recordsOf(logs).All() {
				if i := slices.IndexFunc(graded, func(word string) bool { return strings.Contains(lr.Body().Str(), word) }); i >= 0 {
					lr.SetSeverityNumber(plog.SeverityNumberError + plog.SeverityNumber(i))
				}
			}
			require.NoError(t, r.ConsumeLogs(t.Context(), logs))
			assert.Equal(t, strings.Join(lines, "\n"), r.idle()[0].Body().Str(), name)
		})
	}
}
