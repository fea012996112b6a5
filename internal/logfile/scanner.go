package logfile

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"time"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/driver"
	"github.com/otel-gocrash/gocrash/internal/runs"
	"github.com/otel-gocrash/gocrash/parser"
)

// A stream bounds the number of lines that it holds. Where they are long, their size must be bounded too.
const longLine, maxHeld = 256 << 10, 64 << 20

// A Log is one input of a set.
type Log struct {
	Name   string
	Source runs.Source
	Text   io.Reader
	// IdleTimeout is for a log that is still being written: a dump that gets no line for this long is reported.
	IdleTimeout time.Duration
	// OnLine, if set, is called with every line and its number.
	OnLine func(number int, text string)
	// OnError is told of each reason why a dump may have been missed or counted twice.
	OnError func(error)
}

// A scanner takes one log through its set's driver.
type scanner struct {
	Log
	set     *Set
	input   *input
	stream  *driver.Stream
	plan    *driver.Plan // nil between blocks
	planned int          // lines that it has taken
	order   orderCheck

	block  string   // whole lines that are still to do; it points into the input's buffer
	base   runs.Seq // what is added to a line's number for the driver
	line   int      // the last one done
	wanted int      // lines that must not be skipped
	done   bool

	limited                 map[runs.Limit]bool
	afterHidden, saidHidden bool
}

// Begin turns to the next log, once [Set.Next] has come to the end of the last.
func (set *Set) Begin(log Log) {
	s := &scanner{Log: log, set: set, base: runs.Seq(len(set.files)) << lineBits, limited: map[runs.Limit]bool{}}
	s.input = newInput(log.Text, func(linesAhead int, problem string) { s.failAt(s.line+linesAhead+1, problem, mayMissDump) })
	key := set.keyOf(log.Source)
	set.files, set.scanner = append(set.files, log.Name), s
	set.driver.Runs.Begin(key, log.Source, runs.Line{Number: s.base + 1}, set, set.now)
	s.stream = set.driver.NewStream(key, driver.StreamOptions{IdleTimeout: log.IdleTimeout, MaxDuration: math.MaxInt64, ResumeTimeout: 2 * time.Minute}, sink{s})
}

// scan goes on until there is a report, or the log has ended or cannot be read any further.
func (s *scanner) scan() {
	for !s.done && (len(s.set.found) == 0 || s.order.suspects()) {
		switch {
		case s.block == "" && s.plan != nil:
			s.commit()
		case s.block == "":
			s.read()
		case s.plan == nil:
			s.skim()
			s.plan, s.planned = s.stream.Plan(), 0
		case s.wanted == 0 && s.OnLine == nil && s.plan.Empty() && !s.order.wantsLine():
			s.skipOrdinary()
		default:
			s.takeLine()
		}
	}
}

func (s *scanner) commit() {
	if s.plan != nil {
		s.plan.Commit(s.set.now)
		s.plan = nil
	}
	if table := s.set.driver.Runs; s.set.exits && table.Crowded() {
		table.Report(time.Time{})
	}
}

// read gets the next block, or waits a while for it.
func (s *scanner) read() {
	set := s.set
	switch {
	case s.input.err != nil:
		s.finish(s.input.err)
	case s.IdleTimeout > 0 && (s.input.reading() || !s.stream.Empty() || set.exits):
		const checksInTimeout = 4
		block, waited := s.input.await(max(s.IdleTimeout/checksInTimeout, time.Millisecond))
		s.block, set.now = block, set.now.Add(waited)
		s.stream.Expire(set.now)
		// A death waits for a dump that explains it.
		set.driver.Runs.Report(set.now.Add(-2 * s.IdleTimeout))
	default:
		s.block = s.input.next()
	}
}

// skim takes the lines amid a dump's stacks. It is all that nearly every byte of a large dump costs.
func (s *scanner) skim() {
	if s.OnLine == nil && s.order.verdict == oldestFirst {
		var lines int
		s.block, lines = s.stream.Skim(s.block, s.base+runs.Seq(s.line), s.set.now)
		s.line += lines
	}
}

