package runs

import (
	"strings"
	"time"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/scan"
)

// A Line is a record of a log, unread.
type Line struct {
	Text   string
	Number Seq
	// Time is the record's own, and Arrived is when the collector saw it. Both are nanoseconds since 1970, or 0.
	Time, Arrived int64
	Channel       logline.Channel
	Marks         Marks
	Clue          *Clue // set where the marks say MayTell
}

// A Seq is the number of a line: from 1, and rising with each line's arrival.
type Seq uint64

// Marks are what one quick scan says of a line. Nearly every line has none.
type Marks uint8

// The marks.
const (
	MayStart       Marks = 1 << iota // a dump
	Mention                          // it speaks of a panic, which matters only if frames come next
	MayTell                          // of a death
	MayNameRelease                   // in its fields
	opensDump                        // it is a dump's first line, and no ordinary one
)

// A Clue is what is needed of a line that may tell of a death.
type Clue struct {
	Fields    logline.Fields // that a parser or an SDK has split off
	Source    Source
	Recipient Recipient
}

// A Recipient stands for a log or for one of its lines, and gets the report of a death that it shows.
type Recipient interface{ Receive(*crash.Report) }

// clueWords are in every line that tells of a death. Their buckets and their first letters are chosen so that they
// form no common word with the anchors.
var clueWords = scan.Patterns{
	1: {"~fatal", "FATA", "FTL ", "mFTL"}, // the last ends a colour, however its escape is written
	3: {"Tasks in /"},
	5: {"m-kill", "exited, code="},
	6: {"mory peak"},
	7: {"OM killer", "Killed process ", "un ended: result="},
}

var clues = scan.Compile(clueWords)

// Words returns the words without which a line gets no mark from [Table.Mark], if a scan can look for them.
func (t *Table) Words() (words scan.Patterns, ok bool) {
	if t.options.Exits {
		words = clueWords
	}
	if t.releaseWord != "" {
		words[2] = []string{t.releaseWord}
	}
	return words, t.releaseWord == "" || scan.IsPlain(t.releaseWord)
}

// releaseWord is the last part of the release's field, because the others may name objects around it.
func (o *Options) releaseWord() string {
	return o.ReleaseField[strings.LastIndexByte(o.ReleaseField, '.')+1:]
}

// Mark returns the marks that this package gives to a line. It allocates nothing.
func (t *Table) Mark(text string) (marks Marks) {
	if t.options.Exits && mayTell(text) {
		marks |= MayTell
	}
	if t.releaseWord != "" && strings.Contains(text, t.releaseWord) {
		marks |= MayNameRelease
	}
	return marks
}

func mayTell(text string) bool {
	for at := range clues.All(text) {
		before := text[:at]
		after, isSmall := strings.CutPrefix(text[at:], "fatal")
		inProse := strings.HasSuffix(before, " ") || strings.HasPrefix(after, " ") && !strings.HasSuffix(before, "=")
		if !isSmall || !inProse {
			return true
		}
	}
	return false
}

// short returns a copy of the line that keeps no large record alive.
func (l *Line) short() Line {
	short := *l
	short.Text, short.Clue = strings.Clone(cut(l.Text, contextLine)), nil
	return short
}

// OwnTime returns the record's time, if it has one.
func (l *Line) OwnTime() logline.Time {
	if l.Time == 0 {
		return logline.Time{}
	}
	return logline.TimeOf(time.Unix(0, l.Time).UTC())
}

// Stamp returns the record's time, or else the one in its text.
func (l *Line) Stamp() logline.Time {
	if l.Time != 0 {
		return l.OwnTime()
	}
	return logline.Read(l.Text).Time
}

// gap returns how much later than one line another was written at least, if their times or their arrivals tell.
func gap(from, to *Line) (time.Duration, bool) {
	start, end := from.Stamp(), to.Stamp()
	d, ok := end.Sub(start)
	switch {
	case ok && d > 0 && (!start.Precise() || !end.Precise()):
		return max(d-time.Second, 0), true
	case ok:
		return d, true
	default:
		return time.Duration(to.Arrived - from.Arrived), from.Arrived != 0 && to.Arrived != 0
	}
}
