package source_test

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/crash/hang"
	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/source"
	"github.com/otel-gocrash/gocrash/parser"
)

const hangsDir = "../../testdata/hangs"

// An answer is what is wrong with one of the programs in hangsDir, known from its code.
type answer struct {
	finding schema.FindingKind
	// blamed are the functions that hold the locks, left one locked or have piled up.
	blamed []string
	// needsSource allows the dump alone to give no finding. It may never give a wrong one.
	needsSource bool
	guessed     []string // the callers that the dump alone names for the same goroutines, if it does
	twoReadings bool     // the dump alone cannot tell it from a goroutine that waits for its own lock
	says        string   // with the source
}

func cycle(holders ...string) answer { return answer{finding: schema.LockCycle, blamed: holders} }
func blocked(holder string) answer {
	return answer{finding: schema.BlockedHolder, blamed: []string{holder}}
}

func pileup(function string) answer {
	return answer{finding: schema.Pileup, blamed: []string{function}}
}

func abandoned(function string) answer {
	return answer{finding: schema.AbandonedLock, blamed: []string{function}, needsSource: true}
}

func allBlocked(functions ...string) answer {
	return answer{finding: schema.AllBlocked, blamed: functions}
}

func (h answer) bySource() answer {
	h.needsSource = true
	return h
}

func (h answer) guessedAs(callers ...string) answer {
	h.guessed = callers
	return h
}

func (h answer) orOwnLock() answer {
	h.twoReadings = true
	return h
}

func (h answer) saying(text string) answer {
	h.says = text
	return h
}

