package traceback

// Tables lets a test take rows out.
var Tables = map[string]any{
	"telltales":       &telltales,
	"rules":           &rules,
	"denials":         &denials,
	"sequels":         &sequels,
	"registerNames":   &registerNames,
	"signalDetails":   &signalDetails,
	"runtimeNotes":    &runtimeNotes,
	"trailers":        &trailers,
	"positionDetails": &positionDetails,
	"raceAccesses":    &raceAccesses,
	"raceAsides":      &raceAsides,
	"lockHeadings":    &lockHeadings,
	"recoveryWords":   &recoveryWords,
	"starts":          &starts,
	"runtimePanics":   &runtimePanics,
	"runtimeFatals":   &runtimeFatals,
	"abortWords":      &abortWords,
	"stackWords":      &stackWords,
	"labelWords":      &labelWords,
}

// Rebuild makes again what is derived from the tables.
func Rebuild() { anchorOffsets = findAnchors() }
