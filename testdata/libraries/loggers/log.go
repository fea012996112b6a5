package main

import (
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
