package main

import (
	"errors"
	"flag"
	"io"
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/logfile"
	"github.com/otel-gocrash/gocrash/parser"
)

const usage = `gocrash finds Go panics, fatal errors and goroutine dumps in logs, and says
what went wrong.

Usage:
  gocrash [flags] [FILE or DIRECTORY...]

With none, or for -, it reads standard input, and reports as the log comes.
Lines may have a platform's prefix or be wrapped in JSON. It reads gzip, UTF-16
and an export that is one JSON array.

Flags:
  --format FORMAT   text: a short report (the default)
                    json: a line for each dump, with the processor's attributes
                    pprof: a goroutine profile for go tool pprof
  --source DIR      the program's source: show the lines to blame, and work out
                    who holds each lock
  --exits           also find deaths that left no stack, in the logs of pods,
                    systemd and the kernel
  --fail            exit with 1 if a crash is found (any type but stack_dump)
  --fail-on TYPES   exit with 1 only for these types: panic, fatal_error,
                    signal, test_timeout, log_fatal, recovered_panic,
                    data_race, stack_dump, exit
  --ignore IDS      bug ids or fingerprints that do not fail the run
  --modules LIST    import path prefixes of your own code, which is blamed
                    before a dependency
  --helpers LIST    packages or functions of your own that only fail for their
                    caller, which is then blamed
  --release-field FIELD
                    the field of a program's own records that names its
                    version (service.version)
  --explain         say why each dump was read as it was
  --max-stacks N    groups of goroutines to show (5 in text, 10 in json)
  --version         print the version
  --help            print this text

Part the items of a list with commas.

Examples:
  kubectl logs -f my-pod | gocrash
  gocrash --exits /var/log/pods
  gocrash --source . hang.log
  gocrash --fail-on panic,fatal_error,test_timeout,data_race test.log
  gocrash --format pprof app.log.gz > crash.pprof

Exit codes:
  0    all input was read
  1    with --fail or --fail-on: a crash was found
  2    a wrong flag, or a dump may have been missed: standard error says why
  130  interrupted (143 for SIGTERM), after reporting what was read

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
	crash.Options
	gate
	format       formatName
	source       string
	exits        bool
	explain      bool
	releaseField string
	version      bool
	files        []string
}

func parseOptions(args []string) (options, error) {
	opts := options{format: formatText}
	flags := flag.NewFlagSet("gocrash", flag.ContinueOnError)
	flags.SetOutput(io.Discard) // the caller reports errors, and usage has the descriptions
	flags.BoolVar(&opts.fail, "fail", false, "")
	flags.Func("fail-on", "", opts.addTypes)
	flags.Func("ignore", "", func(value string) error {
		opts.ignored = append(opts.ignored, list(value)...)
		return nil
	})
	flags.BoolVar(&opts.exits, "exits", false, "")
	flags.BoolVar(&opts.explain, "explain", false, "")
	flags.StringVar(&opts.releaseField, "release-field", logfile.ReleaseField, "")
	flags.StringVar(&opts.source, "source", "", "")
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
		opts.Modules = append(opts.Modules, list(value)...)
		return nil
	})

	flags.Func("helpers", "", func(value string) error {
		opts.Helpers = append(opts.Helpers, list(value)...)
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
	if slices.Contains(opts.types, parser.Exit) && !opts.exits {
		return opts, errors.New("--fail-on exit needs --exits")
	}
	chosen := false
	flags.Visit(func(f *flag.Flag) { chosen = chosen || f.Name == "max-stacks" })
	if !chosen && opts.format == formatJSON {
		opts.MaxStacks = defaultJSONStacks
	}
	return opts, nil
}

func list(value string) []string { return strings.Fields(strings.ReplaceAll(value, ",", " ")) }
