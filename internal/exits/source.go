package exits

import (
	"regexp"
	"strconv"

	"github.com/otel-gocrash/gocrash/internal/lastlines"
)

// A Source says who wrote a line. All but Process may be zero.
type Source struct {
	Process lastlines.Key
	Host    uint64 // names hold within it only: a tenant's hash
	Machine string

	Container string // the same for all runs of a container, if Restarts is known
	Restarts  int
	Pod       string // its uid

	Unit    string // systemd's
	Program string // a syslog tag
	PID     int
	Service string // the name that a person gave to the log
}

// beside reports whether two sources can be on one machine.
func (s Source) beside(other Source) bool {
	return s.Host == other.Host && (s.Machine == other.Machine || s.Machine == "" || other.Machine == "")
}

// hasPIDOf reports whether two sources are one run by their pid. In a container, every run's is 1.
func (s Source) hasPIDOf(other Source) bool {
	return s.PID > 1 && s.PID == other.PID && s.Process == other.Process
}

// podLog matches the kubelet's NAMESPACE_POD_UID/CONTAINER/RESTARTS.log, also once it is rotated.
var podLog = regexp.MustCompile(`([^/\\_]+_[^/\\_]+_([^/\\_]+)[/\\][^/\\]+)[/\\](\d+)\.log[^/\\]*$`)

// SourceOfFile names a container's run by the path of its log. Any other file has no name.
func SourceOfFile(path string) Source {
	m := podLog.FindStringSubmatch(path)
	if m == nil {
		return Source{}
	}
	restarts, _ := strconv.Atoi(m[3])
	return Source{Container: m[1], Pod: m[2], Restarts: restarts}
}
