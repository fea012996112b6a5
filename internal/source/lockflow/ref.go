package lockflow

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

// A ref is the way from a variable to an object. A pointer stands for what it points to.
type ref struct {
	root   *types.Var // nil if the way starts at a call, or cannot be followed
	frame  int        // in a stack, the frame that root belongs to
	steps  []step
	shared bool // through RLocker
}

// A step selects a field, an element or a call's result.
type step struct {
	object types.Object // the field or the function; nil for an element
	owner  string       // the name of the field's struct type, if it has one
	index  string       // an element's, as written
	offset int64        // of a field in its struct, or unknownOffset
}

const (
	unknownOffset = -1
	// maxDepth bounds how many assignments are followed from a name to its value.
	maxDepth = 6
)

func (r ref) then(steps ...step) ref {
	r.steps = slices.Concat(r.steps, steps)
	return r
}

// key is equal for refs that are spelled alike.
func (r ref) key() string {
	root := "?"
	if r.root != nil {
		root = id(r.root.Pos()) + "@" + id(token.Pos(r.frame))
	}
	return root + stepsKey(r.steps)
}

func stepsKey(steps []step) string {
	var key strings.Builder
	for _, s := range steps {
		if s.object == nil {
			key.WriteString("[" + s.index + "]")
		} else {
			key.WriteString("." + id(s.object.Pos()))
		}
	}
	return key.String()
}

// under returns r with outer in place of its root.
func (r ref) under(outer ref) ref {
	outer.shared = outer.shared || r.shared
	return outer.then(r.steps...)
}

func (s scope) refOf(e ast.Expr) ref { return s.follow(e, maxDepth) }

func (s scope) follow(e ast.Expr, depth int) ref {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return s.refOfName(e, depth)
	case *ast.StarExpr:
		return s.follow(e.X, depth)
	case *ast.TypeAssertExpr:
		return s.follow(e.X, depth)
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			return s.follow(e.X, depth)
		}
	case *ast.IndexExpr:
		return s.follow(e.X, depth).then(step{index: types.ExprString(e.Index), offset: unknownOffset})
	case *ast.SelectorExpr:
		if selection := s.info.Selections[e]; selection != nil {
			return s.selectFields(s.follow(e.X, depth), selection.Recv(), selection.Index(), depth)
		}
		return s.refOfName(e.Sel, depth)
	case *ast.CallExpr:
		return s.refOfCall(e, depth)
	}
	return ref{}
}

// refOfName sees through a local variable that is only another name for something.
func (s scope) refOfName(name *ast.Ident, depth int) ref {
	v, ok := s.info.ObjectOf(name).(*types.Var)
	if !ok {
		return ref{}
	}
	known := s.variables[v.Pos()]
	if known == nil || depth == 0 || v.Kind() != types.LocalVar || len(known.values) != 1 || known.values[0].result != 0 {
		return ref{root: v}
	}
	if r := known.follow(known.values[0].expr, depth-1); isReference(v.Type()) && s.isFixed(r) {
		return r
	}
	return ref{root: v}
}

// isFixed reports whether a ref means the same object each time that one call evaluates it.
func (p *Program) isFixed(r ref) bool {
	return r.root != nil && (isGlobal(r.root) || !p.changes(r.root)) && !slices.ContainsFunc(r.steps, func(s step) bool { return !s.isField() })
}

func isReference(t types.Type) bool { return isPointer(t) || types.IsInterface(t) || isSync(t, "Cond") }

func (s step) isField() bool {
	_, ok := s.object.(*types.Var)
	return ok
}

// isInline reports whether a step leads to a part of the same piece of memory.
func (s step) isInline() bool { return s.isField() && !isReference(s.object.Type()) }

func (s scope) refOfCall(call *ast.CallExpr, depth int) ref {
	if s.info.Types[call.Fun].IsType() && len(call.Args) == 1 {
		return s.follow(call.Args[0], depth)
	}
	callee, ok := typeutil.Callee(s.info, call).(*types.Func)
	switch {
	case !ok:
		return ref{}
	case inSync(callee) && callee.Name() == "NewCond" && len(call.Args) == 1:
		return s.follow(call.Args[0], depth)
	case inSync(callee) && callee.Name() == "RLocker":
		r := s.receiverOf(call.Fun, depth)
		r.shared = true
		return r
	default:
		return ref{steps: []step{{object: callee, offset: unknownOffset}}}
	}
}

// receiverOf returns what a method is called on, with the embedded fields that the code leaves out.
func (s scope) receiverOf(method ast.Expr, depth int) ref {
	e, ok := ast.Unparen(method).(*ast.SelectorExpr)
	if !ok || s.info.Selections[e] == nil {
		return ref{}
	}
	selection := s.info.Selections[e]
	return s.selectFields(s.follow(e.X, depth), selection.Recv(), selection.Index()[:len(selection.Index())-1], depth)
}

func (s scope) selectFields(r ref, t types.Type, indexes []int, depth int) ref {
	for _, i := range indexes {
		fields, ok := pointee(t).Underlying().(*types.Struct)
		if !ok || i >= fields.NumFields() {
			return ref{}
		}
		field := fields.Field(i)
		if sibling, ok := s.siblingOf(field, depth); ok {
			r = sibling.under(r)
		} else if !isSync(t, "Cond") { // a Cond stands for its L
			r = r.then(step{object: field, owner: typeName(t), offset: s.offsetOf(fields, i)})
		}
		t = field.Type()
	}
	return r
}

// siblingOf knows a field that is only ever set to a lock of its own struct, as in
// s.cond = sync.NewCond(&s.mu). It returns the way from that struct to the lock.
func (s scope) siblingOf(field *types.Var, depth int) (ref, bool) {
	targets := s.targets[field.Pos()]
	if depth == 0 || len(targets) != 1 || targets[0].pointer == nil {
		return ref{}, false
	}
	t := targets[0]
	pointer, lock := t.follow(t.pointer, 0), t.follow(t.lock, 0)
	if pointer.root == nil || pointer.root != lock.root || len(pointer.steps) != 1 || len(lock.steps) == 0 {
		return ref{}, false
	}
	return lock, true
}

func (s scope) offsetOf(t *types.Struct, i int) int64 {
	fields := slices.Collect(t.Fields())[:i+1]
	if slices.ContainsFunc(fields, func(f *types.Var) bool { return !hasSize(f.Type()) }) {
		return unknownOffset
	}
	return s.sizes.Offsetsof(fields)[i]
}

// hasSize reports whether the size of t is the same for all type arguments.
func hasSize(t types.Type) bool {
	if _, ok := types.Unalias(t).(*types.TypeParam); ok {
		return false
	}
	switch t := t.Underlying().(type) {
	case *types.Array:
		return hasSize(t.Elem())
	case *types.Struct:
		return !slices.ContainsFunc(slices.Collect(t.Fields()), func(f *types.Var) bool { return !hasSize(f.Type()) })
	default:
		return true
	}
}
