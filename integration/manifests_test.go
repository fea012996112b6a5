package integration

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
)

// An object holds what the tests need of a ConfigMap, a DaemonSet or a Pod.
type object struct {
	Kind     string
	Metadata struct {
		Name, Namespace string
		Labels          map[string]string
	}
	Data map[string]string
	Spec struct{ Template struct{ Spec podSpec } }
}

type podSpec struct {
	SecurityContext struct {
		RunAsNonRoot   bool
		SELinuxOptions struct{ Type string }
	}
	Containers []container
	Volumes    []volume
}

type container struct {
	Name    string
	Args    []string
	EnvFrom []struct{ ConfigMapRef struct{ Name string } }
	Ports   []struct {
		Name          string
		ContainerPort int
	}
	StartupProbe, ReadinessProbe, LivenessProbe probe
	Resources                                   struct{ Limits struct{ Memory string } }
	VolumeMounts                                []struct{ Name, MountPath string }
}

type probe struct{ HTTPGet struct{ Path, Port string } }

type volume struct {
	Name      string
	ConfigMap struct{ Name string }
	HostPath  struct{ Path string }
}

// manifests are the objects that kustomize makes of deploy/kubernetes.
type manifests struct {
	daemonSet  object
	configMaps map[string]object
}

func buildManifests(t *testing.T) manifests {
	t.Helper()
	m := manifests{configMaps: map[string]object{}}
	for document := range strings.SplitSeq(run(t, ".", nil, kubernetesTool("kubectl"), "kustomize", root+"/deploy/kubernetes"), "\n---\n") {
		var o object
		require.NoError(t, yaml.Unmarshal([]byte(document), &o))
		switch o.Kind {
		case "DaemonSet":
			m.daemonSet = o
		case "ConfigMap":
			m.configMaps[o.Metadata.Name] = o
		}
	}
	require.NotEmpty(t, m.pod().Containers)
	return m
}

func (m manifests) pod() podSpec { return m.daemonSet.Spec.Template.Spec }

func (m manifests) container() container { return m.pod().Containers[0] }

// volumeAt returns what the collector's container has mounted at dir.
func (m manifests) volumeAt(t *testing.T, dir string) volume {
	t.Helper()
	for _, mount := range m.container().VolumeMounts {
		for _, v := range m.pod().Volumes {
			if mount.MountPath == dir && mount.Name == v.Name {
				return v
			}
		}
	}
	t.Fatalf("nothing is mounted at %s", dir)
	return volume{}
}

// collectorConfig follows the container's --config flag to the file in its config map.
func (m manifests) collectorConfig(t *testing.T) config {
	t.Helper()
	file, ok := strings.CutPrefix(m.container().Args[0], "--config=")
	require.True(t, ok)
	name := m.volumeAt(t, path.Dir(file)).ConfigMap.Name
	require.Contains(t, m.configMaps, name)
	return parseConfig(t, m.configMaps[name].Data[path.Base(file)])
}

var variableWithDefault = regexp.MustCompile(`\$\{env:\w+:-(.*?)\}`)

func TestManifestsAgreeWithTheirConfiguration(t *testing.T) {
	t.Parallel()
	m := buildManifests(t)
	c, collector := m.collectorConfig(t), m.container()
	byDefault := func(setting string) string {
		return variableWithDefault.ReplaceAllString(c.get(setting).(string), "$1")
	}

	assert.Contains(t, m.configMaps, collector.EnvFrom[0].ConfigMapRef.Name)
	assert.True(t, m.pod().SecurityContext.RunAsNonRoot)
	assert.Equal(t, "spc_t", m.pod().SecurityContext.SELinuxOptions.Type)
	assert.NotEmpty(t, collector.Resources.Limits.Memory, "memory_limiter takes a share of it")
	assert.Equal(t, "/var/log/pods", m.volumeAt(t, "/var/log/pods").HostPath.Path)
	assert.NotEmpty(t, m.volumeAt(t, byDefault("extensions::file_storage::directory")).HostPath.Path)

	ports := map[string]int{}
	for _, port := range collector.Ports {
		ports[port.Name] = port.ContainerPort
	}
	_, metricsPort := splitAddress(t, byDefault("exporters::prometheus::endpoint"))
	_, healthPort := splitAddress(t, byDefault("extensions::health_check::endpoint"))
	assert.Equal(t, metricsPort, ports["crash-metrics"])
	for _, p := range []probe{collector.StartupProbe, collector.ReadinessProbe, collector.LivenessProbe} {
		assert.Equal(t, healthPort, ports[p.HTTPGet.Port])
	}
}

