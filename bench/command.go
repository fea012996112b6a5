package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
)

// command ends the log with a crash, so that each side must have read all of it.
func (b *bench) command() ([]row, error) {
	const copies = 4
	root, err := collectortest.Root()
	if err != nil {
		return nil, err
	}
	file, err := os.CreateTemp("", "gocrash-bench")
	if err != nil {
		return nil, err
	}
	defer os.Remove(file.Name())
	size, err := file.WriteString(strings.Repeat(join(logLines(b.lines, ordinaryMessages)), copies) + join(madeUpDump(1, 1)))
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, err
	}

	all, err := b.alternate(
		running(fmt.Sprintf("%s:%d\n", file.Name(), copies*b.lines+1), filepath.Join(root, "bin", "gocrash"), file.Name()),
		running("3\n", "rg", "-ci", "-e", "panic", "-e", "fatal", "-e", "goroutine", file.Name()))
	if err != nil {
		return nil, err
	}
	ours, ripgrep := all[0], all[1]
	return []row{{
		fmt.Sprintf("The command on %.0f MB of ordinary lines", float64(size)/1e6),
		"CPU ÷ that of `rg -ci -e panic -e fatal -e goroutine`", ours.cpu().over(ripgrep.cpu()).String(),
		fmt.Sprintf("%.0f and %.0f MB per CPU second", ours.megabytesPerSecond(size), ripgrep.megabytesPerSecond(size)),
	}}, nil
}

// running is a side that runs a program, which must print want.
func running(want, program string, args ...string) side {
	return func() (cost, error) {
		cmd := exec.Command(program, args...)
		out, err := cmd.CombinedOutput()
		if err == nil && !strings.Contains(string(out), want) {
			err = fmt.Errorf("got %q, want %q in it", out, want)
		}
		if err != nil {
			return cost{}, fmt.Errorf("%s: %w", program, err)
		}
		return cost{cpu: cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()}, nil
	}
}
