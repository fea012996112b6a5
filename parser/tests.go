package parser

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/traceback"
)

// A testRun is what a dump has shown of the test that it comes from.
type testRun struct {
	pkg      string
	function string   // by a stack
	named    []string // by the lines of "go test"
}

func (r *testRun) takeName(t *traceback.Token) {
	r.pkg = cmp.Or(keep(t.File), r.pkg)
	if t.Text != "" && len(r.named) < maxTests {
		r.named = append(r.named, keep(t.Text))
	}
}

// takeStack looks for frames in a test's file.
func (r *testRun) takeStack(stack Stack) {
	r.takeFrame(stack.Creator)
	for _, f := range slices.Backward(stack.Frames) {
		r.takeFrame(f)
	}
}

func (r *testRun) takeFrame(f Frame) {
	if !strings.HasSuffix(f.File, "_test.go") {
		return
	}
	dir, base := path.Split(f.Function)
	if pkg, member, _ := strings.Cut(base, "."); member != "" {
		r.pkg = cmp.Or(r.pkg, strings.ReplaceAll(strings.TrimSuffix(dir+pkg, "_test"), "%2e", "."))
		if name, _, _ := strings.Cut(member, "."); r.function == "" && traceback.IsTestName(name) && name != "TestMain" {
			r.function = name
		}
	}
}

func (r testRun) fill(dump *Dump) {
	r.takeStack(dump.First.Stack)
	for _, access := range dump.Accesses {
		r.takeStack(access.Stack)
	}
	if dump.Kind == TestTimeout {
		for _, group := range dump.Groups {
			r.takeStack(group.Stack)
		}
		r.function, r.named = "", dump.Tests
	}
	dump.Package = r.pkg
	if r.pkg == "" {
		return
	}
	// A subtest has a goroutine of its own, on which its parent's function is not.
	if slices.ContainsFunc(dump.First.Frames, func(f Frame) bool { return strings.HasSuffix(f.Function, "."+r.function) }) {
		r.named = nil
	}
	dump.Test = r.function
	for _, name := range r.named {
		if dump.Test == "" || strings.HasPrefix(name, dump.Test+"/") {
			dump.Test = name
		}
	}
	// Of several that ran at a time-out, none is the one.
	if slices.ContainsFunc(dump.Tests, func(name string) bool { return !strings.HasPrefix(dump.Test+"/", name+"/") }) {
		dump.Test = ""
	}
}
