package diagnose_test

import (
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/diagnose"
	"github.com/otel-gocrash/gocrash/parser"
)

// The common causes are tested on real programs, in internal/testing/crashtest.
func TestCause(t *testing.T) {
	for _, tc := range []struct {
		kind            parser.Kind
		message, signal string
		want            diagnose.Cause
	}{
		{parser.Panic, "out of memory", "", diagnose.Other},
		{parser.Panic, "first\nruntime error: integer divide by zero", "", diagnose.Other},
		{parser.Panic, "runtime error: negative shift amount", "", diagnose.RuntimeError},
		{parser.Panic, "job 7: runtime error: index out of range [1] with length 1", "", diagnose.IndexOutOfRange},
		{parser.RecoveredPanic, "panic recovered:\nassignment to entry in nil map", "", diagnose.NilMapWrite},
		{parser.LogFatal, "index out of range", "", diagnose.Other},
		{parser.FatalError, "out of memory\nconcurrent map writes", "", diagnose.ConcurrentMapAccess},
		{parser.FatalError, "runtime: cannot allocate memory", "", diagnose.OutOfMemory},
		{parser.FatalError, "found pointer to free object", "", diagnose.MemoryCorruption},
		{parser.FatalError, "unexpected signal during runtime execution", "", diagnose.MemoryFault},
		{parser.FatalError, "bad default", "", diagnose.Other},
		{parser.FatalSignal, "Exception 0xc0000005", "0xc0000005", diagnose.MemoryFault},
		{parser.FatalError, "fsync: input/output error", "", diagnose.Other},
		{parser.FatalError, "sync: RUnlock of unlocked RWMutex", "", diagnose.SyncMisuse},
		{parser.FatalError, "send on synctest channel from outside bubble", "", diagnose.Other},
		{parser.Panic, "luaruntime error: no such field", "", diagnose.Other},
		{parser.RecoveredPanic, `job failed\nruntime error: negative shift amount`, "", diagnose.RuntimeError},
		{parser.Panic, "runtime error: panic called with nil argument", "", diagnose.NilPanic},
		{parser.Panic, "hash of unhashable type: []int", "", diagnose.UnhashableType},
		{parser.FatalSignal, "runtime/cgo: pthread_create failed: Resource temporarily unavailable\nSIGABRT: abort", "SIGABRT", diagnose.ThreadExhaustion},
		{parser.FatalSignal, "runtime/cgo: pthread_create failed: Operation not permitted\nSIGABRT: abort", "SIGABRT", diagnose.Sigabrt},
		{parser.FatalSignal, "SIGTRAP: trace trap", "SIGTRAP", diagnose.Other},
	} {
		d := dump(tc.kind, tc.message)
		d.Signal.Name = tc.signal
		assert.Equal(t, tc.want, examine(d).Cause, tc.message)
	}
}

func TestCausesOfTinyGo(t *testing.T) {
	for text, want := range map[string]diagnose.Cause{
		"nil pointer dereference":      diagnose.NilDereference,
		"index out of range":           diagnose.IndexOutOfRange,
		"slice out of range":           diagnose.SliceBounds,
		"type assert failed":           diagnose.TypeAssertion,
		"divide by zero":               diagnose.DivideByZero,
		"comparing un-comparable type": diagnose.UnhashableType,
		"new channel is too big":       diagnose.InvalidSize,
		"out of memory":                diagnose.OutOfMemory,
		"goroutine stack overflow":     diagnose.StackOverflow,
		"deadlocked: no event source":  diagnose.Deadlock,
		"negative shift":               diagnose.RuntimeError,
	} {
		for _, start := range []string{"runtime error: ", "runtime error at 0x0000a3f1: "} {
			assert.Equal(t, want, examine(dump(parser.Panic, start+text)).Cause, start+text)
		}
	}
}

func TestErrorType(t *testing.T) {
	for message, want := range map[string]string{
		`(*errors.errorString) 0xc000012345`: "*errors.errorString",
		`(main.T) (0x4a1b20,0xc000012345)`:   "main.T",
		`main.reason("a (b)")`:               "main.reason",
		`main.code(-7)`:                      "main.code",
		`os.Open(config)`:                    "",
		`(see above) 0x10 is no size`:        "",
		`boom`:                               "",
	} {
		assert.Equal(t, want, examine(dump(parser.Panic, message)).ErrorType, message)
	}
}

func TestDocsListTheClosedSets(t *testing.T) {
	doc, err := os.ReadFile("../../docs/diagnosis.md")
	require.NoError(t, err)
	var documented, defined []string
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z_]+)` \\|").FindAllSubmatch(doc, -1) {
		documented = append(documented, string(row[1]))
	}
	for _, c := range diagnose.Causes() {
		defined = append(defined, string(c))
	}
	for _, f := range diagnose.Findings() {
		defined = append(defined, string(f))
	}
	assert.ElementsMatch(t, defined, documented)
}
