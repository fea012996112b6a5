// Package crashlog finds the Go crashes in a log and says what went wrong. It is the engine of the
// go_crash processor and of the gocrash command, behind a [Scanner] in the manner of [bufio.Scanner].
//
// The log is UTF-8 text as a platform stored it. Its lines may have a prefix or be wrapped in JSON,
// several programs may write to it, and it may be an export in the form of one JSON array.
// Unpack a compressed log first, for example with [compress/gzip].
package crashlog

import (
	"cmp"
	"errors"
	"io"
	"time"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/driver"
	"github.com/otel-gocrash/gocrash/internal/logfile"
	"github.com/otel-gocrash/gocrash/internal/runs"
)

// A Scanner reads the dumps in one log, in the order in which they end. Its memory follows the
// dumps that are open, and not the size of the log. It is not safe for concurrent use.
//
// Set its fields before the first call of [Scanner.Scan]. To stop a scan that waits for a live log,
// close the reader: what has been read is still reported.
type Scanner struct {
	// Modules are the import path prefixes of your own code, which is blamed before a dependency's.
	Modules []string
	// Helpers are packages or functions of your own that only fail for their caller, which is then blamed.
	Helpers []string
	// Exits also finds the deaths that print no stack: a Go logger's record at level fatal, and what systemd
	// or the kernel says in the same log. They come last, or after twice the IdleTimeout.
	Exits bool
	// ReleaseField is the field of a program's own records that names its version. It is service.version if empty.
	ReleaseField string
	// IdleTimeout is for a log that is still being written. A dump that gets no line for this long
	// is reported, and reported again with [Report.Update] if it goes on. With 0, the last dump
	// waits for another line or for the end of the log.
	IdleTimeout time.Duration
	// OnLine, if set, is called with every line and its number, as a report counts them. It makes the scan slower.
	OnLine func(number int, text string)
	// OnError, if set, is called at once with each error that [Scanner.Err] will return.
	OnError func(error)

	text   io.Reader
	set    *logfile.Set
	report *Report
	errs   []error
}

// NewScanner returns a Scanner that reads from r.
func NewScanner(r io.Reader) *Scanner { return &Scanner{text: r} }

// Scan reads up to the next dump, which [Scanner.Report] then returns.
// It returns false when the log has ended or cannot be read any further.
func (s *Scanner) Scan() bool {
	if s.set == nil {
		s.set = logfile.NewSet(driver.Options{Options: runs.Options{
			Exits: s.Exits, ReleaseField: cmp.Or(s.ReleaseField, logfile.ReleaseField), Examine: crash.Options{Modules: s.Modules, Helpers: s.Helpers},
		}})
		s.set.Begin(logfile.Log{Text: s.text, IdleTimeout: s.IdleTimeout, OnLine: s.OnLine, OnError: s.fail})
	}
	found := s.set.Next()
	if found == nil {
		s.set.End()
		found = s.set.Next()
	}
	s.report = nil
	if found != nil {
		s.report = newReport(found)
	}
	return found != nil
}

// Report returns the dump that the last call of [Scanner.Scan] found, or nil if it found none.
// The report is the caller's to keep.
func (s *Scanner) Report() *Report { return s.report }

// Err returns every reason why a dump may have been missed or counted twice, joined as by [errors.Join]:
// an error of the reader, data that is not text, a log with its newest line first, or a limit that
// was reached. The scan goes on where it can, so reports may come with an error.
func (s *Scanner) Err() error { return errors.Join(s.errs...) }

func (s *Scanner) fail(err error) {
	s.errs = append(s.errs, err)
	if s.OnError != nil {
		s.OnError(err)
	}
}
