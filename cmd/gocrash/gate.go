package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/otel-gocrash/gocrash/internal/render"
	"github.com/otel-gocrash/gocrash/internal/render/jsonl"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/unpack"
	"github.com/otel-gocrash/gocrash/parser"
)

// A gate decides which dumps fail the run.
type gate struct {
	fail     bool
	types    []parser.Kind   // if there are any, they replace the rule of fail
	ignored  []string        // bug ids and fingerprints
	baseline map[string]bool // the ids of an earlier run's bugs; nil without one
}

func (g *gate) addTypes(value string) error {
	names := list(value)
	if len(names) == 0 {
		return errors.New("want at least one type")
	}
	for _, name := range names {
		if !slices.Contains(schema.Types, name) {
			return fmt.Errorf("%s is none of %s", name, render.Join(schema.Types))
		}
		g.types = append(g.types, parser.Kind(name))
	}
	return nil
}

func (g *gate) readBaseline(name string) error {
	file, err := os.Open(name)
	if err != nil {
		return withoutPath(err)
	}
	defer file.Close()
	if g.baseline == nil {
		g.baseline = map[string]bool{}
	}
	u := unpack.Unpacker{Trouble: func(_ string, trouble error) { err = withoutPath(trouble) }}
	u.Log = func(_ string, text io.Reader) {
		trouble := jsonl.AddBugIDs(g.baseline, text)
		err = cmp.Or(err, trouble)
	}
	u.Read(context.Background(), name, file)
	return err
}

// judge says whether a dump is ignored, whether it is new, and so whether it matters.
func (g *gate) judge(c *render.Incident) {
	c.Ignored = slices.Contains(g.ignored, c.Bug.ID) || slices.Contains(g.ignored, c.Fingerprint)
	switch {
	case g.baseline == nil:
	case g.baseline[c.Bug.ID]:
		c.Novelty = render.Known
	default:
		c.Novelty = render.New
	}
	isCrash := slices.Contains(g.types, c.Dump.Kind) || len(g.types) == 0 && c.Dump.Kind != parser.StackDump
	c.Matters = isCrash && !c.Ignored && c.Novelty != render.Known
}

func (g *gate) fails(c *render.Incident) bool { return c.Matters && (g.fail || len(g.types) > 0) }
