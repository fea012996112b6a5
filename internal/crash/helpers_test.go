package crash_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/parser"
)

// stack builds frames from "FUNCTION FILE", either of which may be empty.
func stack(lines ...string) parser.Stack {
	var s parser.Stack
	for i, line := range lines {
		function, file, _ := strings.Cut(line, " ")
		s.Frames = append(s.Frames, parser.Frame{Function: function, File: file, Line: 10 + i})
	}
	return s
}

func group(count int, state string, lines ...string) parser.Group {
	return parser.Group{Count: count, State: state, Stack: stack(lines...)}
}

// dump makes the first of groups the first printed.
func dump(kind parser.Kind, message string, groups ...parser.Group) *parser.Dump {
	d := &parser.Dump{Kind: kind, Message: message, Groups: slices.Clone(groups)}
	for _, g := range groups {
		d.Count, d.MaxWait = d.Count+g.Count, max(d.MaxWait, g.MaxWait)
	}
	if len(groups) > 0 {
		d.First = groups[0]
	}
	slices.SortStableFunc(d.Groups, func(a, b parser.Group) int { return cmp.Compare(b.Count, a.Count) })
	return d
}

func panicIn(lines ...string) *parser.Dump {
	return dump(parser.Panic, "boom", group(1, "running", lines...))
}

func examine(d *parser.Dump) *crash.Report { return crash.Examine(d, crash.Options{}) }

func parse(tb testing.TB, text string) []*parser.Dump {
	tb.Helper()
	dumps, err := parser.Parse(strings.NewReader(text))
	require.NoError(tb, err)
	return dumps
}
