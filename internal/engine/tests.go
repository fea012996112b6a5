package engine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/traceback"
	"github.com/otel-gocrash/gocrash/internal/unwrap"
)

// This file tells a dump what "go test" says of it. The builder believes a name only if the stack agrees.

// nameTest reads the fields of "go test -json", or else the nearest line before the dump that names a test.
func (p *Plan) nameTest(t *track, r *reading) {
	first := &r.parts[0].line
	token := traceback.Token{Role: traceback.RoleTestName, Text: first.Field("Test"), File: first.Field("Package")}
	for i := len(r.before) - 1; i >= 0 && token.Text == ""; i-- {
		if v := &r.before[i]; v.mayBeOwn() {
			token.Text = cmp.Or(testAfter(v.Text, failMark), testAfter(v.Text, "=== "))
		}
	}
	p.tell(t, &token)
}

const failMark = "--- FAIL: "

// nameFailedTest gives the races that wait for it the name of a test that has failed.
func (p *Plan) nameFailedTest(line *unwrap.Line) {
	for _, t := range p.sealed {
		if t.state == sealed && t.cursor.InTest() && t.wrapper.Match(line).Fit <= unwrap.Partial {
			p.tell(t, &traceback.Token{Role: traceback.RoleTestName, Text: testAfter(line.Text, failMark)})
		}
	}
}

func (p *Plan) tell(t *track, token *traceback.Token) {
	if token.Text+token.File != "" && !t.echo {
		p.events = append(p.events, event{op: opToken, track: t, token: *token})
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
