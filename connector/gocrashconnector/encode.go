package gocrashconnector

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"fmt"

	"go.opentelemetry.io/collector/connector"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/otel-gocrash/gocrash/connector/gocrashconnector/internal/metadata"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/schema/received"
)

var metricInfo = map[metricKind]struct {
	unit, description string
	attribute         string // takes seriesKey.Name
}{
	metricDumps:         {"{dump}", "Go crashes and stack dumps found in logs.", schema.Type},
	metricFindings:      {"{finding}", "Dumps that show a finding.", attrFinding},
	metricGoroutines:    {"{goroutine}", "Goroutines in the latest dump that lists several.", attrState},
	metricMaxWait:       {"s", "Longest wait in the latest dump that lists several goroutines.", ""},
	metricBugs:          {"{dump}", "Dumps of one bug in one release.", schema.Type},
	metricLastSeen:      {"s", "Time of the latest dump of one bug in one release, since 1970.", schema.Type},
	metricReplicaDeaths: {"{dump}", "The most exits or SIGQUITs of one replica, in the 20 minutes up to the latest.", schema.Type},
}

// An encoder turns batches into metrics. Their resource names the writer and not the workload, so
// that collectors, connectors and tenants that see the same workload never write the same series.
type encoder struct {
	service     string
	instance    string // the collector's
	suffix      string // tells a named connector from others in that collector
	temporality pmetric.AggregationTemporality
}

func newEncoder(set connector.Settings, temporality Temporality) encoder {
	collector := set.Resource.Attributes()
	e := encoder{
		service:     cmp.Or(received.Text(collector, attrServiceName), set.BuildInfo.Command),
		instance:    cmp.Or(received.Text(collector, attrInstance), rand.Text()),
		temporality: pmetric.AggregationTemporalityCumulative,
	}
	if name := set.ID.Name(); name != "" {
		e.suffix = "/" + name
	}
	if temporality == Delta {
		e.temporality = pmetric.AggregationTemporalityDelta
	}
	return e
}

// writer returns the service.instance.id for a tenant. Its metadata may be a secret, so only a hash shows.
func (e encoder) writer(t *tenant) string {
	id := e.instance + e.suffix
	if t.key == "" {
		return id
	}
	hash := sha256.Sum256([]byte(id + t.key))
	return fmt.Sprintf("%s/%x", id, hash[:8])
}

func (e encoder) encode(b batch) pmetric.Metrics {
	metrics := pmetric.NewMetrics()
	resource := metrics.ResourceMetrics().AppendEmpty()
	resource.Resource().Attributes().PutStr(attrServiceName, e.service)
	resource.Resource().Attributes().PutStr(attrInstance, e.writer(b.tenant))
	scope := resource.ScopeMetrics().AppendEmpty()
	scope.Scope().SetName(metadata.ScopeName) // a version would be a label, and an upgrade would start each series anew

	points := map[metricKind]pmetric.NumberDataPointSlice{}
	for _, p := range b.points {
		kind := p.series.key.Metric
		if _, ok := points[kind]; !ok {
			points[kind] = e.describe(scope.Metrics().AppendEmpty(), kind)
		}
		out := points[kind].AppendEmpty()
		out.SetIntValue(p.value)
		out.SetTimestamp(b.stamp)
		if kind.isSum() {
			out.SetStartTimestamp(p.start)
		}
		putAttributes(out.Attributes(), p.series)
	}
	return metrics
}

func (e encoder) describe(metric pmetric.Metric, kind metricKind) pmetric.NumberDataPointSlice {
	info := metricInfo[kind]
	metric.SetName(string(kind))
	metric.SetUnit(info.unit)
	metric.SetDescription(info.description)
	if !kind.isSum() {
		return metric.SetEmptyGauge().DataPoints()
	}
	sum := metric.SetEmptySum()
	sum.SetIsMonotonic(true)
	sum.SetAggregationTemporality(e.temporality)
	return sum.DataPoints()
}

func putAttributes(out pcommon.Map, s *series) {
	for _, l := range s.workload.labels {
		out.PutStr(l.name, l.value)
	}
	if s.workload.overflow || s.key.Bug == overflowBug.id {
		out.PutBool(attrOverflow, true)
	}
	if attribute := metricInfo[s.key.Metric].attribute; attribute != "" {
		out.PutStr(attribute, s.key.Name)
	}
	if s.key.Metric == metricDumps {
		out.PutBool(schema.Fatal, s.key.Fatal)
	}
	for _, l := range []label{
		{schema.Cause, s.key.Cause},
		{schema.BugID, s.key.Bug},
		{schema.BugTitle, s.bug.title},
		{attrFinding, s.bug.finding},
		{schema.Release, s.key.Release},
		{attrPlace, s.key.Place},
		{schema.SourceURL, s.key.URL},
	} {
		if l.value != "" {
			out.PutStr(l.name, l.value)
		}
	}
}
