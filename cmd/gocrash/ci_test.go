package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/otel-gocrash/gocrash/internal/render/jsonl"
	"github.com/otel-gocrash/gocrash/internal/schema"
)

// failingModule lies below the top of its repository. The lines to blame are the 4th, the 6th and the 6th.
var failingModule = map[string]string{
	".git/HEAD":   "",
	"shop/go.mod": "module example.com/shop\n\ngo 1.26\n",
	"shop/cart/cart.go": `package cart

func first(items []int) int {
	return items[0]
}`,
	"shop/cart/cart_test.go": `package cart

import "testing"

func TestFirst(t *testing.T) { t.Run("empty", func(*testing.T) { first(nil) }) }`,
	"shop/stock/stock.go": `package stock

var sold int

func sell() {
	sold++
}`,
	"shop/stock/stock_test.go": `package stock

import (
	"sync"
	"testing"
)

func TestSell(t *testing.T) {
	t.Run("twice", func(*testing.T) {
		var wg sync.WaitGroup
		var both sync.WaitGroup
		both.Add(2)
		for range 2 {
			wg.Go(func() { both.Done(); both.Wait(); sell() })
		}
		wg.Wait()
	})
}`,
	"shop/queue/queue.go": `package queue

var orders = make(chan int)

func next() int {
	return <-orders
}`,
	"shop/queue/queue_test.go": `package queue

import "testing"

func TestNext(t *testing.T) { t.Run("idle", func(*testing.T) { next() }) }`,
}

func failingRun(t *testing.T, module string, flags ...string) string {
	t.Helper()
	var log []byte
	// Only the package that hangs gets a time-out that a busy machine could reach.
	for _, args := range [][]string{{"./cart", "./stock"}, {"-timeout=3s", "./queue"}} {
		cmd := exec.CommandContext(t.Context(), "go", append(append([]string{"test", "-race", "-vet=off"}, flags...), args...)...)
		cmd.Dir = module
		out, err := cmd.CombinedOutput()
		require.Error(t, err, "%s", out)
		log = append(log, out...)
	}
	return string(log)
}

func TestAFailingGoTestRun(t *testing.T) {
	t.Parallel()
	module := filepath.Join(tree(t, failingModule), "shop")
	plain, asJSON := failingRun(t, module), failingRun(t, module, "-json")
	annotated := func(got result) []string {
		return regexp.MustCompile(`(?m)^::\w+ file=[^,]+,line=\d+`).FindAllString(got.out, -1)
	}
	baseline := filepath.Join(t.TempDir(), "baseline.json")
	require.NoError(t, os.WriteFile(baseline, []byte(piped(plain, "--format=json").out), 0o600))

	for name, log := range map[string]string{
		"plain": plain, "-json": asJSON,
		"as with -trimpath": strings.ReplaceAll(plain, module, "example.com/shop"),
	} {
		got := built(t, module, log, "--format=github", "--fail")
		assert.Equal(t, exitCrashed, got.code, name)
		assert.Equal(t, 3, strings.Count(got.out, "\n"), name)
		assert.ElementsMatch(t, []string{
			"::error file=shop/cart/cart.go,line=4", "::error file=shop/stock/stock.go,line=6", "::error file=shop/queue/queue.go,line=6",
		}, annotated(got), "%s\n%s", name, got.out)
		for _, test := range []string{"TestFirst/empty in example.com/shop/cart", "TestSell/twice in example.com/shop/stock", "TestNext/idle in example.com/shop/queue"} {
			assert.Contains(t, got.out, "%0ATest: "+test+"%0A", name)
		}
		assert.ElementsMatch(t, []string{"TestFirst/empty", "TestSell/twice", "TestNext/idle"}, column(t, piped(log, "--format=json").out, schema.TestCase), name)

		got = built(t, module, log, "--format=github", "--fail", "--baseline", baseline)
		assert.Equal(t, exitOK, got.code, name)
		assert.Equal(t, 3, strings.Count(got.out, "::notice file="), name)
	}
}

func TestAJobWithoutACheckoutKnowsItsWorkspace(t *testing.T) {
	assert.Regexp(t, `^::error title=`, built(t, t.TempDir(), fixture(t, "index"), "--format=github").out)
	t.Setenv("GITHUB_WORKSPACE", "/build")
	assert.Regexp(t, `^::error file=crasher/panics.go,line=\d+,title=`, built(t, t.TempDir(), fixture(t, "index"), "--format=github").out)
}

