package crash_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

func FuzzExamine(f *testing.F) {
	f.Add(uint8(0), "nil pointer dereference", "running", "panic runtime/panic.go\nmain.f.func1 /a.go\n /b@v1/c.go")
	f.Add(uint8(1), "stack overflow", "", "a.f /a.go\na.g /a.go\na.f /a.go\na.g /a.go")
	f.Add(uint8(3), `k="v`, "semacquire", "sync.(*Mutex).Lock\na/vendor/.b\ntesting.tRunner")
	kinds := []parser.Kind{
		parser.Panic, parser.FatalError, parser.FatalSignal, parser.TestTimeout,
		parser.LogFatal, parser.RecoveredPanic, parser.DataRace, parser.StackDump,
	}
	f.Fuzz(func(t *testing.T, kind uint8, message, state, frames string) {
		g := group(int(kind), state, strings.Split(frames, "\n")...)
		d := dump(kinds[int(kind)%len(kinds)], message, g, group(1, state))
		d.Signal.Name = state
		if d.Kind == parser.DataRace {
			d.Accesses = []parser.Access{{Stack: g.Stack}, {}}
		}
		r := crash.Examine(d, crash.Options{Modules: []string{state}, MaxStacks: 2})
		assert.Contains(t, schema.CauseKinds, r.Cause)
		assert.Regexp(t, "^v1-[0-9a-f]{16}$", r.Fingerprint)
		assert.Contains(t, append(g.Frames, parser.Frame{}), r.Culprit)
	})
}
