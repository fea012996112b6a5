package engine

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/diagnose"
	"github.com/otel-gocrash/gocrash/parser"
)

type sampleAnswer struct {
	OnlyVia string `json:"only_via"`
	Foreign []string
	Dumps   []struct {
		Type       parser.Kind
		Message    string `json:"message_contains"`
		Goroutines *int
		States     map[string]int
		Function   *string
	}
}

// TestOutsideSamples reads labelled logs that are not part of the repository, if they lie beside it.
func TestOutsideSamples(t *testing.T) {
	paths, err := filepath.Glob("../../../shared/*/*.log")
	require.NoError(t, err)
	if len(paths) == 0 {
		t.Skip("no samples beside the repository")
	}
	for _, path := range paths {
		log, err := os.ReadFile(path)
		require.NoError(t, err)
		labels, err := os.ReadFile(strings.TrimSuffix(path, "log") + "json")
		require.NoError(t, err)
		var want sampleAnswer
		require.NoError(t, json.Unmarshal(labels, &want))

		t.Run(filepath.Base(path), func(t *testing.T) { checkSample(t, lines(string(log)), want) })
		if want.OnlyVia == "" {
			t.Run(filepath.Base(path)+"/trimmed", func(t *testing.T) { checkSample(t, asFileLog(lines(string(log))), want) })
		}
	}
}

func checkSample(t *testing.T, records []string, want sampleAnswer) {
	o := run(t, records)
	ordinary := strings.Join(o.ordinary(records), "\n")
	for _, line := range want.Foreign {
		assert.True(t, strings.Contains(ordinary, line), "%q did not pass through", line) //nolint:testifylint // Contains would print the whole log
	}
	require.Len(t, o.dumps, len(want.Dumps))
	slices.SortStableFunc(o.dumps, func(a, b *collected) int { return int(a.seqs[0]) - int(b.seqs[0]) })
	for i, w := range want.Dumps {
		dump := o.dumps[i].summary.Dump
		assert.Equal(t, w.Type, dump.Kind)
		assert.Contains(t, dump.Message, w.Message)
		if w.Goroutines != nil {
			assert.Equal(t, *w.Goroutines, dump.Count)
		}
		if w.States != nil {
			assert.Equal(t, w.States, dump.States)
		}
		if w.Function != nil {
			assert.Equal(t, *w.Function, diagnose.Examine(dump, diagnose.Options{}).Culprit.Function)
		}
	}
}
