package e2e

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
)

// everyLabel turns on all that the shipped configurations do.
var everyLabel = []string{
	"connectors::go_crash::per_bug: true",
	"processors::go_crash: {exits: true, context_lines: 20, release_field: service.version, idle_timeout: 200ms}",
}

// mark is in every planted word, and in no name from code.
const mark = "zqx"

var plantedWords = []string{
	"zqx", "Zqx", "Ann Zqx", "admin:SecretZqx", "sk_live_zqx4eC39", "zqx@example.com", "ann.zqx@example.com", "1.4.0-zqx", "v2 zqx",
	"/orders?token=zqx", "zqx-zqx", "ZQX_TOKEN=1", "in zqx", "zqx and main.f", "ünzqx", "(zqx)", "zqx(7)",
}

const ownFrames = "main.checkout()\n\t/src/main.go:12 +0x1\nmain.main()\n\t/src/main.go:3 +0x1"

// plantedLogs are the ends of runs. Each W is a word, and each D may also be a dotted name.
var plantedLogs = []string{
	"panic: D D\n\ngoroutine 1 [running]:\n" + ownFrames,
	"panic: D(7)\n\ngoroutine 1 [running]:\n" + ownFrames,
	"panic: (D) 0xc000012345\n\ngoroutine 1 [running]:\n" + ownFrames,
	"panic: D [recovered]\n\tpanic: runtime error: D\n\ngoroutine 1 [running labels:{\"D\": \"D\"}]:\n" + ownFrames,
	"fatal error: D\n\ngoroutine 1 [running]:\n" + ownFrames,
	"SIGQUIT: quit\nPC=0x1 m=0 sigcode=0\n\ngoroutine 1 [W]:\n" + ownFrames + "\n\ngoroutine 2 [select, W]:\n" + ownFrames,
	"D\nSIGABRT: abort\nPC=0x1 m=0 sigcode=0\nsignal arrived during cgo execution\n\ngoroutine 1 [syscall]:\n" + ownFrames,
	"2026/03/14 09:00:00 http: panic serving D: D\ngoroutine 7 [running]:\n" + ownFrames,
	"--- FAIL: TestOrder/D (0.00s)\npanic: test timed out after 1s\n\trunning tests:\n\t\tD (1s)\n\ngoroutine 1 [running]:\n" + ownFrames,
	// A value that forges frames.
	"panic: D\n\ngoroutine 1 [running]:\nW()\n\t/src/main.go:12 +0x1",
	"panic: D\n\ngoroutine 1 [running]:\nmain.f W()\n\t/home/W/main.go:12 +0x1\ncreated by W\n\t/src/main.go:3",
	"panic: D\n\ngoroutine 1 [running]:\nmain.f()\n\t/src/W W.go:12 +0x1",
	`{"level":"fatal","caller":"shop/main.go:12","func":"W","msg":"D","error":"D","service.version":"D"}`,
	`{"level":"error","msg":"panic: D","request":"GET D","stack":"goroutine 7 [running]:\nmain.f()\n\t/src/main.go:12 +0x1\n"}`,
	`time="2026-03-14T09:00:00Z" level=fatal msg="D" function="W" service.version="D"`,
	"F0314 09:00:00.000000       1 main.go:12] D",
	`level=info msg="admitted D" patient="D"`,
	"D: D",
}

func plant(rng *rand.Rand, text string) string {
	var planted strings.Builder
	for i, c := range text {
		isSlot := (c == 'W' || c == 'D') && (i+1 == len(text) || text[i+1] < 'A' || text[i+1] == ']')
		switch {
		case !isSlot:
			planted.WriteRune(c)
		case c == 'D' && rng.IntN(4) == 0:
			planted.WriteString("ann.Zqx")
		default:
			planted.WriteString(plantedWords[rng.IntN(len(plantedWords))])
		}
	}
	return planted.String()
}

