package main

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/crash/identity"
	"github.com/otel-gocrash/gocrash/internal/english"
	"github.com/otel-gocrash/gocrash/parser"
)

const (
	// maxVariants bounds the list under one bug: a message may have an id in it.
	maxVariants = 25
	// variantBytes is how much of a message tells it from another.
	variantBytes = 400
)

// A variant is one of the places and messages with which a bug shows.
type variant struct{ place, message string }

func variantOf(c *incident) variant {
	v := variant{place: c.Origin.Service, message: strings.Clone(c.Dump.Message[:min(len(c.Dump.Message), variantBytes)])}
	if culprit := c.Culprit; culprit.File != "" {
		v.place = fmt.Sprintf("%s:%d", path.Base(culprit.File), culprit.Line)
	}
	return v
}

func (v variant) String() string {
	message := strings.ReplaceAll(strings.ToValidUTF8(v.message, ""), "\n", " / ")
	return strings.TrimSpace(v.place + "  " + message)
}

type countedVariant struct {
	variant
	count int
}

// A bug is what the closing list keeps of the dumps with one id.
type bug struct {
	identity.Bug
	ignored     bool // all of its dumps are
	first, last sighting
	count       int
	kinds       []parser.Kind
	variants    []countedVariant
	unlisted    int // dumps whose variant found no room
}

// A tally counts dumps by bug.
type tally struct {
	dumps int
	bugs  []*bug // in the order of reading
	byID  map[string]*bug
}

func (t *tally) add(c *incident) {
	b := t.byID[c.Bug.ID]
	if b == nil {
		if t.byID == nil {
			t.byID = map[string]*bug{}
		}
		b = &bug{Bug: c.Bug, ignored: true, first: c.seen()}
		t.bugs, t.byID[b.ID] = append(t.bugs, b), b
	}
	t.dumps++
	b.add(c)
}

func (b *bug) add(c *incident) {
	b.count, b.ignored = b.count+1, b.ignored && c.ignored
	if c.seen().before(b.first) {
		b.first = c.seen()
	}
	if !c.seen().before(b.last) {
		b.last = c.seen()
	}
	if !slices.Contains(b.kinds, c.Dump.Kind) {
		b.kinds = append(b.kinds, c.Dump.Kind)
	}
	v := variantOf(c)
	switch at := slices.IndexFunc(b.variants, func(known countedVariant) bool { return known.variant == v }); {
	case at >= 0:
		b.variants[at].count++
	case b.hasRoomFor(v):
		b.variants = append(b.variants, countedVariant{v, 1})
	default:
		b.unlisted++
	}
}

// hasRoomFor always has it for a new place, which a flood of messages must not hide.
func (b *bug) hasRoomFor(v variant) bool {
	return len(b.variants) < maxVariants ||
		!slices.ContainsFunc(b.variants, func(known countedVariant) bool { return known.place == v.place })
}

// bugList ends a report of several dumps, with the commonest bug first.
func (f *textFormat) bugList() {
	bugs := f.tally.bugs
	slices.SortStableFunc(bugs, func(a, b *bug) int { return b.count - a.count })
	f.line("")
	f.line(f.terminal.paint(bold, english.Count(f.tally.dumps, "dump", "dumps")+", "+english.Count(len(bugs), "bug", "bugs")))
	for _, b := range bugs {
		f.line("")
		f.field(english.Count(b.count, "time", "times"), bold, b.Title)
		if b.count > 1 { // a single dump stands above in full
			f.variants(b)
		}
		f.field("Bug", plain, fmt.Sprintf("%s, %s%s", b.ID, join(b.kinds), ignoredMark(b.ignored)))
		if b.count == 1 {
			f.sighting("Seen", b.first)
		} else {
			f.sighting("First seen", b.first)
			f.sighting("Last seen", b.last)
		}
	}
}

func (f *textFormat) variants(b *bug) {
	slices.SortStableFunc(b.variants, func(a, b countedVariant) int { return b.count - a.count })
	for _, v := range b.variants {
		if text := v.String(); text != "" {
			f.counted(v.count, f.folded(text, 2)...)
		}
	}
	if b.unlisted > 0 {
		f.counted(b.unlisted, "with other messages, which --format json has")
	}
}

func ignoredMark(ignored bool) string {
	if ignored {
		return " (ignored)"
	}
	return ""
}
