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

// Candidate shows where the search stops to compare.
func (set *Set) Candidate(s string) int { return set.candidate(s, 0) }

// Rebuild makes again what is derived from the tables.
func Rebuild() { anchors = Compile(buckets) }
