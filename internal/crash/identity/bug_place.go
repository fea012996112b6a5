package identity

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/internal/english"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

// This file finds the function that a bug lies in, and spells it the same in every build.

// place returns the innermost function of the user's own, or else the one that started the goroutine.
// A helper that raised the failure for its caller is passed over.
func (c *Facts) place(s parser.Stack, raised bool) parser.Frame {
	frames := slices.DeleteFunc(slices.Clone(s.Frames), func(f parser.Frame) bool { return isGoWrapper(f, s.Creator) })
	return outOfMain(cmp.Or(c.Modules.Place(frames, raised), c.Modules.Place([]parser.Frame{s.Creator}, raised)), s)
}

// failurePlace names the stack that failed. One with no application code is named by the library's function,
// unless something else already tells the bug.
func (c *Facts) failurePlace(raised, hasWords bool) parser.Frame {
	frames := c.Helpers.Below(c.Failed.Frames, c.Modules)
	if f := c.place(parser.Stack{Frames: frames, Creator: c.Dump.First.Creator}, raised); f != (parser.Frame{}) {
		return f
	}
	at := slices.IndexFunc(frames, func(f parser.Frame) bool { return !f.C && !symbol.IsPrimitive(f) && !symbol.IsWrapper(f) })
	// Any code can ask for the memory that is too much, or come upon memory that other code has damaged.
	if at < 0 || hasWords || c.Cause == schema.OutOfMemory || c.Cause == schema.MemoryCorruption {
		return parser.Frame{}
	}
	return frames[at]
}

// libraryFile matches a file whose directory could be a package's, and is no build's root such as /app or /tmp/build7.
var libraryFile = regexp.MustCompile(`[^/]/([a-z]+)/[^/]+\.go$`)

// outOfMain gives a closure that was inlined into package main the package of its directory, unless
// something shows that main lies there.
func outOfMain(f parser.Frame, s parser.Stack) parser.Frame {
	name, inMain := strings.CutPrefix(f.Function, "main.")
	if !inMain || !isInlined(name) || path.Base(f.File) == "main.go" || strings.Contains(f.File, "/cmd/") {
		return f
	}
	dir := libraryFile.FindStringSubmatch(f.File)
	if dir == nil {
		return f
	}
	for _, other := range append(slices.Clip(s.Frames), s.Creator) {
		if name, ok := strings.CutPrefix(other.Function, "main."); ok && !isInlined(name) && path.Dir(other.File) == path.Dir(f.File) {
			return f
		}
	}
	f.Function = dir[1] + "." + name
	return f
}

// accessPlace names one side of a race, also one that lies wholly in the standard library.
func (c *Facts) accessPlace(s parser.Stack) parser.Frame {
	if f := c.place(s, false); f != (parser.Frame{}) || len(s.Frames) == 0 {
		return f
	}
	return s.Frames[0]
}

func (c *Facts) nameOf(f parser.Frame) label {
	pkg, name := symbol.Split(f.Function)
	name = symbol.WithoutTypeArguments(name)
	declared, closure := closureOf(name)
	switch {
	case f.Function == "":
		file := path.Join(c.packageDirectory(f.File), path.Base(f.File))
		return label{file, english.Clip(file)}
	case f.C:
		return label{f.Function, english.Clip(f.Function)}
	case closure:
		return closureNameOf(f, strings.ReplaceAll(pkg, "%2e", "."), declared, name)
	case strings.HasPrefix(name, "init."): // numbered, where a package has several
		name = "init"
	}
	title := symbol.ShortName(parser.Frame{Function: pkg + "." + name})
	return label{pkg + "." + symbol.PlainName(name), strings.ReplaceAll(title, "%2e", ".")}
}

