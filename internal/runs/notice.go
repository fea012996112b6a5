package runs

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/otel-gocrash/gocrash/internal/logline"
)

// A noticeKind is one of the lines that the kernel and systemd print about a death, in their usual order.
type noticeKind uint16

const (
	kernelChose noticeKind = 1 << iota // oom-kill:constraint=…
	kernelKilled
	kernelKillsGroup
	unitLostProcess
	mainExited
	unitFailedForMemory
	unitSummedUp
	runEnded // what the drop-in in deploy/ writes into the unit's own log

	byKernel = kernelChose | kernelKilled | kernelKillsGroup
)

// A notice is what one or several such lines say.
type notice struct {
	kinds noticeKind
	line  Line   // the first
	by    Source // its writer
	in    *log

	unit      string
	pod       string // its uid
	command   string // the kernel's name for the program
	pid       int
	status    string // "1/FAILURE", "9/KILL"; the drop-in has only "1" or "KILL"
	signal    bool   // the status is a signal's
	clean     bool
	forMemory bool
	memory    string // in use
}

const (
	systemd = "systemd"
	kernel  = "kernel"

	unitName    = `^(?P<unit>[\w:.@\\-]+\.service): `
	kernelClock = `^(?:\[[^\]]+\] )?`
	killed      = `Killed process (?P<pid>\d+) \((?P<command>.*?)\)`
)

var noticeForms = []struct {
	kind      noticeKind
	writer    string
	forMemory bool
	text      *regexp.Regexp
}{
	{kernelChose, kernel, true, regexp.MustCompile(kernelClock + `oom-kill:constraint=.*,task_memcg=(?P<cgroup>[^,]*),task=(?P<command>.*),pid=(?P<pid>\d+)`)},
	{kernelKilled, kernel, true, regexp.MustCompile(kernelClock + `(?:Memory cgroup o|O)ut of memory[^:]*: ` + killed)},
	{kernelKilled, kernel, true, regexp.MustCompile(kernelClock + killed + `.* total-vm:`)}, // before Linux 5.1
	{kernelKillsGroup, kernel, true, regexp.MustCompile(kernelClock + `Tasks in (?P<cgroup>\S+) are going to be killed`)},
	{unitLostProcess, systemd, true, regexp.MustCompile(unitName + `(?:A process of this unit has been killed by the|The kernel) OOM killer`)},
	{mainExited, systemd, false, regexp.MustCompile(unitName + `[Mm]ain process exited, code=(?P<code>exited|killed|dumped), status=(?P<status>\d+(?:/[\w/]+)?)`)},
	{unitFailedForMemory, systemd, true, regexp.MustCompile(unitName + `Failed with result 'oom-kill'`)},
	{unitSummedUp, systemd, false, regexp.MustCompile(unitName + `Consumed .*?(?P<peak>[\d.]+[BKMGT]) memory peak`)},
	{runEnded, "", false, regexp.MustCompile(`gocrash: run ended: result=(?P<result>[a-z-]+) code=(?P<code>[a-z]*) status=(?P<status>\w*)$`)},
}

var (
	// A static pod's uid has no dashes.
	podCgroup = regexp.MustCompile(`pod([0-9a-f]{8}(?:[-_]?[0-9a-f]{4}){3}[-_]?[0-9a-f]{12})`)
	resident  = regexp.MustCompile(`-rss:(\d+)kB`)
	// cleanSignals are those that systemd takes for a daemon's orderly end.
	cleanSignals = []string{"1/HUP", "2/INT", "13/PIPE", "15/TERM"}
)

// readNotice reads a line of systemd's or the kernel's, and not another program's that quotes one.
// dmesg and journalctl -o cat name no writer.
func readNotice(text, writer string) (*notice, bool) {
	const maxNotice = 4096 // only the drop-in's may stand behind a program's long line
	for _, form := range noticeForms {
		if form.writer != "" && (len(text) > maxNotice || writer != "" && writer != form.writer) {
			continue
		}
		m := form.text.FindStringSubmatch(text)
		if m == nil {
			continue
		}
		part := func(name string) string {
			if i := form.text.SubexpIndex(name); i > 0 {
				return strings.Clone(m[i])
			}
			return ""
		}
		n := &notice{kinds: form.kind, unit: part("unit"), command: part("command"), status: part("status"), memory: cmp.Or(part("peak"), residentIn(text))}
		n.pid, _ = strconv.Atoi(part("pid"))
		n.signal = part("code") == "killed" || part("code") == "dumped"
		n.forMemory = form.forMemory || part("result") == "oom-kill"
		n.clean = part("result") == "success" || form.kind == mainExited && (n.status[0] == '0' || n.signal && slices.Contains(cleanSignals, n.status))
		n.readCgroup(part("cgroup"))
		// A user's manager is told of each kill among the units below it.
		return n, !strings.HasPrefix(n.unit, "user@")
	}
	return nil, false
}

// residentIn adds up the kinds of memory that the kernel lists for its victim.
func residentIn(text string) string {
	kilobytes := 0
	for _, m := range resident.FindAllStringSubmatch(text, -1) {
		n, _ := strconv.Atoi(m[1])
		kilobytes += n
	}
	if kilobytes <= 0 {
		return ""
	}
	return fmt.Sprintf("%d MiB", (kilobytes+512)/1024)
}

func (n *notice) readCgroup(path string) {
	if m := podCgroup.FindStringSubmatch(path); m != nil {
		n.pod = strings.ReplaceAll(m[1], "_", "-")
	} else if name := path[strings.LastIndexByte(path, '/')+1:]; strings.HasSuffix(name, ".service") {
		n.unit = name
	}
}

