package received

import (
	"cmp"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/schema"
)

// workloadAttributes name a workload, best first. None of them changes when a pod is replaced.
var workloadAttributes = []string{
	"service.name", "k8s.deployment.name", "k8s.statefulset.name", "k8s.daemonset.name", "k8s.container.name", "container.name",
}

const (
	unknownWorkload = "unknown"
	// unnamedService starts the service.name that an SDK makes up where none is set.
	unnamedService = "unknown_service"
)

// Workload names the program whose record this is.
func Workload(resource pcommon.Map, lr plog.LogRecord) string {
	for _, attribute := range workloadAttributes {
		name := Text(resource, attribute)
		if name != "" && !strings.HasPrefix(name, unnamedService) {
			return name
		}
	}
	lookUp := func(name string) string { return cmp.Or(Text(lr.Attributes(), name), Text(resource, name)) }
	path := lookUp(schema.FilePath)
	base := path[strings.LastIndexAny(path, `/\`)+1:]
	return cmp.Or(lookUp(schema.FileName), base, SenderOf(lr), Text(resource, "service.name"), unknownWorkload)
}

// Text returns an attribute as text, or "".
func Text(attributes pcommon.Map, name string) string {
	value, ok := attributes.Get(name)
	if !ok {
		return ""
	}
	return value.AsString()
}