// plantedRuns returns two runs of a container, of which the first ends in a log, and a record that someone else wrote.
func plantedRuns(rng *rand.Rand, service, log string) plog.Logs {
	logs := plog.NewLogs()
	for restarts, text := range []string{`{"level":"info","msg":"D","service":{"version":"D"}}` + "\n" + log, "starting"} {
		collectortest.AppendLines(logs, service, strings.Split(plant(rng, text), "\n"))
		run := logs.ResourceLogs().At(restarts)
		for name, value := range map[string]string{"k8s.pod.name": service, "k8s.container.name": "app", "k8s.container.restart_count": fmt.Sprint(restarts)} {
			run.Resource().Attributes().PutStr(name, value)
		}
		for _, r := range run.ScopeLogs().At(0).LogRecords().All() {
			for _, field := range []string{"service.name", "service.version", "user", schema.BugTitle, schema.Release, schema.SourceURL, schema.CodeFile} {
				r.Attributes().PutStr(field, plant(rng, "D"))
			}
		}
	}

	foreign := collectortest.Flatten(collectortest.AppendLines(logs, "foreign", []string{""}))
	r := foreign[len(foreign)-1]
	r.SetEventName(schema.EventDump)
	for _, name := range []string{schema.Type, schema.Cause, schema.Release, schema.SourceURL, schema.ExceptionType, schema.CodeFunction} {
		r.Attributes().PutStr(name, plant(rng, "D"))
	}
	r.Attributes().PutStr(schema.BugID, plant(rng, []string{"D", fmt.Sprintf("b1-%x", rng.Uint64())}[rng.IntN(2)]))
	r.Attributes().PutStr(schema.BugTitle, plant(rng, []string{"D", "D in main.f", "panic in W", "panic in main.f, W and others: D"}[rng.IntN(4)]))
	r.Attributes().PutStr(schema.CodeFile, plant(rng, []string{"D", "D/main.go"}[rng.IntN(2)]))
	r.Attributes().PutInt(schema.CodeLine, 12)
	r.Attributes().PutEmptySlice(schema.Findings).AppendEmpty().SetStr(plant(rng, "D"))
	r.Attributes().PutEmptyMap(schema.GoroutineStates).PutInt(plant(rng, "D"), 2)
	return logs
}

func TestNoWordOfALogIsInAScrape(t *testing.T) {
	t.Parallel()
	const seeds = 20
	leaks := func(t *testing.T, settings ...string) (found []string) {
		p := startPipeline(t, slices.Concat(everyLabel, settings)...)
		for seed := range uint64(seeds) {
			rng := rand.New(rand.NewPCG(seed, 0))
			for i, log := range plantedLogs {
				require.NoError(t, collectortest.Send(p.otlp, plantedRuns(rng, fmt.Sprint("log-", i, "-seed-", seed), log)))
			}
		}
		// Each log is a dump or an exit.
		var scrape collectortest.Samples
		require.NoError(t, p.Await("a bug of each log", func() bool {
			scrape, _ = collectortest.Scrape(p.prometheus)
			workloads := map[string]bool{}
			for _, s := range scrape.Select("gocrash_bugs_total") {
				workloads[s.Labels["gocrash_workload"]] = true
			}
			return len(workloads) > seeds*len(plantedLogs)
		}))
		for _, s := range scrape {
			if strings.Contains(strings.ToLower(fmt.Sprint(s)), mark) {
				found = append(found, fmt.Sprint(s))
			}
		}
		return found
	}
	t.Run("as shipped", func(t *testing.T) {
		t.Parallel()
		assert.Empty(t, leaks(t))
	})
	t.Run("unless it is asked for", func(t *testing.T) {
		t.Parallel()
		assert.NotEmpty(t, leaks(t, "connectors::go_crash::message_in_title: true"))
	})
}

