package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
)

// Every subcommand is tried, so that one which a later collector adds is noticed.
func TestOnlyARunChangesTheStorageDirectory(t *testing.T) {
	t.Parallel()
	root, err := collectortest.Root()
	require.NoError(t, err)
	storage := t.TempDir()
	config := `{extensions: {file_storage: {directory: "` + storage + `"}}, exporters: {nop: {}},
		receivers: {file_log: {include: ["` + t.TempDir() + `/*.log"], storage: file_storage}},
		service: {extensions: [file_storage], pipelines: {logs: {receivers: [file_log], exporters: [nop]}}}}`
	collectortest.Start(t, collectortest.Options{Config: config}).Kill()
	for name := range contents(t, storage) {
		require.NoError(t, os.Truncate(filepath.Join(storage, name), 8192))
	}
	require.NoError(t, os.WriteFile(filepath.Join(storage, "receiver_notes.txt"), []byte("ask before you delete these\n"), 0o600))
	before := contents(t, storage)

	binary := filepath.Join(root, "bin", "otelcol-gocrash")
	help, err := exec.Command(binary, "--help").Output()
	require.NoError(t, err)
	var succeeded []string
	for _, command := range regexp.MustCompile(`(?m)^  ([a-z][a-z-]*) +[A-Z]`).FindAllStringSubmatch(string(help), -1) {
		if exec.Command(binary, command[1], "--config=yaml:"+config).Run() == nil {
			succeeded = append(succeeded, command[1])
		}
		require.Equal(t, before, contents(t, storage), command[1])
	}
	require.Subset(t, succeeded, []string{"validate", "print-config"})

	assert.Contains(t, collectortest.Start(t, collectortest.Options{Config: config}).Log(), "A storage file is truncated")
	assert.Equal(t, before["receiver_notes.txt"], contents(t, storage)["receiver_notes.txt"])
}

// contents returns each file of a directory by its name.
func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		content, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		require.NoError(t, err)
		files[entry.Name()] = string(content)
	}
	return files
}
