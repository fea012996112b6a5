package identity

import (
	"regexp"
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/english"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

// This file names an abort in C code that no goroutine is to blame for.

// sentToOwnThread is Linux's SI_TKILL, the code of a signal from abort(). A watchdog's has another.
const sentToOwnThread = -6

func (c *Facts) isAbortInC() bool {
	return c.Cause == schema.Sigabrt && len(c.Failed.Frames) == 0 && (abortReason(c.Dump) != "" || c.Dump.Signal.Code == sentToOwnThread)
}

// abortReason returns what C printed before the signal, or "".
func abortReason(d *parser.Dump) string {
	reason := firstLine(messageOf(d))
	if strings.HasPrefix(reason, "SIGABRT") {
		return ""
	}
	return reason
}

var (
	// abortCalls match the functions of the C library between a failure and its signal.
	abortCalls = regexp.MustCompile(`^(?:_.*|raise|gsignal|abort|pthread_kill|malloc_printerr|std::terminate.*|non-Go function|)$`)
	// These parts of an assertion change with the build.
	programName = regexp.MustCompile(`^[^\s:]+: (\S+:\d+: )`)
	directories = regexp.MustCompile(`[\w.@+/-]*/(\w+\.[ch])`)
	lineNumber  = regexp.MustCompile(`(\.[ch]\w*):\d+`)

	identifiers = regexp.MustCompile(`\b[A-Za-z_]\w*`)
)

func (c *Facts) abortParts() bugParts {
	parts := bugParts{fault: named(string(schema.Sigabrt)), places: []parser.Frame{{Function: "C", C: true}}}
	reason, frames := abortReason(c.Dump), c.Dump.System.Frames
	at := slices.IndexFunc(frames, func(f parser.Frame) bool { return f.C && !abortCalls.MatchString(f.Function) })
	if strings.Contains(strings.ToLower(reason), "assert") {
		// An assertion's text is code, so all its names count, and they say where it is.
		reason = lineNumber.ReplaceAllString(directories.ReplaceAllString(programName.ReplaceAllString(reason, "$1"), "$1"), "$1")
		parts.message = label{strings.Join(identifiers.FindAllString(reason, maxWords), " "), english.Clip(strings.TrimSuffix(reason, "."))}
		return parts
	}
	parts.message = wordsOf(reason)
	if at >= 0 {
		parts.places[0] = frames[at]
	}
	return parts
}
