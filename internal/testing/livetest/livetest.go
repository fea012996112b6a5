// Package livetest runs testdata/live, a program that serves pprof while it leaks, hangs or stays healthy.
package livetest

import (
	"bufio"
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
)

// Build returns the path of the program. env has further variables for the go command.
func Build(tb testing.TB, env ...string) string {
	tb.Helper()
	root, err := collectortest.Root()
	require.NoError(tb, err)
	path := filepath.Join(tb.TempDir(), "live.exe")
	build := exec.Command("go", "build", "-buildvcs=false", "-o", path, ".")
	build.Dir, build.Env = filepath.Join(root, "testdata", "live"), append(os.Environ(), env...)
	output, err := build.CombinedOutput()
	require.NoError(tb, err, "%s", output)
	return path
}

// A Service is the running program.
type Service struct {
	Address, URL string
	cmd          *exec.Cmd
}

// Start runs the program until the test ends. Its arguments are flags, and then the names of scenarios.
func Start(tb testing.TB, program string, args ...string) *Service {
	tb.Helper()
	s := &Service{cmd: exec.Command(program, args...)}
	// With one processor, a goroutine that yields has let the others run.
	s.cmd.Env, s.cmd.Stderr = append(os.Environ(), "GOMAXPROCS=1"), os.Stderr
	output, err := s.cmd.StdoutPipe()
	require.NoError(tb, err)
	require.NoError(tb, s.cmd.Start())
	tb.Cleanup(s.Stop)
	line, err := bufio.NewReader(output).ReadString('\n')
	require.NoError(tb, err)
	s.Address = strings.TrimSpace(line)
	s.URL = "http://" + s.Address
	return s
}

// Stop kills the program.
func (s *Service) Stop() {
	_ = s.cmd.Process.Kill() // fails only if it has ended
	_ = s.cmd.Wait()         // reports the kill
}

// Stats are what the program has been asked for, and its longest pause since the last stats.
type Stats struct {
	Polls, Dumps int
	LastDumpAt   int // in which poll
	LongestPause time.Duration
}

// Stats may be called from any goroutine.
func (s *Service) Stats(tb testing.TB) (stats Stats) {
	tb.Helper()
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := client.Get(s.URL + "/stats")
	if err == nil {
		defer response.Body.Close()
		err = json.NewDecoder(response.Body).Decode(&stats)
	}
	if err != nil {
		tb.Error(err)
	}
	return stats
}
