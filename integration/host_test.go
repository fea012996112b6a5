package integration

import (
	"crypto/rand"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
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

// The test does what systemd would with the drop-in: it runs ExecStartPre before each start.
func TestReplicasThatCrashAlikeAreCountedApart(t *testing.T) {
	t.Parallel()
	const crashesEach = 5
	logs, crash := t.TempDir(), nilDereference(t)
	collector := deployOnHost(t, quickly(shipped(t, "host/collector.yaml")), logs, newSink(t, ""))
	before := regexp.MustCompile(`(?m)^ExecStartPre=(.+)$`).FindStringSubmatch(read(t, root, "deploy/host/log-to-file.conf"))
	require.NotNil(t, before)

	want := map[string]int{}
	for round := range crashesEach {
		for _, unit := range []string{"cart@1", "cart@2", "cart@3"} {
			command := strings.Fields(strings.NewReplacer("%N", unit, "${INVOCATION_ID}", rand.Text()).Replace(before[1]))
			appendTo(t, filepath.Join(logs, unit+".log"), run(t, ".", nil, command[0], command[1:]...)+crash)
			want[unit] = round + 1
		}
		assert.Equal(t, want, collector.workloads(t, len(want)*(round+1)))
	}
}
