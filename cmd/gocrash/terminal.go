package main

import (
	"os"

	"golang.org/x/term"
)

// A terminal is what a stream can show. The zero value is a file or a pipe.
type terminal struct {
	present bool
	redraws bool // it obeys escape sequences
	colour  bool
	width   int // 0 if unknown
}

func terminalOf(f *os.File) terminal {
	fd := int(f.Fd())
	if !term.IsTerminal(fd) {
		return terminal{}
	}
	width, _, _ := term.GetSize(fd) // 0 if it fails
	return newTerminal(width)
}

func newTerminal(width int) terminal {
	redraws := os.Getenv("TERM") != "dumb"
	return terminal{present: true, redraws: redraws, colour: redraws && os.Getenv("NO_COLOR") == "", width: width}
}
