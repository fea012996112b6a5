package hang

import (
	"cmp"
	"slices"
	"time"

	"github.com/otel-gocrash/gocrash/parser"
)

// A lock is a mutex that goroutines wait for. Where the dump does not tell several apart, it stands for them all.
type lock struct {
	kind    string // its declaration, or else the type or function that asks for it
	address uint64 // 0 if unknown
	object  uint64 // what it is a part of; 0 if unknown
	waiters []*actor
	count   int
	maxWait time.Duration
	writer  *actor // one that waits for readers to leave, which shows that readers hold it
	moving  bool   // a waiter has been woken to take it
}

// A lockGraph is who waits for which lock, and who holds it.
type lockGraph struct {
	*examination
	actors  []*actor
	locks   []*lock
	ofKind  map[string][]*lock
	holders map[*lock]verdict
	budget  int                    // how many locks may have their holder sought
	victims map[*parser.Group]bool // they wait for a lock that has a finding
	passing string                 // tells of a blocked holder that may go on in a moment, and so is no finding
}

// readLocks gathers the waiters by their lock. It costs little for a dump that has none.
func (e *examination) readLocks() *lockGraph {
	graph := &lockGraph{examination: e}
	groups := e.dump.Groups
	if !hasLockWaiter(e.dump) {
		return graph
	}
	graph.ofKind, graph.holders, graph.victims = map[string][]*lock{}, map[*lock]verdict{}, map[*parser.Group]bool{}
	for i := range groups {
		if !servesRuntime(&groups[i]) {
			graph.addGroup(&groups[i])
		}
	}
	graph.gatherWaiters()
	graph.markEarly()
	return graph
}

func hasLockWaiter(d *parser.Dump) bool {
	for i := range d.Groups {
		if waitOf(&d.Groups[i]) == onMutex {
			return true
		}
	}
	return false
}

// gatherWaiters gives each waiter its lock: first those whose lock has an address, so that the
// others can join them.
func (lg *lockGraph) gatherWaiters() {
	byAddress := map[uint64]*lock{}
	var unaddressed []*actor
	for _, a := range lg.actors {
		if a.request == noRequest {
			continue
		}
		address := a.lockAddress()
		if address == 0 {
			unaddressed = append(unaddressed, a)
			continue
		}
		if byAddress[address] == nil {
			byAddress[address] = lg.addLock(a.lockKind(), address)
		}
		byAddress[address].join(a)
	}
	lg.findObjects()

	slices.SortStableFunc(unaddressed, func(a, b *actor) int { return cmp.Compare(b.lockObject(), a.lockObject()) })
	for _, a := range unaddressed {
		l := lg.likeliestLock(a)
		if l == nil {
			l = lg.addLock(a.lockKind(), 0)
		}
		l.join(a)
	}
	lg.locks = slices.DeleteFunc(lg.locks, func(l *lock) bool { return l.count == 0 })
}

// markEarly finds the waiters at the first of a function's locks, which hold nothing there yet.
func (lg *lockGraph) markEarly() {
	first, last := map[string]int{}, map[string]int{}
	for _, a := range lg.actors {
		if f := a.asksIn(); a.wants != nil {
			first[f.Function], last[f.Function] = min(cmp.Or(first[f.Function], f.Line), f.Line), max(last[f.Function], f.Line)
		}
	}
	for _, a := range lg.actors {
		f := a.asksIn()
		a.early = f.Line == first[f.Function] && f.Line < last[f.Function]
	}
}

func (lg *lockGraph) addLock(kind string, address uint64) *lock {
	l := &lock{kind: kind, address: address}
	lg.locks, lg.ofKind[kind] = append(lg.locks, l), append(lg.ofKind[kind], l)
	return l
}

