package integration

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A tab is the command's HTML page in headless Chromium.
type tab struct {
	tb  testing.TB
	ctx context.Context

	mu                 sync.Mutex
	requests, problems []string
}

func startChromium(tb testing.TB) context.Context {
	tb.Helper()
	path, err := exec.LookPath("chromium")
	require.NoError(tb, err, "run `make integration-deps` first")
	ctx, cancel := context.WithTimeout(context.Background(), 2*patience)
	tb.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.StartTimeout(patience), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"),
	)...)
	tb.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	tb.Cleanup(cancel)
	require.NoError(tb, chromedp.Do(ctx))
	return ctx
}

// writePage runs the built command on logs, which it names 1.log, 2.log and so on.
func writePage(tb testing.TB, logs []string, flags ...string) (address string) {
	tb.Helper()
	dir := tb.TempDir()
	for i, text := range logs {
		flags = append(flags, fmt.Sprint(i+1, ".log"))
		require.NoError(tb, os.WriteFile(filepath.Join(dir, flags[len(flags)-1]), []byte(text), 0o600))
	}
	command, err := filepath.Abs("../bin/gocrash")
	require.NoError(tb, err)
	page := filepath.Join(dir, "page.html")
	require.NoError(tb, os.WriteFile(page, []byte(run(tb, dir, nil, command, append(flags, "--format=html")...)), 0o600))
	return "file://" + page
}

// openTab opens a page. When the test ends, the page must have made no request and had no error.
func openTab(chromium context.Context, tb testing.TB, address string) *tab {
	tb.Helper()
	ctx, cancel := chromedp.NewContext(chromium)
	p := &tab{tb: tb, ctx: ctx}
	err := chromedp.Listen(ctx, func(event any) {
		p.mu.Lock()
		defer p.mu.Unlock()
		switch e := event.(type) {
		case *network.EventRequestWillBeSent:
			p.requests = append(p.requests, e.Request.URL)
		case *runtime.EventExceptionThrown:
			p.problems = append(p.problems, e.ExceptionDetails.Exception.Description)
		case *log.EventEntryAdded:
			p.problems = append(p.problems, e.Entry.Text)
		}
	})
	require.NoError(tb, err)
	tb.Cleanup(func() {
		cancel()
		p.mu.Lock()
		defer p.mu.Unlock()
		assert.Equal(tb, []string{address}, p.requests)
		assert.Empty(tb, p.problems)
	})
	call(p, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	call(p, performance.Enable, performance.EnableParams{})
	p.do(chromedp.EmulateViewport(1100, 900), chromedp.Navigate(address))
	return p
}

func (p *tab) do(actions ...chromedp.Action[chromedp.Void]) {
	p.tb.Helper()
	require.NoError(p.tb, chromedp.Do(p.ctx, actions...))
}

func call[P, R any](p *tab, command cdp.Command[P, R], params P) R {
	p.tb.Helper()
	result, err := chromedp.Call(p.ctx, command, params)
	require.NoError(p.tb, err)
	return result
}

func evaluate[T any](p *tab, script string) T {
	p.tb.Helper()
	result, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	require.NoError(p.tb, err, script)
	return result
}

// shown returns the text of the elements that can be seen, with single spaces.
func (p *tab) shown(selector string) []string {
	p.tb.Helper()
	return evaluate[[]string](p, fmt.Sprintf(
		`[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.textContent.trim().replace(/\s+/g, " "))`, selector))
}

func (p *tab) click(selector string) { p.do(chromedp.Click(chromedp.CSS(selector))) }

// follow clicks a link, and waits until the page has taken it.
func (p *tab) follow(selector string) {
	evaluate[bool](p, fmt.Sprintf(`new Promise(done => { addEventListener("hashchange", () => done(true)); document.querySelector(%q).click() })`, selector))
}

// set gives a filter a value, as a choice in its list does.
func (p *tab) set(name, value string) {
	evaluate[bool](p, fmt.Sprintf(
		`{ const e = document.querySelector(".page:not([hidden]) [name=%s]"); e.value = %q; e.dispatchEvent(new Event("input", {bubbles: true})) }`, name, value))
}

func recorded(tb testing.TB, name string) string {
	tb.Helper()
	text, err := os.ReadFile("../testdata/fixtures/go1.26/" + name + ".log")
	require.NoError(tb, err)
	return string(text)
}

// shopDump has a server that starts handlers, one of which has started some watchers.
func shopDump(watchers int) string {
	var b strings.Builder
	add := func(id int, header, function, creator string, parent int) {
		fmt.Fprintf(&b, "goroutine %d %s:\n%s()\n\t/src/shop.go:%d +0x1\n", id, header, function, len(function))
		if creator != "" {
			fmt.Fprintf(&b, "created by %s in goroutine %d\n\t/src/shop.go:90 +0x1\n", creator, parent)
		}
		b.WriteString("\n")
	}
	add(1, "[IO wait]", "main.main", "", 0)
	add(2, "[select, 7 minutes] {tenant: acme}", "example.com/shop/web.handle", "main.main", 1)
	add(3, "[sleep]", "main.tick", "main.setUp", 99)
	for i := range watchers {
		add(10+i, "[chan receive, 2 minutes]", "main.watch", "example.com/shop/web.handle", 2)
	}
	return b.String()
}

func stamped(clock, text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		b.WriteString("2026-03-14T" + clock + ".000000001Z stderr F " + line)
	}
	return b.String()
}

