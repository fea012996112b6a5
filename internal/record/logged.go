package record

import (
	"strings"

	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/schema/received"
)

// Logged reports whether a record's body has key as a field, in JSON or logfmt. An attribute of that
// name is then the program's word, which a parser has copied, and not the platform's.
func Logged(lr plog.LogRecord, key string) bool {
	for rest := lr.Body().Str(); ; {
		before, after, found := strings.Cut(rest, key)
		if !found {
			return false
		}
		value, quoted := strings.CutPrefix(after, `"`)
		switch {
		case quoted && strings.HasSuffix(before, `"`) && strings.HasPrefix(strings.TrimLeft(value, " "), ":"):
			return true
		case strings.HasPrefix(after, "=") && (before == "" || strings.HasSuffix(before, " ")):
			return true
		}
		rest = after
	}
}

// Disown removes the names that a dump's first record has from its own text, and that the connector
// would take for a workload's. The body must still be whole.
func Disown(first plog.LogRecord) {
	attrs, hasFile := first.Attributes(), false
	for _, key := range [...]string{schema.FileName, schema.FilePath} {
		if Logged(first, key) {
			attrs.Remove(key)
		} else if _, ok := attrs.Get(key); ok {
			hasFile = true
		}
	}
	for key, _ := received.SenderIn(attrs); !hasFile && key != "" && Logged(first, key); key, _ = received.SenderIn(attrs) {
		attrs.Remove(key)
	}
}

// IsOurs reports whether gocrash wrote lr, which then holds no new dump. The event name alone does not
// tell, because some hops drop it.
func IsOurs(lr plog.LogRecord) bool {
	_, hasID := lr.Attributes().Get(schema.ID)
	return hasID && (strings.HasPrefix(lr.EventName(), schema.Namespace) || !Logged(lr, schema.ID))
}
