package diagnose

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/otel-gocrash/gocrash/parser"
)

// A request is the way in which a goroutine asks for a lock.
type request uint8

const (
	noRequest request = iota
	toLock            // a Mutex
	toRunOnce         // a Once that another goroutine is running
	toRead            // an RWMutex, behind a writer that holds it or waits for it
	toQueue           // an RWMutex, behind another writer
	toWrite           // an RWMutex, behind its readers
)

// A post is a group, with what its stack says about locks.
type post struct {
	*parser.Group
	request request
	caller  int      // the frame that asked for the lock
	types   []string // for each frame, the type whose method it is, or ""
	reading Reading
}

// An actor is a goroutine, or those members of a group of which the dump keeps no details.
type actor struct {
	*post
	parser.Goroutine
	count int
	args  []string
	words [][]word // args, once they are parsed
	wants *lock    // nil unless it is blocked on one
}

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

func (lg *lockGraph) addGroup(g *parser.Group) {
	p := &post{Group: g, types: make([]string, len(g.Frames)), reading: lg.read(g)}
	p.request, p.caller = requestOf(g)
	for i, f := range g.Frames {
		p.types[i] = receiverType(f)
	}
	for _, d := range g.Details {
		lg.actors = append(lg.actors, &actor{post: p, Goroutine: d.Goroutine, count: 1, args: d.Args})
	}
	// The others differ only in what they wait for.
	rest := map[uint64]*actor{}
	add := func(member parser.Goroutine, n int) {
		if p.request == noRequest {
			member.Awaits = 0
		}
		if rest[member.Awaits] == nil {
			rest[member.Awaits] = &actor{post: p, Goroutine: member}
			lg.actors = append(lg.actors, rest[member.Awaits])
		}
		a := rest[member.Awaits]
		a.count, a.Wait = a.count+n, max(a.Wait, member.Wait)
	}
	last := parser.Goroutine{Wait: g.MaxWait}
	for i, member := range g.Goroutines {
		last = member
		if i >= len(g.Details) {
			add(member, 1)
		}
	}
	if unlisted := g.Count - len(g.Goroutines); unlisted > 0 {
		if len(g.Goroutines) > 0 && last.Awaits != g.Goroutines[0].Awaits {
			last.Awaits = 0
		}
		add(last, unlisted)
	}
}

// requestOf says which lock call a group is in, and returns the index of the frame that made it.
// A goroutine that is runnable there has just been woken.
func requestOf(g *parser.Group) (r request, caller int) {
	for ; caller < len(g.Frames); caller++ {
		f := g.Frames[caller]
		name := strings.TrimPrefix(f.Function, "internal/")
		switch {
		case name == "sync.(*Mutex).Lock", name == "sync.(*Mutex).lockSlow":
			r = toLock
		case name == "sync.(*RWMutex).RLock":
			r = toRead
		case name == "sync.(*RWMutex).Lock" && r == toLock:
			r = toQueue
		case name == "sync.(*RWMutex).Lock":
			r = toWrite
		case isOnce(f) && r != noRequest:
			r = toRunOnce
		case !isLockInternal(f):
			return cmp.Or(r, requestByState(g)), caller
		}
	}
	return cmp.Or(r, requestByState(g)), max(caller-1, 0)
}

// requestByState serves a stack whose lock call is lost.
func requestByState(g *parser.Group) request {
	switch {
	case g.State == "sync.RWMutex.RLock":
		return toRead
	case waitOf(g) == onMutex:
		return toLock
	default:
		return noRequest
	}
}

func isOnce(f parser.Frame) bool {
	return f.Function == "sync.(*Once).doSlow" || f.Function == "sync.(*Once).Do"
}

// isLockInternal reports whether f is the runtime, package sync, or a program's own wrapper of a mutex.
func isLockInternal(f parser.Frame) bool {
	pkg, name := splitFunction(f.Function)
	return pkg == "runtime" || pkg == "sync" || pkg == "internal/sync" || isWrapper(f) || strings.HasSuffix(f.File, "sync/oncefunc.go") ||
		strings.HasSuffix(name, "utex).Lock") || strings.HasSuffix(name, "utex).RLock")
}

// receiverType returns "a/b.T" for a method of *T, and for a closure inside one.
func receiverType(f parser.Frame) string {
	pkg, name := splitFunction(f.Function)
	i := strings.LastIndex(name, "(*")
	if i < 0 || isWrapper(f) {
		return ""
	}
	receiver, _, _ := strings.Cut(name[i+len("(*"):], ")")
	return pkg + "." + strings.TrimSuffix(receiver, "[...]")
}

func (p *post) asksIn() parser.Frame {
	if len(p.Frames) == 0 {
		return parser.Frame{}
	}
	return p.Frames[p.caller]
}

// ownerType is the type whose method asks for the lock, or "".
func (p *post) ownerType() string {
	if len(p.types) == 0 {
		return ""
	}
	return p.types[p.caller]
}

func (p *post) lockKind() string {
	if wants := p.reading.Wants; wants != nil && len(wants.Classes) > 0 {
		return wants.Classes[0]
	}
	return cmp.Or(p.ownerType(), p.asksIn().Function, path.Base(p.asksIn().File))
}

// arguments returns those of a frame, if the dump keeps them.
func (a *actor) arguments(frame int) []word {
	if frame >= len(a.args) {
		return nil
	}
	if a.words == nil {
		a.words = make([][]word, len(a.args))
	}
	if a.words[frame] == nil {
		a.words[frame] = splitArguments(a.args[frame])
	}
	return a.words[frame]
}

// receiver returns the first argument of a method. A closure has none, and a generic method prints
// its dictionary there.
func (a *actor) receiver(frame int) word {
	words := a.arguments(frame)
	if len(words) == 0 || a.types[frame] == "" || !words[0].isPointer() {
		return word{}
	}
	if _, name := splitFunction(a.Frames[frame].Function); isClosure(name) || strings.Contains(name, "[") {
		return word{}
	}
	return words[0]
}

// lockAddress is where the lock that a waits for lies, by the dump or else by the source.
func (a *actor) lockAddress() uint64 {
	if a.Awaits != 0 || a.reading.Wants == nil {
		return a.Awaits
	}
	if at := a.addressOf(*a.reading.Wants); at.sure {
		return at.value
	}
	return 0
}

// lockObject is the receiver of the method in which a asks for a lock, or 0.
func (a *actor) lockObject() uint64 {
	if r := a.receiver(a.caller); r.sure {
		return r.value
	}
	return 0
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
		for i, owner := range a.types {
			if r := a.receiver(i); r.isPointer() {
				pointers[owner] = append(pointers[owner], r.value)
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

// commonestWaiter returns a waiter from the group that has the most, and how many that is.
func (l *lock) commonestWaiter() (*actor, int) {
	counts := map[*post]int{}
	commonest := l.waiters[0]
	for _, a := range l.waiters {
		counts[a.post] += a.count
		if counts[a.post] > counts[commonest.post] {
			commonest = a
		}
	}
	return commonest, counts[commonest.post]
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
