package engine

import "github.com/otel-gocrash/gocrash/parser"

// An assembly is a dump that is being put together.
type assembly struct {
	parser  *parser.Parser // nil once the summary has left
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

func (a *assembly) deliver(part string, after Progress) {
	if a.parser != nil {
		a.kind = a.parser.Kind()
	}
	a.sink.Part(a.kind, part, after)
}

func (a *assembly) addLine(line string) {
	if a.parser != nil {
		a.parser.Feed(line)
	}
}

func (a *assembly) addText(seq Seq, text string, sink Sink) {
	if a.sink == nil {
		a.sink, a.text.resumed = sink.Open(seq)
		if a.text.sent = a.text.resumed; a.text.sent.Summarised {
			a.kind, a.parser = a.parser.Kind(), nil
		}
	}
	a.longest = max(a.longest, len(text))
	a.sink.Text(seq, text)
	a.text.add(text)
}

// summarise sends on all that the assembly holds. Later text follows in parts of its own.
func (a *assembly) summarise(end End, sink Sink) {
	if a.sink == nil {
		return
	}
	a.text.flush()
	if a.parser == nil {
		return
	}
	dump := a.parser.Finish()
	a.parser = nil
	if dump == nil {
		// The text has been taken and must leave, even if the parser made nothing of it.
		dump = &parser.Dump{Kind: parser.StackDump}
	}
	if dump.Truncated {
		sink.LimitReached(LimitStacks)
		end = Limited
	}
	a.kind, a.text.sent.Summarised = dump.Kind, true
	first := a.text.first
	a.text.first = ""
	a.sink.Summary(Summary{Dump: dump, End: end, Text: first, Dropped: a.text.dropped, Progress: a.text.sent})
}

func (a *assembly) size() int {
	const parserSize = 2048
	if a.parser == nil {
		return a.text.size()
	}
	// The wrapper and the parser point into a record or two, and so keep all of them alive.
	return a.text.size() + parserSize + a.parser.Size() + 2*a.longest
}
