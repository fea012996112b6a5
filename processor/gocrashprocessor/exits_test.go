package gocrashprocessor

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/testing/memstore"
)

const fatalLine = `time="2026-03-14T09:00:00Z" level=fatal msg="cannot connect to db"`

// shipped has the settings of the configurations in deploy/.
func shipped(c *Config) { c.Exits, c.ContextLines, c.ReleaseField = true, 20, "version" }

// runOf returns lines of one run of a pod's container, as the container operator gives them.
func runOf(pod string, restarts int, lines ...string) plog.Logs {
	logs := logsOf("shop", lines...)
	resource := logs.ResourceLogs().At(0).Resource().Attributes()
	resource.PutStr("k8s.pod.name", pod)
	resource.PutStr("k8s.container.name", "shop")
	resource.PutStr("k8s.container.restart_count", strconv.Itoa(restarts))
	return on("stderr", logs)
}

func on(channel string, logs plog.Logs) plog.Logs {
	for _, lr := range recordsOf(logs).All() {
		lr.Attributes().PutStr("log.iostream", channel)
	}
	return logs
}

// deaths lets all evidence ripen, and returns the type and message of each dump record so far.
func (r *rig) deaths() (deaths []string) {
	pass(3*r.config.IdleTimeout + exitGrace)
	for _, dump := range r.next.events(schema.EventDump) {
		deaths = append(deaths, dump.attr(schema.Type)+": "+dump.attr(schema.ExceptionMessage))
	}
	assert.Zero(r.t, r.count("internal_errors", ""))
	return deaths
}

func TestEachRunsDeathCountsOnce(t *testing.T) {
	for name, c := range map[string]struct {
		lines []string
		want  string
	}{
		"no stack":                  {[]string{"starting", "2026/03/14 09:00:00 cannot connect to db"}, "exit: cannot connect to db"},
		"last words that were held": {[]string{"starting", "panic: out of luck"}, "exit: panic: out of luck"},
		"last words above a stack": {
			append([]string{"no route"}, slices.Repeat([]string{"shop/db.Open", "\t/app/db/db.go:7"}, 20)...), "exit: no route",
		},
		"a fatal record": {[]string{"starting", fatalLine}, "log_fatal: cannot connect to db"},
		"a dump":         {boom, "panic: boom"},
	} {
		for _, nextRunFirst := range []bool{false, true} {
			inBubble(t, shipped, func(t *testing.T, r *rig) {
				runs := []plog.Logs{runOf("shop-0", 3, c.lines...), runOf("shop-0", 4, "starting")}
				if nextRunFirst {
					slices.Reverse(runs)
				}
				r.consume(runs[0])
				pass(time.Second)
				r.consume(runs[1])
				assert.Equal(t, []string{c.want}, r.deaths(), name)
			})
		}
	}
}

func TestARecoveredPanicCanBeTheLastWords(t *testing.T) {
	inBubble(t, shipped, func(t *testing.T, r *rig) {
		r.consume(runOf("shop-0", 0, "request served", "2026/03/14 09:00:00 recovered from panic: boom",
			"goroutine 1 [running]:", "main.main.func1()", "\t/app/main.go:9 +0x1", "panic({0x1, 0x2})",
			"\t/usr/local/go/src/runtime/panic.go:785 +0x1", "main.main()", "\t/app/main.go:12 +0x1"))
		r.consume(runOf("shop-0", 1, "starting"))
		deaths := r.deaths()
		require.Len(t, deaths, 2)
		assert.Equal(t, "exit: recovered from panic: boom", deaths[1])
	})
}

func TestAnExitsRecordIsOfItsEndAndNotOfItsFirstLine(t *testing.T) {
	inBubble(t, shipped, func(t *testing.T, r *rig) {
		logs := runOf("shop-0", 0, "level=info version=1.4.2 msg=starting", "no route to host")
		first := recordsOf(logs).At(0)
		first.SetTimestamp(pcommon.NewTimestampFromTime(time.Now()))
		first.SetTraceID(pcommon.TraceID{7})
		first.Attributes().PutStr("user", "ada")
		r.consume(logs)
		pass(time.Hour)
		restarted := time.Now()
		r.consume(runOf("shop-0", 1, "starting"))
		require.Len(t, r.deaths(), 1)

		exit := r.next.events(schema.EventDump)[0]
		assert.WithinRange(t, exit.Timestamp().AsTime(), restarted, time.Now())
		assert.Equal(t, plog.SeverityNumberFatal, exit.SeverityNumber())
		assert.Equal(t, []string{"app.log", "1.4.2", ""}, []string{exit.attr("log.file.name"), exit.attr(schema.Release), exit.attr("user")})
		assert.True(t, exit.TraceID().IsEmpty())
		assert.Equal(t, "level=info version=1.4.2 msg=starting\nno route to host", r.next.events(schema.EventContext)[0].Body().Str())
		assert.Len(t, r.next.ordinary(), 3, "the lines themselves pass")
	})
}

