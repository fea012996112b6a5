package text

import (
	"fmt"
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/crash/hang"
	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/internal/english"
	"github.com/otel-gocrash/gocrash/internal/render"
	"github.com/otel-gocrash/gocrash/parser"
)

// These keep a hang on about one screen.
const (
	shownChains = 3
	shownExits  = 3
	shownNodes  = 4
)

// The rail to the left of a chain is an arrow from the last wait up to the first goroutine.
const (
	railHead = "┌> "
	railLine = "│  "
	railTail = "└─ "
	railNone = "   "
)

// chains draws who waits for whom, from the root outwards.
func (f *Format) chains(shapes []hang.Finding) {
	for _, shape := range shapes[:min(len(shapes), shownChains)] {
		f.labelled("Chain", plain, slices.Concat(f.exits(shape.Exits), f.chain(shape))...)
	}
}

// chain draws a cycle's members, or else a root and a line of its waiters, each waiting for the one above it.
func (f *Format) chain(shape hang.Finding) []string {
	nodes := slices.Clone(shape.Roots)
	isCycle := slices.ContainsFunc(shape.Edges, func(e hang.Edge) bool { return e.From == nodes[0] })
	for _, e := range shape.Edges {
		if !isCycle && e.To == nodes[len(nodes)-1] && len(nodes) < shownNodes && !slices.Contains(nodes, e.From) {
			nodes = append(nodes, e.From)
		}
	}
	var lines []string
	tail := 0
	for _, n := range nodes {
		lines = append(lines, f.who(n))
		if i := slices.IndexFunc(shape.Edges, func(e hang.Edge) bool { return e.To == n }); i >= 0 {
			lines = append(lines, f.holds(shape.Edges[i])...)
		}
		tail = len(lines)
		lines = append(lines, f.step(n.Doing, n.At)...)
	}
	if !isCycle && len(nodes) != 2 {
		return lines
	}
	for i, line := range lines {
		rail := railLine
		switch {
		case i == 0:
			rail = railHead
		case i == tail:
			rail = railTail
		case i > tail:
			rail = railNone
		}
		lines[i] = f.paint(cyan, rail) + line
	}
	return lines
}

func (f *Format) exits(exits []hang.Exit) []string {
	var lines []string
	for _, exit := range exits[:min(len(exits), shownExits)] {
		lines = append(lines, f.paint(bold, "a path that leaves it locked"))
		lines = append(lines, f.step("locks it", exit.TakenAt)...)
		if exit.LeftAt.File != "" {
			lines = append(lines, f.step("leaves", exit.LeftAt)...)
		} else {
			lines = append(lines, "  a panic would skip the unlock")
		}
	}
	return lines
}

func (f *Format) who(n *hang.Node) string {
	who := english.Count(n.Count, "goroutine", "goroutines")
	switch {
	case n.Goroutine == 0:
	case n.Count == 1:
		who = fmt.Sprint("goroutine ", n.Goroutine)
	default:
		who = fmt.Sprintf("goroutine %d, and %d more", n.Goroutine, n.Count-1)
	}
	return f.paint(bold, who)
}

// holds says why others wait for an edge's end.
func (f *Format) holds(e hang.Edge) []string {
	probably := ""
	if e.Inferred {
		probably = "probably "
	}
	switch {
	case e.HoldsIn == parser.Frame{}:
		return f.step("is "+probably+"needed for "+e.For+": "+e.Evidence, parser.Frame{})
	case e.TakenAt.File == "":
		return f.step(probably+"holds "+e.For, e.HoldsIn)
	default:
		return f.step(probably+"holds "+e.For+", taken", e.TakenAt)
	}
}

// step says what happens at a frame, and gives the frame's line of source.
func (f *Format) step(what string, at parser.Frame) (lines []string) {
	const indent = "  "
	room := f.room() - len(railNone+indent)
	parts := []string{what}
	if at != (parser.Frame{}) {
		parts = append(parts, "in "+symbol.Located(at))
	}
	if whole := strings.Join(parts, " "); len(whole) <= room {
		parts = []string{whole}
	}
	for i, part := range parts {
		hanging := strings.Repeat(indent, i)
		for _, line := range wrap(render.Visible(part), room-len(hanging)) {
			lines = append(lines, indent+hanging+line)
		}
	}
	for _, line := range f.SourceLines(at, 0) {
		code := render.Shorten(render.Visible(fmt.Sprintf("%5d │ %s", at.Line, strings.TrimSpace(line.Text))), room)
		lines = append(lines, indent+f.paint(faint, code))
	}
	return lines
}
