package record

import (
	"slices"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
)

// Fields in which journald names a unit: the one that systemd speaks of, and the one that wrote a line.
const (
	subjectUnit     = "UNIT"
	subjectUserUnit = "USER_UNIT"
	writerUnit      = "_SYSTEMD_UNIT"
	writerUserUnit  = "_SYSTEMD_USER_UNIT"
)

// senderFields name the program behind a record from journald, syslog or Fluent, best first.
// None of them changes when the program restarts.
var senderFields = []string{
	"CONTAINER_NAME", subjectUserUnit, subjectUnit, writerUserUnit, writerUnit, "SYSLOG_IDENTIFIER", // journald
	"appname",                                    // syslog
	"container_name", "kubernetes", "fluent.tag", // Fluent
}

// NamesSender reports whether an attribute is one of those that [SenderOf] reads.
func NamesSender(key string) bool { return slices.Contains(senderFields, key) }

// SenderOf returns the unit, application or container that a record's attributes name, or "".
func SenderOf(lr plog.LogRecord) string {
	_, name := senderIn(lr.Attributes())
	return name
}

func senderIn(fields pcommon.Map) (key, name string) {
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

// keepSender copies the field that names the sender out of a map body, which a dump's text replaces.
func keepSender(first plog.LogRecord) {
	if first.Body().Type() != pcommon.ValueTypeMap || SenderOf(first) != "" {
		return
	}
	if key, _ := senderIn(first.Body().Map()); key != "" {
		value, _ := first.Body().Map().Get(key)
		value.CopyTo(first.Attributes().PutEmpty(key))
	}
}
