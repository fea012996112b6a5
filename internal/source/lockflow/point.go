package lockflow

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/otel-gocrash/gocrash/internal/crash/hang"
	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/parser"
)

// A point is where in its function a frame stands.
type point struct {
	*function
	line   int
	call   *ast.CallExpr // the one that is under way, if it is known
	states []state
}

// pointOf finds a frame in the source. Its function is nil if that is not there.
func (p *Program) pointOf(frames []parser.Frame, i int) point {
	origin, line := symbol.OriginOf(frames[i]), frames[i].Line
	var callee symbol.Origin
	calleeLine := 0
	for _, f := range slices.Backward(frames[:i]) {
		callee, calleeLine = symbol.OriginOf(f), f.Line
		if !callee.Generated {
			break
		}
	}

	var best point
	for _, f := range p.inFile[p.locate(frames[i])] {
		if line < p.lineOf(f.node.Pos()) || line > p.lineOf(f.node.End()) || f.isLiteral() && !origin.Closure {
			continue
		}
		// A line that starts or ends a literal also belongs to the function around it.
		at := f.pointAt(line, callee, calleeLine)
		if best.function == nil || !best.isLiteral() || !best.calls(callee) || at.calls(callee) {
			best = at
		}
	}
	return best
}

func (at point) calls(callee symbol.Origin) bool {
	return at.call != nil && calledName(at.call.Fun) == callee.Declared
}

func (f *function) pointAt(line int, callee symbol.Origin, calleeLine int) point {
	var direct, deferred []*ast.CallExpr
	later := map[*ast.CallExpr]bool{}
	returns := line == f.lineOf(f.body.Rbrace)
	inspect(f.body, func(n ast.Node) {
		switch n := n.(type) {
		case *ast.DeferStmt:
			deferred, later[n.Call] = append(deferred, n.Call), true
		case *ast.GoStmt:
			later[n.Call] = true
		case *ast.ReturnStmt:
			returns = returns || f.lineOf(n.Pos()) == line
		case *ast.CallExpr:
			if typed := f.info.Types[n.Fun]; !later[n] && f.lineOf(n.Lparen) == line && !typed.IsType() && !typed.IsBuiltin() {
				direct = append(direct, n)
			}
		}
	})
	isCallee := func(call *ast.CallExpr) bool {
		if lit, ok := call.Fun.(*ast.FuncLit); ok {
			return callee.Closure && f.lineOf(lit.Pos()) <= calleeLine && calleeLine <= f.lineOf(lit.End())
		}
		return calledName(call.Fun) == callee.Declared
	}

	at := point{function: f, line: line}
	f.flowOf()
	named, namedLater := slices.IndexFunc(direct, isCallee), slices.IndexFunc(deferred, isCallee)
	switch {
	case named >= 0:
		// Of equal calls on one line, any may be under way.
		for _, call := range slices.DeleteFunc(direct, func(call *ast.CallExpr) bool { return !isCallee(call) }) {
			at.call, at.states = call, append(at.states, f.before[call]...)
		}
	case returns && namedLater >= 0:
		at.call = deferred[namedLater]
		at.states = f.runDeferred(f.statesAt(line), at.call.Pos())
	case len(direct) > 0 && callee.Package != "" && callee.Package != "runtime":
		// The line does not name its callee, so that is behind a function value if it calls one.
		isValue := func(call *ast.CallExpr) bool { return typeutil.StaticCallee(f.info, call) == nil }
		at.call = direct[max(slices.IndexFunc(direct, isValue), 0)]
		at.states = f.before[at.call]
	default:
		at.states = f.statesAt(line)
	}
	return at
}

// statesAt returns the states at the last statement that starts on a line or before it. A select
// is no node of the graph, so its states are those of its first case, or else of what precedes it.
func (f *function) statesAt(line int) []state {
	if selection := startingAt[*ast.SelectStmt](f, line); selection != nil {
		for _, clause := range selection.Body.List {
			if comm := clause.(*ast.CommClause).Comm; comm != nil {
				return f.before[comm]
			}
		}
	}
	if loop := startingAt[*ast.RangeStmt](f, line); loop != nil {
		return f.before[loop]
	}
	var last ast.Node
	for node := range f.after {
		if f.lineOf(node.Pos()) <= line && (last == nil || node.Pos() > last.Pos()) {
			last = node
		}
	}
	if last != nil && f.lineOf(last.End()) >= line {
		return f.before[last]
	}
	return f.after[last]
}

// startingAt returns the last statement of one type that starts on a line of f, or nil.
func startingAt[S ast.Stmt](f *function, line int) (found S) {
	inspect(f.body, func(n ast.Node) {
		if statement, ok := n.(S); ok && f.lineOf(n.Pos()) == line {
			found = statement
		}
	})
	return found
}

// waker says what, other than a goroutine, can end a wait for a channel at this point.
func (at point) waker() hang.Waker {
	waker := hang.OnlyGoroutines
	selection := startingAt[*ast.SelectStmt](at.function, at.line)
	inspect(at.body, func(n ast.Node) {
		switch n := n.(type) {
		case *ast.UnaryExpr:
			if n.Op == token.ARROW && (at.lineOf(n.Pos()) == at.line || isCaseOf(selection, n)) {
				waker = max(waker, at.wakerOf(n.X))
			}
		case *ast.RangeStmt:
			if at.lineOf(n.Pos()) == at.line {
				waker = max(waker, at.wakerOf(n.X))
			}
		}
	})
	return waker
}

func isCaseOf(selection *ast.SelectStmt, n ast.Node) bool {
	return selection != nil && slices.ContainsFunc(selection.Body.List, func(clause ast.Stmt) bool {
		return clause.Pos() <= n.Pos() && n.Pos() < clause.(*ast.CommClause).Colon
	})
}

func (s scope) wakerOf(channel ast.Expr) hang.Waker {
	if call, ok := channel.(*ast.CallExpr); ok && calledName(call.Fun) == "Done" { // a context may have a deadline
		return hang.Timer
	}
	if t := s.info.TypeOf(channel); t != nil {
		if ch, ok := t.Underlying().(*types.Chan); ok {
			return wakers[ch.Elem().String()]
		}
	}
	return hang.OnlyGoroutines
}

var wakers = map[string]hang.Waker{"time.Time": hang.Timer, "os.Signal": hang.Signal}
