package gocrashprocessor

import (
	"context"
	"reflect"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componentstatus"
	"go.opentelemetry.io/collector/extension/xextension/storage"
	"go.opentelemetry.io/collector/pipeline"

	"github.com/otel-gocrash/gocrash/internal/journal"
)

// pipelineOf returns the pipeline that a processor stands in, or "" if the host does not tell.
// The collector has no call for this, but the host that it gives to Start has a field.
func pipelineOf(host component.Host) (name string) {
	value := reflect.Indirect(reflect.ValueOf(host))
	if value.Kind() != reflect.Struct || !value.FieldByName("InstanceID").IsValid() {
		return ""
	}
	if instance, _ := reflect.TypeAssert[*componentstatus.InstanceID](value.FieldByName("InstanceID")); instance != nil {
		instance.AllPipelineIDs(func(id pipeline.ID) bool {
			name = id.String()
			return false
		})
	}
	return name
}

// journalName returns the name of the storage client for a pipeline's journal. The first pipeline
// ever to start has the client with no name, which is all that a single pipeline needs and all that
// the first release had. Which pipeline that was is noted in a client that nobody keeps open.
func journalName(ctx context.Context, extension storage.Extension, id component.ID, pipeline string) (string, error) {
	if pipeline == "" {
		return "", nil
	}
	client, err := extension.GetClient(ctx, component.KindProcessor, id, "pipelines")
	if err != nil {
		return "", err
	}
	defer client.Close(ctx)
	if first, err := journal.FirstPipeline(ctx, client, pipeline); err != nil || first == pipeline {
		return "", err
	}
	return pipeline, nil
}
