// Gobench scores the findings about hangs on the GoBench programs in the installed toolchain's tree,
// from the dump alone and with the source. It fails if either falls short of its goal.
//
//	go run ./internal/testing/gobench [-run REGEXP] [-v]
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"text/tabwriter"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/crash/hang"
	"github.com/otel-gocrash/gocrash/internal/source"
)

// goal is the least share of right answers, in percent.
const goal = 90

func main() {
	log.SetFlags(0)
	only := flag.String("run", "", "score only the programs whose name matches")
	verbose := flag.Bool("v", false, "print each sentence")
	flag.Parse()
	pattern, err := regexp.Compile(*only)
	if err == nil {
		err = run(pattern, *verbose)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(only *regexp.Regexp, verbose bool) error {
	suite, err := buildSuite()
	if err != nil {
		return err
	}
	defer os.RemoveAll(suite.scratch)
	tree, err := source.Open(suite.dir, func(string) {})
	if err != nil {
		return err
	}

	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "program\tpublished class\tdump alone\twith the source")
	var alone, read tally
	var others rootTally
	for _, p := range suite.programs {
		if !only.MatchString(p.name) {
			continue
		}
		text, hangs, err := suite.run(p)
		if err != nil {
			return err
		}
		marked, dump, later, err := views(text)
		if err != nil {
			return fmt.Errorf("%s: %w", p.name, err)
		}
		guess := crash.Examine(dump, crash.Options{})
		code, err := tree.Load(guess)
		if err != nil {
			return fmt.Errorf("%s: %w", p.name, err)
		}
		reading := crash.Examine(dump, crash.Options{Source: func(*crash.Report) hang.Source { return code }})
		a, b := alone.add(p, hangs, guess), read.add(p, hangs, reading)
		switch {
		case !hangs:
			b += " (it did not hang in this way)"
		case !p.isLockBug():
			guess = crash.Examine(later, crash.Options{MaxStacks: 1})
			a = others.add(marked, guess)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", p.name, p.class, a, b)
		if verbose {
			log.Printf("%s\n  %s\n  %s", p.name, guess.Diagnosis, reading.Diagnosis)
		}
	}
	if err := table.Flush(); err != nil {
		return err
	}
	fmt.Printf("\nFrom the dump alone: %s\nWith the source:     %s\nOther bugs:          %s\n", alone, read, others)
	if alone.namedRight*100 < alone.named*goal || read.bugsRight*100 < read.bugs*goal || read.bugs == 0 || others.right*100 < others.named*goal {
		return errors.New("short of the goal: 90% of the named blockers and roots from the dump alone, and of the lock bugs with the source")
	}
	return nil
}
