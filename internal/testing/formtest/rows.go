package formtest

import (
	"cmp"
	"fmt"
	"go/ast"
	goparser "go/parser"
	"go/token"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/testing/crashtest"
)

// Tables points to a package's slices and maps, by their names.
type Tables map[string]any

// RequireEveryRow takes each row out of each table in turn, and fails unless the answer for some
// form or fixture changes. rebuild makes again what the package derives from its tables.
func RequireEveryRow(t *testing.T, tables Tables, rebuild func()) {
	require.Subset(t, slices.Collect(maps.Keys(tables)), declaredTables(t), "every table must be listed")
	var logs []string
	for _, form := range Forms(t) {
		logs = append(logs, form.Log)
	}
	for _, fixture := range crashtest.Fixtures(t) {
		logs = append(logs, fixture.Text)
	}
	slices.SortStableFunc(logs, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	answers := map[string]string{}
	for _, log := range logs {
		answers[log] = Answer(log)
	}
	for name, pointer := range tables {
		table := reflect.ValueOf(pointer).Elem()
		whole := reflect.ValueOf(table.Interface())
		for row, rest := range withoutEachRow(whole) {
			table.Set(rest)
			rebuild()
			// A log that has the row's text is the likeliest to need it.
			differs := func(log string) bool { return Answer(log) != answers[log] }
			needed := slices.ContainsFunc(logs, func(log string) bool { return strings.Contains(log, row) && differs(log) }) ||
				slices.ContainsFunc(logs, func(log string) bool { return strings.Contains(log, strings.ToUpper(row)) && differs(log) }) ||
				slices.ContainsFunc(logs, differs)
			assert.True(t, needed, "no log in testdata needs this row of %s: %q", name, row)
		}
		table.Set(whole)
		rebuild()
	}
}

// withoutEachRow yields each row's text, and a copy of the table that lacks it.
func withoutEachRow(table reflect.Value) func(yield func(string, reflect.Value) bool) {
	return func(yield func(string, reflect.Value) bool) {
		for key, row := range table.Seq2() {
			rest := reflect.New(table.Type()).Elem()
			if table.Kind() == reflect.Map {
				rest = reflect.MakeMap(table.Type())
			}
			for otherKey, other := range table.Seq2() {
				switch {
				case otherKey.Equal(key):
				case table.Kind() == reflect.Map:
					rest.SetMapIndex(otherKey, other)
				default:
					rest = reflect.Append(rest, other)
				}
			}
			if table.Kind() == reflect.Map {
				row = key
			} else if row.Kind() == reflect.Struct {
				row = row.Field(0)
			}
			if !yield(fmt.Sprint(row), rest) {
				return
			}
		}
	}
}

// declaredTables lists the package's variables that are written as a slice or a map.
func declaredTables(t *testing.T) (names []string) {
	paths, err := filepath.Glob("*.go")
	require.NoError(t, err)
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := goparser.ParseFile(token.NewFileSet(), path, nil, 0)
		require.NoError(t, err)
		ast.Inspect(file, func(node ast.Node) bool {
			if spec, ok := node.(*ast.ValueSpec); ok && len(spec.Values) == 1 && isTable(spec.Values[0]) {
				names = append(names, spec.Names[0].Name)
			}
			_, isFunction := node.(*ast.FuncDecl)
			return !isFunction
		})
	}
	return names
}

func isTable(value ast.Expr) bool {
	literal, ok := value.(*ast.CompositeLit)
	if !ok {
		return false
	}
	slice, isArray := literal.Type.(*ast.ArrayType)
	_, isMap := literal.Type.(*ast.MapType)
	return isMap || isArray && slice.Len == nil
}
