package gocrashsentryexporter

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/config/configopaque"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/testing/sentrytest"
)

// sent returns the gocrash.id of each event.
func sent(events []sentrytest.Event) (ids []string) {
	for _, e := range events {
		ids = append(ids, e.Tags[schema.ID])
	}
	return ids
}

func TestWhatBecomesAnEvent(t *testing.T) {
	r := newRig(t, nil)
	for range 2 { // as when another exporter refuses the batch
		for _, kind := range schema.Types {
			r.send(crash(kind, nil, raw{schema.Type: kind}))
		}
	}
	logs := crash("finding", nil, raw{schema.Type: "stack_dump", schema.Findings: []any{"pileup"}})
	for _, event := range []string{"", schema.EventText, schema.EventUpdate, schema.EventContext} {
		addRecord(logs, event, "", raw{schema.ID: "no dump", schema.Type: "panic"})
	}
	r.send(logs)
	r.stop()
	assert.ElementsMatch(t, slices.Concat(schema.FatalTypes, []string{"recovered_panic", "data_race", "finding"}), sent(r.Events()))
}

func TestAServiceHasItsOwnProjectAndItsOwnLimit(t *testing.T) {
	r := newRig(t, func(r *rig, c *Config) {
		c.Services = map[string]configopaque.String{"till": configopaque.String(r.DSN("2")), "test/till": configopaque.String(r.DSN("3"))}
	})
	r.Answer(sentrytest.Status(http.StatusTooManyRequests))
	r.send(crash("limited", nil, nil))
	r.until(func() bool { return r.logs.FilterMessageSnippet("Will retry").Len() > 0 })
	r.Answer(nil)
	for i := range 20 {
		r.send(crash(fmt.Sprint(i), nil, nil))
	}
	r.send(crash("till", raw{"service.name": "till", "k8s.namespace.name": "prod"}, nil))
	r.send(crash("test", raw{"service.name": "till", "k8s.namespace.name": "test"}, nil))
	r.await(3)
	r.stop()

	paths := map[string]string{}
	for _, e := range r.Events() {
		paths[e.Tags[schema.ID]] = e.Path
	}
	assert.Equal(t, map[string]string{"limited": "/api/1/envelope/", "till": "/api/2/envelope/", "test": "/api/3/envelope/"}, paths)
	assert.EqualValues(t, 21, r.counted("send_failed_log_records"))
}

func TestWithoutADSNOnlyTheServicesSend(t *testing.T) {
	r := newRig(t, func(_ *rig, c *Config) { c.DSN, c.Services = "", map[string]configopaque.String{"till": c.DSN} })
	r.send(crash("shop", nil, nil))
	r.send(crash("till", raw{"service.name": "till"}, nil))
	r.stop()
	assert.Equal(t, []string{"till"}, sent(r.Events()))
}

func TestARefusalIsFinal(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") }))
	defer elsewhere.Close()
	for _, status := range []int{http.StatusRequestEntityTooLarge, http.StatusUnauthorized, http.StatusTemporaryRedirect} {
		r := newRig(t, nil)
		r.Answer(sentrytest.Status(status, "Location", elsewhere.URL))
		r.send(crash("1", nil, nil))
		r.until(func() bool { return r.counted("send_failed_log_records") == 1 })
		r.stop()
		assert.Len(t, r.Events(), 1)
		assert.Contains(t, fmt.Sprint(r.logs.FilterMessageSnippet("Dropping").All()[0].ContextMap()), fmt.Sprint("answered ", status))
	}
}

func TestALimitThatComesWithASuccessHolds(t *testing.T) {
	r := newRig(t, nil)
	r.Answer(sentrytest.Status(http.StatusOK, "X-Sentry-Rate-Limits", "0.3:error:project"))
	r.send(crash("1", nil, nil))
	r.until(func() bool { return r.counted("sent_log_records") == 1 })
	r.send(crash("2", nil, nil))
	events := r.await(2)
	assert.GreaterOrEqual(t, events[1].Arrived.Sub(events[0].Arrived), 300*time.Millisecond)
}

func TestPauses(t *testing.T) {
	for _, tc := range []struct {
		status             int
		limits, retryAfter string
		want               time.Duration
	}{
		{200, "", "9", 0},
		{200, "60:transaction:key, 7:default;error;security:organization:quota", "", 7 * time.Second},
		{200, "60:transaction", "", 0},
		{429, "5::key, 8:error", "9", 8 * time.Second},
		{429, "", "9", 9 * time.Second},
		{429, "", "", time.Minute},
		{429, "soon, -1, NaN", "later", time.Minute},
		{429, "1e30", "", maxPause},
		{429, "", "Fri, 31 Dec 2999 23:59:59 GMT", maxPause},
		{503, "", "9", 9 * time.Second},
		{503, "", "", 0},
	} {
		header := http.Header{"X-Sentry-Rate-Limits": {tc.limits}, "Retry-After": {tc.retryAfter}}
		assert.Equal(t, tc.want, pauseAfter(&http.Response{StatusCode: tc.status, Header: header}), tc)
	}
}

func TestAFloodLeavesRoomForADeath(t *testing.T) {
	const flood = 2000
	r := newRig(t, func(_ *rig, c *Config) { c.QueueConfig.Get().QueueSize = 20_000 })
	r.Answer(sentrytest.Status(http.StatusBadGateway))
	for i := range flood {
		r.send(crash(fmt.Sprint(i), nil, raw{schema.Type: "recovered_panic"}))
	}
	r.send(crash("death", nil, nil))
	r.Answer(nil)

	shed := r.counted("gocrash_shed_events")
	r.until(func() bool { return r.counted("sent_log_records") == flood+1-shed })
	assert.Contains(t, sent(r.Events()), "death")
	assert.Greater(t, shed, int64(flood*9/10))
	assert.Equal(t, 1, r.logs.FilterMessageSnippet("does not keep up").Len())

	r.send(crash("later", nil, raw{schema.Type: "recovered_panic"}))
	r.stop()
	assert.Contains(t, sent(r.Events()), "later")
}

func TestATrackerThatHangsHoldsUpNeitherTheLogsNorTheEnd(t *testing.T) {
	const deaths = 300
	r := newRig(t, func(_ *rig, c *Config) { c.QueueConfig.Get().QueueSize, c.ClientConfig.Timeout = 20_000, time.Hour })
	r.Answer(sentrytest.Hang)
	for i := range deaths {
		r.send(crash(fmt.Sprint(i), nil, nil))
	}
	r.await(1)

	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	r.stop = func() {}
	require.NoError(t, r.Shutdown(ctx))
	assert.Positive(t, r.counted("enqueue_failed_log_records"))
	assert.EqualValues(t, deaths, r.counted("enqueue_failed_log_records")+r.counted("send_failed_log_records"))
}
