package driver

import (
	"time"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/runs"
	"github.com/otel-gocrash/gocrash/internal/traceback"
	"github.com/otel-gocrash/gocrash/internal/unwrap"
	"github.com/otel-gocrash/gocrash/parser"
)

// An assembly is a dump that is being put together.
type assembly struct {
	stream  *Stream
	parser  *parser.Parser // nil once a limit has ended the parsing
	kind    parser.Kind
	longest int // of its records
	text    textCutter

	// These are set when its first text comes.
	sink    DumpSink
	place   *runs.Dump
	message *runs.Line // a line that has passed, and may have given the dump its message
}

func newAssembly(s *Stream) *assembly {
	a := &assembly{stream: s, parser: &parser.Parser{Limits: s.options.Parser}}
	a.text = textCutter{partSize: s.options.PartSize, maxText: s.options.MaxText, deliver: a.deliver}
	return a
}

// A firstLine is the line with which a dump's text begins.
type firstLine struct {
	runs.Line
	platform *unwrap.Wrapper
}

func (a *assembly) open(first *firstLine, recalled []runs.Line, now time.Time) {
	s := a.stream
	sink, opening := s.sink.Open(first.Number, recalled)
	a.place = s.driver.Runs.Open(s.key, opening.Source, first.Line, opening.Fields, first.platform)
	a.sink, a.text.resumed, a.text.sent = sink, opening.Sent, opening.Sent
	if len(recalled) > 0 && 0 < recalled[0].Number && recalled[0].Number < first.Number {
		a.message = &runs.Line{Number: recalled[0].Number, Text: recalled[0].Text}
	}
	if opening.Sent.Summarised {
		a.place.Reported(opening.Sent.Fatal, now)
	}
}

func (a *assembly) parses() bool { return a != nil && a.parser != nil }

func (a *assembly) deliver(part string, after Progress) {
	if a.parses() {
		a.kind = a.parser.Kind()
	}
	a.sink.Part(a.kind, part, after)
}

func (a *assembly) addToken(token *traceback.Token) {
	if a.parser != nil {
		traceback.TakerOf(a.parser).Take(token)
	}
}

func (a *assembly) addText(seq runs.Seq, text string) {
	a.longest = max(a.longest, len(text))
	a.sink.Text(seq, text)
	a.text.add(text)
}

// endResume reports whether the text that was read back has all been reported.
func (a *assembly) endResume() bool {
	a.text.endResume()
	if sent := &a.text.sent; sent.Summarised && sent.Reported == 0 {
		sent.Reported = a.text.total() // a journal of version 1 does not say
	}
	return !a.owesReport()
}

func (a *assembly) owesReport() bool {
	return !a.text.sent.Summarised || a.text.total() > a.text.sent.Reported
}

// report sends on all the text that the assembly holds, and the dump as it stands.
func (a *assembly) report(end crash.End, now time.Time) {
	if a == nil || a.sink == nil {
		return
	}
	a.text.flush()
	if !a.parses() || !a.owesReport() {
		return
	}
	driver, sent := a.stream.driver, &a.text.sent
	r := driver.examine(a.parser.SoFar())
	r.End, r.Update = end, sent.Summarised
	if r.Dump.Truncated {
		driver.options.LimitReached(LimitStacks)
		r.End = crash.Limited
	}
	if r.Dump.Message == "" {
		a.message = nil
	}
	driver.options.Guard(func() { a.place.Place(r, a.message, now) })
	if !sent.Summarised {
		sent.Summarised, sent.Fatal = true, r.Dump.Kind.Fatal()
	}
	first := a.text.first
	a.kind, a.text.first, sent.Reported = r.Dump.Kind, "", a.text.total()
	a.sink.Report(r, Text{First: first, Dropped: a.text.dropped, Progress: *sent})
}

// giveUpParsing reports the dump for the last time. Later text follows in parts of its own.
func (a *assembly) giveUpParsing(now time.Time) {
	a.report(crash.Limited, now)
	if a != nil && a.sink != nil {
		a.parser = nil
	}
}

func (a *assembly) close(end crash.End, now time.Time) {
	a.report(end, now)
	if a.sink != nil {
		a.sink.Close(end)
	}
}

// abandon closes the dump without its parser, which may be what has failed.
func (a *assembly) abandon(now time.Time) {
	a.parser = nil
	if !a.text.sent.Summarised {
		a.parser = new(parser.Parser)
	}
	a.close(crash.Limited, now)
}

func (a *assembly) size() int {
	const parserSize = 2048
	switch {
	case a == nil:
		return 0
	case a.parser == nil:
		return a.text.size() + a.place.Size()
	default:
		// The wrapper and the parser point into a record or two, and so keep all of them alive.
		return a.text.size() + a.place.Size() + parserSize + a.parser.Size() + 2*a.longest
	}
}
