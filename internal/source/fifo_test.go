//go:build unix

package source_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/parser"
)

func TestAFIFOIsNeverOpened(t *testing.T) {
	const code = "package main\n\nfunc main() {\n\tmu.Lock()\n}\n"
	dumps, err := parser.Parse(strings.NewReader("goroutine 1 [sync.Mutex.Lock]:\nsync.(*Mutex).Lock(...)\n\t/go/src/sync/mutex.go:46\nmain.main()\n\t/app/main.go:4 +0x1d\n"))
	require.NoError(t, err)
	for fifo, says := range map[string]string{"main.go": "has none of the dump's functions", "other.go": "not a regular file", "go.mod": "not a regular file"} {
		dir := t.TempDir()
		require.NoError(t, syscall.Mkfifo(filepath.Join(dir, fifo), 0o600))
		if fifo != "main.go" {
			require.NoError(t, os.WriteFile(filepath.Join(dir, "main.go"), []byte(code), 0o600))
		}
		_, err := openTree(t, dir).Load(withoutSource(dumps[0]))
		assert.ErrorContains(t, err, says, fifo)
	}
}