var hangs = map[string]answer{
	"transfer":     cycle("main.transfer").saying("There is a lock cycle: main.transfer (cycles.go:38) holds Account.mu at 0x"),
	"globals":      cycle("main.addRoute", "main.reloadConfig").saying("holds routesMu, taken at cycles.go:60, and waits for configMu"),
	"two-fields":   cycle("main.(*Conn).Close", "main.(*Conn).Read"),
	"wrapped":      cycle("store.(*Index).Rebuild", "store.(*Orders).Insert").saying("holds Index.mu, taken at store.go:25, and waits for Orders.mu"),
	"philosophers": cycle("main.(*Philosopher).dine").bySource(),
	"stringer":     cycle("main.(*Job).Cancel").saying("2 more goroutines wait behind it"),
	"read-again":   cycle("main.(*Settings).Address").saying("behind the writer in main.(*Settings).Set"),
	"upgrade":      cycle("main.(*Settings).GetOrSet").saying("and waits to write it in main.(*Settings).Set"),
	"generic":      cycle("queue.(*Queue[...]).Each"),
	"iterator":     cycle("queue.(*Queue[...]).All"),
	"once":         cycle("main.(*Client).ready").saying("holds Client.setup"),
	"once-value":   cycle("main.cacheDir").saying("holds homeDir"),
	"locker":       cycle("main.withLock").bySource().saying("holds Table.mu"),
	"deferred":     cycle("main.(*Session).Use"),
	"observer":     cycle("main.(*Bus).Publish"),
	"captured":     cycle("main.captured.func1", "main.captured.func2"),
	"pay":          cycle("main.(*Account).Pay").saying("a lock cycle"),
	"shards":       cycle("main.(*Shards).Move").saying("a lock cycle"),
	"keyed":        cycle("main.rename").bySource().saying("holds Files.locks[…] at 0x"),
	"lock-all":     cycle("main.lockAll").guessedAs("main.lockAllOpposed.func1", "main.lockAllOpposed.func2"),
	"one-line":     cycle("main.lockBoth").guessedAs("main.lockBoth", "main.swap"),
	"registry":     cycle("main.register").saying("holds registry"),

	"slow-subscriber":  blocked("main.(*Hub).Broadcast").saying("while it waits to send on a channel. 4 goroutines wait for it in main.(*Hub).Sent"),
	"already-unlocked": blocked("main.(*Hub).Broadcast").bySource(),
	"two-shelves":      blocked("main.(*Shelf).Ship"),
	"two-instances":    blocked("main.(*Hub).Broadcast"),
	"full-pipe":        blocked("store.(*Journal).Append").saying("while it waits to write to a pipe"),
	"logger":           blocked("log.(*Logger).output"),
	"backoff":          blocked("main.(*Dialer).Reconnect"),
	"transaction":      blocked("main.checkout").bySource().saying("holds DB.writer"),
	"queue-of-locks":   blocked("main.(*Hub).Broadcast").saying("12 more goroutines wait behind those"),
	"cond":             blocked("main.(*Scheduler).Next"),
	"shutdown":         blocked("main.(*Server).Shutdown"),
	"try-lock":         blocked("main.(*Hub).compact"),
	"handed-over":      blocked("main.(*Hub).startUpload.func1").bySource(),
	"middleware":       blocked("main.(*Turnstile).Pass").saying("holds Turnstile.mu"),
	"stuck-tree":       blocked("main.(*Node).Walk"),
	"slow-reader":      blocked("main.(*Settings).Export"),
	"read-locker":      blocked("main.(*Exporter).Export").bySource(),
	"interface":        blocked("main.printAll").bySource(),
	"continue":         blocked("main.(*Dialer).tally").bySource(),
	"hand-over-hand":   blocked("main.(*Link).Last").bySource(),

	"other-object":  abandoned("main.(*Shelf).Take"),
	"other-pointer": abandoned("main.(*Drawer).Take"),
	"deep-writer":   abandoned("main.(*Settings).Has").orOwnLock(),
	"deep-waiter":   abandoned("main.(*Cache).Delete").orOwnLock(),
	"local-lock":    abandoned("main.(*Report).Build.func1"),
	"early-return":  abandoned("main.(*Cache).Delete").saying("takes it and returns at abandoned.go:44 without unlocking. 3 goroutines"),
	"idle-leaker":   abandoned("main.(*Cache).Delete"),
	"recovered":     abandoned("main.(*Counters).Add").saying("probably a recovered panic skipped the unlock"),
	"no-commit":     abandoned("main.refund"),
	"read-left":     abandoned("main.(*Settings).Has"),

	"send-send":       allBlocked("main.sendSend", "main.sendSend.func1"),
	"unread-results":  allBlocked("main.unreadResults.func1"),
	"not-closed":      allBlocked("main.notClosed"),
	"receive-receive": allBlocked("main.receiveReceive").bySource(),

	"leak-own-channels": pileup("main.answer"),
	"leak-over-time":    pileup("main.watchContext"),
	"leak-beside-pool":  pileup("main.watchContext"),
}

var healthy = []string{
	"pool", "pools", "select-pool", "cond-pool", "ticker", "busy-pool",
	"contention", "sleepy-contention", "tree", "readers", "back-pressure", "ordered-transfers", "layers",
}

