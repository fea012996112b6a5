package identity

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/otel-gocrash/gocrash/internal/ascii"
	"github.com/otel-gocrash/gocrash/internal/crash/cause"
	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

// fingerprintVersion starts every fingerprint. Users keep fingerprints in alerts and tickets:
// a change that gives a known bug another value needs a new version.
const fingerprintVersion = "v1-"

const (
	// callDepth functions name a place: enough to see past a helper and the helper's helper,
	// and few enough that a change far up the stack does not make a new bug.
	callDepth = 3
	// Releases elide different parts of a deep stack. All print its 50 innermost frames, of
	// which the runtime's own take a few.
	callWindow = 40
)

// Fingerprint is equal for dumps with the same cause and call path. It is fingerprintVersion and the first
// 16 hex digits of the SHA-256 of the fault's key and the lines of [Facts.identity]. For example:
//
//	printf 'panic\nmain.must\nmain.readPort\nmain.main' | sha256sum | cut -c1-16
func (c *Facts) Fingerprint() string {
	return fingerprintVersion + hash(append([]string{faultOf(c.Dump, c.Cause).key}, c.identity()...))
}

// identity returns what sets this bug apart from others of its cause.
func (c *Facts) identity() []string {
	for _, attempt := range [...]func() []string{c.raceIdentity, c.cycleIdentity, c.failureIdentity, c.testIdentity, c.crowdIdentity} {
		if names := attempt(); len(names) > 0 {
			return names
		}
	}
	if c.Cause != schema.Other && c.Cause != schema.RuntimeError {
		return nil // the wording of a known cause changes between releases
	}
	return []string{withoutValues(c.Dump.Message)}
}

// raceIdentity is sorted, because either access can come first.
func (c *Facts) raceIdentity() []string {
	var sides []string
	for _, a := range c.Dump.Accesses {
		if names := callPath(a.Stack); len(names) > 0 {
			sides = append(sides, strings.Join(names, " "))
		} else if len(a.Frames) > 0 {
			sides = append(sides, stableName(a.Frames[0]))
		}
	}
	slices.Sort(sides)
	return slices.Compact(sides)
}

