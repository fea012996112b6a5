package crash_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/crash/hang"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

// Programs that really hang are in testdata/hangs. These tests have what those cannot show in a
// moment: long waits, old releases' forms and the limits.

// goroutine prints one as Go does. A call is "main.f(0x1)", or "main.f(0x1):20" to give its line.
func goroutine(id int, state string, calls ...string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "goroutine %d [%s]:\n", id, state)
	for _, call := range calls {
		call, line, found := strings.Cut(call, ":")
		if !found {
			line = "10"
		}
		fmt.Fprintf(&text, "%s\n\t/app/app.go:%s +0x1d\n", call, line)
	}
	return text.String() + "\n"
}

func goroutines(first, n, step int, state string, calls ...string) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(goroutine(first+i*step, state, calls...))
	}
	return text.String()
}

func locking(address string, calls ...string) []string {
	return append([]string{"sync.(*Mutex).lockSlow(" + address + ")", "sync.(*Mutex).Lock(...)"}, calls...)
}

func sigquit(t *testing.T, stacks ...string) *crash.Report {
	t.Helper()
	dumps := parse(t, "SIGQUIT: quit\nPC=0x46f1a1 m=0 sigcode=0\n\n"+strings.Join(stacks, ""))
	require.Len(t, dumps, 1)
	return crash.Examine(dumps[0], crash.Options{MaxStacks: 3})
}

const (
	book      = "0xc000010000"
	bookLock  = "0xc000010008"
	otherBook = "0xc000020000"
)

var serving = goroutine(1, "IO wait", "main.main()")

func readers(n int, state string) string {
	return goroutines(100, n, 1, state, locking(bookLock, "main.(*Book).Total("+book+")")...)
}

func TestWhoHoldsALock(t *testing.T) {
	const long = "sync.Mutex.Lock, 9 minutes"
	posting := func(state, receiver string) string { return goroutine(7, state, "main.(*Book).Post("+receiver+")") }
	closing := func(state string) string { return goroutine(8, state, "main.(*Book).Close("+book+")") }
	working := goroutine(9, "runnable", "main.compress()")
	for name, tc := range map[string]struct {
		stacks []string
		holder string // "" for no finding
	}{
		"a method of the object":     {[]string{readers(2, long), posting("chan send, 9 minutes", book)}, "Post"},
		"of another object":          {stacks: []string{readers(2, long), posting("chan send, 9 minutes", otherBook)}},
		"a stale receiver":           {[]string{readers(2, long), posting("chan send, 9 minutes", otherBook+"?")}, "Post"},
		"two equal candidates":       {stacks: []string{readers(2, long), posting("chan send, 9 minutes", book), closing("chan send, 9 minutes")}},
		"the one as old":             {[]string{readers(2, long), posting("chan send, 300 minutes", book), closing("chan send, 9 minutes")}, "Close"},
		"two at one line":            {stacks: []string{readers(2, long), goroutines(7, 2, 1, "chan send, 9 minutes", "main.(*Book).Post("+book+")")}},
		"a loop that idles":          {stacks: []string{readers(2, long), goroutine(7, "select, 9 minutes", "main.(*Book).syncLoop("+book+")")}},
		"a name that ends as one":    {[]string{readers(2, long), goroutine(7, "chan send", "main.post()", "main.(*Book).reserve("+book+")")}, "reserve"},
		"a long system call":         {[]string{readers(2, long), posting("syscall, 9 minutes", book)}, "Post"},
		"a short system call":        {stacks: []string{readers(2, "sync.Mutex.Lock"), posting("syscall", book)}},
		"a holder that runs":         {[]string{readers(2, long), posting("runnable", book)}, "Post"},
		"one that runs for a moment": {stacks: []string{readers(2, "sync.Mutex.Lock"), posting("runnable", book)}},
		"the collector's wait":       {stacks: []string{readers(2, "sync.Mutex.Lock"), posting("semacquire", book)}},
		"short sleeps for minutes":   {[]string{readers(2, long), goroutine(7, "sleep", "time.Sleep(0xf4240)", "main.(*Book).Post("+book+")")}, "Post"},
		"a long wait amid work":      {[]string{readers(2, long), posting("chan send, 9 minutes", book), working}, "Post"},
		"a new wait amid work":       {stacks: []string{readers(2, "sync.Mutex.Lock"), posting("chan send", book), working}},
		"a new wait, an old dump":    {stacks: []string{readers(2, "sync.Mutex.Lock"), posting("IO wait", book), goroutine(9, "select, 50 minutes", "main.idle()")}},
		"a waiter has been woken":    {stacks: []string{readers(2, "sync.Mutex.Lock"), posting("chan send", book), goroutine(9, "runnable", locking(bookLock, "a.io/b.f()")...)}},
		"Go 1.12, with no address": {[]string{
			goroutine(100, "semacquire", "sync.runtime_SemacquireMutex(0x0, 0x0)", "sync.(*RWMutex).RLock(0x0)", "main.(*Book).Total("+book+")"),
			posting("chan send", book),
		}, "Post"},
	} {
		r := sigquit(t, append(tc.stacks, serving)...)
		if tc.holder == "" {
			assert.NotContains(t, r.FindingKinds(), schema.BlockedHolder, "%s: %s", name, r.Diagnosis)
		} else if assert.Contains(t, r.FindingKinds(), schema.BlockedHolder, name) {
			assert.Equal(t, "main.(*Book)."+tc.holder, r.Findings[0].Edges[0].HoldsIn.Function, name)
		}
	}
}

