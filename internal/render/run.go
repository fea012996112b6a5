package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/crash/identity"
	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/internal/english"
	"github.com/otel-gocrash/gocrash/parser"
)

const (
	// MaxVariants bounds the list under one bug: a message may have an id in it.
	MaxVariants = 25
	// variantBytes is how much of a message tells it from another.
	variantBytes = 400
)

// A Variant is one of the places and messages with which a bug shows, and how many dumps have it.
type Variant struct {
	place, message string
	Count          int
}

// Variant returns the dump's place and message.
func (c *Incident) Variant() Variant {
	v := Variant{place: c.Origin.Service, message: strings.Clone(c.Dump.Message[:min(len(c.Dump.Message), variantBytes)]), Count: 1}
	if c.Culprit.File != "" {
		v.place = symbol.Position(c.Culprit)
	}
	return v
}

func (v Variant) String() string {
	message := strings.ReplaceAll(strings.ToValidUTF8(v.message, ""), "\n", " / ")
	return strings.TrimSpace(v.place + "  " + message)
}

// A Bug is what is kept of the dumps with one id.
type Bug struct {
	identity.Bug
	Standing    // it is ignored if all of its dumps are
	Count       int
	First, Last Sighting
	Kinds       []parser.Kind
	Releases    []string // in the order of reading
	Variants    []Variant
	Unlisted    int // dumps whose variant found no room
	// Example is its last dump that ended a process, or else its last. It is nil unless the run keeps examples.
	Example *Incident
}

// A Run is all that one run of the command has found. The zero value is ready for use.
type Run struct {
	KeepExamples bool

	Dumps    int
	Services Services
	AnyRead  bool     // some input was read whole
	Troubles []string // the reasons why a dump may have been missed

	bugs []*Bug // in the order of reading
	byID map[string]*Bug
}

// Add counts a dump.
func (r *Run) Add(c *Incident) {
	b := r.byID[c.Bug.ID]
	if b == nil {
		if r.byID == nil {
			r.byID = map[string]*Bug{}
		}
		b = &Bug{Bug: c.Bug, Standing: c.Standing, First: c.Seen()}
		r.bugs, r.byID[b.ID] = append(r.bugs, b), b
	}
	r.Dumps++
	b.add(c)
	if r.KeepExamples && (b.Example == nil || c.isBetterExampleThan(b.Example)) {
		b.Example = c
	}
}

func (c *Incident) isBetterExampleThan(other *Incident) bool {
	if c.Dump.Kind.Fatal() != other.Dump.Kind.Fatal() {
		return c.Dump.Kind.Fatal()
	}
	return !c.Seen().before(other.Seen())
}

// Bugs returns the bugs: those that a baseline lacks first, and then the commonest.
func (r *Run) Bugs() []*Bug {
	slices.SortStableFunc(r.bugs, func(a, b *Bug) int {
		return cmp.Or(cmp.Compare(b.Novelty, a.Novelty), b.Count-a.Count) // New is greater than Known
	})
	for _, b := range r.bugs {
		slices.SortStableFunc(b.Variants, func(a, b Variant) int { return b.Count - a.Count })
	}
	return r.bugs
}

// Summary gives "5 dumps, 2 bugs", and with a baseline ", 1 new".
func (r *Run) Summary() string {
	summary := english.Count(r.Dumps, "dump", "dumps") + ", " + english.Count(len(r.bugs), "bug", "bugs")
	count := map[Novelty]int{}
	for _, b := range r.bugs {
		count[b.Novelty]++
	}
	if count[New]+count[Known] > 0 {
		summary += ", " + english.Count(count[New], "new", "new")
	}
	return summary
}

func (b *Bug) add(c *Incident) {
	b.Count, b.Ignored = b.Count+1, b.Ignored && c.Ignored
	if c.Seen().before(b.First) {
		b.First = c.Seen()
	}
	if !c.Seen().before(b.Last) {
		b.Last = c.Seen()
	}
	if !slices.Contains(b.Kinds, c.Dump.Kind) {
		b.Kinds = append(b.Kinds, c.Dump.Kind)
	}
	if c.Origin.Release != "" && !slices.Contains(b.Releases, c.Origin.Release) {
		b.Releases = append(b.Releases, c.Origin.Release)
	}
	v := c.Variant()
	samePlace := func(known Variant) bool { return known.place == v.place }
	at := slices.IndexFunc(b.Variants, func(known Variant) bool { return samePlace(known) && known.message == v.message })
	switch {
	case at >= 0:
		b.Variants[at].Count++
	case len(b.Variants) < MaxVariants, !slices.ContainsFunc(b.Variants, samePlace): // a flood of messages must not hide a new place
		b.Variants = append(b.Variants, v)
	default:
		b.Unlisted++
	}
}
