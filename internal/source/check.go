package source

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

// A site is a frame, with what the dump says that its line does.
type site struct {
	parser.Frame
	deed   deed
	callee string           // for callsLock, the method's name
	fault  schema.CauseKind // that the runtime found at this line, or ""
}

type deed uint8

const (
	anything deed = iota
	calls
	callsLock
	usesChannel
	starts // a goroutine
)

// sitesOf returns the distinct sites of a dump outside the standard library.
func sitesOf(r *crash.Report) []site {
	var sites []site
	seen := map[site]bool{}
	add := func(s site) {
		if origin := symbol.OriginOf(s.Frame); !seen[s] && !origin.Standard && !origin.Generated && !s.C && s.Line > 0 {
			seen[s], sites = true, append(sites, s)
		}
	}
	for _, a := range r.Dump.Accesses {
		for _, f := range a.Frames {
			add(site{Frame: f})
		}
	}
	// The runtime checks most operations in line, so the function that failed stands right below its panic.
	if i := slices.IndexFunc(r.Frames, isOutsideRuntime); i >= 0 && r.ErrorType != "" {
		add(site{Frame: r.Frames[i], fault: r.Cause})
	}
	for _, g := range append([]parser.Group{r.Dump.First}, r.Dump.Groups...) {
		for i := range g.Frames {
			add(siteAt(g, i))
		}
		add(site{Frame: g.Creator, deed: starts})
	}
	return sites
}

func isOutsideRuntime(f parser.Frame) bool { return symbol.OriginOf(f).Package != "runtime" }

func siteAt(g parser.Group, i int) site {
	s := site{Frame: g.Frames[i]}
	waitsOnChannel := strings.HasPrefix(g.State, "chan ") || strings.HasPrefix(g.State, "select")
	callee := symbol.OriginOf(g.Frames[max(i-1, 0)])
	switch {
	case g.Elided:
	case waitsOnChannel && !slices.ContainsFunc(g.Frames[:i], isOutsideRuntime):
		s.deed = usesChannel
	case i == 0:
	case callee.Package == "sync" && (callee.Declared == "Lock" || callee.Declared == "RLock"):
		s.deed, s.callee = callsLock, callee.Declared
	// The runtime and the compiler's own functions can be entered from any line.
	case !callee.Standard && !callee.Generated, callee.Package == "sync", callee.Package == "time":
		s.deed = calls
	}
	return s
}

// lineFacts are what one line of a file has.
type lineFacts struct {
	function  string // the declared function that it is in
	inClosure bool   // or in the body of a loop, which for an iterator is one
	called    []string
	leaves    bool // a return or a function's end, where deferred calls run
	channel   bool
	loop      bool
	goOrDefer bool
	canFail   []schema.CauseKind
	defers    bool // its function has a defer, which may be of a nil function
}

