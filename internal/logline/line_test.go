package logline

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	nanos  = "2026-01-02T10:00:00.123456789Z"
	micros = "2026-01-02T10:00:00.123456+01:00"
)

// platforms have % in place of the line, or %q where it is quoted.
var platforms = []struct {
	form    string
	source  Source
	channel Channel
}{
	{"%", Source{}, NoChannel},
	{"\ufeff%\r\n", Source{}, NoChannel},
	{nanos + " %", Source{}, NoChannel},
	{nanos + " stderr F %", Source{}, Stderr},
	{"\x1b[36mweb-1   | \x1b[0m%", Source{Name: "web-1"}, NoChannel},
	{"db | " + nanos + " %", Source{Name: "db"}, NoChannel},
	{"0|shop  | %", Source{Name: "0|shop"}, NoChannel},
	{nanos + ` {app="shop", pod="shop-0", stream="stderr"}   %`, Source{Name: "shop-0"}, Stderr},
	{`{"logStreamName":"ecs/shop/3f4e","timestamp":1767348000000,"message":%q}`, Source{Name: "ecs/shop/3f4e"}, NoChannel},
	{`{"resource":{"labels":{"pod_name":"shop-0"}},"severity":"ERROR","textPayload":%q}`, Source{Name: "shop-0"}, NoChannel},
	{"10:00:00 web.1  | %", Source{Name: "web.1"}, NoChannel},
	{"shop_web.1.x8k2n0vqz1ab@node-1    | %", Source{Name: "shop_web.1.x8k2n0vqz1ab@node-1"}, NoChannel},
	{nanos + " shop.2.x8k2n0vqz1ab@node-1    | %", Source{Name: "shop.2.x8k2n0vqz1ab@node-1"}, NoChannel},
	{"[pod/shop-0/app] " + nanos + " %", Source{Name: "shop-0/app"}, NoChannel},
	{"shop-6f7c9d5b84-k2x7n app %", Source{Name: "shop-6f7c9d5b84-k2x7n/app"}, NoChannel},
	{"prod agent-k2x7n app " + nanos + " %", Source{Name: "prod/agent-k2x7n/app"}, NoChannel},
	{"shop-0 app " + nanos + " %", Source{Name: "shop-0/app"}, NoChannel},
	{micros + " app[web.1]: %", Source{Name: "web.1"}, NoChannel},
	{micros + " heroku[web.1]: %", Source{Name: "heroku[web.1]"}, NoChannel},
	{"83 <40>1 " + micros + " host app web.3 - %", Source{Host: "host", Name: "web.3"}, NoChannel},
	{micros + " [APP/PROC/WEB/0] ERR %", Source{Name: "APP/PROC/WEB/0"}, Stderr},
	{"   " + micros + " [App/0]      OUT %", Source{Name: "App/0"}, Stdout},
	{"Jan  2 10:00:00 a shop[5]: %", Source{Host: "a", Name: "shop", PID: 5}, NoChannel},
	{"<11>Jan  2 10:00:00 a sudo: %#015", Source{Host: "a", Name: "sudo"}, NoChannel},
	{micros + " a shop: %", Source{Host: "a", Name: "shop"}, NoChannel},
	{"2026-01-02 10:00:00 10.0.0.7 shop: %", Source{Host: "10.0.0.7", Name: "shop"}, NoChannel},
	{"Fri 2026-01-02 10:00:00 CET a shop: %", Source{Host: "a", Name: "shop"}, NoChannel},
	{"Jan  2 10:00:00 DB1 shop: %", Source{Host: "DB1", Name: "shop"}, NoChannel},
	{"Jan  2 10:00:00 a daemon.info shop[5]: %", Source{Host: "a", Name: "shop", PID: 5}, NoChannel},
	{"janv. 02 10:00:00 a shop[5]: %", Source{Host: "a", Name: "shop", PID: 5}, NoChannel},
	{" 1月 02 10:00:00 a shop: %", Source{Host: "a", Name: "shop"}, NoChannel},
	{"[   12.345678 <    0.000038 >] a shop[5]: %", Source{Host: "a", Name: "shop", PID: 5}, NoChannel},
	{"[   12.345678] a kernel: %", Source{Host: "a", Name: "kernel"}, NoChannel},
	{"1767348000.123456 a shop[5]: %", Source{Host: "a", Name: "shop", PID: 5}, NoChannel},
	{"Jan 02 10:00:00 shop[5]: %", Source{Name: "shop", PID: 5}, NoChannel},
	{"Jan  2 10:00:00 a docker[5]: web-1  | %", Source{Host: "a", Name: "docker/web-1", PID: 5}, NoChannel},
	{"<11>1 " + micros + " a shop 5 - - %", Source{Host: "a", Name: "shop", PID: 5}, NoChannel},
	{"<11>1 " + micros + ` a shop - - [meta id="7"][b c="d"] %`, Source{Host: "a", Name: "shop"}, NoChannel},
	{`{"log":%q,"stream":"stdout","time":"` + nanos + `"}`, Source{}, Stdout},
	{`{"Action":"output","Package":"shop","Output":%q}`, Source{}, NoChannel},
	{`{"n": 7, "origin": {"unit": "web-1"}, "message": %q}`, Source{Name: "web-1"}, NoChannel},
	{`{"message":%q,"podName":"shop-0","containerName":"app"}`, Source{Name: "shop-0/app"}, NoChannel},
	{"at=" + nanos + " unit=web-1 text=%q", Source{Name: "web-1"}, NoChannel},
	{
		`{"__CURSOR":"s","_HOSTNAME":"a","MESSAGE":%q,"SYSLOG_IDENTIFIER":"server","_PID":"5","_SYSTEMD_UNIT":"shop.service","UNIT":"b.service"}`,
		Source{Host: "a", Name: "server", Unit: "shop.service", PID: 5},
		NoChannel,
	},
	{`{"__CURSOR":"s","MESSAGE":%q,"CONTAINER_NAME":"web-1","_PID":"5","_SYSTEMD_UNIT":"docker.service"}`, Source{Name: "web-1"}, NoChannel},
	{`{"__CURSOR":"s","MESSAGE":%q,"CONTAINER_NAME":"web-1","_PID":"5","_SYSTEMD_UNIT":"snap.docker.dockerd.service"}`, Source{Name: "web-1"}, NoChannel},
	{`{"__CURSOR":"s","MESSAGE":%q,"CONTAINER_NAME":"web-1","_PID":"5","_SYSTEMD_UNIT":"podman.service"}`, Source{Name: "web-1"}, NoChannel},
	{`{"__CURSOR":"s","MESSAGE":%q,"CONTAINER_NAME":"web-1","_PID":"5","_SYSTEMD_UNIT":"containerd.service"}`, Source{Name: "web-1"}, NoChannel},
	{`{"__CURSOR":"s","MESSAGE":%q,"CONTAINER_NAME":"web-1","_PID":"5","_SYSTEMD_UNIT":"crio.service"}`, Source{Name: "web-1"}, NoChannel},
	{`{"__CURSOR":"s","MESSAGE":%q,"CONTAINER_NAME":"web-1","_PID":"5","_SYSTEMD_UNIT":"web.service"}`, Source{Name: "web-1", Unit: "web.service"}, NoChannel},
	{"Fri 2026-01-02 10:00:00 UTC a shop.service[5]: %", Source{Host: "a", Name: "shop.service", Unit: "shop.service", PID: 5}, NoChannel},
}

