// Package grammar forwards to package traceback, until its last callers name that one.
package grammar

import "github.com/otel-gocrash/gocrash/internal/traceback"

// Token is [traceback.Token].
type Token = traceback.Token

// The uses of an anchor.
const (
	PanicInProse = traceback.PanicInProse
	FatalInProse = traceback.FatalInProse
)

// The functions of package traceback.
var (
	IsPanicFrame = traceback.IsPanicFrame
	IsFrame      = traceback.IsFrame
	IsStackLine  = traceback.IsStackLine
)

// WordAt is [traceback.WordAt].
func WordAt(text string, at int) traceback.Word { return traceback.WordAt(text, at) }
