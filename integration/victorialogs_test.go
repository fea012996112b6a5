package integration

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
)

func TestRecordsInVictoriaLogs(t *testing.T) {
	t.Parallel()
	address := collectortest.Address(t)
	store := victoriaLogs("http://" + address)
	serve(t, answers(string(store)+"/health"), filepath.Join(root, ".build/tools/victoria-logs"),
		"-httpListenAddr="+address, "-storageDataPath="+t.TempDir())

	logs, long := t.TempDir(), pileup(t)
	appendTo(t, filepath.Join(logs, "checkout.log"), nilDereference(t)+nilDereference(t))
	appendTo(t, filepath.Join(logs, "worker.log"), long)

	// file_log drops blank lines. By OTLP, every byte that the program printed arrives.
	c, otlp := shipped(t, "host/collector.yaml"), collectortest.Address(t)
	c.set("receivers::otlp::protocols::http::endpoint", otlp)
	c.set("service::pipelines::logs::receivers", []string{"file_log", "otlp"})
	c.set("processors::go_crash::idle_timeout", patientIdleTimeout)
	deploy(t, c, withEnv("GOCRASH_LOGS="+logs+"/*.log", "GOCRASH_OTLP_ENDPOINT="+string(store)+"/insert/opentelemetry"))
	require.NoError(t, collectortest.Send(otlp, collectortest.AppendLines(plog.NewLogs(), "sender", lines(long))))

	await(t, "four dumps", func() bool { return len(store.query(t, "gocrash.type:*")) >= 4 })
	panics := store.query(t, "gocrash.type:=panic gocrash.cause:=nil_dereference")
	require.Len(t, panics, 2)
	assert.NotEqual(t, panics[0][schema.ID], panics[1][schema.ID])
	assert.ElementsMatch(t, panics, store.query(t, fmt.Sprintf("gocrash.fingerprint:=%q", panics[0][schema.Fingerprint])))

	for service, want := range map[string]string{"worker": asRead(long), "sender": strings.TrimRight(long, "\n")} {
		dumps := store.query(t, "gocrash.type:=panic service.name:="+service)
		require.Len(t, dumps, 1)
		count, err := strconv.Atoi(dumps[0][schema.PartCount])
		require.NoError(t, err)
		require.Greater(t, count, 2, "the dump is meant to be long")

		var parts []map[string]string
		await(t, "every part", func() bool {
			parts = store.query(t, fmt.Sprintf("gocrash.id:=%q gocrash.part:* | sort by (gocrash.part)", dumps[0][schema.ID]))
			return len(parts) >= count
		})
		var text strings.Builder
		for _, part := range parts {
			text.WriteString(part["_msg"])
		}
		assert.Equal(t, want, text.String())
		t.Logf("%s: %d bytes from %d parts", service, text.Len(), count)
	}
}

// victoriaLogs is the URL of a running server.
type victoriaLogs string

func (v victoriaLogs) query(t *testing.T, logsQL string) []map[string]string {
	t.Helper()
	status, body := get(string(v) + "/select/logsql/query?query=" + url.QueryEscape(logsQL))
	require.Equal(t, http.StatusOK, status, body)
	var entries []map[string]string
	for line := range strings.Lines(body) {
		var entry map[string]string
		require.NoError(t, json.Unmarshal([]byte(line), &entry))
		entries = append(entries, entry)
	}
	return entries
}
