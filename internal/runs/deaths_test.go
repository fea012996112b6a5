package runs_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/runs"
)

const podID = "968a06fb-9ab9-4819-8caf-0392ddff3d9b"

func run(restarts int) runs.Source {
	return runs.Source{Pod: podID, Container: podID + "/app", Restarts: restarts}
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

	assert.Equal(t, 3, deaths[0].to.Restarts)
	assert.Len(t, deaths[0].LastLines, 2)
	assert.Equal(t, "exit: cannot connect to db", deaths[0].Bug.Title)
	assert.Contains(t, deaths[0].Diagnosis, "does not prove a crash, or a Go program")
}

func TestWhatIsNoRestart(t *testing.T) {
	again, sidecar, tenant := run(4), run(9), run(5)
	again.Service, sidecar.Container, tenant.Tenant = "another scope", podID+"/proxy", 1
	s := newScene().say(run(4), "first sight").say(again, "no db").say(sidecar, "beside it").say(tenant, "another tenant's")
	s.expect(t)
	s.say(run(5), "starting").expect(t, "exit other: no db")
	s.wait(time.Hour).say(run(0), "a new pod of the old name").expect(t)
}

func TestRunsAreReadInAnyOrder(t *testing.T) {
	newScene().say(run(2), "up").say(run(0), "no db").say(run(1), "no disk").expect(t, "exit other: no db", "exit other: no disk")
	newScene().say(run(0), "up").say(run(1), "up").dump(run(0), "panic: late").expect(t)
	newScene().say(run(0), "up").say(run(1), "up").say(run(0), logrusFatal).expect(t, "log_fatal other: no db")
}

func TestADeathWaitsForItsRunToBeRead(t *testing.T) {
	s := newScene().say(run(0), "up").say(run(1), "up")
	assert.Empty(t, s.due(0), "too early")
	s.say(run(0), "no db")
	assert.Empty(t, s.due(time.Second), "still being read")
	assert.Equal(t, []string{"exit other: no db"}, s.due(time.Second))

	sumUp := s.say(run(2), "up").open(run(1), "panic: boom")
	assert.Empty(t, s.due(time.Second), "in a dump")
	sumUp()
	s.expect(t)
}

func TestAFloodIsReportedEarlyAndWhole(t *testing.T) {
	s, sent := newScene(), 0
	for ; !s.Crowded(); sent++ {
		s.say(runs.Source{}, logrusFatal)
	}
	early := s.due(0)
	assert.False(t, s.Crowded())
	assert.Len(t, append(early, s.all()...), sent)
	assert.Equal(t, []runs.Limit{runs.LimitExits}, s.limits)
}

func TestARunThatGoesOnHasNotDied(t *testing.T) {
	const tool = `time="2026-01-02T10:00:00Z" level=fatal msg="a child's"`
	for name, source := range map[string]runs.Source{"container": run(0), "unit": shop(7)} {
		end := func(s *scene) *scene {
			if source.PID == 0 {
				return s.say(run(1), "up")
			}
			return s.say(manager, failed)
		}
		t.Run(name, func(t *testing.T) {
			s := newScene().say(source, tool).wait(time.Second).say(source, "serving", "serving")
			s.expect(t)
			end(s.say(source, "no db")).expect(t, "exit other: no db")

			s = newScene().say(source, tool).say(source, slices.Repeat([]string{"serving"}, 50)...)
			end(s.say(source, logrusFatal)).expect(t, "log_fatal other: no db")

			s = newScene().say(source, tool)
			s.expect(t, "log_fatal other: a child's") // nothing has shown otherwise yet
			end(s.wait(time.Hour).say(source, "no db")).expect(t, "exit other: no db")

			end(newScene().say(source, logrusFatal).wait(time.Millisecond).say(source, "serving")).expect(t, "log_fatal other: no db")
			end(newScene().say(source, logrusFatal).say(source, slices.Repeat([]string{"  * a field is missing"}, 12)...)).expect(t, "log_fatal other: no db")
			end(newScene().say(source, logrusFatal).wait(time.Minute).say(source, "entrypoint: it has ended")).expect(t, "log_fatal other: no db")
			end(newScene().dump(source, "panic: boom").wait(5*time.Second).say(source, "exit status 2")).expect(t)
			end(newScene().dump(source, "panic: a child's").wait(time.Hour).say(source, "no db")).expect(t, "exit other: no db")
		})
	}
}

