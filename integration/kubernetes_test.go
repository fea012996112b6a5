package integration

import (
	"net"
	"net/http"
	"strings"
	"testing"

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

func TestPodLogs(t *testing.T) {
	t.Parallel()
	m := buildManifests(t)
	c, store := quickly(m.collectorConfig(t)), newSink(t, "")
	c.set("processors::go_crash::idle_timeout", "1h") // the test pauses inside a dump
	node := newNode(t, c)
	opts := withEnv("GOCRASH_OTLP_ENDPOINT="+store.url, "POD_NAMESPACE="+m.daemonSet.Metadata.Namespace)
	collector := deploy(t, c, opts)
	status, body := get("http://" + collector.health + m.container().LivenessProbe.HTTPGet.Path)
	require.Equal(t, http.StatusOK, status, body)

	long, short := lines(pileup(t)), lines(nilDereference(t))
	say := func(log containerLog, line string) {
		log.write(t, "stdout", line)
		await(t, "an ordinary line", func() bool { return store.hasLine(line) })
	}
	node.log(m.daemonSet.Metadata.Namespace, m.daemonSet.Metadata.Name+"-x7k2p", m.container().Name, 0).write(t, "stderr", short...)

	// The kubelet rotates the file inside a dump, before the collector has read it to its end.
	firstRun, third := node.log("shop", "cart-5d8f7c6b94-x2k4p", "app", 0), len(long)/3
	firstRun.write(t, "stderr", long[:third]...)
	say(firstRun, "a line that containerd cuts"+strings.Repeat(" ", 40_000)+"twice")
	firstRun.write(t, "stderr", long[third:2*third]...)
	firstRun.rotate(t)
	firstRun.write(t, "stderr", long[2*third:]...)
	say(firstRun, "the first run is over")

	// The container starts again and crashes again.
	secondRun := node.log("shop", "cart-5d8f7c6b94-x2k4p", "app", 1)
	secondRun.write(t, "stderr", short...)
	say(secondRun, "the second run is over")

	// So does the collector, which sends what it holds and reads nothing twice.
	require.NoError(t, collector.Stop())
	c.set("processors::go_crash::idle_timeout", patientIdleTimeout)
	collector = deploy(t, c, opts)
	thirdRun := node.log("shop", "cart-5d8f7c6b94-x2k4p", "app", 2)
	thirdRun.write(t, "stderr", short...)
	await(t, "the third run's crash", func() bool { return len(store.dumps()) >= 3 })
	say(thirdRun, "the third run is over")

	texts := map[string]string{}
	for _, dump := range store.dumps() {
		assert.Equal(t, "cart", dump.Str("service.name"))
		texts[dump.Str("k8s.container.restart_count")] = store.records().Text(dump.Str(schema.ID))
	}
	require.Equal(t, map[string]int{"panic": 3}, store.count(schema.Type))
	assert.Equal(t, map[string]string{
		"0": strings.Join(long, "\n"), "1": strings.Join(short, "\n"), "2": strings.Join(short, "\n"),
	}, texts)
	assert.Len(t, store.records().Named(""), 4, "the lines on stdout")
	assert.Equal(t, map[string]int{"cart": 3}, collector.workloads(t, 3), "the count goes on after the restart")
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
	naming := func(c config) []any { return c.get("receivers::file_log::operators").([]any)[1:3] }
	want := naming(shipped(t, "kubernetes/collector.yaml"))
	for _, c := range []config{helmConfig(t), shipped(t, "scale/agent-kafka.yaml"), shipped(t, "scale/agent-load-balancing.yaml")} {
		assert.Equal(t, want, naming(c))
	}
}
