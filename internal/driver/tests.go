package driver

import (
	"cmp"
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/traceback"
	"github.com/otel-gocrash/gocrash/internal/unwrap"
)

// This file tells a dump what "go test" says of it. The builder believes a name only if the stack agrees.

// nameTest reads the fields of "go test -json", and the lines before the dump back to where the last test began.
func (p *Plan) nameTest(t *track, r *reading) {
	first := &r.parts[0].line
	pkg := first.Field("Package")
	p.tell(t, first.Field("Test"), pkg)
	for _, v := range slices.Backward(r.before) {
		if !v.mayBeOwn() && (pkg == "" || v.line.Field("Package") != pkg) {
			continue
		}
		running := testAfter(v.line.Text, "=== ")
		p.tell(t, cmp.Or(running, testAfter(v.line.Text, failMark)), "")
		if running != "" {
			return
		}
	}
}

const failMark = "--- FAIL: "

// nameFailedTest gives the races that wait for it the name of a test that has failed.
func (p *Plan) nameFailedTest(line *unwrap.Line) {
	for _, t := range p.sealed {
		if t.state == sealed && t.cursor.InTest() && t.wrapper.Match(line).Fit <= unwrap.Partial {
			p.tell(t, testAfter(line.Text, failMark), "")
		}
	}
}

func (p *Plan) tell(t *track, test, pkg string) {
	if test+pkg != "" && !t.echo {
		p.events = append(p.events, event{op: opToken, track: t, token: traceback.Token{Role: traceback.RoleTestName, Text: test, File: pkg}})
	}
}

// testAfter reads "--- FAIL: TestA/b (0.1s)" and "=== RUN   TestA/b".
func testAfter(text, mark string) string {
	_, rest, _ := strings.Cut(text, mark)
	words := strings.Fields(rest)
	if at := slices.IndexFunc(words, traceback.IsTestName); at == 0 || at == 1 {
		return words[at]
	}
	return ""
}
