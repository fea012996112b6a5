package text

import (
	"fmt"

	"github.com/otel-gocrash/gocrash/internal/english"
	"github.com/otel-gocrash/gocrash/internal/render"
)

func (f *Format) bugList(run *render.Run) {
	f.line("")
	f.line(f.paint(bold, run.Summary()))
	for _, b := range run.Bugs() {
		f.line("")
		f.field(english.Count(b.Count, "time", "times"), bold, b.Title)
		if b.Count > 1 { // a single dump stands above in full
			f.variants(b)
		}
		f.field("Bug", plain, b.WithMarks(b.ID+", "+render.Join(b.Kinds)))
		if b.Count == 1 {
			f.sighting("Seen", b.First)
		} else {
			f.sighting("First seen", b.First)
			f.sighting("Last seen", b.Last)
		}
	}
}

func (f *Format) variants(b *render.Bug) {
	for _, v := range b.Variants {
		if text := v.String(); text != "" {
			f.counted(v.Count, f.folded(text, 2)...)
		}
	}
	if b.Unlisted > 0 {
		f.counted(b.Unlisted, "with other messages, which --format json has")
	}
}

func (f *Format) growths(run *render.Run) {
	for _, g := range run.Services.Growths() {
		f.line("")
		f.line(f.paint(bold, g.Title()))
		f.sighting("From", g.From.Seen)
		f.sighting("To", g.To.Seen)
		f.growth("Goroutines", g)
	}
}

func (f *Format) growth(label string, g *render.Growth) {
	text := fmt.Sprintf("%d to %d", g.From.Total, g.To.Total)
	shown := g.Groups[:min(len(g.Groups), f.MaxStacks)]
	switch {
	case len(g.Groups) == 0:
		text += "; no group grew"
	case len(shown) < len(g.Groups):
		text += fmt.Sprintf("; the %d that grew most of %s", len(shown), english.Count(len(g.Groups), "group", "groups"))
	}
	f.field(label, plain, text)
	for _, group := range shown {
		f.beside(fmt.Sprintf("+%d", group.Rise()), f.fitted(group.Name()))
		f.labelled("", faint, f.fitted(group.Details()))
	}
}
