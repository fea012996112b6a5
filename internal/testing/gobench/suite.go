package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/otel-gocrash/gocrash/parser"
)

// A suite is the GoBench programs, built into one executable.
type suite struct {
	dir, scratch, executable string
	programs                 []program
}

// A program is one bug, with the class that GoBench gives it.
type program struct{ name, class string }

// classRow is a row of the suite's README: |[etcd#5509]|[pull request]|[patch]| Resource | Double locking |
var classRow = regexp.MustCompile(`(?m)^## (\w+)/(\d+)\n(?:.*\n)*?\| *\[.*\| *([^|]*?) *\| *$`)

// registration gives the name by which a program is run.
var registration = regexp.MustCompile(`register\("(\w+)"`)

func buildSuite() (*suite, error) {
	goroot, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return nil, err
	}
	s := &suite{dir: filepath.Join(string(bytes.TrimSpace(goroot)), "src/runtime/testdata/testgoroutineleakprofile/goker")}
	readme, err := os.ReadFile(filepath.Join(s.dir, "README.md"))
	if err != nil {
		return nil, fmt.Errorf("this toolchain lacks the GoBench programs: %w", err)
	}
	for _, row := range classRow.FindAllStringSubmatch(string(readme), -1) {
		code, err := os.ReadFile(filepath.Join(s.dir, strings.ToLower(row[1])+row[2]+".go"))
		name := registration.FindSubmatch(code)
		if name == nil {
			return nil, errors.Join(fmt.Errorf("no program for %s/%s", row[1], row[2]), err)
		}
		s.programs = append(s.programs, program{name: string(name[1]), class: row[3]})
	}

	if s.scratch, err = os.MkdirTemp("", "gobench"); err != nil {
		return nil, err
	}
	s.executable = filepath.Join(s.scratch, "goker")
	build := exec.Command("go", "build", "-o", s.executable, ".")
	build.Dir, build.Env, build.Stderr = s.dir, append(os.Environ(), "GOEXPERIMENT=goroutineleakprofile", "CGO_ENABLED=0"), os.Stderr
	if err := build.Run(); err != nil {
		return nil, fmt.Errorf("building the programs: %w", err)
	}
	return s, nil
}

// tries is how often a lock bug is run until it hangs and all else has come to rest. Many need a rare interleaving.
const tries = 20

var (
	leakMark     = []byte(" (leaked)")
	leakedOnLock = regexp.MustCompile(`\[sync\.(RW)?Mutex\.R?Lock \(leaked\)`)
)

// dump runs a program, and returns its stacks without the runtime's leak marks. Those only tell
// the scorer whether a goroutine hangs on a lock.
func (s *suite) dump(p program) (_ *parser.Dump, onLock bool, _ error) {
	var text []byte
	for try := range tries {
		cmd := exec.Command(s.executable, p.name)
		cmd.Env = append(os.Environ(), "GODEBUG=asyncpreemptoff=1", "GOMAXPROCS="+strconv.Itoa(1+try%4))
		out, err := cmd.Output()
		if err != nil {
			return nil, false, fmt.Errorf("%s: %w", p.name, err)
		}
		if hangs := leakedOnLock.Match(out); hangs || !onLock {
			text, onLock = out, hangs
		}
		if !p.isLockBug() || onLock && !bytes.Contains(text, []byte("[runnable")) {
			break
		}
	}
	dumps, err := parser.Parse(bytes.NewReader(bytes.ReplaceAll(text, leakMark, nil)))
	if err != nil || len(dumps) != 1 {
		return nil, false, errors.Join(fmt.Errorf("%s printed %d dumps", p.name, len(dumps)), err)
	}
	return dumps[0], onLock, nil
}

func (p program) isLockBug() bool { return classFindings[strings.ToLower(p.class)] != nil }
