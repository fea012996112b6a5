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

// HasCandidate reports whether the search stops to compare anywhere in a short text.
func (set *Set) HasCandidate(s string) bool {
	_, filled := set.searchGo(s, 0, new(chunk))
	if suitsVector(s) {
		_, filled = searchVector(s, 0, &set.nibbleMasks, new(chunk))
	}
	return filled != 0
}

// Rebuild makes again what is derived from the tables.
func Rebuild() { anchors = Compile(buckets) }
