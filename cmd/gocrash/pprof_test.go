package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/google/pprof/profile"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/testing/crashtest"
)

func TestProfileTotalIsTheGoroutineCount(t *testing.T) {
	t.Parallel()
	files := map[string]string{}
	for i, f := range crashtest.Fixtures(t) {
		files[fmt.Sprint(i, ".log")] = f.Text
	}
	dir := tree(t, files)
	want, got := map[string]int64{}, map[string]int64{} // by fingerprint
	for _, line := range jsonLines(t, built(t, dir, "", "--format=json", ".").out) {
		if count := int64(line["gocrash.goroutine.count"].(float64)); count > 0 {
			want[line[schema.Fingerprint].(string)] += count
		}
	}
	p, err := profile.ParseData([]byte(built(t, dir, "", "--format=pprof", ".").out))
	require.NoError(t, err)
	for _, sample := range p.Sample {
		got[sample.Label["fingerprint"][0]] += sample.Value[0]
	}
	assert.NotEmpty(t, want)
	assert.Equal(t, want, got)
}

func TestGoToolPprofOpensTheProfile(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "crash.pprof")
	require.NoError(t, os.WriteFile(path, []byte(piped(fixture(t, "crowd"), "--format=pprof").out), 0o600))
	out, err := exec.Command("go", "tool", "pprof", "-top", path).CombinedOutput()
	require.NoError(t, err, "%s", out)
	assert.Contains(t, string(out), "of 121 total")
	assert.Regexp(t, `\n +120 .* main\.subscribe\n`, string(out))
}
