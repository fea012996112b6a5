package parser_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/parser"
)

func goroutineText(id int, state string, calls ...string) string {
	const position = "\n\t/src/a.go:1 +0x1\n"
	return fmt.Sprintf("goroutine %d [%s]:\n%s%screated by main.main in goroutine %d%[4]s\n", id, state, strings.Join(calls, position), position, id+100)
}

func TestAwaitedAddresses(t *testing.T) {
	const object = 0xc000a0
	for calls, want := range map[string]uint64{
		"internal/sync.runtime_SemacquireMutex(0x1?)|internal/sync.(*Mutex).lockSlow(0xc000a0)|sync.(*Mutex).Lock(...)": object,
		"sync.runtime_SemacquireMutex(0xc000a4, 0x0)|sync.(*Mutex).Lock(...)":                                           object,
		"runtime.semacquire1(0xc000ac, 0x0)|sync.runtime_SemacquireRWMutexR(0x7?)|sync.(*RWMutex).RLock(...)":           object,
		"runtime.semacquire1(0xc000a8, 0x0)|sync.runtime_SemacquireRWMutex(0x7?)|sync.(*RWMutex).Lock(0xc00fff?)":       object,
		"sync.runtime_notifyListWait(0xc000b0, 0x0)|sync.(*Cond).Wait(0x0?)":                                            object,
		"runtime.gopark(0x0?)|runtime.chanrecv(0xc000a0, 0x0, 0x1)|runtime.chanrecv1(0x0?)":                             object,
		"sync.runtime_SemacquireRWMutexR(0xc000ac?)|sync.(*RWMutex).RLock(...)":                                         0,
		"runtime.gopark(0x0?)|runtime.chansend(0x0, 0x1)":                                                               0,
		"main.callback(0xc000a0)|runtime.chanrecv(0xc000a0)":                                                            0,
	} {
		// The third goroutine follows a known stack, and takes the parser's shortcut.
		var text strings.Builder
		for id := 1; id <= 3; id++ {
			text.WriteString(goroutineText(id, "semacquire", strings.Split(calls+"|main.f(0x5)", "|")...))
		}
		dump := parseOne(t, text.String())
		assert.Equal(t, want, dump.First.Goroutines[0].Awaits, calls)
		require.Len(t, dump.Groups[0].Goroutines, 3)
		for _, member := range dump.Groups[0].Goroutines {
			assert.Equal(t, parser.Goroutine{ID: member.ID, Parent: member.ID + 100, Awaits: want}, member, calls)
		}
	}
}

func TestLabels(t *testing.T) {
	want := map[string]string{"note": `a "b" }:, c`, "trace_id": "4bf92f35", "": ""}
	for _, header := range []string{
		`goroutine 1 [running labels:{"": "", "note": "a \"b\" }:, c", "trace_id": "4bf92f35"}]:`,
		`goroutine 1 [running] {: , note: "a \"b\" }:, c", trace_id: 4bf92f35}:`,
	} {
		dump := parseOne(t, "panic: boom\n\n"+header+"\nmain.f()\n\t/src/f.go:3 +0x1\n")
		assert.Equal(t, "boom", dump.Message)
		assert.Equal(t, want, dump.First.Details[0].Labels, header)
	}
}

func TestDetailsAreCapped(t *testing.T) {
	var text strings.Builder
	for id := 1; id <= 100; id++ {
		text.WriteString(goroutineText(id, "select", fmt.Sprintf("main.f(%#x, {0x1?})", id), "main.g(...)", "main.h()"))
	}
	group := parseOne(t, text.String()).Groups[0]
	assert.Len(t, group.Goroutines, 100)
	require.Len(t, group.Details, 32)
	for _, detail := range group.Details {
		assert.Equal(t, []string{fmt.Sprintf("%#x, {0x1?}", detail.ID), "...", ""}, detail.Args)
	}
}
