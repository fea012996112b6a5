package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/google/pprof/profile"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/testing/crashtest"
)

func TestProfileTotalIsTheGoroutineCount(t *testing.T) {
	for _, f := range crashtest.Fixtures(t) {
		var want, got int64
		for _, line := range jsonLines(t, piped(f.Text, "--format=json").out) {
			want += int64(line["gocrash.goroutine.count"].(float64))
		}
		p, err := profile.ParseData([]byte(piped(f.Text, "--format=pprof").out))
		require.NoError(t, err, f.String())
		for _, sample := range p.Sample {
			got += sample.Value[0]
		}
		assert.Equal(t, want, got, f.String())
	}
}

func TestGoToolPprofOpensTheProfile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "crash.pprof")
	require.NoError(t, os.WriteFile(path, []byte(piped(fixture(t, "crowd"), "--format=pprof").out), 0o600))
	out, err := exec.Command("go", "tool", "pprof", "-top", path).CombinedOutput()
	require.NoError(t, err, "%s", out)
	assert.Contains(t, string(out), "of 121 total")
	assert.Regexp(t, `\n +120 .* main\.subscribe\n`, string(out))
}
