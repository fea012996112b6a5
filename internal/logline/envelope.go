package logline

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/ascii"
)

// This file reads a record in which a platform carries a line.

const maxEnvelopes = 4

func (l *Line) openEnvelope() bool {
	outer, fields := FindRecord(l.Text)
	if before, record, ok := strings.Cut(l.Text, `"jsonPayload":{`); ok && outer == "" { // Google Cloud has parsed the line
		record = "{" + record
		end := objectEnd(record, 0)
		fields = jsonFields(before + record[end:])
		l.Text, l.Source, l.Time = record[:end], fields.source(), fields.time()
		return true
	}
	// journalctl's json-seq and json-sse begin each entry with a mark.
	isMarked := (outer == "\x1e" || outer == "data: ") && fields.areJournalds()
	if outer != "" && !isMarked {
		return false
	}
	carrier := fields.carrier()
	if carrier < 0 || !fields.areEnvelope(carrier) {
		return false
	}
	l.Text = Tidy(fields[carrier].Text())
	fields = slices.Delete(fields, carrier, carrier+1)
	l.Source, l.Channel, l.Time = cmp.Or(l.Source, fields.source()), cmp.Or(l.Channel, fields.channel()), cmp.Or(l.Time, fields.time())
	return true
}

// IsMetadata reports whether a field is what a platform says of the line that it carries, such as its writer's command.
func (r Fields) IsMetadata(i int) bool {
	carrier := r.carrier()
	return carrier >= 0 && carrier != i && r.areEnvelope(carrier)
}

// carrier returns the field that would hold the line, or -1.
func (r Fields) carrier() int {
	return slices.IndexFunc(r, func(f Field) bool {
		isCallers := f.Key == "line" && ascii.All(f.Value, ascii.IsDigit)
		return f.escaped && !isCallers && isOneOf(f.Key, []string{"log", "message", "output", "text", "line", "payload", plainPayload})
	})
}

// areEnvelope tells a platform's record from a logger's: it has no level and no other words.
func (r Fields) areEnvelope(carrier int) bool {
	if r.areJournalds() {
		return true
	}
	field, others := r[carrier], slices.Concat(r[:carrier], r[carrier+1:])
	if _, hasError := others.find("", errorKeys...); hasError || others.Level(field.Key) != LevelNone || others.messageKey() != "" {
		return false
	}
	// A logger that has no levels also writes "message".
	mayBeLoggers := field.Key == "message" && others.source().Name == "" && others.channel() == NoChannel
	return !mayBeLoggers || ReadWords(Tidy(field.Text()), plainWording).Level != LevelNone
}

func (r Fields) areJournalds() bool { return r.Get("__CURSOR") != "" }

func (r Fields) channel() Channel { return ChannelOf(r.Get("stream", "source")) }

// source also reads the names that shippers give to the writer of a line.
func (r Fields) source() Source {
	s, name := SourceIn(r.Get), ""
	for _, field := range r {
		if isOneOf(lastName(field.Key), []string{"pod", "pod_name", "podName", "container", "container_name", "containerName", "unit", "logStreamName"}) && field.Key != "UNIT" { // that is whom systemd speaks of
			name = path.Join(name, field.Text())
		}
	}
	s.Name, s.Host = cmp.Or(name, s.Name), cmp.Or(s.Host, r.Get("host"))
	return s
}

// SourceIn reads the names that journald and syslog give to the writer of a record.
// get returns the value of the first key that the record has.
func SourceIn(get func(keys ...string) string) Source {
	s := Source{Host: get("_HOSTNAME", "hostname", "host.name"), Name: get("SYSLOG_IDENTIFIER", "syslog.identifier", "appname", "_COMM")}
	unit := get("_SYSTEMD_USER_UNIT", "_SYSTEMD_UNIT", "journald._SYSTEMD_USER_UNIT", "journald._SYSTEMD_UNIT")
	if get("CONTAINER_NAME", "journald.CONTAINER_NAME") == "" {
		s.PID, _ = strconv.Atoi(get("_PID", "proc_id", "process.pid"))
	} else if isContainerEngine(unit) {
		unit = ""
	}
	if strings.HasSuffix(unit, ".service") {
		s.Unit = unit
	}
	return s
}

// isContainerEngine matches a unit that writes all its containers' lines to the journal. Any other is the container's own.
func isContainerEngine(unit string) bool {
	return slices.Contains([]string{"docker.service", "snap.docker.dockerd.service", "podman.service", "containerd.service", "crio.service"}, unit)
}
