package lockflow

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"golang.org/x/tools/go/types/typeutil"
)

// A verb is what a method of package sync, or of an interface like them, does to its lock.
type verb uint8

const (
	noVerb verb = iota
	acquire
	tryAcquire
	release
	runOnce  // holds it for the length of the call
	condWait // lets it go for the length of the call
)

var (
	verbs       = map[string]verb{"Lock": acquire, "RLock": acquire, "TryLock": tryAcquire, "TryRLock": tryAcquire, "Unlock": release, "RUnlock": release}
	readMethods = []string{"RLock", "TryRLock", "RUnlock"}
)

// A callee is what a call does: an operation on a lock, a function with a body, or something unknown.
type callee struct {
	verb verb
	use

	function *function
	bound    bindings
}

// bindings are the arguments of a call, by the position of the parameter.
type bindings map[token.Pos]ref

func (b bindings) apply(r ref) ref {
	if r.root != nil {
		if argument, ok := b[r.root.Pos()]; ok {
			return r.under(argument)
		}
	}
	return r
}

func (s scope) calleeOf(call *ast.CallExpr, depth int) callee {
	c := s.valueOf(value{expr: call.Fun}, depth)
	if c.function == nil {
		return c
	}
	bound := bindings{}
	maps.Copy(bound, c.bound)
	params := c.function.sig.Params()
	for i, arg := range call.Args[:min(len(call.Args), params.Len())] {
		bound[params.At(i).Pos()] = s.refOf(arg)
	}
	c.bound = bound
	return c
}

// valueOf works out which function a value is: a literal, a method, a variable that was set to
// one, or what a call returns, such as the unlock that a helper hands back.
func (s scope) valueOf(v value, depth int) callee {
	if depth == 0 {
		return callee{}
	}
	switch e := ast.Unparen(v.expr).(type) {
	case *ast.FuncLit:
		return callee{function: s.declared[e.Pos()]}
	case *ast.CallExpr:
		if (s.info.Types[e.Fun].IsType() || isOnceFunc(typeutil.Callee(s.info, e))) && len(e.Args) == 1 {
			return s.valueOf(value{expr: e.Args[0]}, depth-1)
		}
		return s.calleeOf(e, depth-1).returned(v.result, depth-1)
	case *ast.IndexExpr: // a type argument
		return s.valueOf(value{expr: e.X}, depth)
	case *ast.IndexListExpr:
		return s.valueOf(value{expr: e.X}, depth)
	case *ast.SelectorExpr:
		if f, ok := s.info.Uses[e.Sel].(*types.Func); ok {
			return s.methodOrFunction(e, f)
		}
	case *ast.Ident:
		object := s.info.Uses[e]
		if object == nil {
			break
		}
		if known := s.variables[object.Pos()]; known != nil {
			return known.valueOf(known.values[0], depth-1)
		}
		return callee{function: s.declared[object.Pos()]}
	}
	return callee{}
}

func isOnceFunc(f types.Object) bool { return f != nil && inSync(f) && f.Name() == "OnceFunc" }

func (s scope) methodOrFunction(e *ast.SelectorExpr, f *types.Func) callee {
	c := callee{function: s.declared[f.Pos()]}
	receiver := f.Signature().Recv()
	selection := s.info.Selections[e]
	switch {
	case receiver == nil || selection == nil:
		return c
	case selection.Kind() != types.MethodVal:
		return callee{}
	case verbs[f.Name()] == noVerb && c.function == nil:
		c.function = s.onlyImplementation(f)
	}
	switch t := receiver.Type(); {
	case c.function != nil:
		c.bound = bindings{c.function.params[0].Pos(): s.receiverOf(e, maxDepth)}
		return c
	case isSync(t, "Once") && f.Name() == "Do":
		return callee{verb: runOnce, use: use{lock: s.mutexOfOnce(s.receiverOf(e, maxDepth), t)}}
	case isSync(t, "Cond") && f.Name() == "Wait":
		c.verb = condWait
	case inSync(f), types.IsInterface(t) && f.Signature().Params().Len() == 0:
		c.verb = verbs[f.Name()]
	}
	if c.verb != noVerb {
		c.lock = s.receiverOf(e, maxDepth)
		_, isReadSide := s.classesOf(c.lock, maxDepth)
		c.shared = isReadSide || slices.Contains(readMethods, f.Name())
	}
	return c
}

// maxNamesakes keeps the search for an implementation away from names such as Close and String.
const maxNamesakes = 32

// onlyImplementation returns the method that an interface's stands for, if only one type outside the
// standard library has it.
func (p *Program) onlyImplementation(method *types.Func) *function {
	methods, ok := method.Signature().Recv().Type().Underlying().(*types.Interface)
	namesakes := p.methods[method.Name()]
	if !ok || len(namesakes) > maxNamesakes {
		return nil
	}
	var only *function
	for _, f := range namesakes {
		if types.Implements(f.sig.Recv().Type(), methods) {
			if only != nil {
				return nil
			}
			only = f
		}
	}
	return only
}

// mutexOfOnce leads on to the mutex inside a Once, whose address a waiter shows.
func (s scope) mutexOfOnce(once ref, t types.Type) ref {
	if fields, ok := pointee(t).Underlying().(*types.Struct); ok {
		for i := range fields.NumFields() {
			if isSync(fields.Field(i).Type(), "Mutex") {
				return s.selectFields(once, t, []int{i}, 0)
			}
		}
	}
	return once
}

// returned finds the function that a call of c returns as one of its results.
func (c callee) returned(result, depth int) callee {
	if c.function == nil {
		return callee{}
	}
	var found callee
	inspect(c.function.body, func(n ast.Node) {
		ret, ok := n.(*ast.ReturnStmt)
		if !ok || found.verb != noVerb || found.function != nil && len(found.function.body.List) > 0 {
			return
		}
		results := c.function.sig.Results()
		switch {
		case result < len(ret.Results):
			found = c.function.valueOf(value{expr: ret.Results[result]}, depth)
		case len(ret.Results) == 1:
			found = c.function.valueOf(value{ret.Results[0], result}, depth)
		case result < results.Len() && c.function.variables[results.At(result).Pos()] != nil:
			found = c.function.valueOf(c.function.variables[results.At(result).Pos()].values[0], depth)
		}
	})
	found.lock = c.bound.apply(found.lock)
	bound := bindings{}
	maps.Copy(bound, c.bound)
	for param, argument := range found.bound {
		bound[param] = c.bound.apply(argument)
	}
	found.bound = bound
	return found
}

// changesLocks reports whether a call can return with other locks held than it was made with.
func (c callee) changesLocks() bool {
	if c.function != nil {
		return !c.function.flowOf().balanced()
	}
	return c.verb == acquire || c.verb == tryAcquire || c.verb == release
}

// calledName returns the name by which a call refers to its function, or "".
func calledName(fun ast.Expr) string {
	switch e := ast.Unparen(fun).(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	case *ast.IndexExpr:
		return calledName(e.X)
	case *ast.IndexListExpr:
		return calledName(e.X)
	default:
		return ""
	}
}