func TestThePage(t *testing.T) {
	t.Parallel()
	chromium := startChromium(t)
	for name, test := range map[string]func(context.Context, *testing.T){
		"a crash": pageOfACrash, "a deadlock": pageOfADeadlock, "a bundle": pageOfABundle, "goroutines": pageOfGoroutines,
		"keyboard": pageByKeyboard, "markup": pageOfMarkup, "a dark phone": pageOnADarkPhone,
	} {
		t.Run(name, func(t *testing.T) { test(chromium, t) })
	}
}

func pageOfACrash(chromium context.Context, t *testing.T) {
	const crash = `{"msg":"starting","service":{"version":"v1.4.0"}}
panic: sold out

goroutine 1 [running]:
main.sell()
	shop/main.go:4 +0x1
sync.(*Once).Do(...)
	sync/once.go:69
main.main()
	shop/main.go:7 +0x1
`
	source := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(source, "go.mod"), []byte("module shop\n"), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(source, "main.go"), []byte("package main\n\nfunc sell() {\n\tpanic(\"sold out\")\n}\n\nfunc main() { once.Do(sell) }\n"), 0o600))
	flags := []string{"--source", source, "--repository=shop=https://git.example.com/shop"}
	p := openTab(chromium, t, writePage(t, []string{crash}, flags...))

	assert.Equal(t, []string{"sold out"}, p.shown(".message"))
	assert.Equal(t, []string{"main.sell", "sync.(*Once).Do", "main.main"}, p.shown(".trace b"))
	assert.Equal(t, []string{"main.sell", "main.main"}, p.shown(".trace .own b"))
	assert.Equal(t, []string{`4 panic("sold out")`}, p.shown(".culprit .at"))
	assert.Equal(t, "https://git.example.com/shop/blob/v1.4.0/main.go#L4", evaluate[string](p, `document.querySelector(".culprit a").href`))
	assert.Contains(t, p.shown(".last-lines")[0], "starting")

	_, err := chromedp.CallBrowser(chromium, browser.SetPermission, browser.SetPermissionParams{
		Permission: &browser.PermissionDescriptor{Name: "clipboard-read"}, Setting: browser.PermissionSettingGranted,
	})
	require.NoError(t, err)
	p.click(".copy")
	await(t, "the copy", func() bool { return evaluate[string](p, "navigator.clipboard.readText()") != "" })
	assert.Contains(t, evaluate[string](p, "navigator.clipboard.readText()"), "### panic in `main.sell`: sold out\n\n```\nsold out\n```")

	evaluate[bool](p, `delete Navigator.prototype.clipboard`) // as on a page that is served without TLS
	p.click(".copy")
	assert.Len(t, p.shown(".markdown"), 1)
}

func pageOfADeadlock(chromium context.Context, t *testing.T) {
	hangs := filepath.Join(t.TempDir(), "hangs")
	run(t, "../testdata/hangs", nil, "go", "build", "-buildvcs=false", "-o", hangs, ".")
	p := openTab(chromium, t, writePage(t, []string{run(t, "", nil, hangs, "transfer", "profile")}))
	assert.Contains(t, p.shown(".diagnosis")[0], "lock cycle")
	assert.Len(t, p.shown(".cycle > li > .node"), 2)
	waiters := p.shown(".cycle ul .node")
	require.Len(t, waiters, 1)
	assert.Regexp(t, `^3 goroutines, each of which waits for .* in main.\(\*Account\).Balance`, waiters[0])
}

