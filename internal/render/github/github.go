// Package github writes the workflow commands with which GitHub Actions puts a crash on its line in a pull request.
package github

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/render"
	"github.com/otel-gocrash/gocrash/internal/source"
	"github.com/otel-gocrash/gocrash/parser"
)

// maxMessage is how many characters of a message GitHub keeps, and maxTitle of a title.
const (
	maxMessage = 4096
	maxTitle   = 255
)

// Format writes an annotation for each place and test of each bug.
type Format struct {
	render.Output
	root      string
	tree      *source.Tree // nil if the repository cannot be read
	workspace string
	written   map[annotation]bool
}

type annotation struct {
	level, bug, test, file string
	line                   int
}

// New returns a format for the repository that dir lies in.
func New(o render.Output, dir string) *Format {
	f := &Format{Output: o, root: repositoryOf(dir), workspace: os.Getenv("GITHUB_WORKSPACE"), written: map[annotation]bool{}}
	f.tree, _ = source.Open(f.root, func(string) {})
	return f
}

// repositoryOf returns the top of the checkout that dir lies in, or else dir.
func repositoryOf(dir string) string {
	dir, _ = filepath.Abs(dir)
	if target, err := filepath.EvalSymlinks(dir); err == nil {
		dir = target
	}
	for top := dir; top != filepath.Dir(top); top = filepath.Dir(top) {
		if _, err := os.Stat(filepath.Join(top, ".git")); err == nil {
			return top
		}
	}
	return dir
}

// Show writes a dump's annotation, unless it has one already.
func (f *Format) Show(c *render.Incident) {
	a := annotation{level: levelOf(c), bug: c.Bug.ID, test: c.Test()}
	a.file, a.line = f.place(c)
	if !f.written[a] {
		f.written[a] = true
		f.write(a, c.WithMarks(c.Bug.Title), message(c))
	}
}

// Finish warns of what could not be read.
func (f *Format) Finish(run *render.Run) error {
	if len(run.Troubles) > 0 {
		f.write(annotation{level: "warning"}, "A dump may have been missed", strings.Join(run.Troubles, "\n"))
	}
	return nil
}

func levelOf(c *render.Incident) string {
	switch {
	case c.Matters:
		return "error"
	case c.Ignored, c.Novelty == render.Known:
		return "notice"
	default:
		return "warning"
	}
}

// place returns the line to blame, or else the nearest to it that is in the repository.
func (f *Format) place(c *render.Incident) (file string, line int) {
	frames := append([]parser.Frame{c.Culprit}, c.Frames...)
	for _, trace := range c.Traces() {
		frames = append(append(frames, trace.Frames...), trace.Creator)
	}
	for _, frame := range frames {
		if file := f.pathOf(frame); file != "" && c.Modules.Own(frame) {
			return file, frame.Line
		}
	}
	return "", 0
}

// pathOf finds a frame's file by its package and its code, since the build may have run anywhere.
// A job that has only the log knows the directory of the job that wrote it.
func (f *Format) pathOf(frame parser.Frame) string {
	var found string
	if f.tree != nil {
		found = below(f.root, f.tree.Path(frame))
	}
	return cmp.Or(found, below(f.workspace, frame.File))
}

func below(dir, file string) string {
	relative, err := filepath.Rel(dir, file)
	if err != nil || dir == "" || !filepath.IsLocal(relative) {
		return ""
	}
	return filepath.ToSlash(relative)
}

func message(c *render.Incident) string {
	lines := []string{render.Shorten(c.Dump.Message, maxMessage/4), c.Diagnosis}
	if test := c.Test(); test != "" {
		lines = append(lines, "Test: "+test)
	}
	lines = append(lines, fmt.Sprintf("Bug: %s, %s at %s", c.Bug.ID, c.Kind(), c.Seen().Position()))
	for _, trace := range c.Traces() {
		lines = append(append(lines, "\n"+trace.Title+":"), trace.Lines()...)
	}
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}

// A command ends with its line, and a property at a comma or a colon.
var (
	messageEscapes  = strings.NewReplacer("%", "%25", "\n", "%0A")
	propertyEscapes = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

func (f *Format) write(a annotation, title, message string) {
	properties := "title=" + propertyEscapes.Replace(render.Shorten(render.Visible(title), maxTitle))
	if a.file != "" {
		properties = fmt.Sprintf("file=%s,line=%d,%s", propertyEscapes.Replace(render.Visible(a.file)), a.line, properties)
	}
	fmt.Fprintf(f.Out, "::%s %s::%s\n", a.level, properties, messageEscapes.Replace(render.Shorten(render.VisibleLines(message), maxMessage)))
}