const manyUsers = `package main

import (
	"log"
	"runtime/debug"
)

func find(name string) {
	defer func() { log.Printf("panic recovered: %v\n%s", recover(), debug.Stack()) }()
	panic("user " + name + " not found")
}

func main() {
	for i := range 120 {
		find(string([]byte{'x', 'a' + byte(i/20), 'a' + byte(i%20)}))
	}
	var stock map[string]int
	stock["pen"]--
}
`

func TestNeitherVariantsNorReleasesCrowdOutANewBug(t *testing.T) {
	t.Parallel()
	log, err := collectortest.Crash(manyUsers)
	require.NoError(t, err)
	p := startPipeline(t, everyLabel...)
	p.send("users", trimmed(log))
	for release := range 120 {
		logs := logsOf("releases", trimmed(crowd(t, 3)))
		logs.ResourceLogs().At(0).Resource().Attributes().PutStr("service.version", fmt.Sprint("v1.", release))
		require.NoError(t, collectortest.Send(p.otlp, logs))
	}
	p.await(120, "gocrash_dumps_total", "gocrash_workload", "releases")
	p.send("releases", fixture(t, "nil-map"))

	p.await(121, "gocrash_dumps_total", "gocrash_workload", "users")
	for _, workload := range []string{"users", "releases"} {
		scrape := p.await(1, "gocrash_bugs_total", "gocrash_workload", workload, "gocrash_cause", "nil_map_write")
		bug := scrape.Select("gocrash_bugs_total", "gocrash_workload", workload, "gocrash_cause", "nil_map_write")[0]
		assert.Regexp(t, `^write to a nil map in \w`, bug.Labels["gocrash_bug_title"])
	}
}

func TestAnUpgradeKeepsTheSeries(t *testing.T) {
	t.Parallel()
	p := startPipeline(t, append([]string{connectorStorage, lastingZero}, everyLabel...)...)
	p.send("shop", trimmed(crowd(t, 3)))
	before := p.await(0, "gocrash_bugs_total")
	p.dropSetting(lastingZero)
	p.restart(syscall.SIGTERM)
	after := p.await(1, "gocrash_bugs_total")
	assert.Equal(t, before.Select("gocrash_bugs_total")[0].Labels, after.Select("gocrash_bugs_total")[0].Labels)

	// An upgrade differs from that restart only in the collector's version.
	root, err := collectortest.Root()
	require.NoError(t, err)
	banner, err := exec.Command(filepath.Join(root, "bin", "otelcol-gocrash"), "--version").Output()
	require.NoError(t, err)
	words := strings.Fields(string(banner))
	assert.NotContains(t, fmt.Sprint(after), words[len(words)-1])
}

// The fixture is the file that release 0.1.0 left at its end. It is never made again. It holds three
// panics of shop with the ids 1 to 3, of which a scrape had shown two, and their title has the message's words.
func TestTheConnectorsStorageOfTheFirstReleaseOpens(t *testing.T) {
	t.Parallel()
	p := newPipeline(t, append([]string{connectorStorage, "connectors::go_crash::series_expiration: 1000000h"}, everyLabel...)...)
	p.restore("connector-0.1.0.gz", "connector_go_crash_")

	p.start()
	p.await(1, "gocrash_bugs_total", "gocrash_bug_title", "panic in main.checkout", "gocrash_release", "v1.4.0")
	p.await(1, "gocrash_dumps_total") // the series has lost otel_scope_version, so it counts only what was not shown

	for _, id := range []string{"3", "4"} {
		logs := logsOf("shop", []string{""})
		r := collectortest.Flatten(logs)[0]
		r.SetEventName(schema.EventDump)
		r.Attributes().PutStr(schema.ID, id)
		r.Attributes().PutStr(schema.Type, map[string]string{"3": "panic", "4": "signal"}[id])
		require.NoError(t, collectortest.Send(p.otlp, logs))
	}
	scrape := p.await(1, "gocrash_dumps_total", "gocrash_type", "signal")
	assert.InDelta(t, 2, scrape.Select("gocrash_dumps_total").Sum(), 0, "it knows the dumps that it has counted")
}
