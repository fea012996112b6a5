package render

import (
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

// A Variant is one of the places and messages with which a bug shows.
type Variant struct{ place, message string }

// Variant returns the dump's place and message.
func (c *Incident) Variant() Variant {
	v := Variant{place: c.Origin.Service, message: strings.Clone(c.Dump.Message[:min(len(c.Dump.Message), variantBytes)])}
	if c.Culprit.File != "" {
		v.place = symbol.Position(c.Culprit)
	}
	return v
}

func (v Variant) String() string {
	message := strings.ReplaceAll(strings.ToValidUTF8(v.message, ""), "\n", " / ")
	return strings.TrimSpace(v.place + "  " + message)
}

// A CountedVariant is a variant, and how many dumps have it.
type CountedVariant struct {
	Variant
	Count int
}

// A Bug is what is kept of the dumps with one id.
type Bug struct {
	identity.Bug
	Novelty     Novelty
	Ignored     bool // all of its dumps are
	Count       int
	First, Last Sighting
	Kinds       []parser.Kind
	Releases    []string // in the order of reading
	Variants    []CountedVariant
	Unlisted    int // dumps whose variant found no room
	// Example is its last dump that ended a process, or else its last. It is nil unless the tally keeps examples.
	Example *Incident
}

// Marks gives "new", "known" and "ignored", as far as they hold.
func Marks(novelty Novelty, ignored bool) (marks []string) {
	if novelty != "" {
		marks = append(marks, string(novelty))
	}
	if ignored {
		marks = append(marks, "ignored")
	}
	return marks
}

// WithMarks adds the marks to a text, as in "b1-3f2a (known, ignored)".
func WithMarks(text string, novelty Novelty, ignored bool) string {
	if marks := Marks(novelty, ignored); len(marks) > 0 {
		return text + " (" + Join(marks) + ")"
	}
	return text
}

// A Tally counts dumps by bug. The zero value is ready for use.
type Tally struct {
	KeepExamples bool
	Dumps        int

	bugs []*Bug // in the order of reading
	byID map[string]*Bug
}

// Add counts a dump.
func (t *Tally) Add(c *Incident) {
	b := t.byID[c.Bug.ID]
	if b == nil {
		if t.byID == nil {
			t.byID = map[string]*Bug{}
		}
		b = &Bug{Bug: c.Bug, Novelty: c.Novelty, Ignored: true, First: c.Seen()}
		t.bugs, t.byID[b.ID] = append(t.bugs, b), b
	}
	t.Dumps++
	b.add(c)
	if t.KeepExamples && (b.Example == nil || c.isBetterExampleThan(b.Example)) {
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
func (t *Tally) Bugs() []*Bug {
	slices.SortStableFunc(t.bugs, func(a, b *Bug) int {
		switch a.Novelty {
		case b.Novelty:
			return b.Count - a.Count
		case New:
			return -1
		default:
			return 1
		}
	})
	for _, b := range t.bugs {
		slices.SortStableFunc(b.Variants, func(a, b CountedVariant) int { return b.Count - a.Count })
	}
	return t.bugs
}

// Summary gives "5 dumps, 2 bugs", and with a baseline ", 1 new".
func (t *Tally) Summary() string {
	summary := english.Count(t.Dumps, "dump", "dumps") + ", " + english.Count(len(t.bugs), "bug", "bugs")
	count := map[Novelty]int{}
	for _, b := range t.bugs {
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
	at := slices.IndexFunc(b.Variants, func(known CountedVariant) bool { return known.Variant == v })
	switch {
	case at >= 0:
		b.Variants[at].Count++
	case b.hasRoomFor(v):
		b.Variants = append(b.Variants, CountedVariant{v, 1})
	default:
		b.Unlisted++
	}
}

// hasRoomFor always has it for a new place, which a flood of messages must not hide.
func (b *Bug) hasRoomFor(v Variant) bool {
	return len(b.Variants) < MaxVariants ||
		!slices.ContainsFunc(b.Variants, func(known CountedVariant) bool { return known.place == v.place })
}
