package main

import (
	"crypto/rand"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/otel-gocrash/gocrash/internal/render/jsonl"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/schema"
)

func TestDocsShowTheRealReportAndFlags(t *testing.T) {
	doc, err := os.ReadFile("../../docs/command.md")
	require.NoError(t, err)
	assert.Contains(t, string(doc), "```\n"+piped(fixture(t, "crowd")).out+"```\n")
	for line := range strings.Lines(usage) {
		if strings.HasPrefix(line, "  --") {
			assert.Contains(t, string(doc), "| `"+strings.Fields(line)[0])
		}
	}
}

func TestExitCodes(t *testing.T) {
	for name, tc := range map[string]struct {
		args     []string
		code     int
		out, err string
	}{
		"a crash":           {[]string{fixturePath("string")}, exitOK, "panic at", ""},
		"--fail":            {[]string{"--fail", fixturePath("string")}, exitCrashed, "panic at", ""},
		"flags after files": {[]string{fixturePath("race"), "--fail"}, exitCrashed, "data_race at", ""},
		"a stack dump":      {[]string{"--fail", fixturePath("profile-2")}, exitOK, "stack_dump at", ""},
		"nothing":           {[]string{"--fail", "-"}, exitOK, "No Go crash dump found.", ""},
		"a missing file":    {[]string{"--fail", "gone.log", fixturePath("string")}, exitTrouble, "panic at", "gocrash: gone.log: "},
		"after --":          {[]string{"--", "--fail"}, exitTrouble, "", "gocrash: --fail: "},
		"a wrong format":    {[]string{"--format", "xml"}, exitTrouble, "", "want one of text, html"},
		"a wrong count":     {[]string{"--max-stacks=-1"}, exitTrouble, "", "must be 0 or more"},
		"a wrong type":      {[]string{"--fail-on", "panic,crash"}, exitTrouble, "", "crash is none of panic, "},
		"exit without them": {[]string{"--fail-on", "exit"}, exitTrouble, "", "needs --exits"},
		"an unknown flag":   {[]string{"--colour"}, exitTrouble, "", "see gocrash --help"},
		"--help":            {[]string{"--help"}, exitOK, "Exit codes:", ""},
		"--version":         {[]string{"--version"}, exitOK, "gocrash ", ""},
	} {
		got := piped("", tc.args...)
		assert.Equal(t, tc.code, got.code, name)
		assert.Contains(t, got.out, tc.out, name)
		assert.Contains(t, got.err, tc.err, name)
		assert.Equal(t, tc.out == "", got.out == "", name)
		assert.Equal(t, tc.err == "", got.err == "", name)
	}
}

func TestAFailedWriteIsAnError(t *testing.T) {
	r, w := io.Pipe()
	require.NoError(t, r.Close())
	var stderr strings.Builder
	assert.Equal(t, exitTrouble, run(t.Context(), []string{fixturePath("string")}, console{out: w, err: &stderr}))
	assert.Contains(t, stderr.String(), "cannot write the report")
}

func TestATerminalIsNeitherReadNorSentAProfile(t *testing.T) {
	assert.Equal(t, result{exitTrouble, "", usage}, runOn(console{inTerminal: true}, ""))
	got := runOn(console{outTerminal: terminal{present: true}}, "", "--format", "pprof")
	assert.Equal(t, exitTrouble, got.code)
	assert.Empty(t, got.out)
}

func TestModules(t *testing.T) {
	culprit := func(args ...string) any {
		return jsonLines(t, piped(fixture(t, "nil-map"), append(args, "--format=json")...).out)[0]["code.function.name"]
	}
	assert.Equal(t, "main.nilMap", culprit("--modules", "example.com/other"))
	assert.Equal(t, culprit(), culprit("--modules", "example.com/other,example.com/crasher/store.v2"))
}

func TestProgress(t *testing.T) {
	const size = 3_000_000
	shown := func(term terminal, step time.Duration) string {
		var out strings.Builder
		meter := newProgress(&out, term)
		now := time.Now()
		meter.now = func() time.Time { now = now.Add(step); return now }
		_, err := io.Copy(io.Discard, meter.watch(io.LimitReader(rand.Reader, size), "big.log", size))
		require.NoError(t, err)
		meter.hide(func() {})
		return out.String()
	}
	assert.True(t, strings.HasSuffix(shown(terminal{redraws: true}, time.Second), "Reading big.log: 100% of 3 MB\r\x1b[K"))
	assert.Empty(t, shown(terminal{redraws: true}, 0), "a quick read")
	assert.Empty(t, shown(terminal{}, time.Second), "a pipe")
}

func TestFailOn(t *testing.T) {
	recovery, crash := fixture(t, "http"), fixture(t, "string")
	assert.Equal(t, exitCrashed, built(t, "", recovery, "--fail").code)
	assert.Equal(t, exitOK, built(t, "", recovery, "--fail-on", "panic,data_race").code)
	assert.Equal(t, exitOK, built(t, "", recovery, "--fail", "--fail-on", "panic").code)
	assert.Equal(t, exitCrashed, built(t, "", recovery+crash, "--fail-on", "panic,data_race").code)
	assert.Equal(t, exitCrashed, built(t, "", fixture(t, "profile-2"), "--fail-on", "stack_dump").code)
}

func TestIgnore(t *testing.T) {
	known := fixture(t, "string")
	for _, key := range []string{schema.BugID, schema.Fingerprint} {
		id := column(t, built(t, "", known, "--format=json").out, key)[0]
		got := built(t, "", known, "--fail", "--ignore", "b1-0,"+id)
		assert.Equal(t, exitOK, got.code, key)
		assert.Contains(t, got.out, "(ignored)")

		got = built(t, "", known+fixture(t, "divide"), "--fail", "--ignore", id, "--format=json")
		assert.Equal(t, exitCrashed, got.code, key)
		assert.Equal(t, []string{"true", "<nil>"}, column(t, got.out, jsonl.KeyIgnored))
	}
}
