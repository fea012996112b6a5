package main

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/processor/processortest"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/testing/crashtest"
	"github.com/otel-gocrash/gocrash/processor/gocrashprocessor"
)

// processed returns the attributes of the processor's dump records, as lines of JSON.
// It sends the lines as the file_log receiver does: trimmed, and without the blank ones.
func processed(t *testing.T, text string) string {
	t.Helper()
	factory, sink := gocrashprocessor.NewFactory(), new(consumertest.LogsSink)
	config := factory.CreateDefaultConfig().(*gocrashprocessor.Config)
	config.IdleTimeout = time.Minute // a slow machine must not end a dump
	p, err := factory.CreateLogs(t.Context(), processortest.NewNopSettings(factory.Type()), config, sink)
	require.NoError(t, err)

	in := plog.NewLogs()
	records := in.ResourceLogs().AppendEmpty().ScopeLogs().AppendEmpty().LogRecords()
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			records.AppendEmpty().Body().SetStr(line)
		}
	}
	require.NoError(t, p.Start(t.Context(), componenttest.NewNopHost()))
	require.NoError(t, p.ConsumeLogs(t.Context(), in))
	require.NoError(t, p.Shutdown(t.Context()))

	var out strings.Builder
	for _, logs := range sink.AllLogs() {
		for _, resource := range logs.ResourceLogs().All() {
			for _, scope := range resource.ScopeLogs().All() {
				for _, lr := range scope.LogRecords().All() {
					if lr.EventName() == schema.EventDump {
						require.NoError(t, json.NewEncoder(&out).Encode(lr.Attributes().AsRaw()))
					}
				}
			}
		}
	}
	return out.String()
}

func TestTheCommandAgreesWithTheProcessor(t *testing.T) {
	for _, f := range crashtest.Fixtures(t) {
		want, got := jsonLines(t, processed(t, f.Text)), jsonLines(t, piped(f.Text, "--format=json").out)
		require.Len(t, want, len(f.Want), f.String())
		require.Len(t, got, len(want), f.String())
		for i, fields := range got {
			for _, own := range []string{keyFile, keyLine, keyStacks, schema.End} {
				delete(fields, own)
			}
			if f.Name == "multiline" || f.Name == "ginkgo-nil" { // the receiver drops the value's blank line
				delete(fields, schema.ExceptionMessage)
			}
			assert.Subset(t, want[i], fields, f.String())
		}
	}
}
