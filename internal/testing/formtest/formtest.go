// Package formtest reads testdata/forms: small written logs, each with its answer, in forms that no
// program here prints. It also checks that every row of the recogniser's tables has a log that needs it.
package formtest

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/engine"
	"github.com/otel-gocrash/gocrash/parser"
)

// Divider stands between a form's log and its answer.
const Divider = "-- answer --\n"

// A Form is one file of testdata/forms.
type Form struct {
	Path, Log, Answer string
}

// Forms returns all of them.
func Forms(t testing.TB) []Form {
	t.Helper()
	_, source, _, _ := runtime.Caller(0)
	paths, err := filepath.Glob(filepath.Join(filepath.Dir(source), "../../../testdata/forms/*.log"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	forms := make([]Form, len(paths))
	for i, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		forms[i].Path = path
		forms[i].Log, forms[i].Answer, _ = strings.Cut(string(text), Divider)
	}
	return forms
}

// Answer says what the engine makes of a log: each dump, and the lines that it takes.
func Answer(log string) string {
	var out answer
	stream := engine.NewStream(&engine.Options{})
	for line := range strings.Lines(log) {
		out.lines = append(out.lines, strings.TrimSuffix(line, "\n"))
		plan := stream.Plan()
		if last := len(out.lines) - 1; plan.Empty() {
			for _, passed := range out.lines[max(out.lastTaken, last-engine.LookBack):last] {
				plan.Recall(&engine.Record{Text: passed})
			}
		}
		plan.Add(&engine.Record{Seq: engine.Seq(len(out.lines)), Text: out.lines[len(out.lines)-1]})
		plan.Commit(time.Unix(1, 0), &out)
	}
	stream.Flush(engine.Idle, &out)
	if out.text.Len() == 0 {
		return "no dump\n"
	}
	return out.text.String()
}

type answer struct {
	lines     []string
	lastTaken int
	text      strings.Builder
}

func (*answer) Release(engine.Seq)        {}
func (*answer) FalseStart()               {}
func (*answer) LimitReached(engine.Limit) {}

func (a *answer) Open(first engine.Seq, _ []engine.Record) (engine.DumpSink, engine.Progress) {
	return &dump{answer: a, first: first}, engine.Progress{}
}

type dump struct {
	*answer
	first, last engine.Seq
	taken       int
}

func (*dump) Part(parser.Kind, string, engine.Progress) {}
func (*dump) Close(engine.End)                          {}

func (d *dump) Text(seq engine.Seq, _ string) {
	d.last, d.taken, d.lastTaken = seq, d.taken+1, max(d.lastTaken, int(seq))
}

func (d *dump) Dump(found *parser.Dump, end engine.End, _ engine.Text) {
	fmt.Fprintf(&d.text, "%s %q takes %d of lines %d-%d, %s", found.Kind, found.Message, d.taken, d.first, d.last, end)
	if found.Count > 0 {
		fmt.Fprintf(&d.text, ", goroutines: %d", found.Count)
	}
	if n := len(found.Registers); n > 0 {
		fmt.Fprintf(&d.text, ", registers: %d", n)
	}
	if found.Test != "" {
		fmt.Fprintf(&d.text, ", in %s of %s", found.Test, found.Package)
	}
	stacks := []parser.Stack{found.First.Stack}
	for _, access := range found.Accesses {
		stacks = append(stacks, access.Stack)
	}
	for _, stack := range stacks {
		for _, f := range stack.Frames {
			fmt.Fprintf(&d.text, "\n\t%s %s:%d", f.Function, f.File, f.Line)
		}
	}
	d.text.WriteByte('\n')
}