// closureOf returns the function around a closure, with its pointer receiver, and whether name is a closure's.
func closureOf(name string) (declared string, ok bool) {
	declared, ok = symbol.Enclosing(name)
	before := name[:max(strings.LastIndex(name, "."+declared), 0)]
	if receiver := before[strings.LastIndexByte(before, '.')+1:]; strings.HasPrefix(receiver, "(*") {
		declared = receiver + "." + declared
	}
	return declared, ok
}

// isInlined reports whether name is a closure's, and has callers before the closure's own function.
func isInlined(name string) bool {
	name = symbol.WithoutTypeArguments(name)
	declared, ok := closureOf(name)
	return ok && strings.LastIndex(name, "."+declared) > 0
}

// closureNameOf names a closure by the function around it, because its number changes with any edit above.
// Inlining puts the caller's package and name before that function's, so there the file tells the package.
//
//	shop/mw.Recover.func1       /app/mw/mw.go    mw.Recover
//	main.main.Recover.func6     /app/mw/mw.go    mw.Recover
func closureNameOf(f parser.Frame, pkg, declared, name string) label {
	home := strings.TrimSuffix(path.Base(pkg), "_test")
	switch {
	case !isInlined(name):
	case pkg == "main":
		home = cmp.Or(libraryDirectory(f.File), home)
	default:
		home = directory(f.File)
	}
	file, title := home+"/"+path.Base(f.File), home+"."+declared
	// The closure of a package-level variable is in no function. One in a real init is "init.0.func1".
	if isVariables := strings.HasPrefix(name, "init.func") || strings.HasPrefix(name, "glob."); isVariables && declared == "init" && f.File != "" {
		title = strings.TrimPrefix(file, "main/")
	}
	return label{file + ":" + declared, english.Clip(title)}
}

// directory returns the name of a file's directory, without a module's version.
func directory(file string) string {
	name, _, _ := strings.Cut(path.Base(path.Dir(file)), "@")
	return name
}

// libraryDirectory returns the directory of a file that is surely in a package below its module's root,
// or "". The root's own name changes with the place of the build.
func libraryDirectory(file string) string {
	dir := directory(file)
	within := func(name string) bool { return strings.Contains("/"+file, "/"+name+"/") }
	if (within("internal") || within("pkg") || path.Base(file) == dir+".go") && !within("cmd") {
		return dir
	}
	return ""
}

var (
	// buildRoot matches the directories in which a module is often built, and the root of one under -trimpath.
	buildRoot = regexp.MustCompile(`^(?:(?:[A-Z]:)?/[^/]*|(?:github\.com|gitlab\.com|bitbucket\.org)/[^/]+/[^/]+|[^/]+\.[^/]+/[^/]+|command-line-arguments|` +
		`(?:.*/)?(?:app|src|source|build|builder|code|work|workdir|workspace|project|repo|tmp|go)\d*)$`)
	packageName  = regexp.MustCompile(`^[a-z][a-z_]*(?:\d{1,3}[a-z]*)?$`)
	majorVersion = regexp.MustCompile(`^v\d+(?:(?:alpha|beta)\d*)?$`)
)

// packageDirectory names the package of a file in a stack that has only positions, or is "" for the root of
// a module, whose name changes with the place of the build. Where it could be either, it is taken for a package:
// two ids for one bug hide nothing.
func (c *Facts) packageDirectory(file string) string {
	dir, name, frames := path.Dir(file), directory(file), c.Dump.First.Frames
	if c.Dump.Kind == parser.LogFatal && len(frames) == 1 { // a record's caller, whose path the logger has cut
		return libraryDirectory(file)
	}
	if majorVersion.MatchString(name) && c.packageDirectory(dir) != "" {
		return directory(dir) + "/" + name
	}
	isMain := strings.Contains("/"+file, "/cmd/") || slices.ContainsFunc(frames, func(f parser.Frame) bool { return f.File == dir+"/main.go" })
	if isMain || buildRoot.MatchString(dir) || !packageName.MatchString(name) || majorVersion.MatchString(name) {
		return libraryDirectory(file)
	}
	return name
}
