package parser

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/otel-gocrash/gocrash/internal/grammar"
)

// Bounds on the lists that only a damaged or hostile dump makes long.
const (
	maxRegisters = 128
	maxTests     = 1000
	maxAccesses  = 2
	maxText      = 2048 // of one name, path or state
)

// A section is what the stack being read belongs to.
type section uint8

const (
	noSection section = iota
	goroutineSection
	systemSection
	headerlessSection
	accessSection
	originSection
	profileSection
	asideSection
)

// A builder turns the grammar's tokens into a Dump.
type builder struct {
	begun   bool
	dump    Dump
	form    grammar.Form
	inText  bool   // other words stood before the start on its line
	bare    bool   // the last stack has no arguments, so a library printed it
	before  string // the line before a bare stack
	message message

	stacks  stackTree
	groups  groupTable
	section section
	header  grammar.Header // of the current section
	members int            // goroutines in the current section

	hasFirst   bool
	printed    int  // stacks of goroutines, repeats included
	superseded bool // a second printing replaces the goroutines, if it has any
	threadDone bool // the first thread's registers are complete
}

// begin takes the start of the dump, which stands in line.
func (b *builder) begin(start grammar.Start, line, before string, limits Limits) {
	b.begun, b.before = true, before
	b.inText = strings.TrimSpace(line[:start.Offset]) != ""
	b.takeStart(start)
	b.groups.maxGroups = cmp.Or(limits.Groups, 10_000)
	b.groups.maxListed = cmp.Or(limits.Goroutines, 1_000_000)
	b.stacks.maxFrames = cmp.Or(limits.Frames, 256)
	b.stacks.maxSize = b.groups.maxGroups * 4096
}

func (b *builder) size() int {
	return b.stacks.size + b.groups.size() + len(b.message.text) + len(b.before)
}

func (b *builder) take(line string, t *grammar.Token) {
	switch t.Role {
	case grammar.RoleStart:
		b.takeStart(t.Start)
	case grammar.RoleReprint:
		b.takeReprint(t.Start)
	case grammar.RoleMessage:
		b.message.addLine(t.Text)
	case grammar.RoleBlank:
		b.message.blank = true
	case grammar.RoleSignal:
		b.dump.Signal.read(t.Text)
	case grammar.RoleTest:
		if len(b.dump.Tests) < maxTests {
			b.dump.Tests = append(b.dump.Tests, keep(t.Text))
		}
	case grammar.RoleRegisters:
		b.takeRegisters(t.Text)
	case grammar.RoleHeader, grammar.RoleSystem, grammar.RoleAside, grammar.RoleAccess, grammar.RoleOrigin, grammar.RoleGroup:
		b.openSection(t)
	case grammar.RoleCall, grammar.RoleCCall, grammar.RoleCreator, grammar.RolePosition, grammar.RoleFrame, grammar.RoleElision:
		if b.section == noSection {
			b.section = headerlessSection
			b.stacks.open()
		}
		b.stacks.take(line, t)
	case grammar.RoleText, grammar.RoleNote:
	}
}

func (b *builder) takeStart(start grammar.Start) {
	if b.form == grammar.FormPreamble || b.form == grammar.FormRule {
		b.message = message{} // these lead up to the error, but are not its name
	}
	b.form = start.Form
	b.message.start(start.Message)
	if start.Form == grammar.FormSignal {
		b.dump.Signal.readStart(start.Message)
	}
}

// takeReprint lets the runtime's printing of a death replace a logger's. After a logger's Fatal,
// the signal is only its way to exit, so its message and first stack stay.
func (b *builder) takeReprint(start grammar.Start) {
	b.closeSection()
	b.superseded = true
	if b.form == grammar.FormLogFatal {
		b.dump.Signal.readStart(start.Message)
		return
	}
	b.message, b.inText, b.printed = message{}, false, 0
	b.takeStart(start)
}

func (b *builder) takeRegisters(text string) {
	for !b.threadDone && len(b.dump.Registers) < maxRegisters {
		name, value, rest, ok := grammar.CutRegister(text)
		if !ok {
			return
		}
		b.dump.Registers = append(b.dump.Registers, Register{Name: keep(name), Value: value})
		text = rest
	}
}

func (b *builder) openSection(t *grammar.Token) {
	b.closeSection()
	b.stacks.open()
	b.threadDone = len(b.dump.Registers) > 0
	b.header, b.members = grammar.Header{}, 1
	switch t.Role {
	case grammar.RoleHeader:
		b.section, b.header = goroutineSection, t.Header
		if t.Header.ID == 0 {
			b.section = systemSection
		}
	case grammar.RoleSystem:
		b.section = systemSection
	case grammar.RoleGroup:
		b.section, b.members = profileSection, t.Line
	case grammar.RoleOrigin:
		b.section, b.header.ID = originSection, t.Header.ID
	case grammar.RoleAccess:
		b.section = asideSection
		if len(b.dump.Accesses) < maxAccesses {
			b.section = accessSection
			b.dump.Accesses = append(b.dump.Accesses, parseAccess(t.Text))
		}
	default:
		b.section = asideSection
	}
}

