package hang

import (
	"cmp"
	"slices"

	"github.com/otel-gocrash/gocrash/parser"
)

// gatherLocks gives each waiter its lock: first those whose lock has an address, so that the
// others can join them.
func (gr *graph) gatherLocks() {
	byAddress := map[uint64]*target{}
	var unaddressed []*actor
	for _, a := range gr.actors {
		if a.request == noRequest {
			continue
		}
		address := a.lockAddress()
		if address == 0 {
			unaddressed = append(unaddressed, a)
			continue
		}
		if byAddress[address] == nil {
			byAddress[address] = gr.addLock(a.lockClass(), address)
		}
		byAddress[address].join(a)
	}
	if slices.ContainsFunc(gr.locks, func(l *target) bool { return l.object == 0 }) {
		gr.findObjects()
	}

	slices.SortStableFunc(unaddressed, func(a, b *actor) int { return cmp.Compare(b.lockObject(), a.lockObject()) })
	for _, a := range unaddressed {
		l := gr.likeliestLock(a)
		if l == nil {
			l = gr.addLock(a.lockClass(), 0)
		}
		l.join(a)
	}
	gr.locks = slices.DeleteFunc(gr.locks, func(l *target) bool { return l.count == 0 })
	gr.targets = slices.Clone(gr.locks)
	gr.markEarly()
}

// markEarly finds the waiters at the first of a function's locks, which hold nothing there yet.
func (gr *graph) markEarly() {
	first, last := map[string]int{}, map[string]int{}
	for _, a := range gr.actors {
		if f := a.asksIn(); a.lock() != nil {
			first[f.Function], last[f.Function] = min(cmp.Or(first[f.Function], f.Line), f.Line), max(last[f.Function], f.Line)
		}
	}
	for _, a := range gr.actors {
		f := a.asksIn()
		a.early = f.Line == first[f.Function] && f.Line < last[f.Function]
	}
}

func (gr *graph) addLock(class string, address uint64) *target {
	l := &target{meaning: onMutex.meaning(), class: class, address: address}
	gr.locks, gr.ofKind[class] = append(gr.locks, l), append(gr.ofKind[class], l)
	return l
}

func (l *target) join(a *actor) {
	l.object = cmp.Or(l.object, a.lockObject())
	if !a.isBlocked() {
		l.moving = true
		return
	}
	l.add(a)
	if a.request == toWrite && l.writer == nil {
		l.writer = a
	}
}

// maxInstances is how many locks of one kind are searched for a waiter's.
const maxInstances = 2048

// likeliestLock returns the known lock that a waiter without an address belongs to, or nil.
func (gr *graph) likeliestLock(a *actor) *target {
	object := a.lockObject()
	var possible []*target
	kind := gr.ofKind[a.lockClass()]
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
	if i := slices.IndexFunc(possible, func(l *target) bool { return l.address == 0 && l.object == 0 }); i >= 0 {
		return possible[i]
	}
	return nil
}

// maxOffset is how far into its object a lock is looked for.
const maxOffset = 1024

func (l *target) mayLieIn(object uint64) bool {
	return l.address == 0 || l.address-object < maxOffset
}

// findObjects gives an object to the locks whose waiters show no sure receiver: the nearest pointer
// below the lock that is a receiver of its type, or that a function which asks for it was given.
func (gr *graph) findObjects() {
	pointers := map[string][]uint64{}
	add := func(owner string, w word) {
		if w.isPointer() {
			pointers[owner] = append(pointers[owner], w.value)
		}
	}
	for _, a := range gr.actors {
		for i := range a.traits {
			add(a.traits[i].owner, a.receiver(i))
		}
		if a.lock() != nil {
			for _, w := range wordsOf(a.arguments(a.caller)) {
				add(a.ownerType(), w)
			}
		}
	}
	for _, known := range pointers {
		slices.Sort(known)
	}
	// A pointer may be that of a neighbour, so the least offset that one line of code shows holds for all.
	offsets := map[parser.Frame]uint64{}
	for _, l := range gr.locks {
		for _, a := range l.waiters {
			known := pointers[a.ownerType()]
			if i, _ := slices.BinarySearch(known, l.address+1); i > 0 && l.mayLieIn(known[i-1]) {
				if least, ok := offsets[a.asksIn()]; !ok || l.address-known[i-1] < least {
					offsets[a.asksIn()] = l.address - known[i-1]
				}
			}
		}
	}
	for _, l := range gr.locks {
		for _, a := range l.waiters {
			if offset, ok := offsets[a.asksIn()]; ok && l.object == 0 {
				l.object = l.address - offset
			}
		}
	}
}
