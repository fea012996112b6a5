package runs_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/runs"
)

func TestOnlyGosFatalRecordsAreDeaths(t *testing.T) {
	for _, line := range []string{
		`{"level":"fatal","time":1767348000000,"pid":7,"hostname":"a","msg":"pino"}`,
		`{"timestamp":"2026-01-02T10:00:00Z","level":"FATAL","logger":"com.shop.Main","message":"log4j"}`,
		`{"level":"fatal","message":"winston","timestamp":"2026-01-02T10:00:00Z"}`,
		`{"level":"fatal","msg":"cannot compile","file":"main.go"}`,
		`{"level":"error","caller":"shop/main.go:9","msg":"a fatal flaw"}`,
		`2026-01-02 10:00:00.123 UTC [77] FATAL:  password authentication failed for user "ann"`,
		`2026-01-02 10:00:00,123 FATAL [main] cannot read main.go:12`,
		`F, [2026-01-02T10:00:00.000000 #7] FATAL -- : ruby`,
		`[10:00:00 FTL] Serilog`,
		`2026-01-02 10:00:00.000 +00:00 [FTL] Serilog`,
		`fatal: not a git repository`,
		`2026/01/02 10:00:00 main.go:9: the error is not fatal`,
		`time="2026-01-02T10:00:00Z" level=info msg="child said level=fatal"`,
		`{"level":"info","msg":"shop.service: Main process exited, code=exited, status=1/FAILURE"}`,
		`grep found: Out of memory: Killed process 7 (server)`,
	} {
		assert.Empty(t, newScene().say(runs.Source{}, line).all(), line)
	}
}

func TestEveryHeaderIsRead(t *testing.T) {
	for _, at := range []string{
		"Jan 02 10:00:00.123456 a ", "2026-01-02T10:00:00+0100 a ", "Fri 2026-01-02 10:00:00 CET a ", "[   12.345678] a ",
		"1767348000.123456 a ", "Jan 02 10:00:00 ", "janv. 02 10:00:00 a ", " 1月 02 10:00:00 a ", "Jan  2 10:00:00 a daemon.info ",
	} {
		s := newScene().say(runs.Source{}, at+"shop[5]: no config\r", at+"systemd[1]: "+failed, at+"server[7]: loading", at+"kernel: "+kill)
		assert.Equal(t, []string{"exit other: no config", inUse}, s.all(), at)
	}
	for _, line := range []string{
		"2026-01-02T10:00:00.123456789Z " + logrusFatal, "shop-1  | " + logrusFatal, "2026-01-02T10:00:00.123456+00:00 app[web.1]: FATA[0003] no db",
		"shop.1.x2k4qz7hd8s1@node-1    | FATA[0003] no db", "shop-7d9f8c6b5-x2x4k app FATA[0003] no db",
		"[pod/shop-0/app] " + logrusFatal,
		"<11>1 2026-01-02T10:00:00Z a shop 5 - - " + logrusFatal, `{"__CURSOR":"s","MESSAGE":"FATA[0000] no db"}`,
		"2026/01/02 10:00:00 main.go:9: [FATAL] no db", "FATAL: 2026/01/02 10:00:00 main.go:9: no db",
	} {
		assert.Equal(t, []string{"log_fatal other: no db"}, newScene().say(runs.Source{}, line).all(), line)
	}
}

func TestAFatalRecordsCallerIsToBlame(t *testing.T) {
	deaths := newScene().say(runs.Source{}, `{"level":"fatal","caller":"shop/main.go:9","msg":"no db","error":"refused"}`).
		expect(t, "log_fatal other: no db: refused")
	dump, report := deaths[0].Dump, deaths[0]
	assert.Equal(t, "main.go:9 logged a fatal error.", report.Diagnosis)
	assert.Equal(t, "fatal in main.go: no db: refused", report.Bug.Title)
	assert.Empty(t, dump.First.Frames)
}

