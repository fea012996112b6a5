// Package otlp writes a report as log records.
package otlp

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/english"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

// The most bytes that each value takes as a JSON string. With the keys they add up to less than
// 20 KiB, which leaves room for inherited attributes under Loki's limit.
const (
	maxMessageSize    = 4 << 10
	maxStacktraceSize = 8 << 10
	maxDiagnosisSize  = 1536
	maxNameSize       = 512
	maxReleaseSize    = 128
	maxStateSize      = 48
)

// maxStateEntries bounds the map of states, of which Loki counts each entry against its limit.
const maxStateEntries = 36

// PutSummary writes the attributes that sum a dump up, all but the stack trace.
func PutSummary(attrs pcommon.Map, r *crash.Report) {
	d := r.Dump
	attrs.PutStr(schema.Type, string(d.Kind))
	attrs.PutStr(schema.Cause, string(r.Cause))
	attrs.PutBool(schema.Fatal, d.Kind.Fatal())
	errorType := r.ErrorType
	if errorType == "" && d.Message == "" { // the conventions ask for one of the two
		errorType = string(d.Kind)
	}
	putBounded(attrs, schema.ExceptionType, errorType, maxNameSize)
	putBounded(attrs, schema.ExceptionMessage, d.Message, maxMessageSize)

	putBounded(attrs, schema.CodeFunction, r.Culprit.Function, maxNameSize)
	putBounded(attrs, schema.CodeFile, r.Culprit.File, maxNameSize)
	if r.Culprit.Line > 0 {
		attrs.PutInt(schema.CodeLine, int64(r.Culprit.Line))
	}
	if EscapedSize(r.SourceURL) <= maxNameSize { // a link that is cut leads elsewhere
		putBounded(attrs, schema.SourceURL, r.SourceURL, maxNameSize)
	}

	attrs.PutStr(schema.Fingerprint, r.Fingerprint)
	putBounded(attrs, schema.BugID, r.Bug.ID, maxNameSize)
	putBounded(attrs, schema.BugTitle, r.Bug.Title, maxNameSize)
	putBounded(attrs, schema.Release, r.Origin.Release, maxReleaseSize)
	putBounded(attrs, schema.TestCase, d.Test, maxNameSize)
	putTotals(attrs, r)
}

// PutUpdate makes lr the record of a dump that went on after its own record had left. It has no
// type, fingerprint or bug, because queries count dumps by those.
func PutUpdate(lr plog.LogRecord, r *crash.Report) {
	lr.SetEventName(schema.EventUpdate)
	lr.Body().SetStr("The dump went on, to " + english.Count(r.Dump.Count, "goroutine", "goroutines") + " in all.")
	putTotals(lr.Attributes(), r)
}

// PutContext makes lr the record of the lines before a death, which come oldest first.
// The body takes at most maxBody bytes, and the oldest lines give way.
func PutContext(lr plog.LogRecord, bugID string, lines []string, maxBody int) {
	lr.SetEventName(schema.EventContext)
	lr.Attributes().PutStr(schema.ContextBugID, bugID)
	body := strings.ToValidUTF8(strings.Join(lines, "\n"), "\uFFFD")
	if excess := len(body) - maxBody; excess > 0 {
		_, whole, _ := strings.Cut(body[excess-1:], "\n")
		body = cmp.Or(whole, strings.ToValidUTF8(body[excess:], ""))
	}
	lr.Body().SetStr(body)
}

// putTotals writes what can change as long as a dump goes on.
func putTotals(attrs pcommon.Map, r *crash.Report) {
	d := r.Dump
	attrs.PutInt(schema.GoroutineCount, int64(d.Count))
	if len(d.States) > 0 {
		putStates(attrs.PutEmptyMap(schema.GoroutineStates), d.States)
		attrs.PutInt(schema.GoroutineMaxWait, int64(d.MaxWait/time.Second))
	}
	if len(r.Findings) > 0 {
		findings := attrs.PutEmptySlice(schema.Findings)
		for _, f := range r.FindingKinds() {
			findings.AppendEmpty().SetStr(string(f))
		}
	}
	putBounded(attrs, schema.Diagnosis, r.Diagnosis, maxDiagnosisSize)
}

