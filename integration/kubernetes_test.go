package integration

import (
	"encoding/json"
	"net/http"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/otel-gocrash/gocrash/internal/record"
)

// manifests are the objects that kustomize makes of deploy/kubernetes.
type manifests struct {
	daemonSet  *appsv1.DaemonSet
	configMaps map[string]*corev1.ConfigMap
}

// buildManifests fails on any field that the Kubernetes API does not have.
func buildManifests(t *testing.T) manifests {
	t.Helper()
	resources, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).
		Run(filesys.MakeFsOnDisk(), filepath.Join(root, "deploy/kubernetes"))
	require.NoError(t, err)
	scheme := runtime.NewScheme()
	require.NoError(t, corev1.AddToScheme(scheme))
	require.NoError(t, appsv1.AddToScheme(scheme))
	decoder := serializer.NewCodecFactory(scheme, serializer.EnableStrict).UniversalDeserializer()

	m := manifests{configMaps: map[string]*corev1.ConfigMap{}}
	for _, resource := range resources.Resources() {
		object, _, err := decoder.Decode([]byte(resource.MustYaml()), nil, nil)
		require.NoError(t, err)
		switch object := object.(type) {
		case *appsv1.DaemonSet:
			m.daemonSet = object
		case *corev1.ConfigMap:
			m.configMaps[object.Name] = object
		}
	}
	require.NotNil(t, m.daemonSet)
	return m
}

func (m manifests) container() corev1.Container { return m.daemonSet.Spec.Template.Spec.Containers[0] }

