package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/otel-gocrash/gocrash/internal/render/jsonl"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/testing/crashtest"
)

func TestGrowth(t *testing.T) {
	t.Parallel()
	dir := tree(t, map[string]string{
		"monday.log": inPod("09:00:00", crashtest.Crowd(t, 20)),
		"friday.log": inPod("17:00:00", crashtest.Crowd(t, 170)),
		"other.log":  strings.NewReplacer("/crasher/", "/other/", "main.subscribe", "main.poll").Replace(fixture(t, "crowd")),
	})
	const want = `
Growth over 2 dumps, probably of one service
  From         2026-03-14T09:00:00Z at monday.log:1
  To           2026-03-14T17:00:00Z at friday.log:1
  Goroutines   21 to 171
         +150  main.subscribe
               20 to 170, started by main.startSubscribers

`
	assert.Contains(t, built(t, dir, "", "monday.log", "other.log", "friday.log").out, want)
	assert.Contains(t, built(t, dir, "", "friday.log", "monday.log").out, want, "the times give the order")
	assert.NotContains(t, built(t, dir, "", "monday.log", "other.log").out, "Growth")
	assert.NotContains(t, built(t, dir, "", "monday.log", "monday.log").out, "Growth", "a crash loop")

	lines := jsonLines(t, built(t, dir, "", "--format=json", "monday.log", "friday.log").out)
	assert.NotContains(t, lines[0], jsonl.KeyGrowth)
	growth, err := json.Marshal(lines[1][jsonl.KeyGrowth])
	require.NoError(t, err)
	assert.JSONEq(t, `{"since": "monday.log:1", "groups": [
		{"function": "main.subscribe", "creator": "main.startSubscribers", "from": 20, "to": 170}]}`, string(growth))
}
