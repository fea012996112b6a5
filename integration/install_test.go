package integration

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
)

const module = "github.com/otel-gocrash/gocrash"

func version(t *testing.T) string {
	t.Helper()
	return "v" + parseConfig(t, read(t, root, "builder-config.yaml")).get("dist::version").(string)
}

// releaseDir holds what `make dist` gives for this machine.
const releaseDir = root + "/.build/test-release"

var makeDist = sync.OnceValues(func() ([]byte, error) {
	if err := os.RemoveAll(releaseDir); err != nil {
		return nil, err
	}
	return exec.Command("make", "-C", root, "dist", "PLATFORMS=linux/"+runtime.GOARCH, "DIST=.build/test-release").CombinedOutput()
})

func buildRelease(t *testing.T) {
	t.Helper()
	output, err := makeDist()
	require.NoError(t, err, "%s", output)
}

func releaseFile(t *testing.T, suffix string) string {
	t.Helper()
	path, err := filepath.Abs(releaseDir + "/gocrash_" + strings.TrimPrefix(version(t), "v") + "_linux_" + runtime.GOARCH + suffix)
	require.NoError(t, err)
	return path
}

func TestArchive(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("runs the Linux archive")
	}
	buildRelease(t)
	assert.Len(t, lines(run(t, releaseDir, nil, "sha256sum", "--check", "checksums.txt")), 4)
	dist := t.TempDir()
	run(t, dist, nil, "tar", "-xzf", releaseFile(t, ".tar.gz"))
	unpacked := filepath.Join(dist, filepath.Base(releaseFile(t, "")))

	collector := filepath.Join(unpacked, "otelcol-gocrash")
	doesTheMainJob(t, collector, parseConfig(t, read(t, unpacked, "deploy/host/collector.yaml")))
	readsACrash(t, filepath.Join(unpacked, "gocrash"))
	assert.Contains(t, run(t, dist, nil, filepath.Join(unpacked, "gocrash"), "--version"), version(t))

	for _, binary := range []string{collector, defaultBuild, scaleBuild} {
		assert.Contains(t, run(t, ".", nil, binary, "--version"), strings.TrimPrefix(version(t), "v"))
		file, err := elf.Open(binary)
		require.NoError(t, err)
		assert.Nil(t, file.Section(".interp"), "%s must be static: the image holds no libc", binary)
		require.NoError(t, file.Close())
	}
}

// TestOnAHostWithLogFiles installs the .deb.
func TestRPM(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" || os.Getuid() != 0 {
		cannotRun(t, "only root on Linux can install a package into a root of its own")
	}
	buildRelease(t)
	top := t.TempDir()
	run(t, ".", nil, "rpm", "--root="+top, "--dbpath=/rpm", "--upgrade", "--nodeps", "--noscripts", releaseFile(t, ".rpm"))
	doesTheMainJob(t, top+"/usr/bin/otelcol-gocrash", parseConfig(t, read(t, top, "etc/otelcol-gocrash/collector.yaml")))
	readsACrash(t, top+"/usr/bin/gocrash")
	assert.Equal(t, read(t, root, "deploy/host/otelcol-gocrash.service"), read(t, top, "usr/lib/systemd/system/otelcol-gocrash.service"))
}

// The builder's lines for gocrash are those of docs/installation.md.
func TestInstallFromGit(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	env := publishLocally(t)

	builder := parseConfig(t, read(t, root, "builder-config.yaml"))
	builder["dist"] = config{"name": "otelcol-mine", "output_path": dir}
	blocks := codeBlocks(t, "yaml")
	at := slices.IndexFunc(blocks, func(b codeBlock) bool {
		return strings.HasPrefix(b.place, "docs/installation.md") && strings.Contains(b.text, "gomod:")
	})
	require.GreaterOrEqual(t, at, 0)
	documented := parseConfig(t, blocks[at].text)
	for section, entries := range documented {
		others := slices.DeleteFunc(builder[section].([]any), func(entry any) bool {
			return strings.HasPrefix(entry.(map[string]any)["gomod"].(string), module)
		})
		builder[section] = append(others, entries.([]any)...)
	}
	appendTo(t, filepath.Join(dir, "builder.yaml"), builder.yaml(t))
	ocb, err := filepath.Abs(filepath.Join(root, ".build/tools/builder"))
	require.NoError(t, err)
	run(t, dir, env, ocb, "--config=builder.yaml")
	assert.NotContains(t, read(t, dir, "go.mod"), "=>", "nothing may lead back to the checkout")
	doesTheMainJob(t, filepath.Join(dir, "otelcol-mine"), shipped(t, "host/collector.yaml"))

	run(t, dir, append(env, "GOBIN="+dir, "CGO_ENABLED=0"), "go", "install", "-trimpath", module+"/cmd/gocrash@latest")
	readsACrash(t, filepath.Join(dir, "gocrash"))
}

