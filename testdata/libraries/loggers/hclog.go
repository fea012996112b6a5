package main

import (
	"runtime/debug"

	"github.com/hashicorp/go-hclog"

	"example.com/libraries/shop"
)

func init() {
	ownStack := func(v any) []any { return []any{"error", v, hclog.Stacktrace()} }
	styles["hclog-text"] = withHclog(false, ownStack)
	styles["hclog-json"] = withHclog(true, ownStack)
	styles["hclog-field"] = withHclog(false, func(v any) []any { return []any{"error", v, "stack", string(debug.Stack())} })
}

func withHclog(json bool, fields func(any) []any) func(shop.Work) {
	return func(work shop.Work) {
		log := hclog.New(&hclog.LoggerOptions{Name: "shop", JSONFormat: json})
		log.Info(shop.Before)
		report := func(v any) { log.Error("job failed", fields(v)...) }
		work.Guard(report, func(err error) { report(err) })
		log.Info(shop.After)
	}
}
