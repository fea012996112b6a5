// Package lockflow works out which locks a stack holds, and which one it waits for, from a
// program's typed source.
//
// A ref is the way from a variable to a lock, such as s.cache.mu. A function's flow is the set of
// states, each a list of refs that are held, in which its control-flow graph reaches each node.
// A stack is read by looking up each frame's line in its flow, and putting the caller's arguments
// in place of the callee's parameters.
//
// Declarations are known by their position, which a package shares with its test variants and a
// generic type with its instances.
package lockflow

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/otel-gocrash/gocrash/parser"
)

// A Program is a set of loaded packages. It is a [hang.Source], and not safe for concurrent use.
type Program struct {
	fset   *token.FileSet
	locate func(parser.Frame) string

	functions []*function
	declared  map[token.Pos]*function // by the position of its name, or of a literal's func keyword
	inFile    map[string][]*function  // outer ones first
	methods   map[string][]*function  // by name
	variables map[token.Pos]*variable
	targets   map[token.Pos][]target // what each pointer to a lock is set to

	helpers map[*function]bool // they return with a lock held, for their callers to release
	swept   bool               // every function has its flow
}

// A scope is what gives expressions their meaning.
type scope struct {
	*Program
	info  *types.Info
	sizes types.Sizes
}

// A function is a declared function or a literal that has a body.
type function struct {
	scope
	name     string // as a stack spells it
	node     ast.Node
	body     *ast.BlockStmt
	sig      *types.Signature
	params   []*types.Var // the receiver first
	literals []*function

	*flow // nil before [function.flowOf]
}

// New indexes packages and all that they import. locate returns the file among them that is the
// source of a frame, or "".
func New(pkgs []*packages.Package, locate func(parser.Frame) string) *Program {
	p := &Program{
		locate: locate, declared: map[token.Pos]*function{}, inFile: map[string][]*function{}, methods: map[string][]*function{},
		variables: map[token.Pos]*variable{}, targets: map[token.Pos][]target{}, helpers: map[*function]bool{},
	}
	seen := map[*ast.File]bool{}
	for pkg := range packages.Postorder(pkgs) {
		p.fset = pkg.Fset
		for _, file := range pkg.Syntax {
			if !seen[file] && pkg.TypesInfo != nil {
				seen[file] = true
				scope{p, pkg.TypesInfo, pkg.TypesSizes}.addFile(pkg, file)
			}
		}
	}
	return p
}

func (s scope) addFile(pkg *packages.Package, file *ast.File) {
	prefix := "main"
	if pkg.Name != "main" {
		last := strings.LastIndexByte(pkg.PkgPath, '/') + 1
		prefix = pkg.PkgPath[:last] + strings.ReplaceAll(pkg.PkgPath[last:], ".", "%2e")
	}
	initializer := &function{scope: s, name: prefix + ".init"}
	for _, decl := range file.Decls {
		d, ok := decl.(*ast.FuncDecl)
		if !ok {
			initializer.index(decl)
			continue
		}
		if object, ok := s.info.Defs[d.Name].(*types.Func); ok && d.Body != nil {
			f := s.addFunction(prefix+"."+printedName(object), d.Name.Pos(), d, d.Body, object.Signature())
			if d.Recv != nil {
				s.methods[d.Name.Name] = append(s.methods[d.Name.Name], f)
			}
		}
	}
}

func printedName(f *types.Func) string {
	receiver := f.Signature().Recv()
	switch {
	case receiver == nil:
		return f.Name()
	case isPointer(receiver.Type()):
		return "(*" + typeName(receiver.Type()) + ")." + f.Name()
	default:
		return typeName(receiver.Type()) + "." + f.Name()
	}
}

func (s scope) addFunction(name string, at token.Pos, node ast.Node, body *ast.BlockStmt, sig *types.Signature) *function {
	f := &function{scope: s, name: name, node: node, body: body, sig: sig}
	if sig.Recv() != nil {
		f.params = append(f.params, sig.Recv())
	}
	f.params = slices.AppendSeq(f.params, sig.Params().Variables())
	file := s.fset.Position(at).Filename
	s.functions, s.declared[at], s.inFile[file] = append(s.functions, f), f, append(s.inFile[file], f)
	f.index(body)
	return f
}

func (f *function) addLiteral(lit *ast.FuncLit) {
	sig, ok := f.info.TypeOf(lit).(*types.Signature)
	if !ok {
		return
	}
	mark := ".func"
	if f.isLiteral() {
		mark = "."
	}
	name := f.name + mark + strconv.Itoa(len(f.literals)+1)
	f.literals = append(f.literals, f.addFunction(name, lit.Pos(), lit, lit.Body, sig))
}

func (f *function) isLiteral() bool {
	_, ok := f.node.(*ast.FuncLit)
	return ok
}

func (f *function) contains(pos token.Pos) bool {
	return f.node != nil && f.node.Pos() <= pos && pos < f.node.End()
}

// frameAt spells a place in f as a dump would.
func (f *function) frameAt(pos token.Pos) parser.Frame {
	at := f.fset.Position(pos)
	return parser.Frame{Function: f.name, File: at.Filename, Line: at.Line}
}

func (p *Program) lineOf(pos token.Pos) int { return p.fset.Position(pos).Line }

// inspect visits what runs when a node does, which the bodies of its literals do not.
func inspect(root ast.Node, visit func(ast.Node)) {
	ast.Inspect(root, func(n ast.Node) bool {
		if n != nil {
			visit(n)
		}
		_, literal := n.(*ast.FuncLit)
		return !literal
	})
}
