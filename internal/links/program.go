package links

import (
	"path"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/parser"
)

// A program knows in which repository the user's own code lies.
type program struct {
	repositories Repositories
	repository   repository // the build's
	named        bool       // the build names one
}

// locate returns a directory above a frame's file, and that directory's place in its repository.
func (p program) locate(f parser.Frame) (checkout, repository, bool) {
	if !isOwn(f) {
		return checkout{}, repository{}, false
	}
	dir := path.Dir(f.File)

	// With -trimpath, a directory is its import path. A setting may also name a build's directory.
	h, ok := p.homeOf(dir)
	if ok {
		return checkout{h.prefix + "/", !path.IsAbs(dir)}, h.repository, true
	}

	// Elsewhere the function tells the import path. That of an inlined closure may be its caller's.
	pkg, name := symbol.Split(f.Function)
	pkg = strings.ReplaceAll(strings.TrimSuffix(pkg, "_test"), "%2e", ".")
	h, ok = p.homeOf(pkg)
	if ok && pkg != "main" {
		above, within := cutCommonEnd(dir, strings.Trim(strings.TrimPrefix(pkg, h.prefix), "/"))
		if above != dir+"/" || !symbol.IsClosure(name) {
			return checkout{above, strings.HasSuffix(above, "/"+h.prefix+"/")}, h.below(withoutMajor(within)), true
		}
	}

	// Package main has no import path, but a directory may be named as GitHub Actions, GitLab CI and GOPATH do.
	if p.named {
		for _, mark := range []string{"/work/" + p.repository.name() + "/" + p.repository.name() + "/", "/" + p.repository.project + "/"} {
			above, _, found := strings.Cut(dir+"/", mark)
			if found && strings.Contains(p.repository.project, "/") {
				return checkout{above + mark, true}, p.repository, true
			}
		}
	}
	return checkout{}, repository{}, false
}

func (p program) homeOf(importPath string) (home, bool) {
	h, ok := p.repositories.homeOf(importPath)
	switch {
	case ok:
		return h, true
	case !p.named:
		return wellKnownHome(importPath)
	}
	if prefix := p.repository.host + "/" + p.repository.project; symbol.Within(importPath, prefix) {
		return home{prefix, p.repository}, true
	}

	// A fork, a vanity path or a bare module name still ends in the repository's name.
	known, _ := wellKnownHome(importPath)
	first, _, _ := strings.Cut(importPath, "/")
	prefix := p.repository.name()
	switch {
	case known.prefix != "":
		prefix = path.Join(path.Dir(known.prefix), prefix)
	case strings.Contains(first, "."):
		prefix = path.Join(first, prefix)
	}
	return home{prefix, p.repository}, symbol.Within(importPath, prefix)
}
