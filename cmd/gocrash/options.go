package main

import (
	"errors"
	"flag"
	"io"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/diagnose"
)

const usage = `gocrash finds Go panics, fatal errors and goroutine dumps in logs, and says what went wrong.

Usage:
  gocrash [flags] [FILE...]

With no FILE, or for -, it reads standard input. Any prefix or wrapping of the
lines is understood, as are gzip and UTF-16.

Flags:
  --format FORMAT   text: a short report (the default)
                    json: a line for each dump, with the processor's attribute names
                    pprof: a goroutine profile for go tool pprof
  --fail            exit with 1 if a crash is found (any dump but a plain stack dump)
  --modules LIST    import path prefixes of your own code, parted by commas;
                    it is blamed before a dependency
  --max-stacks N    show the N largest groups of goroutines (default 5 in text, 10 in json)
  --version         print the version
  --help            print this text

Examples:
  kubectl logs --previous my-pod | gocrash
  gocrash --fail test.log
  gocrash --format pprof app.log.gz > crash.pprof && go tool pprof -top crash.pprof

Exit codes:
  0  all input was read
  1  with --fail: a crash was found
  2  a wrong flag, or a file that could not be read (the others are still read)

Colour is used only on a terminal, and never if NO_COLOR is set.
`

type formatName string

const (
	formatText  formatName = "text"
	formatJSON  formatName = "json"
	formatPprof formatName = "pprof"
)

// How many groups are shown: in text what fits a screen, in JSON what the processor emits.
const (
	defaultTextStacks = 5
	defaultJSONStacks = 10
)

type options struct {
	diagnose.Options
	format  formatName
	fail    bool
	version bool
	files   []string
}

func parseOptions(args []string) (options, error) {
	opts := options{format: formatText}
	flags := flag.NewFlagSet("gocrash", flag.ContinueOnError)
	flags.SetOutput(io.Discard) // the caller reports errors, and usage has the descriptions
	flags.BoolVar(&opts.fail, "fail", false, "")
	flags.BoolVar(&opts.version, "version", false, "")
	flags.IntVar(&opts.MaxStacks, "max-stacks", defaultTextStacks, "")
	flags.Func("format", "", func(value string) error {
		switch opts.format = formatName(value); opts.format {
		case formatText, formatJSON, formatPprof:
			return nil
		default:
			return errors.New("want text, json or pprof")
		}
	})
	flags.Func("modules", "", func(value string) error {
		opts.Modules = append(opts.Modules, strings.Fields(strings.ReplaceAll(value, ",", " "))...)
		return nil
	})

	// Flags may follow files, up to "--".
	for len(args) > 0 {
		if err := flags.Parse(args); err != nil {
			return opts, err
		}
		rest := flags.Args()
		if taken := len(args) - len(rest); len(rest) == 0 || taken > 0 && args[taken-1] == "--" {
			opts.files = append(opts.files, rest...)
			break
		}
		opts.files, args = append(opts.files, rest[0]), rest[1:]
	}

	if opts.MaxStacks < 0 {
		return opts, errors.New("--max-stacks must be 0 or more")
	}
	chosen := false
	flags.Visit(func(f *flag.Flag) { chosen = chosen || f.Name == "max-stacks" })
	if !chosen && opts.format == formatJSON {
		opts.MaxStacks = defaultJSONStacks
	}
	return opts, nil
}
