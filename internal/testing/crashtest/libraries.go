package crashtest

import (
	"maps"
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

// What testdata/libraries/shop does and logs.
const (
	shop       = "example.com/libraries/shop."
	shopOpens  = "the shop is open"
	shopGoesOn = "next customer, please"
	soldOut    = "the item is sold out"
)

// A style is one way in which a program in testdata/libraries reports a failure of the shop.
// It gives three cases: NAME-nil and NAME-value panic, and NAME-handled returns an error.
type style struct {
	name       string
	dies       bool // the process ends with the panic
	onStdout   bool // the logger's record is on standard output, and the death on standard error
	shortNames bool // functions are printed without their import paths, or not at all
	hidesPanic bool // it leaves out the runtime's frames, so only a runtime error can be told from a handled one
	likeOthers bool // its handled error would only repeat another style's
}

// styles has the styles of each program.
var styles = map[string][]style{
	"loggers": {
		{name: "log-printf"},
		{name: "log-one-line", likeOthers: true},
		{name: "log-quoted", likeOthers: true},
		{name: "log-print-stack", likeOthers: true},
		{name: "log-callers", likeOthers: true},
		{name: "log-at-frames", likeOthers: true},
		{name: "log-indented-json", likeOthers: true},
		{name: "log-repanic", dies: true, likeOthers: true},
		{name: "slog-default"},
		{name: "slog-text"},
		{name: "slog-json"},
		{name: "slog-json-bytes"},
		{name: "slog-json-lines"},
		{name: "slog-json-frames"},
		{name: "slog-json-group"},
		{name: "logrus-text"},
		{name: "logrus-color"},
		{name: "logrus-json"},
		{name: "zerolog-json"},
		{name: "zerolog-json-frames", shortNames: true},
		{name: "zerolog-console"},
		{name: "zerolog-console-frames", shortNames: true},
		{name: "hclog-text"},
		{name: "hclog-json"},
		{name: "hclog-field"},
		{name: "zap-production"},
		{name: "zap-development"},
		{name: "zap-development-field", likeOthers: true},
		{name: "zap-color"},
		{name: "zap-production-repanic", dies: true, onStdout: true, likeOthers: true},
		{name: "zap-development-repanic", dies: true, onStdout: true, likeOthers: true},
		{name: "charm-log"},
	},
	"stacks": {
		{name: "pkg-errors"},
		{name: "pkg-errors-wrapped"},
		{name: "pkg-errors-zap"},
		{name: "cockroach-errors"},
		{name: "cockroach-errors-zap"},
	},
	"workers": {
		{name: "conc", dies: true},
		{name: "conc-recovered", likeOthers: true},
		{name: "errgroup", dies: true, likeOthers: true},
		{name: "singleflight", dies: true, likeOthers: true},
		{name: "singleflight-chan", dies: true, likeOthers: true},
	},
	"servers": {
		{name: "echo"},
		{name: "chi"},
		{name: "chi-color", likeOthers: true},
		{name: "fiber"},
		{name: "gqlgen", likeOthers: true},
		{name: "grpc"},
		{name: "grpc-handler"},
		{name: "gorilla"},
		{name: "restful", shortNames: true, likeOthers: true},
		{name: "graphql-go", likeOthers: true},
	},
	"lambda": {{name: "lambda", dies: true, shortNames: true}},
	"temporal": {
		{name: "temporal-workflow", likeOthers: true},
		{name: "temporal-workflow-json", likeOthers: true},
		{name: "temporal-activity"},
		{name: "temporal-activity-json"},
	},
	"jobs": {{name: "cron"}, {name: "watermill"}},
	"traces": {
		{name: "oops", shortNames: true},
		{name: "oops-json", shortNames: true},
		{name: "goframe", hidesPanic: true},
		{name: "eris", shortNames: true},
		{name: "eris-json", shortNames: true},
		{name: "errorx"},
	},
	"tracers": {
		{name: "go-errors", shortNames: true},
		{name: "go-stack", shortNames: true},
		{name: "fb-stack", shortNames: true},
		{name: "tozd-json"},
		{name: "frame-table"},
		{name: "frame-records"},
	},
	"pools": {
		{name: "ants", likeOthers: true},
		{name: "suture", likeOthers: true},
		{name: "negroni", likeOthers: true},
		{name: "martini", shortNames: true, likeOthers: true},
	},
	"terminal": {{name: "bubbletea", likeOthers: true}},
}

func library(pkg string) Program { return Program{module: libraries.module, pkg: "./" + pkg} }

func libraryTest(pkg string) Program {
	p := library(pkg)
	p.test = true
	return p
}

func nilOrder(kind parser.Kind) Answer {
	return Answer{Kind: kind, Message: nilPointer, Cause: schema.NilDereference, Function: shop + "(*Order).Total", File: "order.go"}
}

func emptyTill(kind parser.Kind) Answer {
	return Answer{Kind: kind, Message: "the till is empty", Function: shop + "refund", File: "till.go"}
}

func (s style) cases(p Program) []Case {
	run := func(fault string, want []Answer, ordinary ...string) Case {
		return Case{Name: s.name + "-" + fault, Program: p, Args: words(s.name, fault), BothChannels: s.onStdout, Want: want, Ordinary: ordinary}
	}
	kind, ordinary := parser.RecoveredPanic, words(shopOpens, shopGoesOn)
	if s.dies {
		kind, ordinary = parser.Panic, words(shopOpens)
	}
	byRuntime, byShop := nilOrder(kind), emptyTill(kind)
	if s.shortNames {
		byRuntime.Function, byShop.Function = Unknown, Unknown
	}
	cases := []Case{run("nil", one(byRuntime), ordinary...), run("value", one(byShop), ordinary...)}
	if s.hidesPanic {
		cases[1].Want = nil
	}
	if !s.likeOthers {
		cases = append(cases, run("handled", nil, shopOpens, shopGoesOn))
	}
	return cases
}

// exitCases run the program at the root of testdata/libraries.
func exitCases() []Case {
	exits := func(function, message string) []Answer {
		return one(Answer{Kind: parser.LogFatal, Function: function, Message: message})
	}
	snapshot := panics("main.applySnapshot", "snapshot is ahead of the log", schema.Other)
	archive := exits("main.openArchive", "cannot open the archive")
	cases := []Case{
		{Name: "zap-json-panic", Wrapped: true, Bug: "snapshot", Want: snapshot},
		{Name: "zap-json-fatal", Wrapped: true, Bug: "archive", Want: archive},
		{Name: "zap-json-error", Wrapped: true},
		{Name: "zap-console-panic", Bug: "snapshot", Want: snapshot},
		{Name: "zap-console-fatal", Bug: "archive", Want: archive},
		{Name: "zap-console-error"},
		{Name: "logrus-panic", Wrapped: true, Want: panics("main.migrate", "schema is too new", schema.Other)},
		{Name: "klog-fatal", Want: exits("", `lease "leader" is held`)},
		{Name: "klog-fatal-stack", Want: exits("main.acquireLease", `lease "leader" is held`)},
		{Name: "glog-fatal", Want: exits("main.loadConfig", "the configuration is empty")},
		{Name: "gin", Want: one(Answer{
			Kind: parser.RecoveredPanic, Function: Unknown, Message: "nil map", Cause: schema.NilMapWrite, Says: "main.go:",
		})},
		{Name: "handle-crash", Wrapped: true, Bug: "reconcile", Want: one(Answer{
			Kind: parser.RecoveredPanic, Function: "main.syncPod", Message: nilPointer, Cause: schema.NilDereference, Goroutines: 1,
		})},
		{Name: "handle-crash-dies", Wrapped: true, Bug: "reconcile", Want: panics("main.syncPod", nilPointer, schema.NilDereference)},
	}
	for i := range cases {
		cases[i].Program = libraries
	}
	return cases
}

// loggerPanicCases end the process through a logger's Panic, which logs its record first.
func loggerPanicCases() []Case {
	dies := func(name, function string) Case {
		return Case{
			Name: name, Program: library("loggers"), Args: words(name, "handled"), BothChannels: true, Ordinary: words(shopOpens),
			Want: panics(function, soldOut, schema.Other),
		}
	}
	return []Case{
		dies("logrus-text-dies", "main.giveUpLogrus"),
		dies("logrus-color-dies", "main.giveUpLogrus"),
		dies("logrus-json-dies", "main.giveUpLogrus"),
		dies("zerolog-dies", "main.giveUpZerolog"),
	}
}

// toolCases are the reports of tools for tests.
func toolCases() []Case {
	leak := func(name, test string, want []Answer) Case {
		return Case{Name: name, Program: libraryTest("leaks"), Args: words("-test.run=^" + test + "$"), Want: want}
	}
	leaked := one(Answer{Kind: parser.StackDump, Message: "unexpected goroutines", Goroutines: 2})
	lock := func(misuse string) Case {
		return Case{
			Name: "go-deadlock-" + misuse, Program: library("locks"), Args: words(misuse), Ordinary: words(shopOpens),
			Want: one(Answer{Kind: parser.StackDump, Message: "POTENTIAL DEADLOCK", Function: Unknown}),
		}
	}
	junit := func(name, test string, want []Answer) Case {
		return Case{
			Name: name, Program: Program{module: libraries.module, pkg: "gotest.tools/gotestsum", runsGo: true},
			Args:     strings.Fields("--junitfile=/dev/stdout --format=none --hide-summary=all -- -vet=off -run=" + test + " ./suite"),
			Ordinary: words("testsuites tests=", "/testsuites"), Want: want,
		}
	}
	spec := func(name, focus string, want []Answer) Case {
		return Case{Name: name, Program: libraryTest("specs"), Args: words("-ginkgo.focus=" + focus), Ordinary: words("Running Suite", "Ran 1 of 2"), Want: want}
	}
	return []Case{
		leak("goleak-main", "TestLeak", leaked),
		leak("goleak-test", "TestVerifiedLeak", leaked),
		leak("goleak-handled", "TestNoLeak", nil),
		lock("order"),
		lock("twice"),
		lock("timeout"),
		junit("junit-nil", "TestTotal", one(nilOrder(parser.Panic))),
		junit("junit-handled", "TestStock", nil),
		spec("ginkgo-nil", "total", one(nilOrder(parser.RecoveredPanic))),
		spec("ginkgo-handled", "stock", nil),
	}
}

// libraryCases need other modules, so tests read their fixtures and never run them.
func libraryCases() []Case {
	cases := slices.Concat(loggerPanicCases(), toolCases())
	for _, pkg := range slices.Sorted(maps.Keys(styles)) {
		for _, s := range styles[pkg] {
			cases = append(cases, s.cases(library(pkg))...)
		}
	}
	for i := range cases {
		cases[i].Wrapped, cases[i].Bug = true, cases[i].Name
	}
	cases = append(exitCases(), cases...)
	for i := range cases {
		cases[i].FixtureOnly, cases[i].Since, cases[i].Before = true, "go1.26", "go1.27"
	}
	return cases
}
