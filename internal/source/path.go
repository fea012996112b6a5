package source

import "github.com/otel-gocrash/gocrash/parser"

// Path returns the file in which a frame stands, or "" if the tree lacks it or has other code on that line.
func (t *Tree) Path(frame parser.Frame) string {
	if f := t.locate(frame); f != nil {
		return f.path
	}
	return ""
}
