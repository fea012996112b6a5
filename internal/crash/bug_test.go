package crash_test

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/crash/identity"
	"github.com/otel-gocrash/gocrash/parser"
)

func saying(kind parser.Kind, message string, lines ...string) *parser.Dump {
	return dump(kind, message, group(1, "running", lines...))
}

func raceOf(a, b parser.Stack) *parser.Dump {
	return &parser.Dump{Kind: parser.DataRace, Accesses: []parser.Access{{Stack: a}, {Stack: b}}}
}

const (
	nilMessage = "runtime error: invalid memory address or nil pointer dereference"
	total      = "shop/orders.(*Order).Total /app/orders/order.go"
	cached     = "lib.io/form.parse /go/pkg/mod/lib.io/form@v1.4.2/tag.go"
)

func TestOneBug(t *testing.T) {
	fatal := func(message string) *parser.Dump { return saying(parser.LogFatal, message) }
	for name, pair := range map[string][2]*parser.Dump{
		"callers":            {panicIn(total, "shop/mw.Auth.func1 /app/mw/mw.go"), panicIn(total, caller)},
		"recovered":          {panicIn(total), saying(parser.RecoveredPanic, "http: panic serving 10.0.0.1:80: boom", "main.log /a.go", "panic", total)},
		"module cache":       {panicIn(cached, total), panicIn("lib.io/form.check /m/lib.io/form@v1.5.0/check.go", total)},
		"vendored":           {panicIn(cached, total), panicIn("lib.io/form.parse /app/vendor/lib.io/form/tag.go", total)},
		"trimpath":           {panicIn(cached, total), panicIn("lib.io/form.parse lib.io/form@v1.4.2/tag.go", "shop/orders.(*Order).Total shop/orders/order.go")},
		"closure number":     {panicIn("shop/mw.Auth.func1 /app/mw/mw.go"), panicIn("shop/mw.Auth.func3.2 /app/mw/mw.go")},
		"inlined closure":    {panicIn("shop/mw.Auth.func1 /app/mw/mw.go"), panicIn("main.main.Auth.func6 /app/mw/mw.go")},
		"inlined into main":  {panicIn("shop/orders.(*S).Handler.func1 /app/orders/o.go"), panicIn("main.main.(*S).Handler.func2 /app/orders/o.go")},
		"inlined in closure": {panicIn("shop/orders.Sorted[...].func1 /app/orders/o.go"), panicIn("shop/orders.Routes.func4.Sorted[...].1 /app/orders/o.go")},
		"main's own closure": {panicIn("main.auth.func1 /ci/shop/mw.go"), panicIn("main.main.auth.func2 /src/app/mw.go", "main.main /src/app/main.go")},
		"generics":           {panicIn("main.F[...] /a.go"), panicIn("main.F[go.shape.int] /a.go")},
		"helper":             {panicIn("main.must /a.go", caller), panicIn("main.checkErr /a.go", caller)},
		"runtime's words":    {saying(parser.Panic, "runtime error: index out of range", total), saying(parser.Panic, "runtime error: index out of range [5] with length 3", total)},
		"sides of a race":    {raceOf(stack(total, caller), stack("main.b /a.go")), raceOf(stack("main.b /a.go", caller), stack(total))},
		"values":             {fatal(`dial 10.0.0.1:80 for "a b" user=bob [x y] failed: /a/b`), fatal(`dial db.local:5432 for "c" user="al ice" [] failed: /c`)},
		"ids and dates":      {fatal("job deadbeef of Mon Jan 2 is lost"), fatal("job 3fa9c0de-11 of Tue Feb 9 is lost")},
		"logger's fields":    {fatal("no db"), fatal("no db tries=3")},
		"handler's words":    {panicIn(total), saying(parser.RecoveredPanic, "request /a/7 failed: boom", total)},
	} {
		assert.Equal(t, examine(pair[0]).Bug.ID, examine(pair[1]).Bug.ID, name)
	}
}