func TestAHolderThatMayGoOnIsNamedWithoutAFinding(t *testing.T) {
	r := sigquit(t, serving, readers(2, "sync.Mutex.Lock"), goroutine(7, "chan send", "main.(*Book).Post("+book+")"), goroutine(9, "runnable", "main.compress()"))
	assert.Empty(t, r.FindingKinds())
	assert.Equal(t, "main.(*Book).Post (app.go:10) probably holds the Book lock while it waits to send on a channel. "+
		"2 goroutines wait for it in main.(*Book).Total (app.go:10). The dump does not show that this has lasted.", r.Diagnosis)
}

func TestWaitersAreCountedByTheirLock(t *testing.T) {
	others := goroutines(200, 6, 1, "sync.Mutex.Lock", locking("0xc000020008", "main.(*Book).Total("+otherBook+")")...)
	assert.Empty(t, sigquit(t, serving, readers(6, "sync.Mutex.Lock"), others).FindingKinds(), "two locks of one type")

	others = goroutines(200, 6, 1, "sync.Mutex.Lock", locking(bookLock, "main.audit()")...)
	assert.Equal(t, []schema.FindingKind{schema.LockContention}, sigquit(t, serving, readers(6, "sync.Mutex.Lock"), others).FindingKinds())
}

func TestAHolderIsFoundBehindThousands(t *testing.T) {
	r := sigquit(t, serving, readers(5000, "sync.Mutex.Lock"), goroutine(9000, "chan send", "main.(*Book).Post("+book+")"))
	require.Equal(t, []schema.FindingKind{schema.BlockedHolder, schema.LockContention, schema.Pileup}, r.FindingKinds())
	assert.Equal(t, 5000, r.Findings[0].Edges[0].From.Count)
	assert.NotContains(t, r.Diagnosis, "of 5002", "the victims are told of once")
}

func TestNamedGroupsComeFirstAndTheRuntimesLast(t *testing.T) {
	r := sigquit(t, serving,
		goroutines(10, 40, 1, "GC worker (idle)", "runtime.gopark(0x0)", "runtime.gcBgMarkWorker(0x0)"),
		goroutines(50, 20, 1, "select", "main.idle()"),
		readers(2, "sync.Mutex.Lock"), goroutine(7, "chan send", "main.(*Book).Post("+book+")"))
	var places []string
	for _, s := range r.Stacks {
		places = append(places, s.Place.Function)
	}
	assert.Equal(t, []string{"main.(*Book).Post", "main.(*Book).Total", "main.idle"}, places)
}

