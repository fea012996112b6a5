package main

import (
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestASignalEndsTheWaitForAFIFOsWriter(t *testing.T) {
	fifo := filepath.Join(t.TempDir(), "fifo")
	require.NoError(t, syscall.Mkfifo(fifo, 0o600))
	f := follow(t, fixturePath("string"), fifo)
	f.await("Fingerprint")
	require.NoError(t, f.cmd.Process.Signal(syscall.SIGTERM))
	assert.Equal(t, 143, f.wait().code)
}
