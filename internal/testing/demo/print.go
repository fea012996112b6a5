package main

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
)

const (
	maxDumpsShown = 3
	maxLineShown  = 160 // characters
)

func printRecords(path string) error {
	events := map[string]int{}
	err := collectortest.ScanRecords(path, func(r collectortest.Record) {
		events[r.EventName()]++
		if r.EventName() == schema.EventDump && events[schema.EventDump] <= maxDumpsShown {
			printDump(r)
		}
	})
	if err != nil {
		return err
	}
	switch dumps := events[schema.EventDump]; {
	case dumps == 0:
		fmt.Println("\nThe log holds no Go dump.")
	case dumps > maxDumpsShown:
		fmt.Printf("\n... and %d more. `bin/gocrash FILE` reports them all.\n", dumps-maxDumpsShown)
	}
	fmt.Printf("\nRecords: %d %s, %d %s, %d %s, and %d ordinary, unchanged\n",
		events[schema.EventDump], schema.EventDump, events[schema.EventText], schema.EventText,
		events[schema.EventStack], schema.EventStack, events[""])
	return nil
}

func printDump(r collectortest.Record) {
	fmt.Printf("\n%s record, severity %s\n", r.EventName(), r.SeverityText())
	for name, value := range r.Attributes().All() {
		if name != schema.ExceptionStacktrace {
			fmt.Printf("  %-27s %s\n", name, visible(value.AsString()))
		}
	}
	if stack := r.Str(schema.ExceptionStacktrace); stack != "" {
		fmt.Printf("  %s\n", schema.ExceptionStacktrace)
		printExcerpt(stack, 12)
	}
}

func printExcerpt(text string, limit int) {
	lines := collectortest.Lines(text)
	for _, line := range lines[:min(limit, len(lines))] {
		fmt.Println("    |", visible(strings.ReplaceAll(line, "\t", "    ")))
	}
	if len(lines) > limit {
		fmt.Printf("    | ... %d more lines\n", len(lines)-limit)
	}
}

// printMetrics prints the last value of each series.
func printMetrics(path string) error {
	exported, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	latest := map[string]int64{}
	for line := range strings.Lines(string(exported)) {
		metrics, err := (&pmetric.JSONUnmarshaler{}).UnmarshalMetrics([]byte(line))
		if err != nil {
			return err
		}
		for _, resource := range metrics.ResourceMetrics().All() {
			for _, scope := range resource.ScopeMetrics().All() {
				for _, metric := range scope.Metrics().All() {
					notePoints(latest, metric)
				}
			}
		}
	}
	if len(latest) > 0 {
		fmt.Println("\nMetrics")
	}
	for _, series := range slices.Sorted(maps.Keys(latest)) {
		fmt.Printf("  %6d  %s\n", latest[series], series)
	}
	return nil
}

func notePoints(latest map[string]int64, metric pmetric.Metric) {
	var points pmetric.NumberDataPointSlice
	if metric.Type() == pmetric.MetricTypeSum {
		points = metric.Sum().DataPoints()
	} else {
		points = metric.Gauge().DataPoints()
	}
	for _, point := range points.All() {
		var labels []string
		for name, value := range point.Attributes().All() {
			labels = append(labels, fmt.Sprintf("%s=%q", name, value.AsString()))
		}
		latest[metric.Name()+"{"+strings.Join(labels, ", ")+"}"] = point.IntValue()
	}
}

// visible makes text from a log one short line that a terminal shows and does not obey.
func visible(text string) string {
	var line strings.Builder
	for i, r := range []rune(text) {
		switch {
		case i == maxLineShown:
			return line.String() + "..."
		case unicode.IsPrint(r):
			line.WriteRune(r)
		default:
			line.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return line.String()
}
