package diagnose

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/parser"
)

// bugVersion starts every bug id. Users keep ids in tickets and in lists of known bugs, and an alert
// fires for one that is new: a change that gives a known bug another id needs a new version.
const bugVersion = "b1-"

// A Bug is what a person would file as one bug. docs/bugs.md states the rules.
type Bug struct {
	ID    string
	Title string // "nil dereference in orders.(*Order).Total"
}

// bugParts are what an id is made of, and its title.
type bugParts struct {
	fault   fault
	places  []parser.Frame // in any order
	message wording
}

// A fault is what went wrong: a cause, a finding or a kind of dump, and its name in a title.
type fault struct{ key, title string }

// BugOf names the bug of a dump. It reads the cause, the findings and the failed stack from r.
func BugOf(d *parser.Dump, r Report, opts Options) Bug {
	own := ownCode(opts.Modules)
	if isHang(d, r) {
		return hangParts(d, r, own).bug()
	}
	parts := bugParts{fault: faultOf(d, r.Cause)}
	// A program raises these itself, with words of its own. The runtime's wording changes between releases.
	raised := r.Cause == Other
	if raised || r.Cause == RuntimeError {
		parts.message = wordingOf(d, r)
	}
	switch r.Cause {
	case DataRace:
		for _, a := range d.Accesses {
			parts.places = append(parts.places, own.accessPlace(a.Stack))
		}
	case StackOverflow: // the stack can run out anywhere in the cycle, or in a call from it
		parts.places = own.preferred(cycle(r.failed))
	case ThreadExhaustion: // any goroutine can need the thread that is one too many
		return parts.bug()
	default:
	}
	if len(parts.places) == 0 && len(r.failed) > 0 {
		parts.places = append(parts.places, own.place(parser.Stack{Frames: r.failed, Creator: d.First.Creator}, raised))
	}
	return parts.bug()
}

func faultOf(d *parser.Dump, cause Cause) fault {
	switch {
	case cause != Other: // it says more than the kind, which for one fault can differ between releases
		return named(string(cause))
	case d.Kind == parser.RecoveredPanic: // a recover does not make it another bug
		return named(string(parser.Panic))
	default:
		return named(string(d.Kind))
	}
}

// faultTitles has the faults whose key does not read well as words.
var faultTitles = map[string]string{
	string(NilMapWrite):     "write to a nil map",
	string(TypeAssertion):   "failed type assertion",
	string(NilPanic):        "panic with nil",
	string(OOMKill):         "killed for memory",
	string(Sigquit):         "SIGQUIT",
	string(Sigabrt):         "SIGABRT",
	string(parser.LogFatal): "fatal",
	string(Leaked):          "goroutine leak",
	string(Pileup):          "goroutine pile-up",
	string(Stuck):           "goroutine stuck",
}

func named(key string) fault {
	return fault{key, cmp.Or(faultTitles[key], strings.ReplaceAll(key, "_", " "))}
}

func (p bugParts) bug() Bug {
	var names []placeName
	for _, f := range p.places {
		if f != (parser.Frame{}) {
			names = append(names, nameOf(f))
		}
	}
	slices.SortFunc(names, func(a, b placeName) int { return cmp.Compare(a.key, b.key) })
	names = slices.CompactFunc(names, func(a, b placeName) bool { return a.key == b.key })

	keys, titles := []string{p.fault.key, p.message.key}, []string(nil)
	for _, name := range names {
		keys, titles = append(keys, name.key), append(titles, name.title)
	}
	sum := sha256.Sum256([]byte(strings.Join(keys, "\n")))

	title := p.fault.title
	if len(titles) > 0 {
		title += " in " + listOf(titles)
	}
	if p.message.key != "" {
		title += ": " + p.message.title
	}
	return Bug{ID: bugVersion + hex.EncodeToString(sum[:8]), Title: title}
}

// listOf keeps a title short: "a", "a and b", or "a, b and others".
func listOf(names []string) string {
	if len(names) > 2 {
		return names[0] + ", " + names[1] + " and others"
	}
	return strings.Join(names, " and ")
}
