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

// workloadAttributes name a workload, best first. None of them changes when a pod is replaced.
var workloadAttributes = []string{
	attrServiceName, "k8s.deployment.name", "k8s.statefulset.name", "k8s.daemonset.name",
	attrK8sContainer, attrContainer,
}

const (
	unknownWorkload  = "unknown"
	overflowWorkload = "overflow"
	// unnamedService starts the service.name that an SDK makes up where none is set.
	unnamedService = "unknown_service"
	maxLabelBytes  = 256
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

// An origin is where a dump record came from.
type origin struct {
	tenant   client.Metadata // only the configured keys
	resource pcommon.Map
	record   plog.LogRecord
}

// labels reads the built-in labels from the resource alone: a parser upstream may have filled the
// record's attributes with text from the log.
func (o origin) labels(dimensions []string) labels {
	ls := labels{}.with(attrWorkload, o.workload())
	for _, name := range []string{attrK8sNamespace, attrServiceNamespace, attrK8sContainer} {
		ls = ls.with(name, text(o.resource, name))
	}
	// Under Kubernetes, the runtime's name for a container holds the pod and its restart count.
	if text(o.resource, attrK8sContainer) == "" {
		ls = ls.with(attrContainer, text(o.resource, attrContainer))
	}
	for _, name := range dimensions {
		ls = ls.with(name, cmp.Or(strings.Join(o.tenant.Get(name), ","), o.lookUp(name)))
	}
	return ls
}

func (o origin) workload() string {
	for _, attribute := range workloadAttributes {
		if name := text(o.resource, attribute); name != "" && !strings.HasPrefix(name, unnamedService) {
			return name
		}
	}
	path := o.lookUp("log.file.path")
	base := path[strings.LastIndexAny(path, `/\`)+1:]
	return cmp.Or(o.lookUp("log.file.name"), base, received.SenderOf(o.record), text(o.resource, attrServiceName), unknownWorkload)
}

func (o origin) lookUp(name string) string {
	return cmp.Or(text(o.record.Attributes(), name), text(o.resource, name))
}

func text(attributes pcommon.Map, name string) string {
	if value, ok := attributes.Get(name); ok {
		return value.AsString()
	}
	return ""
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
