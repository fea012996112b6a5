package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/testing/crashtest"
)

// With no line between them, two such panics look like those of two threads that fail at once.
func TestEveryDeathOfACrashLoopOffTheMainGoroutineCounts(t *testing.T) {
	t.Parallel()
	const runs = 100
	binary, err := crashtest.Installed(t).Build(crashtest.Crasher)
	require.NoError(t, err)
	p := startPipeline(t, tailing)
	log, err := os.Create(filepath.Join(p.files, "shop.log"))
	require.NoError(t, err)
	for range runs {
		program := exec.CommandContext(t.Context(), binary, "goroutine")
		program.Stderr = log
		require.ErrorContains(t, program.Run(), "exit status 2")
		time.Sleep(100 * time.Millisecond)
	}
	require.NoError(t, log.Close())

	p.await(runs, "gocrash_dumps_total")
	require.NoError(t, p.Stop())
	require.Len(t, p.records().Named(schema.EventDump), runs)
}
