package hang_test

import (
	"compress/gzip"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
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

const recordedDir = "../../../testdata/waits/recorded"

// An answer is what is wrong with a program in testdata/waits. The answers are model-labelled, from the code.
type answer struct {
	root string // the diagnosis's first sentence has this, which names the function to look at
	says string // and the diagnosis has this
	// findings are the profile's, but for stuck and lock_contention, which only count goroutines.
	findings string
}

var answers = map[string]answer{
	"child-output":       {"main.convert", "child process", "no_answer"},
	"child-run":          {"main.childRun", "child process", "no_answer"},
	"collector":          {"main.grow", "garbage collector", ""},
	"errgroup-limit":     {"main.crawl", "each already holds one", "all_blocked wait_cycle exhausted"},
	"errgroup-wait":      {"main.reportFailure", "main.errgroupWait", "all_blocked blocked_worker"},
	"file-lock":          {"main.lockFile", "file lock", "no_answer"},
	"grandchild":         {"main.grandchild", "child process that has ended", "no_answer"},
	"grpc-call":          {"main.askHealth", "gRPC call", "no_answer"},
	"grpc-send":          {"main.upload", "to read a gRPC stream", "no_answer"},
	"http-bodies":        {"6 HTTP connections", "bodies were not closed", "unclosed_body"},
	"http-half-body":     {"main.loadCatalog", "rest of an HTTP response", "no_answer"},
	"http-handshake":     {"main.greet", "connection to be made", "no_answer"},
	"http-limit-bodies":  {"response body", "transport's limit", "exhausted unclosed_body"},
	"http-limit":         {"HTTP response in main.fetchRates", "transport's limit", "exhausted no_answer"},
	"http-no-answer":     {"main.chargeCard", "3 requests have waited a minute for an HTTP response", "no_answer"},
	"log-writer":         {"main.audit", "to write to the log", "blocked_holder no_answer"},
	"peer-does-not-read": {"main.push", "peer that does not read", "no_answer"},
	"peer-is-silent":     {"main.askCache", "read from the network", "no_answer"},
	"pgx-not-released":   {"main.countUsers", "not released", "exhausted"},
	"pipe-read":          {"main.unpack", "read from a pipe", "blocked_worker no_answer"},
	"pipe-write":         {"main.export", "write to a pipe", "no_answer"},
	"semaphore":          {"main.convert", "place in a semaphore", "exhausted no_answer"},
	"singleflight":       {"main.loadCatalog", "3 requests wait for its result", "blocked_worker no_answer"},
	"sql-nested":         {"5 requests have waited a minute for a database connection", "2 of them, in main.placeOrder", "wait_cycle exhausted"},
	"sql-no-answer":      {"main.lockRow", "database's answer", "no_answer"},
	"sql-rows-left":      {"main.anyOrders", "rows were not closed", "exhausted"},
	"sql-slow-holder":    {"main.chargeCard", "hold a database connection", "exhausted no_answer"},

	"token-refresh":          {"keepFresh", "HTTP response", "blocked_holder no_answer"},
	"actor":                  {"(*Rooms).serve", "(*Sessions).serve", "wait_cycle"},
	"pipeline":               {"storeAll", "database", "blocked_worker no_answer"},
	"channel-limit":          {"readFonts", "renderPage", "exhausted no_answer"},
	"stop-ignored":           {"fetchMessages", "Shutdown", "blocked_worker no_answer"},
	"first-error":            {"checkMirror ", "checkMirrors", "blocked_worker"},
	"bus":                    {"(*Broker).Emit", "to send", "blocked_holder"},
	"cond-queue":             {"(*Spool).ship", "(*Spool).Put", "blocked_worker no_answer"},
	"close-from-callback":    {"(*Watcher).Close", "itself", "wait_cycle"},
	"once-dial":              {"connectSearch", "Once", "blocked_holder no_answer"},
	"rows-loop":              {"database connection", "Invoices.All", "wait_cycle exhausted"},
	"stdout-unread":          {"dumpDatabase", "child process", "blocked_worker no_answer"},
	"multipart":              {"writeArchive", "sendArchive", "blocked_worker no_answer"},
	"retry-under-lock":       {"findRoute", "syncRoutes", ""},
	"reload":                 {"(*Templates).Render", "network peer", "blocked_holder no_answer"},
	"own-pool":               {"(*Browsers).Lease", "screenshot", "exhausted"},
	"pool-submits-to-itself": {"splitJob", "Submit", "wait_cycle"},
	"missed-done":            {"warmCaches", "Done", ""},
	"flight-for-lock":        {"(*Directory).Snapshot", "Resolve", "blocked_holder blocked_worker"},
	"async-log":              {"writeAuditLines", "noteAccess", "blocked_worker no_answer"},

	"fan-in":             {"main.probeHost", "surveyHosts", ""},
	"batch-flush":        {"(*Batcher).write", "(*Batcher).Add", "blocked_worker no_answer"},
	"metrics-scrape":     {"(*Gauges).Gather", "(*Tenants).Admit", "lock_cycle"},
	"scheduler":          {"gRPC call", "runDue", "blocked_worker no_answer"},
	"tx-and-mutex":       {"(*Stock).Recount", "main.sell", "blocked_holder wait_cycle exhausted"},
	"limit-one-slow":     {"main.mirrorImage", "errgroup's limit", "exhausted no_answer"},
	"nested-groups":      {"main.buildTarget", "buildModule", "blocked_worker"},
	"client-mux":         {"(*Link).route", "(*Link).Call", "blocked_worker"},
	"leader-stop":        {"(*Elector).Resign", "itself", "wait_cycle"},
	"spinning-reader":    {"(*Indexer).tokenize", "(*Indexer).Index", "blocked_worker"},
	"future":             {"main.loadProfile", "HTTP response", "blocked_worker no_answer"},
	"tx-forgotten":       {"main.applyCoupon", "3 transactions", "exhausted"},
	"pgx-holder":         {"main.claimJob", "listJobs", "exhausted no_answer"},
	"semaphore-twice":    {"semaphore", "main.readInclude", "exhausted"},
	"chat":               {"(*Member).writeLoop", "(*Room).Post", "blocked_worker no_answer"},
	"nil-channel":        {"(*Tracer).Finish", "nil channel", ""},
	"shutdown-order":     {"(*Source).emit", "(*Source).Stop", "blocked_worker"},
	"stream-copy":        {"main.backUp", "write to a pipe", "blocked_worker no_answer"},
	"cache-loader":       {"(*Avatars).render", "child process", "blocked_worker no_answer"},
	"results-after-wait": {"main.hashFiles", "verifyTree", "blocked_worker"},

	"config-hook":      {"(*Config).Apply", "(*Config).Flag", "lock_cycle"},
	"conn-map":         {"main.login", "(*Backends).For", "blocked_holder no_answer"},
	"read-twice":       {"(*Topology).Describe", "(*Topology).Join", "lock_cycle"},
	"scatter":          {"main.queryShard", "searchShards", "blocked_worker no_answer"},
	"stderr-unread":    {"main.readCompilerOutput", "pipe", ""},
	"report-chain":     {"(*Ledger).Settle", "database", "blocked_holder blocked_worker no_answer"},
	"barrier":          {"main.simulateRegion", "Done", "blocked_worker"},
	"drain-under-lock": {"(*Gateway).Drain", "(*Gateway).relay", "blocked_holder wait_cycle"},
	"flight-in-flight": {"main.resolveAlias", "itself", "wait_cycle"},
	"migration":        {"main.migrate", "already holds one", "wait_cycle exhausted"},
	"health-probes":    {"response body", "not closed", "unclosed_body"},
	"timeout-leak":     {"main.slowQuote", "receive", ""},
	"rpc-in-tx":        {"gRPC call", "listSeats", "exhausted no_answer"},
	"log-under-lock":   {"(*Quota).Charge", "write to the log", "blocked_holder no_answer"},
	"supervisor":       {"exporter.Serve", "serveAll", "blocked_worker"},
	"weighted-loop":    {"main.scanBuckets", "Release", "exhausted"},
	"state-file":       {"(*State).Save", "file lock", "blocked_holder no_answer"},
	"three-stages":     {"main.forwardEvents", "parseLines", "blocked_worker no_answer"},
	"ack":              {"(*Journal).Append", "6 requests", ""},
	"cond-close":       {"(*Mailbox).consume", "(*Mailbox).Close", "blocked_worker"},

	"flight-for-reply":  {"(*Profiles).fetch", "wait for its result", "blocked_worker"},
	"loader-loads":      {"Either main.(*Memo[...]).Get", "left it locked", "lock_cycle"},
	"server-shutdown":   {"main.streamEvents", "main.serverShutdown", "blocked_worker"},
	"test-server":       {"main.testServer.func1", "waits for it in main.testServer", "blocked_worker"},
	"select-in-library": {"(*Replica).Send", "holds the Replica lock", "blocked_holder"},
	"receiver-gone":     {"(*Lobby).fanOut", "its receiver has ended", "blocked_worker"},
}

// recorded returns a program's profile and its dump by SIGQUIT.
func recorded(t *testing.T, name string) []*parser.Dump {
	t.Helper()
	file, err := os.Open(filepath.Join(recordedDir, name+".txt.gz"))
	require.NoError(t, err)
	defer file.Close()
	text, err := gzip.NewReader(file)
	require.NoError(t, err)
	dumps, err := parser.Parse(text)
	require.NoError(t, err)
	require.Len(t, dumps, 2)
	return dumps
}

func TestRecordedPrograms(t *testing.T) {
	files, err := os.ReadDir(recordedDir)
	require.NoError(t, err)
	require.Greater(t, len(files), len(answers))
	for _, file := range files {
		name := strings.TrimSuffix(file.Name(), ".txt.gz")
		t.Run(name, func(t *testing.T) {
			want, hangs := answers[name]
			require.NotEqual(t, hangs, strings.HasPrefix(name, "healthy-"))
			for i, d := range recorded(t, name) {
				r := crash.Examine(d, crash.Options{MaxStacks: 1})
				if !hangs {
					assert.Empty(t, r.FindingKinds(), r.Diagnosis)
					continue
				}
				opening, _, _ := strings.Cut(r.Diagnosis, ". ")
				assert.Contains(t, opening, want.root)
				assert.Contains(t, r.Diagnosis, want.says)
				if i == 0 {
					assert.Equal(t, want.findings, shapesOf(r), r.Diagnosis)
				}
				for _, f := range r.Findings {
					assertConnected(t, f)
				}
			}
		})
	}
}

func shapesOf(r *crash.Report) string {
	var kinds []string
	for _, kind := range r.FindingKinds() {
		if kind != schema.Stuck && kind != schema.LockContention {
			kinds = append(kinds, string(kind))
		}
	}
	return strings.Join(kinds, " ")
}

func assertConnected(t *testing.T, f hang.Finding) {
	t.Helper()
	reached := slices.Clone(f.Roots)
	for _, e := range f.Edges {
		assert.True(t, slices.Contains(reached, e.To), "an edge leads to a root")
		assert.NotEmpty(t, e.For)
		assert.NotEmpty(t, e.Evidence)
		reached = append(reached, e.From)
	}
}

func TestTheGraphLeadsFromTheRootToItsVictims(t *testing.T) {
	r := crash.Examine(recorded(t, "sql-slow-holder")[0], crash.Options{MaxStacks: 2})
	shape := r.Findings[0]
	require.Len(t, shape.Roots, 1)
	require.Len(t, shape.Edges, 1)
	root, edge := shape.Roots[0], shape.Edges[0]
	assert.Equal(t, "2 in main.chargeCard: waits for an HTTP response", fmt.Sprintf("%d in %s: %s", root.Count, root.At.Function, root.Doing))
	assert.Same(t, root, edge.To)
	assert.Equal(t, 3, edge.From.Count)
	assert.Equal(t, "it has a transaction or rows open", edge.Evidence)
	assert.Equal(t, []string{"a database connection", "", "", "a database connection"},
		[]string{r.Stacks[0].Holds, r.Stacks[0].Awaits, r.Stacks[1].Holds, r.Stacks[1].Awaits})
}

func TestAPoolThatOpenBodiesFillIsNamedAfterItsWaiters(t *testing.T) {
	r := crash.Examine(recorded(t, "http-limit-bodies")[0], crash.Options{})
	assert.Equal(t, "no free place in main.fetchRates", r.Bug.Title)
}

// A binary profile has frames, and no states.
func TestWaitsForLockOrPool(t *testing.T) {
	for name, want := range map[string]int{"sql-rows-left": 3, "pgx-not-released": 3, "token-refresh": 6, "http-no-answer": 0, "healthy-events": 0} {
		waiting := 0
		for _, g := range recorded(t, name)[1].Groups {
			if hang.WaitsForLockOrPool(&parser.Group{Stack: parser.Stack{Frames: g.Frames}}) {
				waiting += g.Count
			}
		}
		assert.Equal(t, want, waiting, name)
	}
}

// A log can lose any part of a dump, and old releases and profiles print less of each goroutine.
func TestAnyPartOfADumpGivesAWholeGraph(t *testing.T) {
	var groups []parser.Group
	for _, name := range slices.Sorted(maps.Keys(answers)) {
		groups = append(groups, recorded(t, name)[1].Groups...)
	}
	groups = slices.DeleteFunc(groups, func(g parser.Group) bool { return strings.HasPrefix(g.Creator.Function, "runtime.") })
	starts := []parser.Dump{{Kind: parser.StackDump}, {Kind: parser.TestTimeout}, {Kind: parser.FatalError, Message: "all goroutines are asleep - deadlock!"}}
	for seed := range uint64(*seeds) {
		random := rand.New(rand.NewPCG(seed, 0))
		d := starts[random.IntN(len(starts))]
		for _, g := range groups[random.IntN(len(groups)-30):][:random.IntN(30)] {
			switch random.IntN(12) {
			case 0:
				continue
			case 1:
				g.Frames, g.Details = g.Frames[:random.IntN(len(g.Frames)+1)], nil
			case 2:
				g.State, g.Goroutines, g.Details, g.Creator, g.MaxWait = "", nil, nil, parser.Frame{}, 0
			case 3:
				g.Creator.Function = "testing.(*T).Run"
			}
			d.Groups, d.Count, d.MaxWait = append(d.Groups, g), d.Count+g.Count, max(d.MaxWait, g.MaxWait)
		}
		r := crash.Examine(&d, crash.Options{MaxStacks: 3})
		require.Equal(t, r.Diagnosis, crash.Examine(&d, crash.Options{}).Diagnosis, "seed %d", seed)
		for _, f := range r.Findings {
			require.NotEmpty(t, f.Groups, "seed %d", seed)
			assertConnected(t, f)
		}
	}
}

var seeds = flag.Int("seeds", 300, "how many damaged dumps to examine")

func TestOpenTransactionsAreNoLeakWhereTheirOwnerIsNotPrinted(t *testing.T) {
	d := recorded(t, "sql-nested")[0]
	for _, g := range d.Groups {
		for i := range g.Goroutines {
			g.Goroutines[i].Parent = 0 // as before Go 1.21
		}
	}
	assert.Contains(t, crash.Examine(d, crash.Options{}).Diagnosis, "2 transactions or sets of rows are open, and the dump does not say whose.")
}
