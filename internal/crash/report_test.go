package crash_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/otel-gocrash/gocrash/internal/crash"
)

func TestFramesSayWhoseCodeTheyAre(t *testing.T) {
	for line, want := range map[string]crash.Frame{
		"github.com/Big/x.F /home/a.b/go/pkg/mod/github.com/!big/x@v1.2.3/in/f.go": {Module: "github.com/Big/x", Version: "v1.2.3", Path: "in/f.go"},
		"dep.io/x/v2.F dep.io/x/v2@v2.0.0-rc.1/f.go":                               {Module: "dep.io/x/v2", Version: "v2.0.0-rc.1", Path: "f.go"},
		"dep.io/x.F /cache/dep.io/x@v0.1.0/f.go":                                   {Module: "dep.io/x", Version: "v0.1.0", Path: "f.go"},
		"net/http.serve /usr/local/go/src/net/http/server.go":                      {Module: "std", Path: "net/http/server.go"},
		"a.io/shop/cart.Add /app/cart/cart.go":                                     {Own: true, Module: "a.io/shop", Path: "cart/cart.go"},
		"main.main /app/main.go":                                                   {Own: true},
	} {
		d := panicIn(line)
		want.Frame = d.First.Frames[0]
		assert.Equal(t, []crash.Frame{want}, crash.Examine(d, crash.Options{Modules: []string{"a.io/shop"}}).Frames)
	}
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
