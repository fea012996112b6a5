package symbol

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/parser"
)

// Helpers are packages, types or functions of the user's own that only fail for their caller, such as
// "example.com/shop/bug" or "bug.Report". The start of an import path may be left out.
type Helpers []string

// Below drops the helpers on top of a stack, with what they called, if a caller is left.
// A closure or another package of the user's own is code that a helper calls back, and fails for itself.
func (h Helpers) Below(frames []parser.Frame, m Modules) []parser.Frame {
	if len(h) == 0 {
		return frames
	}
	from := 0
	for i, helper := range frames[:min(len(frames), cycleWindow)] {
		calledBack := func(f parser.Frame) bool {
			return m.Own(f) && !IsWrapper(f) && !IsHelper(f) && (IsClosure(f.Function) || path.Dir(f.File) != path.Dir(helper.File))
		}
		if h.has(helper) && !slices.ContainsFunc(frames[from:i], calledBack) {
			from = i + 1
		}
	}
	if !slices.ContainsFunc(frames[from:], IsApplication) {
		return frames
	}
	return frames[from:]
}

func (h Helpers) has(f parser.Frame) bool {
	if !IsApplication(f) {
		return false
	}
	pkg, name := Split(f.Function)
	name = PlainName(WithoutTypeArguments(name))
	return slices.ContainsFunc(h, func(helper string) bool {
		helper = PlainName(WithoutTypeArguments(withoutWildcard(helper)))
		// Where a frame may lack its package, its directory tells. The module's path is seldom part of that.
		byFile := mayBeShort(pkg) && (names(path.Base(helper), path.Dir(f.File), PlainName(WithoutTypeArguments(f.Function))) || fileInPackage(f.File, helper))
		return byFile || names(helper, packageOf(f), name)
	})
}

// names reports whether helper is a package that pkg is or lies below, or a type or a function in pkg that name belongs to.
func names(helper, pkg, name string) bool {
	isBelow := strings.Contains(helper, "/") && strings.Contains("/"+pkg+"/", "/"+helper+"/")
	full := "/" + pkg + "." + name + "."
	at := strings.LastIndex(full, "/"+helper+".")
	return isBelow || at >= 0 && at+len(helper) >= len(pkg)
}

// Place returns the function that a failure is named after: the innermost of the [Modules.Preferred].
// If the program raised the failure itself, those that are named like helpers are passed over.
func (m Modules) Place(frames []parser.Frame, raised bool) parser.Frame {
	frames = m.Preferred(frames)
	if len(frames) == 0 {
		return parser.Frame{}
	}
	at := slices.IndexFunc(frames, func(f parser.Frame) bool { return !raised || !IsHelper(f) })
	return frames[max(at, 0)]
}

// The names of helpers that fail for their callers. They go by whole words, and a word that names a
// thing makes it a function like any other: checkErr is a helper, checkStock and checkout are not.
var (
	helperName = regexp.MustCompile(`^(?:` +
		`(?:[mM]ust|[aA]ssert)(?:f|[A-Z0-9_].*)?|` +
		`(?i:panic|fatal|fail|die|exit|abort|throw|bug|unreachable|invariant)(?:f|ln|Err|(?:If|On|Unless|When|With)(?:[A-Z].*)?)?|` +
		`(?i:check|ensure|require|expect|verify|handle)(?:No|Not)?(?:Err|Error|Nil|OK|Ok|True|False|Equal|Fatal)f?|` +
		`(?:or|.*Or)(?:Die|Panic|Fatal|Exit)` +
		`)$`)
	// As methods, these mostly do work of their own.
	helperFunction = regexp.MustCompile(`^(?i:check|ensure|require|expect)[f0-9]?$`)
	helperPackages = SetOf([]string{"must", "assert", "require", "invariant"})
)

// IsHelper reports whether f is named like a function that fails for its caller.
func IsHelper(f parser.Frame) bool {
	pkg, name := Split(f.Function)
	name = WithoutTypeArguments(name)
	declared, _ := Declaration(name)
	return helperPackages[path.Base(pkg)] || helperName.MatchString(declared) || helperFunction.MatchString(name)
}
