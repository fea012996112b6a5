package integration

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fluent/fluent-logger-golang/fluent"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
)

func TestRsyslog(t *testing.T) {
	t.Parallel()
	port, store, c := freePort(t), newSink(t, ""), quickly(shipped(t, "host/syslog.yaml"))
	c.set("processors::go_crash::idle_timeout", patientIdleTimeout)
	collector := deploy(t, c, collectortest.Options{
		Binary: scaleBuild, Env: []string{"GOCRASH_SYSLOG_PORT=" + port, "GOCRASH_OTLP_ENDPOINT=" + store.url},
	})

	dir := t.TempDir()
	socket := filepath.Join(dir, "log")
	appendTo(t, filepath.Join(dir, "rsyslog.conf"),
		fmt.Sprintf(`module(load="imuxsock" SysSock.Use="off") input(type="imuxsock" Socket=%q)`, socket)+"\n"+
			strings.Replace(read(t, root, "deploy/host/rsyslog.conf"), "5514", port, 1))
	serve(t, func() bool { return exists(socket) }, daemon("rsyslogd"), "-n", "-iNONE", "-f", filepath.Join(dir, "rsyslog.conf"))

	for name, crash := range map[string]string{
		"cart": nilDereference(t), "search": nilDereference(t), "worker": pileup(t), "otelcol-gocrash": nilDereference(t),
	} {
		appendTo(t, filepath.Join(dir, name), crash)
		run(t, dir, nil, "logger", "--socket="+socket, "--socket-errors=on", "--tag="+name, "--id", "--file="+name)
	}

	want := map[string]int{"cart": 1, "search": 1, "worker": 1}
	assert.Equal(t, want, collector.workloads(t, len(want)))
	await(t, "the records", func() bool { return len(store.dumps()) >= len(want) })
	assert.Equal(t, want, store.count("service.name"))
	assert.Equal(t, map[string]int{"1": 2, "1501": 1}, store.count(schema.GoroutineCount))
	assert.NotContains(t, store.count("code.line.number"), "", "rsyslog's #011 hides no position")
}

// The library is the one that Docker's fluentd driver sends with, and the fields are that driver's.
func TestDockersFluentdDriver(t *testing.T) {
	t.Parallel()
	// On a port, the receiver would also take the UDP one, by which the tests claim their ports.
	c, socket, store := quickly(shipped(t, "host/collector.yaml")), filepath.Join(t.TempDir(), "fluent"), newSink(t, "")
	c.set("receivers::fluent_forward::endpoint", "unix://"+socket)
	c.set("service::pipelines::logs::receivers", []string{"fluent_forward"})
	c.set("processors::go_crash::idle_timeout", patientIdleTimeout)
	collector := deploy(t, c, collectortest.Options{Binary: scaleBuild, Env: []string{"GOCRASH_OTLP_ENDPOINT=" + store.url}})

	driver, err := fluent.New(fluent.Config{FluentNetwork: "unix", FluentSocketPath: socket})
	require.NoError(t, err)
	defer driver.Close()
	for _, line := range lines(nilDereference(t)) {
		for i, name := range []string{"cart", "search", "mail"} {
			id := strings.Repeat(fmt.Sprint(i), 64)
			for source, text := range map[string]string{"stderr": line, "stdout": "request served"} {
				require.NoError(t, driver.Post(id[:12],
					map[string]string{"container_id": id, "container_name": "/" + name, "source": source, "log": text}))
			}
		}
	}

	assert.Equal(t, map[string]int{"cart": 1, "search": 1, "mail": 1}, collector.workloads(t, 3))
	await(t, "the records", func() bool { return len(store.dumps()) >= 3 })
	for _, dump := range store.dumps() {
		assert.Equal(t, asRead(nilDereference(t)), asRead(dump.Body().AsString()))
	}
}