// volumeAt returns what the collector's container has mounted at dir.
func (m manifests) volumeAt(t *testing.T, dir string) corev1.Volume {
	t.Helper()
	for _, mount := range m.container().VolumeMounts {
		for _, volume := range m.daemonSet.Spec.Template.Spec.Volumes {
			if mount.MountPath == dir && mount.Name == volume.Name {
				return volume
			}
		}
	}
	t.Fatalf("nothing is mounted at %s", dir)
	return corev1.Volume{}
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

func TestManifestsAgreeWithTheirConfiguration(t *testing.T) {
	t.Parallel()
	m := buildManifests(t)
	c, container := m.collectorConfig(t), m.container()

	assert.Contains(t, container.Args, orderGate)
	assert.Contains(t, m.configMaps, container.EnvFrom[0].ConfigMapRef.Name)
	assert.Subset(t, m.daemonSet.Spec.Template.Labels, m.daemonSet.Spec.Selector.MatchLabels)
	assert.True(t, *m.daemonSet.Spec.Template.Spec.SecurityContext.RunAsNonRoot)
	assert.Positive(t, container.Resources.Limits.Memory().Value(), "memory_limiter takes a share of it")
	assert.NotNil(t, m.volumeAt(t, "/var/log/pods").HostPath)
	assert.NotNil(t, m.volumeAt(t, c.get("extensions::file_storage::directory").(string)).HostPath)

	ports := map[string]int{}
	for _, port := range container.Ports {
		ports[port.Name] = int(port.ContainerPort)
	}
	listensOn := func(setting string) int {
		_, port := splitAddress(t, strings.Replace(c.get(setting).(string), "${env:POD_IP:-localhost}", "pod", 1))
		return port
	}
	assert.Equal(t, listensOn("exporters::prometheus::endpoint"), ports["crash-metrics"])
	for _, probe := range []*corev1.Probe{container.StartupProbe, container.ReadinessProbe, container.LivenessProbe} {
		assert.Equal(t, listensOn("extensions::health_check::endpoint"), ports[probe.HTTPGet.Port.StrVal])
	}
}

func TestPodLogs(t *testing.T) {
	t.Parallel()
	m := buildManifests(t)
	c, store := m.collectorConfig(t), newSink(t, "")
	c.set("processors::go_crash::idle_timeout", "1h") // the test pauses inside a dump
	c.set("connectors::go_crash::flush_interval", "1s")
	node := newNode(t, c)
	opts := withEnv("GOCRASH_OTLP_ENDPOINT="+store.url, "POD_NAMESPACE="+m.daemonSet.Namespace)
	collector := deploy(t, c, opts)
	status, body := get("http://" + collector.health + m.container().LivenessProbe.HTTPGet.Path)
	require.Equal(t, http.StatusOK, status, body)

	long, short := lines(pileup(t)), lines(nilDereference(t))
	say := func(log containerLog, line string) {
		log.write(t, "stdout", line)
		await(t, "an ordinary line", func() bool { return store.hasLine(line) })
	}
	node.log(m.daemonSet.Namespace, m.daemonSet.Name+"-x7k2p", m.container().Name, 0).write(t, "stderr", short...)

	// The kubelet rotates the file inside a dump, before the collector has read it to its end.
	firstRun, third := node.log("shop", "cart-5d8f", "cart", 0), len(long)/3
	firstRun.write(t, "stderr", long[:third]...)
	say(firstRun, "a line that containerd cuts"+strings.Repeat(" ", 40_000)+"twice")
	firstRun.write(t, "stderr", long[third:2*third]...)
	firstRun.rotate(t)
	firstRun.write(t, "stderr", long[2*third:]...)
	say(firstRun, "the first run is over")

	// The container starts again and crashes again.
	secondRun := node.log("shop", "cart-5d8f", "cart", 1)
	secondRun.write(t, "stderr", short...)
	say(secondRun, "the second run is over")

	// So does the collector, which sends what it holds and reads nothing twice.
	require.NoError(t, collector.Stop())
	c.set("processors::go_crash::idle_timeout", patientIdleTimeout)
	collector = deploy(t, c, opts)
	thirdRun := node.log("shop", "cart-5d8f", "cart", 2)
	thirdRun.write(t, "stderr", short...)
	await(t, "the third run's crash in the metrics", func() bool {
		return collector.counted(t, "k8s_namespace_name", "shop", "gocrash_workload", "cart") > 0
	})
	say(thirdRun, "the third run is over")

	texts := map[string]string{}
	for _, dump := range store.dumps() {
		assert.Equal(t, "cart", dump.Str("service.name"))
		texts[dump.Str("k8s.container.restart_count")] = store.records().Text(dump.Str(record.ID))
	}
	assert.Len(t, store.dumps(), 3)
	assert.Equal(t, map[string]string{
		"0": strings.Join(long, "\n"), "1": strings.Join(short, "\n"), "2": strings.Join(short, "\n"),
	}, texts)
	assert.Len(t, store.records().Named(""), 4, "the lines on stdout")
	assert.Equal(t, 1, collector.counted(t))
}

// The values are laid over a stand-in for the chart's configuration, in which a user has added json_parser.
func TestHelmValuesBehindJSONParser(t *testing.T) {
	t.Parallel()
	c, store := helmConfig(t), newSink(t, "")
	c.set("receivers::file_log::operators", []config{{"type": "container"}, {"type": "json_parser", "on_error": "send_quiet"}})
	c.set("exporters::otlp_http::endpoint", store.url)
	c.set("service::pipelines::logs::exporters", []string{"otlp_http", "go_crash"})
	c.set("connectors::go_crash::flush_interval", "1s")
	node, crash := newNode(t, c), nilDereference(t)

	ordinary := `{"level":"info","msg":"listening","port":8080}`
	node.log("shop", "plain-1", "plain", 0).write(t, "stderr", slices.Concat([]string{ordinary}, lines(crash))...)
	logged, err := json.Marshal(map[string]string{"level": "error", "msg": "handler failed", "stack": crash})
	require.NoError(t, err)
	node.log("shop", "structured-1", "structured", 0).write(t, "stderr", string(logged))
	collector := deploy(t, c, withEnv())
	await(t, "both dumps", func() bool { return len(store.dumps()) >= 2 && collector.counted(t) >= 2 })
	require.NoError(t, collector.Stop())

	dumps := store.dumps()
	require.Len(t, dumps, 2)
	assert.Equal(t, dumps[0].Str(record.Fingerprint), dumps[1].Str(record.Fingerprint))
	for _, dump := range dumps {
		assert.Equal(t, "nil_dereference", dump.Str(record.Cause))
		assert.Empty(t, dump.Str("stack"), "the parser's copy of the text")
	}
	passed := store.records().Named("")
	require.Equal(t, []string{ordinary}, bodies(passed))
	assert.Equal(t, "listening", passed[0].Str("msg"))
}

func helmConfig(t *testing.T) config {
	t.Helper()
	return parseConfig(t, read(t, "testdata/chart.yaml")).merge(shipped(t, "helm/values.yaml").section("config"))
}
