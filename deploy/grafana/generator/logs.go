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
const (
	chosenStreams = `{k8s_namespace_name=~"$namespace", service_name=~"$service"}`
	chosenDumps   = chosenStreams + ` | gocrash_type!=""`
	// With no id chosen, the first filter alone would match every ordinary line.
	chosenDump = chosenStreams + ` | gocrash_id="$id" | gocrash_id!=""`
)

func topBugs() *table.PanelBuilder {
	labels := []column{
		{"service_name", "Service"},
		{"gocrash_cause", "Cause"},
		{"code_function_name", "Culprit"},
		{"gocrash_fingerprint", "Fingerprint"},
	}
	query := `topk(10, sum by (` + strings.Join(fields(labels), ", ") + `) (count_over_time(` + chosenDumps + ` [$__range])))`
	return table.NewPanelBuilder().
		Title("Top bugs").
		Description("A fingerprint is one bug, whatever its line numbers and values.").
		Span(12).
		Height(9).
		Datasource(logsSource).
		WithTarget(loki.NewDataqueryBuilder().RefId("A").Expr(query).QueryType("instant")).
		Transformations(showColumns(append(labels, column{"Value #A", "Dumps"}))).
		SortBy(descending("Dumps"))
}

func latestCrashes() *table.PanelBuilder {
	labels := []column{
		{"service_name", "Service"},
		{"gocrash_type", "Type"},
		{"gocrash_diagnosis", "Diagnosis"},
		{"exception_message", "Message"},
		{"code_function_name", "Culprit"},
		{"gocrash_id", "Id"},
	}
	// Replacing the line keeps up to 64 KiB of text a row out of the browser.
	query := chosenDumps + ` | line_format "{{.gocrash_id}}" | keep ` + strings.Join(fields(labels), ", ")
	columns := append([]column{{"Time", "Time"}}, labels...)
	showDump := dashboard.DashboardLink{
		Title: "Show this dump",
		Url: new("/d/" + uid + "?var-id=${__value.raw}&${__url_time_range}&${metrics:queryparam}&${logs:queryparam}" +
			"&${namespace:queryparam}&${service:queryparam}"),
	}
	return table.NewPanelBuilder().
		Title("Latest crashes").
		Span(24).
		Height(10).
		Datasource(logsSource).
		WithTarget(loki.NewDataqueryBuilder().RefId("A").Expr(query).QueryType("range").MaxLines(100)).
		Transformations(append([]dashboard.DataTransformerConfig{labelsToColumns}, showColumns(columns)...)).
		Inspect(true).
		SortBy(descending("Time")).
		OverrideByName("Id", []dashboard.DynamicConfigValue{{Id: "links", Value: []dashboard.DashboardLink{showDump}}})
}

func dumpGroups() *logs.PanelBuilder {
	return inOrder("Stack groups", chosenDump+` | gocrash_stack_count!=""`).
		Description("The largest groups of equal stacks. A dump of one goroutine has none.")
}

func dumpText() *logs.PanelBuilder {
	return inOrder("Whole text", chosenDump+` | gocrash_part!=""`).
		Description("The dump as it was printed, in parts of up to 64 KiB.")
}

func inOrder(title, query string) *logs.PanelBuilder {
	return logs.NewPanelBuilder().
		Title(title).
		Span(12).
		Height(20).
		Datasource(logsSource).
		WithTarget(loki.NewDataqueryBuilder().RefId("A").Expr(query).QueryType("range").
			Direction(loki.LokiQueryDirectionForward).MaxLines(5000)).
		SortOrder(common.LogsSortOrderAscending).
		DedupStrategy(common.LogsDedupStrategyNone).
		WrapLogMessage(true). // without it, Grafana shows a record's lines as one
		EnableLogDetails(true)
}