func TestAllBlocked(t *testing.T) {
	signals := goroutine(5, "syscall", "os/signal.signal_recv()", "os/signal.loop()")
	sender, idleMain := goroutine(7, "chan send", "main.report()"), goroutine(1, "select", "main.main()")
	for name, tc := range map[string]struct {
		stacks []string
		want   bool
	}{
		"one sender":             {[]string{idleMain, signals, sender}, true},
		"only receivers":         {stacks: []string{idleMain, goroutine(7, "chan receive", "main.work()")}},
		"a select may tick":      {stacks: []string{idleMain, sender, goroutine(8, "select", "main.tick()")}},
		"but has not for long":   {[]string{idleMain, sender, goroutine(8, "select, 30 minutes", "main.tick()")}, true},
		"a sleeper":              {stacks: []string{idleMain, sender, goroutine(8, "sleep", "main.nap()")}},
		"a listener":             {stacks: []string{serving, sender}},
		"a part without main":    {stacks: []string{sender, goroutine(8, "chan send", "main.other()")}},
		"main waits for a job":   {[]string{goroutine(1, "sync.WaitGroup.Wait", "main.main()"), goroutines(7, 4, 1, "chan receive", "runtime.chanrecv(0xc000040000, 0x0, 0x1)", "main.work()")}, true},
		"main waits for tickers": {stacks: []string{goroutine(1, "sync.WaitGroup.Wait", "main.main()"), goroutines(7, 4, 1, "chan receive", "main.poll()")}},
		"main waits for a pool":  {stacks: []string{goroutine(1, "sync.WaitGroup.Wait", "main.main()"), started(7, 64, 1, "chan receive")}},
	} {
		r := sigquit(t, tc.stacks...)
		assert.Equal(t, tc.want, len(r.FindingKinds()) > 0 && r.FindingKinds()[0] == schema.AllBlocked, "%s: %s", name, r.Diagnosis)
	}
}

// started prints workers that main has started, with ids that are step apart.
func started(first, n, step int, state string) string {
	return goroutines(first, n, step, state, "main.work(0xc000030000)", "created by main.start in goroutine 1")
}

func TestAPoolIsNoPileup(t *testing.T) {
	var ageing, ownChannels, manyParents strings.Builder
	for i := range 150 {
		ageing.WriteString(started(10+i, 1, 1, fmt.Sprintf("select, %d minutes", 200-i)))
		ownChannels.WriteString(goroutine(10+i, "chan receive", fmt.Sprintf("runtime.chanrecv(%#x, 0x0, 0x1)", 0xc000040000+i*96), "main.work()", "created by main.start in goroutine 1"))
		manyParents.WriteString(goroutine(1000+i, "select", "main.work()", fmt.Sprintf("created by main.start in goroutine %d", 10+i)))
	}
	for name, tc := range map[string]struct {
		stacks string
		want   bool
	}{
		"started together":      {stacks: started(10, 2000, 1, "chan receive")},
		"partly at work":        {stacks: started(10, 70, 1, "chan receive") + started(80, 40, 1, "runnable") + started(120, 40, 1, "GC assist wait")},
		"started late and idle": {stacks: started(600_000, 150, 1, "chan receive")},
		"started late and busy": {started(600_000, 150, 1, "GC assist wait"), true},
		"ids far apart":         {started(10, 150, 7, "chan receive"), true},
		"one more each minute":  {ageing.String(), true},
		"each on its channel":   {ownChannels.String(), true},
		"each with its parent":  {manyParents.String(), true},
		"unable to send":        {started(10, 150, 1, "chan send"), true},
		"a burst of requests":   {goroutines(10, 150, 1, "select", "main.handle()", "created by net/http.(*Server).Serve in goroutine 1"), true},
	} {
		r := sigquit(t, serving, tc.stacks)
		assert.Equal(t, tc.want, len(r.FindingKinds()) > 0 && r.FindingKinds()[0] == schema.Pileup, "%s: %s", name, r.Diagnosis)
	}
}

