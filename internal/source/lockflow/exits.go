package lockflow

import (
	"cmp"
	"go/ast"
	"regexp"
	"slices"

	"github.com/otel-gocrash/gocrash/internal/crash/hang"
)

// sweep works out every function's flow, and so learns which ones are helpers.
func (p *Program) sweep() {
	if p.swept {
		return
	}
	p.swept = true
	var releases []use
	for _, f := range p.functions {
		if always := f.flowOf().alwaysReleased(); !f.isLiteral() {
			releases = append(releases, always...)
		}
	}
	for _, f := range p.functions {
		for _, e := range f.exits {
			if slices.ContainsFunc(e.held, func(h hold) bool { return f.handsOver(h, releases) }) {
				p.helpers[f] = true
			}
		}
	}
}

var helperName = regexp.MustCompile(`(\.r?lock|Lock|[aA]cquire|[bB]egin)[^.]*$`)

// handsOver reports whether f means to return with a lock held, though no caller is seen to release it.
// releases are the locks that some declared function is there to release.
func (f *function) handsOver(h hold, releases []use) bool {
	isIt := func(u use) bool { return u.shared == h.shared && (u.is(h.use) || f.mayBeSame(u.lock, h.lock)) }
	releasesIt := func(c callee) bool { return slices.ContainsFunc(c.releases(), isIt) }
	unlocks, passesOn := false, false
	called := map[ast.Expr]bool{}
	inspect(f.body, func(n ast.Node) {
		switch n := n.(type) {
		case *ast.GoStmt:
			passesOn = passesOn || releasesIt(f.calleeOf(n.Call, maxDepth))
		case *ast.CallExpr:
			called[n.Fun] = true
			unlocks = unlocks || releasesIt(f.callees[n])
		case *ast.FuncLit, *ast.SelectorExpr:
			if e := n.(ast.Expr); !called[e] {
				passesOn = passesOn || releasesIt(f.valueOf(value{expr: e}, maxDepth))
			}
		}
	})
	if passesOn && !unlocks {
		return true
	}
	// A function that unlocks on some paths has forgotten it on the others.
	return !unlocks && len(h.via) == 0 && f.alwaysHolds(h) && (helperName.MatchString(f.name) || slices.ContainsFunc(releases, isIt))
}

// releases returns the caller's locks that c may release.
func (c callee) releases() []use {
	if c.verb == release {
		return []use{c.use}
	}
	var uses []use
	if c.function != nil {
		for _, e := range c.function.flowOf().exits {
			for _, u := range e.released {
				uses = append(uses, use{c.bound.apply(u.lock), u.shared})
			}
		}
	}
	return uses
}

func (fl *flow) alwaysHolds(h hold) bool {
	return !slices.ContainsFunc(fl.exits, func(e exit) bool {
		return !slices.ContainsFunc(e.held, func(other hold) bool { return other.is(h.use) })
	})
}

// alwaysReleased returns the caller's locks that a function releases on every path.
func (fl *flow) alwaysReleased() []use {
	if len(fl.exits) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(fl.exits[0].released), func(u use) bool {
		return slices.ContainsFunc(fl.exits, func(e exit) bool { return !slices.ContainsFunc(e.released, u.is) })
	})
}

// isKept reports whether a function holds a lock on purpose, and not because a call forgot to release it.
func (p *Program) isKept(h hold) bool {
	if len(h.via) > 0 {
		p.sweep()
	}
	return !slices.ContainsFunc(h.via, func(f *function) bool { return !p.helpers[f] })
}

// Exits implements [hang.Source].
func (p *Program) Exits(lock hang.LockName, shared bool) []hang.Exit {
	if len(lock.Classes) == 0 {
		return nil
	}
	p.sweep()
	isIt := func(h hold) bool {
		name := p.nameOf(h.lock)
		return h.shared == shared && len(name.Classes) > 0 && name.MayBe(lock) && p.isKept(h)
	}
	var sometimes, always, undeferred []hang.Exit
	for _, f := range p.functions {
		for _, e := range f.exits {
			for _, h := range e.held {
				if p.helpers[f] || !isIt(h) {
					continue
				}
				exit := hang.Exit{TakenAt: f.frameAt(h.at), LeftAt: f.frameAt(e.at)}
				if f.alwaysHolds(h) {
					always = append(always, exit)
				} else {
					sometimes = append(sometimes, exit)
				}
			}
		}
		undeferred = append(undeferred, f.undeferred(isIt)...)
	}
	if exits := slices.Concat(sorted(sometimes), sorted(always)); len(exits) > 0 {
		return exits
	}
	return sorted(undeferred)
}

// undeferred returns where f takes a lock that it would keep if one of its statements panicked.
func (f *function) undeferred(isIt func(hold) bool) []hang.Exit {
	var exits []hang.Exit
	for node := range f.after {
		if !f.canPanic(node) {
			continue
		}
		for _, s := range f.runDeferred(f.before[node], 0) {
			for _, h := range s.held {
				if isIt(h) {
					exits = append(exits, hang.Exit{TakenAt: f.frameAt(h.at)})
				}
			}
		}
	}
	return exits
}

// canPanic reports whether a node does more than lock, unlock or return.
func (f *function) canPanic(node ast.Node) bool {
	switch n := node.(type) {
	case *ast.DeferStmt:
		return false
	case *ast.ReturnStmt:
		return len(n.Results) > 0
	default:
		return f.callees[callIn(n)].verb == noVerb
	}
}

func sorted(exits []hang.Exit) []hang.Exit {
	slices.SortFunc(exits, func(a, b hang.Exit) int {
		return cmp.Or(cmp.Compare(a.TakenAt.File, b.TakenAt.File), a.TakenAt.Line-b.TakenAt.Line, a.LeftAt.Line-b.LeftAt.Line)
	})
	return slices.Compact(exits)
}
