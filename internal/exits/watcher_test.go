package exits_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/exits"
	"github.com/otel-gocrash/gocrash/internal/lastlines"
)

// A scene feeds a Watcher as the processor does. Its origins are the sources.
type scene struct {
	*exits.Watcher[exits.Source]
	lines map[lastlines.Key][]string
	keys  map[exits.Source]lastlines.Key
	seq   uint64
	now   time.Time
}

func newScene() *scene {
	s := &scene{lines: map[lastlines.Key][]string{}, keys: map[exits.Source]lastlines.Key{}, now: time.Unix(1e9, 0)}
	s.Watcher = exits.NewWatcher[exits.Source](func(key lastlines.Key) []string { return s.lines[key] })
	return s
}

func (s *scene) keyed(source exits.Source) exits.Source {
	if s.keys[source] == 0 {
		s.keys[source] = lastlines.Key(len(s.keys) + 1)
	}
	source.Process = s.keys[source]
	return source
}

func (s *scene) say(source exits.Source, lines ...string) *scene {
	source = s.keyed(source)
	for _, line := range lines {
		s.seq++
		if s.lines[source.Process] = append(s.lines[source.Process], line); len(s.lines[source.Process]) == 1 {
			s.Began(source, source, s.now)
		}
		if exits.MayTell(line) {
			s.Read(source, s.seq, line, source, s.now)
		}
	}
	return s
}

// open starts a fatal dump, and returns the function that sums it up.
func (s *scene) open(source exits.Source, first string) func() {
	s.seq++
	seq := s.seq
	return func() { s.Dumped(s.keyed(source), seq, first, first, s.now) }
}

func (s *scene) dump(source exits.Source, first string) *scene {
	s.open(source, first)()
	return s
}

func (s *scene) wait(d time.Duration) *scene {
	s.now = s.now.Add(d)
	return s
}

func describe(deaths []exits.Death[exits.Source]) (described []string) {
	for _, death := range deaths {
		d, r := death.Examine(crash.Options{})
		described = append(described, fmt.Sprintf("%s %s: %s", d.Kind, r.Cause, d.Message))
	}
	return described
}

func (s *scene) expect(t *testing.T, want ...string) []exits.Death[exits.Source] {
	t.Helper()
	deaths := s.Flush()
	require.Equal(t, want, describe(deaths))
	assert.False(t, s.Waiting())
	return deaths
}

const podID = "968a06fb-9ab9-4819-8caf-0392ddff3d9b"

func run(restarts int) exits.Source {
	return exits.Source{Pod: podID, Container: podID + "/app", Restarts: restarts}
}

const logrusFatal = `time="2026-01-02T10:00:00Z" level=fatal msg="no db"`

func TestARestartIsADeathUnlessTheRunToldOfIt(t *testing.T) {
	deaths := newScene().
		say(run(3), "starting", "2026/01/02 10:00:00 cannot connect to db").
		say(run(4), "starting").dump(run(4), "panic: boom").
		say(run(5), logrusFatal, logrusFatal).
		dump(run(6), "panic: the only line").
		say(run(7), "serving").
		expect(t, "exit other: cannot connect to db", "log_fatal other: no db")

	assert.Equal(t, 3, deaths[0].Origin.Restarts)
	assert.Len(t, deaths[0].Lines, 2)
	_, report := deaths[0].Examine(crash.Options{})
	assert.Equal(t, "exit: cannot connect to db", report.Bug.Title)
	assert.Contains(t, report.Diagnosis, "does not prove a crash, or a Go program")
}

func TestWhatIsNoRestart(t *testing.T) {
	rotated, sidecar, tenant := run(4), run(9), run(5)
	rotated.Service, sidecar.Container, tenant.Host = "4.log.20260102", podID+"/proxy", 1
	s := newScene().say(run(4), "first sight").say(rotated, "rotated").say(sidecar, "beside it").say(tenant, "another tenant's")
	s.expect(t)
	s.say(run(5), "starting").expect(t, "exit other: rotated")
	s.wait(time.Hour).say(run(0), "a new pod of the old name").expect(t)
}