func pageOfABundle(chromium context.Context, t *testing.T) {
	release := func(version string) string { return `{"msg":"starting","service":{"version":"` + version + "\"}}\n" }
	p := openTab(chromium, t, writePage(t, []string{
		stamped("10:00:00", recorded(t, "divide")),
		stamped("09:00:00", release("v1")+recorded(t, "index")),
		stamped("12:00:00", release("v2")+recorded(t, "index")),
		stamped("12:00:01", release("v2")+recorded(t, "index")),
	}))
	assert.Equal(t, []string{"4 dumps, 2 bugs"}, p.shown("h1"))
	assert.Equal(t, []string{"3", "1"}, p.shown(".bugs .number"))
	assert.Regexp(t, `index out of range in main.pick .* in v1, v2 .*first 2026-03-14T09:00:00Z ?last 2026-03-14T12:00:01Z`, p.shown(".bugs > li")[0])
	assert.Equal(t, []string{"0.1: 1 dump", "35.1: 2 dumps", "11.1: 1 dump"},
		evaluate[[]string](p, `[...document.querySelectorAll(".chart rect")].map(bar => bar.getAttribute("x") + ": " + bar.textContent)`))

	p.follow(".bugs a")
	assert.Equal(t, []string{"index out of range in main.pick"}, p.shown("h1"))
	p.follow("nav a")
	assert.Equal(t, []string{"4 dumps, 2 bugs"}, p.shown("h1"))
}

func pageOfGoroutines(chromium context.Context, t *testing.T) {
	p := openTab(chromium, t, writePage(t, []string{shopDump(2), shopDump(5)}))
	assert.Equal(t, []string{"+3 main.watch2 to 5, started by web.handle"}, p.shown(".growth li"))
	p.follow(".span a")

	groups := func() []string { return p.shown(".group > summary b") }
	assert.ElementsMatch(t, []string{"main.watch", "main.main", "web.handle", "main.tick"}, groups())
	for _, filter := range []struct {
		name, value string
		want        []string
	}{
		{"text", "EXAMPLE.com/shop select", []string{"web.handle"}},
		{"text", "nothing", []string{}},
		{"state", "sleep", []string{"main.tick"}},
		{"wait", "1", []string{"main.watch", "web.handle"}},
		{"wait", "5", []string{"web.handle"}},
		{"label", "tenant=acme", []string{"web.handle"}},
	} {
		p.set(filter.name, filter.value)
		assert.ElementsMatch(t, filter.want, groups(), filter)
		p.set(filter.name, "")
	}

	p.click("label:has([value=growth])")
	assert.Empty(t, groups())
	assert.Equal(t, []string{"main.watch"}, p.shown(".growth b"))
	p.set("state", "sleep")
	assert.Empty(t, p.shown(".growth b"))

	p.click("label:has([value=tree])")
	assert.Equal(t, []string{"main.setUp", "main.tick shop.go:9"}, p.shown(".tree .code"))
	p.set("state", "chan receive")
	assert.Equal(t, []string{"Groups shown: 1 of 4. Goroutines in them: 5."}, p.shown("[role=status]"))
	assert.Equal(t, []string{"main.main", "web.handle"}, p.shown(".tree .dimmed > a b"))
	assert.Equal(t, []string{"main.watch"}, p.shown(".tree ul ul b"))

	p.follow(".tree ul ul a")
	assert.Equal(t, []string{"main.watch", "web.handle"}, p.shown(".group .trace b"))
}

func pageByKeyboard(chromium context.Context, t *testing.T) {
	p := openTab(chromium, t, writePage(t, []string{shopDump(5)}))
	tabTo := func(selector string) {
		for range 20 {
			p.do(chromedp.KeyEvent(kb.Tab))
			if evaluate[bool](p, fmt.Sprintf("document.activeElement.matches(%q)", selector)) {
				return
			}
		}
		t.Fatalf("the tab key does not reach %s", selector)
	}
	tabTo("[value=groups]")
	p.do(chromedp.KeyEvent(kb.ArrowRight))
	assert.Len(t, p.shown(".tree"), 1)
	p.do(chromedp.KeyEvent(kb.ArrowLeft))
	tabTo("[name=text]")
	p.do(chromedp.KeyEvent("tick"))
	tabTo("summary")
	p.do(chromedp.KeyEvent(kb.Enter))
	assert.Equal(t, []string{"main.tick", "main.setUp"}, p.shown(".trace b"))
}

