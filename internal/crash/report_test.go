package crash_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/crash/hang"
	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

func TestFramesSayWhoseCodeTheyAre(t *testing.T) {
	type place struct {
		Own                   bool
		Module, Version, Path string
	}
	for line, want := range map[string]place{
		"github.com/Big/x.F /home/a.b/go/pkg/mod/github.com/!big/x@v1.2.3/in/f.go": {Module: "github.com/Big/x", Version: "v1.2.3", Path: "in/f.go"},
		"dep.io/x/v2.F dep.io/x/v2@v2.0.0-rc.1/f.go":                               {Module: "dep.io/x/v2", Version: "v2.0.0-rc.1", Path: "f.go"},
		"dep.io/x.F /cache/dep.io/x@v0.1.0/f.go":                                   {Module: "dep.io/x", Version: "v0.1.0", Path: "f.go"},
		"net/http.serve /usr/local/go/src/net/http/server.go":                      {Module: "std", Path: "net/http/server.go"},
		"a.io/shop/cart.Add /app/cart/cart.go":                                     {Own: true},
		"main.main /app/main.go":                                                   {Own: true},
	} {
		f := stack(line).Frames[0]
		got := place{Own: symbol.Modules{"a.io/shop"}.Own(f)}
		got.Module, got.Version, got.Path = symbol.Locate(f)
		assert.Equal(t, want, got, line)
	}
}

func TestWhatWatchingHasShownIsAFindingOfAnyDump(t *testing.T) {
	d := panicIn("main.work /app/main.go")
	r := crash.Examine(d, crash.Options{Watched: []hang.Observation{{Groups: []*parser.Group{&d.Groups[0]}, Waited: time.Hour}}})
	require.Len(t, r.Findings, 1)
	assert.Equal(t, schema.Stuck, r.Findings[0].Kind)
}

func TestWhy(t *testing.T) {
	d := panicIn("strings.Repeat /usr/local/go/src/strings/strings.go", "main.pad /app/main.go")
	d.Message = "runtime error: makeslice: len out of range"
	assert.Equal(t, []string{
		`The cause is invalid_size, because the message says "makeslice".`,
		"The culprit is main.pad (main.go:11), the innermost frame of the failure that can be to blame.",
		"It failed in strings.Repeat, which is never to blame: it is the standard library, a logger or C code.",
	}, examine(d).Why)
}