func TestEveryPileupIsNamed(t *testing.T) {
	r := sigquit(t, serving, started(10, 3000, 1, "chan receive"),
		goroutines(4000, 1200, 3, "select", "main.watch()"), goroutines(9000, 1100, 3, "chan send", "main.reply()"))
	assert.Equal(t, "1200 of 5301 goroutines are in main.watch, all in state select. 1100 of 5301 goroutines are in main.reply, all in state chan send.", r.Diagnosis)
}

func TestACrashIsToldBeforeAFinding(t *testing.T) {
	d := parse(t, "panic: boom\n\n"+goroutine(1, "running", "main.main()")+readers(10, "sync.Mutex.Lock"))[0]
	assert.Equal(t, "main.main (app.go:10) panicked. 10 goroutines wait for a mutex in main.(*Book).Total (app.go:10).", examine(d).Diagnosis)
}

func TestAHangsBugComesFromItsFinding(t *testing.T) {
	pool := serving + started(10, 200, 1, "chan receive")
	holder := goroutine(7, "chan send", "main.(*Book).Post("+book+")")
	auditors := goroutines(500, 30, 1, "sync.Mutex.Lock", locking(bookLock, "main.(*Book).Audit("+book+")")...)
	ids := map[string]bool{}
	for _, stacks := range []string{"", goroutines(1000, 150, 3, "select", "main.watch()"), holder + readers(2, "sync.Mutex.Lock")} {
		ids[sigquit(t, pool, stacks).Bug.ID] = true
	}
	assert.Len(t, ids, 3)
	assert.Contains(t, ids, sigquit(t, pool, holder, auditors).Bug.ID, "other victims make no other bug")
}

// BenchmarkManyLocks has 10,000 goroutines in 2,000 places, half of them waiting for 1,000 locks.
func BenchmarkManyLocks(b *testing.B) {
	var text strings.Builder
	text.WriteString(serving)
	for i := range 10_000 {
		object := fmt.Sprintf("%#x", 0xc000100000+i%2000*64)
		calls := []string{fmt.Sprintf("main.(*Book).Post(%s):%d", object, i%2000)}
		for depth := range 12 {
			calls = append(calls, fmt.Sprintf("example.com/app/layer.(*Layer).Call%d(0xc000000010, {0x1, 0x2})", depth))
		}
		if i%2 == 0 {
			text.WriteString(goroutine(10+i, "sync.Mutex.Lock", locking(object, calls...)...))
		} else {
			text.WriteString(goroutine(10+i, "chan send", calls...))
		}
	}
	d := parse(b, text.String())[0]
	for b.Loop() {
		crash.Examine(d, crash.Options{MaxStacks: 10})
	}
}

func FuzzHangs(f *testing.F) {
	f.Add(serving + readers(2, "sync.Mutex.Lock") + goroutine(7, "chan send", "main.(*Book).Post("+book+")"))
	f.Add(goroutine(1, "sync.RWMutex.RLock", "sync.(*RWMutex).RLock(0x0)", "main.(*T).a(0xc000010000)", "main.(*T).b(0xc000010000?)") +
		goroutine(2, "sync.RWMutex.Lock, 3 minutes", "sync.(*RWMutex).Lock(0xc000010000)", "main.(*T).c({0x1, _}, ...)") + goroutine(3, "sync.Mutex.Lock"))
	f.Fuzz(func(t *testing.T, text string) {
		for _, d := range parse(t, text) {
			r := crash.Examine(d, crash.Options{MaxStacks: 3})
			for _, p := range r.Findings {
				assert.NotEmpty(t, p.Groups)
				assert.NotEmpty(t, p.Sentence)
				reached := slices.Clone(p.Roots)
				for _, e := range p.Edges {
					assert.True(t, e.Inferred, "without the source every holder is a guess")
					assert.Contains(t, reached, e.To)
					reached = append(reached, e.From)
				}
			}
		}
	})
}

