package grammar

// A Level is a logger's grade of a record.
type Level uint8

// The levels.
const (
	LevelNone Level = iota
	LevelInfo       // or below
	LevelFatal
)

// Said is what a logger's record says.
type Said struct {
	Level Level
	Text  string // the message and the error, without time, level and caller
}
