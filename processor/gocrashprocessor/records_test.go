package gocrashprocessor

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/client"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/schema"
)

func TestADumpAcrossBatches(t *testing.T) {
	inBubble(t, func(c *Config) { c.MaxRecordSize = 1024 }, func(t *testing.T, r *rig) {
		first := logsOf("shop", "starting", boom[0])
		lr := recordsOf(first).At(1)
		lr.SetTimestamp(at(100))
		lr.SetTraceID(pcommon.TraceID{1})
		for key, value := range map[string]string{
			"zone": "b", "level": "info", "log.record.original": boom[0], "log.record.uid": "7", "huge": strings.Repeat("\x01", 8000),
		} {
			lr.Attributes().PutStr(key, value)
		}
		require.NoError(t, r.ConsumeLogs(t.Context(), first))
		rest := slices.Concat(boom[1:], waiters(2, 60))
		r.send("shop", rest[:6]...)
		r.send("other", "main.wait()")
		r.send("shop", slices.Concat([]string{"level=info msg=between"}, rest[6:])...)
		assert.Equal(t, []string{"starting", "main.wait()", "level=info msg=between"}, r.next.ordinary(), "ordinary records do not wait")
		assert.Empty(t, r.next.events(schema.EventDump))

		dumps := r.idle()
		require.Len(t, dumps, 1)
		dump, parts, stacks := dumps[0], r.next.events(schema.EventText), r.next.events(schema.EventStack)
		assert.Equal(t, boom[0]+"\n"+strings.Join(rest, "\n"), r.next.text(dump))
		for key, want := range map[string]string{
			schema.Type: "panic", schema.End: "idle", schema.ExceptionMessage: "boom", schema.CodeFunction: "main.main",
			schema.GoroutineCount: "61", schema.Part: "1", schema.PartCount: strconv.Itoa(len(parts) + 1),
		} {
			assert.Equal(t, want, dump.attr(key), key)
		}
		require.Len(t, stacks, 2)
		for i, got := range slices.Concat(dumps, parts, stacks) {
			assert.Equal(t, "shop", got.service)
			assert.Equal(t, dump.attr(schema.ID), got.attr(schema.ID))
			assert.Equal(t, "b", got.attr("zone"))
			assert.Empty(t, got.attr("level")+got.attr("log.record.original")+got.attr("log.record.uid")+got.attr("huge"))
			assert.Equal(t, uint32(1), got.DroppedAttributesCount())
			assert.Equal(t, plog.SeverityNumberFatal, got.SeverityNumber())
			assert.Equal(t, pcommon.TraceID{1}, got.TraceID())
			assert.LessOrEqual(t, len(got.Body().Str()), 1024)
			if i <= len(parts) {
				assert.Equal(t, at(100)+pcommon.Timestamp(i), got.Timestamp())
			}
		}
		assert.Equal(t, int64(1), r.count("dumps", "end=idle,type=panic"))
		r.assertAllIsLetGo()
	})
}

func TestADumpClosesAtTheNextStartAndAtShutdown(t *testing.T) {
	inBubble(t, nil, func(t *testing.T, r *rig) {
		r.send("shop", slices.Concat(boom, boom)...)
		r.send("other", "panic: perhaps", "or not")
		require.Len(t, r.next.events(schema.EventDump), 1)
		require.NoError(t, r.Shutdown(t.Context()))

		dumps := r.next.events(schema.EventDump)
		assert.Equal(t, []string{"complete", "shutdown"}, []string{dumps[0].attr(schema.End), dumps[1].attr(schema.End)})
		assert.NotEqual(t, dumps[0].attr(schema.ID), dumps[1].attr(schema.ID))
		assert.Equal(t, []string{"panic: perhaps", "or not"}, r.next.ordinary())
	})
}

func TestAFalseStartLeavesUnchangedAndInOrder(t *testing.T) {
	inBubble(t, nil, func(t *testing.T, r *rig) {
		r.send("shop", "one", "panic: disk full")
		r.send("shop", "three")
		assert.Equal(t, []string{"one"}, r.next.ordinary())
		r.idle()
		assert.Equal(t, []string{"one", "panic: disk full", "three"}, r.next.ordinary())
		assert.Equal(t, recordsOf(logsOf("shop", "panic: disk full")).At(0), r.next.events("")[1].LogRecord)
		assert.Equal(t, int64(1), r.count("false_starts", ""))
	})
}

func TestOwnRecordsAreNotProcessedAgain(t *testing.T) {
	inBubble(t, nil, func(t *testing.T, r *rig) {
		logs := logsOf("shop", strings.Join(boom, "\n"))
		recordsOf(logs).At(0).Attributes().PutStr(schema.ID, "abc")
		require.NoError(t, r.ConsumeLogs(t.Context(), logs))
		assert.Empty(t, r.idle())
		assert.Len(t, r.next.ordinary(), 1)
	})
}

