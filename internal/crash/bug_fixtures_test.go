package crash_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/otel-gocrash/gocrash/crashlog"
	"github.com/otel-gocrash/gocrash/internal/testing/crashtest"
	"github.com/otel-gocrash/gocrash/parser"
)

func assembled(text string) (dumps []*parser.Dump) {
	for s := crashlog.NewScanner(strings.NewReader(text)); s.Scan(); {
		dumps = append(dumps, s.Report().Dump)
	}
	return dumps
}

// bugLabel is equal for the cases that are one bug.
func bugLabel(f crashtest.Fixture) string {
	for _, row := range sameBugs {
		if m := row.names.FindStringSubmatch(f.Name); m != nil && f.Bug == f.Name {
			return row.label + strings.Join(m[1:], "")
		}
	}
	return f.Bug
}

// sameBugs has the bugs that several programs share, which the fingerprint tells apart. The first match wins.
var sameBugs = []struct {
	names *regexp.Regexp
	label string
}{
	{regexp.MustCompile(`^healthy$`), "profile"}, // a dump with no finding shows no bug
	{regexp.MustCompile(`^cgo-threads$`), "threads"},
	{regexp.MustCompile(`^goleak-`), "goleak"},
	{regexp.MustCompile(`^logrus-.*-dies$`), "logrus"},
	{regexp.MustCompile(`^panic-nil$`), "panic-nil"},
	// The limits that docs/bugs.md states: the log lacks the function's package, or the error gains words.
	{regexp.MustCompile(`^(?:lambda|zerolog-.*-frames|fb-stack)-(nil|value)$`), "short names "},
	{regexp.MustCompile(`^oops.*-(value)$`), "short names "},
	{regexp.MustCompile(`^(?:restful|martini|go-errors|go-stack)-(nil|value)$`), "positions only "},
	{regexp.MustCompile(`^(oops|eris)-.*(nil|value)$`), "other short names "},
	{regexp.MustCompile(`^cockroach-errors-.*value$`), "wrapped error"},
	// Two bugs of testdata/libraries/shop, as each library reports them.
	{regexp.MustCompile(`-(nil|value)$`), "shop "},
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
