package e2e

import (
	"fmt"
	"net/http"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/testing/sentrytest"
)

// withTracker returns the settings that add the exporter beside the backend's.
func withTracker(tracker *sentrytest.Server, more ...string) []string {
	return append([]string{
		fmt.Sprintf("exporters::go_crash_sentry::dsn: %q", tracker.DSN("1")),
		"service::pipelines::logs::exporters: [otlp_http, go_crash, go_crash_sentry]",
	}, more...)
}

func TestATrackerInTroubleGetsOneEventIDAndDelaysNoLine(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			tracker := sentrytest.NewServer(t)
			p := newPipeline(t, withTracker(tracker, withStorage, quickIdle, "exporters::go_crash_sentry: {timeout: 1h, "+
				"sending_queue: {storage: file_storage}, retry_on_failure: {initial_interval: 20ms, max_interval: 20ms}}")...)
			// Each answer holds until it has been given, and until a line has gone through meanwhile.
			meet := func(answer http.HandlerFunc, then func()) {
				given := make(chan struct{}, 1)
				tracker.Answer(func(w http.ResponseWriter, r *http.Request) {
					select {
					case given <- struct{}{}:
					default:
					}
					answer(w, r)
				})
				then()
				require.NoError(t, p.Await("a request", func() bool { return len(given) > 0 }))
				before := len(p.records().Named(""))
				p.send("till", []string{"an ordinary line"})
				require.Len(t, p.records().Named(""), before+1)
				assert.NotContains(t, p.Log(), sentrytest.Key)
			}

			p.start()
			meet(sentrytest.Status(http.StatusInternalServerError), func() { p.send("shop", trimmed(crowd(t, 3))) })
			meet(sentrytest.Status(http.StatusTooManyRequests, "Retry-After", "1"), func() {})
			meet(sentrytest.Hang, func() {})
			meet(sentrytest.Status(http.StatusRequestEntityTooLarge), func() { p.restart(signal) })
			require.NoError(t, p.Stop())

			ids := map[string]bool{}
			for _, event := range tracker.Events() {
				ids[event.ID] = true
			}
			assert.Len(t, ids, 1)
			assert.Contains(t, p.Log(), "answered 413")
			assert.NotContains(t, p.Log(), sentrytest.Key)
		})
	}
}