func TestTextInOtherFields(t *testing.T) {
	const stack = "main.open\n\t/src/open.go:4\nmain.main\n\t/src/main.go:9"
	dump := strings.Join(boom, "\n")
	asJSON, err := json.Marshal(map[string]string{"level": "fatal", "msg": "no archive", "stacktrace": stack})
	require.NoError(t, err)
	for name, c := range map[string]struct {
		lines                    []string
		put                      func(plog.LogRecord, string)
		text, message, otherBody string
	}{
		"bytes": {boom, func(lr plog.LogRecord, line string) { lr.Body().SetEmptyBytes().FromRaw([]byte(line)) }, dump, "boom", ""},
		"journald": {boom, func(lr plog.LogRecord, line string) {
			require.NoError(t, lr.Body().FromRaw(map[string]any{"MESSAGE": line, "_PID": "7"}))
		}, dump, "boom", `{"_PID":"7"}`},
		"attribute": {boom, func(lr plog.LogRecord, line string) { lr.Attributes().PutStr("message", line) }, dump, "boom", ""},
		"bridge": {[]string{stack}, func(lr plog.LogRecord, text string) {
			lr.Body().SetStr("no archive")
			lr.SetSeverityNumber(plog.SeverityNumberFatal)
			lr.Attributes().PutStr("stacktrace", text)
		}, stack, "no archive", "no archive"},
		"json_parser": {[]string{string(asJSON)}, func(lr plog.LogRecord, text string) {
			lr.Body().SetStr(text)
			lr.Attributes().PutStr("stacktrace", stack)
		}, string(asJSON), "no archive", ""},
	} {
		inBubble(t, nil, func(t *testing.T, r *rig) {
			for _, line := range c.lines {
				logs := logsOf("shop")
				c.put(recordsOf(logs).AppendEmpty(), line)
				require.NoError(t, r.ConsumeLogs(t.Context(), logs))
			}
			dumps := r.idle()
			require.Len(t, dumps, 1, name)
			assert.Equal(t, c.text, dumps[0].Body().Str(), name)
			assert.Equal(t, c.message, dumps[0].attr(schema.ExceptionMessage), name)
			assert.Equal(t, c.otherBody, dumps[0].attr(schema.Body), name)
			assert.Empty(t, dumps[0].attr("message")+dumps[0].attr("stacktrace"), name)
			assert.Empty(t, r.next.ordinary(), name)
		})
	}
}

func TestAnErrorRecordWithAStackPasses(t *testing.T) {
	inBubble(t, nil, func(t *testing.T, r *rig) {
		logs := logsOf("shop", "upload failed")
		recordsOf(logs).At(0).SetSeverityText("error")
		recordsOf(logs).At(0).Attributes().PutStr("stacktrace", "main.upload\n\t/src/main.go:9")
		require.NoError(t, r.ConsumeLogs(t.Context(), logs))
		assert.Equal(t, []string{"upload failed"}, r.next.ordinary())
		assert.Empty(t, r.idle())
	})
}

func TestStreamsAndTenantsStayApart(t *testing.T) {
	inBubble(t, func(c *Config) { c.MetadataKeys = []string{"tenant"} }, func(t *testing.T, r *rig) {
		for _, line := range boom {
			for _, tenant := range []string{"a", "b"} {
				logs := logsOf("shop", line, line)
				recordsOf(logs).At(1).Attributes().PutStr("log.file.name", "other.log")
				ctx := client.NewContext(context.Background(), client.Info{Metadata: client.NewMetadata(map[string][]string{"Tenant": {tenant}})})
				require.NoError(t, r.ConsumeLogs(ctx, logs))
			}
		}
		var got []string
		for _, dump := range r.idle() {
			assert.Equal(t, strings.Join(boom, "\n"), dump.Body().Str())
			got = append(got, dump.tenant+" "+dump.attr("log.file.name"))
		}
		assert.ElementsMatch(t, []string{"a app.log", "a other.log", "b app.log", "b other.log"}, got)
	})
}

func TestKeepOriginalHoldsNothingBack(t *testing.T) {
	inBubble(t, func(c *Config) { c.KeepOriginal, c.MaxRecordSize = true, 1024 }, func(t *testing.T, r *rig) {
		lines := slices.Concat([]string{"a worker: panic: none", "fine"}, boom, waiters(2, 100), []string{"panic: perhaps"})
		for i, line := range lines {
			r.send("shop", line)
			require.Len(t, r.next.ordinary(), i+1)
		}
		dumps := r.idle()
		require.Len(t, dumps, 1)
		assert.Equal(t, lines, r.next.ordinary())
		assert.Equal(t, "panic: boom", dumps[0].Body().Str())
		assert.Equal(t, "101", dumps[0].attr(schema.GoroutineCount))
		assert.Equal(t, "app.log", dumps[0].attr("log.file.name"))
		assert.Empty(t, r.next.events(schema.EventText))
	})
}

