package gocrashreceiver

import (
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/otel-gocrash/gocrash/internal/record"
	"github.com/otel-gocrash/gocrash/internal/render/otlp"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
	"github.com/otel-gocrash/gocrash/receiver/gocrashreceiver/internal/metadata"
	"github.com/otel-gocrash/gocrash/receiver/gocrashreceiver/internal/watch"
)

const (
	metricGoroutines = "gocrash.live.goroutines"
	attrWorkload     = "gocrash.workload"
	attrState        = "gocrash.goroutine.state"
	attrAddress      = "server.address"

	// batchRecords keeps a batch well below the 4 MiB that gRPC takes.
	batchRecords = 16
)

// putOrigin says which process some metrics or records are about.
func (p *poller) putOrigin(resource pcommon.Resource, scope pcommon.InstrumentationScope) {
	resource.Attributes().PutStr("service.name", p.service)
	resource.Attributes().PutStr("service.instance.id", p.instance)
	scope.SetName(metadata.ScopeName)
	scope.SetVersion(p.settings.BuildInfo.Version)
}

// recount leaves a state that has emptied at 0, or its last count would stand in a metrics store.
func recount(states map[string]int, profile *parser.Dump) {
	for state := range states {
		states[state] = 0
	}
	rest := profile.Count
	for state, count := range profile.States {
		states[state], rest = count, rest-count
	}
	if rest > 0 {
		states[schema.Unlisted] = rest
	}
}

func (p *poller) gauge(now time.Time) pmetric.Metrics {
	metrics := pmetric.NewMetrics()
	resource := metrics.ResourceMetrics().AppendEmpty()
	scope := resource.ScopeMetrics().AppendEmpty()
	p.putOrigin(resource.Resource(), scope.Scope())
	metric := scope.Metrics().AppendEmpty()
	metric.SetName(metricGoroutines)
	metric.SetDescription("The goroutines of a running process, by state.")
	metric.SetUnit("{goroutine}")
	points := metric.SetEmptyGauge().DataPoints()
	for state, count := range p.states {
		point := points.AppendEmpty()
		point.SetTimestamp(pcommon.NewTimestampFromTime(now))
		point.SetIntValue(int64(count))
		point.Attributes().PutStr(attrWorkload, p.service)
		point.Attributes().PutStr(attrAddress, p.address)
		point.Attributes().PutStr(attrState, state)
	}
	return metrics
}

// records returns a finding's records in batches, in the processor's order: the gocrash.dump completes it.
func (p *poller) records(f watch.Finding, now time.Time) (batches []plog.Logs) {
	first, id := plog.NewLogRecord(), otlp.NewID()
	first.Attributes().PutStr(attrAddress, p.address)
	record.Stamp(first, now)
	var records plog.LogRecordSlice // of the last batch
	add := func(part int, fill func(plog.LogRecord)) {
		if len(batches) == 0 || records.Len() == batchRecords {
			batch := plog.NewLogs()
			resource := batch.ResourceLogs().AppendEmpty()
			scope := resource.ScopeLogs().AppendEmpty()
			p.putOrigin(resource.Resource(), scope.Scope())
			batches, records = append(batches, batch), scope.LogRecords()
		}
		lr := records.AppendEmpty()
		otlp.PutCommon(lr, id, f.Dump.Kind)
		fill(lr)
		record.Inherit(lr, first, part)
	}

	parts := cut(strings.ToValidUTF8(f.Text, "\uFFFD"), otlp.DefaultMaxBody)
	for i, text := range parts[1:] {
		add(i+2, func(lr plog.LogRecord) {
			otlp.PutText(lr, i+2)
			lr.Body().SetStr(text)
		})
	}
	for _, stack := range f.Stacks {
		add(1, func(lr plog.LogRecord) { otlp.PutStack(lr, stack, otlp.DefaultMaxBody) })
	}
	add(1, func(lr plog.LogRecord) {
		otlp.PutDump(lr, f.Report, len(parts), 0)
		otlp.PutStacktrace(lr.Attributes(), f.Report)
		lr.Body().SetStr(parts[0])
	})
	return batches
}

// cut returns text in parts of at most size bytes, each of which ends with a line where it can.
func cut(text string, size int) (parts []string) {
	for len(text) > size {
		end := strings.LastIndexByte(text[:size], '\n') + 1
		if end == 0 {
			end = len(strings.ToValidUTF8(text[:size], ""))
		}
		parts, text = append(parts, text[:end]), text[end:]
	}
	return append(parts, text)
}
