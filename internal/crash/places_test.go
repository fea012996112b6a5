package crash_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/parser"
)

func nilIn(lines ...string) *parser.Dump { return saying(parser.Panic, nilMessage, lines...) }

func TestAPositionIsNamedWithItsPackage(t *testing.T) {
	for file, want := range map[string]string{
		"/build/loans/handler.go":                   "loans/handler.go",
		"members/handler.go":                        "members/handler.go",
		"C:/work/library/oauth2/handler.go":         "oauth2/handler.go",
		"a.io/library/loans/handler.go":             "loans/handler.go",
		"github.com/a/library/loans/v1/handler.go":  "loans/v1/handler.go",
		"/app/internal/loans/handler.go":            "loans/handler.go",
		"/library/handler.go":                       "handler.go",
		"/usr/src/app/handler.go":                   "handler.go",
		"/tmp/build4711/handler.go":                 "handler.go",
		"/ci/a81f03c2/handler.go":                   "handler.go",
		"a.io/library/handler.go":                   "handler.go",
		"github.com/a/library/v2/handler.go":        "handler.go",
		"/home/ann/library/handler.go":              "handler.go", // main.go lies beside it
		"/home/ann/library/cmd/server/handler.go":   "handler.go",
		"/home/ann/library/reservations/handler.go": "reservations/handler.go",
	} {
		assert.Equal(t, "nil dereference in "+want, examine(nilIn(" "+file, " /home/ann/library/main.go")).Bug.Title, file)
	}
	assert.Equal(t, examine(nilIn(" /build/loans/handler.go")).Bug.ID, examine(nilIn(" a.io/library/loans/handler.go")).Bug.ID)
	assert.NotEqual(t, examine(nilIn(" /build/loans/handler.go")).Bug.ID, examine(nilIn(" /build/members/handler.go")).Bug.ID)
	assert.Equal(t, "fatal in run.go: no db", examine(saying(parser.LogFatal, "no db", " library/run.go")).Bug.Title)
}

func TestAFailureInTheStandardLibraryIsNamedThere(t *testing.T) {
	const (
		src      = " /usr/local/go/src/"
		readLoop = "net/http.(*persistConn).readLoop" + src + "net/http/transport.go"
		encode   = "encoding/json.ptrEncoder.encode" + src + "encoding/json/encode.go"
		marshal  = "encoding/json.(*encodeState).marshal" + src + "encoding/json/encode.go"
	)
	for want, d := range map[string]*parser.Dump{
		"nil dereference in http.(*persistConn).readLoop": nilIn("internal/sync.(*Mutex).Lock"+src+"internal/sync/mutex.go", "sync.(*Mutex).Lock"+src+"sync/mutex.go", readLoop),
		"nil dereference in http/transport.go":            nilIn(src+"runtime/signal_unix.go", src+"net/http/transport.go"),
		"nil dereference":                                 nilIn("runtime.gcDrain" + src + "runtime/mgcmark.go"),
		"concurrent map access in json.ptrEncoder.encode": saying(parser.FatalError, "concurrent map writes", "internal/runtime/maps.fatal"+src+"runtime/panic.go", encode),
		"stack overflow in json.ptrEncoder.encode":        saying(parser.FatalError, "stack overflow", marshal, encode, encode),
		"out of memory":                                   saying(parser.FatalError, "out of memory", readLoop),
		"panic: boom":                                     panicIn(readLoop),
	} {
		r := examine(d)
		assert.Equal(t, want, r.Bug.Title)
		assert.Zero(t, r.Culprit, want)
	}
}

