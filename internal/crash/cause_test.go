package crash_test

import (
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

// The common causes are tested on real programs, in internal/testing/crashtest.
func TestCause(t *testing.T) {
	for _, tc := range []struct {
		kind            parser.Kind
		message, signal string
		want            schema.CauseKind
	}{
		{parser.Panic, "out of memory", "", schema.Other},
		{parser.Panic, "first\nruntime error: integer divide by zero", "", schema.Other},
		{parser.Panic, "runtime error: negative shift amount", "", schema.RuntimeError},
		{parser.Panic, "job 7: runtime error: index out of range [1] with length 1", "", schema.IndexOutOfRange},
		{parser.RecoveredPanic, "panic recovered:\nassignment to entry in nil map", "", schema.NilMapWrite},
		{parser.LogFatal, "index out of range", "", schema.Other},
		{parser.FatalError, "out of memory\nconcurrent map writes", "", schema.ConcurrentMapAccess},
		{parser.FatalError, "runtime: cannot allocate memory", "", schema.OutOfMemory},
		{parser.FatalError, "found pointer to free object", "", schema.MemoryCorruption},
		{parser.FatalError, "unexpected signal during runtime execution", "", schema.MemoryFault},
		{parser.FatalError, "bad default", "", schema.Other},
		{parser.FatalSignal, "Exception 0xc0000005", "0xc0000005", schema.MemoryFault},
		{parser.FatalError, "fsync: input/output error", "", schema.Other},
		{parser.FatalError, "sync: RUnlock of unlocked RWMutex", "", schema.SyncMisuse},
		{parser.FatalError, "send on synctest channel from outside bubble", "", schema.Other},
		{parser.Panic, "luaruntime error: no such field", "", schema.Other},
		{parser.RecoveredPanic, `job failed\nruntime error: negative shift amount`, "", schema.RuntimeError},
		{parser.Panic, "runtime error: panic called with nil argument", "", schema.NilPanic},
		{parser.Panic, "hash of unhashable type: []int", "", schema.UnhashableType},
		{parser.FatalSignal, "runtime/cgo: pthread_create failed: Resource temporarily unavailable\nSIGABRT: abort", "SIGABRT", schema.ThreadExhaustion},
		{parser.FatalSignal, "runtime/cgo: pthread_create failed: Operation not permitted\nSIGABRT: abort", "SIGABRT", schema.ThreadExhaustion},
		{parser.FatalError, "AddressSanitizer: heap-use-after-free on address 0x603000000160", "", schema.MemoryCorruption},
		{parser.FatalError, "AddressSanitizer: SEGV on unknown address 0x000000000000", "", schema.MemoryFault},
		{parser.FatalSignal, "SIGTRAP: trace trap", "SIGTRAP", schema.Other},
	} {
		d := dump(tc.kind, tc.message)
		d.Signal.Name = tc.signal
		assert.Equal(t, tc.want, examine(d).Cause, tc.message)
	}
}

func TestCausesOfTinyGo(t *testing.T) {
	for text, want := range map[string]schema.CauseKind{
		"nil pointer dereference":      schema.NilDereference,
		"index out of range":           schema.IndexOutOfRange,
		"slice out of range":           schema.SliceBounds,
		"type assert failed":           schema.TypeAssertion,
		"divide by zero":               schema.DivideByZero,
		"comparing un-comparable type": schema.UnhashableType,
		"new channel is too big":       schema.InvalidSize,
		"out of memory":                schema.OutOfMemory,
		"goroutine stack overflow":     schema.StackOverflow,
		"deadlocked: no event source":  schema.Deadlock,
		"negative shift":               schema.RuntimeError,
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
	for _, c := range schema.CauseKinds {
		defined = append(defined, string(c))
	}
	for _, f := range schema.FindingKinds {
		defined = append(defined, string(f))
	}
	assert.ElementsMatch(t, defined, documented)
}
