package main

import (
	"archive/tar"
	"archive/zip"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/mholt/archives"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/render/jsonl"
	"github.com/otel-gocrash/gocrash/internal/unpack"
)

// newestFirst is an order in which no directory is read.
func newestFirst(files map[string]string) []string {
	names := slices.Sorted(maps.Keys(files))
	slices.Reverse(names)
	return names
}

func tarred(t *testing.T, files map[string]string) string {
	t.Helper()
	var b strings.Builder
	w := tar.NewWriter(&b)
	for _, name := range newestFirst(files) {
		require.NoError(t, w.WriteHeader(&tar.Header{Name: name, Size: int64(len(files[name]))}))
		_, err := io.WriteString(w, files[name])
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	return b.String()
}

func zipped(t *testing.T, files map[string]string) string {
	t.Helper()
	var b strings.Builder
	w := zip.NewWriter(&b)
	for _, name := range newestFirst(files) {
		member, err := w.Create(name)
		require.NoError(t, err)
		_, err = io.WriteString(member, files[name])
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	return b.String()
}

func TestCompressedFiles(t *testing.T) {
	text := fixture(t, "crowd")
	want := piped(text)
	for _, format := range []archives.Compression{archives.Bz2{}, archives.Xz{}, archives.Zstd{}, archives.Lz4{}} {
		var b strings.Builder
		w, err := format.OpenWriter(&b)
		require.NoError(t, err)
		_, err = io.WriteString(w, text)
		require.NoError(t, errors.Join(err, w.Close()))
		assert.Equal(t, want, piped(b.String()), format.Extension())
		assert.Equal(t, exitTrouble, piped(b.String()[:b.Len()/2]).code, format.Extension())
	}
	assert.Equal(t, want, piped(gzipped(t, gzipped(t, text))))
	for _, start := range []string{"80 orders", "HK office", "x^2", "BZh"} {
		assert.Contains(t, piped(start+"\n"+text).out, "panic at stdin:2", "text that starts like compressed data")
	}
}

func TestABundleIsReadLikeItsDirectory(t *testing.T) {
	crash := fixture(t, "string")
	files := map[string]string{
		podDir + "app/2.log.20260314-090100.gz": gzipped(t, inPod("09:01:00", crash)),
		podDir + "app/2.log":                    inPod("09:02:00", crash),
		podDir + "app/3.log":                    inPod("09:03:00", "closing\n"),
		podDir + "app/4.log":                    inPod("09:04:00", "starting\n"),
		"host/old.zip":                          zipped(t, map[string]string{"syslog": fixture(t, "divide")}),
		"host/empty.log":                        "",
	}
	unpacked := map[string]string{}
	for name, text := range files {
		unpacked["bundle/"+name] = text
	}
	want := built(t, tree(t, unpacked), "", "--exits", "--format=json", "bundle")
	require.Equal(t, []string{
		"bundle/" + podDir + "app/2.log.20260314-090100.gz", "bundle/" + podDir + "app/2.log", "bundle/host/old.zip/syslog", "bundle/" + podDir + "app/3.log",
	}, column(t, want.out, jsonl.KeyFile))

	files["__MACOSX/host/._empty.log"] = "\x00\x05\x16\x07\x00\x02\x00\x00Mac OS X\x00\x02\x00\x00\x00\x09"
	for name, data := range map[string]string{"tar": tarred(t, files), "tgz": gzipped(t, tarred(t, files)), "zip": zipped(t, files)} {
		assert.Equal(t, want, built(t, tree(t, map[string]string{"bundle": data}), "", "--exits", "--format=json", "bundle"), name)
		got := piped(data, "--exits", "--format=json")
		assert.Equal(t, want.out, strings.ReplaceAll(got.out, "stdin/", "bundle/"), name)
	}
}

func TestWhatABundleHidesIsNamed(t *testing.T) {
	crash := fixture(t, "string")
	whole := tarred(t, map[string]string{"b.log": crash, "a.log": fixture(t, "crowd")})
	packed := gzipped(t, whole)
	for says, data := range map[string]string{
		"stdin/a.log: the tar data is cut off":    whole[:len(whole)/2],
		"stdin: the gzip data is cut off":         packed[:len(packed)-4],
		"stdin/core: line 1: it is not text":      zipped(t, map[string]string{"b.log": crash, "core": "\x7fELF\x02\x01\x01\x00\x00\x04\x00>\x00\x01\x00\x00"}),
		"stdin: line 1: it is not text":           whole + strings.Repeat("\x00", 512) + tarred(t, map[string]string{"c.log": "starting\n"}),
		"stdin/a.zip: there is no file in this a": tarred(t, map[string]string{"b.log": crash, "a.zip": zipped(t, map[string]string{"logs/": ""})}),
	} {
		got := piped(data)
		assert.Equal(t, exitTrouble, got.code, says)
		assert.Contains(t, got.err, says)
		assert.Contains(t, got.out, "panic at stdin/b.log:1", says)
	}
}

func TestAHugeArchiveIsRefusedByItsHeaders(t *testing.T) {
	var asTar, asZip strings.Builder
	require.NoError(t, tar.NewWriter(&asTar).WriteHeader(&tar.Header{Name: "huge.log", Size: unpack.MaxUnpacked + 1}))
	w := zip.NewWriter(&asZip)
	for _, name := range []string{"a.log", "b.log", "c.log"} {
		_, err := w.CreateRaw(&zip.FileHeader{Name: name, Method: zip.Deflate, UncompressedSize64: unpack.MaxUnpacked / 2})
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	const says = "gocrash: stdin: the archive unpacks to more than 4 GiB: unpack it yourself, and name the directory\n"
	assert.Equal(t, result{exitTrouble, "", says}, piped(gzipped(t, asTar.String())))
	assert.Equal(t, result{exitTrouble, "", says}, piped(asZip.String()))

	nested := fixture(t, "string")
	for range 9 {
		nested = gzipped(t, nested)
	}
	assert.Contains(t, piped(nested).err, "it is packed more than 8 times over")
}
