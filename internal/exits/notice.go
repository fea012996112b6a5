package exits

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A noticeKind is one of the lines that the kernel and systemd print about a death, in their usual order.
type noticeKind uint8

const (
	kernelChose noticeKind = 1 << iota // oom-kill:constraint=…
	kernelKilled
	unitLostProcess
	mainExited
	unitFailedForMemory

	byKernel  = kernelChose | kernelKilled
	forMemory = byKernel | unitLostProcess | unitFailedForMemory
)

// A notice is what one or several such lines say.
type notice struct {
	kinds   noticeKind
	unit    string
	pod     string // its uid
	command string // the kernel's name for the program
	pid     int
	status  string // "1/FAILURE", "9/KILL"
	signal  bool   // the status is a signal's
	clock   time.Time
}

const (
	systemd = "systemd"
	kernel  = "kernel"

	unitName    = `^(?P<unit>[\w:.@\\-]+\.service): `
	kernelClock = `^(?:\[[^\]]+\] )?`
)

var noticeForms = []struct {
	kind   noticeKind
	writer string
	text   *regexp.Regexp
}{
	{kernelChose, kernel, regexp.MustCompile(kernelClock + `oom-kill:constraint=.*,task_memcg=(?P<cgroup>[^,]*),task=(?P<command>.*),pid=(?P<pid>\d+)`)},
	{kernelKilled, kernel, regexp.MustCompile(kernelClock + `(?:Memory cgroup o|O)ut of memory[^:]*: Killed process (?P<pid>\d+) \((?P<command>.*?)\)`)},
	{kernelKilled, kernel, regexp.MustCompile(kernelClock + `Killed process (?P<pid>\d+) \((?P<command>.*?)\).* total-vm:`)}, // before Linux 5.1
	{unitLostProcess, systemd, regexp.MustCompile(unitName + `A process of this unit has been killed by the OOM killer`)},
	{mainExited, systemd, regexp.MustCompile(unitName + `[Mm]ain process exited, code=(?P<code>exited|killed|dumped), status=(?P<status>\d+(?:/[\w/]+)?)`)},
	{unitFailedForMemory, systemd, regexp.MustCompile(unitName + `Failed with result 'oom-kill'`)},
}

var (
	podCgroup = regexp.MustCompile(`pod([0-9a-f]{8}(?:[-_][0-9a-f]{4}){3}[-_][0-9a-f]{12})`)
	// cleanSignals are those that systemd takes for a daemon's orderly end.
	cleanSignals = []string{"1/HUP", "2/INT", "13/PIPE", "15/TERM"}
)

// readNotice reads a line of systemd's or the kernel's, and not another program's that quotes one.
// dmesg and journalctl -o cat name no writer.
func readNotice(e entry) (notice, bool) {
	for _, form := range noticeForms {
		m := form.text.FindStringSubmatch(e.text)
		if m == nil || e.program != "" && e.program != form.writer {
			continue
		}
		part := func(name string) string {
			if i := form.text.SubexpIndex(name); i > 0 {
				return strings.Clone(m[i])
			}
			return ""
		}
		n := notice{kinds: form.kind, unit: part("unit"), command: part("command"), status: part("status"), clock: e.clock}
		n.pid, _ = strconv.Atoi(part("pid"))
		n.signal = part("code") == "killed" || part("code") == "dumped"
		n.readCgroup(part("cgroup"))
		clean := strings.HasPrefix(n.status, "0") || n.signal && slices.Contains(cleanSignals, n.status)
		// A user's manager is told of each kill among the units below it.
		return n, !clean && !strings.HasPrefix(n.unit, "user@")
	}
	return notice{}, false
}

func (n *notice) readCgroup(path string) {
	if m := podCgroup.FindStringSubmatch(path); m != nil {
		n.pod = strings.ReplaceAll(m[1], "_", "-")
	} else if name := path[strings.LastIndexByte(path, '/')+1:]; strings.HasSuffix(name, ".service") {
		n.unit = name
	}
}

// joins reports whether next is a further line about the same death.
func (n *notice) joins(next notice) bool {
	const maxGap = 2 * time.Minute // systemd waits 90 s for a unit to stop
	switch {
	case n.kinds&next.kinds != 0, !within(n.clock, next.clock, maxGap):
		return false
	case n.pid != 0 && next.pid != 0:
		return n.pid == next.pid
	case next.kinds&byKernel != 0 && n.kinds&forMemory == 0, next.kinds&byKernel == 0 && next.kinds < n.kinds:
		return false // only the kernel's lines can come out of turn
	case n.unit != "" && next.unit != "":
		return n.unit == next.unit
	default:
		return n.pod == "" && next.pod == "" && (next.kinds&forMemory != 0 || next.status == "9/KILL")
	}
}

func (n *notice) join(next notice) {
	n.kinds |= next.kinds
	n.unit, n.pod, n.command = cmp.Or(n.unit, next.unit), cmp.Or(n.pod, next.pod), cmp.Or(n.command, next.command)
	n.pid, n.status, n.signal = cmp.Or(n.pid, next.pid), cmp.Or(n.status, next.status), n.signal || next.signal
}

// program guesses the name under which the victim logs: shop for shop@2.service.
func (n *notice) program() string {
	name, _, _ := strings.Cut(strings.TrimSuffix(n.unit, ".service"), "@")
	return cmp.Or(name, n.command)
}

// names reports whether the notice is about the writer of a line.
func (n *notice) names(s Source) bool {
	switch {
	case n.pid != 0 && n.pid == s.PID:
		return true
	case n.unit != "" && s.Unit != "":
		return n.unit == s.Unit
	case n.unit == "" && s.PID != 0:
		return false
	default:
		return s.Container == "" && n.program() != "" && (n.program() == s.Program || n.program() == s.Service)
	}
}
