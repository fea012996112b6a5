package links

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
)

// Repositories maps a module path, or the directory of a build, to its repository's address.
// "//" in an address comes before the module's directory: "https://git.example.com/acme/mono//services/shop".
type Repositories map[string]string

// Validate names each wrong entry. It does not repeat an address, which may hold a password.
func (rs Repositories) Validate() error {
	var errs []error
	for _, key := range slices.Sorted(maps.Keys(rs)) {
		_, ok := parseRepository(rs[key])
		if !ok || strings.Trim(key, "/") == "" {
			errs = append(errs, fmt.Errorf("repositories must give the module %q an address such as https://git.example.com/acme/shop", key))
		}
	}
	return errors.Join(errs...)
}

// A home is the repository of all import paths that begin with a prefix.
type home struct {
	prefix string
	repository
}

// homeOf returns the entry with the longest key that covers an import path.
func (rs Repositories) homeOf(importPath string) (h home, found bool) {
	for key, address := range rs {
		key = strings.TrimSuffix(key, "/")
		if len(key) > len(h.prefix) && symbol.Within(importPath, key) {
			h.prefix = key
			h.repository, found = parseRepository(address)
		}
	}
	return h, found
}

// wellKnownHome knows the hosts at which an import path's first three elements are its repository.
func wellKnownHome(importPath string) (home, bool) {
	elements := strings.Split(importPath, "/")
	if len(elements) < 3 {
		return home{}, false
	}
	prefix := path.Join(elements[:3]...)
	address := prefix
	switch {
	case elements[0] == "github.com", elements[0] == "bitbucket.org":
	case elements[0] == "gitlab.com" && len(elements) == 3: // a further element may be a group's project, or a directory
	case path.Dir(prefix) == "golang.org/x":
		address = "github.com/golang/" + elements[2]
	default:
		return home{}, false
	}
	r, ok := parseRepository("https://" + address)
	return home{prefix, r}, ok
}

// A repository is a directory in a repository that has web pages.
type repository struct {
	scheme, host string
	project      string // "acme/shop"
	dir          string // "" for the top
}

var (
	scpAddress   = regexp.MustCompile(`^[\w.-]+@([\w.-]+):(\w.*)$`)
	projectShape = regexp.MustCompile(`^[\w.~-]+(?:/[\w.~-]+)*$`)
)

// parseRepository also takes the addresses that git clones from, and leaves out their user and password.
func parseRepository(address string) (repository, bool) {
	u, err := url.Parse(scpAddress.ReplaceAllString(address, "ssh://$1/$2"))
	if err != nil || u.Hostname() == "" {
		return repository{}, false
	}
	if u.Scheme == "ssh" {
		u.Scheme, u.Host = "https", u.Hostname()
	}
	project, dir, _ := strings.Cut(u.Path, "//")
	r := repository{u.Scheme, u.Host, strings.TrimSuffix(strings.Trim(project, "/"), ".git"), strings.Trim(dir, "/")}
	isWeb := r.scheme == "https" || r.scheme == "http"
	return r, isWeb && projectShape.MatchString(r.project) && fs.ValidPath(r.project)
}

func (r repository) name() string { return path.Base(r.project) }

func (r repository) below(dir string) repository {
	r.dir = strings.Trim(path.Join(r.dir, dir), "/")
	return r
}

// A tree is the address of a directory at one commit or tag.
type tree struct{ base, anchor string }

// at has GitHub's layout for any host that it does not know, because Gitea, Forgejo and GitLab follow that too.
func (r repository) at(ref string) tree {
	view, anchor := "/blob/", "#L"
	switch {
	case r.host == "bitbucket.org":
		view, anchor = "/src/", "#lines-"
	case strings.Contains(r.host, "gitlab"):
		view = "/-/blob/"
	}
	return tree{r.scheme + "://" + r.host + "/" + r.project + view + escape(path.Join(ref, r.dir)), anchor}
}

// link returns "" for a file that the compiler made, or whose path leaves the tree.
func (t tree) link(file string, line int) string {
	generated := strings.HasPrefix(path.Base(file), "_") || path.Ext(file) == ""
	if generated || !fs.ValidPath(file) || strings.Contains(file, `\`) || line <= 0 {
		return ""
	}
	return t.base + "/" + escape(file) + t.anchor + strconv.Itoa(line)
}

func escape(file string) string { return (&url.URL{Path: file}).EscapedPath() }
