package runs

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/traceback"
)

// A said is one line of text that a run wrote, and the record that it stood in.
type said struct {
	logline.Line
	in *Line
}

const (
	// A complaint may be followed by a few lines, for a moment: other goroutines log, and a server shuts down.
	linesAfterLastWords = 8
	timeAfterLastWords  = 5 * time.Second
)

var (
	// noMessage matches what follows a message and is none: the stacks of Java and Node, and the last line of go run.
	noMessage = regexp.MustCompile(`^(?:at \S.*:\d+\)?|\.\.\. \d+ more|exit status \d+)$`)
	// complaint matches the words with which programs say that something is wrong.
	complaint = regexp.MustCompile(`(?i)\b(?:err|\w*error|\w*exception|fail(?:s|ed|ure)?|fatal|panic(?:ked)?|abort(?:ed|ing)?|giving up|` +
		`cannot|can't|couldn't|unable|not?|nil|empty|missing|required|must|needs?|too (?:many|few|long|large)|out of|already|` +
		`invalid|illegal|bad|wrong|broken|corrupt(?:ed)?|malformed|un(?:known|expected|supported|defined|reachable|available|authorized|set)|` +
		`refused|denied|rejected|forbidden|lost|expired|exceeded|exhausted|mismatch|conflict|timeout|timed out|reset by|dirty|EOF)\b(?:$|[^=])`)
	// harmless matches where such a word is none: in a path, or in a count of nothing.
	harmless = regexp.MustCompile(`/\w+|\b0 \w+|\bno new\b`)
	// statement matches how Go's errors are put, whatever their words: "open x: why", "x is y".
	statement = regexp.MustCompile(`^[a-z][^:=]*: [A-Za-z]|(?i)\b(?:is|are|has|should|please)\b`)
	// farewell matches what a wrapper or a supervisor says when a process has ended.
	farewell = regexp.MustCompile(`(?i)\b(?:exit(?:ed|ing)?|terminat(?:ed|ing)|stopp(?:ed|ing)|shut(?:ting )?down|died|ended|killed|core dumped)\b`)
	// routine matches a program's report of its progress.
	routine = regexp.MustCompile(`(?i)\b(?:(?:start|listen|serv|runn|load|connect|stopp|receiv|finish|complet|process|sync)(?:ed|ing)|` +
		`shutting down|ready|done|ok|up|healthy|alive|enabled|success\w*|GET|POST)\b`)
)

// lastWords returns the complaint with which a run ended, or "". gaveUp says that the program chose to fail.
func lastWords(lines []Line, gaveUp bool) string {
	all := slices.DeleteFunc(withoutUsage(readAll(lines)), func(s said) bool { return s.Level == logline.LevelDebug })
	var (
		later []*said
		mild  string // a complaint at a level below error
	)
	for i := range slices.Backward(all) {
		s := &all[i]
		if isFrame(s) || i > 0 && strings.HasPrefix(strings.TrimSpace(s.Text), "* ") { // or an item of a list of errors
			continue
		}
		age, _ := gap(s.in, all[len(all)-1].in)
		behind := len(slices.DeleteFunc(slices.Clone(later), func(other *said) bool { return channelOf(other) != channelOf(s) }))
		switch {
		case behind > linesAfterLastWords, age > timeAfterLastWords:
		case s.Level >= logline.LevelError, s.in.Marks&opensDump != 0:
			return withCauses(all, i)
		case mild != "", !isLastOfItsLogger(s, later), !complains(all, i, gaveUp):
		case s.Level == logline.LevelNone:
			return withCauses(all, i)
		default:
			mild = s.Message
		}
		later = append(later, s)
	}
	return mild
}

// isLastOfItsLogger is what a line of log.Fatal must be. Where the channels are merged, one line may slip in behind it.
func isLastOfItsLogger(s *said, later []*said) bool {
	hasLevel := s.Level != logline.LevelNone // under slog, log.Fatal has the level info
	isAlike := func(other *said) bool {
		return (other.Level != logline.LevelNone) == hasLevel && channelOf(other) == channelOf(s)
	}
	return !slices.ContainsFunc(later, isAlike) || !hasLevel && channelOf(s) == logline.NoChannel && len(later) == 1
}

func readAll(lines []Line) (all []said) {
	for i := range lines {
		record := logline.Read(lines[i].Text)
		if !strings.Contains(record.Text, "\n") {
			all = append(all, said{record, &lines[i]})
			continue
		}
		for text := range strings.Lines(record.Text) {
			all = append(all, said{logline.Read(text), &lines[i]})
		}
	}
	return slices.DeleteFunc(all, func(s said) bool { return !strings.ContainsFunc(s.Text, unicode.IsLetter) })
}

func isFrame(s *said) bool {
	text := strings.TrimSpace(s.Text)
	return noMessage.MatchString(text) || s.Level == logline.LevelNone && traceback.IsStackLine(text)
}

// complains judges a line that has no telling level: by its words, by a stack below it, or by how it stands out.
func complains(all []said, i int, gaveUp bool) bool {
	s := &all[i]
	switch {
	case complaint.MatchString(harmless.ReplaceAllString(s.Message, "")):
		return true
	case s.Level != logline.LevelNone, channelOf(s) == logline.Stdout, routine.MatchString(s.Message):
		return false
	}
	// log.Fatal stands out in a log whose other lines all have a level, or go to standard output.
	isAlike := func(other said) bool { return other.Level == logline.LevelNone && channelOf(&other) != logline.Stdout }
	standsOut := i > 1 && !slices.ContainsFunc(all[:i], isAlike) && !slices.ContainsFunc(all[i+1:], isAlike)
	return standsOut || hasFramesBelow(all, i) || statement.MatchString(s.Message) || gaveUp && i == len(all)-1
}

func channelOf(s *said) logline.Channel { return cmp.Or(s.in.Channel, s.Channel) }

func hasFramesBelow(all []said, i int) bool { return i+1 < len(all) && isFrame(&all[i+1]) }

// withCauses returns a line's message. An error that was printed with its stacks has its outermost
// message last, each above its frames.
func withCauses(all []said, i int) string {
	message := all[i].Message
	if all[i].Logged || !hasFramesBelow(all, i) || i == 0 || !isFrame(&all[i-1]) {
		return message
	}
	for i--; i >= 0; i-- {
		if !isFrame(&all[i]) {
			return message + ": " + withCauses(all, i)
		}
	}
	return message
}

// withoutUsage drops the help that flag and cobra print after an error, unless a message follows it.
func withoutUsage(all []said) []said {
	for i, s := range slices.Backward(all) {
		switch {
		case s.Logged || strings.HasPrefix(s.Text, "Error: "):
			return all
		case i > 0 && (s.Text == "Usage:" || strings.HasPrefix(s.Text, "Usage of ")):
			return all[:i]
		}
	}
	return all
}
