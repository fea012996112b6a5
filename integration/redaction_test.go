package integration

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/schema"
)

// Without the example, the same logs show where their text gets to.
func TestTheDocsRedactionCoversEveryCopy(t *testing.T) {
	t.Parallel()
	exposed := placesOfSecrets(t, config{})
	assert.Subset(t, exposed, []string{
		"body of ", "body of " + schema.EventDump, "body of " + schema.EventContext, "request",
		schema.ExceptionMessage, schema.BugTitle,
	})
	t.Log("unmasked, they are in", exposed)
	assert.Empty(t, placesOfSecrets(t, parseConfig(t, documented(t, "yaml", "# Redaction"))))
}

// placesOfSecrets runs the host's configuration with an addition, and returns the attributes, bodies
// and metrics that hold a part of a secret.
func placesOfSecrets(t *testing.T, addition config) []string {
	t.Helper()
	const secrets = "sk_live_Zqxkey for zqxmail@example.com at postgres://admin:Zqxword@db/shop"
	marked := regexp.MustCompile("(?i)zqx")
	_, stack, _ := strings.Cut(pileup(t), "\n\n")
	recovered, err := json.Marshal(map[string]any{
		"level": "error", "msg": "panic recovered: " + secrets, "stack": nilDereference(t), "request": map[string]string{"user": secrets},
	})
	require.NoError(t, err)
	texts := map[string]string{
		"panics":   "charging " + secrets + "\npanic: refused " + secrets + "\n\n" + stack,
		"recovers": string(recovered) + "\n",
		"gives-up": `{"level":"fatal","caller":"shop/main.go:12","msg":"refused ` + secrets + `"}` + "\n",
	}
	logs, store := t.TempDir(), newSink(t, "")
	for name, text := range texts {
		appendTo(t, filepath.Join(logs, name+".log"), text)
	}

	c := quickly(shipped(t, "host/collector.yaml")).merge(addition)
	const operators = "receivers::file_log::operators"
	c.set(operators, append(c.get(operators).([]any), config{"type": "json_parser", "on_error": "send_quiet"}))
	collector := deployOnHost(t, c, logs, store)
	await(t, "the crashes", func() bool { return len(store.dumps()) >= len(texts) && collector.counted(t) >= len(texts) })

	places := map[string]bool{}
	note := func(place string, value any) {
		if marked.MatchString(fmt.Sprint(value)) {
			places[place] = true
		}
	}
	for _, sample := range scrape(t, collector.crashMetrics) {
		note(sample.Name, sample.Labels)
	}
	for _, r := range store.records() {
		note("body of "+r.EventName(), r.Body().AsRaw())
		note("the resource", r.Resource.Attributes().AsRaw())
		for key, value := range r.Attributes().AsRaw() {
			note(key, value)
		}
	}
	return slices.Sorted(maps.Keys(places))
}
