// Command gocrash finds Go crash dumps in logs and says what went wrong.
//
//	kubectl logs --previous my-pod | gocrash
//
// It runs the engine of the go_crash processor on files or standard input. See gocrash --help.
package main

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/otel-gocrash/gocrash/internal/diagnose"
	"github.com/otel-gocrash/gocrash/internal/engine"
	"github.com/otel-gocrash/gocrash/parser"
)

// version is set with -ldflags "-X main.version=v1.2.3".
var version string

// Exit codes.
const (
	exitOK      = 0
	exitCrashed = 1 // only with --fail
	exitTrouble = 2
)

// A console is the process's standard streams.
type console struct {
	in       io.Reader
	out, err io.Writer

	inTerminal               bool
	outTerminal, errTerminal terminal
}

func main() {
	os.Exit(run(os.Args[1:], console{
		in: os.Stdin, out: os.Stdout, err: os.Stderr,
		inTerminal:  terminalOf(os.Stdin).present,
		outTerminal: terminalOf(os.Stdout),
		errTerminal: terminalOf(os.Stderr),
	}))
}

// A crash is a dump, where it was found and what it means.
type crash struct {
	engine.Found
	diagnose.Report
	file string
}

func (c *crash) position() string { return fmt.Sprintf("%s:%d", c.file, c.Line) }

// A format writes crashes as they are found.
type format interface {
	add(*crash) error
	// finish is told whether any input could be read.
	finish(anyRead bool) error
}

func run(args []string, con console) int {
	opts, err := parseOptions(args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprint(con.out, usage)
		return exitOK
	case err != nil:
		con.warn("%v (see gocrash --help)", err)
		return exitTrouble
	case opts.version:
		fmt.Fprintln(con.out, "gocrash", buildVersion())
		return exitOK
	case len(opts.files) == 0 && con.inTerminal:
		fmt.Fprint(con.err, usage)
		return exitTrouble
	case opts.format == formatPprof && con.outTerminal.present:
		con.warn("a profile is binary: redirect it, as in gocrash --format pprof app.log > crash.pprof")
		return exitTrouble
	case len(opts.files) == 0:
		opts.files = []string{stdinArgument}
	}
	return report(opts, con)
}

func report(opts options, con console) int {
	out := bufio.NewWriter(con.out)
	var f format
	switch opts.format {
	case formatText:
		f = newTextFormat(out, con.outTerminal)
	case formatJSON:
		f = jsonFormat{out}
	case formatPprof:
		f = newPprofFormat(out, con.warn)
	}

	var crashed, anyRead, unreadable bool
	for _, name := range opts.files {
		meter := newProgress(con.err, con.errTerminal, displayName(name))
		var writeErr error
		reader := engine.NewReader(func(found engine.Found) {
			crashed = crashed || found.Dump.Kind != parser.StackDump
			meter.erase()
			if writeErr == nil {
				writeErr = f.add(&crash{Found: found, Report: diagnose.Examine(found.Dump, opts.Options), file: displayName(name)})
			}
			if writeErr == nil {
				writeErr = out.Flush()
			}
		})
		err := readLog(name, con.in, meter, func(line string) bool {
			reader.Line(line)
			return writeErr == nil
		})
		reader.Close() // what came before an error still counts
		meter.erase()
		if writeErr != nil {
			con.warn("cannot write the report: %v", writeErr)
			return exitTrouble
		}
		if err != nil {
			con.warn("%s: %v", displayName(name), err)
		}
		anyRead, unreadable = anyRead || err == nil, unreadable || err != nil
	}

	if err := errors.Join(f.finish(anyRead), out.Flush()); err != nil {
		con.warn("cannot write the report: %v", err)
		return exitTrouble
	}
	switch {
	case unreadable:
		return exitTrouble
	case crashed && opts.fail:
		return exitCrashed
	default:
		return exitOK
	}
}

func (c console) warn(format string, args ...any) {
	fmt.Fprintln(c.err, "gocrash:", visible(fmt.Sprintf(format, args...)))
}

func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
