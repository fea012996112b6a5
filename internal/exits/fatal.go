package exits

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/grammar"
	"github.com/otel-gocrash/gocrash/internal/unwrap"
	"github.com/otel-gocrash/gocrash/parser"
)

// A fatalRecord is a Go logger's record at level fatal.
type fatalRecord struct {
	message string
	caller  parser.Frame // zero if the record names none
}

// readFatal reads a record at level fatal, if its caller or its form shows that a Go logger wrote it.
// Those end the process, which a logger of another language need not do.
func readFatal(text string) (fatalRecord, bool) {
	fields := unwrap.Fields(text)
	if m := consoleFatal.FindStringSubmatch(text); m != nil {
		message := strings.TrimSpace(consoleFields.ReplaceAllString(" "+m[2], ""))
		return fatalRecord{withError(message, fields), position(m[1])}, true
	}
	if m := plainFatal.FindStringSubmatch(text); m != nil && m[1]+m[3] != "" {
		return fatalRecord{m[4], position(m[2])}, true
	}
	said := unwrap.Said(text)
	if said.Level != grammar.LevelFatal {
		return fatalRecord{}, false
	}
	r := fatalRecord{said.Text, callerOf(text, said.Text, fields)}
	if message, _, hasFields := strings.Cut(r.message, "\t{"); hasFields { // zap's console
		r.message = withError(message, fields)
	}
	return r, r.caller.File != "" || hasGoForm(text, fields)
}

// consoleFatal matches the level marks that only Go's loggers have, a caller, and the message.
//
//	FATA[0003] message            logrus
//	3:04PM FTL main.go:9 > …      zerolog
//	2026/01/02 10:00:00 FATA …    charmbracelet/log
var consoleFatal = regexp.MustCompile(`^(?:[\d<][\w:/.+<>-]* ){0,2}(?:FATA(?:\[[^\]]*\] ?| )|FTL )(?:<?(\S+\.go:\d+)>? (?:> |\S+\(\) )?)?(.*)`)

// plainFatal matches the standard logger's caller, and a level before or after it that the program added.
var plainFatal = regexp.MustCompile(`^(\[?FATAL\]?:? )?(?:[\d/:.]+ ){0,2}(\S+\.go:\d+): (\[?FATAL\]?:? )?(.*)`)

var consoleFields = regexp.MustCompile(`\s+[\w.-]+=.*`)

// withError spells a console's message as that of the same record in JSON is.
func withError(message string, fields []unwrap.Field) string {
	if reason, _ := field(fields, "error", "err"); reason != "" {
		return strings.TrimPrefix(message+": "+reason, ": ")
	}
	return message
}

var goPosition = regexp.MustCompile(`([^\s"\[<(]+\.go)(?::(\d+)|$)`)

func position(text string) parser.Frame {
	m := goPosition.FindStringSubmatch(text)
	if m == nil {
		return parser.Frame{}
	}
	line, _ := strconv.Atoi(m[2])
	return parser.Frame{File: m[1], Line: line}
}

// callerOf looks in a record's fields, or else before its message: the message itself may be about a Go file.
func callerOf(text, message string, fields []unwrap.Field) parser.Frame {
	where, ok := field(fields, "caller", "C", "@caller", "source.file", "source", "file", "log.origin.file.name", "code.file.path")
	if !ok {
		start, _, _ := strings.Cut(message, ": ")
		if before, _, found := strings.Cut(text, start); found && !strings.ContainsAny(before, "{=") {
			where = before
		}
	}
	caller := position(where)
	if line, ok := field(fields, "source.line", "log.origin.file.line", "code.line.number"); ok {
		caller.Line, _ = strconv.Atoi(line)
	}
	if caller.Line == 0 { // a field about any file
		return parser.Frame{}
	}
	caller.Function, _ = field(fields, "func", "function", "source.function", "code.function.name")
	return caller
}

// hasGoForm knows Go's loggers by the order of their keys.
func hasGoForm(text string, fields []unwrap.Field) bool {
	var keys []string
	for _, f := range fields {
		key, _, _ := strings.Cut(f.Key, ".")
		keys = append(keys, key)
	}
	startsWith := func(first ...string) bool { return len(keys) >= len(first) && slices.Equal(keys[:len(first)], first) }
	if !strings.HasPrefix(text, "{") {
		return strings.HasPrefix(text, "time=") && startsWith("time", "level", "msg") || strings.HasPrefix(text, "level=fatal msg=") // logrus, slog
	}
	if !strings.Contains(strings.ReplaceAll(text, " ", ""), `"level":"fatal"`) {
		return false
	}
	isZap := startsWith("level", "ts") && has(fields, "msg")
	isLogrus := slices.IsSorted(keys) && has(fields, "msg") && has(fields, "time")
	// zerolog writes the message last, unless it is empty.
	last := keys[len(keys)-1]
	isZerolog := startsWith("level") && has(fields, "time") && (last == "message" || last == "time" && has(fields, "error") && !has(fields, "message"))
	return isZap || isLogrus || isZerolog
}
