package dump

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/otel-gocrash/gocrash/internal/traceback"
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

// A Builder turns tokens into a Dump. It decides nothing. The zero Builder is ready to use.
type Builder struct {
	Limits Limits

	begun   bool
	dump    Dump
	kind    traceback.Kind
	message message

	stacks  stackTree
	groups  groupTable
	section section
	header  traceback.Header // of the current section
	members int              // goroutines in the current section

	hasFirst   bool
	replaces   traceback.Replacement // once another goroutine has been read
	threadDone bool                  // the first thread's registers are complete
}

func (b *Builder) begin() {
	b.begun = true
	b.groups.maxGroups = cmp.Or(b.Limits.Groups, 10_000)
	b.groups.maxListed = cmp.Or(b.Limits.Goroutines, 1_000_000)
	b.stacks.maxFrames = cmp.Or(b.Limits.Frames, 256)
	b.stacks.maxSize = b.groups.maxGroups * 4096
}

// Begun reports whether the builder has taken a token.
func (b *Builder) Begun() bool { return b.begun }

// Kind returns the kind of the dump, as far as its lines have shown.
func (b *Builder) Kind() traceback.Kind { return cmp.Or(b.kind, traceback.StackDump) }

// Size estimates the bytes of memory that the dump holds.
func (b *Builder) Size() int { return b.stacks.size + b.groups.size() + len(b.message.text) }

// SoFar returns the dump as it stands. The builder can go on.
func (b *Builder) SoFar() *Dump {
	c := *b
	c.dump.Accesses, c.groups = slices.Clone(b.dump.Accesses), b.groups.clone()
	return c.Finish()
}

// Take adds a line that has been read.
func (b *Builder) Take(t *traceback.Token) {
	if !b.begun {
		b.begin()
	}
	b.kind = t.Kind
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
		}
	case traceback.RoleRegisters:
		b.takeRegisters(t.Text)
	case traceback.RoleHeader, traceback.RoleSystem, traceback.RoleAside, traceback.RoleAccess, traceback.RoleOrigin, traceback.RoleGroup:
		b.openSection(t)
	case traceback.RoleCall, traceback.RoleCCall, traceback.RoleCreator, traceback.RolePosition, traceback.RoleFrame, traceback.RoleFunction, traceback.RoleElision:
		if b.section == noSection {
			b.section = headerlessSection
			b.openStack()
		}
		b.stacks.take(t)
	case traceback.RoleText, traceback.RoleNote:
	}
	if t.Wording != traceback.NoWords {
		b.message.take(t.Wording, t.Words)
	}
}

func (b *Builder) openStack() {
	if b.stacks.root == nil {
		b.message.beforeStack = len(b.message.text)
	}
	b.stacks.open()
}

func (b *Builder) takeRegisters(text string) {
	for !b.threadDone && len(b.dump.Registers) < maxRegisters {
		name, value, rest, ok := traceback.CutRegister(text)
		if !ok {
			return
		}
		b.dump.Registers = append(b.dump.Registers, Register{Name: keep(name), Value: value})
		text = rest
	}
}

func (b *Builder) openSection(t *traceback.Token) {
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

func (b *Builder) closeSection() {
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
	if traceback.IsOutermostFirst(functions) {
		slices.Reverse(stack.Frames)
	}
	return stack
}

func (b *Builder) closeGoroutine(leaf *node, whole bool) {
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

// Follow takes the frames at the beginning of text that repeat a known stack, and returns the rest.
func (b *Builder) Follow(text string) (rest string, frames int) { return b.stacks.follow(text) }

// Finish returns the dump. The builder is then used up.
func (b *Builder) Finish() *Dump {
	b.closeSection()
	dump := b.dump
	b.groups.fill(&dump)
	dump.Truncated = dump.Truncated || b.stacks.truncated
	dump.Kind, dump.Message = b.Kind(), b.message.String()
	return &dump
}

func goroutineOf(h *traceback.Header) Goroutine {
	const maxMinutes = int(time.Duration(1<<63-1) / time.Minute)
	return Goroutine{ID: h.ID, Wait: time.Duration(min(h.Minutes, maxMinutes)) * time.Minute, Locked: h.Locked}
}

// keep copies text out of the caller's line, so that the line can be freed.
func keep(text string) string { return strings.Clone(clip(text)) }

func clip(text string) string { return text[:min(len(text), maxText)] }
