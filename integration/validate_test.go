package integration

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func glob(t *testing.T, patterns ...string) []string {
	t.Helper()
	var paths []string
	for _, pattern := range patterns {
		matches, err := filepath.Glob(filepath.Join(root, pattern))
		require.NoError(t, err)
		require.NotEmpty(t, matches, pattern)
		paths = append(paths, matches...)
	}
	return paths
}

// A codeBlock is a fenced block of the docs.
type codeBlock struct{ place, text string }

func codeBlocks(t *testing.T, language string) []codeBlock {
	t.Helper()
	fence := regexp.MustCompile("(?ms)^ *```" + language + "\n(.*?)^ *```$")
	var blocks []codeBlock
	for _, path := range glob(t, "*.md", "docs/*.md", "*/*/README.md") {
		page := read(t, path)
		for _, at := range fence.FindAllStringSubmatchIndex(page, -1) {
			place := fmt.Sprintf("%s:%d", strings.TrimPrefix(path, root+"/"), 1+strings.Count(page[:at[0]], "\n"))
			blocks = append(blocks, codeBlock{place, page[at[2]:at[3]]})
		}
	}
	return blocks
}

// documented returns the block of the docs that begins with the given text.
func documented(t *testing.T, language, start string) string {
	t.Helper()
	blocks := codeBlocks(t, language)
	at := slices.IndexFunc(blocks, func(b codeBlock) bool { return strings.HasPrefix(b.text, start) })
	require.GreaterOrEqual(t, at, 0, "no block of the docs begins with %q", start)
	return blocks[at].text
}

// isCollectorConfig tells a configuration, or a piece of one, from the builder's, whose sections are lists.
func isCollectorConfig(c config) bool {
	return slices.ContainsFunc([]string{"receivers", "processors", "connectors", "exporters", "extensions", "service"},
		func(section string) bool { return c.section(section) != nil })
}

// validate uses the default build, unless c has a component that only the larger one holds.
func validate(t *testing.T, c config, env ...string) {
	t.Helper()
	binary := defaultBuild
	for _, section := range []string{"receivers", "processors", "exporters"} {
		for id := range c.section(section) {
			kind, _, _ := strings.Cut(id, "/")
			if slices.Contains([]string{"syslog", "fluent_forward", "kafka", "load_balancing", "transform"}, kind) {
				binary = scaleBuild
			}
		}
	}
	run(t, ".", env, binary, "validate", "--config=yaml:"+c.yaml(t))
}

func TestShippedConfigurations(t *testing.T) {
	t.Parallel()
	configs := map[string]config{}
	for _, path := range glob(t, "deploy/*/*.yaml") {
		if c := parseConfig(t, read(t, path)); isCollectorConfig(c) {
			configs[strings.TrimPrefix(path, root+"/deploy/")] = c
		}
	}
	configs["helm/values.yaml"] = helmConfig(t)
	delete(configs, "host/journald.yaml") // TestOnAHostWithJournald builds a collector for it
	require.Contains(t, configs, "host/collector.yaml")
	for name, c := range configs {
		t.Run(name, func(t *testing.T) {
			validate(t, c, "MY_POD_IP=127.0.0.1")
			validate(t, c, "MY_POD_IP=::1", "POD_IP=::1", "GOCRASH_LISTEN=::1")
			if reader := c.section("receivers::file_log"); reader != nil {
				assert.Equal(t, true, reader.get("retry_on_failure::enabled"))
				assert.Equal(t, "0s", reader.get("retry_on_failure::max_elapsed_time"), "giving up drops lines")
			}
			if c.get("processors::go_crash") != nil {
				assert.Subset(t, c.section("processors::go_crash"),
					config{"storage": "file_storage", "exits": true, "context_lines": 20.0, "release_field": "service.version"})
				assert.Subset(t, c.section("connectors::go_crash"), config{"storage": "file_storage", "per_bug": true})
			}
			for exporter := range c.section("exporters") {
				if strings.HasPrefix(exporter, "otlp_http") {
					assert.NotEmpty(t, c.get("exporters::"+exporter+"::headers::X-Scope-OrgID"), "Loki would refuse every line")
				}
				if queue := c.section("exporters::" + exporter + "::sending_queue"); queue != nil && queue["enabled"] != false {
					assert.InDelta(t, 1, queue["num_consumers"], 0, "%s would reorder", exporter)
				}
			}
		})
	}
}

// A block in the docs is often a piece of a configuration, so it is laid over a whole one.
func TestConfigurationsInTheDocs(t *testing.T) {
	t.Parallel()
	found := 0
	for _, block := range codeBlocks(t, "ya?ml") {
		c := parseConfig(t, block.text)
		assert.NotContains(t, c, "go_crash", "%s: put it under processors or connectors, so that it can be checked", block.place)
		if isCollectorConfig(c) {
			found++
			t.Run(block.place, func(t *testing.T) { validate(t, parseConfig(t, read(t, "testdata/docs.yaml")).merge(c)) })
		}
	}
	assert.Positive(t, found)
}

func TestScaleBuildHoldsTheDefaultOne(t *testing.T) {
	t.Parallel()
	small, large := parseConfig(t, read(t, root, "builder-config.yaml")), parseConfig(t, read(t, root, "builder-config-scale.yaml"))
	delete(small, "dist")
	for section := range small {
		assert.Subset(t, large[section], small[section], section)
	}
}
