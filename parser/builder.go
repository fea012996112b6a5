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

// A section is what a stack belongs to. It goes by the role of its heading, and these have none.
const (
	noSection  = traceback.RoleBlank
	headerless = traceback.RoleFrames
)

// A builder turns tokens into a Dump. It decides nothing. It is the [traceback.Taker] of a Parser.
type builder struct {
	dump    Dump
	message message
	test    testRun

	stacks  stackTree
	groups  groupTable
	section traceback.Role   // of the stack being read
	header  traceback.Header // of the current section
	members int              // its goroutines, if it is a profile's group
	block   []byte           // its lines, if they are not in the runtime's layout
	inValue bool             // they are a part of the message too

	hasFirst   bool
	replaces   traceback.Replacement // once another goroutine has been read
	threadDone bool                  // the first thread's registers are complete
}

func (b *builder) Take(t *traceback.Token) {
	if t.Decision != nil {
		b.dump.Kind, b.dump.Reason = Kind(t.Decision.Kind), t.Decision.Reason
	}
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
			b.openStack(headerless)
		}
		b.takeFrame(t)
	case traceback.RoleText, traceback.RoleNote:
	}
	if t.Wording != traceback.NoWords {
		b.message.take(t.Wording, t.Words)
	}
}

func (b *builder) SkipKnown(text string, prefix traceback.Prefix) (rest string, frames int) {
	return b.stacks.follow(text, prefix)
}

func (b *builder) Detach() {
	for _, text := range []*string{&b.header.State, &b.header.Labels, &b.stacks.pending.frame.Function, &b.stacks.pending.frame.File} {
		*text = strings.Clone(*text)
	}
	for i, args := range b.stacks.args {
		b.stacks.args[i] = strings.Clone(args)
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

func (b *builder) openStack(section traceback.Role) {
	b.section = section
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
	b.openStack(t.Role)
	b.threadDone = len(b.dump.Registers) > 0
	b.header, b.members = t.Header, t.Line
	switch {
	case t.Role == traceback.RoleHeader && t.Header.ID == 0:
		b.section = traceback.RoleSystem
	case t.Role == traceback.RoleAccess && len(b.dump.Accesses) == maxAccesses:
		b.section = traceback.RoleAside
	case t.Role == traceback.RoleAccess:
		b.dump.Accesses = append(b.dump.Accesses, parseAccess(t.Text))
	}
}

func (b *builder) closeSection() {
	if len(b.block) > 0 {
		b.readBlock()
	}
	leaf, whole := b.stacks.close()
	switch b.section {
	case traceback.RoleHeader:
		b.closeGoroutine(leaf, whole)
	case traceback.RoleGroup:
		b.groups.add(leaf, whole, &b.header, b.members, &b.stacks)
	case traceback.RoleSystem:
		if b.dump.System.Frames == nil {
			b.dump.System = leaf.stack()
		}
	case headerless:
		// Without a position, it was a line of the message that looked like a call.
		if stack := leaf.stack(); !b.hasFirst && slices.ContainsFunc(stack.Frames, func(f Frame) bool { return f.File != "" || f.Line != 0 }) {
			b.dump.First, b.hasFirst = Group{Stack: stack}, true
		}
	case traceback.RoleAccess:
		b.dump.Accesses[len(b.dump.Accesses)-1].Stack = leaf.stack()
	case traceback.RoleOrigin:
		stack := leaf.stack()
		b.test.takeStack(stack)
		for i := range b.dump.Accesses {
			if b.dump.Accesses[i].Goroutine == b.header.ID && len(stack.Frames) > 0 {
				b.dump.Accesses[i].Creator = stack.Frames[0]
			}
		}
	default:
	}
	b.section = noSection
}

func (b *builder) closeGoroutine(leaf *node, whole bool) {
	if b.replaces != traceback.NoStacks {
		b.groups = groupTable{limits: b.groups.limits}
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
	dump.Kind, dump.Message = cmp.Or(dump.Kind, StackDump), b.message.String()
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
