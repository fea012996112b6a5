// Package crashlog finds the Go crashes in a log and says what went wrong. It is the engine of the
// go_crash processor and of the gocrash command, behind a [Scanner] in the manner of [bufio.Scanner].
//
// The log is UTF-8 text as a platform stored it. Its lines may have a prefix or be wrapped in JSON,
// several programs may write to it, and it may be an export in the form of one JSON array.
// Unpack a compressed log first, for example with [compress/gzip].
package crashlog

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/otel-gocrash/gocrash/internal/engine"
	"github.com/otel-gocrash/gocrash/internal/scan"
)

// A Scanner reads the dumps in one log, in the order in which they end. Its memory follows the
// dumps that are open, and not the size of the log. It is not safe for concurrent use.
//
// Set its fields before the first call of [Scanner.Scan]. To stop a scan that waits for a live log,
// close the reader: what has been read is still reported.
type Scanner struct {
	// Modules are the import path prefixes of your own code, which is blamed before a dependency's.
	Modules []string
	// IdleTimeout is for a log that is still being written. A dump that gets no line for this long
	// is reported, and reported again with [Report.Update] if it goes on. With 0, the last dump
	// waits for another line or for the end of the log.
	IdleTimeout time.Duration
	// OnLine, if set, is called with every line and its number, as a report counts them. It makes the scan slower.
	OnLine func(number int, text string)
	// OnError, if set, is called at once with each error that [Scanner.Err] will return.
	OnError func(error)

	// What is being read.
	input  *input
	engine *engine.Reader
	order  orderCheck
	block  string // whole lines that are still to do; it points into the input's buffer
	line   int    // the last one done
	wanted int    // lines that must not be skipped
	done   bool

	// What has come of it.
	found   []engine.Found
	report  *Report
	errs    []error
	limited map[engine.Limit]bool
}

// NewScanner returns a Scanner that reads from r.
func NewScanner(r io.Reader) *Scanner {
	s := &Scanner{limited: map[engine.Limit]bool{}}
	s.input = newInput(r, func(linesAhead int, problem string) { s.failAt(s.line+linesAhead+1, problem) })
	s.engine = engine.NewReader(func(f engine.Found) {
		s.order.addDump(f.Text)
		s.found = append(s.found, f)
	})
	s.engine.LimitReached = s.limitReached
	return s
}

// Scan reads up to the next dump, which [Scanner.Report] then returns.
// It returns false when the log has ended or cannot be read any further.
func (s *Scanner) Scan() bool {
	for !s.done && (len(s.found) == 0 || s.order.suspects()) {
		switch {
		case s.block == "":
			s.read()
		case s.wanted == 0 && s.OnLine == nil && s.engine.Empty() && !s.order.wantsLine():
			s.skipOrdinary()
		default:
			s.takeLine()
		}
	}
	if s.report = nil; len(s.found) == 0 {
		return false
	}
	s.report = newReport(s.found[0], s.Modules)
	s.found[0], s.found = engine.Found{}, s.found[1:]
	return true
}

// Report returns the dump that the last call of [Scanner.Scan] found, or nil if it found none.
// The report is the caller's to keep.
func (s *Scanner) Report() *Report { return s.report }

// Err returns every reason why a dump may have been missed, joined as by [errors.Join]: an error
// of the reader, data that is not text, a log with its newest line first, or a limit that was
// reached. The scan goes on where it can, so reports may come with an error.
func (s *Scanner) Err() error { return errors.Join(s.errs...) }

// read gets the next block, or waits a while for it.
func (s *Scanner) read() {
	if s.input.err != nil {
		s.finish(s.input.err)
		return
	}
	if s.IdleTimeout > 0 && (s.input.reading() || !s.engine.Empty()) {
		const checksInTimeout = 4
		s.engine.IdleTimeout = s.IdleTimeout
		waited, ready := s.input.await(max(s.IdleTimeout/checksInTimeout, time.Millisecond))
		if s.engine.Wait(waited); !ready {
			return
		}
	}
	s.block = s.input.next()
}

// skipOrdinary jumps to the lines that the engine may look back at from the next anchor, or from
// the next block. It is all that nearly every byte of a log costs.
func (s *Scanner) skipOrdinary() {
	anchor := scan.Index(s.block)
	if anchor < 0 {
		anchor = len(s.block)
	}
	from := strings.LastIndexByte(s.block[:anchor], '\n') + 1
	for s.wanted = 1; s.wanted <= engine.LookBack && from > 0; s.wanted++ {
		from = strings.LastIndexByte(s.block[:from-1], '\n') + 1
	}
	skipped := strings.Count(s.block[:from], "\n")
	s.engine.Skip(skipped)
	s.line, s.block = s.line+skipped, s.block[from:]
}

func (s *Scanner) takeLine() {
	var text string
	text, s.block, _ = strings.Cut(s.block, "\n")
	text = strings.Clone(strings.TrimSuffix(text, "\r"))
	s.line, s.wanted = s.line+1, max(s.wanted-1, 0)
	if s.OnLine != nil {
		s.OnLine(s.line, text)
	}
	s.engine.Line(text)
	if s.order.add(text); s.order.verdict == newestFirst {
		s.finish(io.EOF)
	}
}

func (s *Scanner) finish(err error) {
	s.done = true
	s.engine.Close() // what came before an error still counts
	if !errors.Is(err, io.EOF) {
		s.fail(err)
	}
	if s.order.decide(); s.order.verdict == newestFirst {
		s.found = nil // they would blame the wrong frames
	}
	if s.order.mayHaveMissed() {
		advice := "turn it round with tac"
		if _, ok := s.input.text.(*exportReader); ok {
			advice = "export it oldest first, or turn its array round with jq reverse"
		}
		s.fail(errors.New("the log is newest first: " + advice))
	}
}

func (s *Scanner) limitReached(limit engine.Limit, line int) {
	// These two cut a dump short, which its report says.
	if limit == engine.LimitStacks || limit == engine.LimitDuration || s.limited[limit] {
		return
	}
	s.limited[limit] = true
	s.failAt(line, fmt.Sprintf("the limit on %s was reached", strings.ReplaceAll(string(limit), "_", " ")))
}

func (s *Scanner) failAt(line int, problem string) {
	s.fail(fmt.Errorf("line %d: %s, so a dump may be missed", line, problem))
}

func (s *Scanner) fail(err error) {
	s.errs = append(s.errs, err)
	if s.OnError != nil {
		s.OnError(err)
	}
}
