package pprof

import (
	"fmt"
	"strings"

	"github.com/otel-gocrash/gocrash/parser"
)

// Text writes a dump from [Read] as pprof does at debug=1, with each group's state behind its addresses.
// The parser reads that as the same dump.
func Text(d *parser.Dump) string {
	var text strings.Builder
	text.WriteString(d.Message + "\n")
	rest := d.Count
	for _, g := range d.Groups {
		rest -= g.Count
		fmt.Fprintf(&text, "%d @ 0x0 [%s]\n", g.Count, g.State)
		for _, f := range g.Frames {
			fmt.Fprintf(&text, "#\t0x0\t%s+0x0\t%s:%d\n", oneLine.Replace(f.Function), oneLine.Replace(f.File), f.Line)
		}
		text.WriteString("\n")
	}
	if rest > 0 {
		fmt.Fprintf(&text, "%d @ 0x0\n\n", rest)
	}
	return text.String()
}

var oneLine = strings.NewReplacer("\n", " ", "\r", " ")
