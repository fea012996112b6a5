package record_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/exits"
	"github.com/otel-gocrash/gocrash/internal/record"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/schema/received"
	"github.com/otel-gocrash/gocrash/parser"
)

type fields = map[string]any

func resourceWith(t *testing.T, attributes fields) pcommon.Resource {
	t.Helper()
	resource := pcommon.NewResource()
	require.NoError(t, resource.Attributes().FromRaw(attributes))
	return resource
}

func TestFindRelease(t *testing.T) {
	const pod = "shop-7d9f8c6b5-x2x4k"
	logged := []string{`{"msg":"up","build":{"version":"old"}}`, `level=info build.version=v4`, "panic: boom"}
	for _, c := range []struct {
		want                 string
		resource, attributes fields
		lines                []string
	}{
		{"v1", fields{"service.version": "v1", "container.image.tag": "v2"}, nil, logged},
		{"v2", fields{"container.image.tag": "v2", "k8s.pod.name": pod}, nil, logged},
		{"v2", fields{"container.image.tags": []any{"latest", "v2"}}, nil, logged},
		{"v2", fields{"container.image.name": "registry.test:5000/shop:v2@sha256:0f"}, nil, logged},
		{"v3", fields{"container.image.name": "registry.test:5000/shop"}, fields{"build": fields{"version": "v3"}}, logged},
		{"v4", fields{"container.image.tag": "latest", "k8s.pod.name": pod}, nil, logged},
		{"old", nil, nil, logged[:1]},
		{"7d9f8c6b5", fields{"k8s.pod.name": pod}, nil, []string{"the build.version is unknown"}},
		{"latest", fields{"container.image.tag": "latest", "k8s.pod.name": "shop-0"}, nil, nil},
		{"", fields{"k8s.pod.name": "report-29012345-x2x4k"}, nil, nil},
		{"", fields{"k8s.pod.name": "node-exporter-x2x4k"}, nil, nil},
		{"", fields{"k8s.pod.name": "api-facade-x2x4k"}, nil, nil},
	} {
		assert.Equal(t, c.want, record.FindRelease(resourceWith(t, c.resource), logRecord(t, "", c.attributes), "build.version", c.lines), c)
	}
}

func TestAdoptTrace(t *testing.T) {
	const (
		trace, span = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
		labels      = ` labels:{"span_id": "` + span + `", "trace_id": "` + trace + `"}]:`
		frame       = "\nmain.f()\n\t/a.go:1 +0x1\n\n"
		stack       = "\ngoroutine 1 [running]:" + frame
	)
	adopted := func(lr plog.LogRecord, first, dump string) string {
		dumps, err := parser.Parse(strings.NewReader(dump))
		require.NoError(t, err)
		record.AdoptTrace(lr, dumps[0], first+dump)
		return lr.TraceID().String() + lr.SpanID().String()
	}
	for first, want := range map[string]string{
		`{"msg":"panic","traceId":"` + trace + `","parent_span_id":"1111111111111111","spanId":"` + span + `"}`: trace + span,
		`{"msg":"panic","logging.googleapis.com/trace":"projects/p/traces/` + trace + `"}`:                      trace,
		`msg=panic traceparent=00-` + trace + "-" + span + "-01":                                                trace + span,
		`msg=panic trace_id=17 span_id=` + span:                                                                 "",
	} {
		assert.Equal(t, want, adopted(plog.NewLogRecord(), first, stack), first)
	}
	assert.Equal(t, trace, adopted(logRecord(t, "", fields{"trace_id": trace}), "", stack))
	assert.Equal(t, trace+span, adopted(plog.NewLogRecord(), "", "panic: boom\n\ngoroutine 1 [running"+labels+frame))
	assert.Empty(t, adopted(plog.NewLogRecord(), "", "panic: boom\n"+stack+"goroutine 2 [select"+labels+frame), "a bystander's")
	assert.Empty(t, adopted(plog.NewLogRecord(), "", "goroutine 1 [running"+labels+frame), "nothing failed")

	traced := plog.NewLogRecord()
	traced.SetTraceID(pcommon.TraceID{1})
	assert.NotContains(t, adopted(traced, "trace_id="+trace, stack), trace)
}

func TestSourceOf(t *testing.T) {
	pod := fields{"k8s.namespace.name": "n", "k8s.pod.uid": "u", "k8s.container.name": "app"}
	assert.Equal(t, exits.Source{Pod: "u", Container: "n/u/app", Restarts: 3},
		record.SourceOf(resourceWith(t, pod), logRecord(t, "", fields{"k8s.container.restart_count": "3"})))
	assert.Equal(t, exits.Source{Pod: "u", Container: "n_shop-0_u/app", Restarts: 3, Service: "3"},
		record.SourceOf(resourceWith(t, nil), logRecord(t, "", fields{"log.file.path": "/var/log/pods/n_shop-0_u/app/3.log"})))
	assert.Equal(t, exits.Source{Service: "shop"},
		record.SourceOf(resourceWith(t, nil), logRecord(t, `{"appname":"systemd"}`, fields{"log.file.name": "shop.log", "appname": "systemd"})))

	journald := plog.NewLogRecord()
	require.NoError(t, journald.Body().FromRaw(fields{"_HOSTNAME": "a", "_PID": "7", "_SYSTEMD_UNIT": "shop.service", "SYSLOG_IDENTIFIER": "server"}))
	assert.Equal(t, exits.Source{Machine: "a", Unit: "shop.service", Program: "server", PID: 7}, record.SourceOf(resourceWith(t, nil), journald))
}

func TestAsLineSpellsOutAFatalRecordOfAnSDK(t *testing.T) {
	lr := logRecord(t, "no db", fields{schema.CodeFile: "/app/main.go", schema.CodeLine: 9, schema.CodeFunction: "main.main"})
	assert.Equal(t, "no db", record.AsLine(lr, "no db"))
	lr.SetSeverityNumber(plog.SeverityNumberFatal)
	assert.Equal(t, `level=fatal caller="/app/main.go:9" func="main.main" msg="no db" error=""`, record.AsLine(lr, "no db"))
	lr.SetSeverityText("dpanic")
	assert.Equal(t, "no db", record.AsLine(lr, "no db"))
}

func TestNameVictim(t *testing.T) {
	resource, notice := resourceWith(t, fields{"service.name": "kernel"}), logRecord(t, "", fields{"appname": "kernel"})
	record.NameVictim(resource, notice, "shop")
	assert.Equal(t, "shop", received.SenderOf(notice))
	assert.Equal(t, fields{"service.name": "shop"}, resource.Attributes().AsRaw())
}