func TestLastWords(t *testing.T) {
	const frames = "main.open\n\t/app/main.go:12\nshop/db.(*Pool).Dial\n/app/db/pool.go:7\nruntime.goexit\n\t/usr/local/go/src/runtime/asm_amd64.s:1771\n"
	for text, want := range map[string]string{
		"up\n2026/01/02 10:00:00 no db\nexit status 1\n\n":                                                                   "no db",
		"up\n2026/01/02 10:00:00 refused\n" + frames:                                                                         "refused",
		"up\n2026/01/02 10:00:00 refused\n" + frames + "no db\n" + frames:                                                    "no db: refused",
		"up\nboom\ngoroutine 1 [running]:\nmain.f(0x1)\n\t/a.go:1 +0x1\ncreated by main.main in goroutine 1\n\t/a.go:2 +0x1": "boom",
		"up\nrefused\n" + frames:                                           "refused",
		"2026/01/02 10:00:00 handled\n" + frames + "no db":                 "no db",
		"starting\nmkdir /data: read-only file system":                     "mkdir /data: read-only file system",
		"no config file, using defaults\nstarting\nthe database is locked": "the database is locked",
		"no config file, using defaults\nstarting\nthe server is ready":    "",
		"polling\nno new messages":                                         "",
		"sync done: 0 errors, 0 failed":                                    "",
		"invalid settings:" + strings.Repeat("\n\t* a = 0", 12):            "invalid settings:",
		"2026-01-02T10:00:00.1Z stderr F no db" + strings.Repeat("\n2026-01-02T10:00:00.1Z stdout F GET /error", 12): "no db",
		"starting\nserving on :8080":                           "",
		"level=info msg=starting\nlevel=debug msg=\"no work\"": "",
		"level=error msg=\"Listen error\"\n" + strings.Repeat("level=debug msg=\"Maintenance done\"\n", 12): "Listen error",
		"level=error msg=\"a slow query\"\n" + strings.Repeat("level=info msg=served\n", 12):                "",
		"2026-01-02T10:00:00.1Z stderr F no db\n2026-01-02T10:00:00.10005Z stdout F serving":                "no db",
		"2026-01-02T10:00:00.1Z stderr F no cache\n2026-01-02T11:00:00.1Z stdout F serving":                 "",
		"level=info msg=up\nlevel=info msg=serving\n2026/01/02 10:00:00 goodbye":                            "goodbye",
		"level=info msg=\"no cache\"\nlevel=info msg=serving":                                               "",
		"2026/01/02 10:00:00 served path=/ error=none":                                                      "",
		"up\nflag provided but not defined: -x\nUsage of shop:\n  -v\tsay more":                             "flag provided but not defined: -x",
		"Error: no db\nUsage:\n  shop [flags]\n2026/01/02 10:00:00 giving up":                               "giving up",
		"java.io.IOException: no db\n\tat com.shop.Main.main(Main.java:9)\n... 3 more":                      "java.io.IOException: no db",
		`{"time":"2026-01-02T10:00:00Z","level":"ERROR","msg":"no db","err":"refused"}`:                     "no db: refused",
		"2026-01-02T10:00:00.1Z stderr F 2026/01/02 10:00:00 no db":                                         "no db",
		`{"log":"no db\n","stream":"stderr","time":"2026-01-02T10:00:00Z"}`:                                 "no db",
		"2026-01-02 10:00:00 ERROR db: refused":                                                             "db: refused",
		"2026/01/02 10:00:00 worker[3]: no db":                                                              "worker[3]: no db",
		"2026-01-02T10:00:00Z ERROR main.go:9 no db":                                                        "no db",
		"2026/01/02 10:00:00 cannot read config.yaml":                                                       "cannot read config.yaml",
	} {
		deaths := newScene().say(run(0), strings.Split(text, "\n")...).say(run(1), "up").all()
		assert.Equal(t, []string{"exit other: " + want}, deaths, text)
	}
}

const ordinary = `{"level":"info","ts":1798214503.679,"caller":"http/server.go:117","msg":"request served","method":"GET","path":"/orders/17","status":200}`

func TestAnOrdinaryLineTellsNothing(t *testing.T) {
	table := newScene()
	for _, line := range []string{ordinary, "Killing pod, skill 3", `msg="fatal errors: none"`, "a fatal flaw"} {
		assert.Zero(t, table.Mark(line), line)
		assert.Zero(t, testing.AllocsPerRun(10, func() { table.Mark(line) }))
	}
}

func BenchmarkMark(b *testing.B) {
	table := newScene()
	for b.Loop() {
		table.Mark(ordinary)
	}
}

func FuzzDeaths(f *testing.F) {
	f.Add(strings.Join([]string{"up", logrusFatal, kill, "Jan  2 10:00:00 a systemd[1]: " + killed, `{"level":"fatal"}`, `{main} FATAL upstream replied "level":"fatal"`}, "\n"))
	f.Fuzz(func(t *testing.T, log string) {
		lines := strings.Split(log, "\n")
		deaths := newScene().say(runs.Source{}, lines...).all()
		assert.LessOrEqual(t, len(deaths), len(lines))
		assert.Len(t, newScene().say(run(0), lines...).say(run(1), "up").all(), 1, "a run dies once")
	})
}

//go:generate sh -c "go run -C testdata/quitter -trimpath . > testdata/quitter.log"

func TestRealLoggers(t *testing.T) {
	recorded, err := os.ReadFile("testdata/quitter.log")
	require.NoError(t, err)
	runs := strings.Split(string(recorded), "=== ")[1:]
	require.NotEmpty(t, runs)
	for _, text := range runs {
		lines := strings.Split(strings.TrimSpace(text), "\n")
		way, lines := lines[0], lines[1:]
		kind, _, _ := strings.Cut(way, "/")
		deaths := newScene().say(run(0), lines...).say(run(1), "starting").reports()
		require.Len(t, deaths, 1, way)
		assert.Regexp(t, "^"+kind+` other: (Error: )?cannot connect to db(: | err=")connection refused"?$`, deaths[0].String(), way)
		if kind == "log_fatal" && strings.Contains(text, "main.go") {
			assert.Contains(t, deaths[0].Culprit.File, "main.go", way)
		}
	}
}
