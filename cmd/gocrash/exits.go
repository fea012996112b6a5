package main

import (
	"cmp"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/otel-gocrash/gocrash/internal/exits"
	"github.com/otel-gocrash/gocrash/internal/lastlines"
)

const (
	// keptLines is how far back a program's last words are looked for. A syslog has others' lines between.
	keptLines = 100
	// exitDelay is how long a death in a live log waits for a dump that explains it.
	exitDelay = 2 * idleTimeout
	tick      = time.Second
)

// sourceOf names a container's run by its file's path. Any other file has no name.
func sourceOf(name string) exits.Source {
	target, _ := filepath.EvalSymlinks(name)
	target, _ = filepath.Abs(cmp.Or(target, name))
	return exits.SourceOfFile(target)
}

// podsFirst orders files so that a pod is known when the kernel's log tells of a kill in it.
func podsFirst(names []string) []string {
	var pods, others []string
	for _, name := range names {
		if sourceOf(name).Container != "" {
			pods = append(pods, name)
		} else {
			others = append(others, name)
		}
	}
	return append(pods, others...)
}

// A logLine is where a death is reported.
type logLine struct {
	position
	text string
}

// A process is a container's run, which may have several files, or else one file.
type process struct {
	exits.Source
	lines []string
	last  logLine
}

// A deathWatch finds the deaths that left no stack, in all the logs of a run. It is safe for concurrent use.
type deathWatch struct {
	mu        sync.Mutex
	watcher   *exits.Watcher[*logLine]
	processes []*process // by their key
	runs      map[exits.Source]*process
	now       time.Time // stands still for files, so that a slow disk changes no result
}

func newDeathWatch() *deathWatch {
	w := &deathWatch{runs: map[exits.Source]*process{}, now: time.Unix(0, 0)}
	w.watcher = exits.NewWatcher[*logLine](func(key lastlines.Key) []string { return slices.Clone(w.processes[key].lines) })
	return w
}

// begin returns the process that wrote a file.
func (w *deathWatch) begin(name string) *process {
	w.mu.Lock()
	defer w.mu.Unlock()
	source := sourceOf(name)
	p := w.runs[source]
	if p == nil || source.Container == "" {
		p = &process{Source: source, last: logLine{position: position{displayName(name), 1}}}
		p.Process = lastlines.Key(len(w.processes))
		w.processes, w.runs[source] = append(w.processes, p), p
		w.watcher.Began(p.Source, &p.last, w.now)
	}
	return p
}

func (w *deathWatch) line(p *process, line logLine) {
	w.mu.Lock()
	defer w.mu.Unlock()
	p.lines, p.last = append(p.lines[max(len(p.lines)-keptLines+1, 0):], line.text), line
	if exits.MayTell(line.text) {
		w.watcher.Read(p.Source, uint64(line.line), line.text, new(line), w.now)
	}
}

func (w *deathWatch) dump(p *process, c *incident) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if c.Dump.Kind.Fatal() {
		w.watcher.Dumped(p.Source, uint64(c.Line), c.Text, c.Dump.Message, w.now)
	}
}

// follow reports the deaths in a live log as they become certain, until stop is called.
func (w *deathWatch) follow(report func([]exits.Death[*logLine])) (stop func()) {
	ticker, stopped := time.NewTicker(tick), make(chan struct{})
	go func() {
		for {
			select {
			case <-ticker.C:
				report(w.advance())
			case <-stopped:
				return
			}
		}
	}()
	return func() {
		ticker.Stop()
		stopped <- struct{}{}
	}
}

func (w *deathWatch) advance() []exits.Death[*logLine] {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.now = w.now.Add(tick)
	return w.watcher.Due(w.now.Add(-exitDelay))
}