func TestAVariablesClosureIsNamedByItsFile(t *testing.T) {
	for frame, want := range map[string]string{
		"a.io/shelf/cmd.init.func3 /src/cmd/prune.go":         "cmd/prune.go",
		"a.io/shelf/cmd.init.func3.1 /src/cmd/prune.go":       "cmd/prune.go",
		"a.io/shelf/cmd.glob..func3 /src/cmd/prune.go":        "cmd/prune.go",
		"main.init.func1 /src/prune.go":                       "prune.go",
		"a.io/shelf/cmd.init.0.func1 /src/cmd/prune.go":       "cmd.init",
		"a.io/shelf/cmd.init.newPrune.func1 /src/cmd/make.go": "cmd.newPrune",
	} {
		assert.Equal(t, "nil dereference in "+want, examine(nilIn(frame)).Bug.Title, frame)
	}
}

func TestAnAbortOnAThreadOfCsOwn(t *testing.T) {
	abort := func(reason string, code int64, system ...string) string {
		d := dump(parser.FatalSignal, reason+"\nSIGABRT: abort", group(1, "select", caller))
		d.Signal, d.System = parser.Signal{Name: "SIGABRT", Code: code}, stack(system...)
		for i := range d.System.Frames {
			d.System.Frames[i].C = true
		}
		bug := examine(d).Bug
		return bug.ID + " " + bug.Title
	}
	popped := abort("mixer: ring.c:73: ring_pop: Assertion `ring->count > 0' failed.", -6)
	assert.Contains(t, popped, " SIGABRT in C: ring.c: ring_pop: Assertion `ring->count > 0' failed")
	assert.Equal(t, popped, abort("mixer-2: /build/src/ring.c:80: ring_pop: Assertion `ring->count > 0' failed.", 0))
	assert.Equal(t, abort("Assertion failed: n > 0 (ring.c: pop: 73)", 0)[:19], abort("Assertion failed: n > 0 (src/ring.c: pop: 80)", 0)[:19])

	seen := map[string]bool{}
	for _, bug := range []string{
		popped, abort("mixer: ring.c:74: ring_pop: Assertion `ring->head > 0' failed.", -6), abort("free(): invalid pointer", -6),
		abort("double free or corruption (out)", -6), abort("", -6), abort("", -6, "raise", "abort", "decode"), abort("", -6, "abort", "encode"),
	} {
		assert.NotContains(t, bug, "no finding")
		assert.False(t, seen[bug[:19]], bug)
		seen[bug[:19]] = true
	}
	assert.Contains(t, abort("", 0), "SIGABRT with no finding", "a watchdog sent it")
}

func TestExitsWithoutLastWordsAreTheirUnits(t *testing.T) {
	exit := func(unit, words string) string {
		return crash.Examine(&parser.Dump{Kind: parser.Exit, Message: words}, crash.Options{Unit: unit}).Bug.ID
	}
	assert.NotEqual(t, exit("shop.service", ""), exit("till.service", ""))
	assert.NotEqual(t, exit("shop.service", ""), exit("", "shop"))
	assert.Equal(t, exit("shop@1.service", ""), exit("shop@2.service", ""))
	assert.Equal(t, exit("", "no db"), exit("shop.service", "no db"))
}

func TestADependencysHelperFailsForItsCaller(t *testing.T) {
	const lib = " /go/pkg/mod/lib.io/x@v1.0.0/x.go"
	for _, above := range [][]string{
		{"lib.io/x.(*Registry).MustRegister" + lib, "lib.io/x.NewCounter" + lib},
		{"lib.io/x.compile" + lib, "lib.io/x.MustCompile[...]" + lib},
		{"lib.io/x.assert1" + lib, "lib.io/x.(*Engine).GET" + lib},
		{"lib.io/x/assert.NotNil /app/vendor/lib.io/x/assert/a.go"},
		{"lib.io/x.NewForConfigOrDie" + lib, "main.mustConnect /app/main.go"},
	} {
		r := examine(panicIn(append(above, caller)...))
		assert.Equal(t, "main.caller", r.Culprit.Function, above)
		assert.Equal(t, "panic in main.caller: boom", r.Bug.Title, above)
		assert.Contains(t, r.Why[len(r.Why)-1], "only fails for its caller")
	}
	assert.Equal(t, "lib.io/form.parse", examine(nilIn(cached, caller)).Culprit.Function, "its own fault is its own")
}