var (
	manager = runs.Source{Source: logline.Source{Host: "a", Name: "systemd", PID: 1}}
	linux   = runs.Source{Source: logline.Source{Host: "a", Name: "kernel"}}
)

func shop(pid int) runs.Source {
	return runs.Source{Source: logline.Source{Host: "a", Unit: "shop.service", Name: "server", PID: pid}}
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
	elsewhere.Host = "b"
	s := newScene().say(shop(5), "no config").say(elsewhere, "fine").dump(elsewhere, "panic: elsewhere").say(manager, failed)
	sumUp := s.say(shop(6), "up").open(shop(6), "panic: boom")
	s.say(manager, panicked).say(shop(7), logrusFatal, logrusFatal).say(manager, failed)
	sumUp()
	deaths := s.say(manager, failed).
		say(shop(8), "stopping").say(manager, exited("exited, status=0/SUCCESS"), exited("killed, status=15/TERM")).
		say(shop(9), failed).
		expect(t, "exit other: no config", "log_fatal other: no db", "exit other: ")
	assert.Equal(t, 5, deaths[0].to.PID)
}

func TestAShortRunsLinesMayAllFollowItsNotice(t *testing.T) {
	const restart = 100 * time.Millisecond
	journal := func() *scene {
		s := newScene()
		s.stamped = true
		return s
	}
	journal().say(manager, failed).say(shop(5), "no port").
		wait(restart).say(manager, failed).say(shop(6), "no db").
		wait(restart).say(manager, panicked).say(shop(7), "up").dump(shop(7), "panic: boom").
		wait(restart).say(manager, failed).say(shop(8), logrusFatal).
		wait(restart).say(shop(9), "no config").say(manager, failed).say(shop(10), "no paper").
		expect(t, "exit other: no port", "exit other: no db", "log_fatal other: no db", "exit other: no config")

	// The run before it was stopped, and so has no notice.
	journal().say(shop(5), "up").wait(time.Hour).say(manager, panicked).dump(shop(6), "panic: boom").expect(t)

	// These are the next run's.
	journal().say(manager, failed).wait(restart).say(shop(6), "no db").expect(t, "exit other: ")
	journal().say(manager, panicked).wait(restart).dump(shop(6), "panic: boom").expect(t, "exit other: ")

	var file runs.Source
	at := func(micros int, tag, text string) string {
		return fmt.Sprintf("Jan  2 10:00:00.%06d a %s: %s", micros, tag, text)
	}
	newScene().say(file, at(10, "systemd[1]", panicked)).dump(file, at(30, "shop[5]", "panic: boom")).expect(t)
	newScene().say(file, syslog(0, "systemd[1]", panicked)).dump(file, syslog(0, "shop[5]", "panic: boom")).expect(t, "exit other: ")
}

const (
	inUse         = "exit oom_kill: killed for memory with 50 MiB in use"
	killsGroup    = "Tasks in %s are going to be killed due to memory.oom.group set"
	killOfAnother = "Memory cgroup out of memory: Killed process 8 (sh) total-vm:2048kB, anon-rss:96kB, file-rss:1024kB"
)

