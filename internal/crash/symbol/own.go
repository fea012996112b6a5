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
func (m Modules) Own(f parser.Frame) bool {
	if !IsApplication(f) {
		return false
	}
	if len(m) == 0 {
		return !isDependency(f.File)
	}
	pkg, name := Split(f.Function)
	// A dependency's closure that was inlined into the user's code bears the user's package.
	borrowed := isDependency(f.File) && IsClosure(name) && !fileInPackage(f.File, pkg)
	return !borrowed && (pkg == "main" || m.prefixOf(f) != "")
}

// prefixOf returns the prefix that covers f, or "".
func (m Modules) prefixOf(f parser.Frame) string {
	pkg := packageOf(f)
	for _, prefix := range m {
		prefix = strings.TrimSuffix(strings.TrimSuffix(prefix, "..."), "/")
		if prefix != "" && (Within(pkg, prefix) || mayBeShort(pkg) && fileInPackage(f.File, prefix)) {
			return prefix
		}
	}
	return ""
}

// packageOf returns the import path of the directory that a frame's name points to.
func packageOf(f parser.Frame) string {
	pkg, _ := Split(f.Function)
	return strings.ReplaceAll(strings.TrimSuffix(pkg, "_test"), "%2e", ".")
}

// Top returns the innermost frame of a listed module, or else of any application code.
func (m Modules) Top(frames []parser.Frame) parser.Frame {
	at := -1
	if len(m) > 0 {
		at = slices.IndexFunc(frames, m.Own)
	}
	if at < 0 {
		at = slices.IndexFunc(frames, IsApplication)
	}
	if at < 0 {
		return parser.Frame{}
	}
	return frames[at]
}

// Preferred returns the user's own frames, or else those that lie in no dependency, or else any application code.
func (m Modules) Preferred(frames []parser.Frame) []parser.Frame {
	for _, keep := range []func(parser.Frame) bool{m.Own, Modules(nil).Own, IsApplication} {
		kept := slices.DeleteFunc(slices.Clone(frames), func(f parser.Frame) bool { return !keep(f) || IsWrapper(f) })
		if len(kept) > 0 {
			return kept
		}
	}
	return nil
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

// Locate returns a frame's module, its version and the file's path within it. Each is empty where it cannot be told.
// The standard library's module is "std", and a listed prefix is taken for a module.
func (m Modules) Locate(f parser.Frame) (module, version, file string) {
	if dir := standardDir(f.File); dir != "" && IsStandard(f) {
		return "std", "", path.Join(dir, path.Base(f.File))
	}
	if isDependency(f.File) {
		if parts := versionedFile.FindStringSubmatch(pathEnd(f.File)); parts != nil {
			unescape := func(s string) string { return strings.ToUpper(s[1:]) }
			return escapedCapital.ReplaceAllStringFunc(parts[1], unescape), escapedCapital.ReplaceAllStringFunc(parts[2], unescape), parts[3]
		}
	}
	module = m.prefixOf(f)
	// The directory of an inlined closure is not that of its name.
	if dir, ok := strings.CutPrefix(packageOf(f), module); ok && module != "" && f.File != "" && strings.HasSuffix(path.Dir(f.File), dir) {
		file = strings.TrimPrefix(path.Join(dir, path.Base(f.File)), "/")
	}
	return module, "", file
}
