package received

import (
	"slices"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/schema"
)

// senderFields name the program behind a record from journald, syslog or Fluent, best first.
// None of them changes when the program restarts.
var senderFields = []string{
	"CONTAINER_NAME", schema.SubjectUserUnit, schema.SubjectUnit, schema.WriterUserUnit, schema.WriterUnit, "SYSLOG_IDENTIFIER", // journald
	"appname",                                    // syslog
	"container_name", "kubernetes", "fluent.tag", // Fluent
}

// NamesSender reports whether an attribute is one of those that [SenderOf] reads.
func NamesSender(key string) bool { return slices.Contains(senderFields, key) }

// SenderOf returns the unit, application or container that a record's attributes name, or "".
func SenderOf(lr plog.LogRecord) string {
	_, name := SenderIn(lr.Attributes())
	return name
}

// SenderIn returns the field that names the sender, and the name.
func SenderIn(fields pcommon.Map) (key, name string) {
	for _, key := range senderFields {
		value, ok := fields.Get(key)
		if ok && value.Type() == pcommon.ValueTypeMap { // Fluent Bit's kubernetes filter
			value, ok = value.Map().Get("container_name")
		}
		if !ok {
			continue
		}
		// Docker puts a slash before a name, and systemd numbers a scope anew for each session.
		if name := strings.TrimPrefix(value.Str(), "/"); name != "" && !strings.HasSuffix(name, ".scope") {
			return key, name
		}
	}
	return "", ""
}
