// Package source ties a dump to the code that was built: it finds each frame's file, checks that
// the file is the right one, and loads the packages for package lockflow. Only the command links it.
package source

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/crash/hang"
	"github.com/otel-gocrash/gocrash/parser"
)

// A Tree is a directory with a program's source. It is not safe for concurrent use.
type Tree struct {
	given    string // the directory as the user spelled it
	root     string // that directory, or the module that it is a part of
	progress func(string)

	byName    map[string][]*file // by base name; nil until it is needed
	packages  map[string]bool    // by import path
	programs  map[request]loaded
	imported  map[string]*file // the files of the loaded packages, by import path and name
	irregular error            // names a Go file or a go.mod that is a FIFO or a device
	differs   map[*file]bool   // in the last dump
}

// Open returns the tree in a directory, of which it reads nothing yet. While packages load,
// progress is told of each step, and then given "".
func Open(dir string, progress func(step string)) (*Tree, error) {
	info, err := os.Stat(dir)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return nil, fmt.Errorf("%s is not a directory", dir)
	}
	abs, err := filepath.Abs(dir)
	if err == nil {
		abs, err = filepath.EvalSymlinks(abs)
	}
	if err != nil {
		return nil, err
	}
	root := cmp.Or(moduleOf(abs).dir, abs)
	return &Tree{given: dir, root: root, progress: progress, programs: map[request]loaded{}, imported: map[string]*file{}}, nil
}

// Check says why the tree is not the source of a report's dump. Until the next call, [Tree.Lines] leaves out the files that differ.
func (t *Tree) Check(r *crash.Report) error {
	_, err := t.filesOf(r)
	return err
}

// Load returns the code of a report's dump for [crash.Options], or nil if the dump has only Go's own frames.
// An error says why the tree cannot serve it.
func (t *Tree) Load(r *crash.Report) (hang.Source, error) {
	files, err := t.filesOf(r)
	if err != nil || len(files) == 0 {
		return nil, err
	}
	source, err := t.load(files)
	if err != nil {
		return nil, t.doesNotLoad(err)
	}
	return source, nil
}

// filesOf returns the files that a dump's frames are in, and checks each frame against its file.
func (t *Tree) filesOf(r *crash.Report) ([]*file, error) {
	t.differs = map[*file]bool{}
	var files []*file
	var first error
	sites := sitesOf(r)
	for _, s := range sites {
		f, err := t.find(s)
		switch {
		case err != nil && f != nil && f.err != nil:
			t.differs[f], first = true, cmp.Or(first, t.doesNotLoad(f.err))
		case err != nil:
			t.differs[f], first = true, cmp.Or(first, fmt.Errorf("the source in %s is not the one that was built: %w", t.given, err))
		case f != nil && !slices.Contains(files, f):
			files = append(files, f)
		}
	}
	if first == nil && len(sites) > 0 && len(files) == 0 {
		first = fmt.Errorf("the source in %s has none of the dump's functions", t.given)
	}
	return files, first
}

func (t *Tree) doesNotLoad(err error) error {
	return fmt.Errorf("the source in %s does not load: %w", t.given, err)
}

// A Line is one line of a source file, without its ending.
type Line struct {
	Number int
	Text   string
}

// Path returns the file in which a frame stands, or "" if the tree lacks it or has other code on that line.
func (t *Tree) Path(frame parser.Frame) string {
	if f := t.locate(frame); f != nil {
		return f.path
	}
	return ""
}

// Lines returns a frame's line with those around it. It returns nil if the tree lacks the file, or
// has another version of it.
func (t *Tree) Lines(frame parser.Frame, around int) []Line {
	f := t.locate(frame)
	if f == nil || t.differs[f] {
		return nil
	}
	var lines []Line
	for n := max(frame.Line-around, 1); n <= min(frame.Line+around, len(f.lines)); n++ {
		lines = append(lines, Line{Number: n, Text: f.lines[n-1]})
	}
	return lines
}
