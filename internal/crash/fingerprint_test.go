package crash_test

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/otel-gocrash/gocrash/internal/testing/crashtest"
	"github.com/otel-gocrash/gocrash/parser"
)

// Go 1.17 names the closure of an inlined function after the caller alone: the name that the
// fingerprint needs is not in the dump.
const misnamedClosure = "go1.17/closure"

// A ledger fails a test when a bug gets two fingerprints, or two bugs get one.
// Builds must not change a bug's id either.
type ledger struct{ byBug, byFingerprint map[string]sighting }

type sighting struct{ where, bug, fingerprint, id string }

func (l ledger) add(t *testing.T, where string, c crashtest.Case, text string) {
	t.Helper()
	dumps := parse(t, text)
	assert.Len(t, dumps, len(c.Want), where)
	for _, d := range dumps {
		got := sighting{where, c.Bug, examine(d).Fingerprint, examine(d).Bug.ID}
		if first, ok := l.byBug[got.bug]; ok {
			assert.Equal(t, first.fingerprint, got.fingerprint, "%s and %s are one bug", first.where, where)
			assert.Equal(t, first.id, got.id, "%s and %s are one bug", first.where, where)
		} else {
			l.byBug[got.bug] = got
		}
		if other, ok := l.byFingerprint[got.fingerprint]; ok {
			assert.Equal(t, other.bug, got.bug, "%s and %s share a fingerprint", other.where, where)
		}
		l.byFingerprint[got.fingerprint] = got
	}
}

func TestOneBugOneFingerprint(t *testing.T) {
	l := ledger{map[string]sighting{}, map[string]sighting{}}
	// Any thread can be the one too many.
	const byChance = "threads"
	for _, f := range crashtest.Fixtures(t) {
		if !f.Wrapped && f.Name != byChance && f.String() != misnamedClosure {
			l.add(t, f.String(), f.Case, f.Text)
		}
	}

	// One more closure at the top of a function renumbers the others.
	edit := strings.NewReplacer(
		"\nfunc ", "\n\n\nfunc ",
		"func(int) {\n\treturn", "func(int) {\n\tnothing = func() {}\n\treturn",
		"the ledger is closed", "the ledger 42 is closed",
	).Replace
	for _, build := range []struct {
		name, flag, env string
		edit            func(string) string
	}{
		{name: "moved lines", edit: edit},
		{name: "trimpath", flag: "-trimpath"},
		{name: "no inlining", flag: "-gcflags=example.com/...=-l"},
		{name: "GOTRACEBACK=system", env: "GOTRACEBACK=system"},
	} {
		toolchain := crashtest.Installed(t)
		toolchain.Edit = build.edit
		for _, c := range crashtest.Cases(toolchain.Release) {
			if c.Program != crashtest.Crasher || c.FixtureOnly || c.Name == byChance {
				continue
			}
			c.Program, c.Env = c.Program.With(build.flag), append(strings.Fields(build.env), c.Env...)
			l.add(t, build.name+"/"+c.Name, c, toolchain.MustRun(t, c))
		}
	}
}

func TestFingerprintAcrossSpellings(t *testing.T) {
	for name, pair := range map[string][2]*parser.Dump{
		"vendoring":       {panicIn("a.io/b/vendor/c.io/d.F /x/d.go"), panicIn("c.io/d.F /y/d.go")},
		"receiver":        {panicIn("main.(*T).M /a.go"), panicIn("main.T.M /a.go")},
		"generics":        {panicIn("main.F[...] /a.go"), panicIn("main.F /a.go")},
		"inlined closure": {panicIn("main.run.Memo.func3 /m.go", caller), panicIn("c.io/memo.Memo.func1.2 /m.go", caller)},
		"package level":   {panicIn("main.glob..func1 /a.go", caller), panicIn("main.init.func7 /a.go", caller)},
		"init order":      {panicIn("main.init.0 /a.go"), panicIn("main.init.3 /a.go")},
		"loop body":       {panicIn("main.f-range1 /a.go", "main.f /a.go"), panicIn("main.f /a.go")},
		"method value":    {panicIn("main.T.M /a.go", "main.T.M-fm /a.go", caller), panicIn("main.T.M /a.go", caller)},
		"defer in 1.17":   {panicIn("main.g /a.go", "main.caller·dwrap·1 /a.go", caller), panicIn("main.g /a.go", caller)},
		"far caller":      {panicIn("a.A /a.go", "a.B /a.go", "a.C /a.go", "a.D /a.go"), panicIn("a.A /a.go", "a.B /a.go", "a.C /a.go", "a.E /a.go")},
		"positions only":  {panicIn(" /ci/1/loans.go"), panicIn(" /home/a/loans.go")},
		"recovered":       {panicIn(caller), dump(parser.RecoveredPanic, "other words", group(1, "running", "main.log /a.go", "panic", caller))},
		"values, no stack": {
			dump(parser.LogFatal, `dial 10.0.0.1:80 for "a b" user=bob [x y] failed: /a/b`),
			dump(parser.LogFatal, `dial db.local:5432 for "c" user="al ice" [] failed: /c`),
		},
	} {
		assert.Equal(t, examine(pair[0]).Fingerprint, examine(pair[1]).Fingerprint, name)
	}
}