func TestAWaiterAtAFunctionsFirstLockHoldsNothing(t *testing.T) {
	const a, b, c = "0xc000010000", "0xc000010010", "0xc000010020"
	transfer := func(id int, awaits, args string) string {
		return goroutine(id, "sync.Mutex.Lock", locking(awaits, "main.transfer("+args)...)
	}
	r := sigquit(t, serving,
		transfer(7, b, a+", "+b+"):20"), transfer(8, a, a+", "+b+"):10"),
		transfer(9, b, b+", "+c+"):10"), transfer(10, c, "0x0?, 0x0?):20"))
	assert.NotContains(t, r.FindingKinds(), schema.LockCycle, r.Diagnosis)

	r = sigquit(t, serving, transfer(7, b, a+", "+b+"):20"), transfer(8, a, a+", "+b+"):10"), transfer(9, a, b+", "+a+"):20"))
	assert.Contains(t, r.FindingKinds(), schema.LockCycle, r.Diagnosis)
}

// leaky is a source in which every waiter wants one lock, which nobody holds and one path leaves locked.
type leaky struct{}

func (leaky) Read(frames []parser.Frame) hang.Reading {
	if len(frames) == 0 || !strings.HasPrefix(frames[0].Function, "sync.") {
		return hang.Reading{}
	}
	return hang.Reading{Known: true, Wants: &hang.LockName{Text: "Book.mu", Classes: []string{"/1/"}}}
}

func (leaky) Exits(hang.LockName, bool) []hang.Exit {
	return []hang.Exit{{TakenAt: parser.Frame{Function: "main.undo", Line: 3}, LeftAt: parser.Frame{Line: 5}}}
}

func TestALockThatChangesHandsIsNotAbandoned(t *testing.T) {
	for others, want := range map[string]bool{
		"": true,
		goroutine(7, "runnable", "main.(*Book).Total("+otherBook+")"):                        true,
		goroutine(7, "runnable", "main.(*Book).Total("+book+")"):                             false,
		goroutine(7, "runnable", "runtime.ready()", "sync.(*Mutex).Unlock(...)", "main.f()"): false,
		"goroutine 7 [running]:\n\tgoroutine running on other thread; stack unavailable\n\n": false,
	} {
		d := parse(t, serving+readers(2, "sync.Mutex.Lock")+others)[0]
		r := crash.Examine(d, crash.Options{Source: func(*crash.Report) hang.Source { return leaky{} }})
		assert.Equal(t, want, slices.Contains(r.FindingKinds(), schema.AbandonedLock), others)
	}
}

func TestATestThatHasJustBegunIsNotBlamed(t *testing.T) {
	timeout := func(running string) *crash.Report {
		return crash.Examine(parse(t, "panic: test timed out after 10m0s\n\trunning tests:\n"+running+"\n"+
			goroutine(9, "running", "testing.(*M).startAlarm.func1()")+
			goroutine(7, "sleep", "time.Sleep(0x1)", "a.io/b.TestQuick(0x0)", "testing.tRunner(0x0)")+
			goroutine(8, "chan receive", "a.io/b.TestSlow(0x0)", "testing.tRunner(0x0)"))[0], crash.Options{MaxStacks: 1})
	}
	r := timeout("\t\tTestQuick (0s)\n\t\tTestSlow (9m58s)\n")
	assert.Equal(t, "Time ran out in TestSlow: b.TestSlow (app.go:10) waits to receive from a channel.", r.Diagnosis)
	assert.Equal(t, "test timeout in b.TestSlow", r.Bug.Title)
	assert.Equal(t, "a.io/b.TestSlow", r.Stacks[0].Top.Function)

	r = timeout("\t\tTestQuick (0s)\n\t\tTestSlow (1s)\n")
	assert.Equal(t, "Time ran out for the tests as a whole. TestQuick, TestSlow had only just begun, so earlier tests used the time up.", r.Diagnosis)
	assert.Equal(t, "test timeout", r.Bug.Title)
}

