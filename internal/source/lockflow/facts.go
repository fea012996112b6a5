package lockflow

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/cfg"
)

func resultFact(call *ast.CallExpr) string { return "result " + id(call.Lparen) }

// factOf names the condition that an expression is true or not nil, or returns "".
func (f *function) factOf(e ast.Expr) string {
	switch e := ast.Unparen(e).(type) {
	case *ast.CallExpr:
		if _, ok := f.callees[e]; ok {
			return resultFact(e)
		}
	case *ast.Ident:
		if v, ok := f.info.ObjectOf(e).(*types.Var); ok && !isGlobal(v) && (f.variables[v.Pos()] == nil || !f.variables[v.Pos()].setElsewhere) {
			return id(v.Pos())
		}
	}
	return ""
}

// truthOf says whether an expression is true, or not nil, where that is known.
func (f *function) truthOf(e ast.Expr, s state) (truth, known bool) {
	typed := f.info.Types[e]
	switch {
	case typed.IsNil():
		return false, true
	case typed.Value != nil && typed.Value.Kind() == constant.Bool:
		return constant.BoolVal(typed.Value), true
	}
	truth, known = s.facts[f.factOf(e)]
	return truth, known
}

// assign updates the facts about the variables that a node sets.
func (f *function) assign(node ast.Node, s state) state {
	var last ast.Expr
	for to := range assignments(node) {
		last = to
	}
	for to, from := range assignments(node) {
		fact := f.factOf(to)
		// Of several results only the last is followed: the error, or the ok.
		_, several := f.info.TypeOf(from.expr).(*types.Tuple)
		if truth, known := f.truthOf(from.expr, s); known && fact != "" && (!several || to == last) {
			s = s.knowing(fact, truth)
		} else {
			s = s.forgetting(fact)
		}
	}
	return s
}

// resultOf says whether a return's last result is true, or not nil.
func (f *function) resultOf(ret *ast.ReturnStmt, s state) (truth, known bool) {
	results := f.sig.Results()
	if results.Len() == 0 {
		return false, false
	}
	last := results.At(results.Len() - 1)
	if len(ret.Results) == 0 {
		truth, known = s.facts[id(last.Pos())]
		return truth, known
	}
	truth, known = f.truthOf(ret.Results[len(ret.Results)-1], s)
	if !known && typeName(last.Type()) == "error" { // code that means success writes nil
		return true, true
	}
	return truth, known
}

// alongEdge returns the states that can take one of a block's two branches, with what that tells.
func (f *function) alongEdge(block *cfg.Block, branch int, states []state) []state {
	if len(block.Succs) != 2 || len(block.Nodes) == 0 {
		return states
	}
	then := block.Succs[0]
	condition, ok := block.Nodes[len(block.Nodes)-1].(ast.Expr)
	if !ok || then.Kind != cfg.KindIfThen && then.Kind != cfg.KindForBody {
		return states
	}
	var result []state
	for _, s := range states {
		if s, possible := f.assume(s, condition, branch == 0, f.onlyLocks(then)); possible {
			result = append(result, s)
		}
	}
	return result
}

// onlyLocks knows a block that is there to make locking optional, as in "if c.shared { c.mu.Lock() }".
// Only then is a field taken to keep its value: elsewhere code tests one again because it may have changed.
func (f *function) onlyLocks(block *cfg.Block) bool {
	return len(block.Nodes) > 0 && !slices.ContainsFunc(block.Nodes, func(n ast.Node) bool {
		call := callIn(n)
		if statement, ok := n.(*ast.DeferStmt); ok {
			call = statement.Call
		}
		_, ok := f.callees[call]
		return !ok
	})
}

func (f *function) assume(s state, condition ast.Expr, truth, anyField bool) (_ state, possible bool) {
	switch e := ast.Unparen(condition).(type) {
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			return f.assume(s, e.X, !truth, anyField)
		}
	case *ast.BinaryExpr:
		switch {
		case e.Op == token.LAND && truth, e.Op == token.LOR && !truth:
			s, possible = f.assume(s, e.X, truth, anyField)
			if !possible {
				return s, false
			}
			return f.assume(s, e.Y, truth, anyField)
		case (e.Op == token.NEQ || e.Op == token.EQL) && f.info.Types[e.Y].IsNil():
			return f.assume(s, e.X, truth == (e.Op == token.NEQ), anyField)
		}
	}
	fact := f.factOf(condition)
	if fact == "" && anyField {
		fact = id(f.node.Pos()) + " " + types.ExprString(condition)
	}
	if fact == "" {
		return s, true
	}
	if known, ok := s.facts[fact]; ok {
		return s, known == truth
	}
	return s.knowing(fact, truth), true
}
