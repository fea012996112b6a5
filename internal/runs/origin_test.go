package runs_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/runs"
	"github.com/otel-gocrash/gocrash/parser"
)

func TestADumpHasOnlyItsOwnRunsLines(t *testing.T) {
	for name, c := range map[string]struct{ own, other string }{
		"compose":          {"web-1  | ", "db-1   | "},
		"syslog":           {"Jan  2 10:00:00 a shop: ", "Jan  2 10:00:00 a sudo: "},
		"an earlier pid":   {"Jan  2 10:00:00 a shop[5]: ", "Jan  2 10:00:00 a shop[4]: "},
		"another machine":  {"Jan  2 10:00:00 a shop[5]: ", "Jan  2 10:00:00 b shop[5]: "},
		"kubectl --prefix": {"[pod/shop-0/app] ", "[pod/shop-0/proxy] "},
	} {
		own := c.own + "level=info msg=up build.version=1.4.2"
		s := newScene().say(runs.Source{}, own, c.other+"level=info password=secret build.version=15.4")
		report := s.open(runs.Source{}, c.own+"panic: boom")()
		assert.Equal(t, []string{own}, report.LastLines, name)
		assert.Equal(t, "1.4.2", report.Origin.Release, name)
	}
	report := newScene().say(runs.Source{}, "first run").dump(runs.Source{}, "panic: one").say(runs.Source{}, "second run").open(runs.Source{}, "panic: two")()
	assert.Equal(t, []string{"second run"}, report.LastLines)
}

func TestARunKeepsItsRelease(t *testing.T) {
	pod := run(0)
	pod.LikelyRelease = "7d9f8c6b5"
	tagged := pod
	tagged.Release = "v2"
	const first, second = `{"msg":"up","build":{"version":"v1.4.2"}}`, "level=info msg=up build.version=v1.4.20"
	for _, c := range []struct {
		want   string
		source runs.Source
		lines  []string
	}{
		{"v1.4.2", pod, []string{first, second}},
		{"v1.4.20", runs.Source{}, []string{first, second}}, // a file has one run after another
		{"v1.4.2", runs.Source{}, []string{first, "connected to postgres build.version=15.4", "level=info msg=peer build.version=15.4"}},
		{"v2", runs.Source{}, []string{first, "level=info msg=saved build.version=v2", "level=info msg=served build.version=v2"}},
		{"", runs.Source{}, []string{"2026/01/02 10:00:00 connected to postgres build.version=15.4"}},
		{"v2", tagged, []string{first}},
		{"7d9f8c6b5", pod, []string{"connected to postgres build.version=15.4 at last", `level=info msg="peer build.version=15.4"`}},
		{"", runs.Source{}, []string{`{"msg":"saved","row":{"build":{"version":"1.2"}}}`, `{"msg":"saved","build":{"version":17}}`, "msg=up build.version=unknown"}},
	} {
		s := newScene().say(c.source, c.lines...).say(c.source, slices.Repeat([]string{"serving"}, 200)...)
		assert.Equal(t, c.want, s.open(c.source, "panic: boom")().Origin.Release, c.lines)
	}
}

func TestADumpWithoutATimeHasThatOfTheLineBefore(t *testing.T) {
	s := newScene().say(runs.Source{}, "2026/01/02 10:00:00 up", "2026/01/02 10:00:07 serving", "no time here")
	assert.Equal(t, "2026/01/02 10:00:07", s.open(runs.Source{}, "panic: due at 2030/01/01 00:00:00")().Origin.Time.String())
}

func TestADumpsTrace(t *testing.T) {
	const (
		trace, span = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
		labels      = ` labels:{"span_id": "` + span + `", "trace_id": "` + trace + `"}]:`
		frame       = "\nmain.f()\n\t/a.go:1 +0x1\n\n"
		stack       = "\ngoroutine 1 [running]:" + frame
	)
	traceOf := func(first, text string) string {
		dumps, err := parser.Parse(strings.NewReader(text))
		require.NoError(t, err)
		found := newScene().openAs(dumps[0], runs.Source{}, first+text)().Origin.Trace
		return strings.ReplaceAll(fmt.Sprintf("%x%x", found.ID, found.Span), "0000000000000000", "")
	}
	for first, want := range map[string]string{
		`{"msg":"panic","traceId":"` + trace + `","parent_span_id":"1111111111111111","spanId":"` + span + `"}`: trace + span,
		`{"msg":"panic","logging.googleapis.com/trace":"projects/p/traces/` + trace + `"}`:                      trace,
		`msg=panic traceparent=00-` + trace + "-" + span + "-01":                                                trace + span,
		`msg=panic trace_id=17 span_id=` + span:                                                                 "",
	} {
		assert.Equal(t, want, traceOf(first, stack), first)
	}
	assert.Equal(t, trace+span, traceOf("", "panic: boom\n\ngoroutine 1 [running"+labels+frame))
	assert.Empty(t, traceOf("", "panic: boom\n"+stack+"goroutine 2 [select"+labels+frame), "a bystander's")
	assert.Empty(t, traceOf("", "goroutine 1 [running"+labels+frame), "nothing failed")
}

func container(name string, restarts int) runs.Source {
	return runs.Source{Pod: name, Container: name + "/app", Restarts: restarts}
}

func TestARunOutlivesItsLines(t *testing.T) {
	s := newScene()
	for i := range 20 {
		s.say(container(fmt.Sprint("waits-", i), 0), "starting", "no db")
	}
	chatter := slices.Repeat([]string{strings.Repeat("x", 1<<10)}, 100)
	for i := range 600 {
		s.say(container(fmt.Sprint("talks-", i), 0), chatter...)
	}
	for i := range 20 {
		s.say(container(fmt.Sprint("waits-", i), 1), "starting")
	}
	s.expect(t, slices.Repeat([]string{"exit other: no db"}, 20)...)
	assert.Equal(t, []runs.Limit{runs.LimitLastLines}, slices.Compact(s.limits))
}

func TestAForgottenRunIsCounted(t *testing.T) {
	s := newScene().say(run(0), "up")
	for i := range 25_000 {
		s.say(container(fmt.Sprint(i), 0), "up")
	}
	s.say(run(1), "up").expect(t)
	assert.Len(t, s.limits, 15_002)
	assert.Equal(t, []runs.Limit{runs.LimitRuns}, slices.Compact(s.limits))
}
