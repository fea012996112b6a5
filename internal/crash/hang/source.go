package hang

import (
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/parser"
)

// A Source says what a program's code does with locks. The command has one, and the collector none.
type Source interface {
	// Read follows a stack through the code.
	Read(frames []parser.Frame) Reading
	// Exits returns the ways in which the code leaves a lock locked for good, the likeliest first.
	Exits(lock LockName, shared bool) []Exit
}

// A Reading is what the code says about one stack.
type Reading struct {
	Known bool      // the code in which it waits was found
	Wants *LockName // the lock that it waits for
	Holds []Hold
	Waker Waker
}

// A Waker is what can end a wait for a channel.
type Waker uint8

// The wakers, from the least likely to act soon.
const (
	OnlyGoroutines Waker = iota
	Signal
	Timer
)

// A Hold is a lock that a stack has taken.
type Hold struct {
	LockName
	Shared  bool // a read lock
	Certain bool // it is held on every path to this point
	Frame   int  // the index of the frame that holds it
	TakenAt parser.Frame
}

// A LockName is a lock as the code refers to it.
type LockName struct {
	Text string // for a person: "Stock.mu"
	// Classes are the declarations that it may be, each as a path of fields that ends in "/". One that
	// ends in another is the same, seen from further out. There are none if it can be any lock.
	Classes []string
	// Path is the same for two names in one stack, and in any two if Global, only if they are one lock.
	// It is empty where that cannot be told.
	Path   string
	Global bool
	// Anchors are the arguments through which it is reached.
	Anchors []Anchor
}

// An Anchor ties a lock to a pointer that the dump may show.
type Anchor struct {
	Frame, Arg int
	// The lock lies Offset bytes behind the pointer, unless further pointers lead to it. Via then names those.
	Offset uint64
	Via    string
}

// MayBe reports whether the two names can refer to one lock, going by their declarations.
func (n LockName) MayBe(other LockName) bool {
	return len(n.Classes) == 0 || len(other.Classes) == 0 || slices.ContainsFunc(n.Classes, func(a string) bool {
		return slices.ContainsFunc(other.Classes, func(b string) bool { return strings.HasSuffix(a, b) || strings.HasSuffix(b, a) })
	})
}
