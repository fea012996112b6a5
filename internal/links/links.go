// Package links finds the web address of a frame's line, at the commit or tag that ran. It asks no server,
// and gives no link rather than a wrong one. A link's host is a well-known one, or one that the user named.
// docs/triage.md states the rules.
package links

import (
	"path"
	"regexp"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/parser"
)

// A Linker links the frames of one dump.
type Linker struct {
	repositories Repositories
	checkouts    map[checkout]tree // where the program's own code lay when it was built
}

// A checkout is a directory that the paths of a build begin with.
type checkout struct {
	dir string // ends in a slash, or is empty
	// An import path does not tell whether the "v2" after it is a directory of the repository.
	isImportPath bool
}

// New returns the linker of a dump. Its frames show where the build's directories lie in their repository.
func New(repositories Repositories, build Build, frames []parser.Frame) Linker {
	l := Linker{repositories, map[checkout]tree{}}
	ref, isTag := build.ref()
	if ref == "" {
		return l
	}
	p := program{repositories: repositories}
	p.repository, p.named = parseRepository(build.Repository)
	places, names := map[checkout]repository{}, map[string]bool{}
	for _, f := range frames {
		c, r, ok := p.locate(f)
		if ok {
			places[c], names[r.name()] = r, true
		}
	}
	for c, r := range places {
		// A revision belongs to one repository. Below its top, a module's tags may or may not have its directory.
		isBuilt := p.named && r.name() == p.repository.name() || !p.named && len(names) == 1
		if isBuilt && (!isTag || r.dir == "") {
			l.checkouts[c] = r.at(ref)
		}
	}
	return l
}

var lineLink = regexp.MustCompile(`^(https?://[^#?]+)(#L|#lines-)\d+$`)

// Learn takes a link that another linker made, perhaps with more settings, so that the frame's neighbours get theirs.
func (l Linker) Learn(f parser.Frame, link string) {
	parts := lineLink.FindStringSubmatch(link)
	if parts == nil || !isOwn(f) {
		return
	}
	dir, base := cutCommonEnd(f.File, parts[1])
	if base != parts[1] {
		l.checkouts[checkout{dir: dir}] = tree{base, parts[2]}
	}
}

// URL returns the address of a frame's line, or "".
func (l Linker) URL(f parser.Frame) string {
	module, version, file := symbol.Locate(f)
	if version != "" {
		return l.dependencyURL(module, version, file, f.Line)
	}
	if !isOwn(f) {
		return ""
	}
	var (
		nearest checkout
		found   bool
	)
	for c := range l.checkouts {
		covers := strings.HasPrefix(f.File, c.dir)
		isNearer := !found || len(c.dir) > len(nearest.dir) || c.dir == nearest.dir && nearest.isImportPath
		if covers && isNearer {
			nearest, found = c, true
		}
	}
	file = strings.TrimPrefix(f.File, nearest.dir)
	if !found || nearest.isImportPath && majorAtStart.MatchString(file) {
		return ""
	}
	return l.checkouts[nearest].link(file, f.Line)
}

func (l Linker) dependencyURL(module, version, file string, line int) string {
	h, ok := l.repositories.homeOf(module)
	if !ok {
		h, ok = wellKnownHome(module)
	}
	dir := strings.TrimPrefix(module, h.prefix)
	if !ok || majorAtEnd.MatchString(dir) { // which may or may not be a directory
		return ""
	}
	r := h.below(dir)
	ref := moduleRef(r.dir, version)
	if ref == "" {
		return ""
	}
	return r.at(ref).link(file, line)
}

// isOwn goes by the file alone: a module of the user's own that lies in the module cache is linked by its version.
func isOwn(f parser.Frame) bool { return strings.Contains(f.File, "/") && symbol.Modules(nil).Own(f) }

// cutCommonEnd takes the elements that two paths end in off both. What is left of the first ends in a slash, or is empty.
func cutCommonEnd(first, second string) (string, string) {
	first += "/"
	for first != "" && second != "" && path.Base(first) == path.Base(second) {
		first, _ = path.Split(strings.TrimSuffix(first, "/"))
		second = second[:max(strings.LastIndexByte(second, '/'), 0)]
	}
	return first, second
}
