package lockflow

import (
	"go/ast"
	"go/token"
	"slices"

	"golang.org/x/tools/go/cfg"
)

// A flow is what a function does with locks. It is zero for one that touches none.
type flow struct {
	callees map[*ast.CallExpr]callee // the calls that change what is held
	// The states in which each statement, condition and call is reached, and each statement is left.
	before, after map[ast.Node][]state
	exits         []exit
}

// An exit is a state in which a function returns, after its deferred calls.
type exit struct {
	state
	at token.Pos
	// result is whether its last result is true, or not nil, if hasResult.
	result, hasResult bool
}

func (fl *flow) balanced() bool {
	return !slices.ContainsFunc(fl.exits, func(e exit) bool { return len(e.held)+len(e.released) > 0 })
}

// flowOf works out a function's flow once. The exits come last, so a recursive call finds none and changes no lock.
func (f *function) flowOf() *flow {
	if f.flow == nil {
		f.flow = &flow{}
		f.analyse()
	}
	return f.flow
}

func (f *function) analyse() {
	callees := map[*ast.CallExpr]callee{}
	inspect(f.body, func(n ast.Node) {
		if call, ok := n.(*ast.CallExpr); ok {
			if c := f.calleeOf(call, maxDepth); c.changesLocks() {
				callees[call] = c
			}
		}
	})
	if len(callees) == 0 {
		return
	}

	f.flow = &flow{callees: callees, before: map[ast.Node][]state{}, after: map[ast.Node][]state{}}
	blocks := cfg.New(f.body, mayReturn).Blocks
	entering := make([]stateSet, len(blocks))
	entering[0].add(state{})
	for queue := blocks[:1:1]; len(queue) > 0; queue = queue[1:] {
		block := queue[0]
		leaving := f.throughBlock(block, entering[block.Index].states)
		successors := block.Succs
		if f.unlocksAll(block) {
			leaving, successors = f.throughBlock(block.Succs[0], leaving), block.Succs[1:]
		}
		for i, next := range successors {
			changed := false
			for _, s := range f.alongEdge(block, i, leaving) {
				changed = entering[next.Index].add(s) || changed
			}
			if changed && !slices.Contains(queue[1:], next) {
				queue = append(queue, next)
			}
		}
	}
	for _, block := range blocks {
		if block.Kind == cfg.KindRangeLoop { // where a loop over a channel waits, before each round
			f.before[block.Stmt] = entering[block.Index].states
		}
		if ret := block.Return(); ret != nil {
			f.addExits(ret)
		}
	}
}

// unlocksAll knows the head of a loop that only unlocks, as in "for _, s := range shards { s.Unlock() }".
// One hold stands for all that an earlier loop took, so it is run exactly once.
func (f *function) unlocksAll(head *cfg.Block) bool {
	if head.Kind != cfg.KindRangeLoop || len(head.Succs[0].Nodes) != 1 || !slices.Equal(head.Succs[0].Succs, []*cfg.Block{head}) {
		return false
	}
	return f.callees[callIn(head.Succs[0].Nodes[0])].verb == release
}

// callIn returns the call of a statement that is only that, or nil.
func callIn(node ast.Node) (call *ast.CallExpr) {
	if statement, ok := node.(*ast.ExprStmt); ok {
		call, _ = statement.X.(*ast.CallExpr)
	}
	return call
}

// neverReturn names the functions after which a goroutine does not go on, in any package.
var neverReturn = []string{"panic", "Exit", "Goexit", "Fatal", "Fatalf", "Fatalln", "FailNow", "Panic", "Panicf", "Panicln"}

func mayReturn(call *ast.CallExpr) bool { return !slices.Contains(neverReturn, calledName(call.Fun)) }

func (f *function) throughBlock(block *cfg.Block, states []state) []state {
	states = slices.Clone(states)
	for _, node := range block.Nodes {
		f.before[node] = states
		states = f.throughNode(node, states)
		f.after[node] = states
	}
	return states
}

func (f *function) throughNode(node ast.Node, states []state) []state {
	var later *ast.CallExpr // only its arguments are evaluated now
	switch n := node.(type) {
	case *ast.DeferStmt:
		later = n.Call
	case *ast.GoStmt:
		later = n.Call
	}
	var calls []*ast.CallExpr
	inspect(node, func(n ast.Node) {
		if call, ok := n.(*ast.CallExpr); ok && call != later {
			calls = append(calls, call)
		}
	})
	slices.SortFunc(calls, func(a, b *ast.CallExpr) int { return int(a.Rparen - b.Rparen) })
	for _, call := range calls {
		f.before[call] = states
		states = f.throughCall(call, states)
	}

	_, isDefer := node.(*ast.DeferStmt)
	_, matters := f.callees[later]
	result := make([]state, len(states))
	for i, s := range states {
		if isDefer && matters && !slices.Contains(s.deferred, later) {
			s.deferred = append(slices.Clip(s.deferred), later)
		}
		result[i] = f.assign(node, s)
	}
	return result
}

func (f *function) throughCall(call *ast.CallExpr, states []state) []state {
	c, ok := f.callees[call]
	if !ok {
		return states
	}
	var result stateSet
	taken := hold{use: c.use, at: call.Lparen}
	for _, s := range states {
		s = s.forgetting(resultFact(call))
		switch c.verb {
		case acquire:
			result.add(s.acquiring(taken))
		case tryAcquire:
			result.add(s.acquiring(taken).knowing(resultFact(call), true))
			result.add(s.knowing(resultFact(call), false))
		case release:
			result.add(f.releasing(s, c.use))
		default:
			for _, e := range c.function.exits {
				if !contradicts(s, e.state) {
					result.add(f.afterExit(s, call, c, e))
				}
			}
		}
	}
	return result.states
}

// contradicts reports whether a literal's path needs a variable that it shares to be otherwise than it is.
func contradicts(caller, callee state) bool {
	for fact, truth := range callee.facts {
		if other, ok := caller.facts[fact]; ok && other != truth {
			return true
		}
	}
	return false
}

// afterExit applies to its caller what a function has done on one path.
func (f *function) afterExit(s state, call *ast.CallExpr, c callee, e exit) state {
	bind := func(u use) use {
		lock := c.bound.apply(u.lock)
		return use{lock, u.shared || lock.shared}
	}
	for _, u := range e.released {
		s = f.releasing(s, bind(u))
	}
	for _, h := range e.held {
		s = s.acquiring(hold{use: bind(h.use), at: call.Lparen, via: append(slices.Clip(h.via), c.function)})
	}
	if e.hasResult {
		s = s.knowing(resultFact(call), e.result)
	}
	return s
}

func (f *function) addExits(ret *ast.ReturnStmt) {
	for _, s := range f.after[ret] {
		result, hasResult := f.resultOf(ret, s)
		for _, s := range f.runDeferred([]state{s}, token.NoPos) {
			f.exits = append(f.exits, exit{state: s, at: ret.Return, result: result, hasResult: hasResult})
		}
	}
}

// runDeferred runs the deferred calls that stand after a position, the last first.
func (f *function) runDeferred(states []state, after token.Pos) []state {
	var result []state
	for _, s := range states {
		running := []state{s}
		for _, call := range slices.Backward(s.deferred) {
			if call.Pos() > after {
				running = f.throughCall(call, running)
			}
		}
		result = append(result, running...)
	}
	return result
}
