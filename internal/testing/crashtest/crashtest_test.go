package crashtest_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/crashlog"
	"github.com/otel-gocrash/gocrash/internal/testing/crashtest"
	"github.com/otel-gocrash/gocrash/parser"
)

func parse(t *testing.T, text string) []*parser.Dump {
	t.Helper()
	dumps, err := parser.Parse(strings.NewReader(text))
	require.NoError(t, err)
	return dumps
}

func assemble(text string) []*parser.Dump {
	var dumps []*parser.Dump
	for s := crashlog.NewScanner(strings.NewReader(text)); s.Scan(); {
		dumps = append(dumps, s.Report().Dump)
	}
	return dumps
}

func TestFixtures(t *testing.T) {
	for _, f := range crashtest.Fixtures(t) {
		t.Run(f.String(), func(t *testing.T) {
			require.NoError(t, f.Check(assemble(f.Text)), "by the driver")
			if !f.Wrapped {
				require.NoError(t, f.Check(parse(t, f.Text)), "by the parser")
			}
		})
	}
}

func TestCrowd(t *testing.T) {
	dumps := parse(t, crashtest.Crowd(t, 2000))
	require.Len(t, dumps, 1)
	require.Equal(t, map[string]int{"running": 1, "chan receive": 2000}, dumps[0].States)
}

func TestCheckFindsAWrongAnswer(t *testing.T) {
	fixtures := crashtest.Fixtures(t)
	require.ErrorContains(t, fixtures[0].Check(parse(t, fixtures[1].Text)), "culprit")
	require.ErrorContains(t, fixtures[0].Check(nil), "0 dumps, want 1")
}