// build compiles the programs in a directory, with the go command's flags.
func build(tb testing.TB, dir string, flags ...string) string {
	tb.Helper()
	if runtime.GOOS != "linux" {
		tb.Skip("the programs signal one of their own threads")
	}
	executable := filepath.Join(tb.TempDir(), "hangs")
	cmd := exec.Command("go", slices.Concat([]string{"build", "-o", executable}, flags)...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	require.NoError(tb, err, "%s", out)
	return executable
}

func dumpsOf(tb testing.TB, executable string, args ...string) []*parser.Dump {
	tb.Helper()
	out, _ := exec.Command(executable, args...).CombinedOutput() // SIGQUIT is a failure to exec
	dumps, err := parser.Parse(bytes.NewReader(out))
	require.NoError(tb, err)
	require.NotEmpty(tb, dumps, "%s", out)
	return dumps
}

func openTree(tb testing.TB, dir string) *source.Tree {
	tb.Helper()
	tree, err := source.Open(dir, func(string) {})
	require.NoError(tb, err)
	return tree
}

func examine(tb testing.TB, tree *source.Tree, d *parser.Dump) *crash.Report {
	tb.Helper()
	load := func(r *crash.Report) hang.Source {
		code, err := tree.Load(r)
		require.NoError(tb, err)
		return code
	}
	r := crash.Examine(d, crash.Options{Source: load, MaxStacks: 2})
	require.NoError(tb, tree.Check(r))
	return r
}

func withoutSource(d *parser.Dump) *crash.Report { return crash.Examine(d, crash.Options{}) }

// blamedIn names the functions that a pattern blames, as an answer does.
func blamedIn(p hang.Finding) []string {
	var names []string
	for _, e := range p.Edges {
		if slices.ContainsFunc(p.Blamed, func(s parser.Stack) bool { return slices.Contains(s.Frames, e.HoldsIn) }) {
			names = append(names, symbol.ShortName(e.HoldsIn))
		}
	}
	if len(names) == 0 {
		for _, stack := range p.Blamed {
			i := slices.IndexFunc(stack.Frames, func(f parser.Frame) bool { return !symbol.OriginOf(f).Standard })
			names = append(names, symbol.ShortName(stack.Frames[i]))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func isAboutHolder(f hang.Finding) bool {
	return f.Kind == schema.LockCycle || f.Kind == schema.BlockedHolder || f.Kind == schema.AbandonedLock
}

func (h answer) check(t *testing.T, r *crash.Report) {
	t.Helper()
	if !assert.Equal(t, []schema.FindingKind{h.finding}, r.FindingKinds()[:min(len(r.FindingKinds()), 1)], r.Diagnosis) {
		return
	}
	for _, p := range r.Findings {
		if p.Kind == h.finding || isAboutHolder(p) {
			assert.Equal(t, h.blamed, blamedIn(p), r.Diagnosis)
		}
	}
	if h.finding != schema.AllBlocked {
		assert.Equal(t, r.Findings[0].Groups[0].Frames, r.Stacks[0].Frames, "the blocker's stack comes first")
	}
}

func TestRealPrograms(t *testing.T) {
	executable, tree := build(t, hangsDir, "-trimpath"), openTree(t, hangsDir)
	for _, how := range []string{"quit", "profile"} {
		for name, h := range hangs {
			t.Run(name+"/"+how, func(t *testing.T) {
				d := dumpsOf(t, executable, name, how)[0]
				read := examine(t, tree, d)
				h.check(t, read)
				assert.Contains(t, read.Diagnosis, h.says)

				guessed := crash.Examine(d, crash.Options{MaxStacks: 2})
				if h.twoReadings {
					assert.Regexp(t, "^Either .*, or an earlier call left it locked", guessed.Diagnosis)
					return
				}
				if h.guessed != nil {
					h.blamed = h.guessed
				}
				namesHolder := len(guessed.Findings) > 0 && isAboutHolder(guessed.Findings[0])
				if namesHolder || !h.needsSource {
					h.check(t, guessed)
				}
				if namesHolder {
					assert.Regexp(t, "probably|^Either ", guessed.Diagnosis)
				}
			})
		}
		for _, name := range healthy {
			t.Run(name+"/"+how, func(t *testing.T) {
				for _, d := range dumpsOf(t, executable, name, how) {
					for _, r := range []*crash.Report{crash.Examine(d, crash.Options{}), examine(t, tree, d)} {
						// That many wait for a lock is true of a healthy program too.
						assert.Subset(t, []schema.FindingKind{schema.LockContention}, r.FindingKinds(), r.Diagnosis)
					}
				}
			})
		}
	}
}

func TestAHolderThatWasCutOffIsNoAbandonedLock(t *testing.T) {
	d := dumpsOf(t, build(t, hangsDir, "-trimpath"), "recovered", "quit")[0]
	d.Registers = nil
	assert.Empty(t, examine(t, openTree(t, hangsDir), d).FindingKinds())
}
