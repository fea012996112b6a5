package lockflow

import (
	"go/types"
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/crash/hang"
	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/parser"
)

// A reader follows one stack from its outermost frame inwards.
type reader struct {
	*Program
	frames []parser.Frame
	points []point
	params []parameter
	held   []hold
}

// A parameter is one of a frame's, with what it means in terms of the frames outside.
type parameter struct {
	frame, index int
	variable     *types.Var
	means        ref
}

// Read implements [hang.Source].
func (p *Program) Read(frames []parser.Frame) hang.Reading {
	r := reader{Program: p, frames: frames, points: make([]point, len(frames))}
	waitsIn := slices.IndexFunc(frames, func(f parser.Frame) bool { return !symbol.IsWaitInternal(f) })
	var wants *ref
	for i := len(frames) - 1; i >= max(waitsIn, 0); i-- {
		if symbol.IsWaitInternal(frames[i]) {
			continue
		}
		r.points[i] = p.pointOf(frames, i)
		if r.points[i].function != nil {
			r.bindParameters(i)
			r.enter(i)
			wants = r.duringCall(i, i == waitsIn)
		}
	}

	var reading hang.Reading
	if waitsIn >= 0 && r.points[waitsIn].function != nil {
		reading.Known, reading.Waker = true, r.points[waitsIn].waker()
		if wants != nil {
			name := r.name(*wants)
			reading.Wants = &name
		}
	}
	for _, h := range r.held {
		held := hang.Hold{LockName: r.name(h.lock), Shared: h.shared, Certain: h.certain, Frame: h.frame}
		if h.at.IsValid() {
			held.TakenAt = r.points[h.frame].frameAt(h.at)
			held.TakenAt.Function = frames[h.frame].Function
		}
		reading.Holds = append(reading.Holds, held)
	}
	return reading
}

// callerOf returns the frame that called frame i, or -1 if that is not in the source.
func (r *reader) callerOf(i int) int {
	for i++; i < len(r.frames) && symbol.OriginOf(r.frames[i]).Generated; {
		i++
	}
	if i == len(r.frames) || r.points[i].call == nil {
		return -1
	}
	return i
}

func (r *reader) bindParameters(i int) {
	f := r.points[i].function
	var arguments []ref
	if caller := r.callerOf(i); caller >= 0 {
		at := r.points[caller]
		if f.sig.Recv() != nil {
			var receiver ref
			if at.calls(symbol.OriginOf(r.frames[i])) {
				receiver = at.receiverOf(at.call.Fun, maxDepth)
			}
			arguments = append(arguments, receiver)
		}
		for _, arg := range at.call.Args {
			arguments = append(arguments, at.refOf(arg))
		}
		for j := range arguments {
			arguments[j] = r.inStack(arguments[j], caller)
		}
	}
	for j, v := range f.params {
		param := parameter{frame: i, index: j, variable: v, means: ref{root: v, frame: i}}
		if len(arguments) == len(f.params) && isReference(v.Type()) && r.isUsable(arguments[j], v) {
			param.means = arguments[j]
		}
		if !r.changes(v) {
			r.params = append(r.params, param)
		}
	}
}

// isUsable reports whether an argument says more than the parameter's own name does.
func (r *reader) isUsable(argument ref, param *types.Var) bool {
	return r.isFixed(argument) || pointsToLock(param.Type()) && (argument.root != nil || len(argument.steps) > 0)
}

// inStack spells a frame's ref in terms of the outermost frame that has its object.
func (r *reader) inStack(local ref, frame int) ref {
	if local.root == nil || isGlobal(local.root) {
		return local
	}
	// A literal shares the variables of the function around it, if that is among its callers.
	for frame < len(r.frames) && (r.points[frame].function == nil || !r.points[frame].contains(local.root.Pos()) || r.isLoopBody(frame, local.root)) {
		frame++
	}
	local.frame = frame
	for _, param := range r.params {
		if param.frame == frame && param.variable.Pos() == local.root.Pos() {
			return local.under(param.means)
		}
	}
	return local
}

// isLoopBody reports whether a frame is the body of a loop over an iterator, and v is declared
// outside it. Such a frame has the variables of the function further out.
func (r *reader) isLoopBody(frame int, v *types.Var) bool {
	at := r.points[frame]
	return strings.Contains(r.frames[frame].Function, "-range") && at.lineOf(v.Pos()) < at.line &&
		slices.ContainsFunc(r.points[frame+1:], func(outer point) bool { return outer.function == at.function })
}

