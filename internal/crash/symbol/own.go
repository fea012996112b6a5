package symbol

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/parser"
)

// Modules are the import path prefixes of the user's own code. Without any, a file's place tells.
type Modules []string

// Own reports whether f is the user's own code. This is the only definition of that.
func (m Modules) Own(f parser.Frame) bool { return IsApplication(f) && m.owns(f) }

// owns is [Modules.Own] of application code.
func (m Modules) owns(f parser.Frame) bool {
	if len(m) == 0 {
		return !isDependency(f.File)
	}
	pkg, name := Split(f.Function)
	// A dependency's closure that was inlined into the user's code bears the user's package.
	borrowed := isDependency(f.File) && IsClosure(name) && !fileInPackage(f.File, pkg)
	return !borrowed && (pkg == "main" || m.covers(f))
}

// covers reports whether f lies below one of the prefixes.
func (m Modules) covers(f parser.Frame) bool {
	pkg := packageOf(f)
	return slices.ContainsFunc(m, func(prefix string) bool {
		prefix = withoutWildcard(prefix)
		return prefix != "" && (Within(pkg, prefix) || mayBeShort(pkg) && fileInPackage(f.File, prefix))
	})
}

func withoutWildcard(pattern string) string {
	return strings.TrimSuffix(strings.TrimSuffix(pattern, "..."), "/")
}

// packageOf returns the import path of the directory that a frame's name points to.
func packageOf(f parser.Frame) string {
	pkg, _ := Split(f.Function)
	return strings.ReplaceAll(strings.TrimSuffix(pkg, "_test"), "%2e", ".")
}

// Top returns the innermost frame of a listed module, or else of any application code.
func (m Modules) Top(frames []parser.Frame) parser.Frame {
	at := slices.IndexFunc(frames, IsApplication)
	if at < 0 {
		return parser.Frame{}
	}
	if len(m) > 0 {
		at += max(slices.IndexFunc(frames[at:], m.Own), 0)
	}
	return frames[at]
}

// Preferred returns the user's own frames, or else those that lie in no dependency, or else any application code.
func (m Modules) Preferred(frames []parser.Frame) []parser.Frame {
	frames = filter(frames, isWritten)
	for _, modules := range []Modules{m, nil} {
		if own := filter(frames, modules.owns); len(own) > 0 {
			return own
		}
	}
	return frames
}

// isWritten matches application code that the compiler did not make up.
func isWritten(f parser.Frame) bool { return IsApplication(f) && !IsWrapper(f) }

func filter(frames []parser.Frame, keep func(parser.Frame) bool) (kept []parser.Frame) {
	for _, f := range frames {
		if keep(f) {
			kept = append(kept, f)
		}
	}
	return kept
}

// dependencyFile matches the module cache, which -trimpath leaves as MODULE@VERSION, a vendor
// directory, and Bazel's external repositories.
var dependencyFile = regexp.MustCompile(`@v\d+\.\d+\.\d+[^/]*/|(^|/)vendor/[^/]+\.[^/]+/|(^|/)external/[^/]*[_~+][^/]*/`)

// isDependency spares most files the regular expression.
func isDependency(file string) bool {
	file = pathEnd(file)
	return (strings.Contains(file, "@v") || strings.Contains(file, "vendor/") || strings.Contains(file, "external/")) &&
		dependencyFile.MatchString(file)
}

// versionedFile matches MODULE@VERSION/PATH, in a module cache or as -trimpath leaves it.
var versionedFile = regexp.MustCompile(`^(?:.*/pkg/mod/|(?:[^@]*?/)??)([a-z0-9][^/@]*\.[^@]*)@(v\d+\.\d+\.\d+[^/]*)/(.+)$`)

// escapedCapital is how the module cache spells a capital letter.
var escapedCapital = regexp.MustCompile(`![a-z]`)

// Locate returns the module of a dependency's frame, its version and the file's path within it.
// The standard library's module is "std". For other code all are empty.
func Locate(f parser.Frame) (module, version, file string) {
	if dir := standardDir(f.File); dir != "" && IsStandard(f) {
		return "std", "", dir + "/" + path.Base(f.File)
	}
	if isDependency(f.File) {
		if parts := versionedFile.FindStringSubmatch(pathEnd(f.File)); parts != nil {
			unescape := func(s string) string { return strings.ToUpper(s[1:]) }
			return escapedCapital.ReplaceAllStringFunc(parts[1], unescape), escapedCapital.ReplaceAllStringFunc(parts[2], unescape), parts[3]
		}
	}
	return "", "", ""
}
