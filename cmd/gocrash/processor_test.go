package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/otel-gocrash/gocrash/internal/render/jsonl"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/processor/processortest"

	"github.com/otel-gocrash/gocrash/internal/logfile"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/testing/crashtest"
	"github.com/otel-gocrash/gocrash/processor/gocrashprocessor"
)

var seeds = flag.Uint64("seeds", 30, "how many logs the comparison with the processor makes")

// processed returns the attributes of the processor's dump records as lines of JSON, each with its context.
func processed(t *testing.T, lines []string, batchSize func() int) string {
	t.Helper()
	factory, sink := gocrashprocessor.NewFactory(), new(consumertest.LogsSink)
	config := factory.CreateDefaultConfig().(*gocrashprocessor.Config)
	config.IdleTimeout = time.Hour // a slow machine must not end a dump
	config.Exits, config.ContextLines, config.ReleaseField = true, logfile.LastLines, logfile.ReleaseField
	p, err := factory.CreateLogs(t.Context(), processortest.NewNopSettings(factory.Type()), config, sink)
	require.NoError(t, err)

	require.NoError(t, p.Start(t.Context(), componenttest.NewNopHost()))
	for len(lines) > 0 {
		in, n := plog.NewLogs(), min(batchSize(), len(lines))
		records := in.ResourceLogs().AppendEmpty().ScopeLogs().AppendEmpty().LogRecords()
		for _, line := range lines[:n] {
			records.AppendEmpty().Body().SetStr(line)
		}
		require.NoError(t, p.ConsumeLogs(t.Context(), in))
		lines = lines[n:]
	}
	require.NoError(t, p.Shutdown(t.Context()))

	var (
		out     strings.Builder
		context string // it comes just before its dump
	)
	for _, logs := range sink.AllLogs() {
		for _, resource := range logs.ResourceLogs().All() {
			for _, lr := range resource.ScopeLogs().At(0).LogRecords().All() {
				switch lr.EventName() {
				case schema.EventContext:
					context = lr.Body().Str()
				case schema.EventDump:
					if context != "" {
						lr.Attributes().PutStr(jsonl.KeyContext, context)
					}
					require.NoError(t, json.NewEncoder(&out).Encode(lr.Attributes().AsRaw()))
					context = ""
				}
			}
		}
	}
	return out.String()
}

// agreed returns what the processor and the command both say of each dump.
func agreed(t *testing.T, output string, except ...string) (dumps []string) {
	t.Helper()
	for _, fields := range jsonLines(t, output) {
		if fields[schema.Fatal] != true {
			delete(fields, jsonl.KeyContext)
		}
		maps.DeleteFunc(fields, func(key string, _ any) bool {
			return slices.Contains(except, key) || slices.Contains([]string{
				jsonl.KeyFile, jsonl.KeyLine, jsonl.KeyTime, jsonl.KeyStacks, jsonl.KeyProgram, jsonl.KeyGrowth,
				schema.ID, schema.Part, schema.PartCount, schema.End, schema.SubjectUnit,
			}, key)
		})
		text, err := json.MarshalIndent(fields, "", " ")
		require.NoError(t, err)
		dumps = append(dumps, string(text))
	}
	return dumps
}

func TestTheCommandAgreesWithTheProcessorBehindFileLog(t *testing.T) {
	t.Parallel()
	for _, f := range crashtest.Fixtures(t) {
		var lines []string // file_log trims them, and drops the blank ones
		for line := range strings.Lines(f.Text) {
			if line = strings.TrimSpace(line); line != "" {
				lines = append(lines, line)
			}
		}
		except := []string{jsonl.KeyContext}
		if f.Name == "multiline" || f.Name == "ginkgo-nil" { // their value has a blank line
			except = append(except, schema.ExceptionMessage)
		}
		want := agreed(t, processed(t, lines, func() int { return len(lines) }), except...)
		assert.Equal(t, want, agreed(t, piped(f.Text, "--format=json", "--exits").out, except...), f.String())
	}
}

// hostLog returns the lines of three programs that log, crash and exit.
func hostLog(rng *rand.Rand, fixtures []crashtest.Fixture) (lines []string) {
	pids, style := map[string]int{"shop": 100, "till": 200, "systemd": 1}, rng.IntN(4)
	say := func(program string, texts ...string) {
		prefix := [...]string{
			"",
			program + "-1  | ",
			fmt.Sprintf("Mar 14 09:00:%02d node-1 %s: ", len(lines)/40%60, program),
			fmt.Sprintf("Mar 14 09:00:%02d node-1 %s[%d]: ", len(lines)/40%60, program, pids[program]),
		}[style]
		for _, text := range texts {
			lines = append(lines, prefix+text)
		}
	}
	for i := range 30 {
		program := []string{"shop", "till"}[rng.IntN(2)]
		switch rng.IntN(12) {
		case 0, 1:
			say(program, strings.Split(strings.TrimSuffix(fixtures[rng.IntN(len(fixtures))].Text, "\n"), "\n")...)
			pids[program]++
		case 2:
			say(program, fmt.Sprintf(`time="2026-03-14T09:00:00Z" level=fatal msg="no licence %d"`, i))
			pids[program]++
		case 3:
			say("systemd", program+".service: Main process exited, code=exited, status="+[]string{"1/FAILURE", "2/INVALIDARGUMENT"}[rng.IntN(2)])
			pids[program]++
		case 4:
			say(program, fmt.Sprintf(`{"level":"info","msg":"starting","service":{"version":"v1.%d.0"}}`, i))
		case 5:
			say(program, fmt.Sprintf(`{"level":"error","msg":"job failed","job":%q,"error":"no disk"}`, strings.Repeat("x", rng.IntN(6000))))
			say(program, "goroutine 7 [running]:", "panic({0x1, 0x2})", "\t/go/src/runtime/panic.go:792 +0x1", "main.job()", "\t/src/main.go:12 +0x1")
		case 6:
			say(program, []string{"panic: no stack follows", "a worker panicked", "cannot connect to db"}[rng.IntN(3)])
		default:
			for range rng.IntN(1 + rng.IntN(90)) {
				say(program, fmt.Sprintf("level=info msg=served order=%d", len(lines)))
			}
		}
	}
	return lines
}

func TestTheCommandAgreesWithTheProcessorHoweverBatchesAreCut(t *testing.T) {
	t.Parallel()
	fixtures := slices.DeleteFunc(crashtest.Fixtures(t), func(f crashtest.Fixture) bool {
		return len(f.Text) > 8<<10 || strings.ContainsAny(f.Text, "\r\u00a0") // the command takes these off
	})
	kinds := map[string]bool{}
	for seed := range *seeds {
		rng := rand.New(rand.NewPCG(seed, 0))
		lines, longest := hostLog(rng, fixtures), []int{1, 5, 100, 10_000}[rng.IntN(4)]
		out := piped("starting\n"+strings.Join(lines, "\n")+"\n", "--format=json", "--exits").out
		want := processed(t, append([]string{"starting"}, lines...), func() int { return 1 + rng.IntN(longest) })
		require.Equal(t, strings.Join(agreed(t, want), "\n"), strings.Join(agreed(t, out), "\n"), "seed %d", seed)
		for _, dump := range jsonLines(t, out) {
			kinds[fmt.Sprint(dump[schema.Type], " ", dump[jsonl.KeyContext] != nil, " ", dump[schema.Release] != nil)] = true
		}
	}
	assert.Subset(t, slices.Collect(maps.Keys(kinds)), []string{"panic true true", "exit true true", "log_fatal true true"})
}