func (l *lock) join(a *actor) {
	l.object = cmp.Or(l.object, a.lockObject())
	if !isBlocked(a.Group) {
		l.moving = true
		return
	}
	a.wants = l
	l.waiters, l.count, l.maxWait = append(l.waiters, a), l.count+a.count, max(l.maxWait, a.Wait)
	if a.request == toWrite && l.writer == nil {
		l.writer = a
	}
}

// maxInstances is how many locks of one kind are searched for a waiter's.
const maxInstances = 2048

// likeliestLock returns the known lock that a waiter without an address belongs to, or nil.
func (lg *lockGraph) likeliestLock(a *actor) *lock {
	object := a.lockObject()
	var possible []*lock
	kind := lg.ofKind[a.lockKind()]
	for _, l := range kind[:min(len(kind), maxInstances)] {
		// A Mutex is not an RWMutex, but old releases and profiles give neither an address.
		if l.address != 0 && len(l.waiters) > 0 && (l.waiters[0].request >= toRead) != (a.request >= toRead) {
			continue
		}
		if object != 0 && l.object == object {
			return l
		}
		if object == 0 || l.object == 0 && l.mayLieIn(object) {
			possible = append(possible, l)
		}
	}
	if len(possible) == 1 {
		return possible[0]
	}
	if i := slices.IndexFunc(possible, func(l *lock) bool { return l.address == 0 && l.object == 0 }); i >= 0 {
		return possible[i]
	}
	return nil
}

// maxOffset is how far into its object a lock is looked for.
const maxOffset = 1024

func (l *lock) mayLieIn(object uint64) bool {
	return l.address == 0 || l.address-object < maxOffset
}

// findObjects gives an object to the locks whose waiters show no sure receiver: the nearest pointer
// below the lock that is a receiver of its type, or that a function which asks for it was given.
func (lg *lockGraph) findObjects() {
	pointers := map[string][]uint64{}
	for _, a := range lg.actors {
		for i, t := range a.traits {
			if r := a.receiver(i); r.isPointer() {
				pointers[t.owner] = append(pointers[t.owner], r.value)
			}
		}
		if a.wants != nil {
			for _, w := range a.arguments(a.caller) {
				pointers[a.ownerType()] = append(pointers[a.ownerType()], w.value)
			}
		}
	}
	for _, known := range pointers {
		slices.Sort(known)
	}
	// A pointer may be that of a neighbour, so the least offset that one line of code shows holds for all.
	offsets := map[parser.Frame]uint64{}
	for _, l := range lg.locks {
		for _, a := range l.waiters {
			known := pointers[a.ownerType()]
			if i, _ := slices.BinarySearch(known, l.address+1); i > 0 && l.mayLieIn(known[i-1]) {
				if least, ok := offsets[a.asksIn()]; !ok || l.address-known[i-1] < least {
					offsets[a.asksIn()] = l.address - known[i-1]
				}
			}
		}
	}
	for _, l := range lg.locks {
		for _, a := range l.waiters {
			if offset, ok := offsets[a.asksIn()]; ok && l.object == 0 {
				l.object = l.address - offset
			}
		}
	}
}

// commonestWaiter returns a waiter from the place that has the most, and how many that is.
func (l *lock) commonestWaiter() (*actor, int) {
	counts := map[parser.Frame]int{}
	commonest := l.waiters[0]
	for _, a := range l.waiters {
		counts[a.place] += a.count
		if counts[a.place] > counts[commonest.place] {
			commonest = a
		}
	}
	return commonest, counts[commonest.place]
}

// groupsOf returns the groups of some actors, each once.
func groupsOf(actors []*actor) []*parser.Group {
	groups := make([]*parser.Group, len(actors))
	for i, a := range actors {
		groups[i] = a.Group
	}
	return distinct(groups)
}

func distinct(groups []*parser.Group) []*parser.Group {
	seen := map[*parser.Group]bool{}
	return slices.DeleteFunc(groups, func(g *parser.Group) bool {
		repeated := seen[g]
		seen[g] = true
		return repeated
	})
}
