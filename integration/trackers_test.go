package integration

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
	"github.com/otel-gocrash/gocrash/internal/testing/crashtest"
	"github.com/otel-gocrash/gocrash/internal/testing/sentrytest"
)

func withTracker(c config, tracker *sentrytest.Server) config {
	c.set("exporters::go_crash_sentry::dsn", tracker.DSN("1"))
	c.set("service::pipelines::logs::exporters", append(c.get("service::pipelines::logs::exporters").([]any), "go_crash_sentry"))
	return c
}

func TestEachKindOfCrashIsOneEvent(t *testing.T) {
	t.Parallel()
	shop, tracker := buildShop(t), sentrytest.NewServer(t)
	c := withTracker(shipped(t, "kubernetes/collector.yaml"), tracker)
	c.set("processors::go_crash::repositories", config{"example.com/shop": "https://git.example.com/acme/shop"})
	n := startNode(t, c)

	shop.runs(t, n, "checkout-0", "v2.0.0", "guest")
	shop.runs(t, n, "inventory-0", "v3.0.0", "lock-cycle")
	shop.runs(t, n, "billing-0", "v7.0.0", "no-db", "none")
	for pod, name := range map[string]string{"web-0": "http", "counter-0": "race", "idle-0": "profile-2"} {
		n.log("shop", pod, "app", 0).write(t, "stderr", lines(crashtest.Output(t, name))...)
	}
	await(t, "the dumps", func() bool { return len(n.store.dumps()) >= 7 })
	require.NoError(t, n.Stop())

	var got []string
	events := map[string]sentrytest.Event{}
	for _, e := range tracker.Events() {
		events[e.Tags["service"]] = e
		got = append(got, fmt.Sprint(e.Tags["k8s.pod.name"], " ", e.Level, " ", e.Tags[schema.Type], " ", e.Innermost().Function))
	}
	require.ElementsMatch(t, []string{
		"checkout-0 fatal panic (*order).total",
		"inventory-0 fatal signal " + events["inventory"].Innermost().Function,
		"billing-0 fatal exit ",
		"web-0 error recovered_panic handleOrder", "web-0 error recovered_panic handleOrder", // it serves two requests
		"counter-0 error data_race current",
	}, got)

	crash := events["checkout"]
	assert.Equal(t, "checkout@v2.0.0", crash.Release)
	assert.Equal(t, "https://git.example.com/acme/shop/blob/v2.0.0/main.go#L"+lineOf(t, ") total()"), crash.Innermost().SourceLink)
	assert.Equal(t, "https://git.example.com/acme/shop/blob/v2.0.0/main.go#L"+lineOf(t, ".total())"), crash.Exception.Values[0].Stacktrace.Frames[0].SourceLink)
	assert.Contains(t, fmt.Sprint(crash.Breadcrumbs), `"msg":"starting"`)
	assert.Equal(t, "cannot connect to db", events["billing"].Exception.Values[0].Value)
	assert.Len(t, events["counter"].Threads.Values, 2, "both accesses")

	deadlock := events["inventory"]
	assert.Equal(t, hang, deadlock.Exception.Values[0].Type)
	assert.Contains(t, []string{"(*ledger).balance", "(*stock).count"}, deadlock.Innermost().Function)
	var waits []string
	for _, thread := range deadlock.Threads.Values {
		for _, lock := range thread.HeldLocks {
			if lock.Type == "blocked" {
				waits = append(waits, fmt.Sprint(thread.ID, " waits for ", lock.ThreadID))
			}
		}
	}
	assert.Equal(t, []string{"1 waits for 2", "2 waits for 1"}, waits)

	parseWithSentrysOwnCommand(t, tracker.Events())
}

// parseWithSentrysOwnCommand has sentry-cli read each envelope. What it then sends goes to a server of its own.
func parseWithSentrysOwnCommand(t *testing.T, events []sentrytest.Event) {
	t.Helper()
	void := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }))
	defer void.Close()
	parse := func(envelopes ...[]byte) (string, error) {
		dir := t.TempDir()
		for i, envelope := range envelopes {
			require.NoError(t, os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".envelope")), envelope, 0o600))
		}
		cmd := exec.Command(filepath.Join(root, ".build/tools/sentry-cli"), "send-envelope", dir+"/*.envelope")
		cmd.Env = []string{"HOME=" + dir, "SENTRY_DISABLE_UPDATE_CHECK=true", "SENTRY_DSN=" + strings.Replace(void.URL, "://", "://key@", 1) + "/1"}
		output, err := cmd.CombinedOutput()
		return string(output), err
	}
	var envelopes [][]byte
	for _, e := range events {
		envelopes = append(envelopes, e.Envelope)
	}
	output, err := parse(envelopes...)
	require.NoError(t, err, output)
	assert.Equal(t, len(events), strings.Count(output, "dispatched"), output)

	wrongLevel := strings.Replace(string(envelopes[0]), `"level":"`+events[0].Level[:1], `"level":"x`, 1)
	_, err = parse([]byte(wrongLevel))
	assert.Error(t, err, "it must be able to refuse one")
}

