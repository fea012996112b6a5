package gocrashprocessor

import (
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/traceback"
)

// A shape is what the record of a start had besides its text. The dump's other lines come the same
// way from the same writer, and so have the same shape.
type shape struct {
	field      field
	attributes int
	severity   plog.SeverityNumber
	trace      pcommon.TraceID
}

func shapeOf(lr plog.LogRecord, f field) shape {
	return shape{field: f, attributes: lr.Attributes().Len(), severity: lr.SeverityNumber(), trace: lr.TraceID()}
}

// admits reports whether a record can be a later line of the start's dump. Of those only the text is
// kept, so a record that has more to it, as an SDK's does, must not pass for a line.
func (start *shape) admits(lr plog.LogRecord, f field, text string) bool {
	hasMore, severity := lr.Attributes().Len() > start.attributes, lr.SeverityNumber()
	switch {
	case f != start.field:
		return false
	case lr.TraceID() != start.trace && !lr.TraceID().IsEmpty():
		return false
	case severity != plog.SeverityNumberUnspecified && severity != start.severity:
		// A pipeline that guesses each line's severity from its words grades the start, or else a frame such as errors.New.
		return !hasMore && (start.severity != plog.SeverityNumberUnspecified || traceback.MayBeFrame(text))
	default:
		return text != "" || lr.EventName() == "" && !hasMore
	}
}

// shapes has the shape of the last start on each of a stream's channels.
type shapes struct{ stdout, other shape }

var plainShapes = shapes{stdout: shape{field: wholeBody}, other: shape{field: wholeBody}}

func (s *shapes) on(channel logline.Channel) *shape {
	if channel == logline.Stdout {
		return &s.stdout
	}
	return &s.other
}
