package main

import (
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/logs"
	"github.com/grafana/grafana-foundation-sdk/go/loki"
	"github.com/grafana/grafana-foundation-sdk/go/table"
)

// Records are told apart by their attributes, because older releases of Loki drop the event name.
// While a variable is empty, the filter on it matches every ordinary line, so a second one follows it.
const (
	chosenStreams = `{k8s_namespace_name=~"$namespace", service_name=~"$service"}`
	chosenDumps   = chosenStreams + ` | gocrash_type!=""`
	chosenBug     = chosenStreams + ` | gocrash_bug_id="$bug" | gocrash_bug_id!=""`
	chosenDump    = chosenStreams + ` | gocrash_id="$id" | gocrash_id!=""`
)

// pageSize is how many records of 64 KiB, each with 32 KiB of attributes, a panel asks for.
// Loki's components send each other at most 4 MiB at once.
const pageSize = 32

func latestOccurrence() *table.PanelBuilder {
	return dumpTable("Message", chosenBug, 1,
		column{"exception_message", "Message"},
		column{"gocrash_diagnosis", "Diagnosis"},
		column{"gocrash_release", "Release"},
		column{"k8s_pod_name", "Pod"},
		column{"trace_id", "Trace id"},
	).Height(4)
}

func latestStack() *logs.PanelBuilder {
	return text("Stack", newest(chosenBug+` | line_format "{{.exception_stacktrace}}"`, 1)).
		Description("An exit has none.")
}

func latestLastLines() *logs.PanelBuilder {
	return text("Last lines", newest(chosenStreams+` | gocrash_context_bug_id="$bug" | gocrash_context_bug_id!=""`, 1)).
		Description("What the process printed before it died.")
}

func callPaths() *table.PanelBuilder {
	labels := []column{
		{"service_name", "Service"},
		{"gocrash_cause", "Cause"},
		{"code_function_name", "Culprit"},
		{"gocrash_fingerprint", "Fingerprint"},
	}
	query := `topk(10, sum by (` + strings.Join(fields(labels), ", ") + `) (count_over_time(` + chosenDumps + ` [$__range])))`
	return table.NewPanelBuilder().
		Title("Top call paths").
		Description("A bug has a fingerprint for each way in which it is reached.").
		Span(12).
		Height(9).
		Datasource(logsSource).
		WithTarget(loki.NewDataqueryBuilder().RefId("A").Expr(query).QueryType("instant")).
		Transformations(showColumns(append(labels, column{"Value #A", "Dumps"}))).
		SortBy(descending("Dumps"))
}

func latestCrashes() *table.PanelBuilder {
	return dumpTable("Latest crashes", chosenDumps, 100,
		column{"service_name", "Service"},
		column{"gocrash_release", "Release"},
		column{"gocrash_type", "Type"},
		column{"gocrash_diagnosis", "Diagnosis"},
		column{"exception_message", "Message"},
		column{"code_function_name", "Culprit"},
	).Height(10)
}

// dumpTotals reads a gocrash.update where there is one: only that and gocrash.dump have a part count.
func dumpTotals() *table.PanelBuilder {
	return dumpTable("Totals", chosenDump+` | gocrash_part_count!=""`, 2,
		column{"gocrash_part_count", "Parts"},
		column{"gocrash_goroutine_count", "Goroutines"},
		column{"gocrash_findings", "Findings"},
		column{"gocrash_diagnosis", "Diagnosis"},
	).Height(5).Description("A dump that went on after a pause has two rows. The one with more parts is final.")
}

func dumpGroups() *logs.PanelBuilder {
	return text("Stack groups", oldest(chosenDump+` | gocrash_stack_count!=""`)).
		Description("The largest groups of equal stacks. A dump of one goroutine has none.")
}

func dumpText() *logs.PanelBuilder {
	return text("Whole text", oldest(chosenDump+` | gocrash_part >= $part`)).
		Description(`The dump as it was printed, 32 parts at a time. For more, set "From part" to 33, 65 and so on.`)
}

// dumpTable shows the newest records that a filter finds, each with a link to its dump.
func dumpTable(title, filter string, rows int64, labels ...column) *table.PanelBuilder {
	labels = append(labels, column{"gocrash_id", "Dump id"})
	// Replacing the line keeps up to 64 KiB of text a row out of the browser.
	query := filter + ` | line_format "{{.gocrash_id}}" | keep ` + strings.Join(fields(labels), ", ")
	columns := append([]column{{"Time", "Time"}}, labels...)
	return table.NewPanelBuilder().
		Title(title).
		Span(24).
		Datasource(logsSource).
		WithTarget(newest(query, rows)).
		Transformations(append([]dashboard.DataTransformerConfig{labelsToColumns}, showColumns(columns)...)).
		Inspect(true).
		SortBy(descending("Time")).
		OverrideByName("Dump id", link("Show this dump", "var-id=${__value.raw}&${bug:queryparam}&${service:queryparam}"))
}

func newest(query string, records int64) *loki.DataqueryBuilder {
	return loki.NewDataqueryBuilder().RefId("A").Expr(query).QueryType("range").
		Direction(loki.LokiQueryDirectionBackward).MaxLines(records)
}

func oldest(query string) *loki.DataqueryBuilder {
	return newest(query, pageSize).Direction(loki.LokiQueryDirectionForward)
}

func text(title string, query *loki.DataqueryBuilder) *logs.PanelBuilder {
	return logs.NewPanelBuilder().
		Title(title).
		Span(12).
		Height(12).
		Datasource(logsSource).
		WithTarget(query).
		SortOrder(common.LogsSortOrderAscending).
		DedupStrategy(common.LogsDedupStrategyNone).
		WrapLogMessage(true). // without it, Grafana shows a record's lines as one
		EnableLogDetails(true)
}
