package integration

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
)

// orders is the directory of the node in which a file tells the workload of its name to die.
const orders = "/var/lib/orders"

// The DaemonSet and the image are the shipped ones, and the kubelet and containerd are real.
func TestOnANode(t *testing.T) {
	if !exists("/sys/fs/cgroup/memory") {
		cannotRun(t, "the sandbox can give a kubelet the memory controller only with cgroup v1")
	}
	inSandbox(t, "node.sh", func(dir string) {
		buildRelease(t)
		writeToolsImage(t, dir+"/tools.tar")
	}, testOnANode)
}

func testOnANode(t *testing.T) {
	k, store := startCluster(t), newLoki(t, "127.0.0.1:3100")
	startKubelet(t, k, sandboxDir+"/tools.tar", releaseFile(t, ".image.tar"))
	k.kubectl(t, "apply", "-k", "testdata/node")
	awaitCollector(t, k)
	await(t, "the first poll", func() bool { return hasPolled(t, store) })
	assert.Equal(t, []string{nodeIP + ":8888", nodeIP + ":8889"}, discover(t, k))

	loops := []string{"panics", "fatal", "hungry", "deaf"}
	createMortal(t, k, "Deployment", "panics", "panic", "", "")
	createMortal(t, k, "StatefulSet", "fatal", "fatal", "", "")
	createMortal(t, k, "Deployment", "hungry", "memory", "", "{resources: {limits: {memory: 64Mi}}}")
	createMortal(t, k, "Deployment", "deaf", "deaf", "",
		`livenessProbe: {exec: {command: [/bin/sh, -c, "[ ! -e /deaf ]"]}, periodSeconds: 2, timeoutSeconds: 120, failureThreshold: 1}`)
	createMortal(t, k, "Deployment", "crowd", "halting", "", "")
	createMortal(t, k, "Deployment", "last", "fatal", "", "")
	createMortal(t, k, "Job", "migrate", "panic", "{backoffLimit: 0}", "")
	createMortal(t, k, "Job", "backup", "fatal", "{backoffLimit: 0}", "")
	createMortal(t, k, "Job", "report", "none", "{backoffLimit: 0}", "")
	// The kubelet keeps the log of only one dead run, so no workload dies before its last death is read.
	awaitRuns := func(run int, workloads ...string) {
		for _, workload := range workloads {
			await(t, fmt.Sprint("run ", run, " of ", workload), func() bool { return hasRun(store, workload, run) })
		}
	}
	awaitRuns(0, append(loops, "crowd", "last")...)
	order(t, "migrate", "backup", "report")
	for run := 1; run <= 2; run++ {
		order(t, loops...)
		awaitRuns(run, loops...)
	}
	dieAcrossARotation(t, 0)
	awaitRuns(1, "crowd")

	// During the upgrade, an init container keeps the new collector waiting while all die once more.
	k.kubectl(t, "-n", "gocrash", "patch", "daemonset", "otelcol-gocrash", "--patch", `spec: {template: {spec: {initContainers: [{
		name: wait, image: "busybox:1.37", imagePullPolicy: Never, command: [/bin/mortal, none, /state/upgrade],
		volumeMounts: [{name: storage, mountPath: /state}], securityContext: {runAsNonRoot: false, runAsUser: 0}}]}}}`)
	await(t, "the old collector's end", func() bool { return len(podLogs(t, "gocrash_*/wait/0.log")) > 0 })
	order(t, loops...)
	dieAcrossARotation(t, 1)
	await(t, "the restarts", func() bool { return len(podLogs(t, "default_*/app/3.log")) == len(loops) })
	appendTo(t, "/var/lib/otelcol-gocrash/upgrade", "")
	awaitCollector(t, k)
	awaitRuns(3, loops...)
	awaitRuns(2, "crowd")

	order(t, loops...)
	awaitRuns(4, loops...)
	order(t, "last")
	records, counters := tallies(t, store, nodeIP+":8889", "last")

	var deaths tally
	await(t, "the pods' status", func() bool {
		deaths = deathsByStatus(t, k)
		return deaths["last"] > 0
	})
	require.Equal(t, tally{"panics": 4, "fatal": 4, "hungry": 4, "deaf": 4, "crowd": 2, "last": 1, "migrate": 1, "backup": 1}, deaths)
	assert.Contains(t, k.kubectl(t, "get", "pods", "-l", "workload=hungry", "-o", "yaml"), "exitCode: 137")
	// The Job "backup" is missing by a stated limit: nothing in its log tells that it ended.
	want := tally{
		"panics panic": deaths["panics"], "crowd panic": deaths["crowd"], "migrate panic": deaths["migrate"],
		"fatal exit": deaths["fatal"], "hungry exit": deaths["hungry"], "deaf exit": deaths["deaf"], "last exit": deaths["last"],
	}
	assert.Equal(t, want, records)
	assert.Equal(t, want, counters)
	assert.Equal(t, []string{"cannot connect to db"}, stated(store, "fatal", "exception.message"))
	assert.Equal(t, []string{"v1.2.3"}, stated(store, "panics", "gocrash.release"))
	for _, id := range stated(store, "crowd", "gocrash.id") {
		assert.Equal(t, 3000, strings.Count(store.records().Text(id), "\ngoroutine "), "a dump across a rotation")
	}
	assertOnlyOrdinaryLinesPassed(t, store.records().Named(""))
}

