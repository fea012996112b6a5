package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/otel-gocrash/gocrash/internal/render/jsonl"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
)

func encoded(t *testing.T, e encoding.Encoding, text string) string {
	t.Helper()
	data, err := e.NewEncoder().String(text)
	require.NoError(t, err)
	return data
}

func TestEncodings(t *testing.T) {
	text := "día 1\n" + fixture(t, "index-all")
	want := piped(text)
	require.Contains(t, want.out, "main.pick")
	utf16 := func(order unicode.Endianness, mark unicode.BOMPolicy) string {
		return encoded(t, unicode.UTF16(order, mark), strings.ReplaceAll(text, "\n", "\r\n"))
	}
	for name, input := range map[string]string{
		"gzip":                  gzipped(t, text),
		"gzip in two members":   gzipped(t, text[:50]) + gzipped(t, text[50:]),
		"UTF-16LE":              utf16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE":              utf16(unicode.BigEndian, unicode.UseBOM),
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

func TestDamagedInputIsNamed(t *testing.T) {
	whole := gzipped(t, fixture(t, "string"))
	cut := piped(whole[:len(whole)-4])
	assert.Equal(t, exitTrouble, cut.code)
	assert.Contains(t, cut.out, "the ledger is closed")
	assert.Equal(t, "gocrash: stdin: the gzip data is cut off\n", cut.err)
}

func TestUnreadInputDoesNotPass(t *testing.T) {
	crash := fixture(t, "crowd")
	reversed := collectortest.Lines(crash)
	slices.Reverse(reversed)
	for name, tc := range map[string]struct{ input, says string }{
		"a cut zip":           {"PK\x03\x04", "the zip data cannot be read"},
		"UTF-32":              {encoded(t, utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), crash), "it is not text"},
		"UTF-16 with no mark": {encoded(t, unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), crash), "UTF-16 with no byte-order mark"},
		"UTF-16 after UTF-8":  {"starting\n" + encoded(t, unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), crash), "line 2: it is not text"},
		"gzip after text":     {strings.Repeat("starting\n", 100) + gzipped(t, crash), "line 101: it is not text"},
		"no known kind":       {gzipped(t, crash)[2:], "it is not text"},
		"newest first":        {strings.Join(reversed, "\n"), "newest first: turn it round with tac"},
		"a cut export":        {`[{"message": "starting"}, {"mess`, "it is cut off"},
		"an endless line":     {strings.Repeat("x", 65<<20), "longer than 64 MiB"},
	} {
		got := built(t, "", tc.input, "--fail")
		assert.Equal(t, exitTrouble, got.code, name)
		assert.Contains(t, got.err, tc.says, name)
		assert.NotContains(t, got.out, "No Go crash dump found", name)
	}
}

func TestADirectoryIsReadWhole(t *testing.T) {
	crash := fixture(t, "string")
	dir := tree(t, map[string]string{
		"pods/shop_cart_1/app/10.log":                   inPod("09:10:00", crash),
		"pods/shop_cart_1/app/2.log":                    inPod("09:02:00", crash),
		"pods/shop_cart_1/app/2.log.20260314-090100.gz": gzipped(t, inPod("09:01:00", crash)),
		"syslog":      crash,
		"syslog.1":    crash,
		"syslog.2.gz": gzipped(t, crash),
		"empty.log":   "",
	})
	require.NoError(t, os.Symlink("pods/shop_cart_1/app/10.log", filepath.Join(dir, "second-name.log")))
	require.NoError(t, os.Symlink("..", filepath.Join(dir, "pods", "loop")))

	got := built(t, dir, "", "--fail", "--format=json", ".")
	assert.Equal(t, exitCrashed, got.code, got.err)
	assert.Equal(t, []string{
		"pods/shop_cart_1/app/2.log.20260314-090100.gz", "pods/shop_cart_1/app/2.log", "pods/shop_cart_1/app/10.log",
		"syslog.2.gz", "syslog.1", "syslog",
	}, column(t, got.out, jsonl.KeyFile))
}

func TestWhatADirectoryHidesIsNamed(t *testing.T) {
	dir := tree(t, map[string]string{"app.log": fixture(t, "string"), "old.zip": "PK\x03\x04"})
	require.NoError(t, os.Symlink("nowhere", filepath.Join(dir, "gone.log")))
	got := built(t, dir, "", ".", t.TempDir())
	assert.Equal(t, exitTrouble, got.code)
	assert.Contains(t, got.out, "the ledger is closed")
	for _, says := range []string{"gone.log: no such file", "old.zip: the zip data cannot be read", "there is no file in this directory"} {
		assert.Contains(t, got.err, says)
	}
}

func TestADirectoryReadsAlikeOnAnyNumberOfCores(t *testing.T) {
	files := map[string]string{
		"first.log":                          strings.Repeat("level=info msg=served\n", 200_000) + strings.Repeat(fixture(t, "string"), 200),
		"journal":                            unitFailed,
		"not-text.log":                       "\x00\x01\x02\x03\x04\x05\n",
		podDir + "app/0.log.20260314-090000": inPod("08:00:00", "the last line before the rotation\n"),
		podDir + "app/0.log":                 inPod("09:00:00", fixture(t, "string")),
	}
	for i := range 50 {
		files[fmt.Sprint("later-", i, ".log")] = fixture(t, "string")
	}
	dir := tree(t, files)
	for _, exits := range []string{"--exits=false", "--exits"} {
		t.Setenv("GOMAXPROCS", "1")
		want := built(t, dir, "", exits, "--format=json", ".")
		assert.Contains(t, want.out, "the last line before the rotation")
		assert.Contains(t, want.err, "not-text.log")
		t.Setenv("GOMAXPROCS", "4")
		assert.Equal(t, want, built(t, dir, "", exits, "--format=json", "."))
	}
}

func TestEveryPodOfAClusterIsReported(t *testing.T) {
	t.Parallel()
	const pods = 5000
	lines := collectortest.Lines(fixture(t, "string"))
	var inTurn, interleaved strings.Builder
	for i := range pods * len(lines) {
		const format = "[pod/shop-%d/app] %s\n"
		fmt.Fprintf(&inTurn, format, i/len(lines), lines[i%len(lines)])
		fmt.Fprintf(&interleaved, format, i%pods, lines[i/pods])
	}
	for _, log := range []string{inTurn.String(), interleaved.String()} {
		got := built(t, "", log, "--fail")
		assert.Equal(t, exitCrashed, got.code)
		assert.Empty(t, got.err)
		assert.Contains(t, got.out, "5000 dumps, 1 bug\n")
		assert.Contains(t, got.out, "First seen   stdin:1\n")
	}
}
