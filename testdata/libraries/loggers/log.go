package main

import (
	"encoding/json"
	"fmt"
	"log"
	"runtime"
	"runtime/debug"

	"example.com/libraries/shop"
)

func init() {
	styles["log-printf"] = withLog(func(v any) { log.Printf("job 7 failed: %v\n%s", v, debug.Stack()) })
	styles["log-one-line"] = withLog(func(v any) { log.Printf("recovered: %v, stack: %s", v, debug.Stack()) })
	styles["log-quoted"] = withLog(func(v any) { log.Printf("job=7 err=%q stack=%q", v, debug.Stack()) })
	styles["log-print-stack"] = withLog(func(v any) { log.Println(v); debug.PrintStack() })
	styles["log-callers"] = withLog(logCallers)
	styles["log-at-frames"] = withLog(logAtFrames)
	styles["log-indented-json"] = withLog(logIndented)
	styles["log-repanic"] = withLog(func(v any) { log.Printf("job 7 failed: %v\n%s", v, debug.Stack()); panic(v) })
}

func withLog(onPanic func(any)) func(shop.Work) {
	return func(work shop.Work) {
		log.Print(shop.Before)
		work.Guard(onPanic, func(err error) { log.Printf("job 7 failed: %v", err) })
		log.Print(shop.After)
	}
}

func logCallers(value any) {
	log.Printf("job 7 failed: %v", value)
	for depth := 1; ; depth++ {
		pc, file, line, ok := runtime.Caller(depth)
		if !ok {
			return
		}
		log.Printf("  %d: %s:%d %s", depth, file, line, runtime.FuncForPC(pc).Name())
	}
}

// logAtFrames prints a stack as Java does.
func logAtFrames(value any) {
	log.Printf("job 7 failed: %v", value)
	for _, f := range callers() {
		fmt.Fprintf(log.Writer(), "\tat %s(%s:%d)\n", f.Function, f.File, f.Line)
	}
}

func logIndented(value any) {
	record := map[string]any{"level": "error", "error": fmt.Sprint(value), "stack": string(debug.Stack())}
	fmt.Printf("%s\n", shop.Must(json.MarshalIndent(record, "", "  ")))
}

func callers() (all []runtime.Frame) {
	pcs := make([]uintptr, 32)
	frames := runtime.CallersFrames(pcs[:runtime.Callers(2, pcs)])
	for f, _ := frames.Next(); f.PC != 0; f, _ = frames.Next() {
		all = append(all, f)
	}
	return all
}
