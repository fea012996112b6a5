package engine

import (
	"github.com/otel-gocrash/gocrash/internal/traceback"
	"github.com/otel-gocrash/gocrash/parser"
)

// An assembly is a dump that is being put together.
type assembly struct {
	parser  *parser.Parser // nil once a limit has ended the parsing
	kind    parser.Kind
	longest int // of its records
	text    textCutter
	sink    DumpSink // nil until its first text comes
}

func newAssembly(options *Options) *assembly {
	a := &assembly{parser: &parser.Parser{Limits: options.Parser}}
	a.text = textCutter{partSize: options.PartSize, maxText: options.MaxText, deliver: a.deliver}
	return a
}

func (a *assembly) open(sink DumpSink, sent Progress) {
	a.sink, a.text.resumed, a.text.sent = sink, sent, sent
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

func (a *assembly) addText(seq Seq, text string) {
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
func (a *assembly) report(end End, sink Sink) {
	if a == nil || a.sink == nil {
		return
	}
	a.text.flush()
	if !a.parses() || !a.owesReport() {
		return
	}
	found, text := a.parser.SoFar(), Text{First: a.text.first, Again: a.text.sent.Summarised, Dropped: a.text.dropped}
	if found.Truncated {
		sink.LimitReached(LimitStacks)
		end = Limited
	}
	a.kind, a.text.first, a.text.sent.Summarised, a.text.sent.Reported = found.Kind, "", true, a.text.total()
	text.Progress = a.text.sent
	a.sink.Dump(found, end, text)
}

// giveUpParsing reports the dump for the last time. Later text follows in parts of its own.
func (a *assembly) giveUpParsing(sink Sink) {
	a.report(Limited, sink)
	if a != nil && a.sink != nil {
		a.parser = nil
	}
}

func (a *assembly) close(end End, sink Sink) {
	a.report(end, sink)
	if a.sink != nil {
		a.sink.Close(end)
	}
}

// abandon closes the dump without its parser, which may be what has failed.
func (a *assembly) abandon(sink Sink) {
	a.parser = nil
	if !a.text.sent.Summarised {
		a.parser = new(parser.Parser)
	}
	a.close(Limited, sink)
}

func (a *assembly) size() int {
	const parserSize = 2048
	switch {
	case a == nil:
		return 0
	case a.parser == nil:
		return a.text.size()
	default:
		// The wrapper and the parser point into a record or two, and so keep all of them alive.
		return a.text.size() + parserSize + a.parser.Size() + 2*a.longest
	}
}
