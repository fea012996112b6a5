package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
)

func builtCommand() (string, error) {
	root, err := collectortest.Root()
	return filepath.Join(root, "bin", "gocrash"), err
}

// writeLogs writes 0.log, 1.log and so on into a directory, which the caller removes.
func writeLogs(texts ...string) (dir string, err error) {
	dir, err = os.MkdirTemp("", "gocrash-bench")
	for i := 0; i < len(texts) && err == nil; i++ {
		err = os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".log")), []byte(texts[i]), 0o600)
	}
	return dir, err
}

// command ends the log with a crash, so that each side must have read all of it.
func (b *bench) command() ([]row, error) {
	const copies = 4
	text := strings.Repeat(join(logLines(b.lines, ordinaryMessages)), copies) + join(madeUpDump(1, 1))
	command, rootErr := builtCommand()
	dir, err := writeLogs(text)
	defer os.RemoveAll(dir)
	if err := errors.Join(rootErr, err); err != nil {
		return nil, err
	}

	file := filepath.Join(dir, "0.log")
	place := fmt.Sprintf("%s:%d\n", file, copies*b.lines+1)
	all, err := b.alternate(
		running("3\n", nil, "rg", "-ci", "-e", "panic", "-e", "fatal", "-e", "goroutine", file),
		running(place, nil, command, file), running(place, nil, command, "--exits", file))
	if err != nil {
		return nil, err
	}
	var rows []row
	for i, flags := range []string{"", ", with `--exits`"} {
		ours, ripgrep := all[i+1], all[0]
		rows = append(rows, row{
			fmt.Sprintf("The command on %.0f MB of ordinary lines%s", float64(len(text))/1e6, flags),
			"CPU ÷ that of `rg -ci -e panic -e fatal -e goroutine`", ours.cpu().over(ripgrep.cpu()).String(),
			fmt.Sprintf("%.0f and %.0f MB per CPU second", ours.megabytesPerSecond(len(text)), ripgrep.megabytesPerSecond(len(text))),
		})
	}
	return rows, nil
}

func (b *bench) directory() ([]row, error) {
	const files = 200
	text := join(logLines(b.lines/40, ordinaryMessages)) + join(madeUpDump(100, 10))
	command, rootErr := builtCommand()
	dir, err := writeLogs(slices.Repeat([]string{text}, files)...)
	defer os.RemoveAll(dir)
	if err := errors.Join(rootErr, err); err != nil {
		return nil, err
	}
	count := fmt.Sprint(files, " dumps")
	all, err := b.alternate(running(count, []string{"GOMAXPROCS=1"}, command, dir), running(count, []string{"GOMAXPROCS=2"}, command, dir))
	if err != nil {
		return nil, err
	}
	byClock := func(c cost) float64 { return c.wall.Seconds() }
	one, two := all[0].each(byClock), all[1].each(byClock)
	return []row{{
		fmt.Sprintf("The command on a directory of %d files, %.0f MB", files, float64(files*len(text))/1e6),
		"speed by the clock on two cores ÷ on one", one.over(two).String(), fmt.Sprintf("%.0f and %.0f ms", two.median()*1e3, one.median()*1e3),
	}}, nil
}

// running is a side that runs a program, which must print want.
func running(want string, env []string, program string, args ...string) side {
	return func() (cost, error) {
		cmd, began := exec.Command(program, args...), time.Now()
		cmd.Env = append(os.Environ(), env...)
		out, err := cmd.CombinedOutput()
		if err == nil && !strings.Contains(string(out), want) {
			err = fmt.Errorf("got %.2000q, want %q in it", out, want)
		}
		if err != nil {
			return cost{}, fmt.Errorf("%s: %w", program, err)
		}
		return cost{cpu: cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), wall: time.Since(began)}, nil
	}
}
