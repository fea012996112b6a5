package record_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/record"
	"github.com/otel-gocrash/gocrash/internal/runs"
	"github.com/otel-gocrash/gocrash/internal/schema/received"
)

type fields = map[string]any

func resourceWith(t *testing.T, attributes fields) pcommon.Resource {
	t.Helper()
	resource := pcommon.NewResource()
	require.NoError(t, resource.Attributes().FromRaw(attributes))
	return resource
}

func TestThePlatformsRelease(t *testing.T) {
	const pod = "shop-7d9f8c6b5-x2x4k"
	for _, c := range []struct {
		release, likely string
		resource        fields
	}{
		{"v1", "", fields{"service.version": "v1", "container.image.tag": "v2"}},
		{"v2", "7d9f8c6b5", fields{"container.image.tag": "v2", "k8s.pod.name": pod}},
		{"v2", "", fields{"container.image.tags": []any{"latest", "v2"}}},
		{"v2", "", fields{"container.image.name": "registry.test:5000/shop:v2@sha256:0f"}},
		{"", "", fields{"container.image.name": "registry.test:5000/shop"}},
		{"", "7d9f8c6b5", fields{"container.image.tag": "latest", "k8s.pod.name": pod}},
		{"", "latest", fields{"container.image.tag": "latest", "k8s.pod.name": "shop-0"}},
		{"", "", fields{"k8s.pod.name": "report-29012345-x2x4k"}},
		{"", "", fields{"k8s.pod.name": "node-exporter-x2x4k"}},
		{"", "", fields{"k8s.pod.name": "api-facade-x2x4k"}},
	} {
		source := record.SourceOf(resourceWith(t, c.resource), plog.NewLogRecord())
		assert.Equal(t, []string{c.release, c.likely}, []string{source.Release, source.LikelyRelease}, c)
	}
}

func TestSourceOf(t *testing.T) {
	assert.Zero(t, record.SourceOf(resourceWith(t, nil), logRecord(t, "", fields{"service.version": "a program's own word"})))
	pod := fields{"k8s.namespace.name": "n", "k8s.pod.uid": "u", "k8s.container.name": "app"}
	assert.Equal(t, runs.Source{Pod: "u", Container: "n/u/app", Restarts: 3},
		record.SourceOf(resourceWith(t, pod), logRecord(t, "", fields{"k8s.container.restart_count": "3"})))
	assert.Equal(t, runs.Source{Pod: "u", Container: "n_shop-0_u/app", Restarts: 3, Service: "3"},
		record.SourceOf(resourceWith(t, nil), logRecord(t, "", fields{"log.file.path": "/var/log/pods/n_shop-0_u/app/3.log"})))
	assert.Equal(t, runs.Source{Service: "shop"},
		record.SourceOf(resourceWith(t, nil), logRecord(t, `{"appname":"systemd"}`, fields{"log.file.name": "shop.log", "appname": "systemd"})))

	journald := plog.NewLogRecord()
	require.NoError(t, journald.Body().FromRaw(fields{"_HOSTNAME": "a", "_PID": "7", "_SYSTEMD_UNIT": "shop.service", "SYSLOG_IDENTIFIER": "server"}))
	assert.Equal(t, runs.Source{Source: logline.Source{Host: "a", Unit: "shop.service", Name: "server", PID: 7}}, record.SourceOf(resourceWith(t, nil), journald))
}

func TestNameVictim(t *testing.T) {
	resource, notice := resourceWith(t, fields{"service.name": "kernel"}), logRecord(t, "", fields{"appname": "kernel"})
	record.NameVictim(resource, notice, "shop")
	assert.Equal(t, "shop", received.SenderOf(notice))
	assert.Equal(t, fields{"service.name": "shop"}, resource.Attributes().AsRaw())
}
