package integration

import (
	"net/http"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/schema"
)

func TestCrashIsCountedAndKeptWhileTheStoreIsAway(t *testing.T) {
	t.Parallel()
	logs, store, crash := t.TempDir(), newSink(t, ""), nilDereference(t)
	store.answer(http.StatusServiceUnavailable)
	appendTo(t, filepath.Join(logs, "checkout.log"), "starting\n"+crash)
	c := quickly(shipped(t, "host/collector.yaml"))
	c.set("processors::go_crash::idle_timeout", patientIdleTimeout)
	collector := deployOnHost(t, c, logs, store)
	await(t, "the count", func() bool { return collector.counted(t) == 1 })

	collector.Kill()
	store.answer(http.StatusOK)
	deployOnHost(t, c, logs, store)
	await(t, "the records", func() bool { return len(store.dumps()) > 0 && store.hasLine("starting") })
	dump := store.dumps()[0]
	require.Equal(t, "checkout", dump.Str("service.name"))
	assert.Equal(t, asRead(crash), store.records().Text(dump.Str(schema.ID)))
}
