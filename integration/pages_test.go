package integration

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/schema"
)

// An onCall is a node, Prometheus and Alertmanager, all as shipped.
type onCall struct {
	watchedNode
	server prometheus
	pager  *alertmanager
}

func startOnCall(t *testing.T) onCall {
	t.Helper()
	o := onCall{watchedNode: startNode(t, shipped(t, "kubernetes/collector.yaml")), pager: startAlertmanager(t)}
	o.server = startPrometheus(t, monitoring{targets: []string{o.crashMetrics}, alertmanagers: []string{o.pager.address}})
	await(t, "the first scrape", func() bool { return len(o.server.query(t, "up == 1")) == 1 })
	return o
}

// awaitPage returns the receiver, name and summary of each alert that has been sent, once one was a page.
func (o onCall) awaitPage(t *testing.T) (sent []string) {
	t.Helper()
	await(t, "a page", func() bool {
		sent = slices.Collect(maps.Keys(o.pager.notifications()))
		return slices.ContainsFunc(sent, func(alert string) bool { return strings.HasPrefix(alert, "page ") })
	})
	return sent
}

func TestAMutedBugIsSilentWhileOthersOfItsCausePage(t *testing.T) {
	t.Parallel()
	shop, o := buildShop(t), startOnCall(t)

	// As on the day before, the bug is known from another collector.
	earlier := startNode(t, shipped(t, "kubernetes/collector.yaml"))
	shop.runs(t, earlier, "checkout-0", "v1.0.0", "guest")
	await(t, "the known bug", func() bool { return len(earlier.store.dumps()) > 0 })
	muted := "gocrash_bug_id=" + earlier.store.dumps()[0].Str(schema.BugID)
	require.Contains(t, read(t, root, "docs/triage.md"), "amtool silence add gocrash_bug_id=")
	run(t, ".", nil, "amtool", "--alertmanager.url=http://"+o.pager.address, "silence", "add", muted, "--author=test", "--comment=known")

	shop.runs(t, o.watchedNode, "checkout-0", "v2.0.0", "guest", "guest", "guest")
	await(t, "the muted loop", func() bool {
		return len(o.server.query(t, `count_over_time(ALERTS{alertname="GoCrashLoop", alertstate="firing"}[5m]) > 2`)) > 0
	})
	require.Empty(t, o.pager.notifications())

	shop.runs(t, o.watchedNode, "checkout-1", "v2.0.0", "greeting", "greeting", "greeting")
	bug := "nil dereference in main.(*order).isRegular at main.go:" + lineOf(t, ") isRegular()") + " (release v2.0.0)"
	assert.ElementsMatch(t, []string{
		"ticket GoCrash: shop/checkout crashed: " + bug,
		"page GoCrashLoop: shop/checkout keeps crashing: " + bug,
	}, o.awaitPage(t))
}

// One collector reads all nodes here, as a gateway does, so their exits add up in one series.
func TestRebootsPageNobodyWhileALoopOfExitsDoes(t *testing.T) {
	t.Parallel()
	const nodes, replicas = 3, 3
	shop, o := buildShop(t), startOnCall(t)
	for node := range nodes {
		for replica := range replicas {
			shop.runs(t, o.watchedNode, fmt.Sprint("web-", node*replicas+replica), "v1.0.0", "none", "none")
		}
		exits := fmt.Sprint(`gocrash_dumps_total{gocrash_workload="web"} == `, (node+1)*replicas)
		await(t, "the node's exits", func() bool { return len(o.server.query(t, exits)) > 0 })
	}
	shop.runs(t, o.watchedNode, "billing-0", "v1.0.0", "no-db", "no-db", "no-db", "no-db")

	assert.ElementsMatch(t, []string{
		"ticket GoExit: shop/web exited: it printed no stack (release v1.0.0)",
		"ticket GoExit: shop/billing exited: it printed no stack (release v1.0.0)",
		"page GoExitLoop: shop/billing keeps exiting: it prints no stack (release v1.0.0)",
	}, o.awaitPage(t))
	assert.Empty(t, o.server.query(t, `count_over_time(ALERTS{gocrash_workload="web", severity="page"}[1h])`))
}
