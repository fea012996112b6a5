package otlp

import (
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/crash/hang"
	"github.com/otel-gocrash/gocrash/internal/english"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

// PutStack makes lr the record of one group of goroutines, with a body of at most maxBody bytes.
func PutStack(lr plog.LogRecord, s hang.Stack, maxBody int) {
	lr.SetEventName(schema.EventStack)

	w := stackWriter{room: maxBody}
	w.stack(groupHeader(&s.Group)+":", s.Stack, maxBody)
	lr.Body().SetStr(w.String())

	attrs := lr.Attributes()
	attrs.PutInt(schema.StackCount, int64(s.Count))
	putBounded(attrs, schema.StackState, s.State, maxStateSize)
	if s.State != "" {
		attrs.PutInt(schema.StackMinWait, int64(s.MinWait/time.Second))
		attrs.PutInt(schema.StackMaxWait, int64(s.MaxWait/time.Second))
	}
	putBounded(attrs, schema.StackFunction, s.Top.Function, maxNameSize)
	putBounded(attrs, schema.StackCreator, s.Creator.Function, maxNameSize)
	putBounded(attrs, schema.StackHolds, s.Holds, maxNameSize)
	putBounded(attrs, schema.StackAwaits, s.Awaits, maxNameSize)
	if s.Leaked {
		attrs.PutBool(schema.StackLeaked, true)
	}
}

// groupHeader describes a group: "349 goroutines [select, 2 to 415 minutes]".
func groupHeader(g *parser.Group) string {
	header := english.Count(g.Count, "goroutine", "goroutines")
	var details []string
	if g.State != "" {
		details = append(details, g.State)
	}
	if g.Leaked {
		details = append(details, "leaked")
	}
	switch {
	case g.MinWait != g.MaxWait:
		details = append(details, wholeMinutes(g.MinWait)+" to "+wholeMinutes(g.MaxWait)+" minutes")
	case g.MaxWait > 0:
		details = append(details, wholeMinutes(g.MaxWait)+" minutes")
	}
	if len(details) == 0 {
		return header
	}
	return header + " [" + strings.Join(details, ", ") + "]"
}

func wholeMinutes(d time.Duration) string {
	return strconv.FormatInt(int64(d/time.Minute), 10)
}

const elidedLine = "...additional frames elided...\n"

// A stackWriter lays stacks out as Go does, in whole frames, within a size counted as in JSON.
type stackWriter struct {
	text strings.Builder
	room int
}

func (w *stackWriter) String() string {
	return strings.TrimSuffix(w.text.String(), "\n")
}

// stack writes as much of s as fits in share bytes.
func (w *stackWriter) stack(header string, s parser.Stack, share int) {
	floor := w.room - share
	if header != "" {
		header = bounded(header, maxNameSize) + "\n"
	}
	if w.text.Len() > 0 {
		header = "\n" + header
	}
	if !w.write(header, floor) {
		return
	}

	creator := ""
	if s.Creator.Function != "" {
		creator = frameText("created by ", s.Creator, "")
	}
	reserved := EscapedSize(elidedLine) + EscapedSize(creator)
	elided := s.Elided
	for _, f := range s.Frames {
		arguments := "(...)"
		if f.C {
			arguments = ""
		}
		if !w.write(frameText("", f, arguments), floor+reserved) {
			elided = true
			break
		}
	}
	if elided {
		w.write(elidedLine, floor)
	}
	w.write(creator, floor)
}

// write adds text if that leaves at least floor bytes of room.
func (w *stackWriter) write(text string, floor int) bool {
	size := EscapedSize(text)
	if w.room-size < floor {
		return false
	}
	w.room -= size
	w.text.WriteString(text)
	return true
}

func frameText(before string, f parser.Frame, after string) string {
	function, position := "", ""
	if f.Function != "" {
		function = before + bounded(f.Function, maxNameSize) + after + "\n"
	}
	if f.File != "" {
		position = "\t" + bounded(f.File, maxNameSize) + ":" + strconv.Itoa(f.Line) + "\n"
	}
	return function + position
}

// EscapedSize returns the most bytes that s takes in a JSON string.
func EscapedSize(s string) int {
	size := 0
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			for _, r := range s[i:] {
				size += escapedRuneSize(r)
			}
			break
		}
		size += int(escapedASCII[s[i]])
	}
	return size
}

var escapedASCII = func() (sizes [utf8.RuneSelf]uint8) {
	for c := range sizes {
		sizes[c] = uint8(escapedRuneSize(rune(c)))
	}
	return sizes
}()
