package collectortest

import (
	"errors"
	"io/fs"
	"testing"
)

// Start launches a collector that ends with the test, and shows its log if the test fails.
// It skips the test where bin/otelcol-gocrash is wanted and has not been built.
func Start(tb testing.TB, opts Options) *Collector {
	tb.Helper()
	c, err := Launch(tb.TempDir(), opts)
	if opts.Binary == "" && errors.Is(err, fs.ErrNotExist) {
		tb.Skip(err)
	}
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		c.Kill()
		if tb.Failed() {
			tb.Logf("the collector's log:\n%s", c.Log())
		}
	})
	return c
}

// Address returns a free loopback host:port for a test.
func Address(tb testing.TB) string {
	tb.Helper()
	address, err := FreeAddress()
	if err != nil {
		tb.Fatal(err)
	}
	return address
}
