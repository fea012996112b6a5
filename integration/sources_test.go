package integration

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/fluent/fluent-logger-golang/fluent"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
)

// A journal collects entries in journald's export format.
type journal struct {
	export  []byte
	entries int
}

// add takes fields as NAME=value.
func (j *journal) add(message string, fields ...string) {
	j.entries++
	j.export = fmt.Appendf(j.export, "__REALTIME_TIMESTAMP=%d\n__MONOTONIC_TIMESTAMP=%d\n", time.Now().UnixMicro(), j.entries)
	j.export = fmt.Appendf(j.export, "_BOOT_ID=%032d\n_HOSTNAME=node-1\nPRIORITY=6\n%s\nMESSAGE\n", 1, strings.Join(fields, "\n"))
	j.export = append(binary.LittleEndian.AppendUint64(j.export, uint64(len(message))), message+"\n\n"...)
}

// print adds a unit's output as journald takes it, without blank lines.
func (j *journal) print(name string, pid int, text string) {
	for _, line := range lines(asRead(text)) {
		j.add(line, "_TRANSPORT=stdout", "_SYSTEMD_UNIT="+name+".service", "SYSLOG_IDENTIFIER="+name, fmt.Sprint("_PID=", pid))
	}
}

// exited adds what systemd says when a unit's main process fails.
func (j *journal) exited(name string, status int) {
	j.add(fmt.Sprintf("%s.service: Main process exited, code=exited, status=%d/FAILURE", name, status),
		"_TRANSPORT=journal", "_SYSTEMD_UNIT=init.scope", "SYSLOG_IDENTIFIER=systemd", "_PID=1", "UNIT="+name+".service")
}

// receive writes a real journal, reads it with journalctl, and returns the bodies that the journald
// receiver would make of that under the given settings, as lines of JSON.
func (j *journal) receive(t *testing.T, settings config) string {
	t.Helper()
	dir := t.TempDir()
	appendTo(t, filepath.Join(dir, "export"), string(j.export))
	run(t, dir, nil, daemon("systemd-journal-remote"), "--output=test.journal", "export")
	args := []string{"--file=test.journal", "--utc", "--output=json", "--priority=info"}
	if settings["all"] == true {
		args = append(args, "--all")
	}
	var bodies strings.Builder
	for line := range strings.Lines(run(t, dir, nil, "journalctl", args...)) {
		var body map[string]any
		require.NoError(t, json.Unmarshal([]byte(line), &body), line)
		if numbers, ok := body["MESSAGE"].([]any); ok && settings["convert_message_bytes"] == true {
			var message []byte
			for _, number := range numbers {
				message = append(message, byte(number.(float64)))
			}
			body["MESSAGE"] = string(message)
		}
		delete(body, "__REALTIME_TIMESTAMP")
		require.NoError(t, json.NewEncoder(&bodies).Encode(body))
	}
	return bodies.String()
}

// journaldFromFile is the configuration for journald, whose receiver no collector here holds.
// file_log takes its place and its operators, and reads the bodies from a file.
func journaldFromFile(t *testing.T, path string) config {
	t.Helper()
	c := shipped(t, "host/journald.yaml")
	journald := c.section("receivers::journald")
	c["receivers"] = map[string]any{"file_log": map[string]any{
		"include": []string{path}, "include_file_name": false,
		"storage": journald["storage"], "retry_on_failure": journald["retry_on_failure"],
		"operators": append([]any{config{"type": "json_parser", "parse_to": "body"}}, journald["operators"].([]any)...),
	}}
	c.set("service::pipelines::logs::receivers", []string{"file_log"})
	return c
}

func TestJournald(t *testing.T) {
	t.Parallel()
	crash := nilDereference(t)
	_, stack, _ := strings.Cut(crash, "\n\n")
	var j journal
	j.print("cart", 101, crash)
	j.exited("cart", 2)
	j.print("search", 102, "panic: "+strings.Repeat("a long message ", 400)+"\n"+stack)
	j.print("mail", 103, "\x1b[31mpanic: in colour\x1b[0m\n"+stack)
	j.print("billing", 104, "2026/03/14 09:00:00 cannot connect to db")
	j.exited("billing", 1)
	j.print("otelcol-gocrash", 105, crash)

	path, store := filepath.Join(t.TempDir(), "journal.json"), newSink(t, "")
	appendTo(t, path, j.receive(t, shipped(t, "host/journald.yaml").section("receivers::journald")))
	collector := deploy(t, quickly(journaldFromFile(t, path)), withEnv("GOCRASH_OTLP_ENDPOINT="+store.url))

	want := map[string]int{"cart.service": 1, "search.service": 1, "mail.service": 1, "billing.service": 1}
	assert.Equal(t, want, collector.workloads(t, len(want)))
	await(t, "the records", func() bool { return len(store.dumps()) >= len(want) })
	messages := map[string]string{}
	for _, dump := range store.dumps() {
		messages[dump.Str("service.name")] = dump.Str(schema.Type) + ": " + dump.Str("exception.message")
	}
	assert.Contains(t, messages["cart.service"], "panic: runtime error: invalid memory address")
	assert.Contains(t, messages["search.service"], "panic: a long message")
	assert.Equal(t, "panic: in colour", messages["mail.service"])
	assert.Equal(t, "exit: cannot connect to db", messages["billing.service"])
}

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
	listens := func() bool {
		_, err := os.Stat(socket)
		return err == nil
	}
	serve(t, listens, daemon("rsyslogd"), "-n", "-iNONE", "-f", filepath.Join(dir, "rsyslog.conf"))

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