func TestSystemdsNoticeIsReadWithTheLinesBeforeIt(t *testing.T) {
	const at = "Mar 14 09:00:00 web-1 "
	lines := []string{at + "shop[7]: cannot connect to db", at + "systemd[1]: shop.service: Main process exited, code=exited, status=1/FAILURE"}
	for i := range 50 {
		lines = append(lines, fmt.Sprintf("%sshop[8]: order %d stored", at, i))
	}
	for name, before := range map[string][]string{"in a plain batch": nil, "in a planned one": {at + "cron[3]: panic: no stack follows"}} {
		inBubble(t, shipped, func(t *testing.T, r *rig) {
			r.send("syslog", slices.Concat(before, lines)...)
			assert.Equal(t, []string{"exit: cannot connect to db"}, r.deaths(), name)
		})
	}
}

func TestRefusedEvidenceCountsOnlyWhenItIsAccepted(t *testing.T) {
	inBubble(t, shipped, func(t *testing.T, r *rig) {
		r.next.refuse(errBusy)
		require.Error(t, r.ConsumeLogs(t.Context(), logsOf("shop", "starting", fatalLine)))
		r.next.refuse(nil)
		assert.Empty(t, r.deaths())
		r.send("shop", "starting", fatalLine)
		assert.Len(t, r.deaths(), 1)
		assert.Equal(t, "starting\n"+fatalLine, r.next.events(schema.EventContext)[0].Body().Str())
	})
}

func TestAnExitIsReportedAtShutdownAndOutlivesARefusal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		next, store := &downstream{}, memstore.New(nil)
		r := start(t, next, store, shipped)
		r.send("shop", fatalLine)
		next.refuse(errBusy)
		require.NoError(t, r.Shutdown(t.Context()))
		next.refuse(nil)
		r = start(t, next, store, shipped)
		r.assertAllIsLetGo()
		assert.Equal(t, []string{"log_fatal: cannot connect to db"}, r.deaths())
		assert.Len(t, store.Values(), 1, "only the count of slots is left")
	})
}

func TestADumpExplainsTheRestartOfItsContainerAfterOurOwn(t *testing.T) {
	for name, interrupt := range interruptions {
		synctest.Test(t, func(t *testing.T) {
			next, store := &downstream{}, memstore.New(nil)
			r := start(t, next, store, shipped)
			r.consume(runOf("shop-0", 0, boom...))
			r = start(t, next, interrupt(r, store), shipped)
			r.consume(runOf("shop-0", 1, "starting"))
			assert.Equal(t, []string{"panic: boom"}, r.deaths(), name)
		})
	}
}

func TestAFloodOfExitsIsReportedEarly(t *testing.T) {
	inBubble(t, func(c *Config) { c.Exits = true }, func(t *testing.T, r *rig) {
		const deaths = 10_100
		r.send("shop", slices.Repeat([]string{fatalLine}, deaths)...)
		assert.NotEmpty(t, r.next.events(schema.EventDump))
		assert.Equal(t, int64(1), r.count("limits_reached", "exits"))
		assert.Len(t, r.deaths(), deaths)
	})
}

func TestTheDefaultsCopyAndCountNothingNew(t *testing.T) {
	inBubble(t, nil, func(t *testing.T, r *rig) {
		r.consume(runOf("shop-0", 0, "starting", fatalLine))
		r.consume(runOf("shop-0", 1, "starting"))
		r.consume(runOf("shop-0", 2, slices.Concat([]string{"starting"}, boom)...))
		assert.Equal(t, []string{"panic: boom"}, r.deaths())
		assert.Empty(t, r.next.events(schema.EventContext))
	})
}

func TestADeathTakesItsOwnLastLinesAlong(t *testing.T) {
	inBubble(t, func(c *Config) { c.ContextLines, c.MetadataKeys = 3, []string{"tenant"} }, func(t *testing.T, r *rig) {
		send := func(tenant string, logs plog.Logs) { require.NoError(t, r.ConsumeLogs(asTenant(tenant), logs)) }
		send("a", logsOf("shop", "too old", "one"))
		send("b", logsOf("shop", "another tenant's"))
		send("a", logsOf("other", "another service's"))
		send("a", logsOf("shop", slices.Concat([]string{"two", "three"}, boom, []string{"level=info msg=later"})...))
		send("a", logsOf("server", slices.Concat([]string{"serving", "http: panic serving 10.0.0.1:1: boom"}, boom[2:])...))
		dumps := r.idle()
		require.Len(t, dumps, 2)

		contexts := r.next.events(schema.EventContext)
		require.Len(t, contexts, 1, "a recovered panic is no death")
		death := dumps[slices.IndexFunc(dumps, func(d delivery) bool { return d.service == "shop" })]
		assert.Equal(t, "one\ntwo\nthree", contexts[0].Body().Str())
		assert.Equal(t, []string{"a", death.attr(schema.ID), death.attr(schema.BugID)},
			[]string{contexts[0].tenant, contexts[0].attr(schema.ID), contexts[0].attr(schema.ContextBugID)})
	})
}