func pageOfMarkup(chromium context.Context, t *testing.T) {
	const markup = `</textarea></pre></title></script>"'><img/src=x/onerror=window.ran=1><script>window.ran=1</script><marquee>`
	dump := "starting " + markup + "\npanic: " + markup + "\n\n" + strings.NewReplacer(
		"/src/", "/src/"+markup, "acme", `"<marquee>'"`, "[sleep]", "[sleep <marquee>]", "main.watch", "main.watch[<marquee>]",
	).Replace(shopDump(3))
	p := openTab(chromium, t, writePage(t, []string{dump, dump}))
	p.follow(".bugs a")
	assert.Equal(t, []string{markup}, p.shown(".message"))
	assert.Equal(t, []string{"starting " + markup}, p.shown(".last-lines pre"))
	assert.Contains(t, p.shown(".trace i")[0], markup)
	assert.Equal(t, 1, evaluate[int](p, `document.querySelectorAll("img, marquee, script").length`))
	assert.Contains(t, evaluate[string](p, `document.querySelector(".markdown").value`), markup)

	// Markup that got in could still neither run nor fetch.
	assert.ElementsMatch(t, []string{"script-src-elem", "connect-src"}, evaluate[[]string](p, `new Promise(done => {
		const refused = [];
		document.addEventListener("securitypolicyviolation", e => refused.push(e.effectiveDirective) === 2 && done(refused));
		document.body.append(Object.assign(document.createElement("script"), {text: "window.ran = 1"}));
		fetch("data:,").catch(() => {});
	})`))
	assert.False(t, evaluate[bool](p, `"ran" in window`))
	p.mu.Lock()
	defer p.mu.Unlock()
	p.problems = nil // the refusals
}

func pageOnADarkPhone(chromium context.Context, t *testing.T) {
	p := openTab(chromium, t, writePage(t, []string{stamped("09:00:00", recorded(t, "crowd")), stamped("10:00:00", recorded(t, "grpc-nil"))}))
	const background = "getComputedStyle(document.body).backgroundColor"
	assert.Equal(t, "rgb(255, 255, 255)", evaluate[string](p, background))
	p.do(chromedp.EmulateViewport(360, 700))
	call(p, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}})
	assert.Equal(t, "rgb(20, 23, 28)", evaluate[string](p, background))
	for _, link := range []string{".bugs li:first-child a", ".bugs li:last-child a", "nav a"} {
		p.follow(link)
		assert.LessOrEqual(t, evaluate[int](p, "document.documentElement.scrollWidth"), 360, link)
	}
}

// BenchmarkThePage opens a dump of 100,000 goroutines in 1,000 groups, each 20 frames deep.
func BenchmarkThePage(b *testing.B) {
	var dump strings.Builder
	for id := range 100_000 {
		fmt.Fprintf(&dump, "goroutine %d [select, %d minutes]:\n", id+1, id%90+1)
		for depth := range 20 {
			fmt.Fprintf(&dump, "example.com/shop/part%d.(*Worker).step%d()\n\t/src/shop/part%[1]d/worker.go:%[2]d +0x1\n", id%1000, depth+1)
		}
		fmt.Fprintf(&dump, "created by main.start in goroutine %d\n\t/src/shop/main.go:9 +0x1\n\n", id%1000/4+1)
	}
	chromium, address := startChromium(b), writePage(b, []string{dump.String()})
	var cpu float64
	for b.Loop() {
		p := openTab(chromium, b, address)
		evaluate[bool](p, `new Promise(done => requestAnimationFrame(() => setTimeout(done, 0, true)))`)
		b.StopTimer()
		require.Equal(b, []string{"Groups shown: 1000 of 1000. Goroutines in them: 100000."}, p.shown("[role=status]"))
		for _, m := range call(p, performance.GetMetrics, cdp.Empty{}).Metrics {
			if m.Name == "ProcessTime" {
				cpu += m.Value
			}
		}
		b.StartTimer()
	}
	b.ReportMetric(cpu/float64(b.N), "renderer-cpu-s/op")
}
