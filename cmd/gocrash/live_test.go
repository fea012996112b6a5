package main

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/otel-gocrash/gocrash/internal/render/jsonl"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/schema"
)

// A follower is the built command at the end of a pipe that stays open.
type follower struct {
	t   *testing.T
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
}

func follow(t *testing.T, args ...string) *follower {
	t.Helper()
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, builtCommand, args...)
	in, err := cmd.StdinPipe()
	require.NoError(t, err)
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	return &follower{t, cmd, in, bufio.NewReader(out)}
}

func (f *follower) write(text string) {
	f.t.Helper()
	_, err := io.WriteString(f.in, text)
	require.NoError(f.t, err)
}

// await returns the first line of output that holds text.
func (f *follower) await(text string) string {
	f.t.Helper()
	for {
		line, err := f.out.ReadString('\n')
		require.NoError(f.t, err, "waiting for %q", text)
		if strings.Contains(line, text) {
			return line
		}
	}
}

// wait returns the exit code and the rest of the output.
func (f *follower) wait() result {
	f.t.Helper()
	rest, err := io.ReadAll(f.out)
	require.NoError(f.t, err)
	_ = f.cmd.Wait() // the exit code tells
	return result{code: f.cmd.ProcessState.ExitCode(), out: string(rest)}
}

func TestAnIdleDumpIsReportedWhileThePipeIsOpen(t *testing.T) {
	f := follow(t)
	f.write(fixture(t, "string"))
	f.await("the ledger is closed")
	f.write(fixture(t, "string"))
	f.await("panic again at stdin:")

	require.NoError(t, f.cmd.Process.Signal(os.Interrupt))
	got := f.wait()
	assert.Equal(t, 130, got.code)
	assert.Contains(t, got.out, "2 dumps, 1 bug")
}

func TestASignalReportsWhatIsHeld(t *testing.T) {
	for signal, code := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGTERM: 143} {
		t.Run(signal.String(), func(t *testing.T) {
			f := follow(t)
			// The second dump ends the first, whose report shows that the command is up.
			f.write(fixture(t, "divide") + strings.TrimSuffix(fixture(t, "string"), "\n"))
			f.await("divide by zero")
			require.NoError(t, f.cmd.Process.Signal(signal))
			got := f.wait()
			assert.Equal(t, code, got.code)
			assert.Contains(t, got.out, "main.panicString")
			assert.Contains(t, got.out, "2 dumps, 2 bugs")
		})
	}
}

func TestAQuitIsLeftToTheWriter(t *testing.T) {
	f := follow(t)
	f.write(fixture(t, "divide") + fixture(t, "string"))
	f.await("divide by zero")
	require.NoError(t, f.cmd.Process.Signal(syscall.SIGQUIT))
	f.write(fixture(t, "sigquit"))
	require.NoError(t, f.in.Close())
	got := f.wait()
	assert.Equal(t, exitOK, got.code)
	assert.Contains(t, got.out, "signal (sigquit) at ")
}

func TestADumpThatStallsCountsOnce(t *testing.T) {
	text := fixture(t, "crowd")
	half := len(text)/2 + strings.Index(text[len(text)/2:], "\ngoroutine ") + 1
	stalled := func(t *testing.T, format string) result {
		f := follow(t, "--format", format)
		f.write(text[:half])
		f.await("too many subscribers")
		f.write(text[half:] + fixture(t, "divide"))
		require.NoError(t, f.in.Close())
		return f.wait()
	}
	t.Run("text", func(t *testing.T) {
		out := stalled(t, "text").out
		assert.Regexp(t, `panic goes on at stdin:1\n(  .*\n)*  Goroutines   121\n`, out)
		assert.Contains(t, out, "2 dumps, 2 bugs")
		assert.NotContains(t, out, "Growth")
	})
	t.Run("json", func(t *testing.T) {
		update := jsonLines(t, stalled(t, "json").out)[0]
		assert.Subset(t, update, map[string]any{jsonl.KeyUpdate: true, jsonl.KeyLine: 1.0, schema.GoroutineCount: 121.0})
		assert.NotContains(t, update, schema.Type)
	})
}
