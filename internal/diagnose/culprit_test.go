package diagnose_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/diagnose"
	"github.com/otel-gocrash/gocrash/parser"
)

const caller = "main.caller /app/main.go"

func TestFramesThatAreNeverToBlame(t *testing.T) {
	for name, frame := range map[string]string{
		"standard":                     "net/http.(*conn).serve /usr/local/go/src/net/http/server.go",
		"trimpath":                     "internal/poll.(*FD).Read internal/poll/fd_unix.go",
		"linked by name":               "internal/sync.fatal runtime/panic.go",
		"toolchain anywhere":           "internal/runtime/maps.fatal /opt/sdk/1.24/src/runtime/panic.go",
		"private, toolchain anywhere":  "internal/sync.(*Mutex).Unlock /opt/sdk/1.24/src/internal/sync/mutex.go",
		"private below a package":      "crypto/internal/fips140/aes.encryptBlock /usr/lib/go-1.24/src/crypto/internal/fips140/aes/aes.go",
		"assembly without a package":   "memeqbody /usr/local/go/src/internal/bytealg/equal_amd64.s",
		"assembly, toolchain anywhere": "aeshashbody /opt/sdk/src/runtime/asm_amd64.s",
		"vendored by Go":               "vendor/golang.org/x/net/http2/hpack.(*Decoder).Write /usr/local/go/src/vendor/golang.org/x/net/http2/hpack/hpack.go",
		"vendored by Go 1.6":           "vendor/golang_org/x/net/http2/hpack.Decode /usr/local/go/src/vendor/golang_org/x/net/http2/hpack/hpack.go",
		"newer than the table":         "encoding/novel.Parse /usr/local/go/src/encoding/novel/parse.go",
		"Go 1.2":                       "runtime.throw /usr/lib/go/src/pkg/runtime/panic.c",
		"Windows":                      "sync.(*WaitGroup).Add C:/Program Files/Go/src/sync/waitgroup.go",
		"inlined closure":              "main.run.OnceFunc.func2 /usr/local/go/src/sync/oncefunc.go",
		"position lost":                "reflect.Value.Call",
		"position only":                " /usr/local/go/src/reflect/value.go",
		"position only, trimpath":      " net/http/server.go",
		"position only, Windows":       " c:/go/src/strings/builder.go",
		"position only, Go 1.2":        " /usr/local/go/src/pkg/sort/sort.go",
		"position only, module cache":  " /go/pkg/mod/k8s.io/apimachinery@v0.18.6/pkg/util/runtime/runtime.go",
		"position only, vendored":      " /go/src/a.io/b/vendor/github.com/golang/glog/glog.go",
		"position only, gin":           " /go/pkg/mod/github.com/gin-gonic/gin@v1.9.1/recovery.go",
		"letter overwritten":           "nync.(*Cond).Wait n/usr/local/go/src/sync/cond.go",
		"letter overwritten, linked":   "nnternal/poll.runtime_pollWait n/usr/local/go/src/runtime/netpoll.go",
		"letter lost":                  "et/http.Serve /usr/local/go/src/net/http/server.go",
		"letter overwritten, klog":     "n8s.io/klog/v2.Fatalf n/go/pkg/mod/k8s.io/klog/v2@v2.9.0/klog.go",
		"letter lost, klog":            "8s.io/klog/v2.stacks /go/pkg/mod/k8s.io/klog/v2@v2.9.0/klog.go",
		"vendored klog":                "a.io/b/vendor/k8s.io/klog.(*loggingT).output /go/src/a.io/b/vendor/k8s.io/klog/klog.go",
		"Godeps":                       "a.io/b/Godeps/_workspace/src/github.com/golang/glog.Fatal /go/src/a.io/b/glog.go",
		"zap":                          "go.uber.org/zap/zapcore.(*CheckedEntry).Write go.uber.org/zap@v1.27.0/zapcore/entry.go",
		"a logger's method":            "go.etcd.io/raft/v3.(*DefaultLogger).Panicf /m/raft/logger.go",
		"a logging package":            "a.io/b/internal/log.Fatalf /app/internal/log/log.go",
		"test main":                    "main.main _testmain.go",
	} {
		assert.Equal(t, "main.caller", examine(panicIn(frame, caller)).Culprit.Function, name)
	}
}

func TestFramesThatAreToBlame(t *testing.T) {
	for name, frame := range map[string]string{
		"dotless module":           "intranet/theme.Load /home/a/go/src/intranet/theme/load.go",
		"dotless, one element":     "lexer.Scan lexer/scan.go",
		"below a standard name":    "database/migrations.Up /go/src/database/migrations/up.go",
		"the same with trimpath":   "index/builder.Run index/builder/run.go",
		"a module named internal":  "internal/billing.Charge /app/internal/billing/charge.go",
		"a standard last element":  "a.io/b/log.Rotate /src/log/rotate.go",
		"its closure, under Bazel": "a.io/b/errors.Wrap.func1 errors/wrap.go",
		"the compiler itself":      "cmd/compile/internal/ssa.Compile /usr/local/go/src/cmd/compile/internal/ssa/compile.go",
		"a program inside GOROOT":  "shop/cart.Add /usr/local/go/src/shop/cart/add.go",
		"a dependency":             "golang.org/x/net/http2.(*Framer).ReadFrame /m/x/net/http2/frame.go",
		"next to plumbing":         "go.uber.org/zapper.Run /m/zapper/run.go",
		"gin outside recovery":     "github.com/gin-gonic/gin.(*Context).MustGet /m/gin@v1.9.1/context.go",
		"Panic of no logger":       "a.io/b/alarm.(*Button).Panic /app/alarm/button.go",
		"Panic of a catalog":       "a.io/b/catalog.Panic /app/catalog/catalog.go",
		"slashes in a method name": "a/b.(*T).(a/b.m)-fm /go/src/a/b/t.go",
		"Windows":                  "main.run C:/Users/a b/go/src/app/main.go",
		"position only":            " /build/loans/renew.go",
		"position only, in /src":   " /src/context/user.go",
		"position only, internal":  " /go/src/a.io/b/internal/store/get.go",
		"position only, runtime":   " /app/runtime/panic.go",
		"letter overwritten":       "nain.run n/app/main.go",
	} {
		d := panicIn(frame, caller)
		assert.Equal(t, d.First.Frames[0], examine(d).Culprit, name)
	}
}

