package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/record"
)

// The keys that the processor's dump record does not have. The first two are the file_log receiver's.
const (
	keyFile   = "log.file.path"
	keyLine   = "log.file.record_number"
	keyStacks = "gocrash.stacks"
	keyStack  = "gocrash.stack.text"
)

const maxStackText = 64 << 10

// jsonFormat writes a line for each dump with the code that writes the processor's records,
// so that the two cannot disagree.
type jsonFormat struct{ out io.Writer }

func (f jsonFormat) add(c *crash) error {
	attrs := pcommon.NewMap()
	record.PutSummary(attrs, c.Dump, c.Report)
	record.PutStacktrace(attrs, c.Dump)
	attrs.PutStr(record.End, string(c.End))
	attrs.PutStr(keyFile, c.file)
	attrs.PutInt(keyLine, int64(c.Line))
	if len(c.Stacks) > 0 {
		stacks := attrs.PutEmptySlice(keyStacks)
		for _, s := range c.Stacks {
			lr := plog.NewLogRecord()
			record.PutStack(lr, s, maxStackText)
			lr.Attributes().PutStr(keyStack, lr.Body().Str())
			lr.Attributes().MoveTo(stacks.AppendEmpty().SetEmptyMap())
		}
	}

	line, err := json.Marshal(attrs.AsRaw())
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(f.out, escapeControls(string(line)))
	return err
}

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