func (n *notice) has(kinds noticeKind) bool { return n.kinds&kinds != 0 }

// tellsOfDeath is false for a clean end, and where systemd knows of a kill and the unit lives on: that was a child's.
func (n *notice) tellsOfDeath() bool {
	if n.has(mainExited | unitFailedForMemory | runEnded) {
		return !n.clean
	}
	return n.has(byKernel) && !n.has(unitLostProcess)
}

// maxNoticeDelay is how long after a death its notice can come. systemd waits 90 s for a unit to stop.
const maxNoticeDelay = 2 * time.Minute

// joins reports whether next is a further line about the same death.
func (n *notice) joins(next *notice) bool {
	inGroup := n.has(kernelKillsGroup) && next.has(kernelKilled) // each of the group's processes has a line
	if !n.by.beside(&next.by) || n.has(next.kinds) && !inGroup {
		return false
	}
	delay, _ := gap(&n.line, &next.line)
	switch {
	case delay.Abs() > maxNoticeDelay:
		return false
	case inGroup:
		return delay < time.Second
	case next.has(kernelKillsGroup):
		return n.has(byKernel)
	case n.pid != 0 && next.pid != 0:
		return n.pid == next.pid
	case n.has(runEnded) || next.has(runEnded): // it stands in another log, so it comes at any time
		return n.program() == next.program()
	default:
		return n.leadsTo(next, delay)
	}
}

// leadsTo judges two notices that no pid ties together, by their order and their unit.
func (n *notice) leadsTo(next *notice, delay time.Duration) bool {
	switch {
	case next.has(byKernel) && !n.forMemory, !next.has(byKernel) && next.kinds < n.kinds:
		return false // only the kernel's lines can come out of turn
	case next.has(mainExited) && delay > 5*time.Second && (next.status != "9/KILL" || n.unit != next.unit):
		return false // what the kernel killed was another process
	case n.unit != "" && next.unit != "":
		return n.unit == next.unit
	default:
		return n.pod == "" && next.pod == "" && (next.forMemory || next.status == "9/KILL")
	}
}

func (n *notice) join(next *notice) {
	n.clean = next.clean && !n.tellsOfDeath() || n.clean && !next.tellsOfDeath()
	n.kinds |= next.kinds
	n.unit, n.pod, n.command = cmp.Or(n.unit, next.unit), cmp.Or(n.pod, next.pod), cmp.Or(n.command, next.command)
	n.pid, n.status, n.memory = cmp.Or(n.pid, next.pid), cmp.Or(n.status, next.status), cmp.Or(n.memory, next.memory)
	n.signal, n.forMemory = n.signal || next.signal, n.forMemory || next.forMemory
}

// program guesses the name under which the victim logs.
func (n *notice) program() string {
	if n.has(runEnded) && n.unit == "" {
		return programOf(cmp.Or(n.by.Name, n.by.Service))
	}
	return cmp.Or(programOf(n.unit), n.command)
}

// names reports whether the notice is about the writer of a line.
func (n *notice) names(s *Source) bool {
	switch {
	case !n.by.beside(s), s.Container != "", s.Name == systemd:
		return false
	case n.pid != 0 && n.pid == s.PID:
		return true
	case n.unit != "" && s.Unit != "":
		return n.unit == s.Unit
	case n.unit == "" && n.pid != 0 && s.PID != 0:
		return false
	default:
		return n.program() != "" && (plainName(n.program()) == plainName(s.Name) || plainName(n.program()) == plainName(programOf(s.Service)))
	}
}

// overtook reports whether a line behind systemd's notice may be its victim's. journald reads the two from
// different sockets in turn. A line of the next run comes later, because systemd by default waits 100 ms.
func (n *notice) overtook(line *Line) bool {
	const moment = 50 * time.Millisecond
	if !n.has(mainExited) || line.Number < n.line.Number {
		return false
	}
	at := line.Stamp()
	after, known := at.Sub(n.line.Stamp())
	return known && at.Precise() && after.Abs() < moment
}

// overtookAll reports whether a log is that of a run so short that all its lines came behind its notice.
func (n *notice) overtookAll(l *log) bool {
	return l.source.isOneRun() && n.names(&l.source) && n.overtook(&l.first)
}

// managerText matches systemd's and the kernel's lines where no writer is named.
var managerText = regexp.MustCompile(`^(?:(?:Start(?:ed|ing)|Stopp(?:ed|ing)) )?\S+\.service\b|^\[ *\d+\.\d+\] |gocrash: run ended: `)

func isManagers(line *logline.Line) bool {
	return line.Source.Name == systemd || line.Source.Name == kernel || managerText.MatchString(line.Text)
}

func (n *notice) sentence() string {
	number, name, _ := strings.Cut(n.status, "/")
	process := "the main process of " + cmp.Or(n.unit, "the service")
	switch {
	case n.has(byKernel):
		return fmt.Sprintf("The kernel killed process %d (%s) for lack of memory.", n.pid, n.command)
	case n.forMemory:
		return fmt.Sprintf("systemd says that a process of %s was killed for lack of memory.", cmp.Or(n.unit, "the service"))
	case n.signal:
		return fmt.Sprintf("systemd says that signal %s ended %s. It left no crash dump, and may be no Go program.", cmp.Or(name, number), process)
	case n.status == "":
		return "systemd says that the service failed. It left no crash dump, and may be no Go program."
	default:
		return fmt.Sprintf("systemd says that %s exited with status %s. It left no crash dump, and may be no Go program.", process, number)
	}
}
