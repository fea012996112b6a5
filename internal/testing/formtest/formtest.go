// Package formtest reads testdata/forms: small written logs, each with its answer, in forms that no
// program here prints. It also checks that every row of the recogniser's tables has a log that needs it.
package formtest

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/driver"
	"github.com/otel-gocrash/gocrash/internal/runs"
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

// Answer says what the driver makes of a log: each dump, and the lines that it takes.
func Answer(log string) string {
	var out answer
	d, now := driver.New(driver.Options{}), time.Unix(1, 0)
	stream := d.NewStream(0, driver.StreamOptions{}, &out)
	plan := stream.Plan()
	for i, text := range strings.Split(strings.TrimSuffix(log, "\n"), "\n") {
		plan.Route(&runs.Line{Number: runs.Seq(i + 1), Text: text}, text, nil)
	}
	plan.Commit(now)
	stream.Flush(now, crash.Idle)
	return cmp.Or(out.text.String(), "no dump\n")
}

type answer struct{ text strings.Builder }

func (*answer) Release(runs.Seq) {}

func (a *answer) Open(first runs.Seq, _ []runs.Line) (driver.DumpSink, driver.Opening) {
	return &dump{answer: a, first: first}, driver.Opening{}
}

type dump struct {
	*answer
	first, last runs.Seq
	taken       int
}

func (*dump) Part(parser.Kind, string, driver.Progress) {}
func (*dump) Close(crash.End)                           {}

func (d *dump) Text(seq runs.Seq, _ string) { d.last, d.taken = seq, d.taken+1 }

func (d *dump) Report(r *crash.Report, _ driver.Text) {
	found := r.Dump
	fmt.Fprintf(&d.text, "%s %q takes %d of lines %d-%d, %s", found.Kind, found.Message, d.taken, d.first, d.last, r.End)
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