var fatalRecords = map[string]Caller{
	`FATA[0003] no db      error=refused`:                                                          {},
	`FATA[0003]shop/main.go:9 main.main() no db error="refused"`:                                   {File: "shop/main.go", Line: 9},
	`3:04PM FTL main.go:9 > no db error=refused`:                                                   {File: "main.go", Line: 9},
	`2026/01/02 10:00:00 main.go:9: [FATAL] no db: refused`:                                        {File: "main.go", Line: 9},
	`F0102 10:00:00.000001       1 main.go:9] no db: refused`:                                      {File: "main.go", Line: 9},
	`time="2026-01-02T10:00:00Z" level=fatal msg="no db" error=refused`:                            {},
	`{"level":"fatal","ts":1767348000.5,"msg":"no db","error":"refused"}`:                          {},
	`{"time":"2026/01/02 10:00:00","level":"fatal","msg":"no db","error":"refused"}`:               {},
	`2026/01/02 10:00:00 FATA <shop/main.go:9> no db error=refused`:                                {File: "shop/main.go", Line: 9},
	`{"error":"refused","level":"fatal","msg":"no db","time":"02 Jan 26 10:00 UTC"}`:               {},
	`{"L":"FATAL","C":"shop/main.go:9","func":"main.main","M":"no db","error":"refused"}`:          {Function: "main.main", File: "shop/main.go", Line: 9},
	"2026-01-02T10:00:00.000Z\tFATAL\tshop/main.go:9\tno db\t{\"error\": \"refused\", \"try\": 3}": {File: "shop/main.go", Line: 9},
}

