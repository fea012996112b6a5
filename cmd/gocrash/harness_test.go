package main

import (
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

type result struct {
	code     int
	out, err string
}

func runOn(con console, stdin string, args ...string) result {
	var out, err strings.Builder
	con.out, con.err = &out, &err
	if con.in == nil {
		con.in = strings.NewReader(stdin)
	}
	code := run(context.Background(), args, con)
	return result{code, out.String(), err.String()}
}

func piped(stdin string, args ...string) result { return runOn(console{}, stdin, args...) }

func fixturePath(name string) string {
	return filepath.Join("..", "..", "testdata", "fixtures", "go1.21", name+".log")
}

func fixture(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(fixturePath(name))
	require.NoError(t, err)
	return string(text)
}

func gzipped(t *testing.T, text string) string {
	t.Helper()
	var b strings.Builder
	w := gzip.NewWriter(&b)
	_, err := io.WriteString(w, text)
	require.NoError(t, errors.Join(err, w.Close()))
	return b.String()
}

func jsonLines(t *testing.T, out string) []map[string]any {
	t.Helper()
	var all []map[string]any
	for line := range strings.Lines(out) {
		var fields map[string]any
		require.NoError(t, json.Unmarshal([]byte(line), &fields))
		all = append(all, fields)
	}
	return all
}

// builtCommand is the built command.
var builtCommand string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "gocrash")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	builtCommand = filepath.Join(dir, "gocrash")
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-o", builtCommand, ".").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v: %s", err, out))
	}
	m.Run()
}

// built runs the built command in dir, or here for "".
func built(t *testing.T, dir, stdin string, args ...string) result {
	t.Helper()
	var out, stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), builtCommand, args...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = dir, strings.NewReader(stdin), &out, &stderr
	err := cmd.Run()
	require.NotNil(t, cmd.ProcessState, err)
	return result{cmd.ProcessState.ExitCode(), out.String(), stderr.String()}
}

// tree writes files by their paths into a new directory.
func tree(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	}
	return dir
}

// inPod gives text the prefix of a container's log file.
func inPod(clock, text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		b.WriteString("2026-03-14T" + clock + ".000000001Z stderr F " + line)
	}
	return b.String()
}

// column returns one key's value in each line of JSON.
func column(t *testing.T, out, key string) (values []string) {
	t.Helper()
	for _, fields := range jsonLines(t, out) {
		values = append(values, fmt.Sprint(fields[key]))
	}
	return values
}
