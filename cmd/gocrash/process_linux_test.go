package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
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

func TestLongLinesAreNotAllHeld(t *testing.T) {
	f := follow(t)
	line := "panic: " + strings.Repeat("x", 15<<20) + "\n"
	for range 40 {
		f.write(line)
	}
	status, err := os.ReadFile(fmt.Sprint("/proc/", f.cmd.Process.Pid, "/status"))
	require.NoError(t, err)
	var peakKiB int
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	_, err = fmt.Sscan(peak, &peakKiB)
	require.NoError(t, err)
	assert.Less(t, peakKiB, 512<<10)

	f.write(fixture(t, "string"))
	require.NoError(t, f.in.Close())
	assert.Contains(t, f.wait().out, "main.panicString")
}
