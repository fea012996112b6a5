package diagnose

import "github.com/otel-gocrash/gocrash/parser"

// ExamineOOMKill reports on an exit that the kernel brought about for lack of memory. Its last words
// say only what the process happened to be doing, so they are no part of its identity.
func ExamineOOMKill(d *parser.Dump) Report {
	e := examination{dump: d, cause: OOMKill}
	r := Report{Cause: OOMKill, Fingerprint: e.fingerprint()}
	r.Bug = BugOf(d, r, Options{})
	return r
}
