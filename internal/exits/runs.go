package exits

import (
	"cmp"
	"container/list"
	"slices"
	"strconv"
	"time"

	"github.com/otel-gocrash/gocrash/internal/lastlines"
)

// A run is a process that has a name by which evidence can point to it.
type run[T any] struct {
	Source
	origin T
	began  time.Time
	place  *list.Element

	ended     bool      // a restart or a notice has said so
	explained bool      // its death has a record already
	podKill   time.Time // when the kernel last killed something in its pod
}

// killedForMemory allows for the kubelet's longest wait before a restart, which is 5 minutes.
func (r *run[T]) killedForMemory(restart time.Time) bool {
	return !r.podKill.IsZero() && restart.Sub(r.podKill) < 6*time.Minute
}

type nameKind uint8

const (
	byContainer nameKind = iota
	byPod
	byUnit
	byProgram
	byPID
)

type name struct {
	host uint64
	kind nameKind
	text string
	// A gateway hears one unit from many machines.
	machine string
}

func (s Source) name(kind nameKind, text string) name {
	if kind == byContainer || kind == byPod {
		return name{host: s.Host, kind: kind, text: text}
	}
	return name{s.Host, kind, text, s.Machine}
}

func (s Source) names() []name {
	names := []name{s.name(byContainer, s.Container), s.name(byPod, s.Pod)}
	if s.Container == "" {
		names = append(names, s.name(byUnit, s.Unit), s.name(byProgram, cmp.Or(s.Program, s.Service)))
	}
	if s.PID != 0 {
		names = append(names, s.name(byPID, strconv.Itoa(s.PID)))
	}
	return slices.DeleteFunc(names, func(n name) bool { return n.text == "" })
}

const (
	// maxRuns is above the limit on processes with last lines, which the caller forgets first.
	// It bounds those that printed nothing but a dump.
	maxRuns = 12_000
	// maxRunsOfAName covers the runs whose lines can still be on their way.
	maxRunsOfAName = 16
)

// runs finds runs by their process and by their names.
type runs[T any] struct {
	byProcess map[lastlines.Key]*run[T]
	byName    map[name][]*run[T] // oldest first
	order     list.List          // of *run[T], oldest first
}

func (rs *runs[T]) add(r *run[T]) {
	if rs.order.Len() == maxRuns {
		rs.remove(rs.order.Front().Value.(*run[T]))
	}
	rs.byProcess[r.Process], r.place = r, rs.order.PushBack(r)
	for _, n := range r.names() {
		named := rs.byName[n]
		rs.byName[n] = append(slices.Delete(named, 0, max(len(named)+1-maxRunsOfAName, 0)), r)
	}
}

func (rs *runs[T]) remove(r *run[T]) {
	delete(rs.byProcess, r.Process)
	rs.order.Remove(r.place)
	for _, n := range r.names() {
		if rs.byName[n] = slices.DeleteFunc(rs.byName[n], func(other *run[T]) bool { return other == r }); len(rs.byName[n]) == 0 {
			delete(rs.byName, n)
		}
	}
}

// ofContainer returns the known runs of a source's container.
func (rs *runs[T]) ofContainer(s Source) []*run[T] {
	return rs.byName[s.name(byContainer, s.Container)]
}

// victim returns the latest run that a notice names, or nil.
func (rs *runs[T]) victim(n *notice, writer Source) *run[T] {
	for _, key := range [...]name{
		writer.name(byPID, strconv.Itoa(n.pid)), writer.name(byUnit, n.unit), writer.name(byProgram, n.program()),
		{host: writer.Host, kind: byProgram, text: n.program()}, // a file knows no machine
	} {
		for _, r := range slices.Backward(rs.byName[key]) {
			if r.Process != writer.Process && r.Program != systemd && n.names(r.Source) {
				return r
			}
		}
	}
	return nil
}
