package gocrashsentryexporter

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/testing/sentrytest"
)

const failedStack = `shop/orders.(*Order).Total(...)
	/src/orders/order.go:42
github.com/acme/lib.Call(...)
	/go/pkg/mod/github.com/acme/lib@v1.2.0/call.go:7
main.serve(...)
	/src/main.go:20
...additional frames elided...
created by net/http.(*Server).Serve
	/usr/local/go/src/net/http/server.go:3454`

func TestAPanicsEvent(t *testing.T) {
	const repository = "https://git.example.com/acme/shop/blob/v1.4.0/"
	logs := crash("1", raw{"k8s.pod.name": "shop-0", "deployment.environment.name": "eu/prod"}, raw{
		schema.Cause: "nil_dereference", schema.Release: "v1.4.0", schema.Diagnosis: "A nil *Order.",
		schema.ExceptionType: "runtime.Error", schema.ExceptionMessage: "nil pointer dereference",
		schema.ExceptionStacktrace: "runtime stack:\nruntime.throw(...)\n\truntime/panic.go:1\n\ngoroutine 7 [running]:\n" + failedStack,
		schema.CodeFunction:        "shop/orders.(*Order).Total", schema.CodeFile: "/src/orders/order.go", schema.CodeLine: 42,
		schema.SourceURL: repository + "orders/order.go#L42",
	})
	first, when := logs.ResourceLogs().At(0).ScopeLogs().At(0).LogRecords().At(0), time.Date(2026, 3, 14, 9, 0, 0, 0, time.UTC)
	first.SetTimestamp(pcommon.NewTimestampFromTime(when))
	first.SetTraceID(pcommon.TraceID{15: 1})
	first.SetSpanID(pcommon.SpanID{7: 2})
	addRecord(logs, schema.EventStack, "9 goroutines [select]:\n\t/src/wait.go:3\n\t/src/main.go:9", raw{schema.ID: "1", schema.StackState: "select"})
	addRecord(logs, schema.EventStack, "1 goroutine [running]:\n"+failedStack, raw{schema.ID: "1", schema.StackState: "running"})
	addRecord(logs, schema.EventContext, "starting\npaid", raw{schema.ID: "1"})
	addRecord(logs, schema.EventContext, "another dump's", raw{schema.ID: "2"})
	addRecord(logs, "", "an ordinary line", raw{schema.ID: "1"})

	e := eventOf(t, logs)
	assert.Equal(t, "/api/1/envelope/", e.Path)
	assert.Equal(t, "6b86b273ff344ce19d6b804eff5a3f57", e.ID, "a later release must give a stored dump the same id")
	assert.Equal(t, []string{"go", "fatal", "shop@v1.4.0", "eu-prod", "A nil *Order."}, []string{e.Platform, e.Level, e.Release, e.Environment, e.LogEntry.Formatted})
	assert.Equal(t, when, e.Timestamp)
	assert.Equal(t, []string{"b1-a"}, e.Fingerprint)
	assert.Equal(t, map[string]string{"trace_id": first.TraceID().String(), "span_id": first.SpanID().String()}, e.Contexts.Trace)
	assert.Equal(t, map[string]string{
		"service": "shop", "k8s.pod.name": "shop-0", schema.ID: "1", schema.BugID: "b1-a", schema.Type: "panic", schema.Cause: "nil_dereference",
	}, e.Tags)
	assert.Equal(t, "[{starting} {paid}]", fmt.Sprint(e.Breadcrumbs.Values))
	assert.NotRegexp(t, "raw text|ordinary line", string(e.Envelope))

	exception := e.Exception.Values[0]
	assert.Equal(t, "runtime.Error: nil pointer dereference", exception.Type+": "+exception.Value)
	assert.False(t, exception.Mechanism.Handled)
	assert.Equal(t, []sentrytest.Frame{
		{Module: "net/http", Function: "(*Server).Serve", Filename: "net/http/server.go", Lineno: 3454},
		{Module: "main", Function: "serve", Filename: "/src/main.go", Lineno: 20, InApp: true, SourceLink: repository + "main.go#L20"},
		{Module: "github.com/acme/lib", Function: "Call", Filename: "call.go", Lineno: 7, SourceLink: "https://github.com/acme/lib/blob/v1.2.0/call.go#L7"},
		{Module: "shop/orders", Function: "(*Order).Total", Filename: "/src/orders/order.go", Lineno: 42, InApp: true, SourceLink: repository + "orders/order.go#L42"},
	}, exception.Stacktrace.Frames)

	var threads []string
	for _, thread := range e.Threads.Values {
		threads = append(threads, fmt.Sprint(thread.Name, ", ", thread.State, ", ", thread.Crashed, thread.ID == exception.ThreadID, len(thread.Stacktrace.Frames)))
	}
	assert.Equal(t, []string{"1 goroutine [running], running, true true 0", "runtime stack, , false false 1", "9 goroutines [select], select, false false 2"}, threads)
}

