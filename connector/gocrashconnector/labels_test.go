package gocrashconnector

import (
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/otel-gocrash/gocrash/internal/schema"
)

func TestLabels(t *testing.T) {
	for name, tc := range map[string]struct{ resource, attributes, want raw }{
		"service first": {
			resource: raw{"service.name": "shop", "service.namespace": "eu", "k8s.deployment.name": "d", "k8s.pod.name": "d-x7"},
			want:     raw{attrWorkload: "shop", "service.namespace": "eu"},
		},
		"deployment": {
			resource: raw{"service.name": "unknown_service:app", "k8s.deployment.name": "d", "k8s.container.name": "c"},
			want:     raw{attrWorkload: "d", "k8s.container.name": "c"},
		},
		"stateful set": {resource: raw{"k8s.statefulset.name": "s"}, want: raw{attrWorkload: "s"}},
		"daemon set":   {resource: raw{"k8s.daemonset.name": "ds"}, want: raw{attrWorkload: "ds"}},
		"pod's container": {
			resource:   raw{"k8s.namespace.name": "n", "k8s.container.name": "c", "container.name": "k8s_c_pod_3"},
			attributes: raw{"log.file.name": "3.log"},
			want:       raw{attrWorkload: "c", "k8s.namespace.name": "n", "k8s.container.name": "c"},
		},
		"plain container":  {resource: raw{"container.name": "db"}, want: raw{attrWorkload: "db", "container.name": "db"}},
		"file name":        {attributes: raw{"log.file.name": "app.log"}, want: raw{attrWorkload: "app.log"}},
		"file path":        {attributes: raw{"log.file.path": `C:\logs\app.log`}, want: raw{attrWorkload: "app.log"}},
		"made-up service":  {resource: raw{"service.name": "unknown_service:app"}, want: raw{attrWorkload: "unknown_service:app"}},
		"text of the log":  {attributes: raw{"service.name": "parsed from JSON"}, want: raw{attrWorkload: "unknown"}},
		"invalid UTF-8":    {resource: raw{"service.name": "a\xffb"}, want: raw{attrWorkload: "a\uFFFDb"}},
		"journald":         {attributes: raw{"_SYSTEMD_UNIT": "shop.service", "SYSLOG_IDENTIFIER": "app"}, want: raw{attrWorkload: "shop.service"}},
		"login session":    {attributes: raw{"_SYSTEMD_UNIT": "session-4.scope", "SYSLOG_IDENTIFIER": "app"}, want: raw{attrWorkload: "app"}},
		"syslog":           {attributes: raw{"appname": "shop", "proc_id": "17"}, want: raw{attrWorkload: "shop"}},
		"Docker's fluentd": {attributes: raw{"container_name": "/shop", "fluent.tag": "4f2a"}, want: raw{attrWorkload: "shop"}},
		"Fluent Bit":       {attributes: raw{"kubernetes": raw{"container_name": "shop"}, "fluent.tag": "kube.x"}, want: raw{attrWorkload: "shop"}},
		"a long name": {
			resource: raw{"service.name": strings.Repeat("€", 1000)},
			want:     raw{attrWorkload: strings.Repeat("€", 85)},
		},
		"dimensions": {
			resource:   raw{"service.version": "1.2", schema.CodeLine: 1},
			attributes: raw{schema.CodeLine: 42, "team": "forged"},
			want:       raw{attrWorkload: "unknown", "service.version": "1.2", schema.CodeLine: "42"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			configure := func(c *Config) {
				c.Dimensions, c.MetadataKeys = []string{"service.version", schema.CodeLine, "team"}, []string{"team"}
			}
			withRig(t, configure, func(t *testing.T, r *rig) {
				r.sendAs(map[string][]string{"team": {"red"}}, crashOf(tc.resource, tc.attributes))
				want := raw{schema.Type: "panic", schema.Cause: "nil_dereference", schema.Fatal: true, "team": "red"}
				maps.Copy(want, tc.want)
				assert.Equal(t, want, r.samples(dumps)[0].attributes)
			})
		})
	}
}

func TestACrashLoopIsOneSeriesForEachNamespace(t *testing.T) {
	withRig(t, nil, func(t *testing.T, r *rig) {
		for i, namespace := range []string{"prod", "prod", "prod", "test"} {
			r.send(crashOf(raw{
				"k8s.namespace.name": namespace, "k8s.container.name": "api",
				"k8s.pod.name": strings.Repeat("x", i), "k8s.container.restart_count": i,
			}, nil))
		}
		time.Sleep(2 * interval)
		assert.Equal(t, map[any]int64{"prod": 3, "test": 1}, r.samples(dumps).latest(attrK8sNamespace))
	})
}
