// Package jsonl writes a line of JSON for each dump, and reads such lines back as a baseline.
package jsonl

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/render"
	"github.com/otel-gocrash/gocrash/internal/render/otlp"
	"github.com/otel-gocrash/gocrash/internal/schema"
)

// The keys that the processor's dump record does not have. The first two are the file_log receiver's.
const (
	KeyFile    = schema.FilePath
	KeyLine    = "log.file.record_number"
	KeyProgram = "service.name"
	KeyStacks  = "gocrash.stacks"
	KeyStack   = "gocrash.stack.text"
	KeyUpdate  = "gocrash.update"
	KeyIgnored = "gocrash.ignored"
	KeyNew     = "gocrash.new"
	KeyGrowth  = "gocrash.growth"
	KeyTime    = "gocrash.time"
	KeyContext = "gocrash.context"
	KeyWhy     = "gocrash.why"
)

// Format writes a line for each dump with the code that writes the processor's records,
// so that the two cannot disagree.
type Format struct{ render.Output }

// Show writes a dump's line.
func (f Format) Show(c *render.Incident) {
	summary := plog.NewLogRecord()
	attrs := summary.Attributes()
	if c.Update {
		otlp.PutUpdate(summary, c.Report)
		attrs.PutBool(KeyUpdate, true)
	} else {
		otlp.PutSummary(attrs, c.Report)
		otlp.PutStacktrace(attrs, c.Report)
	}
	attrs.PutStr(schema.End, string(c.End))
	attrs.PutStr(KeyFile, c.Origin.File)
	attrs.PutInt(KeyLine, int64(c.Origin.Line))
	if c.Origin.Service != "" {
		attrs.PutStr(KeyProgram, c.Origin.Service)
	}
	if !c.Origin.Time.IsZero() {
		attrs.PutStr(KeyTime, c.Origin.Time.String())
	}
	if len(c.LastLines) > 0 {
		attrs.PutStr(KeyContext, strings.Join(c.LastLines, "\n"))
	}
	if c.Explanation != "" {
		attrs.PutStr(KeyWhy, c.Explanation)
	}
	if c.Novelty != "" {
		attrs.PutBool(KeyNew, c.Novelty == render.New)
	}
	if c.Ignored {
		attrs.PutBool(KeyIgnored, true)
	}
	if shown := c.Groups(f.MaxStacks); len(shown) > 0 {
		stacks := attrs.PutEmptySlice(KeyStacks)
		for _, s := range shown {
			lr := plog.NewLogRecord()
			otlp.PutStack(lr, s.Stack, otlp.DefaultMaxBody)
			lr.Attributes().PutStr(KeyStack, lr.Body().Str())
			lr.Attributes().MoveTo(stacks.AppendEmpty().SetEmptyMap())
		}
	}
	if c.Growth != nil {
		f.putGrowth(attrs.PutEmptyMap(KeyGrowth), c.Growth)
	}

	line, _ := json.Marshal(attrs.AsRaw()) // strings, integers and booleans cannot fail
	fmt.Fprintln(f.Out, escapeControls(string(line)))
}

func (f Format) putGrowth(out pcommon.Map, g *render.Growth) {
	out.PutStr("since", g.From.Seen.Position())
	groups := out.PutEmptySlice("groups")
	for _, grown := range g.Groups[:min(len(g.Groups), f.MaxStacks)] {
		group := groups.AppendEmpty().SetEmptyMap()
		group.PutStr("function", grown.Function)
		group.PutStr("creator", grown.Creator)
		group.PutInt("from", int64(grown.From))
		group.PutInt("to", int64(grown.To))
	}
}

// escapeControls escapes the characters that JSON allows in a string and a terminal obeys.
func escapeControls(line string) string {
	var b strings.Builder
	for _, r := range line {
		if unicode.IsControl(r) || r > unicode.MaxASCII && unicode.Is(unicode.Bidi_Control, r) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