func TestADumpNamesItsReleaseAndTrace(t *testing.T) {
	const trace = "4bf92f3577b34da6a3ce929d0e0e4736"
	logged := fmt.Sprintf(`{"level":"error","trace_id":%q,"msg":%q}`, trace, strings.Join(boom, "\n"))
	for _, keepOriginal := range []bool{false, true} {
		inBubble(t, func(c *Config) { c.ReleaseField, c.KeepOriginal = "version", keepOriginal }, func(t *testing.T, r *rig) {
			r.send("shop", `{"level":"info","version":"1.4.2","msg":"starting"}`)
			r.send("shop", logged)
			dumps := r.idle()
			require.Len(t, dumps, 1)
			assert.Equal(t, "1.4.2", dumps[0].attr(schema.Release))
			assert.Equal(t, trace, dumps[0].TraceID().String())
		})
	}
}

func TestALineThatOnlyLooksLikeARecordHoldsUpNoExit(t *testing.T) {
	inBubble(t, shipped, func(t *testing.T, r *rig) {
		for restarts := range 2 {
			r.consume(runOf("odd-0", restarts, `{main} FATAL upstream replied "level":"fatal"`))
			for pod := range 5 {
				r.consume(runOf(fmt.Sprint("shop-", pod), restarts, "no db"))
			}
		}
		assert.Len(t, r.deaths(), 6)
	})
}

func TestADeathBehindAParserCountsOnceWhateverItsLevelsKey(t *testing.T) {
	for _, key := range []string{"level", "@level", "L", "Severity"} {
		inBubble(t, shipped, func(t *testing.T, r *rig) {
			logged := fmt.Sprintf(`{%q:"panic","hostname":"web-1","msg":"boom"}`, key)
			logs := logsOf("shop", slices.Concat([]string{"starting", logged}, boom)...)
			require.NoError(t, recordsOf(logs).At(1).Attributes().FromRaw(fields{"log.file.name": "app.log", key: "panic", "hostname": "web-1", "msg": "boom"}))
			r.consume(logs)
			assert.Equal(t, []string{"panic: boom"}, r.deaths(), key)
		})
	}
}

func TestARecordThatIsParsedIntoTheBodyGivesWhatItsLineGives(t *testing.T) {
	logrusPanic := slices.Concat([]string{`{"error":"no disk","level":"panic","msg":"boom","time":"2026-03-14T09:00:00Z"}`, "panic: (*logrus.Entry) 0xc0001"}, boom[1:])
	for want, lines := range map[string][]string{
		"log_fatal: logrus: no db":  {`{"error":"no db","level":"fatal","msg":"logrus","time":"2026-03-14T09:00:00Z"}`},
		"log_fatal: zerolog: no db": {`{"level":"fatal","error":"no db","time":"2026-03-14T09:00:00Z","message":"zerolog"}`},
		"log_fatal: zap":            {`{"level":"fatal","ts":1773478802.5,"caller":"shop/main.go:9","msg":"zap"}`},
		"panic: boom: no disk":      logrusPanic,
		"":                          {`{"level":"fatal","time":1773478802000,"pid":7,"msg":"pino goes on"}`},
	} {
		for _, isParsed := range []bool{false, true} {
			inBubble(t, shipped, func(t *testing.T, r *rig) {
				logs := logsOf("shop", lines...)
				if isParsed {
					var parsed fields
					require.NoError(t, json.Unmarshal([]byte(lines[0]), &parsed))
					require.NoError(t, recordsOf(logs).At(0).Body().SetEmptyMap().FromRaw(parsed))
				}
				r.consume(logs)
				assert.Equal(t, want, strings.Join(r.deaths(), "\n"), "parsed: %t", isParsed)
			})
		}
	}
}

func TestALongRecordGivesItsWordsFromAnEarlierBatch(t *testing.T) {
	logged := fmt.Sprintf(`{"level":"error","msg":"job failed","job":%q,"error":"assignment to entry in nil map"}`, strings.Repeat("x", 5000))
	lines := []string{logged, "goroutine 7 [running]:", "panic({0x1, 0x2})", "\t/go/src/runtime/panic.go:792 +0x1", "main.job()", "\t/src/main.go:12 +0x1"}
	for _, size := range []int{1, len(lines)} {
		inBubble(t, nil, func(t *testing.T, r *rig) {
			for batch := range slices.Chunk(lines, size) {
				r.send("shop", batch...)
			}
			assert.Equal(t, "nil_map_write", r.idle()[0].attr(schema.Cause), size)
		})
	}
}