// enter applies what a frame has done to the locks before it came to its line.
func (r *reader) enter(i int) {
	at := r.points[i]
	var taken []hold
	takenOn, releasedOn := map[string]int{}, map[string]int{}
	var released []use
	for _, s := range at.states {
		for _, h := range s.held {
			h.lock, h.frame = r.inStack(h.lock, i), i
			if !r.isKept(h) {
				continue
			}
			takenOn[h.key()]++
			if takenOn[h.key()] == 1 {
				taken = append(taken, h)
			}
		}
		for _, u := range s.released {
			u.lock = r.inStack(u.lock, i)
			releasedOn[u.key()]++
			if releasedOn[u.key()] == 1 {
				released = append(released, u)
			}
		}
	}

	for _, u := range released {
		// Of locks that were taken in a loop, one unlock may leave others.
		if j := r.indexOfHold(r.held, u); j >= 0 && releasedOn[u.key()] == len(at.states) && (r.held[j].certain || r.held[j].is(u)) {
			r.held = without(r.held, j)
		} else if j >= 0 {
			r.held[j].certain = false
		}
	}
	// A function that is sure to release a lock has it, though another goroutine may have taken it.
	for _, u := range at.flowOf().alwaysReleased() {
		u.lock = r.inStack(u.lock, i)
		if releasedOn[u.key()] == 0 && r.indexOfHold(r.held, u) < 0 {
			r.held = append(r.held, hold{use: u, frame: i, certain: true})
		}
	}
	for _, h := range taken {
		h.certain = takenOn[h.key()] >= len(at.states)
		if !slices.ContainsFunc(r.held, func(old hold) bool { return old.is(h.use) && old.at == h.at }) {
			r.held = append(r.held, h)
		}
	}
}

// duringCall applies what the call at a frame's line does while it lasts, and returns the lock that it waits for.
func (r *reader) duringCall(i int, innermost bool) *ref {
	at := r.points[i]
	if at.call == nil {
		return nil
	}
	c := at.calleeOf(at.call, maxDepth)
	if i > 0 && symbol.InOnceFunc(r.frames[i-1]) {
		c = callee{verb: runOnce, use: use{lock: at.refOf(at.call.Fun).then(step{offset: unknownOffset})}}
	}
	lock := r.inStack(c.lock, i)
	waits := innermost && slices.ContainsFunc(r.frames[:i], func(f parser.Frame) bool { return strings.HasSuffix(f.Function, "Lock") })
	switch {
	case c.verb == condWait:
		j := r.indexOfHold(r.held, use{lock, c.shared})
		if j < 0 { // the Cond's lock is not known, but a caller of Wait must hold it
			j = len(r.held) - 1
		}
		if j >= 0 {
			lock, r.held = r.held[j].lock, without(r.held, j)
		}
	case c.verb == runOnce && !waits:
		r.held = append(r.held, hold{use: use{lock: lock}, at: at.call.Lparen, frame: i, certain: true})
	}
	if !waits || c.verb == noVerb {
		return nil
	}
	return &lock
}

// name describes a lock, with the arguments in the stack that lead to it.
func (r *reader) name(lock ref) hang.LockName {
	name := r.nameOf(lock)
	if lock.root == nil {
		return name
	}
	// The Once inside a function value is an element, but the only one.
	_, isFunction := lock.root.Type().Underlying().(*types.Signature)
	if r.isFixed(lock) || isFunction {
		name.Path, name.Global = lock.key(), isGlobal(lock.root)
	}
	for _, param := range r.params {
		n := len(param.means.steps)
		if n > len(lock.steps) || !r.showsPointer(param) || param.means.key() != (ref{lock.root, lock.frame, lock.steps[:n], false}).key() {
			continue
		}
		if anchor, ok := anchorOf(lock.steps[n:]); ok {
			anchor.Frame, anchor.Arg = param.frame, param.index
			name.Anchors = append(name.Anchors, anchor)
		}
	}
	return name
}

// showsPointer reports whether a dump prints a parameter as one address. In a generic method's
// first place it prints a dictionary.
func (r *reader) showsPointer(param parameter) bool {
	function := r.frames[param.frame].Function
	return isPointer(param.variable.Type()) && !isSync(param.variable.Type(), "Cond") && !strings.Contains(function, "-range") &&
		(param.variable.Kind() != types.RecvVar || !strings.Contains(function, "["))
}

func anchorOf(steps []step) (anchor hang.Anchor, ok bool) {
	for _, s := range steps {
		switch {
		case !s.isField():
			return anchor, false
		case !s.isInline() || s.offset == unknownOffset:
			anchor.Via = stepsKey(steps)
		default:
			anchor.Offset += uint64(s.offset)
		}
	}
	return anchor, true
}
