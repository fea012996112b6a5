package main

import (
	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
)

// A column shows one field of a query's result.
type column struct{ field, title string }

var labelsToColumns = dashboard.DataTransformerConfig{Id: "extractFields", Options: map[string]string{"source": "labels"}}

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

func descending(title string) []cog.Builder[common.TableSortByFieldState] {
	return []cog.Builder[common.TableSortByFieldState]{
		common.NewTableSortByFieldStateBuilder().DisplayName(title).Desc(true),
	}
}
