package lockflow

import (
	"go/types"
	"slices"

	"github.com/otel-gocrash/gocrash/internal/crash/hang"
)

// nameOf describes a lock, apart from what only a stack can tell.
func (p *Program) nameOf(r ref) hang.LockName {
	classes, _ := p.classesOf(r, maxDepth)
	return hang.LockName{Text: textOf(p.source(r, maxDepth)), Classes: classes}
}

// source follows a local variable or a call to where its lock is kept, which makes a better name.
func (p *Program) source(r ref, depth int) ref {
	var from types.Object
	switch {
	case r.root != nil && len(r.steps) == 0 && r.root.Kind() == types.LocalVar:
		from = r.root
	case r.root == nil && len(r.steps) == 1 && r.steps[0].object != nil:
		from = r.steps[0].object
	default:
		return r
	}
	for _, t := range p.targets[from.Pos()] {
		if kept := t.refOf(t.lock); depth > 0 && (kept.root != nil || len(kept.steps) > 0) {
			return p.source(kept, depth-1)
		}
	}
	return r
}

// mayBeSame reports whether two refs that are spelled differently can be one lock.
func (p *Program) mayBeSame(a, b ref) bool {
	x, y := p.nameOf(a), p.nameOf(b)
	return len(x.Classes) > 0 && len(y.Classes) > 0 && x.MayBe(y)
}

// maxClasses is how many locks a pointer may be set to before it is taken to be any lock.
const maxClasses = 16

// classesOf returns the declarations that a lock may be. A lock that lies in a struct is known by
// the fields that lead to it from the nearest pointer, so that a wrapper type is not one lock.
// shared is whether it is the RLocker of an RWMutex.
func (p *Program) classesOf(r ref, depth int) (classes []string, shared bool) {
	steps := r.steps
	for len(steps) > 0 && steps[len(steps)-1].object == nil { // an element is known by its container
		steps = steps[:len(steps)-1]
	}
	var last types.Object
	switch {
	case len(steps) > 0:
		last = steps[len(steps)-1].object
	case r.root != nil:
		last = r.root
	default:
		return nil, r.shared
	}

	shared = r.shared
	if targets := p.targets[last.Pos()]; depth > 0 && len(targets) <= maxClasses {
		for _, t := range targets {
			more, readSide := p.classesOf(t.refOf(t.lock), depth/2)
			classes, shared = append(classes, more...), shared || readSide && len(targets) == 1
		}
	}
	if v, ok := last.(*types.Var); ok && v.Kind() == types.ParamVar && pointsToLock(v.Type()) && len(classes) == 0 {
		return nil, shared
	}

	return slices.Compact(append(classes, enclosing(r.root, steps)+"/"+id(last.Pos())+"/")), shared
}

// enclosing returns the part of a class that leads to its last step, within one piece of memory.
func enclosing(root *types.Var, steps []step) string {
	if len(steps) == 0 || !steps[len(steps)-1].isInline() {
		return ""
	}
	class := ""
	for _, s := range slices.Backward(steps[:len(steps)-1]) {
		if !s.isInline() {
			return class
		}
		class = "/" + id(s.object.Pos()) + class
	}
	if root != nil && !isReference(root.Type()) {
		class = "/" + id(root.Pos()) + class
	}
	return class
}

// textOf names a lock for a person: by its field and the type that has it, or by its variable.
func textOf(r ref) string {
	text := ""
	for _, s := range slices.Backward(r.steps) {
		field, isField := s.object.(*types.Var)
		switch {
		case s.object == nil:
			text = "[…]" + text
			continue
		case !isField:
			return s.object.Name() + "()" + text
		case inSync(field), text == "" && isWrapped(field, s.owner): // they say nothing about which lock it is
			continue
		}
		text = "." + field.Name() + text
		if s.owner != "" {
			return s.owner + text
		}
	}
	if r.root == nil {
		return "a lock"
	}
	return r.root.Name() + text
}

// isWrapped reports whether a field is the mutex inside a type that is itself a mutex.
func isWrapped(field *types.Var, owner string) bool {
	return owner == "" && field.Embedded() || owner == "Mutex" || owner == "RWMutex"
}
