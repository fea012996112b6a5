package integration

import (
	"encoding/json"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
)

// Loki does not run in these tests. What follows are its documented defaults for OTLP.
const (
	lokiMaxLine          = 256_000
	lokiMaxMetadataBytes = 64_000
	lokiMaxMetadata      = 128
	lokiMaxRequest       = 4 << 20 // between its own components
	lokiBatch            = 128     // entries in one answer of an ingester
)

// lokiIndexLabels are those of Loki's index labels that these records can have. Only they may stand in a selector.
var lokiIndexLabels = []string{"service_name", "k8s_namespace_name", "k8s_pod_name", "k8s_container_name"}

var notInLabelName = regexp.MustCompile(`\W`)

// lokiFields returns a record's labels and structured metadata. It leaves out the event name, as older releases do.
func lokiFields(r collectortest.Record) map[string]string {
	fields := map[string]string{}
	var flatten func(prefix string, attributes pcommon.Map)
	flatten = func(prefix string, attributes pcommon.Map) {
		for key, value := range attributes.All() {
			name := prefix + notInLabelName.ReplaceAllString(key, "_")
			if value.Type() == pcommon.ValueTypeMap {
				flatten(name+"_", value.Map())
			} else {
				fields[name] = value.AsString()
			}
		}
	}
	flatten("", r.Resource.Attributes())
	flatten("", r.Attributes())
	fields["severity_text"] = r.SeverityText()
	fields["severity_number"] = fmt.Sprint(int(r.SeverityNumber()))
	fields["observed_timestamp"] = fmt.Sprint(uint64(r.ObservedTimestamp()))
	fields["detected_level"] = strings.ToLower(r.SeverityText())
	if !r.TraceID().IsEmpty() {
		fields["trace_id"] = r.TraceID().String()
	}
	return fields
}

func lokiConfig(t *testing.T) config {
	t.Helper()
	c := shipped(t, "loki/collector.yaml")
	// What Kubernetes attributes would add.
	c.set("receivers::file_log::resource", config{"k8s.namespace.name": "shop", "k8s.pod.name": "pod-1", "service.version": "1.4.0"})
	c.set("processors::go_crash::idle_timeout", patientIdleTimeout)
	return c
}

// sendToLoki runs the configuration for Loki on logs that hold a dump each, and returns the store.
func sendToLoki(t *testing.T, logs map[string]string) *sink {
	t.Helper()
	dir, store, c := t.TempDir(), newSink(t, "/otlp"), lokiConfig(t)
	for service, text := range logs {
		appendTo(t, filepath.Join(dir, service+".log"), text)
	}
	deploy(t, c, withEnv("GOCRASH_LOGS="+dir+"/*.log", "LOKI_URL="+store.url))
	await(t, "the dumps", func() bool { return len(store.dumps()) >= len(logs) })
	return store
}

// everyKindOfRecord runs the configuration for Loki on a crash after other lines, a logged panic
// with a trace id, and a long dump in which the collector is restarted.
func everyKindOfRecord(t *testing.T) collectortest.Records {
	t.Helper()
	dir, store, c := t.TempDir(), newSink(t, "/otlp"), lokiConfig(t)
	env := withEnv("GOCRASH_LOGS="+dir+"/*.log", "LOKI_URL="+store.url)
	logged, err := json.Marshal(map[string]string{
		"level": "error", "msg": "handler failed", "trace_id": "4bf92f3577b34da6a3ce929d0e0e4736", "stack": nilDereference(t),
	})
	require.NoError(t, err)
	short := asRead("starting\n"+string(logged)+"\n"+nilDereference(t)) + "\n"
	long := lines(asRead(pileup(t)))
	appendTo(t, filepath.Join(dir, "checkout.log"), short)
	appendTo(t, filepath.Join(dir, "worker.log"), strings.Join(long[:len(long)/2], "\n")+"\n")

	collector := deploy(t, c, env)
	await(t, "the lines", func() bool { return collector.accepted(t) >= len(lines(short))+len(long)/2 })
	require.NoError(t, collector.Stop())
	appendTo(t, filepath.Join(dir, "worker.log"), strings.Join(long[len(long)/2:], "\n")+"\n")
	deploy(t, c, env)
	await(t, "the final totals", func() bool {
		return slices.ContainsFunc(store.records().Named(schema.EventUpdate), func(r collectortest.Record) bool {
			return r.Int(schema.GoroutineCount) > 1500
		})
	})
	return store.records()
}

