package logline

// Tables lets a test take rows out.
var Tables = map[string]any{
	"levels":       &levels,
	"letterLevels": &letterLevels,
	"timeShapes":   &timeShapes,
	"recordHeads":  &recordHeads,
	"prefixEnds":   &prefixEnds,
	"LevelKeys":    &LevelKeys,
	"messageKeys":  &messageKeys,
	"errorKeys":    &errorKeys,
	"nothing":      &nothing,
}
