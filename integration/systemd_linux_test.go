package integration

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/crashlog"
	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
	"github.com/otel-gocrash/gocrash/parser"
)

// A service is a unit that runs mortal until it has started a number of times.
type service struct {
	name, fault string
	starts      int
	settings    string // further lines of its section
}

// The services that die in the same way however they log.
var services = []service{
	{name: "checkout", fault: "panic", starts: 5},
	{name: "billing", fault: "fatal", starts: 3},
	{name: "listener", fault: "busy-port", starts: 10},
	{name: "report", fault: "none", starts: 3},
	{name: "search", fault: "long", starts: 1},
	{name: "mail", fault: "colour", starts: 1},
	{name: "shop@1", fault: "panic", starts: 2},
	{name: "shop@2", fault: "panic", starts: 2},
	{name: "shop@3", fault: "panic", starts: 2},
	{name: "killed", fault: "none /run/never", starts: 1},
	{name: "stopped", fault: "none /run/never", starts: 1},
	{name: "last", fault: "fatal", starts: 1},
}

// The package and the drop-in are installed by the docs' own commands, under a real systemd.
func TestOnAHostWithLogFiles(t *testing.T) {
	inSandbox(t, "host.sh", func(dir string) {
		buildRelease(t)
		buildMortal(t, dir)
	}, func(t *testing.T) {
		store := startHost(t, services)
		require.NoError(t, os.Symlink(filepath.Dir(releaseFile(t, "")), sandboxDir+"/dist"))
		followDocs(t, "# From the package", "amd64", runtime.GOARCH)
		followDocs(t, "# Start the collector")
		for _, s := range services {
			followDocs(t, "# Send a service's output to a file", "checkout", s.name, "restart", "try-restart")
		}
		awaitReading(t, store, func(line string) { appendTo(t, "/var/log/apps/probe.log", line+"\n") })

		startServices(t, services)
		finishServices(t, services)
		records, counters := tallies(t, store, "localhost:8889", "last")
		want := tally{
			"checkout panic": 5, "billing exit": 3, "listener exit": 10, "search panic": 1, "mail panic": 1,
			"shop@1 panic": 2, "shop@2 panic": 2, "shop@3 panic": 2, "killed exit": 1, "last exit": 1,
		}
		assert.Equal(t, want, records)
		assert.Equal(t, want, counters)
		assertMessages(t, store, "")

		const configuration = "/etc/otelcol-gocrash/collector.yaml"
		appendTo(t, configuration, "# an edit\n")
		before := property(t, "otelcol-gocrash", "InvocationID")
		followDocs(t, "# From the package", "amd64", runtime.GOARCH)
		assert.NotEqual(t, before, property(t, "otelcol-gocrash", "InvocationID"), "an upgrade restarts the collector")
		assert.Contains(t, read(t, configuration), "# an edit")
		run(t, ".", nil, "dpkg", "--remove", "otelcol-gocrash")
		assert.Equal(t, "inactive", property(t, "otelcol-gocrash", "ActiveState"))
	})
}

