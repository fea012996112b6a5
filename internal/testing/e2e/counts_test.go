package e2e

import (
	"fmt"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
)

// An increase adds up a counter's rises as Prometheus does: a series' first sample adds nothing, and
// a series that falls has begun again at 0.
type increase struct {
	mu   sync.Mutex
	last map[string]float64
	sum  float64
}

func (in *increase) add(samples collectortest.Samples) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, s := range samples {
		series := fmt.Sprint(s.Labels)
		if before, seen := in.last[series]; seen && s.Value >= before {
			in.sum += s.Value - before
		} else if seen {
			in.sum += s.Value
		}
		in.last[series] = s.Value
	}
}

func (in *increase) hasBegun() bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	return len(in.last) > 0
}

func (in *increase) total() float64 {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.sum
}

// watchIncrease scrapes a counter until the test ends.
func (p *pipeline) watchIncrease(name string, labels ...string) *increase {
	in := &increase{last: map[string]float64{}}
	var scraper sync.WaitGroup
	p.t.Cleanup(scraper.Wait)
	scraper.Go(func() {
		for ; p.t.Context().Err() == nil; time.Sleep(20 * time.Millisecond) {
			scrape, _ := collectortest.Scrape(p.prometheus) // fails during a restart
			in.add(scrape.Select(name, labels...))
		}
	})
	return in
}

func TestACountThatStillShowsZeroOutlivesARestart(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			p := startPipeline(t, withStorage, connectorStorage, quickIdle, lastingZero)
			p.send("shop", trimmed(crowd(t, 3)))
			p.await(0, "gocrash_dumps_total")
			p.dropSetting(lastingZero)
			p.restart(signal)
			p.await(1, "gocrash_dumps_total")
		})
	}
}

// The connector sees the dump at each try, because it stands beside the exporter that fails.
func TestACrashThatTheStoreRefusesCountsOnce(t *testing.T) {
	t.Parallel()
	lines := trimmed(crowd(t, 3))
	p := startPipeline(t, withStorage, connectorStorage, quickIdle, noRetry, "connectors::go_crash::flush_interval: 1s", lastingZero)
	counted := p.watchIncrease("gocrash_dumps_total", "gocrash_workload", "shop")
	p.setBackend(refuses)
	p.send("shop", lines)
	require.NoError(t, p.Await("the zero", counted.hasBegun))
	p.dropSetting(lastingZero)
	p.restart(syscall.SIGKILL)
	require.NoError(t, p.Await("the first count", func() bool { return counted.total() > 0 }))
	for range 3 {
		p.restart(syscall.SIGKILL)
		p.awaitRefusal()
	}
	p.setBackend(accepts)
	p.awaitRecord(schema.EventDump)

	// Once a later crash shows, a second count of the first would show too.
	p.send("later", lines)
	p.await(1, "gocrash_dumps_total", "gocrash_workload", "later")
	assert.InDelta(t, 1, counted.total(), 0)
}