func TestRunsAreReadInAnyOrder(t *testing.T) {
	newScene().say(run(2), "up").say(run(0), "first").say(run(1), "second").expect(t, "exit other: first", "exit other: second")
	newScene().say(run(0), "up").say(run(1), "up").dump(run(0), "panic: late").expect(t)
	newScene().say(run(0), "up").say(run(1), "up").say(run(0), logrusFatal).expect(t, "log_fatal other: no db")
}

func TestADeathWaitsForItsRunToBeRead(t *testing.T) {
	s := newScene().say(run(0), "up").say(run(1), "up")
	inDump := true
	s.InDump = func(lastlines.Key) bool { return inDump && s.Waiting() }
	assert.Empty(t, s.Due(s.now), "too early")
	assert.Empty(t, s.Due(s.now.Add(time.Second)), "in a dump")
	inDump = false
	s.say(run(0), "bye")
	assert.Empty(t, s.Due(s.now.Add(time.Second)), "still being read")
	assert.Equal(t, []string{"exit other: bye"}, describe(s.Due(s.now.Add(time.Second))))
}

func TestAFloodIsReportedEarlyAndWhole(t *testing.T) {
	s, sent := newScene(), 0
	for ; !s.Crowded(); sent++ {
		s.Read(exits.Source{}, uint64(sent), logrusFatal, exits.Source{}, s.now)
	}
	early := s.Due(s.now)
	assert.False(t, s.Crowded())
	assert.Len(t, append(early, s.Flush()...), sent)
}

func TestAForgottenRunIsNoDeath(t *testing.T) {
	s := newScene().say(run(0), "up")
	s.Forget(s.keyed(run(0)).Process)
	s.say(run(1), "up").expect(t)
}

var (
	manager = exits.Source{Machine: "a", Program: "systemd", PID: 1}
	linux   = exits.Source{Machine: "a", Program: "kernel"}
)

func shop(pid int) exits.Source {
	return exits.Source{Machine: "a", Unit: "shop.service", Program: "server", PID: pid}
}

func exited(status string) string { return "shop.service: Main process exited, code=" + status }

var (
	failed   = exited("exited, status=1/FAILURE")
	panicked = exited("exited, status=2/INVALIDARGUMENT")
	killed   = exited("killed, status=9/KILL")
)

const (
	chose       = "oom-kill:constraint=CONSTRAINT_MEMCG,nodemask=(null),cpuset=/,mems_allowed=0,oom_memcg=/x,task_memcg=%s,task=server,pid=7,uid=0"
	kill        = "Memory cgroup out of memory: Killed process 7 (server) total-vm:58868kB, anon-rss:51200kB"
	lostProcess = "shop.service: A process of this unit has been killed by the OOM killer."
	oomResult   = "shop.service: Failed with result 'oom-kill'."
)

func TestJournald(t *testing.T) {
	elsewhere := shop(99)
	elsewhere.Machine = "b"
	s := newScene().say(shop(5), "no config").say(elsewhere, "fine").dump(elsewhere, "panic: elsewhere").say(manager, failed)
	sumUp := s.say(shop(6), "up").open(shop(6), "panic: boom")
	s.say(manager, panicked).say(shop(7), logrusFatal, logrusFatal).say(manager, failed)
	sumUp()
	sumUp()
	deaths := s.say(manager, failed).
		say(shop(8), "stopping").say(manager, exited("exited, status=0/SUCCESS"), exited("killed, status=15/TERM")).
		say(shop(9), failed).
		expect(t, "exit other: no config", "log_fatal other: no db", "exit other: ")
	assert.Equal(t, 5, deaths[0].Origin.PID)
	assert.Empty(t, deaths[0].Name)
}

