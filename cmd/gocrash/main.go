// Command gocrash finds Go crash dumps in logs and says what went wrong.
//
//	kubectl logs --previous my-pod | gocrash
//
// It reads files, directories or standard input. See gocrash --help.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/otel-gocrash/gocrash/internal/render"
)

// version is set with -ldflags "-X main.version=v1.2.3".
var version string

// Exit codes.
const (
	exitOK      = 0
	exitCrashed = 1 // only with --fail or --fail-on
	exitTrouble = 2
	exitSignal  = 128 // plus the signal's number, as a shell has it
)

// A console is the process's standard streams.
type console struct {
	in       io.Reader
	out, err io.Writer

	inTerminal               bool
	outTerminal, errTerminal terminal
}

func main() {
	// Little stays alive, so the garbage collector would run every 4 MiB. It counts these pages, which nothing touches.
	headroom := make([]byte, 16<<20)
	code := run(untilSignal(), os.Args[1:], console{
		in: os.Stdin, out: os.Stdout, err: os.Stderr,
		inTerminal:  terminalOf(os.Stdin).present,
		outTerminal: terminalOf(os.Stdout),
		errTerminal: terminalOf(os.Stderr),
	})
	runtime.KeepAlive(headroom)
	os.Exit(code)
}

func run(ctx context.Context, args []string, con console) int {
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
	return report(ctx, opts, con)
}

func (c console) warn(format string, args ...any) {
	fmt.Fprintln(c.err, "gocrash:", render.Visible(fmt.Sprintf(format, args...)))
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
