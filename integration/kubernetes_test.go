package integration

import (
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
)

// A watchedNode is a node with its collector and that collector's log store.
type watchedNode struct {
	node
	deployment
	store *sink
}

func startNode(t *testing.T, c config) watchedNode {
	t.Helper()
	n := watchedNode{node: newNode(t, c), store: newSink(t, "")}
	n.deployment = deploy(t, c, withEnv("GOCRASH_OTLP_ENDPOINT="+n.store.url))
	return n
}

// nodeAgents are the configurations that read a node's pod logs.
func nodeAgents(t *testing.T) map[string]config {
	t.Helper()
	agents := map[string]config{"helm/values.yaml": helmConfig(t)}
	for _, path := range []string{"kubernetes/collector.yaml", "scale/agent-kafka.yaml", "scale/agent-load-balancing.yaml"} {
		agents[path] = shipped(t, path)
	}
	return agents
}

// Each agent's receiver stands in front of the DaemonSet's pipeline, which does what its gateway would.
// The log rotates twice inside a dump, the second time inside a line.
func TestALogRotatesWhileTheCollectorIsDown(t *testing.T) {
	t.Parallel()
	for name, agent := range nodeAgents(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c, store := quickly(shipped(t, "kubernetes/collector.yaml")), newSink(t, "")
			c["receivers"] = map[string]any{"file_log": agent.get("receivers::file_log")}
			c.set("processors::go_crash::idle_timeout", patientIdleTimeout)
			log, opts := newNode(t, c).log("shop", "cart-5d8f7c6b94-x2k4p", "app", 0), withEnv("GOCRASH_OTLP_ENDPOINT="+store.url)
			collector := deploy(t, c, opts)
			ordinary := []string{"before the stop", "a line that containerd cuts" + strings.Repeat(" ", 40_000) + "twice", "in the new file"}
			log.write(t, "stdout", ordinary[0])
			await(t, "the first line", func() bool { return store.hasLine(ordinary[0]) })
			require.NoError(t, collector.Stop())

			dump := lines(pileup(t))
			log.write(t, "stdout", ordinary[1])
			third := len(dump) / 3
			log.write(t, "stderr", dump[:third]...)
			run(t, ".", nil, "gzip", log.rotate(t, "20260101-101010"))
			at := 2*third + slices.IndexFunc(dump[2*third:], func(line string) bool { return line != "" })
			log.write(t, "stderr", dump[third:at]...)
			appendTo(t, string(log), time.Now().UTC().Format(time.RFC3339Nano)+" stderr P "+dump[at][:1]+"\n")
			log.rotate(t, "20260101-101020")
			log.write(t, "stderr", append([]string{dump[at][1:]}, dump[at+1:]...)...)
			log.write(t, "stdout", ordinary[2])
			appendTo(t, string(log)+".20260101-101020.tmp", "what the kubelet is still packing\n")

			collector = deploy(t, c, opts)
			assert.Equal(t, map[string]int{"cart": 1}, collector.workloads(t, 1))
			await(t, "the records", func() bool { return len(store.dumps()) > 0 && store.hasLine(ordinary[2]) })
			require.Len(t, store.dumps(), 1)
			text, passed := store.records().Text(store.dumps()[0].Str(schema.ID)), bodies(store.records().Named(""))
			// A stop may make file_log read its last batch again.
			assert.True(t, slices.Equal(ordinary, slices.Compact(passed)), "%d lines passed", len(passed))
			assert.Zero(t, strings.Compare(strings.Join(dump, "\n"), text), "the dump has %d of %d lines", len(lines(text)), len(dump))
		})
	}
}

// The file runs as it is, with only its variables set.
func TestPodWithAnIPv6Address(t *testing.T) {
	t.Parallel()
	skipWithoutIPv6(t)
	store, n := newSink(t, ""), node(t.TempDir())
	crashPort, ownPort, healthPort := freePort(t), freePort(t), freePort(t)
	collectortest.Start(t, collectortest.Options{
		Binary: defaultBuild,
		Config: read(t, root, "deploy/kubernetes/collector.yaml"),
		Args:   []string{"--set=receivers.file_log.start_at=beginning", "--set=service.telemetry.metrics.level=normal"},
		Env: []string{
			"POD_IP=::1", "GOCRASH_METRICS_PORT=" + crashPort, "GOCRASH_TELEMETRY_PORT=" + ownPort, "GOCRASH_HEALTH_PORT=" + healthPort,
			"GOCRASH_POD_LOGS=" + string(n) + "/var/log/pods", "STATE_DIRECTORY=" + t.TempDir(), "GOCRASH_OTLP_ENDPOINT=" + store.url,
		},
	})
	n.log("shop", "cart-0", "app", 0).write(t, "stderr", lines(nilDereference(t))...)

	await(t, "the crash", func() bool {
		return len(store.dumps()) > 0 && len(scrape(t, "[::1]:"+crashPort).Select("gocrash_bug_last_seen_seconds")) > 0
	})
	assert.NotEmpty(t, scrape(t, "[::1]:"+ownPort).Select("otelcol_processor_gocrash_open_streams"))
	assert.True(t, answers("http://[::1]:"+healthPort)())
}

func skipWithoutIPv6(t *testing.T) {
	t.Helper()
	listener, err := net.Listen("tcp", "[::1]:0")
	if err != nil {
		t.Skip("this machine has no IPv6 loopback:", err)
	}
	require.NoError(t, listener.Close())
}

// TestOnAnAPIServer tries this operator on real pods' names.
func TestEveryNodeAgentNamesWorkloadsAlike(t *testing.T) {
	t.Parallel()
	naming := func(c config) []any { return c.get("receivers::file_log::operators").([]any)[2:4] }
	want := naming(shipped(t, "kubernetes/collector.yaml"))
	for name, c := range nodeAgents(t) {
		assert.Equal(t, want, naming(c), name)
	}
}
