package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/otel-gocrash/gocrash/parser"
)

var allTypes = []parser.Kind{
	parser.Panic, parser.FatalError, parser.FatalSignal, parser.TestTimeout, parser.LogFatal,
	parser.RecoveredPanic, parser.DataRace, parser.StackDump, parser.Exit,
}

// A gate decides which dumps fail the run.
type gate struct {
	fail    bool
	types   []parser.Kind // if there are any, they replace the rule of fail
	ignored []string      // bug ids and fingerprints
}

func (g *gate) addTypes(value string) error {
	names := list(value)
	if len(names) == 0 {
		return errors.New("want at least one type")
	}
	for _, name := range names {
		if !slices.Contains(allTypes, parser.Kind(name)) {
			return fmt.Errorf("%s is none of %s", name, join(allTypes))
		}
		g.types = append(g.types, parser.Kind(name))
	}
	return nil
}

func (g *gate) ignores(c *crash) bool {
	return slices.Contains(g.ignored, c.details.Bug.ID) || slices.Contains(g.ignored, c.details.Fingerprint)
}

func (g *gate) fails(c *crash) bool {
	switch {
	case g.ignores(c):
		return false
	case len(g.types) > 0:
		return slices.Contains(g.types, c.Dump.Kind)
	default:
		return g.fail && c.Dump.Kind != parser.StackDump
	}
}
