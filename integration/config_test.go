package integration

import (
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
)

// root is the top of the checkout.
const root = ".."

// A config is a YAML document. Paths into it are written as the collector writes them: a::b::c.
type config map[string]any

func read(tb testing.TB, path ...string) string {
	tb.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	require.NoError(tb, err)
	return string(text)
}

func parseConfig(tb testing.TB, text string) config {
	tb.Helper()
	var c config
	require.NoError(tb, yaml.UnmarshalStrict([]byte(text), &c), text)
	return c
}

// shipped reads a file of deploy/.
func shipped(tb testing.TB, path string) config {
	tb.Helper()
	return parseConfig(tb, read(tb, root, "deploy", path))
}

func (c config) get(path string) any {
	var value any = map[string]any(c)
	for key := range strings.SplitSeq(path, "::") {
		section, _ := value.(map[string]any)
		value = section[key]
	}
	return value
}

// section returns the map at path, or an empty one.
func (c config) section(path string) config {
	section, _ := c.get(path).(map[string]any)
	return section
}

func (c config) set(path string, value any) {
	key, rest, nested := strings.Cut(path, "::")
	if !nested {
		c[key] = value
		return
	}
	if c.section(key) == nil {
		c[key] = map[string]any{}
	}
	c.section(key).set(rest, value)
}

// merge lays other over c as Helm does: maps are merged, lists replaced, and null takes a key out.
func (c config) merge(other config) config {
	for key, value := range other {
		switch {
		case value == nil && c[key] != nil:
			delete(c, key)
		case c.section(key) != nil && other.section(key) != nil:
			c.section(key).merge(other.section(key))
		default:
			c[key] = value
		}
	}
	return c
}

func (c config) yaml(tb testing.TB) string {
	tb.Helper()
	text, err := yaml.Marshal(c)
	require.NoError(tb, err)
	return string(text)
}

// A deployment is a collector that runs a shipped configuration.
type deployment struct {
	*collectortest.Collector
	crashMetrics, ownMetrics, health string // addresses
}

// deploy runs c with its ports moved to free ones. It changes c: deployed again, c finds its storage.
func deploy(tb testing.TB, c config, opts collectortest.Options) deployment {
	tb.Helper()
	d := deployment{
		crashMetrics: collectortest.Address(tb),
		ownMetrics:   collectortest.Address(tb),
		health:       collectortest.Address(tb),
	}
	for name := range c.section("exporters") {
		if strings.HasPrefix(name, "prometheus") {
			c.set("exporters::"+name+"::endpoint", d.crashMetrics)
		}
	}
	if c.get("extensions::health_check") != nil {
		c.set("extensions::health_check::endpoint", d.health)
	}
	if dir, ok := c.get("extensions::file_storage::directory").(string); ok && !strings.HasPrefix(dir, os.TempDir()) {
		c.set("extensions::file_storage::directory", tb.TempDir())
	}
	if readers, ok := c.get("service::telemetry::metrics::readers").([]any); ok {
		host, port := splitAddress(tb, d.ownMetrics)
		reader := config(readers[0].(map[string]any))
		reader.set("pull::exporter::prometheus::host", host)
		reader.set("pull::exporter::prometheus::port", port)
		c.set("service::telemetry::metrics::level", "normal") // the default, which collectortest turns off
	}
	// A test writes its log before it starts the collector, or cannot tell when the first poll is over.
	if c.get("receivers::file_log") != nil {
		c.set("receivers::file_log::start_at", "beginning")
	}
	if opts.Binary == "" {
		opts.Binary = defaultBuild
	}
	opts.Config = c.yaml(tb)
	d.Collector = collectortest.Start(tb, opts)
	return d
}

// The collectors that `make test-integration` builds first.
var (
	defaultBuild = filepath.Join(root, "bin", "otelcol-gocrash")
	scaleBuild   = filepath.Join(root, "bin", "otelcol-gocrash-scale")
)

// withEnv gives the options for the default build with the given KEY=value settings.
func withEnv(env ...string) collectortest.Options { return collectortest.Options{Env: env} }

func splitAddress(tb testing.TB, address string) (string, int) {
	tb.Helper()
	host, digits, err := net.SplitHostPort(address)
	require.NoError(tb, err)
	port, err := strconv.Atoi(digits)
	require.NoError(tb, err)
	return host, port
}

func scrape(tb testing.TB, address string) collectortest.Samples {
	tb.Helper()
	samples, err := collectortest.Scrape(address)
	require.NoError(tb, err)
	return samples
}

// counted returns the dumps that the crash metrics show under the given label, value pairs.
func (d deployment) counted(tb testing.TB, labels ...string) int {
	tb.Helper()
	return int(scrape(tb, d.crashMetrics).Select("gocrash_dumps_total", labels...).Sum())
}

// workloads waits until the crash metrics show total dumps, and returns each workload's share.
func (d deployment) workloads(tb testing.TB, total int) map[string]int {
	tb.Helper()
	await(tb, "the counts", func() bool { return d.counted(tb) >= total })
	counts := map[string]int{}
	for _, sample := range scrape(tb, d.crashMetrics).Select("gocrash_dumps_total") {
		counts[sample.Labels["gocrash_workload"]] += int(sample.Value)
	}
	return counts
}

// accepted returns how many records the collector's receivers have passed on.
func (d deployment) accepted(tb testing.TB) int {
	tb.Helper()
	return int(scrape(tb, d.ownMetrics).Select("otelcol_receiver_accepted_log_records").Sum())
}

// quickly has a collector show a new count after a second, where no Prometheus must see its 0.
func quickly(c config) config {
	c.set("connectors::go_crash::flush_interval", "1s")
	return c
}

// patientIdleTimeout is for tests that compare whole dumps: a loaded machine may stall a reader for
// longer than the default.
const patientIdleTimeout = "10s"