// One collector runs as the docs' unit. Two more read the same journal: one with
// convert_to_semantic_conventions, and one with the configuration of the last release.
func TestOnAHostWithJournald(t *testing.T) {
	inSandbox(t, "host.sh", func(dir string) {
		buildWithJournald(t, dir+"/bin/otelcol-gocrash")
		buildMortal(t, dir)
	}, func(t *testing.T) {
		const dockerOrder = "/run/docker-may-die"
		// Podman's monitor runs in the container's own unit, and Docker's daemon in one for all.
		all := append([]service{
			{name: "web", fault: "panic", starts: 2, settings: "LogExtraFields=CONTAINER_NAME=systemd-web"},
			{name: "db", fault: "fatal", starts: 2, settings: "LogExtraFields=CONTAINER_NAME=systemd-db"},
			{name: "docker", fault: "panic " + dockerOrder, starts: 1, settings: "LogExtraFields=CONTAINER_NAME=cache\nSuccessExitStatus=2"},
			{name: "run-u17", fault: "none", starts: 1},
		}, services...)
		store := startHost(t, all)
		followDocs(t, "# From a build", "host/collector.yaml", "host/journald.yaml")
		followDocs(t, "# Start the collector")
		beside := func(c config) (deployment, *sink) {
			s := newSink(t, "")
			return deploy(t, quickly(c), collectortest.Options{Binary: sandboxDir + "/bin/otelcol-gocrash", Env: []string{"GOCRASH_OTLP_ENDPOINT=" + s.url}}), s
		}
		c := shipped(t, "host/journald.yaml")
		c.set("receivers::journald::convert_to_semantic_conventions", true)
		converted, convertedStore := beside(c)
		released, releasedStore := beside(secondRelease.load(t, "host/journald.yaml"))
		for _, s := range []*sink{store, convertedStore, releasedStore} {
			awaitReading(t, s, func(line string) { run(t, ".", nil, "systemd-cat", "--identifier=probe", "echo", line) })
		}

		appendTo(t, "/etc/systemd/system/run-scratch.mount", "[Mount]\nWhat=tmpfs\nWhere=/run/scratch\nType=tmpfs\n")
		run(t, ".", nil, "systemctl", "start", "run-scratch.mount")
		run(t, ".", nil, "systemd-run", "--scope", "systemd-cat", "--identifier=probe", "echo", "in a scope")
		startServices(t, all)
		// journald looks a unit's extra fields up at its first line, and systemd takes them away when the unit ends.
		await(t, "the container's first line", func() bool { return store.hasService("cache") })
		appendTo(t, dockerOrder, "")
		finishServices(t, all)

		want := tally{
			"checkout.service panic": 5, "billing.service exit": 3, "listener.service exit": 10, "search.service panic": 1,
			"mail.service panic": 1, "shop@.service panic": 6, "killed.service exit": 1, "last.service exit": 1,
			"web.service panic": 2, "db.service exit": 2, "cache panic": 1,
		}
		for metrics, store := range map[string]*sink{"localhost:8889": store, converted.crashMetrics: convertedStore} {
			records, counters := tallies(t, store, metrics, "last.service")
			assert.Equal(t, want, records, metrics)
			assert.Equal(t, want, counters, metrics)
			assertMessages(t, store, ".service")
			assert.Equal(t, []string{"cannot connect to db"}, stated(store, "db.service", "exception.message"))
			for _, r := range store.records() {
				require.NotRegexp(t, `\.(scope|mount|target|slice)$|^run-|@[^.]|^unknown$`, r.Str("service.name"), r.Body().AsString())
			}
		}
		_, counters := tallies(t, releasedStore, released.crashMetrics, "last.service")
		assert.Equal(t, 5, counters["checkout.service panic"])
		assertJournalctlsFormsAgree(t)
	})
}

func assertJournalctlsFormsAgree(t *testing.T) {
	t.Helper()
	deathsIn := func(form string, exits bool) tally {
		s := crashlog.NewScanner(strings.NewReader(run(t, ".", nil, "journalctl", "--all", "--output="+form)))
		s.Exits = exits
		deaths := tally{}
		for s.Scan() {
			dump := s.Report().Dump
			if dump.Kind == parser.Exit {
				dump.Message = "" // among so many units, last words may stand further above their notice than is kept
			}
			deaths[fmt.Sprintf("%s %.30s", dump.Kind, dump.Message)]++
		}
		require.NoError(t, s.Err(), form)
		return deaths
	}
	all, dumps := deathsIn("json", true), deathsIn("json", false)
	require.Equal(t, 1, dumps["panic in colour"], dumps)
	require.Positive(t, all["exit "], all)
	for form := range strings.FieldsSeq(run(t, ".", nil, "journalctl", "--output=help")) {
		switch {
		case form == "cat": // it names no writer
		case strings.HasPrefix(form, "short"), form == "with-unit": // they leave out the unit or the program
			assert.Equal(t, dumps, deathsIn(form, false), form)
		default:
			assert.Equal(t, all, deathsIn(form, true), form)
		}
	}
}

func assertMessages(t *testing.T, store *sink, suffix string) {
	t.Helper()
	for workload, message := range map[string]string{
		"billing": "cannot connect to db", "listener": "listen tcp 127.0.0.1:8080: bind: address already in use", "mail": "in colour",
	} {
		assert.Equal(t, []string{message}, stated(store, workload+suffix, "exception.message"))
	}
	assert.Equal(t, []string{"v1.2.3"}, stated(store, "checkout"+suffix, "gocrash.release"))
}