// sendFixtures sends each fixture as a service of its own, and returns the dumps that reach the log store.
func sendFixtures(t *testing.T, c config, binary string) collectortest.Records {
	t.Helper()
	store, otlp := newSink(t, ""), collectortest.Address(t)
	c.set("receivers::otlp::protocols::http::endpoint", otlp)
	c.set("service::pipelines::logs::receivers", []string{"otlp"})
	c.set("exporters::otlp_http::sending_queue", config{"enabled": false})
	collector := deploy(t, c, collectortest.Options{Binary: binary, Env: []string{"GOCRASH_OTLP_ENDPOINT=" + store.url}})
	fixtures := crashtest.Fixtures(t)
	want := 0
	for _, f := range fixtures {
		require.NoError(t, collectortest.Send(otlp, collectortest.AppendLines(plog.NewLogs(), f.String(), lines(f.Text))))
		want += len(f.Want)
	}
	await(t, "the dumps", func() bool { return len(store.dumps()) >= want })
	t.Cleanup(func() { assert.NoError(t, collector.Stop()) })
	return store.dumps()
}

func isIssue(dump collectortest.Record) bool {
	return dump.Str(schema.Type) != "stack_dump" || dump.Str(schema.Findings) != ""
}

func TestEveryFixturesEventParses(t *testing.T) {
	t.Parallel()
	tracker := sentrytest.NewServer(t)
	dumps := sendFixtures(t, withTracker(shipped(t, "host/collector.yaml"), tracker), defaultBuild)
	dumps = slices.DeleteFunc(dumps, func(dump collectortest.Record) bool { return !isIssue(dump) })
	await(t, "the events", func() bool { return len(tracker.Events()) >= len(dumps) })

	events := map[string]sentrytest.Event{}
	for _, e := range tracker.Events() {
		events[e.Tags[schema.ID]] = e
	}
	require.Len(t, tracker.Events(), len(events), "none is sent twice")
	for _, dump := range dumps {
		e, name := events[dump.Str(schema.ID)], dump.Str("service.name")
		require.Equal(t, []string{dump.Str(schema.BugID)}, e.Fingerprint, name)
		if line := dump.Int(schema.CodeLine); line > 0 {
			frames := e.Exception.Values[0].Stacktrace.Frames
			assert.True(t, slices.ContainsFunc(frames, func(f sentrytest.Frame) bool { return f.Lineno == line }), "%s lacks its culprit", name)
		}
	}
	parseWithSentrysOwnCommand(t, tracker.Events())
}

func TestTheRecipesMakeOneIssueOfEachBug(t *testing.T) {
	t.Parallel()
	blocks := codeBlocks(t, "yaml")
	at := slices.IndexFunc(blocks, func(block codeBlock) bool { return strings.Contains(block.text, "transform/datadog") })
	require.GreaterOrEqual(t, at, 0)
	through := func(t *testing.T, recipe string) collectortest.Records {
		c := shipped(t, "host/collector.yaml").merge(parseConfig(t, blocks[at].text))
		c.set("service::pipelines::logs::processors", []string{"go_crash", recipe})
		return sendFixtures(t, c, scaleBuild)
	}

	t.Run("Datadog", func(t *testing.T) {
		t.Parallel()
		for _, dump := range through(t, "transform/datadog") {
			name := dump.Str("service.name")
			require.Equal(t, isIssue(dump), dump.SeverityNumber() >= plog.SeverityNumberError, name)
			if isIssue(dump) {
				assert.Contains(t, []string{"ERROR", "FATAL"}, dump.SeverityText(), name)
				assert.Equal(t, dump.Str(schema.BugID), dump.Str("error.fingerprint"), name)
				assert.NotEmpty(t, dump.Str("error.kind"), name)
				assert.Equal(t, dump.Str(schema.ExceptionMessage), dump.Str("error.message"), name)
				assert.Equal(t, dump.Str(schema.ExceptionStacktrace), dump.Str("error.stack"), name)
			}
			assert.NotZero(t, dump.Timestamp(), name)
			assert.NotEmpty(t, dump.Str(schema.ExceptionType)+dump.Str(schema.ExceptionMessage), name)
		}
	})
	t.Run("Elastic", func(t *testing.T) {
		t.Parallel()
		bugs, types := map[string]bool{}, map[string]bool{}
		for _, dump := range through(t, "transform/elastic") {
			name := dump.Str("service.name")
			assert.Equal(t, dump.Str(schema.BugID), dump.Str("error.grouping_key"), name)
			assert.Equal(t, dump.Str(schema.Fatal), dump.Str("exception.escaped"), name)
			bugs[dump.Str(schema.BugID)], types[dump.Str(schema.ExceptionType)] = true, true
		}
		assert.Len(t, types, len(bugs), "APM Server groups by the type")
	})
}
