package main

import (
	"errors"
	"flag"
	"io"
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/links"
	"github.com/otel-gocrash/gocrash/internal/logfile"
	"github.com/otel-gocrash/gocrash/internal/render"
	"github.com/otel-gocrash/gocrash/internal/render/otlp"
	"github.com/otel-gocrash/gocrash/parser"
)

const usage = `gocrash finds Go panics, fatal errors and goroutine dumps in logs, and says
what went wrong.

Usage:
  gocrash [flags] [FILE, DIRECTORY or ADDRESS...]

With none, or for -, it reads standard input, and reports as the log comes.
Lines may have a platform's prefix or be wrapped in JSON. It reads archives,
compressed files, UTF-16, an export that is one JSON array, and a binary
goroutine profile. An ADDRESS serves pprof, such as http://localhost:6060.

Flags:
  --format FORMAT   text: a short report (the default)
                    html: one page to browse and pass on, which works offline
                    markdown: a summary for a CI job, a ticket or a chat
                    github: annotations for GitHub Actions
                    json: a line for each dump, with the processor's attributes
                    pprof: a goroutine profile for go tool pprof
  --bug ID          report only this bug, with its whole stack and last lines
  --source DIR      the program's source: show the lines to blame, and work out
                    who holds each lock
  --exits           also find deaths that left no stack, in the logs of pods,
                    systemd and the kernel
  --fail            exit with 1 if a crash is found (any type but stack_dump)
  --fail-on TYPES   exit with 1 only for these types: panic, fatal_error,
                    signal, test_timeout, log_fatal, recovered_panic,
                    data_race, stack_dump, exit
  --ignore IDS      bug ids or fingerprints that do not fail the run
  --baseline FILE   an earlier run's JSON: mark the bugs that it lacks as new,
                    and let only those fail the run
  --modules LIST    import path prefixes of your own code, which is blamed
                    before a dependency
  --helpers LIST    packages or functions of your own that only fail for their
                    caller, which is then blamed
  --repository MODULE=URL
                    a module's repository, for the link to the line to blame
  --release-field FIELD
                    the field of a program's own records that names its
                    version (service.version)
  --explain         say why each dump was read as it was
  --max-stacks N    groups of goroutines to show (5, or 10 in json)
  --version         print the version
  --help            print this text

Part the items of a list with commas.

Examples:
  kubectl logs -f my-pod | gocrash
  gocrash --exits /var/log/pods
  gocrash --source . hang.log
  gocrash --fail-on panic,fatal_error,test_timeout,data_race test.log
  gocrash --format html bundle.tgz > report.html

Exit codes:
  0    all input was read
  1    with --fail or --fail-on: a crash was found
  2    a wrong flag, or a dump may have been missed: standard error says why
  130  interrupted (143 for SIGTERM), after reporting what was read

Colour is used only on a terminal, and never if NO_COLOR is set.
`

type formatName string

const (
	formatText     formatName = "text"
	formatHTML     formatName = "html"
	formatMarkdown formatName = "markdown"
	formatGitHub   formatName = "github"
	formatJSON     formatName = "json"
	formatPprof    formatName = "pprof"
)

var formatNames = []formatName{formatText, formatHTML, formatMarkdown, formatGitHub, formatJSON, formatPprof}

// defaultStacks is how many groups fit a screen. JSON has as many as the processor emits.
const defaultStacks = 5

type options struct {
	crash.Options
	gate
	format       formatName
	bug          string // an id or a fingerprint
	source       string
	exits        bool
	explain      bool
	releaseField string
	repositories links.Repositories
	version      bool
	files        []string
}

func parseOptions(args []string) (options, error) {
	opts := options{format: formatText, repositories: links.Repositories{}}
	flags := flag.NewFlagSet("gocrash", flag.ContinueOnError)
	flags.SetOutput(io.Discard) // the caller reports errors, and usage has the descriptions
	flags.BoolVar(&opts.fail, "fail", false, "")
	flags.Func("fail-on", "", opts.addTypes)
	flags.Func("ignore", "", appendTo(&opts.ignored))
	flags.Func("modules", "", appendTo(&opts.Modules))
	flags.Func("helpers", "", appendTo(&opts.Helpers))
	flags.Func("baseline", "", opts.readBaseline)
	flags.StringVar(&opts.bug, "bug", "", "")
	flags.BoolVar(&opts.exits, "exits", false, "")
	flags.BoolVar(&opts.explain, "explain", false, "")
	flags.StringVar(&opts.releaseField, "release-field", logfile.ReleaseField, "")
	flags.StringVar(&opts.source, "source", "", "")
	flags.BoolVar(&opts.version, "version", false, "")
	flags.IntVar(&opts.MaxStacks, "max-stacks", defaultStacks, "")
	flags.Func("format", "", func(value string) error {
		opts.format = formatName(value)
		if !slices.Contains(formatNames, opts.format) {
			return errors.New("want one of " + render.Join(formatNames))
		}
		return nil
	})
	flags.Func("repository", "", func(value string) error {
		module, address, _ := strings.Cut(value, "=")
		opts.repositories[module] = address
		return opts.repositories.Validate()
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
		opts.MaxStacks = otlp.DefaultMaxStacks
	}
	return opts, nil
}

// appendTo reads a flag that takes a list, and may come again.
func appendTo(items *[]string) func(string) error {
	return func(value string) error {
		*items = append(*items, list(value)...)
		return nil
	}
}

func list(value string) []string { return strings.Fields(strings.ReplaceAll(value, ",", " ")) }
