//go:build load && linux

package e2e

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/testing/sentrytest"
)

func TestLoadFloodForATrackerThatLimits(t *testing.T) {
	const perSecond, stepsASecond, seconds = 2000, 10, 60
	tracker := sentrytest.NewServer(t)
	tracker.Answer(sentrytest.Status(http.StatusTooManyRequests, "Retry-After", "5"))
	p := startPipeline(t, withTracker(tracker, "service::pipelines::logs::exporters: [go_crash, go_crash_sentry]")...)
	batch := slices.Repeat([]string{
		"2026/03/14 09:00:00 http: panic serving 10.0.0.7:4711: sold out", "goroutine 7 [running]:",
		"panic({0x1, 0x2})", "\t/usr/local/go/src/runtime/panic.go:792 +0x1", "main.sell()", "\t/src/main.go:12 +0x1",
	}, perSecond/stepsASecond)

	ticker := time.NewTicker(time.Second / stepsASecond)
	defer ticker.Stop()
	p.staysFlat(seconds*stepsASecond, func(int) {
		<-ticker.C
		p.send("shop", batch)
	})
	require.Contains(t, p.Log(), "does not keep up")

	p.send("till", trimmed(crowd(t, 3)))
	tracker.Answer(nil)
	require.NoError(t, p.Await("the death behind the flood", func() bool {
		return slices.ContainsFunc(tracker.Events(), func(e sentrytest.Event) bool { return e.Level == "fatal" })
	}))
}
