package crash_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/testing/crashtest"
	"github.com/otel-gocrash/gocrash/parser"
)

func waiting(g parser.Group, shortest, longest time.Duration) parser.Group {
	g.MinWait, g.MaxWait = shortest, longest
	return g
}

// Each finding is also tested on a program that has the fault, in internal/testing/crashtest.
func TestFindingsAtTheirLimits(t *testing.T) {
	const (
		lock = "sync.(*Mutex).Lock"
		pool = "main.pool /a.go"
	)
	others := func(n int) parser.Group { return group(n, "IO wait", "net/http.(*conn).serve") }
	for name, tc := range map[string]struct {
		groups []parser.Group
		want   schema.FindingKind
	}{
		"99 in one place":        {groups: []parser.Group{group(99, "select", pool)}},
		"100 in two states":      {[]parser.Group{group(60, "select", pool), group(40, "runnable", pool)}, schema.Pileup},
		"a third":                {[]parser.Group{group(100, "select", pool), others(200)}, schema.Pileup},
		"under a third":          {groups: []parser.Group{group(100, "select", pool), others(201)}},
		"1000 of any share":      {[]parser.Group{group(1000, "select", pool), others(9000)}, schema.Pileup},
		"idle connections":       {groups: []parser.Group{others(9000)}},
		"idle, with no state":    {groups: []parser.Group{group(9000, "", "internal/poll.runtime_pollWait", "net/http.(*conn).serve")}},
		"unclosed bodies":        {[]parser.Group{group(1000, "select", "net/http.(*persistConn).writeLoop")}, schema.Pileup},
		"behind the library's":   {[]parser.Group{group(150, "select", "net/http.(*persistConn).writeLoop"), group(140, "select", pool)}, schema.Pileup},
		"9 on a mutex":           {groups: []parser.Group{group(9, "sync.Mutex.Lock", pool)}},
		"10 in a type's methods": {[]parser.Group{group(5, "semacquire", lock, "main.(*T).Get /a.go"), group(5, "sync.RWMutex.RLock", "main.(*T).Put /a.go")}, schema.LockContention},
		"10 in two types":        {groups: []parser.Group{group(5, "semacquire", lock, "main.(*T).Get /a.go"), group(5, "semacquire", lock, "main.(*U).Get /a.go")}},
		"10 on a WaitGroup":      {groups: []parser.Group{group(10, "semacquire", "sync.(*WaitGroup).Wait", pool)}},
		"10 in a profile":        {[]parser.Group{group(10, "", lock, pool)}, schema.LockContention},
		"a long lock":            {[]parser.Group{waiting(group(1, "semacquire", lock, pool), time.Minute, time.Minute)}, schema.Stuck},
		"a nil channel":          {[]parser.Group{waiting(group(2, "chan receive (nil chan)", pool), 0, time.Hour)}, schema.Stuck},
		"a short send":           {groups: []parser.Group{group(1, "chan send", pool)}},
		"idle loops": {groups: []parser.Group{
			waiting(group(1, "select", pool), time.Hour, time.Hour),
			waiting(group(1, "select (no cases)", pool), time.Hour, time.Hour),
			waiting(group(1, "chan receive", pool), time.Hour, time.Hour),
			waiting(group(1, "semacquire", "sync.(*Cond).Wait", pool), time.Hour, time.Hour),
			waiting(others(1), time.Hour, time.Hour),
		}},
	} {
		var want []schema.FindingKind
		if tc.want != "" {
			want = append(want, tc.want)
		}
		assert.Equal(t, want, examine(dump(parser.StackDump, "", tc.groups...)).FindingKinds(), name)
	}
}

func TestEveryFindingGetsASentence(t *testing.T) {
	g := waiting(group(200, "sync.Mutex.Lock", "a.io/b/v2.Get /app/get.go"), time.Minute, 5*time.Minute)
	g.Creator.Function = "a.io/b/pool.Start"
	r := examine(dump(parser.StackDump, "", g))
	assert.Equal(t, []schema.FindingKind{schema.LockContention, schema.Pileup, schema.Stuck}, r.FindingKinds())
	assert.Equal(t, "200 goroutines have waited up to 5 minutes for a mutex in b/v2.Get (get.go:10). "+
		"No goroutine is seen to hold that lock, so it may have been left locked.", r.Diagnosis)
	assert.Equal(t, []string{
		"200 goroutines wait for a mutex in b/v2.Get (get.go:10), started by pool.Start, the longest for 5 minutes.",
		"200 of 200 goroutines are in b/v2.Get, started by pool.Start, all in state sync.Mutex.Lock.",
		"200 goroutines have waited for a mutex in b/v2.Get (get.go:10), the longest for 5 minutes.",
	}, r.Notes)
}

func TestAWaitIsGivenForAllOnlyIfAllHaveWaitedSoLong(t *testing.T) {
	for shortest, want := range map[time.Duration]string{0: "5 goroutines have waited up to a minute to send", time.Minute: "5 goroutines have waited a minute to send"} {
		senders := waiting(group(5, "chan send", "main.fetch /a.go"), shortest, time.Minute)
		r := crash.Examine(&parser.Dump{Kind: parser.StackDump, Count: 5, MaxWait: time.Minute, Groups: []parser.Group{senders}}, crash.Options{})
		assert.Contains(t, r.Diagnosis, want)
	}
}

func TestStacksAreTheLargestGroups(t *testing.T) {
	d := dump(parser.Panic, "boom", group(1, "running", caller), group(3, "sleep", "time.Sleep", "main.nap /a.go"), group(2, "select", "net.f", "net.g"))
	stacks := crash.Examine(d, crash.Options{MaxStacks: 2}).Stacks
	require.Len(t, stacks, 2)
	assert.Equal(t, "main.nap", stacks[0].Top.Function)
	assert.Zero(t, stacks[1].Top)
	assert.Equal(t, "net.g", stacks[1].Place.Function)
	assert.Empty(t, crash.Examine(panicIn(caller), crash.Options{MaxStacks: 2}).Stacks)
}

func TestEveryInstalledStateIsKnown(t *testing.T) {
	goroot, err := exec.Command("go", "env", "GOROOT").Output()
	require.NoError(t, err)
	source, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(goroot)), "src", "runtime", "runtime2.go"))
	require.NoError(t, err)
	reasons := regexp.MustCompile(`(?m)^\twaitReason\w+: +"(.+)",`).FindAllStringSubmatch(string(source), -1)
	require.NotEmpty(t, reasons)
	for _, reason := range reasons {
		assert.True(t, schema.KnownState(strings.TrimSuffix(reason[1], " (durable)")), reason[1])
	}
	assert.False(t, schema.KnownState("user 42"))
}

func BenchmarkExamine(b *testing.B) {
	for _, f := range crashtest.Fixtures(b) {
		if name := f.String(); name == "go1.26/http" || name == "go1.26/healthy" {
			d := parse(b, f.Text)[0]
			b.Run(f.Name, func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					crash.Examine(d, crash.Options{MaxStacks: 10})
				}
			})
		}
	}
}