func TestAKillForMemoryIsOneDeath(t *testing.T) {
	const cgroup, silent = "/system.slice/shop.service", "exit oom_kill: killed for memory"
	fromKernel, fromSystemd := []string{fmt.Sprintf(chose, cgroup), kill}, []string{lostProcess, killed, oomResult}
	ofGroup := append(slices.Clone(fromKernel), fmt.Sprintf(killsGroup, cgroup), killOfAnother, kill)
	newer := []string{"shop.service: The kernel OOM killer killed some processes in this unit.", killed}
	for name, c := range map[string]struct {
		want string
		play func(*scene)
	}{
		"all":           {inUse, func(s *scene) { s.say(linux, fromKernel...).say(manager, fromSystemd...) }},
		"kernel late":   {inUse, func(s *scene) { s.say(manager, fromSystemd...).say(linux, fromKernel...) }},
		"kernel only":   {inUse, func(s *scene) { s.say(linux, kill) }},
		"a whole group": {inUse, func(s *scene) { s.say(linux, ofGroup...).say(manager, fromSystemd...) }},
		"old systemd":   {inUse, func(s *scene) { s.say(linux, kill).say(manager, killed) }},
		"systemd only":  {silent, func(s *scene) { s.say(manager, fromSystemd...) }},
		"newer systemd": {silent, func(s *scene) { s.say(manager, newer...) }},
		"systemd-oomd":  {silent, func(s *scene) { s.say(manager, killed, oomResult) }},
		"stopped for a child": {silent + " with 64.2M in use", func(s *scene) {
			s.say(manager, lostProcess, exited("killed, status=15/TERM"), oomResult, "shop.service: Consumed 1.2s CPU time, 64.2M memory peak.")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene()
			c.play(s.say(shop(7), "loading"))
			deaths := s.expect(t, c.want)
			assert.Equal(t, "killed for memory", deaths[0].Bug.Title)
			assert.Equal(t, 7, deaths[0].to.PID)

			s = newScene()
			c.play(s)
			c.play(s.wait(5 * time.Second))
			assert.NotEmpty(t, s.expect(t, c.want, c.want)[0].Origin.Service)

			s = newScene().dump(shop(7), "fatal error: out of memory")
			c.play(s)
			s.expect(t)
		})
	}
}

func TestAKillOfAChildIsNoDeath(t *testing.T) {
	child := []string{strings.Replace(fmt.Sprintf(chose, "/system.slice/shop.service"), "pid=7", "pid=8", 1), killOfAnother}
	newScene().say(shop(7), "loading").say(linux, child...).say(manager, lostProcess).expect(t)
	newScene().say(shop(7), "loading").say(linux, child...).wait(2*time.Second).say(shop(7), "serving").expect(t)

	newScene().say(shop(7), "loading").say(linux, child...).say(manager, lostProcess).wait(time.Minute).say(shop(7), "no db").say(manager, failed).
		expect(t, "exit other: no db")
	newScene().say(linux, killOfAnother).wait(time.Minute).say(manager, killed).expect(t, "exit oom_kill: killed for memory with 1 MiB in use", "exit other: ")

	s := newScene().say(run(0), "loading").say(linux, fmt.Sprintf(chose, "/kubepods/pod"+podID+"/0f"), kill)
	s.expect(t)
	s.wait(time.Minute).say(run(0), "no db").say(run(1), "up").expect(t, "exit other: no db")
}

func TestAKillInAPodGoesWithItsRestart(t *testing.T) {
	for _, uid := range []string{podID, strings.ReplaceAll(podID, "-", "")} { // the second is a static pod's
		run := func(restarts int) runs.Source { return runs.Source{Pod: uid, Container: "app", Restarts: restarts} }
		cgroup := "/kubepods.slice/kubepods-pod" + strings.ReplaceAll(uid, "-", "_") + ".slice/cri-0f.scope"
		lines := []string{fmt.Sprintf(chose, cgroup), kill, fmt.Sprintf(killsGroup, cgroup), killOfAnother, kill}
		s := newScene().say(run(0), "loading").say(linux, lines...)
		s.expect(t)
		s.wait(time.Minute).say(run(1), "no db").say(run(2), "up").expect(t, inUse, "exit other: no db")
		newScene().say(run(0), "loading").say(run(1), "up").say(linux, lines...).expect(t, inUse)
		newScene().say(run(0), "cannot grow").say(linux, lines...).say(run(1), "up").expect(t, inUse+", after: cannot grow")
	}
}

