package runs

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/logline"
)

// A Source is what the platform says of the writer of a line. Any field may be zero.
type Source struct {
	Tenant uint64 // names hold within it only
	// Its Name is a syslog tag or the like, and Host the machine.
	logline.Source
	Service string // the name that a person gave to the log

	Container string // the same for all runs of a container, if Restarts is known
	Restarts  int
	Pod       string // its uid

	// Release comes before the version that the program logs, and LikelyRelease after it.
	Release, LikelyRelease string
}

// podLog matches the kubelet's NAMESPACE_POD_UID/CONTAINER/RESTARTS.log, also once it is rotated.
var podLog = regexp.MustCompile(`([^/\\_]+_([^/\\_]+)_([^/\\_]+)[/\\][^/\\]+)[/\\](\d+)\.log[^/\\]*$`)

// SourceOf reads the names that Kubernetes, journald, syslog and the file_log receiver give to a record.
// get returns the value of the first key that the record has, and ofResource looks only in its resource.
func SourceOf(get, ofResource func(keys ...string) string) Source {
	s := Source{Source: logline.SourceIn(get)}
	file, pod := get("log.file.path"), get("k8s.pod.name")
	if m := podLog.FindStringSubmatch(file); m != nil {
		s.Container, pod, s.Pod = m[1], cmp.Or(pod, m[2]), m[3]
		s.Restarts, _ = strconv.Atoi(m[4])
	}
	container := path.Join(get("k8s.namespace.name"), pod, get("k8s.pod.uid"), get("k8s.container.name"))
	if restarts, err := strconv.Atoi(get("k8s.container.restart_count")); err == nil && container != "" {
		s.Pod, s.Container, s.Restarts = cmp.Or(get("k8s.pod.uid"), s.Pod), container, restarts
	}

	_, file = path.Split(cmp.Or(get("log.file.name"), file))
	s.Service = cmp.Or(get("service.name"), strings.TrimSuffix(file, ".log"))
	s.Release, s.LikelyRelease = releasesOf(ofResource, pod)
	return s
}

// with returns the source of a line whose prefix names a writer.
func (s Source) with(writer logline.Source) Source {
	if writer != (logline.Source{}) && s.Container == "" {
		writer.Host = cmp.Or(writer.Host, s.Host)
		s.Source, s.Service = writer, ""
	}
	return s
}

// isInJournal reports whether the source's lines share one order with systemd's.
func (s *Source) isInJournal() bool { return s.PID != 0 || s.Unit != "" }

// isOneRun reports whether the source names one life of a process. In a container, every run's pid is 1.
func (s *Source) isOneRun() bool { return s.Container != "" || s.PID > 1 }

// beside reports whether two sources can be on one machine.
func (s *Source) beside(other *Source) bool {
	return s.Tenant == other.Tenant && (s.Host == other.Host || s.Host == "" || other.Host == "")
}

// A name is one by which evidence can point to a log: a pod, a container, a program or a pid.
type name struct {
	tenant uint64
	text   string
}

func (s *Source) names() []name {
	if s.Container != "" {
		return namesIn(s.Tenant, s.Container, s.Pod)
	}
	return namesIn(s.Tenant, pidName(s.PID), plainName(programOf(s.Unit)), plainName(s.Name), plainName(programOf(s.Service)))
}

func namesIn(tenant uint64, texts ...string) (names []name) {
	for _, text := range texts {
		if n := (name{tenant, text}); text != "" && !slices.Contains(names, n) {
			names = append(names, n)
		}
	}
	return names
}

func pidName(pid int) string {
	if pid == 0 {
		return ""
	}
	return strconv.Itoa(pid)
}

// plainName takes off what a program's name has beside its unit's, as in node_exporter and dockerd.
func plainName(program string) string {
	return strings.TrimSuffix(strings.ReplaceAll(program, "_", "-"), "d")
}

// programOf guesses the name under which a unit logs: shop for shop@2.service.
func programOf(unit string) string {
	program, _, _ := strings.Cut(strings.TrimSuffix(unit, ".service"), "@")
	return program
}
