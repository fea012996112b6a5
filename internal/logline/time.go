package logline

import (
	"regexp"
	"slices"
	"strings"
	"time"
)

// A Time is a time as a log has it. The zero value is none.
type Time struct {
	text    string
	scale   scale
	at      time.Time
	precise bool
}

// A scale says how much of a time is known. Only times on one scale compare.
type scale uint8

const (
	zoned scale = iota + 1
	zoneless
	yearless
	dateless
	sinceBoot
)

// TimeOf returns the Time of an instant, or none for the zero one.
func TimeOf(at time.Time) Time {
	if at.IsZero() {
		return Time{}
	}
	return Time{text: at.Format(time.RFC3339), scale: zoned, at: at, precise: at.Nanosecond() != 0}
}

// IsZero reports whether t is none.
func (t Time) IsZero() bool { return t.scale == 0 }

// String gives the time to the second, or "" for none.
func (t Time) String() string { return t.text }

// Precise reports whether t has a fraction of a second.
func (t Time) Precise() bool { return t.precise }

// At returns the instant, if t has a year. A time without a zone is taken for UTC.
func (t Time) At() (time.Time, bool) { return t.at, t.scale == zoned || t.scale == zoneless }

// Before reports whether t is surely earlier.
func (t Time) Before(other Time) bool {
	gap, ok := t.Sub(other)
	return ok && gap < 0
}

// Sub returns t-other, if they compare. Two times that may have a new year or a midnight between them do not.
func (t Time) Sub(other Time) (time.Duration, bool) {
	const day = 24 * time.Hour
	gap := t.at.Sub(other.at)
	mayWrap := t.scale == yearless && gap.Abs() > 300*day || t.scale == dateless && gap.Abs() > day/2
	return gap, !t.IsZero() && t.scale == other.scale && !mayWrap
}

var (
	// clockTime has a weekday, a day, the time of day, its fraction and a zone. A month may be in any language.
	clockTime = regexp.MustCompile(`^(?:\pL{3} )??(\d{4}[-/]\d\d[-/]\d\d[T ]|\d{4} | ?\d*\pL[\pL.]{0,5} [ \d]?\d )?(\d\d:\d\d:\d\d)([.,]\d+)?(Z|[+-]\d\d:?\d\d)?`)
	// countedTime has the seconds since 1970 and their fraction, or the same since boot.
	countedTime = regexp.MustCompile(`^(?:(1\d{9})\.?(\d*)|\[ *(\d+)\.(\d+)\])`)

	layouts = [...]struct {
		day   string
		scale scale
	}{{"2006-01-02T", zoneless}, {"2006-01-02 ", zoneless}, {"2006/01/02 ", zoneless}, {"Jan _2 ", yearless}, {"0102 ", yearless}}
)

// cutTime reads the time that s begins with.
func cutTime(s string) (_ Time, rest string) {
	const maxTime = 48
	head := s[:min(len(s), maxTime)]
	if m := countedTime.FindStringSubmatch(head); m != nil {
		passed, _ := time.ParseDuration(m[1] + m[3] + "." + m[2] + m[4] + "s")
		t := TimeOf(time.Unix(0, 0).UTC().Add(passed))
		if m[3] != "" {
			t.text, t.scale = m[3]+"s after boot", sinceBoot
		}
		return t, s[len(m[0]):]
	}
	m := clockTime.FindStringSubmatch(head)
	if m == nil {
		return Time{}, s
	}
	day, clock, fraction, zone := m[1], m[2], m[3], m[4]
	t := Time{text: day + clock + zone, scale: dateless, precise: fraction != ""}
	t.at, _ = time.Parse(time.TimeOnly, clock+fraction)
	for _, layout := range layouts {
		if at, err := time.Parse(layout.day+"15:04:05Z0700", day+clock+fraction+strings.Replace(zone, ":", "", 1)); err == nil && layout.scale == zoneless {
			t.at, t.scale = at, zoned
		} else if at, err := time.Parse(layout.day+time.TimeOnly, day+clock+fraction); err == nil {
			t.at, t.scale = at, layout.scale
		}
	}
	return t, s[len(m[0]):]
}

// timeIn returns the time in a prefix or a logger's header. One that follows a plain word stands in a sentence.
func timeIn(header string) Time {
	for rest := header; rest != ""; {
		word, next := cutWord(rest)
		from := strings.IndexAny(word, "[(<") + 1 // as in logrus's "INFO[TIME]"
		if KlogHeaderLength(rest) > 0 {
			from = 1
		}
		if t, _ := cutTime(rest[from:]); !t.IsZero() || isPlainWord(word) && !isUpper(strings.TrimSuffix(word, ":")) {
			return t
		}
		rest = next
	}
	return Time{}
}

// timeShapes begin the words that are surely a date or a time of day.
var timeShapes = []string{"####-##-##", "####/##/##", "##:##:##", "##/##/##", "##-##|##:", "#:##AM", "#:##PM", "##:##AM", "##:##PM"}

func isTime(word string) bool {
	word = strings.TrimPrefix(word, "[")
	return word != "" && isDigit(word[0]) && slices.ContainsFunc(timeShapes, func(shape string) bool { return hasShape(word, shape) })
}

// MayBeTime reports whether a number in a prefix, given the text before it, can be a time or a part of one:
// a time of day, a date, a day, a year, seconds with a fraction or a unit, and seconds since 1970.
func MayBeTime(before, number string) bool {
	rest := strings.TrimLeft(number, digits)
	switch n := len(number) - len(rest); {
	case n == 0:
		return false
	case rest == "":
		before = strings.TrimRight(before, " ")
		last := before[strings.LastIndexAny(before, " \t[(<;|")+1:]
		return n >= 10 || n <= 2 && IsTimeWord(last) || n == 4 && strings.HasPrefix(number, "20") && strings.Count(last, ":") == 2
	case n == 2 && len(rest) >= len(".12.2025") && rest[0] == rest[3] && hasShape(rest[5:], "###"):
		return true // the day or the month comes first
	case rest[0] == '.':
		return strings.Count(rest, ".") == 1
	default:
		return rest[0] == ':' || n == 4 && (rest[0] == '-' || rest[0] == '/') || rest == "s" || rest == "ms"
	}
}

// IsTimeWord matches a month, a weekday, AM and PM.
func IsTimeWord(s string) bool {
	const words = " Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec Mon Tue Wed Thu Fri Sat Sun AM PM "
	if len(s) != 2 && len(s) != 3 {
		return false
	}
	i := strings.Index(words, s)
	return i > 0 && words[i-1] == ' ' && words[i+len(s)] == ' '
}
