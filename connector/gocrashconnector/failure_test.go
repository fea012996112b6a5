package gocrashconnector

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/consumer/consumererror"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	"go.opentelemetry.io/otel/sdk/metric/metricdata/metricdatatest"

	"github.com/otel-gocrash/gocrash/connector/gocrashconnector/internal/metadatatest"
	"github.com/otel-gocrash/gocrash/internal/schema"
)

var errBusy = errors.New("the queue is full")

func TestTheIntervalRunsFromTheAcceptedZero(t *testing.T) {
	for _, err := range []error{errBusy, consumererror.NewPermanent(errBusy)} {
		withRig(t, nil, func(t *testing.T, r *rig) {
			r.refuse(err)
			r.send(crash("shop", nil))
			time.Sleep(100 * time.Second)
			r.answerWith(nil)
			time.Sleep(2 * interval)

			got := r.samples(dumps)
			count := slices.Index(got.values(), 1)
			require.Positive(t, count)
			assert.Equal(t, interval, got[count].at-got[0].at)
			assert.Equal(t, 2, r.logs.FilterMessageSnippet("refused").Len(), "once a minute")
		})
	}
}

func TestABrokenExporterDoesNotHideTheCountFromItsSiblings(t *testing.T) {
	withRig(t, nil, func(t *testing.T, r *rig) {
		r.refuse(errBusy)
		r.send(crash("shop", nil))
		time.Sleep(zeroPatience + interval + time.Second)
		r.answerWith(nil)
		time.Sleep(retryDelay)
		assert.Equal(t, []int64{1}, r.samples(dumps).values())
	})
}

func TestARefusedCountOutlivesExpiry(t *testing.T) {
	withRig(t, func(c *Config) { c.Temporality, c.SeriesExpiration = Delta, time.Minute }, func(t *testing.T, r *rig) {
		r.refuse(errBusy)
		r.send(crash("shop", nil))
		r.send(crash("shop", nil))
		time.Sleep(time.Hour + time.Second)
		r.answerWith(nil)
		time.Sleep(time.Hour)
		assert.Equal(t, []int64{2}, r.samples(dumps).values())
	})
}

func TestARejectedDeltaIsCountedAndDropped(t *testing.T) {
	for name, answer := range map[string]func(context.Context) error{
		"permanent error": func(context.Context) error { return consumererror.NewPermanent(errBusy) },
		"panic":           func(context.Context) error { panic(errBusy) },
	} {
		withRig(t, func(c *Config) { c.Temporality = Delta }, func(t *testing.T, r *rig) {
			r.answerWith(answer)
			r.send(crash("shop", nil))
			r.answerWith(nil)
			r.send(crash("shop", nil))
			time.Sleep(interval)

			assert.Equal(t, []int64{1}, r.samples(dumps).values(), name)
			assert.Equal(t, 1, r.logs.Len(), name)
			metadatatest.AssertEqualConnectorGocrashFailedExports(t, r.telemetry,
				[]metricdata.DataPoint[int64]{{Value: 1}}, metricdatatest.IgnoreTimestamp())
		})
	}
}

func hang(ctx context.Context) error {
	<-ctx.Done()
	return ctx.Err()
}

func TestAStuckExportHoldsUpNoCaller(t *testing.T) {
	withRig(t, nil, func(t *testing.T, r *rig) {
		r.answerWith(hang)
		r.send(crash("first", nil))
		r.send(crash("second", nil))
		assert.Zero(t, time.Since(r.began))

		r.answerWith(nil)
		time.Sleep(exportTimeout + 2*interval)
		assert.Equal(t, map[any]int64{"first": 1, "second": 1}, r.samples(dumps).latest(attrWorkload))
	})
}

func TestShutdownSendsTheZeroAndThenTheCount(t *testing.T) {
	withRig(t, nil, func(t *testing.T, r *rig) {
		r.send(crash("shown", nil))
		r.send(crash("unshown", nil)) // within flushGap
		require.NoError(t, r.Shutdown(t.Context()))

		for _, service := range []string{"shown", "unshown"} {
			got := r.samples(dumps).where(attrWorkload, service)
			require.Equal(t, []int64{0, 1}, got.values(), service)
			assert.GreaterOrEqual(t, got[1].stamp.AsTime().Sub(got[0].stamp.AsTime()), time.Millisecond)
		}
	})
}

func TestShutdownReportsARefusal(t *testing.T) {
	withRig(t, nil, func(t *testing.T, r *rig) {
		r.send(crash("shop", nil))
		r.refuse(errBusy)
		assert.ErrorIs(t, r.Shutdown(t.Context()), errBusy)
	})
}

func TestShutdownHonoursItsContext(t *testing.T) {
	for name, stuckBefore := range map[string]bool{"an export under way": true, "its own export": false} {
		withRig(t, nil, func(t *testing.T, r *rig) {
			if stuckBefore {
				r.answerWith(hang)
			}
			r.send(crash("shop", nil))
			r.answerWith(hang)
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			require.ErrorIs(t, r.Shutdown(ctx), context.DeadlineExceeded, name)
			assert.Equal(t, time.Second, time.Since(r.began), name)
		})
	}
}

// Callers repeat each other's dumps while the next consumer dawdles and refuses at random.
func TestEveryDumpIsCountedOnce(t *testing.T) {
	const callers, crashes = 4, 200
	for seed := range uint64(10) {
		temporality := []Temporality{Cumulative, Delta}[seed%2]
		withRig(t, func(c *Config) { c.Temporality, c.MaxSeries = temporality, 5 }, func(t *testing.T, r *rig) {
			answers := rand.New(rand.NewPCG(seed, 0))
			r.answerWith(func(context.Context) error {
				time.Sleep(time.Duration(answers.Int64N(int64(2 * time.Second))))
				return []error{nil, nil, errBusy}[answers.IntN(3)]
			})
			var wg sync.WaitGroup
			for caller := range uint64(callers) {
				wg.Go(func() {
					random := rand.New(rand.NewPCG(seed, caller+1))
					for _, id := range random.Perm(crashes) {
						time.Sleep(time.Duration(random.IntN(3)) * time.Second)
						assert.NoError(t, r.ConsumeLogs(t.Context(), crash(fmt.Sprint(id%8), raw{schema.ID: fmt.Sprint(id)})))
					}
				})
			}
			wg.Wait()
			r.answerWith(nil)
			require.NoError(t, r.Shutdown(t.Context()))

			var total int64
			for workload, last := range r.samples(dumps).latest(attrWorkload) {
				got := r.samples(dumps).where(attrWorkload, workload)
				for i := range got[1:] {
					require.Less(t, got[i].stamp, got[i+1].stamp, "seed %d", seed)
				}
				if temporality == Delta {
					total += got.sum()
					continue
				}
				total += last
				assert.Zero(t, got[0].value, "seed %d", seed)
				assert.True(t, slices.IsSorted(got.values()), "seed %d", seed)
			}
			assert.EqualValues(t, crashes, total, "seed %d", seed)
		})
	}
}
