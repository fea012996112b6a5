// Command mkfixtures writes testdata/fixtures/RELEASE/ with the toolchain in -goroot.
package main

import (
	"errors"
	"flag"
	"log"
	"os"
	"path/filepath"
	"regexp"

	"github.com/otel-gocrash/gocrash/internal/testing/crashtest"
)

func main() {
	goroot := flag.String("goroot", "", "the toolchain's `directory` (default: the installed one)")
	only := flag.String("run", "", "make only the cases that match this `regexp`")
	flag.Parse()
	log.SetFlags(0)
	if err := run(*goroot, *only); err != nil {
		log.Fatal("mkfixtures: ", err)
	}
}

func run(goroot, only string) error {
	wanted, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	work, err := os.MkdirTemp("", "mkfixtures")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	toolchain, err := crashtest.NewToolchain(goroot, work)
	if err != nil {
		return err
	}
	dir, err := crashtest.FixtureDir()
	if err != nil {
		return err
	}
	dir = filepath.Join(dir, toolchain.Release)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}

	var errs []error
	for _, c := range crashtest.Cases(toolchain.Release) {
		if !wanted.MatchString(c.Name) {
			continue
		}
		f, err := toolchain.Run(c)
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, c.Name+".log"), []byte(f.Text), 0o644)
		}
		if err == nil && c.BothChannels {
			err = os.WriteFile(filepath.Join(dir, c.Name+".stdout"), []byte(f.Stdout), 0o644)
		}
		errs = append(errs, err)
	}
	log.Print("wrote ", dir)
	return errors.Join(errs...)
}
