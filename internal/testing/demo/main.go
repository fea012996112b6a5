// Demo runs the built collector on a log, and prints the crash records and the metrics that come out.
// Without a log, it makes a program crash into one.
//
//	demo [LOG]
package main

import (
	"compress/gzip"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
)

//go:embed testdata/shop/main.go
var shopSource string

const config = `
receivers:` + collectortest.InboxReceiver + `
processors:
  go_crash: {}
connectors:
  go_crash: {}
exporters:
  file/records:
    path: ${env:RECORDS}
  file/metrics:
    path: ${env:METRICS}
service:
  pipelines:
    logs:
      receivers: [file_log]
      processors: [go_crash]
      exporters: [file/records, go_crash]
    metrics:
      receivers: [go_crash]
      exporters: [file/metrics]
`

// idleWait outlasts the processor's idle_timeout, so that a last dump ends as it would in production.
const idleWait = 2500 * time.Millisecond

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) == 0 {
		log, err := collectortest.Crash(shopSource)
		if err != nil {
			return err
		}
		fmt.Printf("A program crashed and left %d lines in shop.log:\n\n", strings.Count(log, "\n"))
		printExcerpt(log, 9)
		fmt.Println()
		return collect("shop.log", strings.NewReader(log))
	}
	file, err := os.Open(args[0])
	if err != nil {
		return err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return fmt.Errorf("%s is a directory, and LOG takes one file", file.Name())
	}
	var log io.Reader = file
	if filepath.Ext(file.Name()) == ".gz" {
		if log, err = gzip.NewReader(file); err != nil {
			return fmt.Errorf("%s: %w", file.Name(), err)
		}
	}
	return collect(filepath.Base(file.Name()), log)
}

func collect(name string, log io.Reader) error {
	dir, err := os.MkdirTemp("", "gocrash-demo")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	records, metrics := filepath.Join(dir, "records.json"), filepath.Join(dir, "metrics.json")

	fmt.Printf("Running the collector on %s with `go_crash: {}` ...\n", visible(name))
	collector, err := collectortest.Launch(dir, collectortest.Options{
		Config: config, Env: []string{"RECORDS=" + records, "METRICS=" + metrics},
	})
	if err != nil {
		return err
	}
	if err = collector.Feed(name, log); err == nil {
		time.Sleep(idleWait)
	}
	if err := errors.Join(err, collector.Stop()); err != nil {
		return err
	}
	return errors.Join(printRecords(records), printMetrics(metrics))
}
