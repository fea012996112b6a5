package crashtest

import (
	"github.com/otel-gocrash/gocrash/internal/diagnose"
	"github.com/otel-gocrash/gocrash/parser"
)

// libraryCases need other modules, so tests read their fixtures and never run them.
func libraryCases() []Case {
	exits := func(function, message string) []Answer {
		return one(Answer{Kind: parser.LogFatal, Function: function, Message: message})
	}
	snapshot := panics("main.applySnapshot", "snapshot is ahead of the log", diagnose.Other)
	archive := exits("main.openArchive", "cannot open the archive")
	cases := []Case{
		{Name: "zap-json-panic", Wrapped: true, Bug: "snapshot", Want: snapshot},
		{Name: "zap-json-fatal", Wrapped: true, Bug: "archive", Want: archive},
		{Name: "zap-json-error", Wrapped: true},
		{Name: "zap-console-panic", Bug: "snapshot", Want: snapshot},
		{Name: "zap-console-fatal", Bug: "archive", Want: archive},
		{Name: "zap-console-error"},
		{Name: "logrus-panic", Want: panics("main.migrate", "schema is too new", diagnose.Other)},
		{Name: "klog-fatal", Want: exits("", `lease "leader" is held`)},
		{Name: "klog-fatal-stack", Want: exits("main.acquireLease", `lease "leader" is held`)},
		{Name: "glog-fatal", Want: exits("main.loadConfig", "the configuration is empty")},
		{Name: "gin", Want: one(Answer{
			Kind: parser.RecoveredPanic, Function: Unknown, Message: "nil map", Cause: diagnose.NilMapWrite, Says: "main.go:",
		})},
		{Name: "handle-crash", Wrapped: true, Bug: "reconcile", Want: one(Answer{
			Kind: parser.RecoveredPanic, Function: "main.syncPod", Message: nilPointer, Cause: diagnose.NilDereference, Goroutines: 1,
		})},
		{Name: "handle-crash-dies", Wrapped: true, Bug: "reconcile", Want: panics("main.syncPod", nilPointer, diagnose.NilDereference)},
	}
	for i := range cases {
		cases[i].Program, cases[i].FixtureOnly, cases[i].Since, cases[i].Before = libraries, true, "go1.26", "go1.27"
	}
	return cases
}
