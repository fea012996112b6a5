package driver

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/parser"
)

// withCallers are ordinary records with so few words that their callers look like frames.
var withCallers = []string{
	`{"level":"info","ts":1767225599.5,"caller":"shop/sync.go:41","msg":"ready"}`,
	`{"level":"error","ts":1767225599.5,"caller":"shop/sync.go:41","msg":"failed","error":"timeout"}`,
	`{"ts":1767225599500.1,"caller":"shop/sync.go:41","msg":"ready","v":0}`,
	`{"file":"/app/sync.go:41","func":"main.sync","level":"info","msg":"ready","time":"2026-01-02T10:00:00Z"}`,
	`{"time":"2026-01-02T10:00:00Z","level":"INFO","source":{"function":"main.sync","file":"/app/sync.go","line":41},"msg":"ready"}`,
	`time="2026-01-02T10:00:00Z" level=error msg=failed func=main.sync file="/app/sync.go:41"`,
	`caller=sync.go:41 lvl=info msg=ready`,
	"2026-01-02T10:00:00.000Z\tINFO\tshop/sync.go:41\tready",
	"1.7672255995e+09\tinfo\tshop/sync.go:41\tready",
	"3:04PM INF sync.go:41 > method=GET status=200",
	"2026/01/02 10:00:00 INFO <shop/sync.go:41> ready",
	"[2026/01/02 10:00:00.000 +00:00] [INFO] [sync.go:41] [ready] [n=3]",
	"2026/01/02 10:00:00 sync.go:41: 42",
	"2026/01/02 10:00:00 sync.go:41: heartbeat\n2026/01/02 10:00:01 sync.go:41: heartbeat",
	"2026/01/02 10:00:00 /app/sync.go:41: job 1 done\n2026/01/02 10:00:01 /app/sync.go:41: job 2 done",
	"2026/01/02 10:00:00 /app/repo.go:41\n[0.512ms] [rows:1] SELECT * FROM users\n\n2026/01/02 10:00:00 /app/repo.go:57\n[0.204ms] [rows:1] SELECT * FROM orders",
	`{"level":"info","caller":"shop/a.go:41","msg":"start"}` + "\n" + `{"level":"info","caller":"shop/b.go:7","msg":"done"}`,
	`{"level":"info","caller":"shop/a.go:41","msg":"tick"}` + "\n" + `{"level":"info","caller":"shop/a.go:41","msg":"tick"}`,
	`{"level":"info","caller":"shop/a.go:41","msg":"tick"}` + "\n" + `{"level":"info","caller":"shop/b.go:7","msg":"tick"}`,
	"Jan  2 10:00:00.000 [INFO] ready (/app/sync.go:41 main.sync)",
}

var callersPrefixes = []string{"", "Jan 02 10:00:00 host shop[5]: ", "2026-01-02T10:00:00.000000001Z stderr F ", "web-1  | "}

func behind(prefix string, lines ...[]string) (records []string) {
	for _, line := range slices.Concat(lines...) {
		records = append(records, prefix+line)
	}
	return records
}

func TestALoggersCallerIsNoFrameOfADeath(t *testing.T) {
	const message = "runtime error: index out of range [5] with length 3"
	death := []string{"panic: " + message, "", "goroutine 1 [running]:", "main.f()", "\t/app/f.go:3 +0x1", "main.main()", "\t/app/main.go:9 +0x1d"}
	want := []parser.Frame{{Function: "main.f", File: "/app/f.go", Line: 3}, {Function: "main.main", File: "/app/main.go", Line: 9}}
	for _, prefix := range callersPrefixes {
		for _, record := range withCallers {
			for at := range len(death) + 1 {
				records := behind(prefix, death[:at], strings.Split(record, "\n"), death[at:])
				log, o := strings.Join(records, "\n"), run(t, records)
				require.Len(t, o.dumps, 1, log)
				dump := o.dumps[0].summary.Dump
				assert.Equal(t, parser.Panic, dump.Kind, log)
				assert.Equal(t, message, dump.Message, log)
				assert.Equal(t, want, dump.First.Frames, log)
			}
		}
	}
}

func TestALoggersCallerIsNoStackForTheWordsBeforeIt(t *testing.T) {
	for _, words := range []string{
		"2026/01/02 10:00:00 recovered from panic: boom",
		"2026/01/02 10:00:00 the server said: runtime error: index out of range [5] with length 3",
		`{"level":"error","caller":"shop/c.go:4","msg":"call failed","error":"rpc error: runtime error: invalid memory address or nil pointer dereference"}`,
	} {
		for _, prefix := range callersPrefixes {
			for _, record := range withCallers {
				records := behind(prefix, []string{words}, strings.Split(record, "\n"))
				assert.Empty(t, run(t, records).dumps, strings.Join(records, "\n"))
			}
		}
	}
}

func TestRecordsWithTheSameWordsAtDifferentPlacesAreAStack(t *testing.T) {
	lines := []string{
		"2026/01/02 10:00:00 recovered from panic: boom",
		"2026/01/02 10:00:00 called from main.f /app/f.go:3",
		"2026/01/02 10:00:00 called from main.main /app/main.go:9",
	}
	for _, prefix := range callersPrefixes {
		o := run(t, behind(prefix, lines))
		require.Len(t, o.dumps, 1, prefix)
		assert.Len(t, o.dumps[0].summary.Dump.First.Frames, 2, prefix)
		assert.Subset(t, o.dumps[0].records, []int{1, 2}, prefix)
	}
}

func TestAnIDInThePrefixIsNoPartOfWhatARecordSays(t *testing.T) {
	stack := []string{
		"[martini] PANIC: boom",
		"/app/f.go:3 (0x59f474)", "\tf: panic(err)",
		"/app/g.go:5 (0x59f7d6)", "\tg: f()",
		"/app/main.go:9 (0x59f6bd)", "\tmain: g()",
	}
	for _, id := range []string{"<%d842791d-1e0d>", "<e%dffa32b-ba28>", "trace=c%de1ff01fd93", "[req-k%dx7n]"} {
		var records []string
		for i, line := range stack {
			records = append(records, "2026-01-02T10:00:00Z\tweb-1\t"+fmt.Sprintf(id, i)+" "+line)
		}
		o := run(t, records)
		if assert.Len(t, o.dumps, 1, id) {
			assert.Len(t, o.dumps[0].summary.Dump.First.Frames, 3, id)
		}
	}
}

func TestAFunctionBehindACallerIsAFrame(t *testing.T) {
	o := run(t, lines(`2026/01/02 10:00:00 main.go:26: panic recovered: runtime error: integer divide by zero
2026/01/02 10:00:00 main.go:30: example.com/shop/orders.Share
	/app/orders/total.go:7
2026/01/02 10:00:00 main.go:30: main.main
	/app/main.go:14
`))
	require.Len(t, o.dumps, 1)
	assert.Equal(t, "example.com/shop/orders.Share", o.dumps[0].summary.Culprit.Function)
}
