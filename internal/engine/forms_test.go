package engine

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Forms that no program here can print. Each dump is given as its kind, message, count and top frame.
func TestWrittenForms(t *testing.T) {
	const (
		stack   = "goroutine 1 [running]:\nmain.f(0x1, 0x2)\n\t/f.go:3 +0x1\n"
		crash   = "panic: boom\n\n" + stack
		handled = "goroutine 5 [running]:\nlib.log()\n\t/log.go:1 +0x1\npanic({0x1, 0x2})\n\t/go/src/runtime/panic.go:860 +0x1\n"
		zap     = `{"level":"panic","msg":"boom","stacktrace":"main.f\n\t/f.go:3"}` + "\n"
		died    = "panic boom 1 main.f /f.go"
	)
	each := func(text string, wrap func(n int, line string) string) string {
		var wrapped []string
		for n, line := range lines(text) {
			wrapped = append(wrapped, wrap(n, line))
		}
		return strings.Join(wrapped, "\n")
	}
	for name, c := range map[string]struct{ log, want string }{
		"an error that quotes the panic": {
			"Observed a panic: boom\n" + handled + `E0102 15:04:05.000123 1 c.go:1] "Reconciler error" err="panic: boom [recovered]"`,
			"recovered_panic boom 1 lib.log /log.go",
		},
		"a crash after words in a field": {`{"level":"error","msg":` + quote("plugin failed: "+crash) + `}`, died},
		"chi":                            {" panic: boom\n \n -> main.f\n ->   /f.go:3\n\n    main.g\n      /g.go:1", "recovered_panic boom 0 main.f /f.go"},
		"ginkgo":                         {"[PANICKED] Test Panicked\nboom\nFull Stack Trace\n  main.f()\n  \t/f.go:3 +0x1", "recovered_panic boom 0 main.f /f.go"},
		"fields in brackets":             {`[FATAL] [f.go:3] boom [stack="main.f\n\t/f.go:3"]`, "log_fatal boom 0 main.f /f.go"},
		"Google Cloud's levels":          {`{"severity":"EMERGENCY","message":"boom","stacktrace":"main.f\n\t/f.go:3"}`, "log_fatal boom 0 main.f /f.go"},
		"carriage returns":               {strings.ReplaceAll(crash, "\n", "\r"), died},
		"JSON in JSON":                   {each(crash, func(_ int, l string) string { return `{"line":` + quote(`{"out":`+quote(l)+`}`) + `}` }), died},
		"logfmt with newlines":           {each(crash, func(_ int, l string) string { return "child: line=" + quote(l+"\n") }), died},
		"grep":                           {strings.Replace(each(crash, func(n int, l string) string { return fmt.Sprint(95+n, "-", l) }), "-", ":", 1), died},
		"thread ids that take turns":     {each(crash, func(n int, l string) string { return fmt.Sprint("4312 ", 4340+n%3, " E Go : ", l) }), died},
		"twice, with no space":           {each(zap+crash, func(_ int, l string) string { return "ams [info]" + l }), died},
		"twice, with a counter":          {each(zap+crash, func(n int, l string) string { return fmt.Sprintf("%x|shop| %s", 0xf6+n, l) }), died},
		"a first line cut in its prefix": {each(crash, func(_ int, l string) string { return "Jan  2 15:04:05 host app[7]: " + l })[18:], died},
		"logged, then recovered":         {zap + "2025/01/02 15:04:05 http: panic serving 10.0.0.1:5: boom\n" + handled, "recovered_panic boom 1 lib.log /log.go"},
		"logged on two lines, then recovered": {
			"2025-01-02T15:04:05Z\tPANIC\tboom\nmain.f\n\t/f.go:3\n2025/01/02 15:04:05 http: panic serving 10.0.0.1:5: boom\n" + handled,
			"recovered_panic boom 1 lib.log /log.go",
		},
		"a suffix and no header": {
			each("2025-01-02T15:04:05Z\tFATAL\tboom\nmain.f\n\t/f.go:3", func(n int, l string) string { return fmt.Sprint(l, " host=a seq=", 9+n) }),
			"log_fatal boom 0 main.f /f.go",
		},
		"seconds that tick late":   {each(crash, func(n int, l string) string { return fmt.Sprintf("INFO[%04d] [%ds] %s", n/4, n/4, l) }), died},
		"a value without the word": {"2025/01/02 15:04:05 runtime error: boom\n" + handled, "recovered_panic runtime error: boom 1 lib.log /log.go"},
		"beego": {
			each("Handler crashed with error runtime error: boom\n/go/src/runtime/panic.go:9\n/f.go:3", func(_ int, l string) string {
				return "2025/01/02 15:04:05.000 [C] [panic.go:9]  " + l
			}),
			"recovered_panic Handler crashed with error runtime error: boom 0  /go/src/runtime/panic.go",
		},
		"a value on the next line": {"Caught panic:\nruntime error: boom\nBye\n" + handled, "recovered_panic Caught panic:\nruntime error: boom\nBye 1 lib.log /log.go"},
		"a logged label": {
			"2025-01-02 15:04:05.000123 [ERROR] job panicked\n2025-01-02 15:04:05.000124 [ERROR] Stack trace:\n" + handled,
			"recovered_panic job panicked 1 lib.log /log.go",
		},
		"echo": {"[PANIC RECOVER] boom " + handled, "recovered_panic boom 1 lib.log /log.go"},
		"klog's fields": {
			`E0102 15:04:05.000123 1 c.go:1] "Observed a panic" panic="a \"b\"" panicGoValue="x" stacktrace=<` + "\n" + handled,
			`recovered_panic a "b" 1 lib.log /log.go`,
		},
		"raised again with its stack":    {"Observed a panic: boom\n" + handled + "\n" + stack, "recovered_panic boom 2 lib.log /log.go"},
		"singleflight without tabs":      {"panic: boom\nruntime/debug.Stack()\n/stack.go:1 +0x1\npanic({0x1})\n/panic.go:1 +0x1\n" + stack, "panic boom 1 runtime/debug.Stack /stack.go"},
		"syslog's repeats":               {"fatal error: boom\nmessage repeated 2 times: [ fatal error: boom]\n" + stack, "fatal_error boom 1 main.f /f.go"},
		"a level on the first line only": {strings.Replace(each(crash, func(_ int, l string) string { return "15:04:05 DEFAULT " + l }), "DEFAULT", "ERROR", 1), died},
		"a prefix that ends in a colon": {
			each("2025/01/02 15:04:05 job panicked\n2025/01/02 15:04:05 "+handled, func(_ int, l string) string { return "INFO:tasks.stderr:" + l }),
			"recovered_panic job panicked 1 lib.log /log.go",
		},
		"quoted lines": {
			each("Exception 0xc0000005 0x0 0x18 0x6e8c14b2\nPC=0x1\n"+stack, func(_ int, l string) string { return "E! [exec] stderr: " + quote(l) }),
			"signal Exception 0xc0000005 0x0 0x18 0x6e8c14b2 1 main.f /f.go",
		},
		"a message that ends as a call does": {"Observed a panic: boom (code 12)\nmain.f(0x1, 0x2)\n\t/f.go:3 +0x1", "recovered_panic boom (code 12) 0 main.f /f.go"},
		"CSV": {each(crash, func(_ int, l string) string {
			if strings.Contains(l, ",") {
				l = `"` + l + `"`
			}
			return "1700000000000," + l
		}), died},
	} {
		var got []string
		for _, d := range run(t, lines(c.log)).dumps {
			dump := d.summary.Dump
			for _, top := range dump.First.Frames[:min(1, len(dump.First.Frames))] {
				got = append(got, fmt.Sprintf("%s %s %d %s %s", dump.Kind, dump.Message, dump.Count, top.Function, top.File))
			}
		}
		assert.Equal(t, []string{c.want}, got, name)
	}
}

func TestADeathPrintedTwiceBeforeASuffixIsOne(t *testing.T) {
	records := append([]string{`{"level":"panic","msg":"boom","stacktrace":"main.f\n\t/f.go:3"}`}, boom...)
	for i := range records {
		records[i] += fmt.Sprintf(" [seq=%d]", i)
	}
	assert.Len(t, run(t, records).dumps, 1)
}

func TestSourcesNamedByABareNumberStayApart(t *testing.T) {
	var records []string
	for _, line := range slices.Concat(boom, waiters(2)) {
		records = append(records, "<14>1 15:04:05 host app 812 - - "+line, "<14>1 15:04:05 host app 977 - - "+line)
	}
	o := run(t, records)
	require.Len(t, o.dumps, 2)
	for _, d := range o.dumps {
		assert.Equal(t, 3, d.summary.Dump.Count)
		assert.NotEqual(t, strings.Contains(d.text(), " 812 "), strings.Contains(d.text(), " 977 "))
	}
}
