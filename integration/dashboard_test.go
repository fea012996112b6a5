package integration

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
)

// A dashboard holds what the tests need of Grafana's JSON.
type dashboard struct {
	Panels []struct {
		Datasource struct{ Type string }
		Targets    []struct{ Expr string }
	}
	Templating struct {
		List []struct {
			Name, Query, AllValue string
			Datasource            struct{ Type string }
		}
	}
}

func readDashboard(t *testing.T) dashboard {
	t.Helper()
	var d dashboard
	require.NoError(t, json.Unmarshal([]byte(read(t, root, "deploy/grafana/dashboard.json")), &d))
	return d
}

var labelValues = regexp.MustCompile(`^label_values\((.+), (\w+)\)$`)

// queries returns what Grafana would ask one kind of data source. Variables that are not chosen are "All".
func (d dashboard) queries(t *testing.T, source string, chosen map[string]string) []string {
	t.Helper()
	values := map[string]string{"__range": "6h", "__interval_ms": "60000", "__rate_interval": "75s"}
	var queries []string
	for _, variable := range d.Templating.List {
		values[variable.Name] = variable.AllValue
		if variable.Datasource.Type == source {
			// label_values is Grafana's own: this has a result exactly where it has one.
			parts := labelValues.FindStringSubmatch(variable.Query)
			require.NotNil(t, parts, variable.Query)
			queries = append(queries, fmt.Sprintf(`count by (%[2]s) (%[1]s) and count by (%[2]s) ({%[2]s!=""})`, parts[1], parts[2]))
		}
	}
	maps.Copy(values, chosen)
	for _, panel := range d.Panels {
		for _, target := range panel.Targets {
			if panel.Datasource.Type == source {
				queries = append(queries, target.Expr)
			}
		}
	}
	require.NotEmpty(t, queries)
	for i, query := range queries {
		queries[i] = os.Expand(query, func(name string) string {
			require.Contains(t, values, name, query)
			return values[name]
		})
	}
	return queries
}
