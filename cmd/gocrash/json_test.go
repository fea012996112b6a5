package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestJSON(t *testing.T) {
	lines := jsonLines(t, piped("starting\n"+fixture(t, "crowd")+fixture(t, "http"), "--format=json", "--max-stacks=1").out)
	require.Len(t, lines, 3, "repeats are not folded")
	assert.Subset(t, lines[0], map[string]any{
		"gocrash.type": "panic", "gocrash.goroutine.count": 121.0, "gocrash.findings": []any{"pileup"},
		"log.file.path": "stdin", "log.file.record_number": 2.0,
	})
	assert.Len(t, lines[0]["gocrash.stacks"], 1)
}
