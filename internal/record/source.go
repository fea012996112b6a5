package record

import (
	"cmp"
	"fmt"
	"path"
	"strconv"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/exits"
	"github.com/otel-gocrash/gocrash/internal/schema"
)

// SourceOf says who wrote a record, as far as Kubernetes, journald or syslog tell. The caller adds the
// process and the host.
func SourceOf(resource pcommon.Resource, lr plog.LogRecord) exits.Source {
	get := func(keys ...string) string {
		for _, key := range keys {
			value := text(resource.Attributes(), key)
			if value == "" && lr.Body().Type() == pcommon.ValueTypeMap {
				value = text(lr.Body().Map(), key)
			}
			if value == "" && !Logged(lr, key) {
				value = text(lr.Attributes(), key)
			}
			if value != "" {
				return strings.Clone(value)
			}
		}
		return ""
	}
	s := exits.SourceOfFile(get(schema.FilePath))
	_, file := path.Split(get(schema.FileName, schema.FilePath))
	s.Service = cmp.Or(get("service.name"), strings.TrimSuffix(file, ".log"))
	s.Machine, s.Program = get("_HOSTNAME", "hostname", "host.name"), get("SYSLOG_IDENTIFIER", "appname", "_COMM")
	if get("CONTAINER_NAME") == "" { // else these are Docker's own
		s.PID, _ = strconv.Atoi(get("_PID", "proc_id"))
		if unit := get(schema.WriterUserUnit, schema.WriterUnit); strings.HasSuffix(unit, ".service") {
			s.Unit = unit
		}
	}

	container := path.Join(get("k8s.namespace.name"), get("k8s.pod.name"), get("k8s.pod.uid"), get("k8s.container.name"))
	if restarts, err := strconv.Atoi(get("k8s.container.restart_count")); err == nil && container != "" {
		s.Pod, s.Container, s.Restarts = get("k8s.pod.uid"), container, restarts
	}
	return s
}

// AsLine returns the text that exits are to read of a record. A record of fatal severity may have its
// level and its caller in fields and not in its text, so it is spelled as logfmt.
func AsLine(lr plog.LogRecord, message string) string {
	if lr.SeverityNumber() < plog.SeverityNumberFatal || strings.HasPrefix(message, "{") || strings.Contains(message, "level=") {
		return message
	}
	// zap's bridge grades a panic as fatal too, and says so only in the text.
	if level := lr.SeverityText(); level != "" && !strings.EqualFold(level, "fatal") {
		return message
	}
	attrs := lr.Attributes()
	caller := text(attrs, "caller")
	if file := cmp.Or(text(attrs, schema.CodeFile), text(attrs, "code.filepath")); file != "" {
		caller = file + ":" + cmp.Or(text(attrs, schema.CodeLine), text(attrs, "code.lineno"))
	}
	if caller == "" {
		return message
	}
	return fmt.Sprintf("level=fatal caller=%q func=%q msg=%q error=%q",
		caller, text(attrs, schema.CodeFunction), message, cmp.Or(text(attrs, "error"), text(attrs, schema.ExceptionMessage)))
}

// NameVictim makes a notice's record that of the unit or program which died, and no longer systemd's or
// the kernel's, so that its death is counted under that name.
func NameVictim(resource pcommon.Resource, notice plog.LogRecord, name string) {
	if name == "" {
		return
	}
	notice.Attributes().PutStr(schema.SubjectUnit, name)
	if service := text(resource.Attributes(), "service.name"); service == "kernel" || service == "systemd" || service == "init.scope" {
		resource.Attributes().PutStr("service.name", name)
	}
}
