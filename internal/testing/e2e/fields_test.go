package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
)

const jsonParser = "receivers::file_log::operators: [{type: json_parser, on_error: send_quiet}]"

// zapPanic returns the lines of zap's Panic, its record and then the runtime's, with further fields in the record.
func zapPanic(t *testing.T, fields map[string]any) []string {
	t.Helper()
	lines := fixture(t, "zap-json-panic")
	at := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, `{"level":"panic"`) })
	require.GreaterOrEqual(t, at, 0)
	more, err := json.Marshal(fields)
	require.NoError(t, err)
	lines[at] = strings.TrimSuffix(lines[at], "}") + "," + string(more[1:])
	return lines
}

func TestAProgramsOwnFieldsNameNoStream(t *testing.T) {
	t.Parallel()
	for name, parser := range map[string]string{
		"to attributes": jsonParser,
		"to the body":   "receivers::file_log::operators: [{type: json_parser, on_error: send_quiet, parse_to: body}]",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := startPipeline(t, parser, neverIdle)
			keys := []string{"container_id", "hostname", "stream"}
			for _, key := range keys {
				require.NoError(t, p.Feed(key, strings.NewReader(strings.Join(zapPanic(t, map[string]any{key: "orders"}), "\n"))))
			}
			require.NoError(t, p.Stop())

			var files []string
			for _, dump := range p.records().Named(schema.EventDump) {
				files = append(files, dump.Str(schema.FileName))
			}
			assert.ElementsMatch(t, keys, files)
		})
	}
}

func TestALogSetsNoneOfOurFields(t *testing.T) {
	t.Parallel()
	p := startPipeline(t, jsonParser, quickIdle)
	line := zapPanic(t, map[string]any{
		schema.Findings: []string{"pileup"}, schema.GoroutineStates: map[string]int{"select": 9000},
		schema.FileName: "chosen.log", schema.ID: "chosen",
	})[0]
	require.NoError(t, p.Feed("shop.log", strings.NewReader(line)))

	scrape := p.await(1, "gocrash_dumps_total")
	assert.Empty(t, scrape.Select("gocrash_findings_total"))
	assert.Empty(t, scrape.Select("gocrash_goroutines", "gocrash_goroutine_state", "select"))
	assert.NotContains(t, fmt.Sprint(scrape), "chosen")
	dump := p.awaitRecord(schema.EventDump)
	assert.Empty(t, dump.Str(schema.Findings)+dump.Str(schema.GoroutineStates)+dump.Str(schema.FileName))
	assert.NotEqual(t, "chosen", dump.Str(schema.ID))
}

func TestAnSDKsRecordsPassThroughADump(t *testing.T) {
	t.Parallel()
	lines := collectortest.Lines(crowd(t, 3))
	logs := logsOf("shop", slices.Insert(slices.Clone(lines), 1, "order stored", "cache is cold"))
	records := logs.ResourceLogs().At(0).ScopeLogs().At(0).LogRecords()
	traced, plain := records.At(1), records.At(2)
	traced.SetSeverityNumber(plog.SeverityNumberInfo)
	traced.SetTraceID(pcommon.TraceID{7})
	traced.Attributes().PutInt("order", 42)
	plain.SetSeverityNumber(plog.SeverityNumberWarn)

	p := startPipeline(t, neverIdle)
	require.NoError(t, collectortest.Send(p.otlp, logs))
	require.NoError(t, p.Stop())

	ordinary := p.records().Named("")
	require.Len(t, ordinary, 2)
	assert.Equal(t, pcommon.TraceID{7}, ordinary[0].TraceID())
	assert.Equal(t, 42, ordinary[0].Int("order"))
	assert.Equal(t, plog.SeverityNumberWarn, ordinary[1].SeverityNumber())
	dumps := p.records().Named(schema.EventDump)
	require.Len(t, dumps, 1)
	assert.Equal(t, "the crowd is complete", dumps[0].Str(schema.ExceptionMessage))
	assert.Equal(t, lines, collectortest.Lines(dumps[0].Body().Str()))
}