func TestTheTimesInFilesPartAKillFromALaterRestart(t *testing.T) {
	byKernel := func(text string) string { return "2026-03-14T09:00:00.000001+00:00 a kernel: " + text }
	killedUntil := func(clock string) *scene {
		return newScene().say(run(0), "2026-03-14T08:59:00.000000001Z stdout F loading").
			say(runs.Source{}, byKernel(fmt.Sprintf(chose, "/kubepods/pod"+podID+"/0f")), byKernel(kill)).
			say(run(1), "2026-03-14T"+clock+".000000001Z stdout F up")
	}
	killedUntil("09:04:00").expect(t, inUse)
	killedUntil("15:00:00").expect(t, "exit other: ")
}

func syslog(second int, tag, text string) string {
	return fmt.Sprintf("Jan  2 10:00:%02d a %s: %s", second, tag, text)
}

func TestASyslogFileHoldsManyProgramsAndRuns(t *testing.T) {
	var file runs.Source
	at := syslog
	for tag, lastWords := range map[string]string{"shop": "no config", "server": ""} { // nothing ties the second to the unit
		s := newScene().say(file, at(1, tag+"[5]", "starting"), at(1, "CRON[3]", "job"), at(2, tag+"[5]", "no config"), at(2, "systemd[1]", failed))
		s.say(file, at(4, "CRON[3]", "job failed"), at(4, "systemd[1]", failed))
		sumUp := s.open(file, at(5, tag+"[6]", "panic: boom"))
		s.say(file, at(5, "systemd[1]", panicked), at(6, tag+"[7]", logrusFatal), at(6, "systemd[1]", failed))
		sumUp()
		s.say(file, at(7, "alice[9]", failed))
		deaths := s.expect(t, "exit other: "+lastWords, "exit other: ", "log_fatal other: no db")
		assert.Equal(t, "shop.service", deaths[0].Origin.Service)
		assert.NotContains(t, strings.Join(slices.Concat(deaths[0].LastLines, deaths[1].LastLines), "\n"), "CRON")
	}
	newScene().say(file, at(1, "server[7]", "loading"), at(9, "kernel", "[ 1404.9] "+kill), at(9, "systemd[1]", killed)).expect(t, inUse)
	newScene().say(file, "no config", failed, "shop.service: Failed with result 'exit-code'.", "Started shop.service - Shop.", failed).
		expect(t, "exit other: no config", "exit other: ")
}

func TestEachOfManyDumpsTakesItsNoticeHoweverFarApart(t *testing.T) {
	const deaths = 1000
	file, journal := runs.Source{Service: "shop"}, runs.Source{Service: "syslog"}
	death := func(i int) string { return syslog(0, fmt.Sprintf("shop[%d]", i+2), "panic: boom") }
	notices := slices.Repeat([]string{syslog(1, "systemd[1]", panicked)}, deaths)

	noticesFirst, dumpsFirst, allOpen := newScene().say(journal, notices...), newScene(), newScene()
	var reports []func() *crash.Report
	for i := range deaths {
		noticesFirst.dump(file, death(i))
		dumpsFirst.dump(file, death(i))
		reports = append(reports, allOpen.open(journal, death(i)))
		allOpen.say(journal, notices[i])
	}
	for _, report := range reports {
		report()
	}
	noticesFirst.expect(t)
	dumpsFirst.say(journal, notices...).expect(t)
	allOpen.expect(t)
}

func TestANoticeWhoseDumpMayHaveBeenForgottenCountsAsALimit(t *testing.T) {
	s := newScene()
	for range 10_001 {
		s.dump(runs.Source{Service: "billing"}, "panic: boom")
	}
	assert.Empty(t, s.limits)
	s.say(manager, failed).expect(t, "exit other: ")
	assert.Equal(t, []runs.Limit{runs.LimitExits}, s.limits)
}