// startHost waits for systemd, writes the services' units, and returns the log store.
func startHost(t *testing.T, services []service) *sink {
	t.Helper()
	await(t, "journald", func() bool { return exec.Command("systemctl", "is-active", "multi-user.target").Run() == nil })
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(run(t, ".", nil, "journalctl", "--lines=100", "--unit=otelcol-gocrash", "--output=cat"))
		}
	})
	for _, s := range services {
		appendTo(t, "/etc/systemd/system/"+s.name+".service", fmt.Sprintf(
			"[Unit]\nStartLimitIntervalSec=1d\nStartLimitBurst=%d\n[Service]\nExecStart=%s/mortal %s\nRestart=always\n%s\n",
			s.starts, sandboxDir, s.fault, s.settings))
	}
	checkout, err := filepath.Abs(root)
	require.NoError(t, err)
	require.NoError(t, os.Symlink(checkout+"/deploy", sandboxDir+"/deploy"))
	return newLoki(t, "127.0.0.1:3100")
}

// followDocs runs the block of commands that begins with a comment, after it has replaced the given old, new pairs.
func followDocs(t *testing.T, comment string, replacements ...string) {
	t.Helper()
	script := strings.NewReplacer(append(replacements, "sudo ", "")...).Replace(documented(t, "sh", comment))
	run(t, sandboxDir, nil, "sh", "-ec", script)
}

// awaitReading logs until a line arrives, because a first start skips what is already there.
func awaitReading(t *testing.T, store *sink, log func(line string)) {
	t.Helper()
	await(t, "the collector to read", func() bool {
		log("hello")
		return store.hasService("probe")
	})
}

// startServices starts all but the one called "last", and ends the two that do not end by themselves.
func startServices(t *testing.T, services []service) {
	t.Helper()
	var names []string
	for _, s := range services {
		if s.name != "last" {
			names = append(names, s.name)
		}
	}
	run(t, ".", nil, "systemctl", "daemon-reload")
	run(t, ".", nil, "systemctl", append([]string{"start", "--no-block"}, names...)...)
	run(t, ".", nil, "systemctl", "start", "killed", "stopped")
	run(t, ".", nil, "systemctl", "kill", "--signal=KILL", "killed")
	run(t, ".", nil, "systemctl", "stop", "stopped")
}

// finishServices lets each service run until systemd gives up on it, and the one called "last" after all others.
func finishServices(t *testing.T, services []service) {
	t.Helper()
	for _, s := range services {
		if s.name == "last" || s.name == "stopped" {
			continue
		}
		await(t, "systemd to give up on "+s.name, func() bool { return property(t, s.name, "ActiveState") == "failed" })
		require.Equal(t, strconv.Itoa(s.starts), property(t, s.name, "NRestarts"), s.name)
	}
	run(t, ".", nil, "systemctl", "start", "--no-block", "last")
}

func property(t *testing.T, unit, name string) string {
	t.Helper()
	return strings.TrimSpace(run(t, ".", nil, "systemctl", "show", "--value", "--property="+name, unit))
}

// buildWithJournald builds the default collector with the file of testdata/journald.
func buildWithJournald(t *testing.T, binary string) {
	t.Helper()
	sources, err := filepath.Abs(root + "/.build/otelcol-gocrash")
	require.NoError(t, err)
	dir := t.TempDir()
	appendTo(t, dir+"/components.go", strings.Replace(read(t, sources, "components.go"), "func components(", "func builtComponents(", 1))
	appendTo(t, dir+"/journald.go", read(t, "testdata/journald/journald.go"))
	appendTo(t, dir+"/overlay.json", fmt.Sprintf(`{"Replace": {"components.go": %q, "journald.go": %q}}`, dir+"/components.go", dir+"/journald.go"))
	run(t, sources, []string{"CGO_ENABLED=0"}, "go", "build", "-trimpath", "-ldflags=-s -w", "-overlay="+dir+"/overlay.json", "-o", binary)
}
