package main

import (
	"runtime/debug"

	"github.com/charmbracelet/log"

	"example.com/libraries/shop"
)

func init() {
	styles["charm-log"] = func(work shop.Work) {
		log.Info(shop.Before)
		report := func(v any) { log.Error("job failed", "err", v, "stack", string(debug.Stack())) }
		work.Guard(report, func(err error) { report(err) })
		log.Info(shop.After)
	}
}
