package crashtest

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// A Program is a package in testdata/ and the way to build it.
type Program struct {
	module, pkg string
	flags       string // of go build, parted by spaces
	experiment  string // what it needs of Go 1.26, which later releases have by default
	test        bool   // a test binary
	runsGo      bool   // a tool that runs the go command in its module
}

// The programs.
var (
	Crasher = Program{module: "crasher", pkg: "."}

	racer     = Program{module: "crasher", pkg: ".", flags: "-race"}
	leaker    = Program{module: "crasher", pkg: ".", experiment: "goroutineleakprofile"}
	withCgo   = Program{module: "crasher", pkg: "./cgo"}
	noThreads = Program{module: "crasher", pkg: "./cgo/threads"}
	sanitized = Program{module: "crasher", pkg: "./cgo/asan", flags: "-asan"}
	suite     = Program{module: "crasher", pkg: "./suite", test: true}
	libraries = Program{module: "libraries", pkg: "."}
)

// With returns p with one more flag for go build.
func (p Program) With(flag string) Program {
	p.flags += " " + flag
	return p
}

// runTimeout ends a program that fails to fail.
const runTimeout = 5 * time.Minute

// maxAttempts bounds the runs of a case that takes luck.
const maxAttempts = 1000

// A Toolchain builds and runs programs with one Go release. It is not safe for concurrent use.
type Toolchain struct {
	Release string // such as "go1.21"
	// Edit, if set before the first build, rewrites each Go file's text.
	Edit func(source string) string

	goroot, modCache string
	dir              string
	built            map[Program]string
}

// NewToolchain returns the toolchain in goroot, or the installed one for "". It works in dir.
func NewToolchain(goroot, dir string) (*Toolchain, error) {
	out, err := exec.Command("go", "env", "GOROOT", "GOMODCACHE").Output()
	if err != nil {
		return nil, fmt.Errorf("go env: %w", err)
	}
	installed, modCache, _ := strings.Cut(strings.TrimSpace(string(out)), "\n")
	if goroot == "" {
		goroot = installed
	}
	tc := &Toolchain{goroot: goroot, modCache: modCache, dir: dir, built: map[Program]string{}}
	if out, err = tc.goCommand(dir, "version").Output(); err != nil {
		return nil, fmt.Errorf("go version in %s: %w", goroot, err)
	}
	for word := range strings.FieldsSeq(string(out)) {
		if tc.Release = version.Lang(word); tc.Release != "" {
			return tc, nil
		}
	}
	return nil, fmt.Errorf("no release in %q", out)
}

// Installed returns the installed toolchain, working in a directory that ends with the test.
func Installed(tb testing.TB) *Toolchain {
	tb.Helper()
	return InstalledIn(tb, "")
}

// InstalledIn is [Installed] for the toolchain in goroot.
func InstalledIn(tb testing.TB, goroot string) *Toolchain {
	tb.Helper()
	if runtime.GOOS != "linux" {
		tb.Skip("the answers are those of Linux")
	}
	tc, err := NewToolchain(goroot, tb.TempDir())
	if err != nil {
		tb.Fatal(err)
	}
	return tc
}

// Root returns the toolchain's GOROOT.
func (tc *Toolchain) Root() string { return tc.goroot }

// Output runs the named case under the installed toolchain and returns what it printed.
func Output(tb testing.TB, name string) string {
	tb.Helper()
	tc := Installed(tb)
	cases := Cases(tc.Release)
	i := slices.IndexFunc(cases, func(c Case) bool { return c.Name == name })
	if i < 0 {
		tb.Fatalf("no case %q for %s", name, tc.Release)
	}
	return tc.MustRun(tb, cases[i])
}

// Crowd returns the panic of a real program with n goroutines blocked in one place, and main.
func Crowd(tb testing.TB, n int) string {
	tb.Helper()
	return Installed(tb).MustRun(tb, Case{Name: "crowd", Program: Crasher, Args: []string{"crowd", strconv.Itoa(n)}})
}

// MustRun is Run for a test.
func (tc *Toolchain) MustRun(tb testing.TB, c Case) string {
	tb.Helper()
	f, err := tc.Run(c)
	if err != nil {
		tb.Fatal(err)
	}
	return f.Text
}

// Run runs a case. The text is its standard error, with this machine's paths replaced by usual ones.
// A test's or a library's standard output is there too.
func (tc *Toolchain) Run(c Case) (Fixture, error) {
	binary, err := tc.Build(c.Program)
	if err != nil {
		return Fixture{}, err
	}
	for range maxAttempts {
		f, err := tc.runOnce(binary, c)
		if err != nil || c.Twice == "" || strings.Count(f.Text, c.Twice) == 2 {
			return f, err
		}
	}
	return Fixture{}, fmt.Errorf("%s: never printed %q twice in %d runs", c.Name, c.Twice, maxAttempts)
}

