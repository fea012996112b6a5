package identity

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/internal/english"
	"github.com/otel-gocrash/gocrash/parser"
)

// This file finds the function that a bug lies in, and spells it the same in every build.

// place returns the innermost function of the user's own, or else the one that started the goroutine.
// A helper that raised the failure for its caller is passed over.
func (c *Facts) place(s parser.Stack, raised bool) parser.Frame {
	frames := slices.DeleteFunc(slices.Clone(s.Frames), func(f parser.Frame) bool { return isGoWrapper(f, s.Creator) })
	if frames = c.Modules.Preferred(frames); len(frames) == 0 {
		frames = c.Modules.Preferred([]parser.Frame{s.Creator})
	}
	if len(frames) == 0 {
		return parser.Frame{}
	}
	at := slices.IndexFunc(frames, func(f parser.Frame) bool { return !raised || !isHelper(f) })
	return outOfMain(frames[max(at, 0)], s)
}

// libraryFile matches a file whose directory could be a package's, and is no build's root such as /app or /tmp/build7.
var libraryFile = regexp.MustCompile(`[^/]/([a-z]+)/[^/]+\.go$`)

// outOfMain gives a closure that was inlined into package main the package of its directory, unless
// something shows that main lies there.
func outOfMain(f parser.Frame, s parser.Stack) parser.Frame {
	name, inMain := strings.CutPrefix(f.Function, "main.")
	if !inMain || inlinedInto(name) == "" || path.Base(f.File) == "main.go" || strings.Contains(f.File, "/cmd/") {
		return f
	}
	dir := libraryFile.FindStringSubmatch(f.File)
	if dir == nil {
		return f
	}
	for _, other := range append(slices.Clip(s.Frames), s.Creator) {
		if name, ok := strings.CutPrefix(other.Function, "main."); ok && inlinedInto(name) == "" && path.Dir(other.File) == path.Dir(f.File) {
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
	helperPackages = symbol.SetOf([]string{"must", "assert", "require", "invariant"})
)

func isHelper(f parser.Frame) bool {
	pkg, name := symbol.Split(f.Function)
	name = withoutTypeArguments(name)
	declared, _ := symbol.Declaration(name)
	return helperPackages[path.Base(pkg)] || helperName.MatchString(declared) || helperFunction.MatchString(name)
}

// A placeName is a function as the id has it, and as the title shows it.
type placeName struct{ key, title string }

func nameOf(f parser.Frame) placeName {
	pkg, name := symbol.Split(f.Function)
	name = withoutTypeArguments(name)
	declared, closure := closureOf(name)
	switch {
	case f.Function == "":
		file := path.Join(libraryDirectory(f.File), path.Base(f.File))
		return placeName{file, english.Clip(file)}
	case closure:
		return closureNameOf(f, strings.ReplaceAll(pkg, "%2e", "."), declared, inlinedInto(name) != "")
	case strings.HasPrefix(name, "init."): // numbered, where a package has several
		name = "init"
	}
	title := symbol.ShortName(parser.Frame{Function: pkg + "." + name})
	return placeName{pkg + "." + receiverMarks.Replace(name), strings.ReplaceAll(title, "%2e", ".")}
}

// withoutTypeArguments drops "[...]", and the arguments that the race detector and profiles spell out.
func withoutTypeArguments(name string) string {
	depth := 0
	return strings.Map(func(r rune) rune {
		switch {
		case r == '[':
			depth++
		case r == ']':
			depth--
		case depth == 0:
			return r
		}
		return -1
	}, name)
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

// inlinedInto returns the callers that stand before a closure's own function in its name, or "".
func inlinedInto(name string) string {
	name = withoutTypeArguments(name)
	declared, ok := closureOf(name)
	if !ok {
		return ""
	}
	return name[:max(strings.LastIndex(name, "."+declared), 0)]
}

// closureNameOf names a closure by the function around it, because its number changes with any edit above.
// Inlining puts the caller's package and name before that function's, so there the file tells the package.
//
//	shop/mw.Recover.func1       /app/mw/mw.go    mw.Recover
//	main.main.Recover.func6     /app/mw/mw.go    mw.Recover
func closureNameOf(f parser.Frame, pkg, declared string, inlined bool) placeName {
	home := strings.TrimSuffix(path.Base(pkg), "_test")
	if inlined && pkg == "main" {
		home = cmp.Or(libraryDirectory(f.File), home)
	} else if inlined {
		home = directory(f.File)
	}
	return placeName{home + "/" + path.Base(f.File) + ":" + declared, english.Clip(home + "." + declared)}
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
