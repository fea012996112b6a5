package integration

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The control plane is real and has GKE's quota rule. Its one node has no kubelet, so pods are made and never run.
func TestOnAnAPIServer(t *testing.T) {
	t.Parallel()
	k := startCluster(t)
	k.create(t, config{"apiVersion": "v1", "kind": "Node", "metadata": config{"name": "node-1", "labels": config{"kubernetes.io/os": "linux"}}})
	want := createWorkloads(t, k) // first, because a cron job waits for the next minute

	t.Run("the DaemonSet needs its quota", func(t *testing.T) {
		dir := t.TempDir()
		require.NoError(t, os.CopyFS(dir+"/deploy/kubernetes", os.DirFS(root+"/deploy/kubernetes")))
		appendTo(t, dir+"/my-overlay/kustomization.yaml", documented(t, "yaml", "# my-overlay/"))
		appendTo(t, dir+"/no-quota/kustomization.yaml", `{resources: [../my-overlay], patches: [{patch: `+
			`"{$patch: delete, apiVersion: v1, kind: ResourceQuota, metadata: {name: otelcol-gocrash, namespace: gocrash}}"}]}`)

		k.kubectl(t, "apply", "--validate=strict", "--warnings-as-errors", "-k", dir+"/no-quota")
		await(t, "the refusal", func() bool {
			return strings.Contains(k.kubectl(t, "-n", "gocrash", "get", "events"), "insufficient quota")
		})
		require.Empty(t, k.pods(t, "gocrash"))

		k.kubectl(t, "apply", "--validate=strict", "--warnings-as-errors", "-k", dir+"/my-overlay")
		await(t, "the node's pod", func() bool { return len(k.pods(t, "gocrash")) == 1 })
	})

	t.Run("pods are counted under their workloads", func(t *testing.T) {
		n := startNode(t, quickly(shipped(t, "kubernetes/collector.yaml")))
		crashed := map[string]int{}
		await(t, "a pod of each workload", func() bool {
			for _, pod := range k.pods(t, "default") {
				if workload := pod.Metadata.Labels["workload"]; crashed[workload] == 0 {
					t.Log(pod.Metadata.Name)
					n.log("default", pod.Metadata.Name, "app", 0).write(t, "stderr", lines(nilDereference(t))...)
					crashed[workload] = 1
				}
			}
			return len(crashed) == want
		})
		assert.Equal(t, crashed, n.workloads(t, want))
	})
}

// createWorkloads makes one of each kind, whose pods have the label "workload", and returns how many.
func createWorkloads(t *testing.T, k cluster) int {
	t.Helper()
	workloads := []struct{ kind, name, spec string }{
		{"Deployment", "checkout", ""},
		{"Deployment", "shard-2", ""},
		{"Deployment", "a-deployment-with-so-long-a-name-that-its-hash-is-cut", ""},
		{"StatefulSet", "orders-db", ""},
		{"DaemonSet", "nginx-https", ""},
		{"Job", "migrate", ""},
		{"Job", "reindex", "{completionMode: Indexed, completions: 1}"},
		{"CronJob", "nightly-report", ""},
		{"Pod", "debug-shell", ""},
	}
	for _, w := range workloads {
		if w.kind == "Pod" {
			await(t, "the service account", func() bool { return strings.Contains(k.kubectl(t, "get", "serviceaccounts", "-o", "name"), "default") })
		}
		k.create(t, workload(w.kind, w.name, parseConfig(t, w.spec), config{"containers": []config{{"name": "app", "image": "example.com/app"}}}))
	}
	return len(workloads)
}