func TestAPidMayComeAgain(t *testing.T) {
	const fatal = "log_fatal other: no db"
	var file runs.Source
	s := newScene()
	for second := range 3 { // as under Docker's syslog driver
		s.say(file, syslog(10*second, "shop[8]", "starting"), syslog(10*second, "shop[8]", logrusFatal))
	}
	s.expect(t, fatal, fatal, fatal)
	newScene().say(file, syslog(0, "shop[8]", logrusFatal), syslog(0, "systemd[1]", failed), syslog(30, "shop[8]", "after a reboot"), syslog(31, "shop[8]", logrusFatal)).
		expect(t, fatal, fatal)
}

func TestAUnitsProgramMayHaveAnotherName(t *testing.T) {
	started := syslog(0, "systemd[1]", "Started shop.service - Shop.")
	for want, lines := range map[string][]string{
		"as a daemon":     {syslog(1, "shopd[5]", "as a daemon")},
		"after its start": {started, syslog(0, "server[5]", "starting"), syslog(1, "server[5]", "after its start")},
		"":                {started, syslog(0, "server[5]", "starting"), syslog(1, "CRON[6]", "no mail")},
	} {
		newScene().say(runs.Source{}, append(lines, syslog(1, "systemd[1]", failed))...).expect(t, "exit other: "+want)
	}
}

func TestAJournalInJSONNamesEachLinesUnit(t *testing.T) {
	entry := func(unit, tag string, pid int, message string) string {
		return fmt.Sprintf(`{"__CURSOR":"s","_SYSTEMD_UNIT":%q,"SYSLOG_IDENTIFIER":%q,"_PID":"%d","MESSAGE":%q}`, unit, tag, pid, message)
	}
	newScene().say(runs.Source{}, entry("shop.service", "server", 7, "no config"), entry("till.service", "shop", 8, "no paper"), entry("init.scope", "systemd", 1, failed)).
		expect(t, "exit other: no config")
}

func TestAUnitThatLogsToAFile(t *testing.T) {
	file, other := runs.Source{Service: "shop"}, runs.Source{Service: "billing"}
	newScene().say(file, "up").say(manager, panicked).dump(file, "panic: boom").expect(t)
	newScene().say(file, "no config").say(manager, failed).expect(t, "exit other: no config")
	newScene().say(manager, failed).say(file, "no config").expect(t, "exit other: no config")

	newScene().dump(other, "panic: boom").wait(5*time.Second).say(manager, panicked).expect(t, "exit other: ")
	newScene().dump(other, "panic: boom").say(manager, failed).expect(t, "exit other: ")
	newScene().dump(other, "panic: boom").say(manager, panicked).expect(t) // a file need not have its unit's name
}

func TestTheDropInTellsHowEachRunEnded(t *testing.T) {
	ended := func(how string) string { return "gocrash: run ended: result=" + how }
	file, exit := runs.Source{Service: "shop"}, ended("exit-code code=exited status=1")
	newScene().say(file, "no port", exit, "starting", exit, "no db", ended("success code=killed status=TERM"), "starting", ended("signal code=killed status=KILL")).
		say(file, logrusFatal, exit).dump(file, "panic: boom").say(file, ended("exit-code code=exited status=2"), ended("oom-kill code=killed status=KILL")).
		expect(t, "exit other: no port", "exit other: ", "exit other: ", "log_fatal other: no db", "exit oom_kill: killed for memory")
	newScene().say(file, "starting", strings.Repeat(".", 10_000)+exit).expect(t, "exit other: ") // behind a line that has no end

	// The journal tells of the same deaths, before or after.
	newScene().say(file, "no port", exit, "no db", exit).say(manager, failed, failed).expect(t, "exit other: no port", "exit other: no db")
	newScene().say(file, "up").say(manager, failed, failed).say(file, "no port", exit, "no db", exit).expect(t, "exit other: no port", "exit other: no db")
}

func TestEachFatalInAFileIsADeathUnlessADumpRepeatsIt(t *testing.T) {
	var file runs.Source
	newScene().say(file, logrusFatal, logrusFatal).dump(file, "panic: boom").say(file, logrusFatal).dump(file, "no db").
		expect(t, "log_fatal other: no db", "log_fatal other: no db")
}
