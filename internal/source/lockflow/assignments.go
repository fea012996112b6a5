package lockflow

import (
	"go/ast"
	"go/token"
	"go/types"
	"iter"
	"strconv"

	"golang.org/x/tools/go/types/typeutil"
)

// A variable is what is known of a variable's values, whatever the path.
type variable struct {
	scope
	values []value
	// changes is set if its name does not always mean one thing during a call of its function.
	changes bool
	// setElsewhere is set if a literal assigns to it, which can happen at any time.
	setElsewhere bool
}

// A value is an expression, or one of its results.
type value struct {
	expr   ast.Expr
	result int
}

// A target is a lock that a pointer, a Locker or a Cond is set to.
type target struct {
	scope
	pointer ast.Expr // nil in a composite literal, an argument or a result
	lock    ast.Expr
}

// index notes the literals and the assignments in a part of f.
func (f *function) index(root ast.Node) {
	var loopEnd token.Pos // of the outermost loop so far
	inspect(root, func(n ast.Node) {
		switch n := n.(type) {
		case *ast.FuncLit:
			f.addLiteral(n)
		case *ast.ForStmt:
			loopEnd = max(loopEnd, n.End())
		case *ast.RangeStmt:
			loopEnd = max(loopEnd, n.End())
			f.noteAssignment(n.Key, value{}, true)
			f.noteAssignment(n.Value, value{}, true)
			f.noteTarget(f.declarationOf(n.Value), nil, &ast.IndexExpr{X: n.X}, f.info.TypeOf(n.Value))
		case *ast.AssignStmt, *ast.ValueSpec:
			for to, from := range assignments(n) {
				f.noteAssignment(to, from, n.Pos() < loopEnd)
				f.noteTarget(f.declarationOf(to), to, from.expr, f.info.TypeOf(to))
			}
		case *ast.KeyValueExpr:
			if field, ok := f.objectOf(n.Key).(*types.Var); ok && field.IsField() {
				f.noteTarget(field, nil, n.Value, field.Type())
			}
		case *ast.CallExpr:
			f.noteArguments(n)
		case *ast.ReturnStmt:
			if decl, ok := f.node.(*ast.FuncDecl); ok && len(n.Results) > 0 && f.sig.Results().Len() > 0 {
				f.noteTarget(f.info.Defs[decl.Name], nil, n.Results[0], f.sig.Results().At(0).Type())
			}
		}
	})
}

// assignments yields what a statement or a declaration assigns to, with its value.
func assignments(n ast.Node) iter.Seq2[ast.Expr, value] {
	var left, right []ast.Expr
	switch n := n.(type) {
	case *ast.AssignStmt:
		left, right = n.Lhs, n.Rhs
	case *ast.ValueSpec:
		for _, name := range n.Names {
			left = append(left, name)
		}
		right = n.Values
	}
	return func(yield func(ast.Expr, value) bool) {
		for i := 0; i < len(left) && len(right) > 0; i++ {
			from := value{right[0], i}
			if len(left) == len(right) {
				from = value{right[i], 0}
			}
			if !yield(left[i], from) {
				return
			}
		}
	}
}

func (s scope) objectOf(e ast.Expr) types.Object {
	if id, ok := e.(*ast.Ident); ok {
		return s.info.ObjectOf(id)
	}
	return nil
}

func (f *function) noteAssignment(to ast.Expr, from value, inLoop bool) {
	object, ok := f.objectOf(to).(*types.Var)
	if !ok {
		return
	}
	v := f.variables[object.Pos()]
	if v == nil {
		v = &variable{scope: f.scope}
		f.variables[object.Pos()] = v
	}
	isParameter := object.Kind() == types.ParamVar || object.Kind() == types.RecvVar
	v.changes = v.changes || inLoop || isParameter || len(v.values) > 0
	v.setElsewhere = v.setElsewhere || !f.contains(object.Pos())
	v.values = append(v.values, from)
}

func (p *Program) changes(v *types.Var) bool {
	known := p.variables[v.Pos()]
	return known != nil && known.changes
}

// declarationOf returns the variable or field in which an expression ends. An element stands for
// its container, and a Cond's L for the Cond.
func (s scope) declarationOf(e ast.Expr) types.Object {
	switch e := e.(type) {
	case *ast.SelectorExpr:
		if isSync(s.info.TypeOf(e.X), "Cond") {
			return s.declarationOf(e.X)
		}
		return s.info.ObjectOf(e.Sel)
	case *ast.IndexExpr:
		return s.declarationOf(e.X)
	default:
		return s.objectOf(e)
	}
}

func (s scope) noteTarget(declared types.Object, pointer, lock ast.Expr, t types.Type) {
	if declared != nil && t != nil && pointsToLock(t) {
		s.targets[declared.Pos()] = append(s.targets[declared.Pos()], target{s, pointer, lock})
	}
}

func (s scope) noteArguments(call *ast.CallExpr) {
	callee := typeutil.StaticCallee(s.info, call)
	if callee == nil {
		return
	}
	params := callee.Signature().Params()
	for i, arg := range call.Args[:min(len(call.Args), params.Len())] {
		s.noteTarget(params.At(i), nil, arg, params.At(i).Type())
	}
}

// pointsToLock reports whether a value of type t stands for a lock that lies elsewhere.
func pointsToLock(t types.Type) bool {
	if types.IsInterface(t) {
		unlock, _, _ := types.LookupFieldOrMethod(t, false, nil, "Unlock")
		return unlock != nil
	}
	return isSync(t, "Cond") || isPointer(t) && (isSync(t, "Mutex") || isSync(t, "RWMutex") || isSync(t, "Once"))
}

func isPointer(t types.Type) bool {
	_, ok := t.Underlying().(*types.Pointer)
	return ok
}

// pointee returns what t points to, or t.
func pointee(t types.Type) types.Type {
	if p, ok := t.Underlying().(*types.Pointer); ok {
		return p.Elem()
	}
	return t
}

func typeName(t types.Type) string {
	if named, ok := types.Unalias(pointee(t)).(*types.Named); ok {
		return named.Obj().Name()
	}
	return ""
}

// isSync reports whether t is a type of package sync, or a pointer to it.
func isSync(t types.Type, name string) bool {
	if t == nil {
		return false
	}
	named, ok := types.Unalias(pointee(t)).(*types.Named)
	return ok && named.Obj().Name() == name && inSync(named.Obj())
}

func inSync(object types.Object) bool {
	return object.Pkg() != nil && object.Pkg().Path() == "sync"
}

func isGlobal(v *types.Var) bool { return v.Kind() == types.PackageVar }

func id(pos token.Pos) string { return strconv.Itoa(int(pos)) }