func TestABaselineLetsOnlyNewBugsFail(t *testing.T) {
	known, both := fixture(t, "string"), fixture(t, "string")+fixture(t, "divide")
	earlier := piped(known, "--format=json").out
	dir := tree(t, map[string]string{
		"plain": earlier, "gzip": gzipped(t, earlier), "marked": "\ufeff" + earlier,
		"from PowerShell": encoded(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), earlier),
		"empty":           "", "a log": known, "other JSON": `{"Action":"pass"}`, "cut": earlier[:100],
	})
	against := func(name, log string, args ...string) result {
		return piped(log, append(args, "--fail", "--baseline", filepath.Join(dir, name))...)
	}
	for _, name := range []string{"plain", "gzip", "marked", "from PowerShell"} {
		assert.Equal(t, exitOK, against(name, known).code, name)
		assert.Equal(t, exitCrashed, against(name, both).code, name)
	}
	assert.Equal(t, exitCrashed, against("empty", known).code)
	for _, name := range []string{"a log", "other JSON", "cut"} {
		got := against(name, known)
		assert.Equal(t, exitTrouble, got.code, name)
		assert.Contains(t, got.err, "entry 1 is not what --format json writes", name)
	}
	assert.Contains(t, against("gone", known).err, "no such file")

	assert.Regexp(t, `(?s)2 dumps, 2 bugs, 1 new\n.*divide by zero.*\(new\).*\(known\)`, against("plain", both).out)
	assert.Equal(t, []string{"false", "true"}, column(t, against("plain", both, "--format=json").out, jsonl.KeyNew))
	assert.Contains(t, against("plain", both, "--format=markdown").out, "### divide by zero in `main.divide` (**new**)")
}

func TestAnAnnotationIsOneCommand(t *testing.T) {
	const log = "panic: 100%0A sure, x=1::y\r::stop-commands::z\n\t::error::forged\n\ngoroutine 1 [running]:\nmain.main()\n\t/build/a,line=9::b/main.go:3 +0x1\n"
	t.Setenv("GITHUB_WORKSPACE", "/build")
	out := built(t, t.TempDir(), log, "--format=github").out
	assert.Regexp(t, `^::error file=a%2Cline=9%3A%3Ab/main.go,line=3,title=[^,:\r\n]+::[^\r\n]+\n$`, out)
	assert.Contains(t, out, "::100%250A sure")
	assert.Contains(t, out, "%0A::error::forged")

	assert.Contains(t, piped("", "--format=github", "gone.log").out, "::warning title=A dump may have been missed::gone.log: no such file")
}

func TestMarkdownKeepsALogsTextInCode(t *testing.T) {
	const markup = "<img src=x> [a](http://b.example) *c* @team #12 :tada: www.d.example a|b `e` ``f`` $g$ &amp;"
	log := "starting " + markup + "\n```\n" + strings.NewReplacer(
		"too many subscribers", markup+"\n\t````\n\t# heading", "main.subscribe", "main._sub_scribe_", "chan receive", "chan receive *c*",
	).Replace(fixture(t, "crowd"))
	out := piped(log+fixture(t, "divide"), "--format=markdown", "-", "gone"+markup).out
	require.Contains(t, out, "\n"+markup+"\n")

	// What is left without code is gocrash's own markup, and plain words.
	var outside strings.Builder
	fence := ""
	for line := range strings.Lines(out) {
		switch {
		case fence == "" && strings.Trim(line, "`") == "\n" && len(line) > 1:
			fence = strings.TrimSpace(line)
		case fence == "":
			outside.WriteString(line)
		case strings.HasPrefix(strings.TrimSpace(line), fence):
			fence = ""
		}
	}
	rest := regexp.MustCompile("``` .*? ```|`` .*? ``|`[^`\n]+`|(?m)^#+ |\\*\\*").ReplaceAllString(outside.String(), "")
	assert.Regexp(t, `^[\pL\d\s,.:;()'%-]+$`, rest)
	assert.Contains(t, rest, "Diagnosis: ")
}
