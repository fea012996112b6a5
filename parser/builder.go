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

var kinds = [...]Kind{
	grammar.StackDump: StackDump, grammar.Panic: Panic, grammar.FatalError: FatalError, grammar.FatalSignal: FatalSignal,
	grammar.TestTimeout: TestTimeout, grammar.LogFatal: LogFatal, grammar.RecoveredPanic: RecoveredPanic, grammar.DataRace: DataRace,
}

// A builder turns the grammar's tokens into a Dump. It decides nothing.
type builder struct {
	begun   bool
	dump    Dump
	kind    grammar.Kind
	message message

	stacks  stackTree
	groups  groupTable
	section section
	header  grammar.Header // of the current section
	members int            // goroutines in the current section

	hasFirst   bool
	replaces   grammar.Replacement // once another goroutine has been read
	threadDone bool                // the first thread's registers are complete
}

func (b *builder) begin(limits Limits) {
	b.begun = true
	b.groups.maxGroups = cmp.Or(limits.Groups, 10_000)
	b.groups.maxListed = cmp.Or(limits.Goroutines, 1_000_000)
	b.stacks.maxFrames = cmp.Or(limits.Frames, 256)
	b.stacks.maxSize = b.groups.maxGroups * 4096
}

func (b *builder) size() int { return b.stacks.size + b.groups.size() + len(b.message.text) }

// clone returns a builder that can be finished without changing this one's dump.
func (b *builder) clone() *builder {
	c := *b
	c.dump.Accesses, c.groups = slices.Clone(b.dump.Accesses), b.groups.clone()
	return &c
}

func (b *builder) take(t *grammar.Token) {
	b.kind = t.Kind
	if t.Replaces != grammar.NoStacks {
		b.closeSection()
		b.replaces = t.Replaces
	}
	switch t.Role {
	case grammar.RoleStart:
		b.dump.Signal.readStart(t.Text)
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
	case grammar.RoleCall, grammar.RoleCCall, grammar.RoleCreator, grammar.RolePosition, grammar.RoleFrame, grammar.RoleFunction, grammar.RoleElision:
		if b.section == noSection {
			b.section = headerlessSection
			b.openStack()
		}
		b.stacks.take(t)
	case grammar.RoleText, grammar.RoleNote:
	}
	if t.Wording != grammar.NoWords {
		b.message.take(t.Wording, t.Words)
	}
}

func (b *builder) openStack() {
	if b.stacks.root == nil {
		b.message.beforeStack = len(b.message.text)
	}
	b.stacks.open()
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
	b.openStack()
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
		b.section, b.header, b.members = profileSection, t.Header, t.Line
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
		b.groups.add(leaf, whole, &b.header, b.members, &b.stacks)
	case systemSection:
		if b.dump.System.Frames == nil {
			b.dump.System = leaf.stack()
		}
	case headerlessSection:
		// Without a position, it was a line of the message that looked like a call.
		if stack := leaf.stack(); !b.hasFirst && slices.ContainsFunc(stack.Frames, func(f Frame) bool { return f.File != "" }) {
			b.dump.First, b.hasFirst = Group{Stack: innermostFirst(stack)}, true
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

func innermostFirst(stack Stack) Stack {
	functions := make([]string, len(stack.Frames))
	for i, f := range stack.Frames {
		functions[i] = f.Function
	}
	if grammar.IsOutermostFirst(functions) {
		slices.Reverse(stack.Frames)
	}
	return stack
}

func (b *builder) closeGoroutine(leaf *node, whole bool) {
	if b.replaces != grammar.NoStacks {
		b.groups.reset()
		b.replaces, b.hasFirst = grammar.NoStacks, b.hasFirst && b.replaces == grammar.AllButFirst
	}
	if !b.hasFirst {
		member := goroutineOf(&b.header)
		calls, _ := leaf.calls()
		member.Parent, member.Awaits = b.stacks.parent, awaitedAt(calls).address(b.stacks.args)
		detail, _ := detailOf(member, &b.header, calls, b.stacks.args)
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
	dump.Kind, dump.Message = kinds[b.kind], b.message.String()
	return &dump
}

func goroutineOf(h *grammar.Header) Goroutine {
	const maxMinutes = int(time.Duration(1<<63-1) / time.Minute)
	return Goroutine{ID: h.ID, Wait: time.Duration(min(h.Minutes, maxMinutes)) * time.Minute, Locked: h.Locked}
}

// keep copies text out of the caller's line, so that the line can be freed.
func keep(text string) string { return strings.Clone(clip(text)) }

func clip(text string) string { return text[:min(len(text), maxText)] }