// skipOrdinary jumps to the lines that the stream may look back at from the next that has a mark, or from
// the next block. It is all that nearly every byte of a log costs.
func (s *scanner) skipOrdinary() {
	marked := s.set.driver.Index(s.block)
	if marked < 0 {
		marked = len(s.block)
	}
	end := strings.LastIndexByte(s.block[:marked], '\n') + 1
	recalled := lastLines(s.block[:end], driver.LookBack)
	kept := lastLines(s.block[:recalled], s.set.driver.Runs.Kept()-driver.LookBack)
	s.line += strings.Count(s.block[:kept], "\n")
	// Only the history gets these, which makes copies of its own.
	for text := range strings.Lines(s.block[kept:recalled]) {
		s.line++
		s.plan.Pass(&runs.Line{Text: trimmed(text[:len(text)-1]), Number: s.base + runs.Seq(s.line)})
	}
	s.block, s.wanted = s.block[recalled:], strings.Count(s.block[recalled:end], "\n")+1
}

// lastLines returns where the last n of text's whole lines begin. It counts forwards, which is many times faster.
func lastLines(text string, n int) (from int) {
	const usualLine = 128
	found := 0
	for from = len(text); from > 0 && found <= n; {
		to := from
		from = max(from-(n+1)*usualLine/2, 0)
		found += strings.Count(text[from:to], "\n")
	}
	for ; found > n; found-- {
		from += strings.IndexByte(text[from:], '\n') + 1
	}
	return from
}

func (s *scanner) takeLine() {
	var text string
	text, s.block, _ = strings.Cut(s.block, "\n")
	text = strings.Clone(trimmed(text))
	s.line, s.wanted = s.line+1, max(s.wanted-1, 0)
	if s.OnLine != nil {
		s.OnLine(s.line, text)
	}

	line := runs.Line{Text: text, Number: s.base + runs.Seq(s.line), Marks: s.set.driver.Mark(text)}
	if line.Marks&runs.MayTell != 0 {
		line.Clue = &runs.Clue{Source: s.Source, Recipient: s.set}
	}
	if line.Marks&runs.Mention != 0 {
		s.wanted = max(s.wanted, 1)
	}
	s.order.add(text)
	s.checkHidden(text)
	routed := s.plan.Wants(&line)
	if routed {
		s.plan.Route(&line, text, nil)
	} else {
		s.plan.Pass(&line)
	}

	const maxPlanned = 256
	s.planned++
	switch {
	case s.order.verdict == newestFirst:
		s.finish(io.EOF)
	case len(text) >= longLine:
		s.commit()
		if s.stream.Size() > maxHeld {
			s.stream.Shed(s.set.now)
		}
	case routed && s.plan.Empty(), s.planned >= maxPlanned:
		s.commit()
	}
}

// trimmed drops a carriage return, and the hole that a log has after it was truncated under its writer.
func trimmed(line string) string { return strings.TrimLeft(strings.TrimSuffix(line, "\r"), "\x00") }

func (s *scanner) finish(err error) {
	s.done = true
	s.commit() // what came before an error still counts
	s.stream.Flush(s.set.now, crash.Idle)
	s.stream.Forget(s.set.now)
	s.input.close()
	if !errors.Is(err, io.EOF) {
		s.OnError(err)
	}
	s.order.decide()
	if s.order.verdict == newestFirst {
		s.set.found = nil // they would blame the wrong frames
	}
	if s.order.mayHaveMissed() {
		advice := "turn it round with tac"
		switch s.input.text.(type) {
		case *exportReader:
			advice = "export it oldest first, or turn its array round with jq reverse"
		case *entryReader:
			advice = "export it oldest first"
		}
		s.OnError(errors.New("the log is newest first: " + advice))
	}
}

// A risk is how a problem may change the reports.
type risk string

const mayMissDump risk = "a dump may be missed"

func (s *scanner) limitReached(limit runs.Limit, r risk) {
	if !s.limited[limit] {
		s.limited[limit] = true
		s.failAt(s.line, fmt.Sprintf("the limit on %s was reached", strings.ReplaceAll(string(limit), "_", " ")), r)
	}
}

func (s *scanner) failAt(line int, problem string, r risk) {
	s.OnError(fmt.Errorf("line %d: %s, so %s", line, problem, r))
}

// A sink needs only the reports: the log keeps its lines.
type sink struct{ scanner *scanner }

func (sink) Release(runs.Seq)                          {}
func (sink) Text(runs.Seq, string)                     {}
func (sink) Part(parser.Kind, string, driver.Progress) {}
func (sink) Close(crash.End)                           {}

func (k sink) Open(runs.Seq, []runs.Line) (driver.DumpSink, driver.Opening) {
	return k, driver.Opening{Source: k.scanner.Source}
}

func (k sink) Report(r *crash.Report, _ driver.Text) {
	k.scanner.order.addDump(r.Origin.Text)
	k.scanner.set.Receive(r)
}
