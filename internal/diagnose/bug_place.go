package diagnose

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/parser"
)

// This file finds the function that a bug lies in, and spells it the same in every build.

// ownCode tells the user's code from its dependencies: by these import paths, or else by where a file lies.
type ownCode modules

// dependencyFile matches the module cache, which -trimpath leaves as MODULE@VERSION, a vendor
// directory, and Bazel's external repositories.
var dependencyFile = regexp.MustCompile(`@v\d+\.\d+\.\d+[^/]*/|(^|/)vendor/[^/]+\.[^/]+/|(^|/)external/[^/]*[_~+][^/]*/`)

// preferred returns the user's own frames, or else those of any application code.
func (o ownCode) preferred(frames []parser.Frame) []parser.Frame {
	var listed, local, application []parser.Frame
	for _, f := range frames {
		if !isApplication(f) || isWrapper(f) {
			continue
		}
		application = append(application, f)
		dependency := dependencyFile.MatchString(f.File)
		if !dependency {
			local = append(local, f)
		}
		// A dependency's closure that was inlined into the user's code bears the user's package.
		pkg, name := splitFunction(f.Function)
		borrowed := dependency && isClosure(name) && !fileInPackage(f.File, pkg)
		if len(o) > 0 && modules(o).own(f) && !borrowed {
			listed = append(listed, f)
		}
	}
	switch {
	case len(listed) > 0:
		return listed
	case len(local) > 0:
		return local
	default:
		return application
	}
}

// place returns the innermost function of the user's own, or else the one that started the goroutine.
// A helper that raised the failure for its caller is passed over.
func (o ownCode) place(s parser.Stack, raised bool) parser.Frame {
	frames := slices.DeleteFunc(slices.Clone(s.Frames), func(f parser.Frame) bool { return isGoWrapper(f, s.Creator) })
	if frames = o.preferred(frames); len(frames) == 0 {
		frames = o.preferred([]parser.Frame{s.Creator})
	}
	if len(frames) == 0 {
		return parser.Frame{}
	}
	return frames[max(slices.IndexFunc(frames, func(f parser.Frame) bool { return !raised || !isHelper(f) }), 0)]
}

// accessPlace names one side of a race, also one that lies wholly in the standard library.
func (o ownCode) accessPlace(s parser.Stack) parser.Frame {
	if f := o.place(s, false); f != (parser.Frame{}) || len(s.Frames) == 0 {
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
	helperPackages = setOf([]string{"must", "assert", "require", "invariant"})
)

func isHelper(f parser.Frame) bool {
	pkg, name := splitFunction(f.Function)
	name = withoutTypeArguments(name)
	declared, _ := declaration(name)
	return helperPackages[path.Base(pkg)] || helperName.MatchString(declared) || helperFunction.MatchString(name)
}

// A placeName is a function as the id has it, and as the title shows it.
type placeName struct{ key, title string }

func nameOf(f parser.Frame) placeName {
	pkg, name := splitFunction(f.Function)
	name = withoutTypeArguments(name)
	declared, closure := declaration(name)
	switch {
	case f.Function == "":
		file := path.Join(libraryDirectory(f.File), path.Base(f.File))
		return placeName{file, clip(file)}
	case closure:
		return closureNameOf(f, strings.ReplaceAll(pkg, "%2e", "."), name, declared)
	case declared == "init": // numbered, where a package has several
		name = declared
	}
	title := ShortName(parser.Frame{Function: pkg + "." + name})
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

// closureNameOf names a closure by the function around it, because its number changes with any edit above.
// Inlining puts the caller's package and name before that function's, so there the file tells the package.
//
//	shop/mw.Recover.func1       /app/mw/mw.go    mw.Recover
//	main.main.Recover.func6     /app/mw/mw.go    mw.Recover
func closureNameOf(f parser.Frame, pkg, name, declared string) placeName {
	before := strings.TrimSuffix(name[:max(strings.LastIndex("."+name, "."+declared), 0)], ".")
	if receiver := before[strings.LastIndexByte(before, '.')+1:]; strings.HasPrefix(receiver, "(*") {
		before, declared = strings.TrimSuffix(before, receiver), receiver+"."+declared
	}
	home := strings.TrimSuffix(path.Base(pkg), "_test")
	if inlined := before != ""; inlined && pkg == "main" {
		home = cmp.Or(libraryDirectory(f.File), home)
	} else if inlined {
		home = directory(f.File)
	}
	return placeName{home + "/" + path.Base(f.File) + ":" + declared, clip(home + "." + declared)}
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
