package lockflow

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"
)

// A use is a lock and the side from which it is taken or released.
type use struct {
	lock   ref
	shared bool
}

func (u use) key() string {
	if u.shared {
		return u.lock.key() + "r"
	}
	return u.lock.key()
}

func (u use) is(other use) bool { return u.key() == other.key() }

// A hold is a lock that a function has taken.
type hold struct {
	use
	at  token.Pos   // the call that took it
	via []*function // the functions that returned with it held, innermost first

	// Only a hold in a stack has these.
	frame   int
	certain bool // on every path to the frame's line
}

// A state is how one path through a function leaves the locks. Its slices and map are shared with
// other states, and never changed.
type state struct {
	held     []hold
	released []use // locks of its caller
	deferred []*ast.CallExpr
	// facts are the conditions that are true, or not nil, on this path. They keep "if x { Lock }"
	// together with "if x { Unlock }", and a helper's error with whether it took the lock.
	facts map[string]bool
}

// key is equal for states that differ only in their facts.
func (s state) key() string {
	var key strings.Builder
	for _, h := range s.held {
		key.WriteString("+" + h.key() + ":" + id(h.at))
	}
	for _, u := range s.released {
		key.WriteString("-" + u.key())
	}
	for _, call := range s.deferred {
		key.WriteString("d" + id(call.Pos()))
	}
	return key.String()
}

func (s state) knowing(fact string, truth bool) state {
	facts := map[string]bool{}
	maps.Copy(facts, s.facts)
	facts[fact] = truth
	s.facts = facts
	return s
}

func (s state) forgetting(fact string) state {
	if _, ok := s.facts[fact]; ok {
		s.facts = maps.Clone(s.facts)
		delete(s.facts, fact)
	}
	return s
}

// maxHeld bounds the locks of a state, which a loop over helpers could otherwise grow for ever.
const maxHeld = 8

func (s state) acquiring(h hold) state {
	// Taking back the caller's lock leaves things as they were.
	if i := slices.IndexFunc(s.released, h.is); i >= 0 {
		s.released = without(s.released, i)
		return s
	}
	// A helper's local variable can be another lock in each call.
	varies := h.lock.root == nil || h.lock.root.Kind() == types.LocalVar && len(h.via) > 0
	if i := slices.IndexFunc(s.held, func(old hold) bool { return old.is(h.use) && (old.at == h.at || !varies) }); i >= 0 {
		s.held = without(s.held, i)
	}
	if len(s.held) < maxHeld {
		s.held = append(slices.Clip(s.held), h)
	}
	return s
}

func (p *Program) releasing(s state, u use) state {
	if i := p.indexOfHold(s.held, u); i >= 0 {
		for _, helper := range s.held[i].via {
			p.helpers[helper] = true
		}
		s.held = without(s.held, i)
	} else if len(s.released) < maxHeld && !slices.ContainsFunc(s.released, u.is) {
		s.released = append(slices.Clip(s.released), u)
	}
	return s
}

// indexOfHold finds the hold that an unlock ends: the last that is spelled alike, or else the oldest
// of its kind, as when locks are passed hand over hand.
func (p *Program) indexOfHold(held []hold, u use) int {
	for i, h := range slices.Backward(held) {
		if h.is(u) {
			return i
		}
	}
	return slices.IndexFunc(held, func(h hold) bool { return h.shared == u.shared && p.mayBeSame(h.lock, u.lock) })
}

func without[T any](list []T, i int) []T { return slices.Concat(list[:i], list[i+1:]) }

// A stateSet has one state for each way that the locks can be, with the facts that all its paths share.
type stateSet struct {
	states []state
	keys   []string
}

// maxStates bounds the ways that are told apart at one point.
const maxStates = 64

// add reports whether the set changed.
func (set *stateSet) add(s state) bool {
	key := s.key()
	i := slices.Index(set.keys, key)
	if i < 0 {
		if len(set.states) == maxStates {
			return false
		}
		set.states, set.keys = append(set.states, s), append(set.keys, key)
		return true
	}
	changed := false
	for fact, truth := range set.states[i].facts {
		if other, ok := s.facts[fact]; !ok || other != truth {
			set.states[i], changed = set.states[i].forgetting(fact), true
		}
	}
	return changed
}