func TestFingerprintTellsBugsApart(t *testing.T) {
	behindHelpers := func(function string) *parser.Dump {
		return panicIn("a.die /a.go", "a.check /a.go", "a.Must /a.go", "a.load /a.go", function)
	}
	for name, pair := range map[string][2]*parser.Dump{
		"many helpers":        {behindHelpers("a.f /a.go"), behindHelpers("a.g /a.go")},
		"helper of any name":  {panicIn("a.oops /a.go", "a.f /a.go"), panicIn("a.oops /a.go", "a.g /a.go")},
		"helper and closures": {panicIn("a.must /a.go", "a.f.func1 /a.go"), panicIn("a.must /a.go", "a.g.func1 /a.go")},
		"closures of one name": {
			panicIn("a.io/x.(*Cart).Run.func1 /x/cart.go"), panicIn("a.io/x.(*Till).Run.func1 /x/till.go"),
		},
		"library call":    {panicIn("regexp.MustCompile", caller), panicIn("text/template.Must", caller)},
		"cause":           {panicIn(caller), dump(parser.Panic, "send on closed channel", group(1, "running", caller))},
		"words, no stack": {dump(parser.LogFatal, "no disk"), dump(parser.LogFatal, "no network")},
		"scripts without spaces": {
			dump(parser.LogFatal, "无法连接数据库，端口5432"), dump(parser.LogFatal, "配置文件不存在，编号7"),
		},
	} {
		assert.NotEqual(t, examine(pair[0]).Fingerprint, examine(pair[1]).Fingerprint, name)
	}
}

// Users keep fingerprints. A change that fails here needs a new version.
func TestFingerprintIsAsDocumented(t *testing.T) {
	inputs := map[string]string{
		"nil-deref":      "nil_dereference\nmain.balanceOf\nmain.nilDeref\nmain.main",
		"must-port":      "panic\nmain.must\nmain.readPort\nmain.main",
		"regexp":         "panic\nmain.badPattern\nmain.main\nregexp.MustCompile",
		"closure":        "panic\npanics.go:newCheck\nmain.call\nmain.inClosure",
		"overflow-cycle": "stack_overflow\nmain.parseItem\nmain.parseList\nmain.parseValue",
		"race":           "data_race\nmain.current main.race main.main\nmain.increment",
		"sigquit":        "sigquit\nmain.idle",
		"test-timeout":   "test_timeout\nexample.com/crasher/suite.awaitReply",
		"index-none":     "index_out_of_range",
		"klog-fatal":     "log_fatal\nlease is held",
	}
	checked := map[string]bool{}
	for _, f := range crashtest.Fixtures(t) {
		if input, ok := inputs[f.Name]; ok && f.String() != misnamedClosure {
			sum := sha256.Sum256([]byte(input))
			assert.Equal(t, "v1-"+hex.EncodeToString(sum[:8]), examine(parse(t, f.Text)[0]).Fingerprint, f.String())
			checked[f.Name] = true
		}
	}
	assert.Len(t, checked, len(inputs))
	assert.Equal(t, "v1-c92311f69769109a", examine(panicIn("main.must /a.go", "main.readPort /a.go", "main.main /a.go")).Fingerprint)
}
