package integration

import (
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/testing/crashtest"
)

// crashes keeps what the programs printed, because building one takes longer than most tests.
var crashes struct {
	sync.Mutex
	short, long string
}

// nilDereference returns a real program's short panic.
func nilDereference(tb testing.TB) string {
	tb.Helper()
	crashes.Lock()
	defer crashes.Unlock()
	if crashes.short == "" {
		crashes.short = crashtest.Output(tb, "nil-deref")
	}
	return crashes.short
}

// pileup returns a real program's panic of several parts.
func pileup(tb testing.TB) string {
	tb.Helper()
	crashes.Lock()
	defer crashes.Unlock()
	if crashes.long == "" {
		crashes.long = crashtest.Crowd(tb, 1500)
	}
	return crashes.long
}

// lines splits a program's output.
func lines(text string) []string { return strings.Split(strings.TrimRight(text, "\n"), "\n") }

// asRead returns what file_log makes of a plain file's text: it drops blank lines.
func asRead(text string) string {
	return strings.Join(slices.DeleteFunc(lines(text), func(line string) bool { return line == "" }), "\n")
}

func appendTo(tb testing.TB, path, text string) {
	tb.Helper()
	require.NoError(tb, os.MkdirAll(filepath.Dir(path), 0o750))
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o640)
	require.NoError(tb, err)
	_, err = file.WriteString(text)
	require.NoError(tb, err)
	require.NoError(tb, file.Close())
}

// A node is a directory laid out like the root of a Kubernetes node.
type node string

// newNode also moves the paths that c reads under the node.
func newNode(tb testing.TB, c config) node {
	tb.Helper()
	dir := tb.TempDir()
	for _, list := range []string{"include", "exclude"} {
		patterns, _ := c.get("receivers::file_log::" + list).([]any)
		for i, pattern := range patterns {
			patterns[i] = strings.Replace(pattern.(string), "/var/log/pods", dir+"/var/log/pods", 1)
		}
	}
	return node(dir)
}

// A containerLog is the file to which containerd writes one run of a container.
type containerLog string

func (n node) log(namespace, pod, container string, restarts int) containerLog {
	uid := fmt.Sprintf("%08x-7a52-4d36-9e08-5c3d2f6a1b47", crc32.ChecksumIEEE([]byte(pod)))
	return containerLog(fmt.Sprintf("%s/var/log/pods/%s_%s_%s/%s/%d.log", n, namespace, pod, uid, container, restarts))
}

// write appends lines to a stream, stdout or stderr. Like containerd, it cuts those over 16 KiB.
func (l containerLog) write(tb testing.TB, stream string, lines ...string) {
	tb.Helper()
	const longest = 16 << 10
	var text strings.Builder
	for _, line := range lines {
		now := time.Now().UTC().Format(time.RFC3339Nano)
		for ; len(line) > longest; line = line[longest:] {
			fmt.Fprintf(&text, "%s %s P %s\n", now, stream, line[:longest])
		}
		fmt.Fprintf(&text, "%s %s F %s\n", now, stream, line)
	}
	appendTo(tb, string(l), text.String())
}

// rotate moves the file away as the kubelet does, and returns its new path.
func (l containerLog) rotate(tb testing.TB, when string) string {
	tb.Helper()
	path := string(l) + "." + when
	require.NoError(tb, os.Rename(string(l), path))
	return path
}