func (tc *Toolchain) runOnce(binary string, c Case) (Fixture, error) {
	ctx, cancel := context.WithTimeout(context.Background(), runTimeout)
	defer cancel()

	// A shell turns core files off, which GOTRACEBACK=crash would leave behind.
	cmd := exec.CommandContext(ctx, "sh", append([]string{"-c", `ulimit -c 0 && exec "$0" "$@"`, binary}, c.Args...)...)
	cmd.Dir = tc.dir
	cmd.Env = append([]string{"GOMAXPROCS=2"}, c.Env...)
	var stdout, output bytes.Buffer
	cmd.Stderr = &output
	if c.Program.runsGo {
		cmd.Dir = filepath.Join(tc.dir, c.Program.module)
		cmd.Env = slices.Concat(tc.goCommand(cmd.Dir).Env, words("CGO_ENABLED=0", "PATH="+filepath.Join(tc.goroot, "bin")))
	}
	switch {
	case c.BothChannels:
		cmd.Stdout = &stdout
	case c.Program.test || c.Program.module == libraries.module:
		cmd.Stdout = &output // one pipe for both keeps their order
	}
	var err error
	if c.Signal == 0 {
		err = cmd.Run()
	} else {
		err = runAndSignal(cmd, c.Signal)
	}
	if _, failed := errors.AsType[*exec.ExitError](err); err != nil && !failed || ctx.Err() != nil {
		return Fixture{}, fmt.Errorf("%s: %w\n%s", c.Name, errors.Join(err, ctx.Err()), &output)
	}
	usual := strings.NewReplacer(tc.dir, "/build", filepath.Base(tc.dir)+"/libraries", "build/libraries", tc.goroot, "/usr/local/go", tc.modCache, "/go/pkg/mod").Replace
	return Fixture{Case: c, Release: tc.Release, Text: usual(stdout.String() + output.String()), Stdout: usual(stdout.String())}, nil
}

func runAndSignal(cmd *exec.Cmd, signal os.Signal) error {
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	if bufio.NewScanner(stdout).Scan() {
		time.Sleep(50 * time.Millisecond) // mostly asleep by now; the answers hold either way
		err = cmd.Process.Signal(signal)
	}
	return errors.Join(err, cmd.Wait())
}

// Build returns the path of p's binary, which it builds once.
func (tc *Toolchain) Build(p Program) (string, error) {
	if binary, ok := tc.built[p]; ok {
		return binary, nil
	}
	source, err := tc.copyModule(p.module)
	if err != nil {
		return "", err
	}
	binary := filepath.Join(tc.dir, "program"+strconv.Itoa(len(tc.built)))
	args := []string{"build"}
	if p.test {
		args = []string{"test", "-c", "-vet=off"}
	}
	cmd := tc.goCommand(source, slices.Concat(args, strings.Fields(p.flags), []string{"-o", binary, p.pkg})...)
	// Linked with C, a program never reports a deadlock.
	cgo := "CGO_ENABLED=0"
	if strings.HasPrefix(p.pkg, withCgo.pkg) || strings.Contains(p.flags, racer.flags) {
		cgo = "CGO_ENABLED=1"
	}
	cmd.Env = append(cmd.Env, cgo)
	if p.experiment != "" && tc.Release == "go1.26" {
		cmd.Env = append(cmd.Env, "GOEXPERIMENT="+p.experiment)
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	tc.built[p] = binary
	return binary, nil
}

func (tc *Toolchain) goCommand(dir string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(tc.goroot, "bin", "go"), args...)
	cmd.Dir = dir
	// A packaged toolchain may name its packager's C compiler.
	cmd.Env = slices.Concat([]string{"CC=gcc"}, os.Environ(),
		[]string{"GOROOT=" + tc.goroot, "GO111MODULE=on", "GOTOOLCHAIN=local", "GOWORK=off", "GOFLAGS=-mod=readonly", "PWD=" + dir})
	return cmd
}

// copyModule gives the toolchain a copy of a module, in which it behaves as its own release does.
func (tc *Toolchain) copyModule(name string) (string, error) {
	dir := filepath.Join(tc.dir, name)
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	root, err := testdata()
	if err != nil {
		return "", err
	}
	if err := os.CopyFS(dir, os.DirFS(filepath.Join(root, name))); err != nil {
		return "", err
	}
	if name == Crasher.module {
		goMod := "module example.com/crasher\n\ngo " + strings.TrimPrefix(tc.Release, "go") + "\n"
		if err := os.WriteFile(filepath.Join(dir, "go.mod"), []byte(goMod), 0o600); err != nil {
			return "", err
		}
	}
	if tc.Edit == nil {
		return dir, nil
	}
	return dir, filepath.WalkDir(dir, func(path string, _ os.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" {
			return err
		}
		source, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		return os.WriteFile(path, []byte(tc.Edit(string(source))), 0o600)
	})
}
