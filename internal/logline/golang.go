package logline

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/ascii"
)

// This file tells Go's loggers from others. At level fatal they end the process, which others need not do.

// A Caller is the place in a Go file that wrote a record.
type Caller struct {
	Function, File string
	Line           int
}

var (
	// consoleFatal matches the level marks that only Go's loggers have, a caller, and the message.
	//
	//	FATA[0003] message            logrus
	//	3:04PM FTL main.go:9 > …      zerolog
	//	2026/01/02 10:00:00 FATA …    charmbracelet/log
	consoleFatal = regexp.MustCompile(`^(?:[\d<][\w:/.+<>-]* ){0,2}(?:FATA(?:\[[^\]]*\] ?| )|FTL )(?:<?(\S+\.go:\d+)>? (?:> |\S+\(\) )?)?(.*)`)
	// plainFatal matches the standard logger's caller, and a level before or after it that the program added.
	plainFatal = regexp.MustCompile(`^(\[?FATAL\]?:? )?(?:[\d/:.]+ ){0,2}(\S+\.go:\d+): (\[?FATAL\]?:? )?(.*)`)
)

// readFatal spells the message of a console's fatal record as that of the same record in JSON is.
func (l *Line) readFatal(text string, said Said) {
	withError := func(message string) string {
		_, fields := FindRecord(text)
		if reason := fields.Get("error", "err"); reason != "" {
			return strings.TrimPrefix(message+": "+reason, ": ")
		}
		return message
	}
	if l.Level != LevelFatal && !strings.Contains(text, "FATA") && !strings.Contains(text, "FTL") {
		return
	}
	if m := consoleFatal.FindStringSubmatch(text); m != nil {
		message := m[2]
		if pairs := logfmtStart(message); pairs >= 0 {
			message = message[:pairs]
		}
		l.Level, l.Logged, l.ByGo, l.Message, l.Caller = LevelFatal, true, true, withError(strings.TrimSpace(message)), position(m[1])
	} else if m := plainFatal.FindStringSubmatch(text); m != nil && m[1]+m[3] != "" {
		l.Level, l.Logged, l.ByGo, l.Message, l.Caller = LevelFatal, true, true, m[4], position(m[2])
	} else if l.Level == LevelFatal && l.ByGo {
		message, _, hasFields := strings.Cut(said.Text, "\t{") // zap's console
		l.Message = message
		if hasFields {
			l.Message = withError(message)
		}
	}
}

var goPosition = regexp.MustCompile(`([^\s"\[<(]+\.go)(?::(\d+)|$)`)

func position(text string) Caller {
	if !strings.Contains(text, ".go") { // spares most lines the regular expression
		return Caller{}
	}
	m := goPosition.FindStringSubmatch(text)
	if m == nil {
		return Caller{}
	}
	line, _ := strconv.Atoi(m[2])
	return Caller{File: m[1], Line: line}
}

// caller looks in a record's fields, or else in its header: the message itself may be about a Go file.
func (r Fields) caller(header string) Caller {
	c := position(cmp.Or(r.Get("code.file.path", "code.filepath", "caller", "C", "@caller", "source.file", "source", "file", "log.origin.file.name"), header))
	if line := r.Get("code.line.number", "code.lineno", "source.line", "log.origin.file.line"); line != "" {
		c.Line, _ = strconv.Atoi(line)
	}
	if c.File == "" || c.Line == 0 { // a field about any file
		return Caller{}
	}
	c.Function = r.Get("code.function.name", "func", "function", "source.function")
	return c
}

// keyOrder has a record's outermost keys.
type keyOrder []string

func (k keyOrder) has(key string) bool { return slices.Contains(k, key) }

func (k keyOrder) startsWith(first ...string) bool {
	return len(k) >= len(first) && slices.Equal(k[:len(first)], first)
}

// hasGoForm knows Go's loggers by the order of their keys.
func hasGoForm(text string, fields Fields) bool {
	keys := make(keyOrder, 0, 16)
	for _, f := range fields {
		key, _, _ := strings.Cut(f.Key, ".")
		keys = append(keys, key)
	}
	level := fields.Get("level")
	inSmallLetters := ascii.All(level, ascii.IsLower)
	if strings.HasPrefix(text, "{") {
		return inSmallLetters && keys.isGosJSON(fields.Get("time"))
	}
	// logrus, slog
	return strings.HasPrefix(text, "time=") && keys.startsWith("time", "level", "msg") || strings.HasPrefix(text, "level="+level+" msg=") && inSmallLetters
}

func (k keyOrder) isGosJSON(stamp string) bool {
	isZap := k.startsWith("level", "ts") && k.has("msg")
	isCharm := k.startsWith("time", "level") && k.has("msg") && ascii.HasShape(stamp, "####/")
	// logrus sorts its keys. So does the collector with a record that it has parsed, but pino's time is a number.
	isLogrus := slices.IsSorted(k) && (k.has("msg") || k.has("message")) && k.has("time") && !isMadeOf(stamp, ascii.IsDigit, ".")
	// zerolog writes the message last, unless it is empty.
	last := k[len(k)-1]
	isZerolog := k.startsWith("level") && k.has("time") && (last == "message" || last == "time" && k.has("error") && !k.has("message"))
	return isZap || isCharm || isLogrus || isZerolog
}
