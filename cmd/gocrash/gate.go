package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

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
		if !slices.Contains(schema.Types, name) {
			return fmt.Errorf("%s is none of %s", name, join(schema.Types))
		}
		g.types = append(g.types, parser.Kind(name))
	}
	return nil
}

func (g *gate) ignores(c *incident) bool {
	return slices.Contains(g.ignored, c.Bug.ID) || slices.Contains(g.ignored, c.Fingerprint)
}

func (g *gate) fails(c *incident) bool {
	switch {
	case g.ignores(c):
		return false
	case len(g.types) > 0:
		return slices.Contains(g.types, c.Dump.Kind)
	default:
		return g.fail && c.Dump.Kind != parser.StackDump
	}
}
