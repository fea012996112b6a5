package crashtest

import (
	"cmp"
	"slices"
	"syscall"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

// allCases fills in what the tables leave out: a case runs the crasher's scenario of its own name,
// and is a bug of its own.
func allCases() []Case {
	cases := slices.Concat(panicCases(), levelCases(), fatalCases(), signalCases(), livingCases(), testCases(), libraryCases())
	for i := range cases {
		c := &cases[i]
		c.Program = cmp.Or(c.Program, Crasher)
		if c.Args == nil {
			c.Args = []string{c.Name}
		}
		c.Bug = cmp.Or(c.Bug, c.Args[0])
		for j := range c.Want {
			c.Want[j].Cause = cmp.Or(c.Want[j].Cause, schema.Other)
		}
	}
	return cases
}

func one(a Answer) []Answer { return []Answer{a} }

func words(s ...string) []string { return s }

// panics is the answer to a panic at the default GOTRACEBACK.
func panics(function, message string, cause schema.CauseKind) []Answer {
	return one(Answer{Kind: parser.Panic, Function: function, Message: message, Cause: cause, Goroutines: 1})
}

func fatal(function, message string, cause schema.CauseKind) []Answer {
	return one(Answer{Kind: parser.FatalError, Function: function, Message: message, Cause: cause})
}

func saying(want []Answer, says string) []Answer {
	want[0].Says = says
	return want
}

func ofType(want []Answer, errorType string) []Answer {
	want[0].ErrorType = errorType
	return want
}

const nilPointer = "nil pointer dereference"

func panicCases() []Case {
	const other = schema.Other
	return []Case{
		{Name: "string", Want: panics("main.panicString", "the ledger is closed", other)},
		{Name: "error", Want: panics("main.panicError", "unexpected EOF", other)},
		{Name: "empty", Want: panics("main.panicEmpty", "", other)},
		{Name: "float", Want: panics("main.panicFloat", "1.5", other)},
		{Name: "named", Want: ofType(panics("main.panicNamed", "main.code", other), "main.code")},
		{Name: "struct", Want: ofType(panics("main.panicStruct", "struct {", other), "struct { a int; b int }")},
		{Name: "panic-nil", Want: panics("main.panicNil", "nil", schema.NilPanic)},
		{Name: "multiline", Want: panics("main.panicMultiline", "rule 9 has no body", other)},
		{Name: "nested", Want: panics("main.firstFailure", "first failure\ncleanup failed too", other)},
		{Name: "recovered", Want: panics("main.innerFailure", "inner failure\ngave up after inner failure", other)},
		{Name: "repanicked", Want: panics("main.sameFailure", "same failure", other)},
		{Name: "glued", Want: panics("main.panicGlued", "disk went away", other)},
		{Name: "nil-deref", Want: saying(ofType(panics("main.balanceOf", nilPointer, schema.NilDereference), "runtime.Error"), "address 0x10")},
		{Name: "nil-in-library", Want: saying(panics("main.nilInLibrary", nilPointer, schema.NilDereference), "regexp.(*Regexp).NumSubexp")},
		{Name: "nil-wrapper", Want: panics("main.(*account).String", "called using nil *account pointer", schema.NilDereference)},
		{Name: "index", Want: panics("main.pick", "index out of range", schema.IndexOutOfRange)},
		{Name: "slice", Want: panics("main.slice", "slice bounds out of range", schema.SliceBounds)},
		{Name: "nil-map", Want: panics("example.com/crasher/store%2ev2.(*Table).Put", "nil map", schema.NilMapWrite)},
		{Name: "assertion", Want: ofType(panics("main.assertion", "is string, not int", schema.TypeAssertion), "*runtime.TypeAssertionError")},
		{Name: "divide", Want: panics("main.divide", "divide by zero", schema.DivideByZero)},
		{Name: "closed-channel", Want: panics("main.closedChannel", "send on closed channel", schema.ChannelMisuse)},
		{Name: "waitgroup", Want: panics("main.waitGroup", "negative WaitGroup counter", schema.SyncMisuse)},
		{Name: "unhashable", Want: panics("main.unhashable", "[]int", schema.UnhashableType)},
		{Name: "makeslice", Want: panics("main.makeSlice", "len out of range", schema.InvalidSize)},
		{Name: "regexp", Want: panics("main.badPattern", "missing closing )", other)},
		{Name: "log-panic", Want: panics("main.logPanic", "shard 3 is missing", other)},
		{Name: "must-port", Want: panics("main.must", `parsing "http"`, other)},
		{Name: "must-workers", Want: panics("main.must", `parsing "many"`, other)},
		{Name: "deep", Want: panics("main.descend", "bottom reached", other)},
		{Name: "goroutine", Want: panics("main.worker", "worker 3 lost its lease", other)},
		{Name: "closure", Want: saying(panics(Unknown, "over the limit", other), ".func1 (panics.go:")},
		{Name: "deferred", Want: panics("main.release", "slot 0 is not held", other)},
		{Name: "windows-path", Want: saying(panics("main.oddPath", "no such drive", other), "(main.go:41)")},
		{Name: "generic", Since: "go1.21", Want: panics("main.(*queue[...]).pop", "[-1]", schema.IndexOutOfRange)},
		{Name: "iterator", Since: "go1.23", Want: panics("main.iterate-range1", "divide by zero", schema.DivideByZero)},
		{Name: "joined", Since: "go1.21", Want: panics("main.importRows", "row 1 has no price\nrow 2 has no price", other)},
		{Name: "two-panics", Wrapped: true, Twice: "panic: ", FixtureOnly: true, Since: "go1.26", Want: slices.Repeat(
			panics("main.dropShelf", "the shelf fell", other), 2, // nothing in the bare text shows that one process printed both
		)},
		{Name: "uuid", Since: "go1.27", Want: panics("main.parseID", "invalid uuid", other)},
		{Name: "generic-method", Since: "go1.27", Want: panics("main.(*shelf).first[...]", "[0] with length 0", schema.IndexOutOfRange)},
		{Name: "labelled-panic", Since: "go1.27", Want: one(Answer{
			Kind: parser.Panic, Function: "main.serveTenant", Message: "the tenant has no plan", Goroutines: 2,
		})},
		{Name: "ancestors", Env: words("GODEBUG=tracebackancestors=5"), Want: panics("main.child", "orphaned", other)},
		{
			Name: "labels", Since: "go1.26", Env: words("GODEBUG=tracebacklabels=1", "GOTRACEBACK=all"),
			Want: one(Answer{Kind: parser.Panic, Function: "main.labelled", Message: "labelled failure", Goroutines: 2}),
		},
		{Name: "crowd", Want: one(Answer{
			Kind: parser.Panic, Function: "main.crowd", Message: "too many subscribers", Goroutines: 121,
			Findings: []schema.FindingKind{schema.Pileup},
			Says:     "120 of 121 goroutines are in main.subscribe, started by main.startSubscribers",
		})},
		{Name: "stuck", FixtureOnly: true, Want: one(Answer{
			Kind: parser.Panic, Function: "main.stuck", Message: "the watchdog expired", Goroutines: 4,
			Findings: []schema.FindingKind{schema.Stuck}, Says: "1 goroutine has waited to send on a channel in main.deliver",
		})},
	}
}

// levelCases run bugs from panicCases at other GOTRACEBACK levels.
func levelCases() []Case {
	at := func(scenario, level string, want Answer) Case {
		want.Kind = parser.Panic
		return Case{Name: scenario + "-" + level, Args: words(scenario), Env: words("GOTRACEBACK=" + level), Want: one(want)}
	}
	index := func(function string, goroutines int) Answer {
		return Answer{Function: function, Message: "index out of range", Cause: schema.IndexOutOfRange, Goroutines: goroutines}
	}
	stackless := at("index", "none", index("", 0))
	stackless.Bug = "index without a stack"
	return []Case{
		stackless,
		at("index", "all", index("main.pick", 3)),
		at("index", "system", index("main.pick", 0)),
		at("index", "crash", index("main.pick", 0)),
		// These show the compiler's wrappers.
		at("goroutine", "system", Answer{Function: "main.worker", Message: "lost its lease"}),
		at("deferred", "system", Answer{Function: "main.release", Message: "is not held"}),
	}
}

func fatalCases() []Case {
	return []Case{
		{Name: "map-writes", Want: fatal("main.scribble", "concurrent map writes", schema.ConcurrentMapAccess)},
		{Name: "deadlock", Want: one(Answer{
			Kind: parser.FatalError, Message: "all goroutines are asleep", Cause: schema.Deadlock, Goroutines: 2,
			Findings: []schema.FindingKind{schema.BlockedHolder}, Says: "1 goroutine waits for it in main.takeLock",
		})},
		{Name: "goexit", Want: fatal("", "main called runtime.Goexit", schema.Deadlock)},
		{Name: "unlock", Want: fatal("main.unlock", "unlock of unlocked mutex", schema.SyncMisuse)},
		{Name: "fatal-during-panic", Want: fatal("main.unlockAgain", "RUnlock of unlocked RWMutex", schema.SyncMisuse)},
		{Name: "nil-go", Want: fatal("main.nilGo", "go of nil func value", schema.NilDereference)},
		{Name: "overflow", Want: saying(fatal("main.recurse", "stack overflow", schema.StackOverflow), "recursion of main.recurse")},
		{Name: "overflow-cycle", Want: saying(fatal(Unknown, "stack overflow", schema.StackOverflow),
			"main.parseItem → main.parseValue → main.parseList → main.parseItem")},
		{Name: "out-of-memory", Want: fatal("main.outOfMemory", "out of memory", schema.OutOfMemory)},
		{Name: "threads", Want: fatal(Unknown, "thread exhaustion", schema.ThreadExhaustion)},
		// Later releases let only one thread print its fatal error.
		{
			Name: "two-fatal-errors", Twice: "fatal error: ", FixtureOnly: true, Since: "go1.21", Before: "go1.24",
			Want: fatal("main.unlockShelf", "unlock of unlocked mutex", schema.SyncMisuse),
		},
		{Name: "fault", Want: saying(fatal("main.fault", "fault", schema.MemoryFault), "SIGSEGV")},
	}
}

func signalCases() []Case {
	signal := func(function, name string, cause schema.CauseKind) []Answer {
		return one(Answer{Kind: parser.FatalSignal, Function: function, Message: name, Cause: cause})
	}
	wait, quit := words("wait"), signal("", "SIGQUIT", schema.Sigquit)
	return []Case{
		{Name: "sigquit", Args: wait, Signal: syscall.SIGQUIT, Want: quit},
		{Name: "sigquit-crash", Args: wait, Signal: syscall.SIGQUIT, Env: words("GOTRACEBACK=crash"), Want: quit},
		{Name: "sigabrt", Args: wait, Signal: syscall.SIGABRT, Bug: "watchdog", Want: signal("", "SIGABRT", schema.Sigabrt)},
		{
			Name: "cgo-segv", Program: withCgo, Args: words("segv"), Before: "go1.21",
			Want: fatal("main._Cfunc_poke", "unexpected signal", schema.MemoryFault),
		},
		{Name: "cgo-segv", Program: withCgo, Args: words("segv"), Since: "go1.21", Want: signal("main._Cfunc_poke", "SIGSEGV", schema.MemoryFault)},
		{Name: "cgo-abort", Program: withCgo, Args: words("abort"), Want: signal("main._Cfunc_verify", "SIGABRT", schema.Sigabrt)},
		{Name: "cgo-threads", Program: noThreads, Since: "go1.26", Want: signal(Unknown, "pthread_create failed", schema.ThreadExhaustion)},
		{
			Name: "cgo-asan", Program: sanitized, FixtureOnly: true, Since: "go1.26", Before: "go1.27",
			Want: one(Answer{Kind: parser.FatalError, Function: "main.firstOf", Message: "heap-use-after-free", Cause: schema.MemoryCorruption}),
		},
		{Name: "cgo-illegal", Program: withCgo, Args: words("illegal"), Want: signal("main._Cfunc_illegal", "SIGILL", schema.IllegalInstruction)},
	}
}

// livingCases print stacks and go on.
func livingCases() []Case {
	const dump = parser.StackDump
	leaked := []schema.FindingKind{schema.Leaked}
	return []Case{
		{Name: "print-stack", Want: one(Answer{Kind: dump, Goroutines: 1})},
		{Name: "print-panic", Want: one(Answer{Kind: parser.RecoveredPanic, Function: "main.runJob", Message: "the queue is gone", Goroutines: 1})},
		{Name: "profile-1", Bug: "profile", Want: one(Answer{Kind: dump, Goroutines: 4})},
		{Name: "profile-2", Bug: "profile", Want: one(Answer{Kind: dump, Goroutines: 4})},
		{Name: "labelled-profile-1", Since: "go1.27", Bug: "profile", Want: one(Answer{Kind: dump, Goroutines: 4})},
		{Name: "labelled-profile-2", Since: "go1.27", Bug: "profile", Want: one(Answer{Kind: dump, Goroutines: 4})},
		{
			Name: "leak-1", Program: leaker, Since: "go1.26", Bug: "leak",
			Want: one(Answer{Kind: dump, Goroutines: 3, Findings: leaked, Says: "3 goroutines as leaked, in main.deliver"}),
		},
		{
			Name: "leak-2", Program: leaker, Since: "go1.26", Bug: "leak",
			Want: one(Answer{Kind: dump, Goroutines: 4, Findings: leaked, Says: "3 goroutines as leaked, in main.deliver"}),
		},
		{Name: "contention", Want: one(Answer{
			Kind: dump, Goroutines: 13, Findings: []schema.FindingKind{schema.LockContention},
			Says: "12 goroutines wait for a mutex in main.(*registry).add",
		})},
		{Name: "healthy", Since: "go1.26", Want: one(Answer{Kind: dump, Goroutines: 138})},
		{Name: "http", Want: []Answer{
			{Kind: parser.RecoveredPanic, Function: "main.handleOrder", Message: "no route to /orders/1", Goroutines: 1},
			{Kind: parser.RecoveredPanic, Function: "main.handleOrder", Message: "no route to /orders/2", Goroutines: 1},
		}},
		{Name: "race", Program: racer, Want: one(Answer{
			Kind: parser.DataRace, Function: "main.current", Message: "DATA RACE", Cause: schema.DataRace,
			Says: "races with an earlier write in main.increment",
		})},
	}
}

func testCases() []Case {
	const pkg = "example.com/crasher/suite."
	timeout := func(goroutines int, says string) []Answer {
		return one(Answer{Kind: parser.TestTimeout, Message: "test timed out after 2s", Cause: schema.TestTimeout, Goroutines: goroutines, Says: says})
	}
	return []Case{
		{Name: "test-panic", Program: suite, Args: words("-test.run=TestPanic"), Want: panics(pkg+"TestPanic", "nil map", schema.NilMapWrite)},
		{
			Name: "test-timeout", Program: suite, Args: words("-test.run=TestHang", "-test.timeout=2s"),
			Want: timeout(4, "suite.awaitReply (suite_test.go:18) waits to receive from a channel"),
		},
		{
			Name: "test-timeout-lock", Program: suite, Args: words("-test.run=TestLockTwice", "-test.timeout=2s"),
			Want: timeout(3, "The test waits for a mutex in suite.TestLockTwice (suite_test.go:23)"),
		},
		{Name: "test-bubble", Program: suite, Since: "go1.25", Args: words("-test.run=TestBubble"), Want: one(Answer{
			Kind: parser.Panic, Message: "all goroutines in bubble are blocked", Cause: schema.Deadlock, Says: "suite.awaitReply",
		})},
	}
}
