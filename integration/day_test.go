package integration

import (
	"fmt"
	"maps"
	"net/url"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/schema"
)

const (
	oldBug = "index out of range in main.(*order).firstItem"
	newBug = "nil dereference in main.(*order).total"
	hang   = "lock cycle in main.(*ledger).book and main.(*stock).reserve"
)

// Today runs at its real speed, with everything as shipped. The days before are what real
// collectors on other nodes showed, put into Prometheus with earlier times.
func TestADayOnCall(t *testing.T) {
	t.Parallel()
	shop := buildShop(t)
	past := slices.Concat(
		shop.crashedAgo(t, 9*24*time.Hour, "reports-7b9c6d5f48-q8w2n", "v4.0.0", "empty-cart"),
		shop.crashedAgo(t, 26*time.Hour, "checkout-5d8f7c6b94-x2k4p", "v1.0.0", "empty-cart"),
	)

	c := shipped(t, "kubernetes/collector.yaml")
	c.set("processors::go_crash::repositories", config{"example.com/shop": "https://git.example.com/acme/shop"})
	today := startNode(t, c)
	pager := startAlertmanager(t)
	server := startPrometheus(t, monitoring{
		targets: []string{today.crashMetrics, today.ownMetrics}, alertmanagers: []string{pager.address}, history: past.withHourlyRecords(t),
	})
	await(t, "the first scrapes", func() bool { return len(server.query(t, "up == 1")) == 2 })

	// Every container is called "app".
	shop.runs(t, today, "checkout-66c8b7d9f5-m7zvr", "v2.0.0", "empty-cart", "guest", "guest")
	shop.runs(t, today, "billing-0", "v7.0.0", "no-db", "no-db", "no-db", "no-db")
	shop.runs(t, today, "inventory-t5x9b", "v3.0.0", "lock-cycle", "lock-cycle", "lock-cycle")
	shop.runs(t, today, "reports-84f6d7c9b5-k4p2x", "v5.0.0", "empty-cart")

	oldBugAt, newBugAt := oldBug+" at main.go:"+lineOf(t, ") firstItem()"), newBug+" at main.go:"+lineOf(t, ") total()")
	want := []string{
		"page GoCrashLoop: shop/checkout keeps crashing: " + oldBugAt + " (release v2.0.0)",
		"page GoCrashLoop: shop/checkout keeps crashing: " + newBugAt + " (release v2.0.0)",
		"ticket GoCrash: shop/checkout crashed: " + oldBugAt + " (release v2.0.0)",
		"ticket GoCrash: shop/checkout crashed: " + newBugAt + " (release v2.0.0)",
		"ticket GoNewBugInRelease: shop/checkout has a new bug in release v2.0.0: " + newBugAt,

		"page GoExitLoop: shop/billing keeps exiting: it prints no stack (release v7.0.0)",
		"ticket GoExit: shop/billing exited: it printed no stack (release v7.0.0)",

		"page GoSigquitLoop: shop/inventory keeps being ended by SIGQUIT, probably by a watchdog: " + hang + " (release v3.0.0)",
		"ticket GoCrash: shop/inventory crashed: " + hang + " (release v3.0.0)",
		"ticket GoDeadlock: shop/inventory probably hangs: " + hang + " (release v3.0.0)",

		"ticket GoCrash: shop/reports crashed: " + oldBugAt + " (release v5.0.0)",
		"ticket GoBugIsBack: shop/reports has a bug back in release v5.0.0: " + oldBugAt,
	}
	var sent map[string]alert
	defer func() { assert.ElementsMatch(t, want, slices.Collect(maps.Keys(sent))) }() // also says what a wait that gave up lacked
	await(t, "the notifications", func() bool {
		sent = pager.notifications()
		return len(sent) >= len(want)
	})
	for _, key := range slices.Sorted(maps.Keys(sent)) {
		a := sent[key].Annotations
		t.Logf("%s\n%s\n%s\n%s", key, a["description"], a["runbook"], a["dashboard_url"])
		linksToItsBug(t, sent[key], today.store)
	}
	assert.Equal(t, "https://git.example.com/acme/shop/blob/v2.0.0/main.go#L"+lineOf(t, ") total()"), sent[want[1]].Annotations["source_url"])
	assert.Equal(t, 3, pager.incidents("page"), "a loop of two bugs is one page")
	assertNamesExist(t, server, `\bgocrash_\w+`)
	assert.Regexp(t, ` 1d 2h .* ago, in release v1\.0\.0\.$`, sent[want[0]].Annotations["description"])
	assert.Regexp(t, `" \d+m \d+s ago, in release v2\.0\.0\.$`, sent[want[1]].Annotations["description"])

	assert.ElementsMatch(t, []string{
		"checkout, " + oldBug + ": 1 in [v1.0.0 v2.0.0], first seen 26h0m0s ago",
		"checkout, " + newBug + ": 2 in [v2.0.0], first seen 0s ago",
		"billing, exit: 3 in [v7.0.0], first seen 0s ago",
		"inventory, " + hang + ": 3 in [v3.0.0], first seen 0s ago",
		"reports, " + oldBug + ": 1 in [v4.0.0 v5.0.0], first seen 216h0m0s ago",
	}, bugsTable(t, server))
}