// publishLocally commits and tags the working tree in a repository of its own, and returns the
// environment in which Go fetches the module from there.
func publishLocally(t *testing.T) []string {
	t.Helper()
	repository := t.TempDir()
	tree, err := filepath.Abs(root)
	require.NoError(t, err)
	git := []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_DIR=" + repository, "GIT_WORK_TREE=" + tree}
	run(t, repository, git[:1], "git", "init", "--bare")
	run(t, tree, git, "git", "add", "--all")
	run(t, tree, git, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--message=snapshot")
	run(t, tree, git, "git", "tag", version(t))

	goEnv := lines(run(t, ".", nil, "go", "env", "GOMODCACHE", "GOFLAGS"))
	return []string{
		"GOPRIVATE=" + module,
		"GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://" + repository + ".insteadOf",
		"GIT_CONFIG_VALUE_0=https://" + module,
		"GOMODCACHE=" + moduleCacheWithoutUs(t, goEnv[0]),
		"GOFLAGS=-modcacherw " + strings.Join(goEnv[1:], ""),
	}
}

// moduleCacheWithoutUs returns a module cache that keeps the test's tag out of the real one. It
// links to everything else there, because unpacking the dependencies again writes 2 GB.
func moduleCacheWithoutUs(t *testing.T, realCache string) string {
	t.Helper()
	cache, owner := t.TempDir(), filepath.Dir(module)
	parents := []string{".", "github.com", "cache", "cache/download", "cache/download/github.com"}
	apart := append([]string{owner, "cache/download/" + owner, "cache/vcs"}, parents...)
	for _, parent := range parents {
		require.NoError(t, os.MkdirAll(filepath.Join(cache, parent), 0o750))
		entries, err := os.ReadDir(filepath.Join(realCache, parent))
		require.NoError(t, err)
		for _, entry := range entries {
			if path := filepath.Join(parent, entry.Name()); !slices.Contains(apart, path) {
				require.NoError(t, os.Symlink(filepath.Join(realCache, path), filepath.Join(cache, path)))
			}
		}
	}
	return cache
}

// doesTheMainJob requires a record and a count of a crash in a log file.
func doesTheMainJob(t *testing.T, binary string, c config) {
	t.Helper()
	logs, store := t.TempDir(), newSink(t, "")
	appendTo(t, filepath.Join(logs, "checkout.log"), "starting\n"+nilDereference(t))
	collector := deploy(t, quickly(c), collectortest.Options{
		Binary: binary, Env: []string{"GOCRASH_LOGS=" + logs + "/*.log", "GOCRASH_OTLP_ENDPOINT=" + store.url},
	})
	await(t, "the crash", func() bool { return len(store.dumps()) > 0 && collector.counted(t) > 0 })
	assert.Equal(t, "nil_dereference", store.dumps()[0].Str(schema.Cause))
	assert.Equal(t, 1, collector.counted(t, "gocrash_workload", "checkout", "gocrash_type", "panic"))
	assert.True(t, store.hasLine("starting"))
}

func readsACrash(t *testing.T, command string) {
	t.Helper()
	dir := t.TempDir()
	appendTo(t, filepath.Join(dir, "crash.log"), nilDereference(t))
	assert.Contains(t, run(t, dir, nil, command, "--format", "json", "crash.log"), `"nil_dereference"`)
}
