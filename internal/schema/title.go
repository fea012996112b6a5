package schema

import (
	"cmp"
	"strings"
)

// faultTitles has the faults whose key does not read well as words.
var faultTitles = map[string]string{
	string(NilMapWrite):   "write to a nil map",
	string(TypeAssertion): "failed type assertion",
	string(NilPanic):      "panic with nil",
	string(OOMKill):       "killed for memory",
	string(Sigquit):       "SIGQUIT",
	string(Sigabrt):       "SIGABRT",
	"log_fatal":           "fatal",
	string(Leaked):        "goroutine leak",
	string(Pileup):        "goroutine pile-up",
	string(Exhausted):     "no free place",
	string(UnclosedBody):  "unclosed response body",
	string(Growing):       "goroutine growth",
	string(Stuck):         "goroutine stuck",
}

// FaultTitle returns the words with which a bug's title begins. key is a cause, a finding or a type.
// The whole title is FAULT[ with no finding][ in NAMES][: MESSAGE].
func FaultTitle(key string) string {
	return cmp.Or(faultTitles[key], strings.ReplaceAll(key, "_", " "))
}