// lineOf returns the number of the line of the shop's source that holds a text.
func lineOf(t *testing.T, text string) string {
	t.Helper()
	before, _, found := strings.Cut(read(t, "testdata/shop/main.go"), text)
	require.True(t, found, text)
	return strconv.Itoa(1 + strings.Count(before, "\n"))
}

// linksToItsBug requires that the link's variables find the bug's records in the log store.
func linksToItsBug(t *testing.T, a alert, store *sink) {
	t.Helper()
	link, err := url.Parse(a.Annotations["dashboard_url"])
	require.NoError(t, err)
	var title, lastLines string
	for _, r := range store.records() {
		if r.Str("service.name") != link.Query().Get("var-service") || r.Str("k8s.namespace.name") != link.Query().Get("var-namespace") {
			continue
		}
		switch bug := link.Query().Get("var-bug"); {
		case r.EventName() == schema.EventDump && r.Str(schema.BugID) == bug:
			title = r.Str(schema.BugTitle)
		case r.EventName() == schema.EventContext && r.Str(schema.ContextBugID) == bug:
			lastLines = r.Body().AsString()
		}
	}
	require.NotEmpty(t, title, link)
	assert.True(t, strings.HasPrefix(title, a.Labels["gocrash_bug_title"]), "%s is not %s", a, title)
	assert.Contains(t, lastLines, `"msg":"starting"`, link)
}

// bugsTable folds the answers to the dashboard's first panel as its transformations do.
func bugsTable(t *testing.T, server prometheus) []string {
	t.Helper()
	board := readDashboard(t)
	require.Equal(t, "Bugs", board.Panels[0].Title)
	values, releases := map[string]map[string][]float64{}, map[string][]string{}
	for _, target := range board.Panels[0].Targets {
		for _, p := range server.query(t, board.expand(t, target.Expr, nil)) {
			row := p.labels["gocrash_workload"] + ", " + p.labels["gocrash_bug_title"]
			if values[row] == nil {
				values[row] = map[string][]float64{}
			}
			values[row][target.RefID] = append(values[row][target.RefID], p.value)
			releases[row] = append(releases[row], p.labels["gocrash_release"])
		}
	}
	var rows []string
	for row, columns := range values {
		age := func(milliseconds float64) time.Duration {
			return time.Since(time.UnixMilli(int64(milliseconds))).Round(time.Hour)
		}
		assert.Zero(t, age(slices.Max(columns["last"])), row)
		rows = append(rows, fmt.Sprintf("%s: %.0f in %v, first seen %s ago",
			row, sum(columns["count"]), slices.Compact(slices.Sorted(slices.Values(releases[row]))), age(slices.Min(columns["first"]))))
	}
	return rows
}

func sum(values []float64) (total float64) {
	for _, value := range values {
		total += value
	}
	return total
}

// shop is the path of the program in testdata/shop.
type shop string

func buildShop(t *testing.T) shop {
	t.Helper()
	path := filepath.Join(t.TempDir(), "shop")
	run(t, "testdata/shop", []string{"CGO_ENABLED=0"}, "go", "build", "-trimpath", "-buildvcs=false", "-o", path)
	return shop(path)
}

// runs starts a pod's container once for each fault, as the kubelet would after each death.
func (s shop) runs(t *testing.T, n watchedNode, pod, version string, faults ...string) {
	t.Helper()
	for restarts, fault := range faults {
		var stdout, stderr strings.Builder
		cmd := exec.Command(string(s), version, fault)
		cmd.Stdout, cmd.Stderr, cmd.Env = &stdout, &stderr, []string{}
		require.Equal(t, fault != "none", cmd.Run() != nil, fault)

		read := n.accepted(t) + strings.Count(stdout.String()+stderr.String(), "\n")
		log := n.log("shop", pod, "app", restarts)
		log.write(t, "stdout", lines(stdout.String())...)
		if stderr.Len() > 0 {
			log.write(t, "stderr", lines(stderr.String())...)
		}
		await(t, "the run's lines", func() bool { return n.accepted(t) >= read })
	}
}

// crashedAgo lets the program crash once on a node of its own, and returns that node's metrics as
// if it had happened earlier. A collector shows a series for a day.
func (s shop) crashedAgo(t *testing.T, ago time.Duration, pod, version, fault string) history {
	t.Helper()
	n := startNode(t, quickly(shipped(t, "kubernetes/collector.yaml")))
	s.runs(t, n, pod, version, fault)
	await(t, "the count", func() bool { return scrape(t, n.crashMetrics).Select("gocrash_bugs_total").Sum() > 0 })

	var h history
	start := time.Now().Add(-ago)
	for _, sample := range scrape(t, n.crashMetrics) {
		if sample.Name == "gocrash_bug_last_seen_seconds" {
			sample.Value -= ago.Seconds()
		}
		for after := time.Duration(0); after < 24*time.Hour; after += 5 * time.Minute {
			h = append(h, scraped{sample, start.Add(after)})
		}
	}
	require.NoError(t, n.Stop())
	return h
}