func TestALabelThatCoversMostOfAGroupIsGiven(t *testing.T) {
	labelled := func(first, n int, tenant string) string {
		return goroutines(first, n, 1, `select labels:{"tenant": "`+tenant+`"}`, "main.work()")
	}
	assert.Equal(t, "tenant=acme (7 of 10)", sigquit(t, labelled(10, 7, "acme"), labelled(20, 3, "zeta")).Stacks[0].Label)
	assert.Empty(t, sigquit(t, labelled(10, 5, "acme"), labelled(20, 5, "zeta")).Stacks[0].Label)
}

func TestTheOtherUserOfAMapIsNamed(t *testing.T) {
	diagnosis := func(other string) string {
		return examine(parse(t, "fatal error: concurrent map writes\n\n"+goroutine(7, "running", "main.(*Book).Post("+book+")")+other)[0]).Diagnosis
	}
	assert.Contains(t, diagnosis(goroutine(8, "runnable", "main.(*Book).Undo("+book+")")), "probably goroutine 8, which is at work in main.(*Book).Undo")
	assert.NotContains(t, diagnosis(goroutine(8, "runnable", "main.(*Book).Undo("+otherBook+")")), "Undo")
	assert.NotContains(t, diagnosis(goroutine(8, "select", "main.(*Book).Undo("+book+")")), "Undo")
}

// BenchmarkManyGroups has a hundred goroutines in each group, which wait in every way, and for minutes.
func BenchmarkManyGroups(b *testing.B) {
	states := []string{"sync.Mutex.Lock", "chan send", "chan receive", "select", "sync.WaitGroup.Wait"}
	for _, groups := range []int{100, 1000} {
		var text strings.Builder
		text.WriteString(serving)
		for i := range groups {
			object := fmt.Sprintf("%#x", 0xc000100000+i/10*64)
			calls := []string{
				fmt.Sprintf("main.(*Book%d).Post%d(%s)", i/10, i, object), fmt.Sprintf("main.(*Book%d).run(%s)", i/10, object),
				"example.com/app/layer.(*Layer).Call(0xc000000010)", fmt.Sprintf("created by main.start in goroutine %d", 10+max(i-1, 0)*100),
			}
			if i%len(states) == 0 {
				calls = locking(object, calls...)
			}
			text.WriteString(goroutines(10+i*100, 100, 1, states[i%len(states)]+", 5 minutes", calls...))
		}
		d := parse(b, text.String())[0]
		require.Len(b, d.Groups, groups+1)
		b.Run(fmt.Sprint(groups), func(b *testing.B) {
			for b.Loop() {
				crash.Examine(d, crash.Options{MaxStacks: 10})
			}
		})
	}
}

func TestMethodsThatWereGivenEachOthersObjectAreACycle(t *testing.T) {
	waiter := func(id int, lock, args string) string {
		return goroutine(id, "sync.Mutex.Lock", locking(lock, "main.(*Book).Merge("+args+")")...)
	}
	r := sigquit(t, serving, waiter(7, book, "0x0?, "+book), waiter(8, otherBook, "0x0?, "+otherBook))
	assert.Contains(t, r.FindingKinds(), schema.LockCycle, r.Diagnosis)

	r = sigquit(t, serving, waiter(7, book, "0x0?, 0x1"), waiter(8, otherBook, "0x0?, 0x1"))
	assert.Empty(t, r.FindingKinds(), r.Diagnosis)
}
