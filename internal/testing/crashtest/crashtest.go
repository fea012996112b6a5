// Package crashtest gives tests real crashes with their right answers: live, from the programs in
// testdata/ under the installed toolchain, and as fixtures that several Go releases printed.
package crashtest

import (
	"errors"
	"fmt"
	"go/version"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

// A Case is one way to run a program, and what it then prints.
type Case struct {
	Name    string
	Program Program
	Args    []string
	Env     []string
	Signal  syscall.Signal // sent when the program says that it is ready
	Twice   string         // the program runs again until it has printed this twice, which takes luck
	// BothChannels says that the program prints on standard output, and then dies on standard error.
	BothChannels bool

	Since, Before string // the releases for which the case holds, such as "go1.21"; "" is open
	FixtureOnly   bool   // too slow for a test, or needs other modules
	Wrapped       bool   // it takes the driver to read, as a dump inside a structured record does

	// Bug is equal for cases that must share a fingerprint, and differs for those that must not.
	Bug string
	// Want has an answer for each dump, in order.
	Want []Answer
	// Ordinary has a part of each line that belongs to no dump, and so to no message.
	Ordinary []string
}

// An Answer is what a dump means, known from what the program does.
type Answer struct {
	Kind       parser.Kind
	Message    string // a part of it
	Cause      schema.CauseKind
	ErrorType  string // checked unless empty
	Function   string // the culprit, "" for none, or Unknown
	File       string // the base name of the culprit's file; checked unless empty
	Goroutines int    // checked unless 0: the runtime's own vary
	Findings   []schema.FindingKind
	Says       string // a part of the diagnosis
}

// Unknown stands for a culprit that chance or the compiler picks.
const Unknown = "?"

// Check returns an error that lists how dumps differ from the case's answers, or nil.
func (c Case) Check(dumps []*parser.Dump) error {
	if c.Twice != "" && len(c.Want) == 2 && len(dumps) == 1 && dumps[0].Count == 2 {
		both := c.Want[0] // a prefix has shown that one process printed them
		both.Goroutines = 2
		c.Want = one(both)
	}
	if len(dumps) != len(c.Want) {
		return fmt.Errorf("%s: %d dumps, want %d", c.Name, len(dumps), len(c.Want))
	}
	var errs []error
	for i, want := range c.Want {
		d, r := dumps[i], crash.Examine(dumps[i], crash.Options{})
		expect := func(ok bool, field string, got, want any) {
			if !ok {
				errs = append(errs, fmt.Errorf("%s: dump %d: %s is %#v, want %#v", c.Name, i+1, field, got, want))
			}
		}
		expect(d.Kind == want.Kind, "kind", d.Kind, want.Kind)
		expect(strings.Contains(d.Message, want.Message), "message", d.Message, want.Message)
		expect(r.Cause == want.Cause, "cause", r.Cause, want.Cause)
		expect(want.ErrorType == "" || r.ErrorType == want.ErrorType, "error type", r.ErrorType, want.ErrorType)
		expect(want.Function == Unknown || r.Culprit.Function == want.Function, "culprit", r.Culprit.Function, want.Function)
		expect(want.File == "" || filepath.Base(r.Culprit.File) == want.File, "culprit's file", r.Culprit.File, want.File)
		expect(want.Goroutines == 0 || d.Count == want.Goroutines, "goroutine count", d.Count, want.Goroutines)
		expect(slices.Equal(r.FindingKinds(), want.Findings), "findings", r.FindingKinds(), want.Findings)
		expect(strings.Contains(r.Diagnosis, want.Says), "diagnosis", r.Diagnosis, want.Says)
		for _, line := range c.Ordinary {
			expect(!strings.Contains(d.Message, line), "message", d.Message, "none of "+line)
		}
	}
	return errors.Join(errs...)
}

// Cases returns the cases that hold for a release, such as "go1.17".
func Cases(release string) []Case {
	return slices.DeleteFunc(allCases(), func(c Case) bool {
		return c.Since != "" && version.Compare(release, c.Since) < 0 ||
			c.Before != "" && version.Compare(release, c.Before) >= 0
	})
}

// A Fixture is the committed output of a case under one release.
type Fixture struct {
	Case
	Release string
	Path    string
	Text    string
	Stdout  string // with BothChannels, the start of Text that came on standard output
}

// String returns a name such as "go1.17/nil-deref".
func (f Fixture) String() string { return f.Release + "/" + f.Name }

// Fixtures returns every fixture, oldest release first.
func Fixtures(tb testing.TB) []Fixture {
	tb.Helper()
	dir, err := FixtureDir()
	if err != nil {
		tb.Fatal(err)
	}
	releases, err := os.ReadDir(dir)
	if err != nil {
		tb.Fatal(err)
	}
	var all []Fixture
	for _, release := range releases {
		for _, c := range Cases(release.Name()) {
			path := filepath.Join(dir, release.Name(), c.Name+".log")
			f := Fixture{Case: c, Release: release.Name(), Path: path, Text: readFixture(tb, path)}
			if c.BothChannels {
				f.Stdout = readFixture(tb, strings.TrimSuffix(path, "log")+"stdout")
			}
			all = append(all, f)
		}
	}
	return all
}

func readFixture(tb testing.TB, path string) string {
	tb.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		tb.Fatalf("%v: run make fixtures", err)
	}
	return string(text)
}

// FixtureDir returns the directory that has a directory of fixtures for each release.
func FixtureDir() (string, error) {
	dir, err := testdata()
	return filepath.Join(dir, "fixtures"), err
}

// testdata finds the repository's testdata/ from any directory inside the repository.
func testdata() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "testdata", Crasher.module)); err == nil {
			return filepath.Join(dir, "testdata"), nil
		}
	}
	return "", errors.New("testdata/crasher is in no directory above this one")
}