// cycleIdentity is sorted, because the stack can run out at any point of the cycle.
func (c *Facts) cycleIdentity() []string {
	if c.Cause != schema.StackOverflow {
		return nil
	}
	var names []string
	for _, f := range symbol.Cycle(c.Failed.Frames) {
		names = append(names, stableName(f))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (c *Facts) failureIdentity() []string {
	if len(c.Failed.Frames) == 0 {
		return nil
	}
	names := callPath(c.Failed)
	if len(names) == 0 {
		// The standard library alone failed: bystanders must not name the bug.
		if c.Dump.Kind == parser.Panic || c.Dump.Kind == parser.RecoveredPanic || c.Dump.Kind == parser.LogFatal {
			return []string{withoutValues(c.Dump.Message)}
		}
		return nil
	}
	if callee := libraryCall(c.Failed.Frames); callee != "" {
		names = append(names, callee)
	}
	return names
}

// libraryCall names the standard function that failed for the application, such as
// regexp.MustCompile. It leaves out those that some builds do not print.
func libraryCall(frames []parser.Frame) string {
	i := slices.IndexFunc(frames, symbol.IsApplication)
	if i < 1 {
		return ""
	}
	pkg, name := symbol.Split(frames[i-1].Function)
	declared, closure := symbol.Declaration(name)
	intrinsic := symbol.Within(pkg, "runtime") || pkg == "sync/atomic" || pkg == "math/bits"
	if !symbol.StdPackages[pkg] || intrinsic || closure || strings.IndexFunc(declared, unicode.IsUpper) != 0 {
		return ""
	}
	return stableName(frames[i-1])
}

// testIdentity names a time-out by where its test blocks, not by what runs in the background.
func (c *Facts) testIdentity() []string {
	var least []string
	for _, g := range c.Tests {
		if names := callPath(g.Stack); least == nil || slices.Compare(names, least) < 0 {
			least = names
		}
	}
	return least
}

// crowdIdentity names the largest group of application stacks. The order in which goroutines are
// printed varies, so a tie goes to the first in the alphabet.
func (c *Facts) crowdIdentity() []string {
	counts := map[string]int{}
	for i := range c.Dump.Groups {
		g := &c.Dump.Groups[i]
		if names := callPath(g.Stack); len(names) > 0 {
			counts[strings.Join(names, "\n")] += g.Count
		}
	}
	largest := ""
	for place, n := range counts {
		if n > counts[largest] || n == counts[largest] && place < largest {
			largest = place
		}
	}
	if largest == "" {
		return callPath(c.Dump.First.Stack)
	}
	return []string{largest}
}

// callPath returns the stable names of a stack's innermost application functions.
func callPath(s parser.Stack) []string {
	var (
		names   []string
		counted int
		named   bool // some name carries its package
	)
	frames := s.Frames[max(slices.IndexFunc(s.Frames, symbol.IsApplication), 0):]
	for _, f := range frames[:min(len(frames), callWindow)] {
		if !symbol.IsApplication(f) || symbol.IsWrapper(f) || len(names) > 0 && isGoWrapper(f, s.Creator) {
			continue
		}
		name := stableName(f)
		_, function := symbol.Split(f.Function)
		declared, closure := symbol.Declaration(function)
		switch last := len(names) - 1; {
		case slices.Contains(names, name):
		case last >= 0 && names[last] == closureName(f, declared):
			// A closure and the function around it are one: until Go 1.22 a defer's wrapper
			// looked like a closure.
			names[last] = name
		case counted == callDepth:
			return names
		default:
			names = append(names, name)
			if !isAssertion(declared) {
				counted++
			}
		}
		named = named || !closure
	}
	if !named && symbol.IsApplication(s.Creator) {
		names = append(names, "go "+stableName(s.Creator))
	}
	return names
}

// isGoWrapper knows a go statement's wrapper in Go 1.18 to 1.21, which named it like a closure.
func isGoWrapper(f, creator parser.Frame) bool {
	return f.Line == creator.Line && f.File == creator.File && symbol.IsClosure(f.Function)
}

// assertionPrefixes start the names of helpers that fail for their callers. They match inside a
// word too: checkout then adds one more caller, and version 1 of the fingerprint keeps that.
var assertionPrefixes = []string{"must", "assert", "check", "ensure", "require", "panic", "fatal", "fail", "die"}

func isAssertion(name string) bool {
	return slices.ContainsFunc(assertionPrefixes, func(prefix string) bool { return ascii.HasPrefixFold(name, prefix) })
}

// stableName spells a frame's function the same in every build.
func stableName(f parser.Frame) string {
	if f.Function == "" {
		return path.Base(f.File)
	}
	pkg, name := symbol.Split(f.Function)
	declared, closure := symbol.Declaration(name)
	switch {
	case closure:
		return closureName(f, declared)
	case declared == "init":
		return pkg + ".init"
	default:
		return pkg + "." + symbol.PlainName(name)
	}
}

// closureName has the file in place of the package, because inlining puts the caller's package
// and name before a closure's.
func closureName(f parser.Frame, declared string) string {
	return path.Base(f.File) + ":" + declared
}

const enclosed = `"[^"]*"|'[^']*'|\[[^\]]*\]|\{[^}]*\}|\([^)]*\)|` + "`[^`]*`"

// messagePart matches a quotation or a bracket, or else a word and any value after its "=".
var messagePart = regexp.MustCompile(`[\s\v\x85\pZ]*(?:` + enclosed + `|([^ \t=]*)(?:=(?:` + enclosed + `|[^ ]*))?)`)

// withoutValues keeps the plain words of a message's first line. A word with a digit or a sign in it is a value.
// [wordsOf] knows more kinds of words and values, but version 1 of the fingerprint is older.
func withoutValues(message string) string {
	line, _, _ := strings.Cut(cause.Head(message), "\n")
	var words []string
	for _, part := range messagePart.FindAllStringSubmatch(strings.TrimSpace(line), -1) {
		word := strings.TrimRight(part[1], ":,.;!?")
		if strings.TrimFunc(word, unicode.IsLetter) != "" {
			word = caseless(word)
		}
		if word != "" {
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}
