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

// tries is how often a program is run until it hangs and all else has come to rest. Many need a rare interleaving.
const tries = 20

var (
	leakMark     = []byte(" (leaked)")
	leakedOnLock = regexp.MustCompile(`\[sync\.(RW)?Mutex\.R?Lock \(leaked\)`)
)

// run returns a program's stacks, with the runtime's leak marks, and whether it hangs as its class says.
func (s *suite) run(p program) (text []byte, hangs bool, _ error) {
	for try := range tries {
		cmd := exec.Command(s.executable, p.name)
		cmd.Env = append(os.Environ(), "GODEBUG=asyncpreemptoff=1", "GOMAXPROCS="+strconv.Itoa(1+try%4))
		out, err := cmd.Output()
		if err != nil {
			return nil, false, fmt.Errorf("%s: %w", p.name, err)
		}
		leaks := leakedOnLock.Match(out) || !p.isLockBug() && bytes.Contains(out, leakMark)
		if leaks || !hangs {
			text, hangs = out, leaks
		}
		if hangs && !bytes.Contains(text, []byte("[runnable")) {
			break
		}
	}
	return text, hangs, nil
}

// resting matches the header of a goroutine that waits for another.
var resting = regexp.MustCompile(`(?m)^(goroutine \d+ \[(?:chan|select|sync)[^\]]*)\]:`)

// views returns a dump with its leak marks, which only the scorer sees, without them, and as it
// would be printed a minute later if nothing moved.
func views(text []byte) (marked, plain, later *parser.Dump, _ error) {
	unmarked := bytes.ReplaceAll(text, leakMark, nil)
	var all []*parser.Dump
	for _, view := range [][]byte{text, unmarked, resting.ReplaceAll(unmarked, []byte("$1, 1 minutes]:"))} {
		dumps, err := parser.Parse(bytes.NewReader(view))
		if err != nil || len(dumps) != 1 {
			return nil, nil, nil, errors.Join(fmt.Errorf("it printed %d dumps", len(dumps)), err)
		}
		all = append(all, dumps[0])
	}
	return all[0], all[1], all[2], nil
}

func (p program) isLockBug() bool { return classFindings[strings.ToLower(p.class)] != nil }
