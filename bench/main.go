// Bench measures gocrash beside what people would use instead, and prints a Markdown table.
// docs/performance.md gives the method.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"slices"
	"strings"
)

type experiment struct {
	name string
	run  func(*bench) ([]row, error)
}

var experiments = []experiment{
	{"ordinary", (*bench).ordinary},
	{"recombine", (*bench).recombine},
	{"shipped", (*bench).shipped},
	{"open", (*bench).openStreams},
	{"near", (*bench).nearMisses},
	{"parse", (*bench).parse},
	{"journald", (*bench).journald},
	{"command", (*bench).command},
	{"directory", (*bench).directory},
	{"floods", (*bench).floods},
	{"scale", (*bench).scale},
	{"callers", (*bench).callers},
	{"scan", (*bench).scan},
}

// A bench holds the settings of a run.
type bench struct {
	rounds   int
	lines    int
	profiles string // a directory, or ""

	shares map[string]share // that have been measured, by their profile's name
}

func main() {
	log.SetFlags(0)
	var names []string
	for _, e := range experiments {
		names = append(names, e.name)
	}
	b := bench{shares: map[string]share{}}
	flag.IntVar(&b.rounds, "rounds", 7, "how often each side runs")
	flag.IntVar(&b.lines, "lines", 1_000_000, "ordinary lines in a run of the collector; runs in process take a share")
	flag.StringVar(&b.profiles, "profiles", "", "a directory in which to keep the collector's CPU profiles")
	rows := flag.String("rows", strings.Join(names, ","), "which rows to measure")
	flag.Parse()

	chosen := strings.Split(*rows, ",")
	for _, name := range chosen {
		if !slices.Contains(names, name) {
			log.Fatalf("-rows takes %s; got %q", strings.Join(names, ", "), name)
		}
	}
	if b.rounds < 1 || b.lines < 1000 || flag.NArg() > 0 {
		log.Fatal("-rounds must be at least 1 and -lines at least 1000, and there are no arguments")
	}

	// Rows are printed as they come, so that a late failure loses none.
	fmt.Println(tableHead)
	for _, e := range experiments {
		if !slices.Contains(chosen, e.name) {
			continue
		}
		measured, err := e.run(&b)
		if err != nil {
			log.Fatalf("%s: %v", e.name, err)
		}
		for _, r := range measured {
			fmt.Println(r)
		}
	}
	fmt.Printf("\nRounds: %d. %s, %s/%s, %d cores%s.\n",
		b.rounds, runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), cpuModel())
}

func cpuModel() string {
	info, _ := os.ReadFile("/proc/cpuinfo") // only Linux has it
	for line := range strings.Lines(string(info)) {
		if name, model, _ := strings.Cut(line, ":"); strings.TrimSpace(name) == "model name" {
			return " of " + strings.TrimSpace(model)
		}
	}
	return ""
}
