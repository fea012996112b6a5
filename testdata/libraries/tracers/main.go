// Command tracers logs a panic through libraries whose only job is to take and print a stack.
package main

import (
	"encoding/json"
	"fmt"
	"iter"
	"log"
	"log/slog"
	"os"
	"runtime"
	"text/tabwriter"

	fbstack "github.com/facebookgo/stack"
	goerrors "github.com/go-errors/errors"
	"github.com/go-stack/stack"
	tozd "gitlab.com/tozd/go/errors"

	"example.com/libraries/shop"
)

func main() {
	shop.Main(map[string]func(shop.Work){
		"go-errors":     logging(func(v any) { log.Print(goerrors.Wrap(v, 1).ErrorStack()) }),
		"go-stack":      logging(func(v any) { log.Printf("job 7 failed: %v %+v", v, stack.Trace()) }),
		"fb-stack":      logging(func(v any) { log.Printf("job 7 failed: %v\n%s", v, fbstack.Callers(1)) }),
		"frame-table":   logging(printTable),
		"frame-records": logging(logEachFrame),
		"tozd-json": logging(func(v any) {
			details := json.RawMessage(shop.Must(json.Marshal(tozd.Errorf("%v", v))))
			slog.New(slog.NewJSONHandler(os.Stderr, nil)).Error("job failed", "error", details)
		}),
	})
}

func logging(report func(failure any)) func(shop.Work) {
	return func(work shop.Work) {
		log.Print(shop.Before)
		work.Guard(report, func(err error) { report(err) })
		log.Print(shop.After)
	}
}

func callers() iter.Seq[runtime.Frame] {
	pcs := make([]uintptr, 32)
	frames := runtime.CallersFrames(pcs[:runtime.Callers(3, pcs)])
	return func(yield func(runtime.Frame) bool) {
		for f, more := frames.Next(); yield(f) && more; {
			f, more = frames.Next()
		}
	}
}

// printTable and logEachFrame are handlers as a team might write them.
func printTable(failure any) {
	table := tabwriter.NewWriter(os.Stderr, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "job 7 failed: %v\nFUNCTION\tFILE\tLINE\n", failure)
	for f := range callers() {
		fmt.Fprintf(table, "%s\t%s\t%d\n", f.Function, f.File, f.Line)
	}
	shop.Must(0, table.Flush())
}

func logEachFrame(failure any) {
	logger := slog.New(slog.NewJSONHandler(os.Stderr, nil))
	logger.Error("job failed", "err", fmt.Sprint(failure))
	for f := range callers() {
		logger.Error("frame", "function", f.Function, "file", f.File, "line", f.Line)
	}
}