func TestAKillForMemoryIsOneDeath(t *testing.T) {
	fromKernel, fromSystemd := []string{fmt.Sprintf(chose, "/system.slice/shop.service"), kill}, []string{lostProcess, killed, oomResult}
	for name, play := range map[string]func(*scene){
		"all":          func(s *scene) { s.say(linux, fromKernel...).say(manager, fromSystemd...) },
		"kernel late":  func(s *scene) { s.say(manager, fromSystemd...).say(linux, fromKernel...) },
		"kernel only":  func(s *scene) { s.say(linux, kill) },
		"systemd only": func(s *scene) { s.say(manager, fromSystemd...) },
		"old systemd":  func(s *scene) { s.say(linux, kill).say(manager, killed) },
		"systemd-oomd": func(s *scene) { s.say(manager, killed, oomResult) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene()
			play(s.say(shop(7), "loading"))
			deaths := s.expect(t, "exit oom_kill: loading")
			_, report := deaths[0].Examine(crash.Options{})
			assert.Equal(t, "killed for memory", report.Bug.Title)
			assert.Equal(t, 7, deaths[0].Origin.PID)

			s = newScene()
			play(s)
			play(s)
			assert.NotEmpty(t, s.expect(t, "exit oom_kill: ", "exit oom_kill: ")[0].Name)

			s = newScene().dump(shop(7), "fatal error: out of memory")
			play(s)
			s.expect(t)
		})
	}
}

func TestAKillInAPodGoesWithItsRestart(t *testing.T) {
	lines := []string{fmt.Sprintf(chose, "/kubepods.slice/kubepods-pod"+strings.ReplaceAll(podID, "-", "_")+".slice/cri-0f.scope"), kill}
	s := newScene().say(run(0), "loading").say(linux, lines...)
	s.expect(t)
	s.wait(time.Minute).say(run(1), "bye").say(run(2), "up").expect(t, "exit oom_kill: loading", "exit other: bye")
	newScene().say(run(0), "loading").say(run(1), "up").say(linux, lines...).expect(t, "exit oom_kill: loading")
}

func TestASyslogFileHoldsManyProgramsAndRuns(t *testing.T) {
	at := func(second int, tag, text string) string {
		return fmt.Sprintf("Jan  2 10:00:%02d a %s: %s", second, tag, text)
	}
	var file exits.Source
	for _, tag := range []string{"shop", "server"} {
		s := newScene().say(file, at(1, tag+"[5]", "starting"), at(1, "CRON[3]", "job"), at(2, tag+"[5]", "no config"), at(2, "systemd[1]", failed))
		s.say(file, at(3, "CRON[3]", "job"), at(4, "systemd[1]", failed))
		sumUp := s.open(file, at(5, tag+"[6]", "panic: boom"))
		s.say(file, at(5, "systemd[1]", panicked), at(6, tag+"[7]", logrusFatal), at(6, "systemd[1]", failed))
		sumUp()
		s.say(file, at(7, "alice[9]", failed))
		deaths := s.expect(t, "exit other: no config", "exit other: ", "log_fatal other: no db")
		assert.Len(t, deaths[0].Lines, 2, tag)
		assert.Equal(t, "shop.service", deaths[0].Name)
	}
	newScene().say(file, at(1, "server[7]", "loading"), at(9, "kernel", "[ 1404.9] "+kill), at(9, "systemd[1]", killed)).
		expect(t, "exit oom_kill: loading")
	newScene().say(file, "no config", failed, "shop.service: Failed with result 'exit-code'.", "Started shop.service - Shop.", failed).
		expect(t, "exit other: no config", "exit other: ")
}

func TestAUnitThatLogsToAFile(t *testing.T) {
	file := exits.Source{Service: "shop"}
	newScene().say(file, "up").say(manager, panicked).dump(file, "panic: boom").expect(t)
	newScene().say(file, "no config").say(manager, failed).expect(t, "exit other: no config")
}

func TestEachFatalInAFileIsADeathUnlessADumpRepeatsIt(t *testing.T) {
	var file exits.Source
	s := newScene().say(file, logrusFatal, logrusFatal).dump(file, "panic: boom").say(file, logrusFatal)
	sumUp := s.open(file, "no db")
	sumUp()
	sumUp()
	s.expect(t, "log_fatal other: no db", "log_fatal other: no db")
}
