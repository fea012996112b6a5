package main

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/otel-gocrash/gocrash/internal/pprof"
)

const addressTimeout = 30 * time.Second

func isAddress(name string) bool {
	return strings.HasPrefix(name, "http://") || strings.HasPrefix(name, "https://")
}

// openAddress takes a dump from a process that serves pprof. The input's name has no password.
func openAddress(ctx context.Context, address string) (input, error) {
	base, err := pprof.ParseAddress(address)
	if err != nil {
		return input{name: "an address"}, err
	}
	text, err := pprof.NewServer(&http.Client{Timeout: addressTimeout}, base, "").Snapshot(ctx)
	return input{name: base.Redacted(), data: strings.NewReader(text)}, err
}