func TestLogQL(t *testing.T) {
	t.Parallel()
	// The queries tell the kinds of record apart by these fields.
	marks := map[string][]string{
		"gocrash_type":           {schema.EventDump},
		"gocrash_bug_id":         {schema.EventDump},
		"gocrash_part":           {schema.EventDump, schema.EventText},
		"gocrash_part_count":     {schema.EventDump, schema.EventUpdate},
		"gocrash_stack_count":    {schema.EventStack},
		"gocrash_context_bug_id": {schema.EventContext},
	}
	known := map[string]string{}
	for _, r := range everyKindOfRecord(t) {
		fields := lokiFields(r)
		maps.Copy(known, fields)
		for mark, events := range marks {
			assert.Equal(t, slices.Contains(events, r.EventName()), fields[mark] != "", "%s of %q", mark, r.EventName())
		}
	}

	queries := slices.Concat(readDashboard(t).queries(t, "loki", nil), alertExpressions(t, "loki/rules.yaml"))
	recipes := codeBlocks(t, "logql")
	require.NotEmpty(t, recipes)
	for _, recipe := range recipes {
		queries = append(queries, recipe.text)
	}
	for _, query := range queries {
		names, err := parseLogQL(query)
		require.NoError(t, err, query)
		require.NotEmpty(t, names.Indexed, query)
		assert.Subset(t, lokiIndexLabels, names.Indexed, query)
		assert.Subset(t, slices.Collect(maps.Keys(known)), names.All, query)
	}
	t.Logf("%d queries", len(queries))
}

func TestLogQLCheckSeesMistakes(t *testing.T) {
	t.Parallel()
	_, err := parseLogQL(`{service_name="a"} | gocrash.type="panic"`)
	require.ErrorContains(t, err, "syntax error")

	names, err := parseLogQL(`sum by (a) (rate({b="x"} | c > 1 | line_format "{{.d}}" [1m])) unless on (e) vector(0)`)
	require.NoError(t, err)
	assert.Equal(t, logQLNames{All: []string{"a", "b", "c", "d", "e"}, Indexed: []string{"b"}}, names)
}

// logQLNames are the fields that a query names, and those of them that stand in a stream selector.
type logQLNames struct{ All, Indexed []string }

func parseLogQL(query string) (logQLNames, error) {
	var names logQLNames
	cmd := exec.Command("node", "logql/parse.js")
	cmd.Stdin = strings.NewReader(query)
	output, err := cmd.CombinedOutput()
	if err != nil {
		return names, fmt.Errorf("%w: %s", err, output)
	}
	return names, json.Unmarshal(output, &names)
}

func TestLargestRecordsFitLoki(t *testing.T) {
	t.Parallel()
	stack := func(id int, state string, frames, width int) string {
		var text strings.Builder
		fmt.Fprintf(&text, "goroutine %d [%s]:\n", id, state)
		for i := range frames {
			name := strings.Repeat("é", width/2)
			fmt.Fprintf(&text, "example.com/%s.f%d()\n\t/src/%s.go:%d +0x1d\n", name, i, name, id)
		}
		return text.String() + "\n"
	}
	var states strings.Builder
	for i := range 500 {
		states.WriteString(stack(i+2, fmt.Sprintf("state %d %s", i, strings.Repeat("x", 40)), 3, 10))
	}
	// Each log starts differently: file_log takes two files that start alike for one.
	message := strings.Repeat("très long ", 90_000) + "end\n\n"
	logs := map[string]string{
		"message":    "panic: long " + message + stack(1, "running", 1, 10),
		"frames":     "panic: deep\n\n" + stack(1, "running", 100, 4000) + stack(2, "select", 100, 4000),
		"states":     "panic: states\n\n" + stack(1, "running", 1, 10) + states.String(),
		"everything": "panic: all " + message + stack(1, "running", 100, 40_000) + states.String(),
		"real":       pileup(t),
	}
	store := sendToLoki(t, logs)
	for _, dump := range store.dumps() {
		want := asRead(logs[dump.Str("service.name")])
		await(t, "the whole text", func() bool { return len(store.records().Text(dump.Str(schema.ID))) >= len(want) })
	}

	var line, metadataBytes, metadata int
	for _, r := range store.records() {
		fields, size := lokiFields(r), 0
		for name, value := range fields {
			size += len(name) + len(value)
		}
		line, metadataBytes, metadata = max(line, len(r.Body().AsString())), max(metadataBytes, size), max(metadata, len(fields))
	}
	store.mu.Lock()
	defer store.mu.Unlock()
	assert.LessOrEqual(t, line, lokiMaxLine)
	assert.LessOrEqual(t, metadataBytes, lokiMaxMetadataBytes)
	assert.LessOrEqual(t, metadata, lokiMaxMetadata)
	assert.LessOrEqual(t, store.largestRequest, lokiMaxRequest)
	for _, panel := range readDashboard(t).Panels {
		for _, target := range panel.Targets {
			perRecord := line + metadataBytes
			if strings.Contains(target.Expr, "| keep") { // the line is replaced by the id
				perRecord = metadataBytes
			}
			assert.Less(t, min(target.MaxLines, lokiBatch)*perRecord, lokiMaxRequest, "the answer for %q", panel.Title)
		}
	}
	t.Logf("largest: line %d B, metadata %d B and %d entries, request %d B", line, metadataBytes, metadata, store.largestRequest)
}
