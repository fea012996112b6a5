package scan

import "iter"

// buckets holds the anchors: the words with which a dump can start.
var buckets = Patterns{
	{"~panic", "A RACE", Base64Header},
	{"~fatal", "POTENTIAL DEADLOCK"},
	{"oroutine #", "oroutine profile: ", "oroutineleak "},
	{"SIG^^:", "SIG^^^:", "SIG^^^^:", "SIG^^^^^:", "SIG^^^^^^:", "Signal #"},
	{"F#### ##:", "sSanitizer: "},
	{"ntime: ", "ntime error: ", "ntime stack:", "ntime/cgo: ", "=================="},
	{"~ecover", "xception 0x", "xception recovered: ", "unexpected fault ", "unexpected goroutines"},
	{`EMERGENCY"`, "ut handler not on "},
}

// Base64Header is "goroutine" in base64, as a JSON logger writes a stack that is a []byte.
const Base64Header = "Z29yb3V0aW5l"

var anchors = Compile(buckets)

// Index returns the position of the first anchor in s, or -1.
func Index(s string) int { return anchors.Index(s) }

// All yields the position of each anchor in s.
func All(s string) iter.Seq[int] { return anchors.All(s) }

// AnchorsAnd returns the set of the anchors and some further words.
func AnchorsAnd(more Patterns) *Set { return Compile(buckets, more) }
