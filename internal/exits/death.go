package exits

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/lastlines"
	"github.com/otel-gocrash/gocrash/parser"
)

// A Death is the end of a run that printed no stack.
type Death[T any] struct {
	// Origin and Process are those of the run, or else of the line that told of its end.
	Origin  T
	Process lastlines.Key
	Seq     uint64 // of that line; 0 for a restart
	// Name is the unit or program that died, if Origin is not its own but systemd's or the kernel's.
	Name  string
	Text  string   // the death in a line, for a record's body
	Lines []string // the run's last lines

	kind      parser.Kind
	message   string
	caller    parser.Frame
	forMemory bool
	evidence  string // a sentence
}

// Examine returns the death as a dump, and its report.
func (d Death[T]) Examine(opts crash.Options) (*parser.Dump, *crash.Report) {
	dump := &parser.Dump{Kind: d.kind, Message: d.message}
	var report *crash.Report
	switch {
	case d.forMemory:
		report = crash.ExamineOOMKill(dump)
	case d.caller != parser.Frame{}:
		// The caller is to blame, but it is no stack.
		called := *dump
		called.First.Frames = []parser.Frame{d.caller}
		report = crash.Examine(&called, opts)
		report.Dump = dump
	default:
		report = crash.Examine(dump, opts)
	}
	if report.Diagnosis == "" {
		report.Diagnosis = d.evidence
	}
	return dump, report
}

func (s *suspicion[T]) death() Death[T] {
	d := Death[T]{Origin: s.origin, Process: s.process(), Seq: s.seq, Lines: s.lines, kind: parser.Exit}
	if s.run != nil {
		d.Origin = s.run.origin
	}
	switch s.evidence {
	case byFatal:
		d.kind, d.message, d.caller = parser.LogFatal, s.fatal.message, s.fatal.caller
		d.evidence = "The program logged a fatal error, and printed no stack."
	case byRestart:
		d.message, d.forMemory = lastWords(s.lines), s.run.killedForMemory(s.at)
		d.evidence = fmt.Sprintf("The container restarted, and its run %d left no crash dump. "+
			"That does not prove a crash, or a Go program: it may have exited or been stopped.", s.run.Restarts)
		if d.forMemory {
			d.evidence = "The container restarted, probably because the kernel killed it for memory: it did kill a process in this pod."
		}
	case byNotice:
		d.message, d.forMemory, d.evidence = lastWords(s.lines), s.notice.kinds&forMemory != 0, s.notice.sentence()
		if s.run == nil {
			d.Name = cmp.Or(s.notice.unit, s.notice.command)
		}
	}
	d.Text = d.evidence
	if d.message != "" {
		d.Text = string(d.kind) + ": " + d.message
	}
	return d
}

func (n *notice) sentence() string {
	number, name, _ := strings.Cut(n.status, "/")
	switch {
	case n.kinds&byKernel != 0:
		return fmt.Sprintf("The kernel killed process %d (%s) for lack of memory.", n.pid, n.command)
	case n.kinds&forMemory != 0:
		return fmt.Sprintf("systemd says that a process of %s was killed for lack of memory.", n.unit)
	case n.signal:
		return fmt.Sprintf("systemd says that signal %s ended the main process of %s. It left no crash dump, and may be no Go program.", cmp.Or(name, number), n.unit)
	default:
		return fmt.Sprintf("systemd says that the main process of %s exited with status %s. It left no crash dump, and may be no Go program.", n.unit, number)
	}
}