func wrap(form, text string) string {
	return strings.NewReplacer("%q", strconv.Quote(text+"\n"), "%", text).Replace(form)
}

func TestEveryPlatformComesOff(t *testing.T) {
	for _, p := range platforms {
		for _, text := range []string{"panic: boom", "\tmain.go:9 +0x1d", "cannot connect: refused", "", "worker-1 started the job"} {
			l := Read(wrap(p.form, text))
			assert.Equal(t, Line{Source: p.source, Channel: p.channel, Text: text}, Line{Source: l.Source, Channel: l.Channel, Text: l.Text}, wrap(p.form, text))
		}
		for text, caller := range fatalRecords {
			l := Read(wrap(p.form, text))
			l.Time, l.Fields = Time{}, nil
			want := Line{Source: p.source, Channel: p.channel, Text: text, Logged: true, Level: LevelFatal, Message: "no db: refused", Caller: caller, ByGo: true}
			assert.Equal(t, want, l, wrap(p.form, text))
		}
	}
}

func TestARecordThatGoogleCloudHasParsedComesOut(t *testing.T) {
	const record = `{"level":"fatal","ts":1.5,"msg":"no db"}`
	l := Read(`{"insertId":"k6","jsonPayload":` + record + `,"resource":{"labels":{"pod_name":"shop-0"}},"severity":"ERROR"}`)
	assert.Equal(t, Line{Source: Source{Name: "shop-0"}, Text: record, Level: LevelFatal}, Line{Source: l.Source, Text: l.Text, Level: l.Level})
}

func TestTheRuntimesWordsAreNoTag(t *testing.T) {
	for _, text := range []string{"01E SIGQUIT: quit", "01E runtime: goroutine stack exceeds 1000000000-byte limit"} {
		assert.Zero(t, Read(micros+" "+text).Source, text)
	}
}

func TestARecordShowsWhereAnyPrefixEnds(t *testing.T) {
	for _, prefix := range []string{
		"shop-0 app ", "build\tRun tests\t" + nanos + " ", nanos + " [DEBUG] plugin.shop: ", nanos + " app[148e] ams [info]",
		"#12 3.051 ", "f9|shop|", "[31.12.2025 10:00:00.000] <eu-west> -- ", "shop-0 app | ",
	} {
		for _, text := range []string{
			"FATA[0003] no db", `level=fatal msg="no db"`, `{"level":"fatal","ts":1.5,"msg":"no db"}`, "3:04PM FTL no db", "2026/01/02 10:00:00 FATA no db",
		} {
			l := Read(prefix + text)
			assert.Equal(t, text, l.Text, prefix)
			assert.True(t, l.Level == LevelFatal && l.ByGo, prefix+text)
		}
	}
}

func TestAProgramsOwnWordsAreNoPrefix(t *testing.T) {
	for _, text := range []string{
		"2026-01-02 10:00:00 ERROR db: refused", "Jan  2 10:00:00 ERROR db: refused", "2026-01-02 10:00:00 cannot connect: refused",
		"2026/01/02 10:00:00 worker[3]: no db", "10:00:00 cannot connect: refused", "INFO | started", "2026-01-02 10:00:00 | ERROR | no db",
		"main.f() | 7", "[ 4127.301559] nvme nvme0: down", "the child said FATA[0003] no db", "10:00:00 INF child: FATA[0003] no db", `app=shop-1 level=fatal msg="no db"`,
		`{"level":"info","log":"x"}`, `{"msg":"cannot parse","line":"x"}`, `{"message":"started","version":"1.2","host":"a"}`,
	} {
		l := Read(text)
		assert.Equal(t, Line{Text: text}, Line{Source: l.Source, Text: l.Text})
	}
}

