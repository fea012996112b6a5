package source

import (
	"bytes"
	"errors"
	"fmt"
	"go/ast"
	goparser "go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/packages"

	"github.com/otel-gocrash/gocrash/internal/crash/hang"
	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/internal/source/lockflow"
	"github.com/otel-gocrash/gocrash/parser"
)

// A request says which packages a dump needs.
type request struct {
	dir   string // where the go command runs
	tests bool
}

// loaded is the outcome of a request.
type loaded struct {
	program *lockflow.Program
	owners  map[string]*packages.Package // by file
	err     error
}

// load returns the program that the files of a dump are a part of.
func (t *Tree) load(files []*file) (hang.Source, error) {
	// Package main's module is the one that says which version of each other was built.
	lead := files[max(slices.IndexFunc(files, func(f *file) bool { return f.syntax.Name.Name == "main" }), 0)]
	req := request{dir: lead.module.dir, tests: slices.ContainsFunc(files, func(f *file) bool { return isTest(f.path) })}
	// ./... leaves out such directories as testdata, in which a program can still be built.
	patterns := []string{"./...", filepath.Dir(lead.path)}
	if req.dir == "" {
		req.dir = filepath.Dir(lead.path)
		patterns = goFilesIn(req.dir, req.tests)
	}
	l, ok := t.programs[req]
	if !ok {
		l = t.loadPackages(req, patterns)
		t.programs[req] = l
	}
	if l.err != nil {
		return nil, l.err
	}
	for _, f := range files {
		if err := l.check(f, lead.module); err != nil {
			return nil, err
		}
	}
	return l.program, nil
}

func isTest(name string) bool { return strings.HasSuffix(name, "_test.go") }

// goFilesIn lists a program that is in no module, which the go command takes only as files.
func goFilesIn(dir string, tests bool) []string {
	names, _ := fs.Glob(os.DirFS(dir), "*.go") // with no files, the go command says what is wrong
	return slices.DeleteFunc(names, func(name string) bool { return isTest(name) && !tests })
}

// check returns why a file of the dump has no types. Errors in other packages do no harm.
func (l loaded) check(f *file, main module) error {
	pkg := l.owners[f.path]
	if pkg == nil && f.module == main {
		return fmt.Errorf("%s is left out of the build here; set GOOS, GOARCH and GOFLAGS=-tags=... as they were", filepath.Base(f.path))
	}
	if pkg == nil || len(pkg.Errors) == 0 || strings.Contains("/"+f.subdir, "/vendor/") {
		return nil
	}
	// A missing module says more than the failed import that follows from it.
	for imported := range packages.Postorder([]*packages.Package{pkg}) {
		for _, err := range imported.Errors {
			if err.Kind == packages.ListError {
				return errors.New(firstLine(err.Msg))
			}
		}
	}
	return errors.New(firstLine(strings.TrimPrefix(pkg.Errors[0].Error(), f.module.dir+string(filepath.Separator))))
}

// firstLine includes the next line where the first only leads up to it.
func firstLine(text string) string {
	line, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if strings.HasSuffix(line, ":") && rest != "" {
		return line + " " + firstLine(rest)
	}
	return line
}

func (t *Tree) loadPackages(req request, patterns []string) loaded {
	// The go command would open it.
	if t.irregular != nil {
		return loaded{err: t.irregular}
	}
	t.progress("listing the packages in " + t.given)
	defer t.progress("")
	env := exec.Command("go", "env", "GOROOT")
	env.Dir = req.dir
	goroot, err := env.Output()
	if exit := (*exec.ExitError)(nil); errors.As(err, &exit) {
		err = errors.New(firstLine(string(exit.Stderr)))
	}
	if err != nil {
		return loaded{err: err}
	}

	reader := fileReader{tree: t, goroot: string(bytes.TrimSpace(goroot))}
	// Everything is checked from source, which needs no compiler and so no build cache.
	pkgs, err := packages.Load(&packages.Config{Mode: packages.LoadAllSyntax, Dir: req.dir, Tests: req.tests, ParseFile: reader.parse}, patterns...)
	if err != nil {
		_, reason, found := strings.Cut(err.Error(), "stderr: ")
		if !found {
			reason = err.Error()
		}
		return loaded{err: errors.New(firstLine(reason))}
	}

	t.progress("following the locks")
	l := loaded{owners: map[string]*packages.Package{}}
	for pkg := range packages.Postorder(pkgs) {
		for _, name := range pkg.GoFiles {
			l.owners[name] = pkg
			t.imported[path.Join(pkg.PkgPath, filepath.Base(name))] = &file{path: name}
		}
	}
	l.program = lockflow.New(pkgs, t.Path)
	return l
}

// locate returns a frame's file in the tree, or else in the same version of a dependency.
func (t *Tree) locate(frame parser.Frame) *file {
	if f, err := t.find(site{Frame: frame}); f != nil && err == nil {
		return f
	}
	origin := symbol.OriginOf(frame)
	f := t.imported[path.Join(origin.Package, path.Base(frame.File))]
	if f == nil || origin.Standard || f.check(site{Frame: frame}, origin) != nil {
		return nil
	}
	if built, here := versionIn(frame.File), versionIn(filepath.ToSlash(f.path)); built != "" && here != "" && built != here {
		return nil
	}
	return f
}

func versionIn(file string) string {
	_, version, _ := strings.Cut(file, "@v")
	version, _, _ = strings.Cut(version, "/")
	return version
}

// A fileReader parses the files of one load, several at a time.
type fileReader struct {
	tree   *Tree
	goroot string

	mu    sync.Mutex
	count int
}

// parse drops the function bodies of the standard library, and of dependencies' files that use no
// lock. Checking those would take most of the time.
func (r *fileReader) parse(fset *token.FileSet, name string, text []byte) (*ast.File, error) {
	syntax, err := goparser.ParseFile(fset, name, text, goparser.SkipObjectResolution)
	if syntax != nil && !r.needsBodies(name, text) {
		for _, decl := range syntax.Decls {
			if f, ok := decl.(*ast.FuncDecl); ok {
				f.Body = nil
			}
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.count++
	const step = 100
	if r.count%step == 0 {
		r.tree.progress(fmt.Sprintf("reading the source: %d files", r.count))
	}
	return syntax, err
}

func (r *fileReader) needsBodies(name string, text []byte) bool {
	in := func(dir string) bool { return strings.HasPrefix(name, dir+string(filepath.Separator)) }
	if in(r.tree.root) && !in(filepath.Join(r.tree.root, "vendor")) {
		return true
	}
	// cgo's output is in the build cache, and names its source in a line directive.
	return !in(r.goroot) && (bytes.Contains(text, []byte("ock()")) || bytes.Contains(text, []byte("sync.Once")) || bytes.Contains(text, []byte("//line "+r.tree.root)))
}
