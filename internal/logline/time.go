package logline

import (
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/otel-gocrash/gocrash/internal/ascii"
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

// ProbablyBefore also compares days that are written differently. One without a year is taken to lie within half a year of the other.
func (t Time) ProbablyBefore(other Time) bool {
	if _, ok := t.Sub(other); ok || t.IsZero() || other.IsZero() || max(t.scale, other.scale) > yearless {
		return t.Before(other)
	}
	gap := t.at.Sub(other.at)
	if t.scale == yearless || other.scale == yearless {
		const year = 366 * 24 * time.Hour // as year 0 is
		gap = t.at.AddDate(-t.at.Year(), 0, 0).Sub(other.at.AddDate(-other.at.Year(), 0, 0))
		gap -= gap.Round(year)
	}
	return gap < 0
}

// Sub returns t-other, if they compare. Two times that may have a new year or a midnight between them do not.
func (t Time) Sub(other Time) (time.Duration, bool) {
	const day = 24 * time.Hour
	gap := t.at.Sub(other.at)
	mayWrap := t.scale == yearless && gap.Abs() > 300*day || t.scale == dateless && gap.Abs() > day/2
	return gap, !t.IsZero() && t.scale == other.scale && !mayWrap
}

const maxTime = 48

// cutTime reads the time that s begins with: perhaps a weekday and a day, the time of day, and perhaps a fraction and a zone.
func cutTime(s string) (_ Time, rest string) {
	if ascii.HasShape(s, "1#########") || strings.HasPrefix(s, "[") {
		return cutSeconds(s)
	}
	const clock = "##:##:##"
	start := strings.IndexByte(s[:min(len(s), maxTime)], ':') - len("##")
	if start < 0 || !ascii.HasShape(s[start:], clock) {
		return Time{}, s
	}
	day := s[:start]
	if weekday, after, ok := strings.Cut(day, " "); ok && isWeekday(weekday) && layoutOf(day).scale == 0 {
		day = after
	}
	layout := layoutOf(day)
	if layout.scale == 0 {
		return Time{}, s
	}
	rest = s[start+len(clock):]
	fraction := ""
	if ascii.HasShape(rest, ".#") || ascii.HasShape(rest, ",#") {
		fraction = rest[:1+ascii.Span(rest[1:], ascii.IsDigit)]
	}
	stamp, zone := s[start-len(day):start+len(clock)], zoneAt(rest[len(fraction):])
	t := Time{text: stamp + zone, precise: fraction != ""}
	t.at, t.scale = layout.parse(day, s[start:start+len(clock)+len(fraction)], zone)
	if t.scale == yearless && ascii.IsDigit(day[0]) {
		t.text = t.at.Format(time.Stamp) // klog's "0314" does not read as a day
	}
	return t, rest[len(fraction)+len(zone):]
}

// A layout is a way to write the day before a time of day.
type layout struct {
	shape, day string
	scale      scale
}

var layouts = [...]layout{
	{"", "", dateless},
	{"####-##-##T", "2006-01-02T", zoneless},
	{"####-##-## ", "2006-01-02 ", zoneless},
	{"####/##/## ", "2006/01/02 ", zoneless},
	{"####/##/## - ", "2006/01/02 - ", zoneless},
	{"####/##/##T", "2006/01/02T", zoneless},
	{"#### ", "0102 ", yearless},
}

// layoutOf returns the zero layout for what is no day.
func layoutOf(day string) layout {
	for _, l := range layouts {
		if len(day) == len(l.shape) && ascii.HasShape(day, l.shape) {
			return l
		}
	}
	// A month may be in any language: "Jan  2 ", "janv. 02 ", " 1月 02 ".
	month, number, _ := strings.Cut(strings.TrimLeft(strings.TrimPrefix(day, " "), digits), " ")
	isMonth := isLetters(strings.ReplaceAll(month, ".", "")) && month[0] != '.' && utf8.RuneCountInString(month) <= 6
	isNumber := len(number) <= len("## ") && strings.HasSuffix(number, " ") && ascii.All(strings.Trim(number, " "), ascii.IsDigit)
	if isMonth && isNumber {
		return layout{day: "Jan _2 ", scale: yearless}
	}
	return layout{}
}

func isWeekday(word string) bool { return utf8.RuneCountInString(word) == 3 && isLetters(word) }

func isLetters(word string) bool { return word != "" && strings.TrimFunc(word, unicode.IsLetter) == "" }

// parse reads as much of a time as makes sense.
func (l layout) parse(day, clock, zone string) (time.Time, scale) {
	if l.scale == zoneless && zone != "" {
		if at, err := time.Parse(l.day+"15:04:05Z0700", day+clock+strings.Replace(zone, ":", "", 1)); err == nil {
			return at, zoned
		}
	}
	if at, err := time.Parse(l.day+time.TimeOnly, day+clock); err == nil {
		return at, l.scale
	}
	at, _ := time.Parse(time.TimeOnly, clock)
	return at, dateless
}

// zoneAt returns the zone that s begins with, or "".
func zoneAt(s string) string {
	for _, shape := range [...]string{"Z", "+##:##", "-##:##", "+####", "-####"} {
		if ascii.HasShape(s, shape) {
			return s[:len(shape)]
		}
	}
	return ""
}

// countedTime has the seconds since 1970 and their fraction, or the same since boot, perhaps with those since the last line.
var countedTime = regexp.MustCompile(`^(?:(1\d{9})\.?(\d*)|\[ *(\d+)\.(\d+)(?: [ <\d.*>]+)?\])`)

func cutSeconds(s string) (_ Time, rest string) {
	m := countedTime.FindStringSubmatch(s[:min(len(s), maxTime)])
	if m == nil {
		return Time{}, s
	}
	passed, _ := time.ParseDuration(m[1] + m[3] + "." + m[2] + m[4] + "s")
	t := TimeOf(time.Unix(0, 0).UTC().Add(passed))
	if m[3] != "" {
		t.text, t.scale = m[3]+"s after boot", sinceBoot
	}
	return t, s[len(m[0]):]
}

// timeIn returns the time in a prefix or a logger's header. One that follows a plain word stands in a sentence.
func timeIn(header string) Time {
	for rest := header; rest != ""; {
		word, next := ascii.CutWord(rest)
		from := strings.IndexAny(word, "[(<") + 1 // as in logrus's "INFO[TIME]"
		if KlogHeaderLength(rest) > 0 {
			from = 1
		}
		if t, _ := cutTime(rest[from:]); !t.IsZero() || isPlainWord(word) && !ascii.All(strings.TrimSuffix(word, ":"), ascii.IsUpper) {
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
	isEpoch := ascii.HasShape(word, "1.#") && strings.HasSuffix(word, "e+09") // as zap's console writes it
	return isEpoch || word != "" && ascii.IsDigit(word[0]) && slices.ContainsFunc(timeShapes, func(shape string) bool { return ascii.HasShape(word, shape) })
}

// mayBeTime reports whether a number in a prefix, given the text before it, can be a time or a part of one:
// a time of day, a date, a day, a year, seconds with a fraction or a unit, and seconds since 1970.
func mayBeTime(before, number string) bool {
	n := ascii.Span(number, ascii.IsDigit)
	switch rest := number[n:]; {
	case n == 0:
		return false
	case len(number) == 24 && strings.HasSuffix(before, "@"):
		return true // TAI64N, as runit and s6 write it
	case rest == "":
		before = strings.TrimRight(before, " ")
		last := before[strings.LastIndexAny(before, " \t[(<;|")+1:]
		return n >= 10 || n <= 2 && isTimeWord(last) || n == 4 && strings.HasPrefix(number, "20") && strings.Count(last, ":") == 2
	case n == 2 && len(rest) >= len(".12.2025") && rest[0] == rest[3] && ascii.HasShape(rest[5:], "###"):
		return true // the day or the month comes first
	case rest[0] == '.':
		return strings.Count(rest, ".") == 1
	default:
		return rest[0] == ':' || n == 4 && (rest[0] == '-' || rest[0] == '/') || rest == "s" || rest == "ms"
	}
}

var timeWords = strings.Fields("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec Mon Tue Wed Thu Fri Sat Sun AM PM")

func isTimeWord(s string) bool { return len(s) <= 3 && slices.Contains(timeWords, s) }