// check returns an error, which completes "FILE:LINE ...", unless the site's line does what the dump says.
func (f *file) check(s site, origin symbol.Origin) error {
	f.parse()
	if f.syntax == nil {
		return f.err
	}
	if s.Line > len(f.lines) {
		return errors.New("is past the file's end")
	}
	// cgo rewrites a file, and adds closures of its own.
	usesC := slices.ContainsFunc(f.syntax.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"C"` })
	line := f.factsAt(s.Line)
	switch {
	case origin.Declared == "init", s.Function == "", usesC && origin.Closure:
	case origin.Closure && !line.inClosure && !line.goOrDefer, !origin.Closure && line.function != origin.Declared:
		return fmt.Errorf("is not in %s", symbol.ShortName(s.Frame))
	}
	return line.check(s)
}

func (line lineFacts) check(s site) error {
	// A Lock can also be called through a variable, but then hardly one that has no "lock" in its name.
	locks := slices.ContainsFunc(line.called, func(name string) bool {
		name = strings.ToLower(name)
		return strings.Contains(name, "lock") && !strings.Contains(name, "unlock")
	})
	onlyLocks := len(line.called) == 1 && slices.Contains([]string{"Lock", "Unlock", "RLock", "RUnlock"}, line.called[0])
	switch {
	case s.deed == callsLock && !locks && !line.leaves:
		return fmt.Errorf("does not call %s", s.callee)
	case s.deed == calls && (len(line.called) == 0 || onlyLocks && line.goOrDefer) && !line.leaves && !line.loop:
		return errors.New("makes no call")
	case s.deed == usesChannel && !line.channel && !line.loop:
		return errors.New("does not use a channel")
	case s.deed == starts && !line.goOrDefer:
		return errors.New("does not start a goroutine")
	case !line.allows(s.fault):
		return fmt.Errorf("has nothing that can cause the crash (%s)", schema.FaultTitle(string(s.fault)))
	default:
		return nil
	}
}

func (line lineFacts) allows(fault schema.CauseKind) bool {
	return !slices.Contains(checkedFaults, fault) || slices.Contains(line.canFail, fault) || line.leaves && line.defers
}

var checkedFaults = []schema.CauseKind{
	schema.NilDereference, schema.IndexOutOfRange, schema.SliceBounds, schema.NilMapWrite, schema.TypeAssertion, schema.DivideByZero,
}

// faultsOf returns those of checkedFaults that a node can have, going by its syntax alone.
func faultsOf(node ast.Node, covers func(from, to token.Pos) bool) []schema.CauseKind {
	switch n := node.(type) {
	case *ast.RangeStmt: // it spans its body, and only its first line reads a pointer
		if !covers(n.For, n.Body.Lbrace) {
			return nil
		}
		return []schema.CauseKind{schema.NilDereference}
	case *ast.SelectorExpr, *ast.StarExpr:
		return []schema.CauseKind{schema.NilDereference}
	case *ast.IndexExpr:
		return []schema.CauseKind{schema.NilDereference, schema.IndexOutOfRange, schema.NilMapWrite}
	case *ast.SliceExpr:
		return []schema.CauseKind{schema.NilDereference, schema.SliceBounds}
	case *ast.TypeAssertExpr:
		return []schema.CauseKind{schema.TypeAssertion}
	case *ast.CallExpr: // the compiler puts some functions in line without a frame, and panic takes any value
		return checkedFaults
	case *ast.BinaryExpr:
		return divisions[n.Op]
	case *ast.AssignStmt:
		return divisions[n.Tok]
	default:
		return nil
	}
}

var divisions = map[token.Token][]schema.CauseKind{
	token.QUO: {schema.DivideByZero}, token.REM: {schema.DivideByZero}, token.QUO_ASSIGN: {schema.DivideByZero}, token.REM_ASSIGN: {schema.DivideByZero},
}

func (f *file) factsAt(n int) (line lineFacts) {
	lineOf := func(pos token.Pos) int { return f.fset.PositionFor(pos, false).Line }
	covers := func(from, to token.Pos) bool { return lineOf(from) <= n && n <= lineOf(to) }
	ast.Inspect(f.syntax, func(node ast.Node) bool {
		if node == nil || !covers(node.Pos(), node.End()) {
			return false
		}
		line.canFail = append(line.canFail, faultsOf(node, covers)...)
		line.note(node, covers)
		return true
	})
	return line
}

// note adds what a node that spans the line has on it. covers says whether a stretch does.
func (line *lineFacts) note(node ast.Node, covers func(from, to token.Pos) bool) {
	switch n := node.(type) {
	case *ast.FuncDecl:
		line.function, line.leaves = n.Name.Name, covers(n.End(), n.End())
		for inner := range ast.Preorder(n) {
			_, isDefer := inner.(*ast.DeferStmt)
			line.defers = line.defers || isDefer
		}
	case *ast.FuncLit:
		line.inClosure, line.leaves = true, line.leaves || covers(n.End(), n.End())
	case *ast.RangeStmt:
		line.inClosure, line.loop = true, line.loop || covers(n.For, n.Body.Lbrace)
	case *ast.ReturnStmt:
		line.leaves = true
	case *ast.CallExpr:
		if covers(n.Lparen, n.Lparen) {
			line.called = append(line.called, lastName(n.Fun))
		}
	case *ast.GoStmt, *ast.DeferStmt:
		line.goOrDefer = line.goOrDefer || covers(n.Pos(), n.Pos()) || covers(n.End(), n.End())
	case *ast.SendStmt:
		line.channel = true
	case *ast.UnaryExpr:
		line.channel = line.channel || n.Op == token.ARROW
	case *ast.SelectStmt:
		line.channel = line.channel || covers(n.Select, n.Select)
	}
}

func lastName(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	default:
		return ""
	}
}
