package main

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"regexp"
	"strconv"
	"sync"

	store "example.com/crasher/store.v2"
)

func init() {
	for name, f := range map[string]func(){
		"string":         panicString,
		"error":          panicError,
		"empty":          panicEmpty,
		"float":          panicFloat,
		"named":          panicNamed,
		"struct":         panicStruct,
		"panic-nil":      panicNil,
		"multiline":      panicMultiline,
		"nested":         panicNested,
		"recovered":      panicRecovered,
		"repanicked":     panicRepanicked,
		"glued":          panicGlued,
		"nil-deref":      nilDeref,
		"nil-in-library": nilInLibrary,
		"nil-wrapper":    nilWrapper,
		"index":          index,
		"slice":          slice,
		"nil-map":        nilMap,
		"assertion":      assertion,
		"divide":         divide,
		"closed-channel": closedChannel,
		"waitgroup":      waitGroup,
		"unhashable":     unhashable,
		"makeslice":      makeSlice,
		"regexp":         badPattern,
		"log-panic":      logPanic,
		"must-port":      readPort,
		"must-workers":   readWorkers,
		"deep":           deep,
		"goroutine":      inGoroutine,
		"closure":        inClosure,
		"deferred":       inDeferred,
	} {
		scenarios[name] = f
	}
}

type (
	code    int
	account struct {
		id, limit int
		balance   int
	}
)

func (a account) String() string { return strconv.Itoa(a.id) }

// Variables keep the compiler from seeing the faults.
var (
	zero    int
	nobody  *account
	sink    int
	nothing interface{}
	shown   fmt.Stringer = nobody
)

func panicString()    { panic("the ledger is closed") }
func panicError()     { panic(fmt.Errorf("order %d: %v", os.Getpid(), io.ErrUnexpectedEOF)) }
func panicEmpty()     { panic("") }
func panicFloat()     { panic(1.5) }
func panicNamed()     { panic(code(7)) }
func panicStruct()    { panic(struct{ a, b int }{1, 2}) }
func panicNil()       { panic(nothing) }
func panicMultiline() { panic("two rules failed:\n\nrule 4 has no name\nrule 9 has no body") }

func panicNested() {
	defer func() { panic("cleanup failed too") }()
	firstFailure()
}

func firstFailure() { panic("first failure") }

func panicRecovered() {
	defer func() { panic(fmt.Sprint("gave up after ", recover())) }()
	innerFailure()
}

func innerFailure() { panic("inner failure") }

func panicRepanicked() {
	defer func() { panic(recover()) }()
	sameFailure()
}

func sameFailure() { panic(errors.New("same failure")) }

func panicGlued() {
	fmt.Fprint(os.Stderr, "copying 41%")
	panic("disk went away")
}

func nilDeref()                { sink = balanceOf(nobody) }
func balanceOf(a *account) int { return a.balance }
func nilWrapper()              { sink = len(shown.String()) }

func nilInLibrary() {
	var pattern *regexp.Regexp
	sink = pattern.NumSubexp()
}

func index() {
	bystanders(2)
	sink = pick(make([]int, 3), 5+zero)
}

func pick(s []int, i int) int { return s[i] }

func slice()      { sink = len(make([]int, 3)[:8+zero]) }
func nilMap()     { new(store.Table).Put("a") }
func divide()     { sink = 1 / zero }
func makeSlice()  { sink = len(make([]byte, zero-1)) }
func badPattern() { regexp.MustCompile("a(b") }
func logPanic()   { log.New(os.Stdout, "", 0).Panicf("shard %d is missing", 3) }
func waitGroup()  { new(sync.WaitGroup).Done() }

func assertion() {
	nothing = "seven"
	sink = nothing.(int)
}

func closedChannel() {
	c := make(chan int)
	close(c)
	c <- 1
}

func unhashable() {
	nothing = []int{1}
	map[interface{}]int{}[nothing] = 1
}

func must(n int, err error) int {
	if err != nil {
		panic(err)
	}
	return n
}

func readPort()    { sink = must(strconv.Atoi("http")) }
func readWorkers() { sink = must(strconv.Atoi("many")) }

func deep() { descend(150) }

func descend(n int) {
	if n == 0 {
		panic("bottom reached")
	}
	descend(n - 1)
}

func inGoroutine() {
	go worker(3)
	select {}
}

func worker(id int) { panic("worker " + strconv.Itoa(id) + " lost its lease") }

func inClosure() { call(newCheck(2)) }

func newCheck(limit int) func(int) {
	return func(n int) {
		if n > limit {
			panic("over the limit")
		}
	}
}

//go:noinline
func call(f func(int)) { f(5) }

func inDeferred() {
	for i := 0; i < 1+zero; i++ {
		defer release(i)
	}
}

func release(slot int) { panic("slot " + strconv.Itoa(slot) + " is not held") }
