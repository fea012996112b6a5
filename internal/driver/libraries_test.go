package driver

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/testing/crashtest"
	"github.com/otel-gocrash/gocrash/parser"
)

func TestLibrariesInGeneratedWrappers(t *testing.T) {
	for _, f := range crashtest.Fixtures(t) {
		if !f.Wrapped {
			continue
		}
		t.Run(f.String(), func(t *testing.T) {
			for seed := range max(1, *seeds/50) {
				g := newGenerator(seed)
				g.whole = true // a container runtime splits only lines far longer than a logger's record here
				p := g.platform()
				if isBeyondLimits(f, p) {
					continue
				}
				records := g.mix(p, [][]string{lines(f.Text)})
				if g.IntN(2) == 0 {
					records = asFileLog(records)
				}
				requireAnswer(t, f, inBatches(t, g, records), records)
			}
		})
	}
}

// isBeyondLimits has the limits that docs/formats.md lists for a library's text in a wrapper.
func isBeyondLimits(f crashtest.Fixture, p platform) bool {
	if p.name == "none" {
		return false
	}
	const text = "TEXT"
	prefix, suffix, _ := strings.Cut(p.wrap(0, text)[0], text)
	switch invented := p.name == "invented"; {
	case len(f.Want) == 0:
		// A level is looked for among the first words, and before the first field.
		return invented && strings.Contains(f.Text, "[running]:") && (strings.Contains(prefix, "=") || !strings.Contains(f.Text, "level"))
	case p.name == "plugin": // it logs some lines as warnings, and the words between an error's stacks then end it
		return strings.Contains(f.Text, "Wraps: ") || strings.Count(f.Text, "\nruntime.gopanic") > 1
	default:
		return invented && suffix != "" && !strings.Contains(f.Text, "[running]:") // only a header shows a suffix
	}
}

// Two outputs are read apart, so either may come first.
func TestLibrariesThatDieOnBothChannels(t *testing.T) {
	fixtures := slices.DeleteFunc(crashtest.Fixtures(t), func(f crashtest.Fixture) bool { return !f.BothChannels })
	require.NotEmpty(t, fixtures)
	for _, f := range fixtures {
		t.Run(f.String(), func(t *testing.T) {
			stdout, stderr := on(logline.Stdout, lines(f.Stdout)), on(logline.Stderr, lines(strings.TrimPrefix(f.Text, f.Stdout)))
			requireAnswer(t, f, runChannels(t, slices.Concat(stdout, stderr)), lines(f.Text))

			o := runChannels(t, slices.Concat(stderr, stdout))
			require.Len(t, o.dumps, 1, "with standard error first")
			require.Equal(t, parser.Panic, o.dumps[0].summary.Dump.Kind)
		})
	}
}

func requireAnswer(t *testing.T, f crashtest.Fixture, o *outcome, records []string) {
	t.Helper()
	var dumps []*parser.Dump
	for _, d := range o.dumps {
		dumps = append(dumps, d.summary.Dump)
	}
	log := strings.Join(records, "\n")
	require.NoError(t, f.Check(dumps), log)
	passed := strings.Join(o.ordinary(records), "\n")
	for _, line := range f.Ordinary {
		require.Contains(t, passed, line, "a dump took an ordinary line of:\n%s", log)
	}
}