func TestOtherLanguagesAreNotGo(t *testing.T) {
	for _, text := range []string{
		`{"level":"fatal","time":1767348000000,"pid":7,"hostname":"a","msg":"pino"}`,
		`{"level":"fatal","message":"winston","timestamp":"2026-01-02T10:00:00Z"}`,
		`{"timestamp":"2026-01-02T10:00:00Z","level":"FATAL","logger":"com.shop.Main","message":"log4j"}`,
		`{"level":"fatal","msg":"cannot compile","file":"main.go"}`,
		`2026-01-02 10:00:00.123 UTC [77] FATAL:  password authentication failed`,
		`2026-01-02 10:00:00,123 FATAL [main] cannot read main.go:12`,
		`F, [2026-01-02T10:00:00.000000 #7] FATAL -- : ruby`,
		`CRITICAL:root:python`,
		`[10:00:00 FTL] Serilog`,
		`{main} FATAL upstream replied "level":"fatal"`,
	} {
		assert.False(t, Read(text).ByGo, text)
	}
}

func TestFields(t *testing.T) {
	for text, want := range map[string]string{
		`{"msg":"up","version":"1.\u0032"}`:                      "1.2",
		`level=info msg=up and running version=1.2 port=80`:      "1.2",
		`INFO[0000] up    tags=[a b] version="1.2" tags=[c d]`:   "1.2",
		"10:00:00\tINFO\tup\t{\"version\": \"1.2\"}":             "1.2",
		`I0102 10:00:00.000001 1 main.go:9] "up" version="1.2"`:  "1.2",
		`2026/01/02 10:00:00 the peer has version=9 and is down`: "",
		`level=info msg="the peer has version=9"`:                "",
		`I0102 10:00:00.000001 1 main.go:9] "peer version=9"`:    "",
		`INFO got {"version":"9"} from the peer`:                 "",
	} {
		assert.Equal(t, want, Read(text).Fields.Get("release", "version"), text)
	}
}

func TestFromFields(t *testing.T) {
	fields := Fields{{Key: "@level", Value: "fatal"}, {Key: "error", Value: "refused"}}
	assert.Equal(t, Line{Text: "no db", Logged: true, Level: LevelFatal, Message: "no db: refused", Fields: fields}, FromFields("no db", fields))

	fields = append(fields, Field{Key: "code.file.path", Value: "/app/main.go"}, Field{Key: "code.line.number", Value: "9"})
	assert.Equal(t, Caller{File: "/app/main.go", Line: 9}, FromFields("no db", fields).Caller)
	assert.True(t, FromFields("no db", fields).ByGo)
	for text := range fatalRecords {
		assert.Equal(t, Read(text), FromFields(text, fields), "the body is the whole record")
	}
}

func TestTimes(t *testing.T) {
	for text, want := range map[string]string{
		"2026-03-14T09:00:02.5+01:00 stderr F 2001/01/01 00:00:00 x": "2026-03-14T09:00:02+01:00",
		`{"log":"panic: x","time":"2026-03-14T09:00:02Z"}`:           "2026-03-14T09:00:02Z",
		`{"__REALTIME_TIMESTAMP":"1773478802000001","MESSAGE":"x"}`:  "2026-03-14T09:00:02Z",
		`{"level":"info","ts":1773478802.5,"msg":"x"}`:               "2026-03-14T09:00:02Z",
		"INFO[2026-03-14T09:00:02Z] x":                               "2026-03-14T09:00:02Z",
		"[shop] 2026/03/14 09:00:02 http: panic serving":             "2026/03/14 09:00:02",
		"[GIN] 2026/03/14 - 09:00:02 | 200 | 1ms":                    "2026/03/14 - 09:00:02",
		"Mar  4 09:00:02 node-1 shop[7]: panic: x":                   "Mar  4 09:00:02",
		"F0314 09:00:02.000001 7 main.go:9] x":                       "Mar 14 09:00:02",
		"panic: due at 2001-01-01T00:00:00Z":                         "",
		"the token ended at 2001-01-01T00:00:00Z already":            "",
		`{"msg":"2001-01-01T00:00:00Z","due":1773478802}`:            "",
	} {
		assert.Equal(t, want, Read(text).Time.String(), text)
	}
}

