package source

import (
	"cmp"
	"fmt"
	"go/ast"
	goparser "go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
)

// A module is a directory with a go.mod. It is zero outside any.
type module struct{ dir, path string }

func moduleOf(dir string) module {
	m := moduleAt(dir)
	switch {
	case m.path == "std": // the programs in the toolchain's own tree are no part of it
		return module{}
	case m.dir != "", dir == filepath.Dir(dir):
		return m
	default:
		return moduleOf(filepath.Dir(dir))
	}
}

// moduleAt returns the module whose go.mod is in dir, or the zero one.
func moduleAt(dir string) module {
	name := filepath.Join(dir, "go.mod")
	if isIrregular(name) {
		return module{}
	}
	text, err := os.ReadFile(name)
	if err != nil {
		return module{}
	}
	return module{dir, modfile.ModulePath(text)}
}

// isIrregular knows what must not be opened: a FIFO waits for a writer, and a device may never end.
func isIrregular(name string) bool {
	info, err := os.Stat(name)
	return err == nil && !info.Mode().IsRegular()
}

// A file is a Go file, which is read when a frame may be in it.
type file struct {
	path   string
	module module
	subdir string // from the module's directory, or else the tree's, with slashes; "" at the top

	lines  []string
	fset   *token.FileSet // nil until it is read
	syntax *ast.File
	err    error
}

func (f *file) parse() {
	if f.fset != nil {
		return
	}
	f.fset = token.NewFileSet()
	text, err := os.ReadFile(f.path)
	if err != nil {
		f.err = err
		return
	}
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\uFEFF")) {
		f.lines = append(f.lines, strings.TrimRight(line, "\r\n"))
	}
	f.syntax, f.err = goparser.ParseFile(f.fset, f.path, text, goparser.SkipObjectResolution)
}

func (f *file) importPath() string {
	if _, vendored, ok := strings.Cut("/"+f.subdir, "/vendor/"); ok {
		return vendored
	}
	return path.Join(f.module.path, f.subdir)
}

func (t *Tree) index() {
	if t.byName != nil {
		return
	}
	t.byName, t.packages = map[string][]*file{}, map[string]bool{}
	modules := map[string]module{}
	// A directory that cannot be read only leaves its frames without source.
	_ = filepath.WalkDir(t.root, func(name string, entry fs.DirEntry, err error) error {
		switch base := filepath.Base(name); {
		case err != nil:
			return fs.SkipDir
		case entry.IsDir() && name != t.root && (base[0] == '.' || base == "node_modules"):
			return fs.SkipDir
		case entry.IsDir():
			modules[name] = cmp.Or(moduleAt(name), modules[filepath.Dir(name)])
		case (base == "go.mod" || strings.HasSuffix(base, ".go")) && isIrregular(name):
			t.irregular = fmt.Errorf("%s is not a regular file", name)
		case strings.HasSuffix(base, ".go"):
			dir := filepath.Dir(name)
			subdir := strings.TrimPrefix(dir, cmp.Or(modules[dir].dir, t.root))
			f := &file{path: name, module: modules[dir], subdir: strings.TrimPrefix(filepath.ToSlash(subdir), "/")}
			t.byName[base], t.packages[f.importPath()] = append(t.byName[base], f), f.module.path != ""
		}
		return nil
	})
}

// find returns the file of a frame, or nil if the tree has none. The path in a dump is that of the
// build machine, so the package and the code at the line decide. With an error, the file should
// be the frame's but has other code there.
func (t *Tree) find(s site) (*file, error) {
	origin := symbol.OriginOf(s.Frame)
	if origin.Standard || origin.Generated || s.Line == 0 {
		return nil, nil
	}
	t.index()
	dir, base := path.Split(s.File)
	candidates := slices.Clone(t.byName[base])
	slices.SortStableFunc(candidates, func(a, b *file) int { return sharedDirs(b, dir) - sharedDirs(a, dir) })

	var expected *file
	var mismatch error
	for _, f := range candidates {
		should, may := f.isOf(origin, dir)
		if !should && (!may || expected != nil) {
			continue
		}
		err := f.check(s, origin)
		if err == nil {
			return f, nil
		}
		if should && expected == nil {
			expected, mismatch = f, fmt.Errorf("%s:%d %w", path.Join(f.subdir, base), s.Line, err)
		}
	}
	// cgo and the go command add files whose names start with "_".
	if expected == nil && t.packages[origin.Package] && !origin.Closure && strings.HasSuffix(base, ".go") && base[0] != '_' {
		return nil, fmt.Errorf("%s has no file %s", origin.Package, base)
	}
	return expected, mismatch
}

// isOf says whether the file should be that of a frame in the directory dir, or else may be.
func (f *file) isOf(origin symbol.Origin, dir string) (should, may bool) {
	inPlace := strings.HasSuffix("/"+dir, path.Clean("/"+f.subdir)+"/") || f.subdir == ""
	switch {
	case f.importPath() == strings.TrimSuffix(origin.Package, "_test"):
		// A closure that was inlined has its caller's package.
		return !origin.Closure || inPlace && f.subdir != "", true
	case origin.Package == "main" || origin.Package == "command-line-arguments":
		f.parse()
		isMain := f.syntax != nil && f.syntax.Name.Name == "main"
		return isMain && inPlace, isMain || origin.Closure && inPlace
	case origin.Package == "" && dir == "": // a logger has shortened the names
		return false, origin.Declared != "init"
	default:
		return false, inPlace && (origin.Closure || origin.Package == "") && sharedDirs(f, dir) > 0
	}
}

// sharedDirs counts the directories in which a file's import path and a frame's directory end alike.
func sharedDirs(f *file, dir string) int {
	theirs := strings.Split(strings.TrimSuffix(dir, "/"), "/")
	most := 0
	for _, own := range []string{f.importPath(), filepath.ToSlash(filepath.Dir(f.path))} {
		ours, n := strings.Split(own, "/"), 0
		for n < min(len(ours), len(theirs)) && ours[len(ours)-1-n] == theirs[len(theirs)-1-n] {
			n++
		}
		most = max(most, n)
	}
	return most
}
