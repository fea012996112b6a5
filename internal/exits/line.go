package exits

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/otel-gocrash/gocrash/internal/grammar"
	"github.com/otel-gocrash/gocrash/internal/unwrap"
)

// An entry is a line without what a platform put around it.
type entry struct {
	text    string
	program string // "" where the line names none
	pid     int
	clock   time.Time // the time of day in a syslog header; zero without one
}

// relayHeader matches what kubectl, docker compose and a container runtime put before a line.
var relayHeader = regexp.MustCompile(`^(?:\[pod/\S+\] |[\w.-]+ +\| )?(?:\d{4}-\d\d-\d\dT\S+ (?:std(?:out|err) [FP] ?)?)?`)

// syslogHeaders each give a time of day, a host, a program and a pid.
var syslogHeaders = []*regexp.Regexp{
	// Jan  2 10:00:00 host shop:            2026-01-02T10:00:00+01:00 host shop[123]:
	regexp.MustCompile(`^(?:<\d+>)?(?:\pL{3} [ \d]?\d |(?:\pL{3} )?\d{4}-\d\d-\d\d[T ])(\d\d:\d\d:\d\d)\S*(?: [A-Z]{3,4})? (\S*[^\s:]) ([\w.@/()-]+)(?:\[(\d+)\])?: ?`),
	// <11>1 2026-01-02T10:00:00Z host shop 123 - -
	regexp.MustCompile(`^<\d+>1 \S+T(\d\d:\d\d:\d\d)\S* (\S+) (\S+) (\S+) \S+ (?:-|(?:\[.*?\])+) ?`),
	// With any other time, or with no host, the tag must be beyond doubt.
	regexp.MustCompile(`^` + anyTime + `(?: (\S+)){0,2}? ([\w.@-]+)\[(\d+)\]: ?`),
	regexp.MustCompile(`^` + anyTime + `(?: (\S+)){0,2}? (kernel)(): ?`),
}

// anyTime matches a date in any language, and seconds since boot or since 1970.
const anyTime = `(?:[\pL\d .]{0,16} (\d\d:\d\d:\d\d)\S*|\[ *\d+\.\d+\]|\d{10}\.\d+)`

var colour = regexp.MustCompile("\x1b\\[[0-9;]*m")

func entryOf(line string) entry {
	e := entry{text: line[len(relayHeader.FindString(line)):]}
	if strings.HasPrefix(line, "{") {
		e.readEnvelope(unwrap.Fields(line))
	}
	for _, header := range syslogHeaders {
		// A logger's "TIME ERROR db: refused" has a syslog header's shape.
		if m := header.FindStringSubmatch(line); m != nil && grammar.LevelOf(strings.Trim(m[2], "[]")) == grammar.LevelNone {
			e.text, e.program = line[len(m[0]):], m[3]
			e.clock, _ = time.Parse(time.TimeOnly, m[1])
			e.pid, _ = strconv.Atoi(m[4])
			break
		}
	}
	e.text = strings.TrimRight(colour.ReplaceAllString(e.text, ""), " \r\n")
	return e
}

// readEnvelope reads a line of Docker's json-file driver or of journalctl -o json.
func (e *entry) readEnvelope(fields []unwrap.Field) {
	if text, ok := field(fields, "log"); ok && has(fields, "stream") {
		e.text = text
	} else if text, ok := field(fields, "MESSAGE"); ok && has(fields, "__CURSOR") {
		pid, _ := field(fields, "_PID")
		e.text = text
		e.program, _ = field(fields, "SYSLOG_IDENTIFIER")
		e.pid, _ = strconv.Atoi(pid)
	}
}

// field returns the value of the first of keys that a record has.
func field(fields []unwrap.Field, keys ...string) (string, bool) {
	for _, key := range keys {
		for _, f := range fields {
			if f.Key == key {
				return f.Value, true
			}
		}
	}
	return "", false
}

func has(fields []unwrap.Field, key string) bool {
	_, ok := field(fields, key)
	return ok
}

// within reports whether two times of day are at most d apart. An unknown time is near any other.
func within(a, b time.Time, d time.Duration) bool {
	gap := a.Sub(b).Abs()
	return a.IsZero() || b.IsZero() || min(gap, 24*time.Hour-gap) <= d
}
