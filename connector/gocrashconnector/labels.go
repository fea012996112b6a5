package gocrashconnector

import (
	"cmp"
	"strconv"
	"strings"

	"go.opentelemetry.io/collector/client"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/schema/received"
)

// Attributes of the data points, beside those that they share with the records.
const (
	attrWorkload = "gocrash.workload"
	attrFinding  = "gocrash.finding"
	attrState    = "gocrash.goroutine.state"
	attrPlace    = "gocrash.bug.place"
	attrOverflow = "otel.metric.overflow"

	attrK8sNamespace     = "k8s.namespace.name"
	attrK8sContainer     = "k8s.container.name"
	attrServiceNamespace = "service.namespace"
	attrContainer        = "container.name"
)

// Attributes of the metrics' resource, which names their writer.
const (
	attrServiceName = "service.name"
	attrInstance    = "service.instance.id"
)

// builtinAttributes may not be dimensions. The Prometheus exporter adds the last two.
var builtinAttributes = []string{
	schema.Type, schema.Cause, schema.Fatal, attrWorkload, attrFinding, attrState, attrOverflow,
	attrK8sNamespace, attrK8sContainer, attrServiceNamespace, attrContainer, "job", "instance",
}

const (
	overflowWorkload = "overflow"
	maxLabelBytes    = 256
)

type label struct{ name, value string }

// labels are the attributes that all series of one workload share.
type labels []label

// with adds a label. An empty value is left out, because Prometheus cannot tell it from none.
func (ls labels) with(name, value string) labels {
	if value == "" {
		return ls
	}
	return append(ls, label{name, labelValue(value)})
}

// labelValue returns a short, valid copy of a value, which keeps no record alive.
func labelValue(value string) string {
	if len(value) > maxLabelBytes {
		value = strings.ToValidUTF8(value[:maxLabelBytes], "")
	}
	return strings.Clone(strings.ToValidUTF8(value, "\uFFFD"))
}

// key is equal for equal labels, and only for them.
func (ls labels) key() string {
	var key []byte
	for _, l := range ls {
		key = strconv.AppendQuote(append(key, l.name...), l.value)
	}
	return string(key)
}

// labelsOf reads the built-in labels from the resource alone: a parser upstream may have filled the
// record's attributes with text from the log.
func labelsOf(resource pcommon.Map, record plog.LogRecord, tenant client.Metadata, dimensions []string) labels {
	ls := labels{}.with(attrWorkload, received.Workload(resource, record))
	for _, name := range []string{attrK8sNamespace, attrServiceNamespace, attrK8sContainer} {
		ls = ls.with(name, received.Text(resource, name))
	}
	// Under Kubernetes, the runtime's name for a container holds the pod and its restart count.
	if received.Text(resource, attrK8sContainer) == "" {
		ls = ls.with(attrContainer, received.Text(resource, attrContainer))
	}
	for _, name := range dimensions {
		ls = ls.with(name, cmp.Or(strings.Join(tenant.Get(name), ","), received.Text(record.Attributes(), name), received.Text(resource, name)))
	}
	return ls
}

// replicaOf tells a workload's pods and hosts apart. It stays the same when a container restarts.
func replicaOf(resource pcommon.Map) uint64 {
	var ls labels
	for _, name := range []string{"k8s.pod.uid", "k8s.pod.name", "host.name"} {
		ls = ls.with(name, received.Text(resource, name))
	}
	return stableHash([]byte(ls.key()))
}

// tenantOf picks the given keys from a request's metadata. The string is equal for equal picks
// only, and empty where the request has none of the keys.
func tenantOf(request client.Metadata, keys []string) (client.Metadata, string) {
	picked := map[string][]string{}
	var id labels
	for _, key := range keys {
		for _, value := range request.Get(key) {
			picked[key] = append(picked[key], value)
			id = append(id, label{key, value})
		}
	}
	return client.NewMetadata(picked), id.key()
}