func TestTimesCompareOnOneScale(t *testing.T) {
	at := func(text string) Time { return Read(text + " a shop[5]: up").Time }
	for pair, want := range map[[2]string]time.Duration{
		{"2026-03-14T09:00:02.1Z", "2026-03-14T09:00:02.2Z"}: 100 * time.Millisecond,
		{"2026-03-14T09:30:00+0100", "2026-03-14T09:00:00Z"}: 30 * time.Minute,
		{"Feb 28 23:59:59", "Feb 29 00:00:01"}:               2 * time.Second,
		{"[    9.500000]", "[   12.000000]"}:                 2500 * time.Millisecond,
		{"Mar 14 10:00:00", "2026-03-14T09:00:00Z"}:          0,
		{"Jan  1 00:00:00", "Dec 31 23:59:59"}:               0,
		{"", "2026-03-14T09:00:00Z"}:                         0,
	} {
		gap, ok := at(pair[1]).Sub(at(pair[0]))
		assert.Equal(t, want != 0, ok, pair)
		assert.Equal(t, want != 0, at(pair[0]).Before(at(pair[1])), pair)
		if ok {
			assert.Equal(t, want, gap, pair)
		}
	}
	instant, hasYear := at(nanos).At()
	assert.True(t, hasYear && TimeOf(instant).Precise() && instant.Format(time.RFC3339Nano) == nanos)
	_, hasYear = at("Mar 14 10:00:00").At()
	assert.False(t, hasYear || at("Mar 14 10:00:00").Precise())
}

func TestDaysThatAreWrittenDifferentlyHaveALikelyOrder(t *testing.T) {
	at := func(text string) Time { return Read(text + " a shop[5]: up").Time }
	for _, pair := range [][2]string{
		{"Dec 31 23:59:59", "Jan  1 00:00:00"},
		{"2027-01-01T10:00:00Z", "Jan  3 00:01:00"},
		{"Dec 30 10:00:00", "2027-01-01T10:00:00Z"},
		{"2025-03-14 09:00:00", "2026-03-13T09:00:00Z"},
	} {
		assert.True(t, at(pair[0]).ProbablyBefore(at(pair[1])), pair)
		assert.False(t, at(pair[1]).ProbablyBefore(at(pair[0])), pair)
	}
	for _, noDay := range []Time{{}, at("[    9.500000]")} {
		assert.False(t, noDay.ProbablyBefore(at(nanos)) || at(nanos).ProbablyBefore(noDay))
	}
}

func TestAGoroutineShowsWhereSternsPrefixEnds(t *testing.T) {
	assert.Equal(t, Source{Name: "shop-0/app"}, Read("shop-0 app goroutine 1 [running]:").Source)
}

func TestACallerMayBeAnySourceFile(t *testing.T) {
	for _, caller := range []string{"main.go:9:", "<autogenerated>:1:", "???:1:", "<shop/main.go:9>"} {
		assert.Equal(t, "no db", Read("2026/01/02 10:00:00 "+caller+" no db").Message, caller)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(`{main} FATAL upstream replied "level":"fatal"`)
	f.Add("[a]0102 10:00:00 a bracket where klog has its level")
	f.Add("]0102 10:00:00")
	for _, p := range platforms {
		f.Add(wrap(p.form, "FATA[0003] no db a=b"))
	}
	for text := range fatalRecords {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		l := Read(text)
		require.True(t, l.Logged || l.Level == LevelNone, "a level is a logger's")
		require.False(t, l.Time.Before(l.Time))
		require.Equal(t, l.Text, FromFields(text, l.Fields).Text)
	})
}
