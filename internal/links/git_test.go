package links_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/links"
	"github.com/otel-gocrash/gocrash/parser"
)

// A forge holds real repositories, from which the go command fetches as if they were github.com/acme's.
type forge struct {
	t   *testing.T
	dir string
	env []string
}

func newForge(t *testing.T) forge {
	dir := t.TempDir()
	return forge{t, dir, append(os.Environ(),
		"GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://"+dir+"/.insteadOf", "GIT_CONFIG_VALUE_0=https://github.com/acme/",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
		"GOPROXY=off", "GOPRIVATE=github.com/acme", "GONOPROXY=github.com/acme", "GOMODCACHE="+dir+"/go/pkg/mod",
		"GOFLAGS=-modcacherw -buildvcs=false", "GOWORK=off", "GOTOOLCHAIN=local", "CGO_ENABLED=0", "GOTRACEBACK=",
	)}
}

func (f forge) command(repository string, args ...string) *exec.Cmd {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env = filepath.Join(f.dir, repository), f.env
	return cmd
}

func (f forge) run(repository string, args ...string) string {
	f.t.Helper()
	output, err := f.command(repository, args...).CombinedOutput()
	require.NoError(f.t, err, "%s\n%s", args, output)
	return string(output)
}

func (f forge) write(file, text string) {
	file = filepath.Join(f.dir, file)
	require.NoError(f.t, os.MkdirAll(filepath.Dir(file), 0o700))
	require.NoError(f.t, os.WriteFile(file, []byte(text), 0o600))
}

// relay writes a package whose Call calls on. The line that does so names the import path, and no two versions have it in one place.
func (f forge) relay(dir, importPath string, blankLines int) {
	f.write(dir+"/call.go", fmt.Sprintf("package relay\n%s\n//go:noinline\nfunc Call(next func()) { next() } // %s.Call\n", strings.Repeat("\n", blankLines), importPath))
}

func (f forge) module(dir, path string, blankLines int) {
	f.write(dir+"/go.mod", "module "+path+"\n\ngo 1.26\n")
	f.relay(dir, path, blankLines)
}

func (f forge) commit(repository string, tags ...string) string {
	f.run(repository, "git", "init", "--quiet")
	f.run(repository, "git", "add", "--all")
	f.run(repository, "git", "commit", "--quiet", "--message=change")
	for _, tag := range tags {
		f.run(repository, "git", "tag", tag)
	}
	return strings.TrimSpace(f.run(repository, "git", "rev-parse", "HEAD"))
}

var blobLink = regexp.MustCompile(`^https://github\.com/acme/(\w+)/blob/(.+)#L(\d+)$`)

// open returns the line that a link shows. A ref may hold slashes, so it tries each place for its end, as the host does.
func (f forge) open(link string) string {
	parts := blobLink.FindStringSubmatch(link)
	require.NotNil(f.t, parts, link)
	line, _ := strconv.Atoi(parts[3])
	for i, c := range parts[2] {
		if c != '/' {
			continue
		}
		text, err := f.command(parts[1], "git", "show", parts[2][:i]+":"+parts[2][i+1:]).Output()
		if lines := strings.Split(string(text), "\n"); err == nil && line <= len(lines) {
			return lines[line-1]
		}
	}
	return "nothing at " + link
}

const shopMain = `package main

import (
	lib "github.com/acme/lib"
	nested "github.com/acme/lib/nested"
	nested3 "github.com/acme/lib/nested/v3"
	untagged "github.com/acme/lib/untagged"
	lib2 "github.com/acme/lib/v2"
	orders "github.com/acme/shop/v2/orders"
)

func main() {
	next := func() { panic("sold out") } // main.main.func1
	for _, call := range []func(func()){lib.Call, lib2.Call, nested.Call, nested3.Call, untagged.Call, orders.Call} {
		inner := next
		next = func() { call(inner) } // main.main.func2
	}
	next() // main.main
}
`

func TestEachLinkShowsItsLineInARealRepository(t *testing.T) {
	t.Parallel()
	f := newForge(t)
	f.module("lib", "github.com/acme/lib", 0)
	f.module("lib/nested", "github.com/acme/lib/nested", 1)
	f.commit("lib", "v1.2.0", "nested/v1.0.1")
	f.module("lib", "github.com/acme/lib/v2", 2) // with no directory v2
	f.module("lib/nested/v3", "github.com/acme/lib/nested/v3", 3)
	f.relay("lib/nested", "moved", 4)
	f.commit("lib", "v2.0.0", "nested/v3.0.0")
	f.module("lib/untagged", "github.com/acme/lib/untagged", 5)
	untagged := f.commit("lib")

	f.write("shop/go.mod", "module github.com/acme/shop/v2\n\ngo 1.26\n")
	f.write("shop/cmd/shop/main.go", shopMain)
	f.relay("shop/orders", "github.com/acme/shop/v2/orders", 6)
	f.run("shop", "go", "get", "github.com/acme/lib@v1.2.0", "github.com/acme/lib/v2@v2.0.0", "github.com/acme/lib/nested@v1.0.1",
		"github.com/acme/lib/nested/v3@v3.0.0", "github.com/acme/lib/untagged@"+untagged)
	revision := f.commit("shop", "v2.4.0")
	for _, trim := range []string{"true", "false"} {
		f.run("shop", "go", "build", "-trimpath="+trim, "-o", "../trimmed-"+trim, "./cmd/shop")
	}
	f.relay("shop/orders", "moved", 0)
	f.commit("shop")

	majors := links.Repositories{
		"github.com/acme/lib/v2":        "https://github.com/acme/lib",
		"github.com/acme/lib/nested/v3": "https://github.com/acme/lib//nested/v3",
		"github.com/acme/shop/v2":       "https://github.com/acme/shop",
	}
	const dependencies, ownFrames = 5, 9
	for _, tc := range []struct {
		program string
		setting links.Repositories
		want    int
	}{
		{"trimmed-true", majors, dependencies + ownFrames},
		{"trimmed-false", majors, dependencies + ownFrames},
		{"trimmed-true", nil, dependencies - 2},
		{"trimmed-false", nil, dependencies - 2 + ownFrames},
	} {
		output, _ := f.command("", filepath.Join(f.dir, tc.program)).CombinedOutput()
		dumps, err := parser.Parse(strings.NewReader(string(output)))
		require.NoError(t, err)
		require.Len(t, dumps, 1, "%s", output)
		stack := dumps[0].First.Frames
		for _, build := range []links.Build{{Release: "v2.4.0"}, {Repository: "git@github.com:acme/shop.git", Revision: revision}} {
			linker, linked := links.New(tc.setting, build, stack), 0
			for _, frame := range stack {
				if link := linker.URL(frame); link != "" {
					linked++
					assert.Regexp(t, "// "+regexp.QuoteMeta(frame.Function)+"$", f.open(link), link)
				}
			}
			assert.Equal(t, tc.want, linked, "%v, %v\n%s", tc, build, output)
		}
	}
}
