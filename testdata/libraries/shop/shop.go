// Package shop is the application that every library's program runs. Each fault has a file of its
// own, because some libraries print no more of a frame than that.
package shop

import (
	"errors"
	"log"
	"os"
)

// Ordinary lines, which a program logs before and after its work.
const (
	Before = "the shop is open"
	After  = "next customer, please"
)

// Work is a piece of the shop's work, which panics or returns an error.
type Work func() error

var faults = map[string]Work{
	"nil":     checkout,
	"value":   refund,
	"handled": func() error { return errors.New("the item is sold out") },
}

// Main runs the style that the first argument names, on the fault that the second names.
func Main(styles map[string]func(Work)) {
	if len(os.Args) != 3 || styles[os.Args[1]] == nil || faults[os.Args[2]] == nil {
		log.Fatal("usage: PROGRAM STYLE nil|value|handled")
	}
	styles[os.Args[1]](faults[os.Args[2]])
}

// Guard does the work as a hand-written recovery does. It calls onPanic above the panic's frames.
func (w Work) Guard(onPanic func(value any), onError func(error)) {
	defer func() {
		if value := recover(); value != nil {
			onPanic(value)
		}
	}()
	if err := w(); err != nil {
		onError(err)
	}
}

// Must ends a program whose set-up failed.
func Must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