func TestRepeatsLoseWhatIsDerived(t *testing.T) {
	recovered := slices.Concat([]string{"http: panic serving 10.0.0.1:1: boom"}, boom[2:], waiters(2, 1))
	text := strings.Join(recovered, "\n")
	for _, dropText := range []bool{false, true} {
		inBubble(t, func(c *Config) { c.Repeats = RepeatsConfig{PerMinute: 2, DropText: dropText} }, func(t *testing.T, r *rig) {
			r.send("shop", slices.Repeat(recovered, 5)...)
			r.send("other", slices.Repeat(boom, 5)...)
			r.idle()
			pass(time.Minute)
			r.send("shop", recovered...)
			var full, withText int
			for _, dump := range r.idle() {
				assert.NotEmpty(t, dump.attr(schema.Fingerprint))
				if dump.service == "other" {
					assert.Equal(t, strings.Join(boom, "\n"), dump.Body().Str(), "a death keeps its text")
					continue
				}
				full += min(1, len(dump.attr(schema.ExceptionStacktrace)))
				if dump.Body().Str() == text {
					withText++
				} else {
					assert.Equal(t, strconv.Itoa(len(text)), dump.attr(schema.DroppedText))
				}
			}
			assert.Equal(t, 3, full, "two in the first minute, and one in the next")
			assert.Len(t, r.next.events(schema.EventStack), 3*2)
			assert.Equal(t, map[bool]int{false: 6, true: 3}[dropText], withText)
			assert.Equal(t, int64((6-withText)*len(text)), r.count("dropped_bytes", ""))
		})
	}
}

func TestMaxTextSize(t *testing.T) {
	inBubble(t, func(c *Config) { c.MaxTextSize = 100 }, func(t *testing.T, r *rig) {
		lines := slices.Concat(boom, waiters(2, 50))
		r.send("shop", lines...)
		dump, text := r.idle()[0], strings.Join(lines, "\n")
		assert.Equal(t, text[:100], r.next.text(dump))
		assert.Equal(t, strconv.Itoa(len(text)-100), dump.attr(schema.DroppedText))
		assert.Equal(t, "51", dump.attr(schema.GoroutineCount))
	})
}

func TestAFieldThatIsNoCopyIsInherited(t *testing.T) {
	inBubble(t, nil, func(t *testing.T, r *rig) {
		logs := logsOf("shop", strings.Join(boom, "\n"))
		recordsOf(logs).At(0).Attributes().PutStr("stacktrace", "main.onlyHere\n\t/src/only.go:3")
		require.NoError(t, r.ConsumeLogs(t.Context(), logs))
		require.Len(t, r.idle(), 1)
		assert.Contains(t, r.next.everything(), "main.onlyHere")
	})
}

func TestALaterRecordsBodyIsKept(t *testing.T) {
	for name, attr := range map[string][2]string{
		"stack":  {"stack", "goroutine 7 [select]:\nmain.wait()\n\t/src/wait.go:3 +0x1"},
		"panic":  {"stack", "panic: second\n\ngoroutine 7 [running]:\nmain.wait()\n\t/src/wait.go:3 +0x1"},
		"header": {"msg", "goroutine 7 [select]:"},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, nil, func(t *testing.T, r *rig) {
				r.send("shop", boom...)
				logs := logsOf("shop", "order 42 was charged")
				recordsOf(logs).At(0).Attributes().PutStr(attr[0], attr[1])
				require.NoError(t, r.ConsumeLogs(t.Context(), logs))
				r.idle()
				assert.Contains(t, r.next.everything(), "order 42 was charged")
			})
		})
	}
}

func TestAnEventWithoutTextIsNoBlankLine(t *testing.T) {
	for _, name := range []string{"empty body", "map body"} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, nil, func(t *testing.T, r *rig) {
				r.send("shop", boom...)
				logs := logsOf("shop", "")
				if lr := recordsOf(logs).At(0); name == "map body" {
					require.NoError(t, lr.Body().SetEmptyMap().FromRaw(map[string]any{"level": "info", "msg": "", "order": "order-42"}))
				} else {
					lr.SetEventName("order.charged")
					lr.Attributes().PutStr("order", "order-42")
				}
				require.NoError(t, r.ConsumeLogs(t.Context(), logs))
				r.idle()
				assert.Contains(t, r.next.everything(), "order-42")
			})
		})
	}
}