func TestEveryInstalledStandardPackageIsKnown(t *testing.T) {
	out, err := exec.Command("go", "list", "std").Output()
	require.NoError(t, err)
	for pkg := range strings.FieldsSeq(string(out)) {
		assert.Equal(t, "main.caller", examine(panicIn(pkg+".F "+pkg+"/f.go", caller)).Culprit.Function, pkg)
	}
}

func TestCulpritIsBelowTheLowestPanic(t *testing.T) {
	for _, panicFrame := range []string{
		"panic /usr/local/go/src/runtime/panic.go",
		"runtime.gopanic runtime/panic.go",
		"runtime.panic /usr/lib/go/src/pkg/runtime/panic.c",
		"nanic n/usr/local/go/src/runtime/panic.go",
		" /opt/sdk/src/runtime/panic.go",
	} {
		d := panicIn("main.report /app/a.go", panicFrame, "main.cleanup /app/a.go", panicFrame, caller)
		assert.Equal(t, "main.caller", examine(d).Culprit.Function, panicFrame)
	}
}

func TestCulpritOfAHeaderlessStackBehindALogger(t *testing.T) {
	d := dump(parser.LogFatal, "no disk", group(0, "", "a.io/b/logs.emit /app/logs/l.go", "a.io/b/logs.Fatalf /app/logs/l.go", caller))
	assert.Equal(t, "main.caller", examine(d).Culprit.Function)
}

func TestCFramesAreNotToBlame(t *testing.T) {
	d := panicIn("decode /src/codec.c", caller)
	d.First.Frames[0].C = true
	assert.Equal(t, "main.caller", examine(d).Culprit.Function)
}

func TestSignalsBlameOnlyTheGoroutineThatRaisedThem(t *testing.T) {
	inC := group(1, "syscall", "runtime.cgocall runtime/cgocall.go", caller)
	busy := group(1, "running", caller)
	idle := stack("runtime.futex", "runtime.stopm", "runtime.schedule")
	for name, tc := range map[string]struct {
		signal string
		system parser.Stack
		first  parser.Group
		blamed bool
	}{
		"goroutine 0 during a cgo call": {"SIGABRT", parser.Stack{}, inC, true},
		"in C, with a system stack":     {"SIGSEGV", stack("runtime.asmcgocall"), inC, true},
		"a fault in Go code":            {"SIGILL", parser.Stack{}, busy, true},
		"sent by itself":                {"SIGABRT", parser.Stack{}, group(1, "running", "syscall.Kill", caller), true},
		"an idle thread":                {"SIGABRT", idle, inC, false},
		"a watchdog hits a busy thread": {"SIGABRT", parser.Stack{}, busy, false},
		"a thread that C started":       {"SIGSEGV", parser.Stack{}, group(1, "chan receive", caller), false},
		"SIGQUIT in C":                  {"SIGQUIT", parser.Stack{}, inC, false},
	} {
		d := dump(parser.FatalSignal, tc.signal, tc.first)
		d.Signal.Name, d.System = tc.signal, tc.system
		assert.Equal(t, tc.blamed, examine(d).Culprit.Function == "main.caller", name)
	}
}

func TestAThrowOutsideAnyGoroutineBlamesNone(t *testing.T) {
	d := dump(parser.FatalError, "newosproc", group(1, "chan receive", caller))
	d.System = stack("runtime.throw")
	assert.Zero(t, examine(d).Culprit)
}

func TestModulesPickTheUsersOwnCode(t *testing.T) {
	d := panicIn("dep.io/yaml.parse /m/p.go", "a.io/shopping.Get /m/s.go", "a.io/shop/vendor/dep.io/x.F /m/x.go", "a.io/shop/cart.Add /app/c.go")
	for prefix, want := range map[string]string{
		"a.io/shop":     "a.io/shop/cart.Add",
		"a.io/shop/":    "a.io/shop/cart.Add",
		"a.io/shop/...": "a.io/shop/cart.Add",
		"a.io":          "a.io/shopping.Get",
		"b.io":          "dep.io/yaml.parse",
	} {
		r := diagnose.Examine(d, diagnose.Options{Modules: []string{prefix}})
		assert.Equal(t, want, r.Culprit.Function, prefix)
		assert.Equal(t, examine(d).Fingerprint, r.Fingerprint, prefix)
	}

	own := diagnose.Options{Modules: []string{"a.io/shop"}}
	assert.Equal(t, "main.caller", diagnose.Examine(panicIn("dep.io/x.F /m/x.go", caller), own).Culprit.Function)
	assert.Equal(t, "a.io/shop/a.go", diagnose.Examine(panicIn(" dep.io/x@v1.0.0/x.go", " a.io/shop/a.go"), own).Culprit.File)
}