func TestEveryDumpHasATimeAndATypeOrAMessage(t *testing.T) {
	inBubble(t, shipped, func(t *testing.T, r *rig) {
		r.send("bare", boom[2:]...)
		r.consume(runOf("shop-0", 0, "serving"))
		r.consume(runOf("shop-0", 1, "serving"))
		require.Equal(t, []string{"stack_dump: ", "exit: "}, r.deaths())
		for _, dump := range r.idle() {
			assert.NotZero(t, dump.Timestamp())
			assert.Equal(t, dump.attr(schema.Type), dump.attr(schema.ExceptionType))
		}
	})
}

func TestADeathInBackOffOutlivesOurRestart(t *testing.T) {
	for name, interrupt := range interruptions {
		synctest.Test(t, func(t *testing.T) {
			next, store := &downstream{}, memstore.New(nil)
			r := start(t, next, store, shipped)
			r.consume(runOf("shop-0", 0, "level=info version=v1.2.3", "no db"))
			r.consume(runOf("shop-1", 0, "serving"))
			pass(2 * quietRun)
			r = start(t, next, interrupt(r, store), shipped)
			r.consume(runOf("shop-0", 1, "starting"))
			r.consume(runOf("shop-1", 1, "starting"))
			assert.Equal(t, []string{"exit: no db", "exit: "}, r.deaths(), name)
			assert.Equal(t, "v1.2.3", r.idle()[0].attr(schema.Release), name)
		})
	}
}

func TestARunThatBeginsJustBeforeAKillIsKnownAfterIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		next, store := &downstream{}, memstore.New(nil)
		for run := range 3 {
			r := start(t, next, store, shipped)
			r.consume(runOf("shop-0", run, "starting"))
			store = r.kill(store)
		}
		assert.Equal(t, []string{"exit: ", "exit: "}, start(t, next, store, shipped).deaths())
	})
}

func TestANewFileOfAnOldNameIsNotTakenForLinesThatAreReadAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		file := func(day string) plog.Logs {
			logs := logsOf("shop", slices.Concat([]string{"starting", day}, boom)...)
			for i, lr := range recordsOf(logs).All() {
				lr.Attributes().PutInt(offsetKey, int64(100*i))
			}
			return logs
		}
		next, store := &downstream{}, memstore.New(nil)
		r := start(t, next, store, shipped)
		for _, first := range []string{"Monday", "Monday", "Tuesday"} {
			r.consume(file(first))
			store = r.kill(store)
			r = start(t, next, store, shipped)
		}
		assert.Len(t, r.deaths(), 2)
	})
}

func TestARunThatHasGoneOnIsNotStoredAsDead(t *testing.T) {
	for _, goesOnBefore := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			next, store := &downstream{}, memstore.New(nil)
			r := start(t, next, store, shipped)
			r.consume(runOf("shop-0", 0, fatalLine))
			require.Len(t, r.deaths(), 1)
			if goesOnBefore {
				r.consume(runOf("shop-0", 0, "serving"))
			}
			r = start(t, next, r.stopGracefully(store), shipped)
			if !goesOnBefore {
				pass(time.Hour)
				r.consume(runOf("shop-0", 0, "serving"))
			}
			r.consume(runOf("shop-0", 1, "starting"))
			assert.Len(t, r.deaths(), 2)
		})
	}
}

func TestOrdinaryLinesLeaveTheJournalAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := memstore.New(nil)
		r := start(t, &downstream{}, store, shipped)
		r.consume(runOf("shop-0", 0, "serving"))
		pass(time.Minute)
		stored := store.Values()
		for range 5 {
			r.consume(runOf("shop-0", 0, "serving"))
			pass(time.Minute)
		}
		assert.Equal(t, stored, store.Values())
	})
}

func TestAForgottenRunLeavesTheJournalAtOnce(t *testing.T) {
	const containers = maxKept + 3000
	for name, tc := range map[string]struct {
		line string
		most int
	}{"ordinary": {"done", 10_000}, "with a bookmark": {`{"level":"info","fatal":false}`, maxKept}} {
		synctest.Test(t, func(t *testing.T) {
			store := memstore.New(nil)
			r := start(t, &downstream{}, store, shipped)
			for i := range containers {
				r.consume(runOf(fmt.Sprint("job-", i), 0, tc.line))
			}
			pass(time.Second)
			assert.InDelta(t, tc.most, len(store.Values()), 10, name)
			assert.EqualValues(t, containers-10_000, r.count("limits_reached", "runs"), name)
		})
	}
}
