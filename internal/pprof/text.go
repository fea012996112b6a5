package pprof

import (
	"fmt"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/crash/hang"
	"github.com/otel-gocrash/gocrash/parser"
)

// Text writes a dump from [Read] as pprof does at debug=1, with each group's state behind its addresses.
// The parser reads that as the same dump, but for the labels: only one that most of a group have is kept.
func Text(d *parser.Dump) string {
	var text strings.Builder
	text.WriteString(d.Message + "\n")
	rest := d.Count
	for _, g := range d.Groups {
		rest -= g.Count
		label, labelled := hang.CommonLabel(&g)
		writeGroup(&text, g, labelled, fmt.Sprintf("# labels: {%q:%q}\n", label.Key, label.Value))
		writeGroup(&text, g, g.Count-labelled, "")
	}
	if rest > 0 {
		fmt.Fprintf(&text, "%d @ 0x0\n\n", rest)
	}
	return text.String()
}

func writeGroup(text *strings.Builder, g parser.Group, count int, labels string) {
	if count == 0 {
		return
	}
	fmt.Fprintf(text, "%d @ 0x0 [%s]\n%s", count, g.State, labels)
	for _, f := range g.Frames {
		fmt.Fprintf(text, "#\t0x0\t%s+0x0\t%s:%d\n", oneLine.Replace(f.Function), oneLine.Replace(f.File), f.Line)
	}
	text.WriteString("\n")
}

var oneLine = strings.NewReplacer("\n", " ", "\r", " ")