func TestAHangsEventShowsItsHolder(t *testing.T) {
	logs := crash("1", nil, raw{
		schema.Type: "stack_dump", schema.Findings: []any{"blocked_holder"}, schema.BugTitle: "blocked holder in main.flush",
		schema.Diagnosis: "main.flush holds the Cache lock.", schema.ExceptionStacktrace: "goroutine 1 [sleep]:\nmain.main(...)\n\tshop/main.go:1",
	})
	addRecord(logs, schema.EventStack, "1 goroutine [chan send]:\nmain.flush(...)\n\tshop/main.go:2", raw{schema.ID: "1", schema.StackHolds: "Cache.mu"})
	addRecord(logs, schema.EventStack, "8 goroutines [sync.Mutex.Lock]:\nmain.get(...)\n\tshop/main.go:3", raw{schema.ID: "1", schema.StackAwaits: "Cache.mu"})

	e := eventOf(t, logs)
	exception := e.Exception.Values[0]
	assert.Equal(t, "warning, blocked holder in main.flush: main.flush holds the Cache lock.", e.Level+", "+exception.Type+": "+exception.Value)
	assert.Equal(t, "flush", e.Innermost().Function)
	holder, waiters := e.Threads.Values[0], e.Threads.Values[1]
	assert.False(t, holder.Crashed)
	assert.Equal(t, map[string]sentrytest.Lock{"Cache.mu": {Type: "locked"}}, holder.HeldLocks)
	assert.Equal(t, map[string]sentrytest.Lock{"Cache.mu": {Type: "blocked", ThreadID: holder.ID}}, waiters.HeldLocks)
}

func TestATimeOutsEventHasTheTestsStack(t *testing.T) {
	logs := crash("1", nil, raw{
		schema.Type: "test_timeout", schema.BugTitle: "test timeout in suite.await",
		schema.ExceptionStacktrace: "goroutine 9 [running]:\ntesting.(*M).startAlarm.func1(...)\n\ttesting/testing.go:1",
	})
	addRecord(logs, schema.EventStack, "1 goroutine [select]:\nshop/suite.await(...)\n\tshop/suite/a_test.go:2", raw{schema.ID: "1"})
	assert.Equal(t, "await", eventOf(t, logs).Innermost().Function)
}

func TestARepeatWithoutItsStackStillHasItsPlace(t *testing.T) {
	e := eventOf(t, crash("1", nil, raw{schema.Type: "recovered_panic", schema.CodeFunction: "main.f", schema.CodeFile: "shop/main.go", schema.CodeLine: 3}))
	assert.Equal(t, sentrytest.Frame{Module: "main", Function: "f", Filename: "shop/main.go", Lineno: 3, InApp: true}, e.Innermost())
	assert.Equal(t, "error", e.Level)
	assert.True(t, e.Exception.Values[0].Mechanism.Handled)
}

func TestALargeEventLosesTheLeastTellingPartFirst(t *testing.T) {
	large := func(groups, lines, frames int) sentrytest.Event {
		stack := func(n int) string { return strings.Repeat("main.f(...)\n\tshop/main.go:1\n", n) }
		logs := crash("1", nil, raw{
			schema.ExceptionMessage: strings.Repeat("<\xff", 1<<20), schema.ExceptionStacktrace: "main.failed(...)\n\tshop/main.go:2\n" + stack(frames),
		})
		for i := range groups {
			addRecord(logs, schema.EventStack, fmt.Sprintf("group %d:\n%s", i, stack(200)), raw{schema.ID: "1"})
		}
		addRecord(logs, schema.EventContext, strings.Repeat(strings.Repeat("<", 8000)+"\n", lines)+"last", raw{schema.ID: "1"})
		e := eventOf(t, logs)
		require.Less(t, len(e.Envelope), 1<<20)
		assert.True(t, e.Contexts.Gocrash.Trimmed)
		assert.Equal(t, "failed", e.Innermost().Function)
		return e
	}

	e := large(100, 2, 10)
	assert.Equal(t, "group 0", e.Threads.Values[1].Name)
	assert.Len(t, e.Breadcrumbs.Values, 3)

	e = large(100, 90, 10)
	assert.Len(t, e.Threads.Values, 4)
	assert.Equal(t, "last", e.Breadcrumbs.Values[len(e.Breadcrumbs.Values)-1].Message)
	assert.Len(t, e.Exception.Values[0].Stacktrace.Frames, 11)

	assert.Len(t, large(5, 1, 12_000).Threads.Values, 1)
}
