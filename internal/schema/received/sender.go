package received

import (
	"regexp"
	"slices"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/schema"
)

// The fields that name the program behind a record from journald, syslog or Fluent, best first.
// None of them changes when the program restarts.
var (
	unitFields      = fromJournald(schema.SubjectUserUnit, schema.SubjectUnit, schema.WriterUserUnit, schema.WriterUnit)
	containerFields = fromJournald("CONTAINER_NAME")
	programFields   = []string{
		"SYSLOG_IDENTIFIER", "syslog.identifier", // journald
		"appname",                                    // syslog
		"container_name", "kubernetes", "fluent.tag", // Fluent
	}
	senderFields = slices.Concat(unitFields, containerFields, programFields)
)

// fromJournald adds the names that convert_to_semantic_conventions gives these fields.
func fromJournald(fields ...string) (names []string) {
	for _, field := range fields {
		names = append(names, field, "journald."+field)
	}
	return names
}

var (
	// These units are no programs, or have a new name each time.
	passingUnit = regexp.MustCompile(`\.(?:scope|slice|mount|automount|swap|device|socket|timer|path|target)$|^run-[a-z][0-9a-f]+[.-]|^[0-9a-f]{64}`)
	// These units write the lines of many containers.
	engineUnit   = regexp.MustCompile(`^(?:docker|podman|containerd|crio|snap\.docker\.dockerd)\.service$`)
	unitInstance = regexp.MustCompile(`@.*\.service$`)
)

// NamesSender reports whether an attribute is one of those that [SenderOf] reads.
func NamesSender(key string) bool { return slices.Contains(senderFields, key) }

// SenderOf returns the unit, application or container that a record's attributes name, or "".
func SenderOf(lr plog.LogRecord) string {
	_, name := SenderIn(lr.Attributes())
	return name
}

// SenderIn returns the field that names the sender, and the name. That field alone gives the same name.
func SenderIn(fields pcommon.Map) (key, name string) {
	unitKey, unit := firstOf(fields, unitFields)
	containerKey, container := firstOf(fields, containerFields)
	lasting := unit != "" && !passingUnit.MatchString(unit)
	shared := container != "" && engineUnit.MatchString(unit)
	switch {
	case lasting && !shared:
		return unitKey, unitInstance.ReplaceAllString(unit, "@.service")
	case container != "":
		return containerKey, container
	default:
		return firstOf(fields, programFields)
	}
}

func firstOf(fields pcommon.Map, keys []string) (key, name string) {
	for _, key := range keys {
		value, ok := fields.Get(key)
		if ok && value.Type() == pcommon.ValueTypeMap { // Fluent Bit's kubernetes filter
			value, ok = value.Map().Get("container_name")
		}
		if !ok {
			continue
		}
		name := strings.TrimPrefix(value.Str(), "/") // Docker puts a slash before a name
		if name != "" {
			return key, name
		}
	}
	return "", ""
}
