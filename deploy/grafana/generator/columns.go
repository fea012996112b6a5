package main

import (
	"slices"

	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
)

// A column shows one field of a query's result.
type column struct{ field, title string }

// A reduction is a column whose values in a group of rows are folded by one of Grafana's calculations.
type reduction struct {
	column
	calculation string
}

var (
	labelsToColumns = dashboard.DataTransformerConfig{Id: "extractFields", Options: map[string]string{"source": "labels"}}
	mergeQueries    = dashboard.DataTransformerConfig{Id: "merge", Options: struct{}{}}
)

func fields(columns []column) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.field
	}
	return names
}

// showColumns hides every other field, and puts these in order under their titles.
func showColumns(columns []column) []dashboard.DataTransformerConfig {
	layout := struct {
		Order  map[string]int    `json:"indexByName"`
		Titles map[string]string `json:"renameByName"`
	}{map[string]int{}, map[string]string{}}
	for i, c := range columns {
		layout.Order[c.field], layout.Titles[c.field] = i, c.title
	}
	return []dashboard.DataTransformerConfig{
		{Id: "filterFieldsByName", Options: map[string]map[string][]string{"include": {"names": fields(columns)}}},
		{Id: "organize", Options: layout},
	}
}

// foldRows makes one row of those that have the same keys, and shows the keys and the reductions.
func foldRows(keys []column, reductions []reduction) []dashboard.DataTransformerConfig {
	type treatment struct {
		Operation    string   `json:"operation"`
		Aggregations []string `json:"aggregations"`
	}
	treatments, shown := map[string]treatment{}, slices.Clone(keys)
	for _, key := range keys {
		treatments[key.field] = treatment{"groupby", []string{}}
	}
	for _, r := range reductions {
		treatments[r.field] = treatment{"aggregate", []string{r.calculation}}
		shown = append(shown, column{r.field + " (" + r.calculation + ")", r.title})
	}
	group := dashboard.DataTransformerConfig{Id: "groupBy", Options: map[string]map[string]treatment{"fields": treatments}}
	return append([]dashboard.DataTransformerConfig{group}, showColumns(shown)...)
}

// link makes a column's cells open this dashboard with some variables set.
func link(title, variables string) []dashboard.DynamicConfigValue {
	url := "/d/" + uid + "?" + variables + "&${__url_time_range}&${metrics:queryparam}&${logs:queryparam}&${namespace:queryparam}"
	return []dashboard.DynamicConfigValue{{Id: "links", Value: []dashboard.DashboardLink{{Title: title, Url: &url}}}}
}

func descending(title string) []cog.Builder[common.TableSortByFieldState] {
	return []cog.Builder[common.TableSortByFieldState]{
		common.NewTableSortByFieldStateBuilder().DisplayName(title).Desc(true),
	}
}