func TestListedHelpers(t *testing.T) {
	const (
		report = "a.io/shop/bug.Report /app/bug/bug.go"
		method = "a.io/shop/bug.(*Sink[...]).Report.func1 /app/bug/bug.go"
	)
	for _, c := range []struct {
		helper string
		above  []string
		passed bool
	}{
		{"a.io/shop/bug", []string{method, report}, true},
		{"a.io/shop/bug/...", []string{"a.io/shop/bug/format.Stop /app/bug/format/f.go", report}, true},
		{"bug", []string{cached, report}, true},
		{"a.io/shop/bug.Report", []string{"a.io/shop/bug.stop /app/bug/bug.go", report}, true},
		{"bug.Report", []string{report}, true},
		{"bug.(*Sink).Report", []string{method}, true},
		{"bug.Sink", []string{method}, true},
		{"main.oops", []string{"main.oops /app/main.go"}, true},
		{"a.io/shop/bug.v2", []string{"a.io/shop/bug%2ev2.Report /app/bug.v2/bug.go"}, true},
		{"a.io/shop/bug", []string{" /app/bug/bug.go"}, true},
		{"a.io/shop/bug.Report", []string{"Report bug/bug.go"}, true},
		{"bug.Rep", []string{report}, false},
		{"ug.Report", []string{report}, false},
		{"shop", []string{report}, false},
		{"a.io/shop/bu", []string{report}, false},
		{"", []string{report}, false},
		{"main.oops", []string{"main.work.func1 /app/main.go", "main.oops /app/main.go"}, false},
		{"bug", []string{total, report}, false},
	} {
		d := panicIn(append(c.above, caller)...)
		r, plain := crash.Examine(d, crash.Options{Helpers: []string{c.helper}}), examine(d)
		assert.Equal(t, c.passed, r.Culprit.Function == "main.caller", c)
		assert.Equal(t, c.passed, r.Bug == examine(panicIn(caller)).Bug, c)
		assert.Equal(t, plain.Fingerprint, r.Fingerprint, c)
	}
	assert.NotZero(t, crash.Examine(panicIn(report), crash.Options{Helpers: []string{"bug"}}).Culprit, "no caller is left")
}

func TestAFailureOnASystemThreadHasNoCulprit(t *testing.T) {
	reading := group(1, "syscall", "syscall.Syscall syscall/syscall_linux.go", caller)
	inC := group(1, "syscall", "runtime.cgocall runtime/cgocall.go", caller)
	for name, c := range map[string]struct {
		system parser.Stack
		first  parser.Group
		blamed bool
	}{
		"the monitor":                    {stack("runtime.throw", "runtime.netpoll", "runtime.sysmon"), reading, false},
		"the monitor, beside a cgo call": {stack("runtime.throw", "runtime.sysmon"), inC, false},
		"the scheduler":                  {stack("runtime.throw", "runtime.newm", "runtime.schedule"), group(1, "running", caller), false},
		"a thread's start":               {stack("runtime.throw", "runtime.minit", "runtime.mstart1"), reading, false},
		"a goroutine's allocation":       {stack("runtime.throw", "runtime.sysMap", "runtime.systemstack"), group(1, "running", caller), true},
		"a goroutine's C code":           {stack("runtime.throw", "runtime.sigpanic"), inC, true},
	} {
		d := dump(parser.FatalError, "it failed", c.first)
		d.System = c.system
		r := examine(d)
		assert.Equal(t, c.blamed, r.Culprit.Function == "main.caller", name)
		assert.Equal(t, c.blamed, r.Bug.Title == "fatal error in main.caller: it failed", name)
	}
	inLibc := dump(parser.FatalError, "unexpected signal during runtime execution", reading)
	inLibc.System, inLibc.Signal.Name = stack("runtime.throw", "runtime.sigpanic"), "SIGSEGV"
	assert.Equal(t, "main.caller", examine(inLibc).Culprit.Function)
}
