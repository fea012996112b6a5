package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"time"
	"unicode/utf8"

	"github.com/google/pprof/profile"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/otel-gocrash/gocrash/internal/crashtest"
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
	code := run(args, con)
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

func TestEveryDumpFitsAScreen(t *testing.T) {
	const width, height = 80, 40
	for _, f := range crashtest.Fixtures(t) {
		out := runOn(console{outTerminal: terminal{present: true, width: width}}, f.Text).out
		assert.LessOrEqual(t, strings.Count(out, "\n"), height, f.String())
		for line := range strings.SplitSeq(out, "\n") {
			assert.LessOrEqual(t, utf8.RuneCountInString(line), width, line)
		}
	}
}

func TestRepeatsFoldIntoACount(t *testing.T) {
	one := fixture(t, "string")
	out := piped(one + fixture(t, "divide") + one + one).out
	assert.Equal(t, 1, strings.Count(out, "the ledger is closed"))
	assert.Contains(t, out, "4 dumps, 2 distinct\n  3 times      panic in main.panicString\n               first at stdin:1\n")
}

func TestEncodings(t *testing.T) {
	text := "día 1\n" + fixture(t, "index-all")
	want := piped(text)
	require.Contains(t, want.out, "main.pick")
	utf16 := func(order unicode.Endianness, mark unicode.BOMPolicy) string {
		encoded, err := unicode.UTF16(order, mark).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
		require.NoError(t, err)
		return encoded
	}
	for name, input := range map[string]string{
		"gzip":                  gzipped(t, text),
		"gzip in two members":   gzipped(t, text[:50]) + gzipped(t, text[50:]),
		"UTF-16LE":              utf16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE":              utf16(unicode.BigEndian, unicode.UseBOM),
		"UTF-16LE with no mark": utf16(unicode.LittleEndian, unicode.IgnoreBOM),
		"UTF-16BE with no mark": utf16(unicode.BigEndian, unicode.IgnoreBOM),
		"UTF-16 in gzip":        gzipped(t, utf16(unicode.LittleEndian, unicode.UseBOM)),
		"carriage returns":      strings.ReplaceAll(text, "\n", "\r"),
		"no-break spaces":       strings.ReplaceAll(text, " ", "\u00a0"),
		"zeros before the text": strings.Repeat("\x00", 100) + text,
		"no last line end":      strings.TrimSuffix(text, "\n"),
	} {
		assert.Equal(t, want, piped(input), name)
		assert.Equal(t, want, runOn(console{in: iotest.OneByteReader(strings.NewReader(input))}, ""), name)
	}
}

func TestALineOverTheLimitIsSplit(t *testing.T) {
	var s lineSplitter
	advance, line, err := s.split(make([]byte, maxLine), false)
	require.NoError(t, err)
	assert.Equal(t, maxLine, advance)
	assert.Len(t, line, maxLine)
}

