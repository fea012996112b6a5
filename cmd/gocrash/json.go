package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/render/otlp"
	"github.com/otel-gocrash/gocrash/internal/schema"
)

// The keys that the processor's dump record does not have. The first two are the file_log receiver's.
const (
	keyFile    = "log.file.path"
	keyLine    = "log.file.record_number"
	keyProgram = "service.name"
	keyStacks  = "gocrash.stacks"
	keyStack   = "gocrash.stack.text"
	keyUpdate  = "gocrash.update"
	keyIgnored = "gocrash.ignored"
	keyGrowth  = "gocrash.growth"
	keyTime    = "gocrash.time"
	keyContext = "gocrash.context"
	keyWhy     = "gocrash.why"
)

const maxStackText = 64 << 10

// jsonFormat writes a line for each dump with the code that writes the processor's records,
// so that the two cannot disagree.
type jsonFormat struct {
	out       io.Writer
	maxStacks int
	explain   bool
}

func (f jsonFormat) show(c *incident) error {
	summary := plog.NewLogRecord()
	attrs := summary.Attributes()
	if c.Update {
		otlp.PutUpdate(summary, c.Report)
		attrs.PutBool(keyUpdate, true)
	} else {
		otlp.PutSummary(attrs, c.Report)
		otlp.PutStacktrace(attrs, c.Report)
	}
	attrs.PutStr(schema.End, string(c.End))
	attrs.PutStr(keyFile, c.seen().position.file)
	attrs.PutInt(keyLine, int64(c.Origin.Line))
	if c.Origin.Service != "" {
		attrs.PutStr(keyProgram, c.Origin.Service)
	}
	if !c.Origin.Time.IsZero() {
		attrs.PutStr(keyTime, c.Origin.Time.String())
	}
	if len(c.LastLines) > 0 {
		attrs.PutStr(keyContext, strings.Join(c.LastLines, "\n"))
	}
	if f.explain {
		attrs.PutStr(keyWhy, strings.Join(c.Why, " "))
	}
	if c.ignored {
		attrs.PutBool(keyIgnored, true)
	}
	if shown := c.stacks(f.maxStacks); len(shown) > 0 {
		stacks := attrs.PutEmptySlice(keyStacks)
		for _, s := range shown {
			lr := plog.NewLogRecord()
			otlp.PutStack(lr, s, maxStackText)
			lr.Attributes().PutStr(keyStack, lr.Body().Str())
			lr.Attributes().MoveTo(stacks.AppendEmpty().SetEmptyMap())
		}
	}
	if c.growth != nil {
		f.putGrowth(attrs.PutEmptyMap(keyGrowth), c.growth)
	}

	line, err := json.Marshal(attrs.AsRaw())
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(f.out, escapeControls(string(line)))
	return err
}

func (f jsonFormat) putGrowth(out pcommon.Map, g *growth) {
	out.PutStr("since", g.from.seen.position.String())
	groups := out.PutEmptySlice("groups")
	for _, grown := range g.groups[:min(len(g.groups), f.maxStacks)] {
		group := groups.AppendEmpty().SetEmptyMap()
		group.PutStr("function", grown.function)
		group.PutStr("creator", grown.creator)
		group.PutInt("from", int64(grown.from))
		group.PutInt("to", int64(grown.to))
	}
}

func (jsonFormat) count(*incident) {}

func (jsonFormat) finish(bool) error { return nil }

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