// putStates writes the commonest states first.
func putStates(out pcommon.Map, states map[string]int) {
	names := slices.SortedFunc(maps.Keys(states), func(a, b string) int {
		return cmp.Or(cmp.Compare(states[b], states[a]), cmp.Compare(a, b))
	})
	surplus := 0
	for _, name := range names {
		if out.Len() == maxStateEntries-1 || name == "" || name == schema.Unlisted || bounded(name, maxStateSize) != name {
			surplus += states[name]
			continue
		}
		out.PutInt(name, int64(states[name]))
	}
	if surplus > 0 {
		out.PutInt(schema.Unlisted, int64(surplus))
	}
}

// PutStacktrace writes the crashing stack in Go's layout, without the arguments and offsets, which
// the parser does not keep. It writes nothing for a dump without a stack.
func PutStacktrace(attrs pcommon.Map, r *crash.Report) {
	d := r.Dump
	w := stackWriter{room: maxStacktraceSize}
	for i, a := range d.Accesses {
		w.stack(accessHeader(a, i > 0), a.Stack, w.room/(len(d.Accesses)-i))
	}
	hasFirst := len(d.First.Frames) > 0
	if len(d.System.Frames) > 0 {
		share := w.room
		if hasFirst {
			share /= 4
		}
		w.stack("runtime stack:", d.System, share)
	}
	if hasFirst {
		w.stack(goroutineHeader(&d.First), d.First.Stack, w.room)
	}
	if w.text.Len() > 0 {
		attrs.PutStr(schema.ExceptionStacktrace, w.String())
	}
}

func goroutineHeader(g *parser.Group) string {
	if len(g.Goroutines) == 0 {
		return ""
	}
	member := g.Goroutines[0]
	header := "goroutine " + strconv.FormatUint(member.ID, 10) + " [" + g.State
	if member.Wait > 0 {
		header += ", " + wholeMinutes(member.Wait) + " minutes"
	}
	if member.Locked {
		header += ", locked to thread"
	}
	return header + "]:"
}

func accessHeader(a parser.Access, previous bool) string {
	verb := "Read"
	if a.Write {
		verb = "Write"
	}
	if previous {
		verb = "Previous " + strings.ToLower(verb)
	}
	by := "main goroutine"
	if a.Goroutine != 0 {
		by = "goroutine " + strconv.FormatUint(a.Goroutine, 10)
	}
	return verb + " at 0x" + strconv.FormatUint(a.Addr, 16) + " by " + by + ":"
}

// putBounded leaves an empty value out.
func putBounded(attrs pcommon.Map, key, value string, limit int) {
	if value != "" {
		attrs.PutStr(key, bounded(value, limit))
	}
}

const ellipsis = "…"

// bounded returns s as valid UTF-8 that takes at most limit bytes in JSON.
func bounded(s string, limit int) string {
	if len(s)*len(`\u0000`) <= limit && utf8.ValidString(s) {
		return s
	}
	if len(s) > limit+utf8.UTFMax {
		s = s[:limit+utf8.UTFMax] + ellipsis
	}
	s = strings.ToValidUTF8(s, "\uFFFD")
	size, cut := 0, 0
	for i, r := range s {
		if size <= limit-escapedRuneSize('…') {
			cut = i
		}
		size += escapedRuneSize(r)
		if size > limit {
			return s[:cut] + ellipsis
		}
	}
	return s
}

// escapedRuneSize is the most that a JSON encoder makes of r.
func escapedRuneSize(r rune) int {
	switch {
	case r == '\n', r == '\t', r == '"', r == '\\':
		return len(`\n`)
	case r < ' ', r == '<', r == '>', r == '&', r == 0x7f:
		return len(`\u0000`)
	case r < utf8.RuneSelf:
		return 1
	case r <= 0xffff:
		return len(`\u2028`)
	default:
		return len(`\ud83d\ude00`)
	}
}
