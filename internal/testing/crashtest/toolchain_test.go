package crashtest_test

import (
	"flag"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/testing/crashtest"
	"github.com/otel-gocrash/gocrash/parser"
)

var goroot = flag.String("goroot", "", "the `directory` of the toolchain to test (default: the installed one)")

// A new Go release must not break the parser silently.
func TestToolchainCrashes(t *testing.T) {
	toolchain := crashtest.InstalledIn(t, *goroot)
	t.Log(toolchain.Release)
	for _, c := range crashtest.Cases(toolchain.Release) {
		if c.FixtureOnly {
			continue
		}
		t.Run(c.Name, func(t *testing.T) {
			text := toolchain.MustRun(t, c)
			require.NoError(t, c.Check(parse(t, text)), text)
			require.NoError(t, c.Check(assemble(text)), text)
		})
	}
}

// The tables of states and of standard packages have all that the toolchain's source has.
func TestToolchainTables(t *testing.T) {
	source := filepath.Join(crashtest.InstalledIn(t, *goroot).Root(), "src")
	for _, state := range printedStates(t, source) {
		d := parse(t, "goroutine 1 ["+state+"]:\nmain.main()\n\t/app/main.go:1 +0x1\n")[0]
		assert.True(t, schema.KnownState(d.First.State), "the state %q", state)
	}
	for _, pkg := range standardPackages(t, source) {
		// Built with -trimpath, so that only the name tells.
		frames := []parser.Frame{{Function: pkg + ".F", File: pkg + "/f.go"}, {Function: "main.main", File: "app/main.go"}}
		d := &parser.Dump{Kind: parser.Panic, First: parser.Group{Stack: parser.Stack{Frames: frames}}}
		assert.Equal(t, frames[1], crash.Examine(d, crash.Options{}).Culprit, "the package %s", pkg)
	}
}

// causeless start the messages that no cause fits. Most tell of a fault in the runtime itself.
var causeless = []string{
	"arg size to reflect.call", "runtime: allocation size out of range",
	"value method ", // its words after the method's name tell the cause
	"/dev/bintime", "cannot open /dev/", "cannot read /dev/", "cannot dup /dev/", "AllThreadsSyscall", "bindm", "randinit",
	"running < 0", "total < 0", "the current g", "unexpected multiple text", "maps: global variables",
}

// Each message with which the toolchain's runtime reports a program's fault has a cause, and the
// common ones need no stack.
func TestToolchainMessages(t *testing.T) {
	source := filepath.Join(crashtest.InstalledIn(t, *goroot).Root(), "src")
	for _, line := range firstLines(t, source) {
		_, message, _ := strings.Cut(line, ": ")
		if strings.Contains(message, "from outside bubble") || slices.ContainsFunc(causeless, func(s string) bool { return strings.HasPrefix(message, s) }) {
			continue
		}
		d := parse(t, line+"\n\ngoroutine 1 [running]:\nmain.main()\n\t/app/main.go:1 +0x1\n")[0]
		cause := crash.Examine(d, crash.Options{}).Cause
		assert.NotEqual(t, schema.Other, cause, line)
		if cause != schema.RuntimeError {
			assert.Len(t, assemble(line+"\n"), 1, "without a stack, as at GOTRACEBACK=none: %s", line)
		}
	}
}

// firstLines returns the first line of each panic and fatal error that a program can bring about.
func firstLines(t *testing.T, source string) []string {
	starts := map[string]string{"plainError": "panic: ", "errorString": "panic: runtime error: ", "fatal": "fatal error: "}
	call := regexp.MustCompile(`\b(plainError|errorString|fatal)\("([^"]+)"`)
	var lines []string
	for _, pkg := range []string{"runtime", "sync", "internal/sync", "internal/runtime/maps"} {
		files, err := filepath.Glob(filepath.Join(source, pkg, "*.go"))
		require.NoError(t, err)
		for _, file := range slices.DeleteFunc(files, isTestFile) {
			text, err := os.ReadFile(file)
			require.NoError(t, err)
			for _, match := range call.FindAllStringSubmatch(string(text), -1) {
				line := starts[match[1]] + match[2]
				if strings.HasSuffix(line, " ") {
					line += "main.T" // the runtime adds a name
				}
				lines = append(lines, line)
			}
		}
	}
	require.Contains(t, lines, "panic: send on closed channel", "the runtime's messages have moved")
	return slices.Compact(slices.Sorted(slices.Values(lines)))
}

func isTestFile(file string) bool { return strings.HasSuffix(file, "_test.go") }

func printedStates(t *testing.T, source string) []string {
	row := regexp.MustCompile(`(?m)^\t(?:waitReason|_G)\w+: +"(.+)",$`)
	var states []string
	for _, file := range []string{"runtime2.go", "traceback.go"} {
		text, err := os.ReadFile(filepath.Join(source, "runtime", file))
		require.NoError(t, err)
		for _, match := range row.FindAllStringSubmatch(string(text), -1) {
			states = append(states, match[1])
		}
	}
	require.Subset(t, states, []string{"running", "chan receive"}, "the runtime's tables have moved")
	return states
}

// standardPackages walks the tree, because go list leaves out other platforms and experiments.
func standardPackages(t *testing.T, source string) []string {
	var packages []string
	require.NoError(t, fs.WalkDir(os.DirFS(source), ".", func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if name := path.Base(dir); dir == "cmd" || name == "testdata" || strings.HasPrefix(name, "_") {
			return fs.SkipDir
		}
		files, err := filepath.Glob(filepath.Join(source, dir, "*.go"))
		if len(slices.DeleteFunc(files, isTestFile)) > 0 {
			packages = append(packages, dir)
		}
		return err
	}))
	require.Subset(t, packages, []string{"fmt", "net/http"})
	return packages
}
