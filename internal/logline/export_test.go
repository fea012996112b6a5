package logline

// Tables lets a test take rows out.
var Tables = map[string]any{
	"levels":        &levels,
	"letterLevels":  &letterLevels,
	"timeShapes":    &timeShapes,
	"timeKeys":      &timeKeys,
	"prefixEnds":    &prefixEnds,
	"LevelKeys":     &LevelKeys,
	"messageKeys":   &messageKeys,
	"errorKeys":     &errorKeys,
	"sourceEndings": &sourceEndings,
	"nothing":       &nothing,
}
