package diagnose_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/otel-gocrash/gocrash/internal/crashtest"
	"github.com/otel-gocrash/gocrash/internal/engine"
	"github.com/otel-gocrash/gocrash/parser"
)

func assembled(text string) (dumps []*parser.Dump) {
	reader := engine.NewReader(func(found engine.Found) { dumps = append(dumps, found.Dump) })
	for line := range strings.Lines(text) {
		reader.Line(strings.TrimSuffix(line, "\n"))
	}
	reader.Close()
	return dumps
}

// bugLabel is equal for the cases that are one bug.
func bugLabel(f crashtest.Fixture) string {
	if f.Name == "healthy" { // a dump with no finding shows no bug, whatever the program
		return "profile"
	}
	return f.Bug
}

func TestOneBugHasOneIDAndNoTwoShareOne(t *testing.T) {
	type sighting struct{ where, label, id, title string }
	byLabel, byID := map[string]sighting{}, map[string]sighting{}
	for _, f := range crashtest.Fixtures(t) {
		if f.String() == misnamedClosure {
			continue
		}
		dumps := assembled(f.Text)
		assert.Len(t, dumps, len(f.Want), f.String())
		for _, d := range dumps {
			bug := examine(d).Bug
			got := sighting{f.String(), bugLabel(f), bug.ID, bug.Title}
			if first, ok := byLabel[got.label]; !ok {
				byLabel[got.label] = got
			} else if first.id != got.id {
				t.Errorf("one bug has two ids: %s is %q, and %s is %q", first.where, first.title, got.where, got.title)
			}
			if first, ok := byID[got.id]; !ok {
				byID[got.id] = got
			} else if first.label != got.label {
				t.Errorf("%s and %s share the id of %q", first.where, got.where, got.title)
			}
		}
	}
	t.Logf("%d bugs", len(byID))
}