func TestTwoBugs(t *testing.T) {
	for name, pair := range map[string][2]*parser.Dump{
		"cause":             {saying(parser.Panic, nilMessage, total), saying(parser.Panic, "send on closed channel", total)},
		"fatals in main":    {saying(parser.LogFatal, "no db", "main.main /a.go"), saying(parser.LogFatal, "no URL", "main.main /a.go")},
		"fields alone":      {saying(parser.Exit, "port=0"), saying(parser.Exit, "user=ann")},
		"what failed":       {saying(parser.Panic, "stock call failed: EOF", total), saying(parser.Panic, "payment call failed: EOF", total)},
		"packages":          {panicIn("main.main.Create.func1 /app/users/handler.go"), panicIn("main.main.Create.func2 /app/orders/handler.go")},
		"library's callers": {panicIn(cached, total), panicIn(cached, caller)},
		"helper's callers":  {panicIn("main.must /a.go", total), panicIn("main.must /a.go", caller)},
		"checkout":          {panicIn("main.checkout /a.go", caller), panicIn("main.checkStock /a.go", caller)},
		"one side of races": {raceOf(stack(total), stack("main.a /a.go")), raceOf(stack(total), stack("main.b /a.go"))},
		"closures":          {panicIn("a.io/x.(*Cart).Run.func1 /x/x.go"), panicIn("a.io/x.(*Till).Run.func1 /x/x.go")},
		"no spaces":         {saying(parser.Exit, "无法连接数据库，端口5432"), saying(parser.Exit, "配置文件不存在，编号7")},
	} {
		assert.NotEqual(t, examine(pair[0]).Bug.ID, examine(pair[1]).Bug.ID, name)
	}
}

func TestModulesSayWhatIsOwnCode(t *testing.T) {
	d := saying(parser.Panic, nilMessage, cached, total)
	title := func(modules ...string) string {
		return crash.Examine(d, crash.Options{Modules: modules}).Bug.Title
	}
	assert.Equal(t, "nil dereference in orders.(*Order).Total", title())
	assert.Equal(t, "nil dereference in form.parse", title("lib.io/form"))
	assert.Equal(t, "nil dereference in orders.(*Order).Total", title("other.io"))
}

// Users keep bug ids. A change that fails here needs a new version.
func TestBugIDIsAsDocumented(t *testing.T) {
	for _, c := range []struct {
		dump         *parser.Dump
		input, title string
	}{
		{saying(parser.Panic, nilMessage, total, caller), "nil_dereference||shop/orders.Order.Total", "nil dereference in orders.(*Order).Total"},
		{
			saying(parser.Panic, `order 17 of "ann" failed: tries=3`, "main.must /a.go", "main.checkout /a.go"),
			"panic|order of failed|main.checkout", "panic in main.checkout: order … of … failed: tries=…",
		},
		{panicIn("shop/mw.Auth.func1 /app/mw/mw.go"), "panic|boom|mw/mw.go:Auth", "panic in mw.Auth: boom"},
		{saying(parser.Panic, "main.code(7)", "main.f /a.go"), "panic|main.code|main.f", "panic in main.f: main.code"},
		{saying(parser.LogFatal, "cannot connect to db"), "log_fatal|cannot connect to db", "fatal: cannot connect to db"},
		{saying(parser.Exit, "dial tcp 10.0.0.5:5432: refused"), "exit|dial tcp refused", "exit: dial tcp …: refused"},
		{raceOf(stack("main.b /a.go"), stack("main.a /a.go")), "data_race||main.a|main.b", "data race in main.a and main.b"},
	} {
		sum := sha256.Sum256([]byte(strings.ReplaceAll(c.input, "|", "\n")))
		assert.Equal(t, identity.Bug{ID: "b1-" + hex.EncodeToString(sum[:8]), Title: c.title}, examine(c.dump).Bug)
	}
}
