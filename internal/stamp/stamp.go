// Package stamp reads the time that a logger or a platform wrote into a line.
package stamp

import (
	"regexp"
	"strings"
	"time"
)

// A Stamp is a time as a log has it. The zero value is none.
type Stamp struct {
	text, layout string
	at           time.Time
}

var (
	pattern = regexp.MustCompile(`(\d{4}[-/]\d\d[-/]\d\d[T ]|[A-Z][a-z]{2} [ \d]\d |\b[IWEF]\d{4} )(\d\d:\d\d:\d\d)([.,]\d+)?(Z|[+-]\d\d:?\d\d)?`)
	layouts = []string{
		time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", "2006-01-02 15:04:05Z07:00",
		time.DateTime, "2006/01/02 15:04:05", time.Stamp, "0102 15:04:05",
	}
)

// Find returns the first time in line, but none that is part of message.
func Find(line, message string) Stamp {
	const edge = 256 // a long record has its time near one end
	if len(line) > 2*edge {
		line = line[:edge] + "\n" + line[len(line)-edge:]
	}
	for _, parts := range pattern.FindAllStringSubmatch(line, -1) {
		if strings.Contains(message, parts[0]) {
			continue
		}
		day, clock, fraction, zone := parts[1], parts[2], parts[3], parts[4]
		if len(day) == len("F0102 ") { // klog's level
			day = day[1:]
		}
		for _, layout := range layouts {
			if at, err := time.Parse(layout, day+clock+fraction+zone); err == nil {
				return Stamp{text: day + clock + zone, layout: layout, at: at}
			}
		}
	}
	return Stamp{}
}

// String gives the time to the second, or "" for none.
func (s Stamp) String() string { return s.text }

// Before reports whether s is surely earlier. Only stamps of one layout compare: some have no year or zone.
func (s Stamp) Before(other Stamp) bool { return s.layout == other.layout && s.at.Before(other.at) }
