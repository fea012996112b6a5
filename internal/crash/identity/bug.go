// Package identity names a crash: its fingerprint, and the bug that it belongs to.
package identity

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/internal/english"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

// bugVersion starts every bug id. Users keep ids in tickets and in lists of known bugs, and an alert
// fires for one that is new: a change that gives a known bug another id needs a new version.
const bugVersion = "b1-"

// A Bug is what a person would file as one bug. Its id is bugVersion and the first 16 hex digits of the SHA-256
// of these lines: the fault's key, the message's first 24 plain words, and each place's name, sorted. For example:
//
//	printf 'nil_dereference\n\nshop/orders.Order.Total' | sha256sum | cut -c1-16
type Bug struct {
	ID    string
	Title string // "nil dereference in orders.(*Order).Total"
}

// Facts are what a crash's identity is made from.
type Facts struct {
	Dump      *parser.Dump
	Cause     schema.CauseKind
	ErrorType string
	Failed    parser.Stack // from the point of failure outwards; zero where no goroutine is to blame
	Modules   symbol.Modules
	Helpers   symbol.Helpers
	Unit      string // that of an exit, or ""

	Finding schema.FindingKind // the most telling one, or ""
	Blamed  []parser.Stack     // where that finding's bug is
	Tests   []*parser.Group    // those that were in their own code at a time-out
}

// bugParts are what an id is made of, and its title.
type bugParts struct {
	fault   label          // a cause, a finding or a kind of dump
	places  []parser.Frame // in any order
	message label          // without its values
}

// A label is a part of a bug, as its id has it and as its title shows it.
type label struct{ key, title string }

const forbiddenThread = "pthread_create failed: Operation not permitted"

// Bug names the bug.
func (c *Facts) Bug() Bug {
	d, own := c.Dump, c.Modules
	switch {
	case c.isAbortInC():
		return c.bugOf(c.abortParts())
	case c.isHang():
		return c.bugOf(c.hangParts())
	}
	parts := bugParts{fault: faultOf(d, c.Cause)}
	// A program raises these itself, with words of its own. The runtime's wording changes between releases.
	raised := c.Cause == schema.Other
	if raised || c.Cause == schema.RuntimeError {
		parts.message = c.wording()
	}
	if d.Kind == parser.Exit && raised && parts.message.key == "" && c.Unit != "" {
		// The instances of a template are one service.
		service, _, _ := strings.Cut(strings.TrimSuffix(c.Unit, ".service"), "@")
		parts.message = label{"unit=" + service, english.Clip(service) + " left no last words"}
	}
	switch c.Cause {
	case schema.DataRace:
		for _, a := range d.Accesses {
			parts.places = append(parts.places, c.accessPlace(a.Stack))
		}
	case schema.StackOverflow: // the stack can run out anywhere in the cycle, or in a call from it
		parts.places = symbol.Cycle(c.Failed.Frames)
		if len(own.Preferred(append(slices.Clip(c.Failed.Frames), d.First.Creator))) > 0 {
			parts.places = own.Preferred(parts.places)
		}
	case schema.ThreadExhaustion: // any goroutine can need the thread that is one too many
		if strings.Contains(d.Message, forbiddenThread) { // a sandbox's doing, and not the program's
			parts.message = wordsOf(forbiddenThread)
		}
		return c.bugOf(parts)
	default:
	}
	if len(parts.places) == 0 && len(c.Failed.Frames) > 0 {
		parts.places = append(parts.places, c.failurePlace(raised, parts.message.key != ""))
	}
	return c.bugOf(parts)
}

func faultOf(d *parser.Dump, cause schema.CauseKind) label {
	switch {
	case cause != schema.Other: // it says more than the kind, which for one fault can differ between releases
		return named(string(cause))
	case d.Kind == parser.RecoveredPanic: // a recover does not make it another bug
		return named(string(parser.Panic))
	default:
		return named(string(d.Kind))
	}
}

func named(key string) label { return label{key, schema.FaultTitle(key)} }

func (c *Facts) bugOf(p bugParts) Bug {
	var names []label
	for _, f := range p.places {
		if f != (parser.Frame{}) {
			names = append(names, c.nameOf(f))
		}
	}
	slices.SortFunc(names, func(a, b label) int { return cmp.Compare(a.key, b.key) })
	names = slices.CompactFunc(names, func(a, b label) bool { return a.key == b.key })

	keys, titles := []string{p.fault.key, p.message.key}, []string(nil)
	for _, name := range names {
		keys, titles = append(keys, name.key), append(titles, name.title)
	}

	title := p.fault.title
	if len(titles) > 0 {
		title += " in " + listOf(titles)
	}
	if p.message.key != "" {
		title += ": " + p.message.title
	}
	return Bug{ID: bugVersion + hash(keys), Title: title}
}

func hash(lines []string) string {
	sum := sha256.Sum256([]byte(strings.Join(lines, "\n")))
	return hex.EncodeToString(sum[:8])
}

// listOf keeps a title short: "a", "a and b", or "a, b and others".
func listOf(names []string) string {
	if len(names) > 2 {
		return names[0] + ", " + names[1] + " and others"
	}
	return strings.Join(names, " and ")
}
