package integration

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The page's commands run in one shell, and must print what its text blocks show. Only the ports differ.
func TestFirstAlertPage(t *testing.T) {
	t.Parallel()
	onPage := func(language string) (text string) {
		for _, block := range codeBlocks(t, language) {
			if strings.HasPrefix(block.place, "docs/first-alert.md") {
				text += block.text
			}
		}
		require.NotEmpty(t, text)
		return text
	}
	dir, crashPort, ownPort := t.TempDir(), freePort(t), freePort(t)
	moved := strings.NewReplacer("8889", crashPort, "8888", ownPort, "9095", freePort(t),
		"localhost:9093", startAlertmanager(t).address, "deploy/prometheus", dir)
	for _, name := range []string{"prometheus.yaml", "rules.yaml", "oom_rules.yaml"} {
		appendTo(t, filepath.Join(dir, name), moved.Replace(read(t, root, "deploy/prometheus", name)))
	}

	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	shell := exec.CommandContext(ctx, "bash", "-c", moved.Replace(onPage("sh")))
	shell.Dir = root
	shell.Env = append(os.Environ(), "TMPDIR="+dir, "GOCRASH_METRICS_PORT="+crashPort, "GOCRASH_TELEMETRY_PORT="+ownPort)
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	shell.Cancel = func() error { return syscall.Kill(-shell.Process.Pid, syscall.SIGKILL) } // the servers too
	shell.WaitDelay = time.Second
	output, err := shell.CombinedOutput()
	require.NoError(t, err, "%s", output)

	for _, line := range lines(onPage("text")) {
		assert.Contains(t, string(output), line)
	}
	assert.ErrorIs(t, syscall.Kill(-shell.Process.Pid, 0), syscall.ESRCH, "the page leaves nothing running")
}
