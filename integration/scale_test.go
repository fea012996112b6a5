package integration

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
)

// A route is an agent and the gateways that it reaches.
type route struct {
	node     node
	agent    deployment
	gateways []deployment
}

// A loader reads a configuration by its path in deploy/.
type loader func(tb testing.TB, path string) config

// A starter starts a route with a gateway for each store's URL.
type starter func(tb testing.TB, load loader, stores ...string) route

var routes = map[string]starter{"load_balancing": throughLoadBalancer, "kafka": throughKafka}

func gatewayConfig(c config) config {
	c.set("processors::go_crash::idle_timeout", "30s") // the test pauses inside each dump, for long on a loaded machine
	return c
}

func throughLoadBalancer(tb testing.TB, load loader, stores ...string) route {
	tb.Helper()
	var r route
	var addresses []string
	for _, store := range stores {
		c, address := gatewayConfig(load(tb, "scale/gateway-otlp.yaml")), collectortest.Address(tb)
		c.set("receivers::otlp::protocols::grpc::endpoint", address)
		r.gateways = append(r.gateways, deploy(tb, c, withEnv("GOCRASH_OTLP_ENDPOINT="+store)))
		addresses = append(addresses, address)
	}
	c := load(tb, "scale/agent-load-balancing.yaml")
	c.set("exporters::load_balancing::resolver", config{"static": config{"hostnames": addresses}})
	r.node = newNode(tb, c)
	r.agent = deploy(tb, c, collectortest.Options{Binary: scaleBuild})
	return r
}

// kfake stands in for the broker.
func throughKafka(tb testing.TB, load loader, stores ...string) route {
	tb.Helper()
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(8, "otlp_logs"))
	require.NoError(tb, err)
	tb.Cleanup(cluster.Close)
	broker := cluster.ListenAddrs()[0]

	var r route
	for _, store := range stores {
		r.gateways = append(r.gateways, deploy(tb, gatewayConfig(load(tb, "scale/gateway-kafka.yaml")), collectortest.Options{
			Binary: scaleBuild, Env: []string{"KAFKA_BROKER=" + broker, "GOCRASH_OTLP_ENDPOINT=" + store},
		}))
	}
	awaitAssignment(tb, broker, len(stores))
	c := load(tb, "scale/agent-kafka.yaml")
	r.node = newNode(tb, c)
	r.agent = deploy(tb, c, collectortest.Options{Binary: scaleBuild, Env: []string{"KAFKA_BROKER=" + broker}})
	return r
}

// awaitAssignment waits until each gateway has partitions: one that moves inside a dump would split it.
func awaitAssignment(tb testing.TB, broker string, gateways int) {
	tb.Helper()
	client, err := kgo.NewClient(kgo.SeedBrokers(broker))
	require.NoError(tb, err)
	defer client.Close()
	await(tb, "the gateways to share the partitions", func() bool {
		response, err := (&kmsg.DescribeGroupsRequest{Groups: []string{"gocrash"}}).RequestWith(tb.Context(), client)
		require.NoError(tb, err)
		assigned := 0
		for _, member := range response.Groups[0].Members {
			var assignment kmsg.ConsumerMemberAssignment
			if assignment.ReadFrom(member.MemberAssignment) == nil && len(assignment.Topics) > 0 {
				assigned++
			}
		}
		return response.Groups[0].State == "Stable" && assigned == gateways
	})
}

func TestTwoGateways(t *testing.T) {
	t.Parallel()
	for name, start := range routes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			testTwoGateways(t, start)
		})
	}
}

// A gateway that saw only a container's next run would take the crash before it for an exit.
func TestRunsOfAContainerReachOneGateway(t *testing.T) {
	t.Parallel()
	for name, start := range routes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const runs = 12
			stores := []*sink{newSink(t, ""), newSink(t, "")}
			r := start(t, shipped, stores[0].url, stores[1].url)
			for restarts := range runs {
				r.node.log("shop", "cart-0", "app", restarts).write(t, "stderr", "no database")
				await(t, "the run's line", func() bool {
					return len(stores[0].records().Named(""))+len(stores[1].records().Named("")) > restarts
				})
			}
			await(t, "the exits", func() bool { return len(stores[0].dumps())+len(stores[1].dumps()) >= runs-1 })
			assert.ElementsMatch(t, []map[string]int{{"exit": runs - 1}, {}},
				[]map[string]int{stores[0].count(schema.Type), stores[1].count(schema.Type)})
		})
	}
}

func testTwoGateways(t *testing.T, start starter) {
	t.Helper()
	const streams, rounds = 200, 4
	stores := []*sink{newSink(t, ""), newSink(t, "")}
	r := start(t, shipped, stores[0].url, stores[1].url)

	// Every twentieth dump is long enough to need many batches.
	short, long := lines(nilDereference(t)), lines(pileup(t))
	want, written := map[string]string{}, 0
	for round := range rounds {
		for i := range streams {
			pod, dump := fmt.Sprintf("cart-%d", i), short
			if i%20 == 0 {
				dump = long
			}
			want[pod] = strings.Join(dump, "\n")
			piece := dump[len(dump)*round/rounds : len(dump)*(round+1)/rounds]
			r.node.log("shop", pod, "cart", 0).write(t, "stderr", piece...)
			written += len(piece)
		}
		// No stream goes on before the agent has read this piece of all of them.
		await(t, "the agent to read the round", func() bool { return r.agent.accepted(t) >= written })
	}

	await(t, "the metrics", func() bool { return r.gateways[0].counted(t)+r.gateways[1].counted(t) >= streams })
	// A gateway that stops leaves its queue on disk.
	await(t, "the records", func() bool { return len(stores[0].dumps())+len(stores[1].dumps()) >= streams })
	counted := []int{r.gateways[0].counted(t), r.gateways[1].counted(t)}
	for _, collector := range append([]deployment{r.agent}, r.gateways...) {
		require.NoError(t, collector.Stop())
	}

	records, got := slices.Concat(stores[0].records(), stores[1].records()), map[string]string{}
	for _, dump := range records.Named(schema.EventDump) {
		got[dump.Str("k8s.pod.name")] = records.Text(dump.Str(schema.ID))
	}
	assert.Len(t, records.Named(schema.EventDump), streams)
	assert.Empty(t, bodies(records.Named("")), "lines outside a dump")
	for pod := range want {
		require.Equal(t, want[pod], got[pod], pod)
	}
	assert.Equal(t, streams, counted[0]+counted[1])
	for i, store := range stores {
		assert.Positive(t, counted[i], "each gateway takes a share")
		assert.Len(t, store.dumps(), counted[i])
	}
	t.Logf("the gateways counted %d and %d", counted[0], counted[1])
}
