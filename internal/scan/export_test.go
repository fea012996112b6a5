package scan

import "strconv"

// Tables lets a test take anchors out.
func Tables() map[string]any {
	tables := map[string]any{}
	for i := range buckets {
		tables["bucket "+strconv.Itoa(i)] = &buckets[i]
	}
	return tables
}

// Rebuild makes again what is derived from the tables.
func Rebuild() { anchors = Compile(buckets) }
