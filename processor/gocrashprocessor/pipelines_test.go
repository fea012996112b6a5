package gocrashprocessor

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componentstatus"
	"go.opentelemetry.io/collector/pipeline"
)

// The collector's own host is tested in internal/testing/e2e.
func TestAHostMayOrMayNotTellThePipeline(t *testing.T) {
	type telling struct {
		host
		InstanceID *componentstatus.InstanceID
	}
	type otherwise struct {
		host
		InstanceID string
	}
	instance := componentstatus.NewInstanceID(storageID, component.KindProcessor, pipeline.NewIDWithName(pipeline.SignalLogs, "audit"))
	assert.Equal(t, "logs/audit", pipelineOf(&telling{InstanceID: instance}))
	for _, silent := range []component.Host{nil, host{}, &telling{}, otherwise{}} {
		assert.Empty(t, pipelineOf(silent))
	}
}
