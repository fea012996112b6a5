package main

import (
	"fmt"
	"log/slog"
	"os"
	"runtime/debug"
	"strings"

	"example.com/libraries/shop"
)

func init() {
	text := slog.New(slog.NewTextHandler(os.Stdout, nil))
	json := slog.New(slog.NewJSONHandler(os.Stdout, &slog.HandlerOptions{AddSource: true}))
	asString := func(v any) []any { return []any{"job", 7, "err", v, "stack", string(debug.Stack())} }

	styles["slog-default"] = withSlog(slog.Default(), asString)
	styles["slog-text"] = withSlog(text, asString)
	styles["slog-json"] = withSlog(json, asString)
	styles["slog-json-bytes"] = withSlog(json, func(v any) []any { return []any{"err", v, "stack", debug.Stack()} })
	styles["slog-json-lines"] = withSlog(json, func(v any) []any {
		return []any{"err", v, "stack", strings.Split(string(debug.Stack()), "\n")}
	})
	styles["slog-json-frames"] = withSlog(json, func(v any) []any { return []any{"err", v, "frames", callers()} })
	styles["slog-json-group"] = withSlog(json, func(v any) []any {
		return []any{slog.Group("exception", "type", fmt.Sprintf("%T", v), "message", fmt.Sprint(v), "stacktrace", string(debug.Stack()))}
	})
}

// withSlog logs a panic and an error in the same words and fields. Only the stack tells them apart.
func withSlog(log *slog.Logger, fields func(any) []any) func(shop.Work) {
	return func(work shop.Work) {
		log.Info(shop.Before)
		report := func(v any) { log.Error("job failed", fields(v)...) }
		work.Guard(report, func(err error) { report(err) })
		log.Info(shop.After)
	}
}
