package collectortest

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/schema"
)

// A Record is a log record with its resource.
type Record struct {
	plog.LogRecord
	Resource pcommon.Resource
}

// Str returns an attribute of the record, or else of its resource, as text. It is empty if there is none.
func (r Record) Str(name string) string {
	for _, attributes := range []pcommon.Map{r.Attributes(), r.Resource.Attributes()} {
		if value, ok := attributes.Get(name); ok {
			return value.AsString()
		}
	}
	return ""
}

// Int returns an integer attribute of the record. It is 0 if there is none.
func (r Record) Int(name string) int {
	if value, ok := r.Attributes().Get(name); ok {
		return int(value.Int())
	}
	return 0
}

// Records is a list of records in the order exported.
type Records []Record

// Flatten lists the records of a batch.
func Flatten(logs plog.Logs) Records {
	var records Records
	for _, resource := range logs.ResourceLogs().All() {
		for _, scope := range resource.ScopeLogs().All() {
			for _, r := range scope.LogRecords().All() {
				records = append(records, Record{r, resource.Resource()})
			}
		}
	}
	return records
}

// ScanRecords reads what the file exporter has written to path, without a last line that is unfinished.
func ScanRecords(path string, visit func(Record)) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	for lines := bufio.NewReader(file); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		logs, err := (&plog.JSONUnmarshaler{}).UnmarshalLogs(line)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		for _, r := range Flatten(logs) {
			visit(r)
		}
	}
}

// Named returns the records with the given event name. Ordinary lines have the empty one.
func (rs Records) Named(event string) Records {
	return slices.DeleteFunc(slices.Clone(rs), func(r Record) bool { return r.EventName() != event })
}

// Text puts a dump's text together from its parts. Of a part that was delivered again, the last counts.
func (rs Records) Text(id string) string {
	parts := map[int]string{}
	for _, r := range rs {
		if event := r.EventName(); (event == schema.EventDump || event == schema.EventText) && r.Str(schema.ID) == id {
			parts[r.Int(schema.Part)] = r.Body().AsString()
		}
	}
	var text strings.Builder
	for _, number := range slices.Sorted(maps.Keys(parts)) {
		text.WriteString(parts[number])
	}
	return text.String()
}
