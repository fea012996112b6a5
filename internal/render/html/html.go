// Package html writes one page that needs no other file and makes no request. All of it is drawn here:
// the script only chooses what is shown.
package html

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/english"
	"github.com/otel-gocrash/gocrash/internal/render"
	"github.com/otel-gocrash/gocrash/internal/render/markdown"
	"github.com/otel-gocrash/gocrash/parser"
)

var (
	//go:embed page.html
	layout string
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

// Format writes the page at the end of the run, which must keep its bugs' examples.
type Format struct {
	render.Output
	timeline timeline
}

// Count notes when a dump was logged.
func (f *Format) Count(c *render.Incident) { f.timeline.add(c) }

// A page is what the template draws.
type page struct {
	*render.Run
	Title    string
	Policy   string
	Style    template.CSS
	Script   template.JS
	Sections []*section
	Growths  []growth
	Timeline chart
}

// A section is one bug, shown by its example.
type section struct {
	*render.Bug
	Bars       []bar
	Culprit    *frame
	Graphs     []graph
	Traces     []trace
	Goroutines *goroutines
	Markdown   string
}

// Finish writes the page.
func (f *Format) Finish(run *render.Run) error {
	p := page{
		Run: run, Title: run.Summary(), Style: template.CSS(style), Script: template.JS(script), Timeline: f.timeline.chart(),
		Policy: fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; img-src data:; base-uri 'none'; form-action 'none'", hash(style), hash(script)),
	}
	grown := map[string][]*render.Growth{}
	for _, g := range run.Services.Growths() {
		grown[g.To.BugID] = append(grown[g.To.BugID], g)
		p.Growths = append(p.Growths, newGrowth(g, f.MaxStacks, nil))
	}
	for _, b := range run.Bugs() {
		s := f.section(b, grown[b.ID])
		s.Bars, p.Sections = p.Timeline.bars[b.ID], append(p.Sections, s)
	}
	switch {
	case run.Dumps == 1:
		p.Title = p.Sections[0].Title
	case run.Dumps == 0 && run.AnyRead:
		p.Title = render.NothingFound
	case run.Dumps == 0:
		p.Title = "There is nothing to show."
	}

	t, err := template.New("page").Funcs(template.FuncMap{"text": render.VisibleLines, "count": english.Count}).Parse(layout)
	if err != nil {
		return err
	}
	return t.Execute(f.Out, p)
}

func (f *Format) section(b *render.Bug, grown []*render.Growth) *section {
	c := b.Example
	s := &section{Bug: b, Markdown: markdown.Section(b, f.Output)}
	f.TurnTo(c)
	all := frames{c, f.Output, map[parser.Frame]*frame{{}: nil}}
	s.Culprit, s.Goroutines = all.of(c.Culprit), goroutinesOf(c, grown, all)
	for _, chain := range c.Chains() {
		s.Graphs = append(s.Graphs, graphOf(chain, all))
	}
	if len(c.Frames) > 0 || s.Goroutines == nil {
		for _, t := range c.Traces() {
			s.Traces = append(s.Traces, all.trace(t, true))
		}
	}
	return s
}

// hash names an inline style or script in a policy. A browser reads a line's end as a line feed.
func hash(text string) string {
	sum := sha256.Sum256([]byte(strings.ReplaceAll(text, "\r\n", "\n")))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