// The control plane is real and has GKE's quota rule. Its one node has no kubelet, so pods are made and never run.
func TestOnAnAPIServer(t *testing.T) {
	t.Parallel()
	k := startCluster(t)
	k.create(t, config{"apiVersion": "v1", "kind": "Node", "metadata": config{"name": "node-1", "labels": config{"kubernetes.io/os": "linux"}}})
	want := createWorkloads(t, k) // first, because a cron job waits for the next minute

	t.Run("the DaemonSet needs its quota", func(t *testing.T) {
		dir := t.TempDir()
		require.NoError(t, os.CopyFS(dir+"/deploy/kubernetes", os.DirFS(root+"/deploy/kubernetes")))
		blocks := codeBlocks(t, "yaml")
		overlay := slices.IndexFunc(blocks, func(b codeBlock) bool { return strings.HasPrefix(b.text, "# my-overlay/") })
		require.GreaterOrEqual(t, overlay, 0)
		appendTo(t, dir+"/my-overlay/kustomization.yaml", blocks[overlay].text)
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

	t.Run("Prometheus finds the pod's two ports", func(t *testing.T) {
		pods := k.pods(t, "gocrash")
		require.NotEmpty(t, pods)
		// What the scheduler and the kubelet would do.
		k.create(t, config{
			"apiVersion": "v1", "kind": "Binding",
			"metadata": config{"name": pods[0].Metadata.Name, "namespace": "gocrash"}, "target": config{"name": "node-1"},
		})
		k.kubectl(t, "-n", "gocrash", "patch", "pod", pods[0].Metadata.Name, "--subresource=status", `--patch={"status":{"podIP":"127.0.0.1"}}`)
		assert.ElementsMatch(t, []string{"127.0.0.1:8889", "127.0.0.1:8888"}, discover(t, k))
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
		labels := config{"workload": w.name}
		pod := config{"containers": []config{{"name": "app", "image": "example.com/app"}}, "tolerations": []config{{"operator": "Exists"}}}
		template := config{"metadata": config{"labels": labels}, "spec": pod}
		version, spec := "apps/v1", config{"template": template, "selector": config{"matchLabels": labels}}
		switch w.kind {
		case "Pod":
			version, spec = "v1", pod
			await(t, "the service account", func() bool { return strings.Contains(k.kubectl(t, "get", "serviceaccounts", "-o", "name"), "default") })
		case "Job":
			pod["restartPolicy"] = "Never"
			version, spec = "batch/v1", config{"template": template}.merge(parseConfig(t, w.spec))
		case "CronJob":
			pod["restartPolicy"] = "Never"
			version, spec = "batch/v1", config{"schedule": "* * * * *", "jobTemplate": config{"spec": config{"template": template}}}
		}
		k.create(t, config{"apiVersion": version, "kind": w.kind, "metadata": config{"name": w.name, "labels": labels}, "spec": spec})
	}
	return len(workloads)
}

// discover returns the addresses that the shipped job scrapes. A proxy takes the scrapes in the pod's place.
func discover(t *testing.T, k cluster) []string {
	t.Helper()
	proxy := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(proxy.Close)
	c, dir, address := shipped(t, "prometheus/prometheus-kubernetes.yaml"), t.TempDir(), collectortest.Address(t)
	job := c["scrape_configs"].([]any)[0].(map[string]any)
	job["proxy_url"], job["scrape_interval"] = proxy.URL, "1s"
	job["kubernetes_sd_configs"].([]any)[0].(map[string]any)["kubeconfig_file"] = k.kubeconfig
	delete(c, "rule_files")
	appendTo(t, dir+"/prometheus.yaml", c.yaml(t))
	serve(t, answers("http://"+address+"/-/ready"), kubernetesTool("prometheus"), "--web.listen-address="+address,
		"--config.file="+dir+"/prometheus.yaml", "--storage.tsdb.path="+dir+"/data")

	var addresses []string
	await(t, "two targets", func() bool {
		addresses = nil
		for _, target := range prometheus("http://"+address).query(t, `up{node="node-1"}`) {
			addresses = append(addresses, target.labels["instance"])
		}
		return len(addresses) >= 2
	})
	return addresses
}