func (b *builder) closeSection() {
	leaf, whole := b.stacks.close()
	switch b.section {
	case goroutineSection:
		b.closeGoroutine(leaf, whole)
	case profileSection:
		b.groups.add(leaf, whole, &grammar.Header{Leaked: strings.HasPrefix(b.message.head(), "goroutineleak")}, b.members, &b.stacks)
	case systemSection:
		if b.dump.System.Frames == nil {
			b.dump.System = leaf.stack()
		}
	case headerlessSection:
		// Without a position, it was a line of the message that looked like a call.
		if stack := leaf.stack(); !b.hasFirst && slices.ContainsFunc(stack.Frames, func(f Frame) bool { return f.File != "" }) {
			b.dump.First, b.hasFirst = Group{Stack: stack}, true
		}
	case accessSection:
		b.dump.Accesses[len(b.dump.Accesses)-1].Stack = leaf.stack()
	case originSection:
		frames := leaf.stack().Frames
		for i := range b.dump.Accesses {
			if b.dump.Accesses[i].Goroutine == b.header.ID && len(frames) > 0 {
				b.dump.Accesses[i].Creator = frames[0]
			}
		}
	case noSection, asideSection:
	}
	b.section = noSection
}

func (b *builder) closeGoroutine(leaf *node, whole bool) {
	if b.superseded {
		b.groups.reset()
		b.superseded, b.hasFirst = false, b.form == grammar.FormLogFatal
	}
	b.printed++
	if !b.hasFirst {
		member := goroutineOf(&b.header)
		member.Parent, member.Awaits = b.stacks.parent, awaitedAt(leaf).address(b.stacks.args)
		detail, _ := detailOf(member, &b.header, leaf, b.stacks.args)
		b.hasFirst = true
		b.dump.First = Group{
			Stack: leaf.stack(), State: keep(b.header.State), Leaked: b.header.Leaked,
			Count: 1, MinWait: member.Wait, MaxWait: member.Wait, Goroutines: []Goroutine{member}, Details: []Detail{detail},
		}
	}
	if !b.groups.isRepeat(&b.header) {
		b.groups.add(leaf, whole, &b.header, 1, &b.stacks)
	}
}

func (b *builder) finish() *Dump {
	b.closeSection()
	dump := b.dump
	b.groups.fill(&dump)
	dump.Truncated = dump.Truncated || b.stacks.truncated
	dump.Message = b.message.String()
	dump.Kind = b.kind()
	if dump.Kind == LogFatal && dump.Message == "" {
		dump.Message = grammar.LogMessage(b.before)
		dump.Message = strings.Clone(dump.Message[:min(len(dump.Message), maxMessage)])
	}
	return &dump
}

func (b *builder) kind() Kind {
	switch b.form {
	case grammar.FormFatalError, grammar.FormPreamble:
		return FatalError
	case grammar.FormSignal:
		return FatalSignal
	case grammar.FormLogFatal:
		return LogFatal
	case grammar.FormRecovered:
		return RecoveredPanic
	case grammar.FormRace:
		return DataRace
	case grammar.FormPanic:
		if grammar.IsTestTimeout(b.message.head()) {
			return TestTimeout
		}
		if !b.loggedByProgram(b.dump.First) {
			return Panic
		}
	default:
	}
	frames := b.dump.First.Frames
	switch {
	case slices.ContainsFunc(frames, func(f Frame) bool { return grammar.IsFatalLogger(f.Function) }):
		return LogFatal
	case slices.ContainsFunc(frames, isPanic), b.form == grammar.FormPanic && b.bare:
		return RecoveredPanic
	default:
		return StackDump
	}
}

// loggedByProgram reports whether a "panic:" line came from a program's own handler. The runtime
// shows no stack printer, and shows frames above a panic only after listing a second one.
func (b *builder) loggedByProgram(first Group) bool {
	if len(first.Frames) == 0 {
		return false
	}
	if b.bare {
		return true
	}
	if grammar.IsStackPrinter(first.Frames[0].Function) {
		// If the runtime's own stack follows, this one was part of the panic's value.
		return b.inText || b.printed <= first.Count && !b.message.recovered
	}
	return b.inText && b.message.last == 0 && !b.message.recovered &&
		(first.Count == 0 || slices.IndexFunc(first.Frames, isPanic) > 0)
}

func isPanic(f Frame) bool { return grammar.IsPanicFrame(f.Function, f.File) }

func goroutineOf(h *grammar.Header) Goroutine {
	const maxMinutes = int(time.Duration(1<<63-1) / time.Minute)
	return Goroutine{ID: h.ID, Wait: time.Duration(min(h.Minutes, maxMinutes)) * time.Minute, Locked: h.Locked}
}

// keep copies text out of the caller's line, so that the line can be freed.
func keep(text string) string { return strings.Clone(clip(text)) }

func clip(text string) string { return text[:min(len(text), maxText)] }
