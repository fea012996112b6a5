package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"

	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
)

// lastRelease is the commit of release 0.1.0.
const lastRelease = "b734a8b"

// released builds the last release from the history, and returns the directory of its binaries.
var released = sync.OnceValues(func() (string, error) {
	root, err := collectortest.Root()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(root, ".build", "release-"+lastRelease)
	build := exec.Command("sh", "-ec", `mkdir -p "$1"; git archive "$2" | tar -xC "$1"; make -C "$1" build`, "sh", dir, lastRelease)
	build.Dir = root
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s: %w\n%s", lastRelease, err, out)
	}
	return filepath.Join(dir, "bin"), nil
})

// floods compares many small recovered panics with what they cost in the last release.
func (b *bench) floods() ([]row, error) {
	const work = "A flood of small recovered panics"
	panics := b.lines / 50
	lines := recoveredPanics(panics)
	bin, err := released()
	if err != nil {
		return nil, err
	}
	want := tally{dumps: panics, goroutines: panics}
	all, err := b.compare(load{files: oneFile(lines)}, pipeline{settings: withCrash, want: want},
		pipeline{withCrash, want, filepath.Join(bin, "otelcol-gocrash")}, pipeline{settings: plain, want: tally{others: len(lines)}})
	if err != nil {
		return nil, err
	}
	now, before, neither := all[0], all[1], all[2]
	inProcessor := row{
		work + ", in the processor", "CPU that gocrash adds ÷ that release 0.1.0 adds",
		now.cpu().minus(neither.cpu()).over(before.cpu().minus(neither.cpu())).String(),
		fmt.Sprintf("%.0f and %.0f µs a panic, and %.0f with neither", now.nanosPer(panics)/1e3, before.nanosPer(panics)/1e3, neither.nanosPer(panics)/1e3),
	}

	command, rootErr := builtCommand()
	dir, err := writeLogs(join(lines))
	defer os.RemoveAll(dir)
	if err := errors.Join(rootErr, err); err != nil {
		return nil, err
	}
	count := fmt.Sprintf("%d dumps, 1 bug", panics)
	all, err = b.alternate(running(count, nil, command, dir), running(count, nil, filepath.Join(bin, "gocrash"), dir))
	if err != nil {
		return nil, err
	}
	return []row{inProcessor, {
		work + ", in the command", "CPU ÷ release 0.1.0's", all[0].cpu().over(all[1].cpu()).String(),
		fmt.Sprintf("%.0f and %.0f µs a panic", all[0].nanosPer(panics)/1e3, all[1].nanosPer(panics)/1e3),
	}}, nil
}
