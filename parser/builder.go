package parser

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/otel-gocrash/gocrash/internal/frames"
	"github.com/otel-gocrash/gocrash/internal/traceback"
)

// Bounds on the lists that only a damaged or hostile dump makes long.
const (
	maxRegisters = 128
	maxTests     = 1000
	maxAccesses  = 2
	maxBlock     = 256 << 10 // of a stack that is not in the runtime's layout
	maxText      = 2048      // of one name, path or state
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

// A builder turns tokens into a Dump. It decides nothing.
type builder struct {
	begun    bool
	dump     Dump
	decision *traceback.Decision
	message  message
	test     testRun

	stacks  stackTree
	groups  groupTable
	section section
	header  traceback.Header // of the current section
	members int              // goroutines in the current section
	block   []byte           // its lines, if they are not in the runtime's layout
	inValue bool             // they are a part of the message too

	hasFirst   bool
	replaces   traceback.Replacement // once another goroutine has been read
	threadDone bool                  // the first thread's registers are complete
}

func (b *builder) begin(limits Limits) {
	b.begun = true
	b.groups.maxGroups = cmp.Or(limits.Groups, 10_000)
	b.groups.maxListed = cmp.Or(limits.Goroutines, 1_000_000)
	b.stacks.maxFrames = cmp.Or(limits.Frames, 256)
	b.stacks.maxSize = b.groups.maxGroups * 4096
}

func (b *builder) kind() Kind {
	if b.decision == nil {
		return StackDump
	}
	return Kind(b.decision.Kind)
}

func (b *builder) size() int {
	return b.stacks.size + b.groups.size() + len(b.message.text) + len(b.block)
}

// clone returns a builder that can be finished without changing this one's dump.
func (b *builder) clone() *builder {
	c := *b
	c.dump.Accesses, c.groups = slices.Clone(b.dump.Accesses), b.groups.clone()
	return &c
}

func (b *builder) take(t *traceback.Token) {
	b.decision = cmp.Or(t.Decision, b.decision)
	if t.Replaces != traceback.NoStacks {
		b.closeSection()
		b.replaces = t.Replaces
	}
	switch t.Role {
	case traceback.RoleStart:
		b.dump.Signal.readStart(t.Text)
	case traceback.RoleBlank:
		b.message.blank = true
	case traceback.RoleSignal:
		b.dump.Signal.read(t.Text)
	case traceback.RoleTest:
		if len(b.dump.Tests) < maxTests {
			b.dump.Tests = append(b.dump.Tests, keep(t.Text))
			b.dump.TestTimes = append(b.dump.TestTimes, runningTime(t.Args))
		}
	case traceback.RoleTestName:
		b.test.takeName(t)
	case traceback.RoleLabels:
		b.header.Labels = t.Text
	case traceback.RoleRegisters:
		b.takeRegisters(t.Text)
	case traceback.RoleHeader, traceback.RoleSystem, traceback.RoleAside, traceback.RoleAccess, traceback.RoleOrigin, traceback.RoleGroup:
		b.openSection(t)
	case traceback.RoleCall, traceback.RoleCCall, traceback.RoleCreator, traceback.RolePosition, traceback.RoleFrame, traceback.RoleFrames, traceback.RoleElision:
		if b.section == noSection {
			b.section = headerlessSection
			b.openStack()
		}
		b.takeFrame(t)
	case traceback.RoleText, traceback.RoleNote:
	}
	if t.Wording != traceback.NoWords {
		b.message.take(t.Wording, t.Words)
	}
}

func (b *builder) takeFrame(t *traceback.Token) {
	if t.Role != traceback.RoleFrames {
		b.stacks.take(t)
		return
	}
	b.inValue = b.inValue || t.Wording == traceback.MoreWords
	if room := maxBlock - len(b.block); room > 0 {
		b.block = append(append(b.block, t.Text[:min(len(t.Text), room)]...), '\n')
	}
	b.dump.Truncated = b.dump.Truncated || len(b.block) > maxBlock
}

// readBlock makes frames of the lines that the section has gathered.
func (b *builder) readBlock() {
	stack := frames.Read(string(b.block))
	b.block, b.inValue = nil, false
	take := func(role traceback.Role, f frames.Frame) {
		b.stacks.take(&traceback.Token{Role: role, Text: f.Function})
		b.stacks.take(&traceback.Token{Role: traceback.RolePosition, File: f.File, Line: f.Line, InC: f.InC()})
	}
	for _, f := range stack.Frames {
		take(traceback.RoleCall, f)
	}
	if stack.Creator != (frames.Frame{}) {
		take(traceback.RoleCreator, stack.Creator)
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
		name, value, rest, ok := traceback.CutRegister(text)
		if !ok {
			return
		}
		b.dump.Registers = append(b.dump.Registers, Register{Name: keep(name), Value: value})
		text = rest
	}
}

func (b *builder) openSection(t *traceback.Token) {
	b.closeSection()
	b.openStack()
	b.threadDone = len(b.dump.Registers) > 0
	b.header, b.members = traceback.Header{}, 1
	switch t.Role {
	case traceback.RoleHeader:
		b.section, b.header = goroutineSection, t.Header
		if t.Header.ID == 0 {
			b.section = systemSection
		}
	case traceback.RoleSystem:
		b.section = systemSection
	case traceback.RoleGroup:
		b.section, b.header, b.members = profileSection, t.Header, t.Line
	case traceback.RoleOrigin:
		b.section, b.header.ID = originSection, t.Header.ID
	case traceback.RoleAccess:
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
	if len(b.block) > 0 {
		b.readBlock()
	}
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
		if stack := leaf.stack(); !b.hasFirst && slices.ContainsFunc(stack.Frames, func(f Frame) bool { return f.File != "" || f.Line != 0 }) {
			b.dump.First, b.hasFirst = Group{Stack: stack}, true
		}
	case accessSection:
		b.dump.Accesses[len(b.dump.Accesses)-1].Stack = leaf.stack()
	case originSection:
		b.test.takeStack(leaf.stack())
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
	if b.replaces != traceback.NoStacks {
		b.groups.reset()
		b.replaces, b.hasFirst = traceback.NoStacks, b.hasFirst && b.replaces == traceback.AllButFirst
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
	if b.inValue {
		b.message.take(traceback.Unquote, "") // no stack of the runtime's has followed
	}
	b.closeSection()
	dump := b.dump
	b.groups.fill(&dump)
	dump.Truncated = dump.Truncated || b.stacks.truncated
	dump.Kind, dump.Message = b.kind(), b.message.String()
	if b.decision != nil {
		dump.Reason = b.decision.Reason
	}
	b.test.fill(&dump)
	return &dump
}

func runningTime(text string) time.Duration {
	running, err := time.ParseDuration(text)
	if err != nil {
		return -1
	}
	return running
}

func goroutineOf(h *traceback.Header) Goroutine {
	const maxMinutes = int(time.Duration(1<<63-1) / time.Minute)
	return Goroutine{ID: h.ID, Wait: time.Duration(min(h.Minutes, maxMinutes)) * time.Minute, Locked: h.Locked}
}

// keep copies text out of the caller's line, so that the line can be freed.
func keep(text string) string { return strings.Clone(clip(text)) }

func clip(text string) string { return text[:min(len(text), maxText)] }
