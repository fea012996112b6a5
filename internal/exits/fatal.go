package exits

import (
	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/parser"
)

// A fatalRecord is a Go logger's record at level fatal.
type fatalRecord struct {
	message string
	caller  parser.Frame // zero if the record names none
}

func readFatal(text string) (fatalRecord, bool) {
	l := logline.Read(text)
	caller := parser.Frame{Function: l.Caller.Function, File: l.Caller.File, Line: l.Caller.Line}
	return fatalRecord{l.Message, caller}, l.Level == logline.LevelFatal && l.ByGo
}