func TestADumpIsReportedBeforeTheInputEnds(t *testing.T) {
	var out strings.Builder
	var before string
	rest := readerFunc(func([]byte) (int, error) { before = out.String(); return 0, io.EOF })
	in := io.MultiReader(strings.NewReader(fixture(t, "string")+fixture(t, "divide")), rest)
	require.Equal(t, exitOK, run(nil, console{in: in, out: &out, err: io.Discard}))
	assert.Contains(t, before, "the ledger is closed")
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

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
		"a directory":       {[]string{"."}, exitTrouble, "", "gocrash: .: "},
		"after --":          {[]string{"--", "--fail"}, exitTrouble, "", "gocrash: --fail: "},
		"a wrong format":    {[]string{"--format", "xml"}, exitTrouble, "", "want text, json or pprof"},
		"a wrong count":     {[]string{"--max-stacks=-1"}, exitTrouble, "", "must be 0 or more"},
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

func TestDamagedInputIsNamed(t *testing.T) {
	whole := gzipped(t, fixture(t, "string"))
	cut := piped(whole[:len(whole)-4])
	assert.Equal(t, exitTrouble, cut.code)
	assert.Contains(t, cut.out, "the ledger is closed")
	assert.Equal(t, "gocrash: stdin: the gzip data is cut off\n", cut.err)

	assert.Equal(t, result{exitTrouble, "", "gocrash: stdin: it is a zip archive: pipe it in from unzip -p\n"}, piped("PK\x03\x04"))
}

func TestAFailedWriteIsAnError(t *testing.T) {
	r, w := io.Pipe()
	require.NoError(t, r.Close())
	var stderr strings.Builder
	assert.Equal(t, exitTrouble, run([]string{fixturePath("string")}, console{out: w, err: &stderr}))
	assert.Contains(t, stderr.String(), "cannot write the report")
}

func TestATerminalIsNeitherReadNorSentAProfile(t *testing.T) {
	assert.Equal(t, result{exitTrouble, "", usage}, runOn(console{inTerminal: true}, ""))
	got := runOn(console{outTerminal: terminal{present: true}}, "", "--format", "pprof")
	assert.Equal(t, exitTrouble, got.code)
	assert.Empty(t, got.out)
}

func TestColour(t *testing.T) {
	coloured := func(term terminal) bool {
		return strings.Contains(runOn(console{outTerminal: term}, fixture(t, "crowd")).out, "\x1b[")
	}
	t.Setenv("TERM", "xterm")
	t.Setenv("NO_COLOR", "")
	assert.True(t, coloured(newTerminal(80)))
	assert.False(t, coloured(terminal{}))
	t.Setenv("NO_COLOR", "1")
	assert.False(t, coloured(newTerminal(80)))
}

func TestControlCharactersAreShown(t *testing.T) {
	const controls = "\a\b\x7f\u009b\u202e\x1b"
	log := strings.NewReplacer("too many", "too"+controls+" many", "main.go", "m"+controls+"_.go", "subscribe(", "sub\u009b\u202e(").Replace(fixture(t, "crowd"))
	for _, format := range []string{"text", "json"} {
		got := piped(log, "--format", format, "-", "gone"+controls)
		assert.Contains(t, got.out, `\u009b\u202e`, format)
		assert.False(t, strings.ContainsAny(got.out+got.err, controls), format)
	}
}

func TestProgress(t *testing.T) {
	path := filepath.Join(t.TempDir(), "big.log")
	require.NoError(t, os.WriteFile(path, bytes.Repeat([]byte("ordinary.\n"), 300_000), 0o600))
	shown := func(term terminal, step time.Duration) string {
		var out strings.Builder
		var now time.Time
		meter := newProgress(&out, term, "big.log")
		meter.now = func() time.Time { now = now.Add(step); return now }
		require.NoError(t, readLog(path, nil, meter, func(string) bool { return true }))
		meter.erase()
		return out.String()
	}
	assert.True(t, strings.HasSuffix(shown(terminal{redraws: true}, time.Second), "Reading big.log: 100% of 3 MB\r\x1b[K"))
	assert.Empty(t, shown(terminal{redraws: true}, 0), "a quick read")
	assert.Empty(t, shown(terminal{}, time.Second), "a pipe")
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

func TestJSON(t *testing.T) {
	lines := jsonLines(t, piped("starting\n"+fixture(t, "crowd")+fixture(t, "http"), "--format=json", "--max-stacks=1").out)
	require.Len(t, lines, 3, "repeats are not folded")
	assert.Subset(t, lines[0], map[string]any{
		"gocrash.type": "panic", "gocrash.goroutine.count": 121.0, "gocrash.findings": []any{"pileup"},
		"log.file.path": "stdin", "log.file.record_number": 2.0,
	})
	assert.Len(t, lines[0]["gocrash.stacks"], 1)
}

func TestModules(t *testing.T) {
	culprit := func(args ...string) any {
		return jsonLines(t, piped(fixture(t, "nil-map"), append(args, "--format=json")...).out)[0]["code.function.name"]
	}
	assert.Equal(t, "main.nilMap", culprit("--modules", "example.com/other"))
	assert.Equal(t, culprit(), culprit("--modules", "example.com/other,example.com/crasher/store.v2"))
}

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
