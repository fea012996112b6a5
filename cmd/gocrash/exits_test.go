package main

import (
	"fmt"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/render/jsonl"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/testing/crashtest"
)

const (
	podDir     = "pods/shop_cart-7d9f8b6c5-x2k4q_968a06fb-9ab9-4819-8caf-0392ddff3d9b/"
	unitFailed = "Mar 14 09:00:02 node-1 shop[41]: cannot read /etc/shop.yaml\n" +
		"Mar 14 09:00:02 node-1 systemd[1]: shop.service: Main process exited, code=exited, status=1/FAILURE\n"
)

func TestExitsInADirectory(t *testing.T) {
	dir := tree(t, map[string]string{
		podDir + "app/0.log.20260314-090000": inPod("08:00:00", "starting\n"),
		podDir + "app/0.log":                 inPod("09:00:00", "connecting\n2026/03/14 09:00:00 cannot connect to db\n"),
		podDir + "app/1.log":                 inPod("09:01:00", fixture(t, "string")),
		podDir + "app/2.log":                 inPod("09:02:00", `time="2026-03-14T09:02:00Z" level=fatal msg="no licence"`+"\n"),
		podDir + "app/3.log":                 inPod("09:03:00", "loading the catalogue\n"),
		podDir + "app/4.log":                 "",
		podDir + "proxy/7.log":               inPod("09:00:00", "a first sight is no death\n"),
		"kern.log": "Mar 14 09:03:09 node-1 kernel: oom-kill:constraint=CONSTRAINT_MEMCG,nodemask=(null)," +
			"task_memcg=/kubepods/burstable/pod968a06fb-9ab9-4819-8caf-0392ddff3d9b/0f,task=cart,pid=7,uid=0\n",
		"syslog": unitFailed,
	})
	assert.Equal(t, []string{"panic"}, column(t, built(t, dir, "", "--format=json", ".").out, schema.Type))

	got := built(t, dir, "", "--exits", "--fail-on=exit", "--format=json", ".")
	assert.Equal(t, exitCrashed, got.code, got.err)
	var deaths []string
	for _, d := range jsonLines(t, got.out) {
		deaths = append(deaths, fmt.Sprint(path.Base(d[jsonl.KeyFile].(string)), ":", d[jsonl.KeyLine], " ", d[schema.Type], " ", d[schema.Cause], ": ", d[schema.ExceptionMessage]))
	}
	assert.Equal(t, []string{
		"1.log:1 panic other: the ledger is closed",
		"0.log:2 exit other: cannot connect to db",
		"2.log:1 log_fatal other: no licence",
		"3.log:1 exit oom_kill: killed for memory",
		"syslog:2 exit other: cannot read /etc/shop.yaml",
	}, deaths)
}

func TestTooManyDeathsToMatchAreNamed(t *testing.T) {
	t.Parallel()
	var log strings.Builder
	for i := range 10_001 {
		fmt.Fprintf(&log, "Mar 14 09:00:02 node-1 systemd[1]: shop-%d.service: Main process exited, code=exited, status=1/FAILURE\n", i)
	}
	got := piped(log.String(), "--exits", "--format=json")
	assert.Equal(t, exitTrouble, got.code)
	assert.Contains(t, got.err, "line 10001: the limit on exits was reached, so a death may count twice\n")
	assert.Equal(t, 10_001, strings.Count(got.out, "\n"))
}

func TestADumpIsNotAlsoAnExit(t *testing.T) {
	t.Parallel()
	for _, f := range crashtest.Fixtures(t) {
		if len(f.Want) > 0 {
			assert.Equal(t, piped(f.Text).out, piped(f.Text, "--exits").out, f.String())
		}
	}
}

func TestAnExitIsReportedWhileThePipeIsOpen(t *testing.T) {
	f := follow(t, "--exits")
	f.write(unitFailed)
	f.await("Program      shop.service")
	f.await("cannot read /etc/shop.yaml")
	require.NoError(t, f.in.Close())
	assert.NotContains(t, f.wait().out, "2 dumps")
}
