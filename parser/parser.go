// Package parser reads what Go programs print when they crash: panics, fatal errors, signal dumps,
// test time-outs, race reports, goroutine profiles, and the stacks that libraries log.
//
// It reads a line at a time and folds equal stacks into groups as it goes, so its memory follows
// the number of distinct stacks. It needs neither tabs nor blank lines. A bad line costs that line,
// and a dump that is cut off gives what is there.
//
// Lines must come as Go printed them. [Parse] reads a whole text; a [Parser] serves callers who get
// lines one by one. For a log whose lines have a prefix or are wrapped in JSON, as a container's are,
// and for a dump's cause, culprit and bug, use [github.com/otel-gocrash/gocrash/crashlog].
package parser

import (
	"cmp"
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/traceback"
)

// A Verdict says what a line is to the dump that a [Parser] is reading.
type Verdict uint8

// The verdicts. A line that is [End] or [Next] is not taken: call [Parser.Finish] and feed it again.
const (
	Foreign = Verdict(traceback.Foreign) // not part of the dump, which may go on
	Part    = Verdict(traceback.Part)    // part of the dump
	Last    = Verdict(traceback.Last)    // part of the dump, and its end
	End     = Verdict(traceback.End)     // not part of the dump, which is over or was a false start
	Next    = Verdict(traceback.Next)    // the start of another dump
)

// A Parser reads one dump after another. The zero Parser is ready to use.
// It is not safe for concurrent use.
type Parser struct {
	Limits Limits

	cursor  traceback.Cursor
	token   traceback.Token
	builder builder
	begun   bool             // the builder has its limits
	before  [lookBack]string // the last lines that were foreign, the nearest last: they may hold a stack's message
}

const lookBack = 8

// Classify says what line would be, without taking it.
func (p *Parser) Classify(line string) Verdict {
	cursor, token := p.cursor, traceback.Token{}
	return Verdict(step(&cursor, line, &token))
}

// Feed takes one line, with or without its line ending, and says what it was.
func (p *Parser) Feed(line string) Verdict {
	verdict := step(&p.cursor, line, &p.token)
	switch {
	case verdict.Taken():
		if !p.begun {
			p.cursor.LookBack(&p.token, logline.ReadHeader(p.cursor.Head(line)), p.saidBefore)
		}
		if p.before[lookBack-1] != "" && p.cursor.Confirmed() {
			clear(p.before[:])
		}
		p.taker().Take(&p.token)
	case verdict == traceback.Foreign && strings.TrimSpace(line) != "":
		copy(p.before[:], p.before[1:])
		p.before[lookBack-1] = line
	}
	return Verdict(verdict)
}

// step reads a line. One that starts another dump may print the same death again.
func step(cursor *traceback.Cursor, line string, token *traceback.Token) traceback.Verdict {
	verdict := cursor.Step(line, token)
	if verdict != traceback.Next {
		return verdict
	}
	var second traceback.Cursor
	second.Step(line, token)
	as := traceback.Merge(cursor, &second, traceback.Meeting{})
	if as != traceback.Replaces && as != traceback.Adds {
		return verdict
	}
	second.Join(cursor, as, token)
	*cursor = second
	return traceback.Part
}

// skipKnownFrames takes the frames at the beginning of text that repeat a known stack, and returns the rest.
func (p *Parser) skipKnownFrames(text string) string {
	if !p.cursor.MaySkipFrames() {
		return text
	}
	rest, frames := p.builder.stacks.follow(text, nil)
	p.cursor.SkipFrames(frames)
	return strings.TrimPrefix(rest, "\n") // between stacks, a blank line says nothing
}

func (p *Parser) saidBefore(yield func(logline.Said) bool) {
	for _, line := range slices.Backward(p.before[:]) {
		if line == "" || !yield(logline.ReadHeader(line)) {
			return
		}
	}
}

// taker returns the builder, which gets its limits with a dump's first token.
func (p *Parser) taker() *builder {
	if !p.begun {
		limits := Limits{Groups: cmp.Or(p.Limits.Groups, 10_000), Frames: cmp.Or(p.Limits.Frames, 256), Goroutines: cmp.Or(p.Limits.Goroutines, 1_000_000)}
		p.begun, p.builder.groups.limits, p.builder.stacks.limits = true, limits, limits
	}
	return &p.builder
}

func init() {
	traceback.TakerOf = func(of traceback.Reader) traceback.Taker { return of.(*Parser).taker() }
}

// Begin starts a dump from a structured log record, whose message and stack stand in fields of
// their own. Feed the stack's lines next. For [LogFatal] and [RecoveredPanic] any stack confirms
// the dump; for other kinds the stack decides, as it does for a bare one.
// A dump that was being read is dropped.
func (p *Parser) Begin(kind Kind, message string) {
	level := map[Kind]logline.Level{LogFatal: logline.LevelFatal, RecoveredPanic: logline.LevelPanic}[kind]
	*p = Parser{Limits: p.Limits}
	p.cursor.Begin(traceback.Logged(logline.Said{Text: message, Level: level}), &p.token)
	p.cursor.LookBack(&p.token, logline.Said{}, p.saidBefore)
	p.taker().Take(&p.token)
}

// Kind returns the kind of the dump being read, as far as its lines have shown.
func (p *Parser) Kind() Kind { return cmp.Or(p.builder.dump.Kind, StackDump) }

// Size estimates the bytes of memory that the dump being read holds.
func (p *Parser) Size() int {
	b := &p.builder
	return b.stacks.size + b.groups.size() + len(b.message.text) + len(b.block)
}

// SoFar returns what has been read since the last [Parser.Finish], as if it were a whole dump. Reading can go on.
func (p *Parser) SoFar() *Dump {
	b := p.builder
	b.dump.Accesses, b.groups = slices.Clone(b.dump.Accesses), b.groups.clone() // finishing changes them
	return b.finish()
}

// Finish ends the dump being read and returns it, or nil if the lines were no dump.
// The Parser is then ready for the next one.
func (p *Parser) Finish() *Dump {
	var found *Dump
	if p.cursor.Confirmed() {
		found = p.builder.finish()
	}
	*p = Parser{Limits: p.Limits, before: p.before}
	// A start that is common in ordinary logs does not end a dump, but it leads the stack that does.
	if last := p.before[lookBack-1]; last != "" {
		if start, ok := traceback.FindStart(last); ok && start.Soft {
			p.before = [lookBack]string{}
			p.Feed(last)
		}
	}
	return found
}