func awaitCollector(t *testing.T, k cluster) {
	t.Helper()
	k.kubectl(t, "-n", "gocrash", "rollout", "status", "daemonset/otelcol-gocrash", "--timeout="+patience.String())
}

// hasPolled reports whether the collector has made its first poll, which skips what the files hold.
func hasPolled(t *testing.T, store *sink) bool {
	t.Helper()
	node("").log("test", "probe", "probe", 0).write(t, "stdout", "are you reading?")
	return store.hasLine("are you reading?")
}

// createMortal makes a workload that dies of a fault at each order. spec and container add to its settings.
func createMortal(t *testing.T, k cluster, kind, name, fault, spec, container string) {
	t.Helper()
	app := config{
		"name": "app", "image": "busybox:1.37", "imagePullPolicy": "Never", "command": []string{"/bin/mortal", fault, orders + "/" + name},
		"volumeMounts": []config{{"name": "orders", "mountPath": orders}},
	}.merge(parseConfig(t, container))
	k.create(t, workload(kind, name, parseConfig(t, spec), config{
		"containers": []config{app}, "hostNetwork": true, "automountServiceAccountToken": false,
		"volumes": []config{{"name": "orders", "hostPath": config{"path": orders, "type": "DirectoryOrCreate"}}},
	}))
}

// order has each workload die, and waits until it has taken the order.
func order(t *testing.T, workloads ...string) {
	t.Helper()
	for _, workload := range workloads {
		appendTo(t, filepath.Join(orders, workload), "")
	}
	await(t, "the orders to be taken", func() bool {
		left, err := os.ReadDir(orders)
		return err == nil && len(left) == 0
	})
}

// dieAcrossARotation lets the crowd's dump end only when the kubelet has rotated its start away.
func dieAcrossARotation(t *testing.T, run int) {
	t.Helper()
	order(t, "crowd")
	log := fmt.Sprintf("default_crowd-*/app/%d.log", run)
	await(t, "the rotation", func() bool { return len(podLogs(t, log+"*")) >= 2 })
	order(t, "crowd")
	await(t, "the crowd's next run", func() bool { return len(podLogs(t, fmt.Sprintf("default_crowd-*/app/%d.log", run+1))) > 0 })
}

func podLogs(t *testing.T, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob("/var/log/pods/" + pattern)
	require.NoError(t, err)
	return paths
}

// hasRun reports whether the store has a line of a workload's run.
func hasRun(store *sink, workload string, run int) bool {
	return slices.ContainsFunc(store.records(), func(r collectortest.Record) bool {
		return r.Str("service.name") == workload && r.Str("k8s.container.restart_count") == fmt.Sprint(run)
	})
}

// deathsByStatus counts each workload's restarts and failed pods.
func deathsByStatus(t *testing.T, k cluster) tally {
	t.Helper()
	deaths := tally{}
	for _, p := range k.pods(t, "default") {
		for _, container := range p.Status.ContainerStatuses {
			if container.RestartCount > 0 {
				deaths[p.Metadata.Labels["workload"]] += container.RestartCount
			}
		}
		if p.Status.Phase == "Failed" {
			deaths[p.Metadata.Labels["workload"]]++
		}
	}
	return deaths
}

// assertOnlyOrdinaryLinesPassed wants each run's first line once, and no line of a dump or of the collector.
func assertOnlyOrdinaryLinesPassed(t *testing.T, passed collectortest.Records) {
	t.Helper()
	starts, others := map[string]int{}, []string{}
	for _, r := range passed {
		line := r.Body().AsString()
		switch {
		case r.Str("k8s.container.name") == "wait" || r.Str("k8s.namespace.name") == "test":
		case strings.Contains(line, `"msg":"starting"`):
			starts[r.Str("service.name")]++
		case !strings.HasSuffix(line, "cannot connect to db"):
			others = append(others, line)
		}
	}
	assert.Equal(t, map[string]int{
		"panics": 5, "fatal": 5, "hungry": 5, "deaf": 5, "crowd": 3, "last": 2, "migrate": 1, "backup": 1, "report": 1,
	}, starts)
	assert.Empty(t, others[:min(len(others), 10)])
}

// discover returns the addresses that the shipped job of Prometheus finds and scrapes.
func discover(t *testing.T, k cluster) []string {
	t.Helper()
	c, dir, address := shipped(t, "prometheus/prometheus-kubernetes.yaml"), t.TempDir(), collectortest.Address(t)
	job := c["scrape_configs"].([]any)[0].(map[string]any)
	job["scrape_interval"] = "2s"
	job["kubernetes_sd_configs"].([]any)[0].(map[string]any)["kubeconfig_file"] = k.kubeconfig
	delete(c, "rule_files")
	appendTo(t, dir+"/prometheus.yaml", c.yaml(t))
	serve(t, answers("http://"+address+"/-/ready"), kubernetesTool("prometheus"), "--web.listen-address="+address,
		"--config.file="+dir+"/prometheus.yaml", "--storage.tsdb.path="+dir+"/data")

	var addresses []string
	await(t, "two targets", func() bool {
		addresses = nil
		for _, target := range prometheus("http://"+address).query(t, `up{node="sandbox"} == 1`) {
			addresses = append(addresses, target.labels["instance"])
		}
		return len(addresses) >= 2
	})
	slices.Sort(addresses)
	return addresses
}
