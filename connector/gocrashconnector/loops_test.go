package gocrashconnector

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/schema"
)

func exitOf(pod int) plog.Logs {
	return crashOf(raw{"service.name": "shop", "k8s.pod.name": fmt.Sprint("shop-", pod)}, raw{schema.Type: "exit", schema.Cause: "other"})
}

func (r *rig) replicaDeaths() int64 {
	time.Sleep(time.Second)
	return r.samples(replicaDeaths).latest(attrWorkload)["shop"]
}

func TestOnlyOneReplicasDeathsAddUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := startOn(t, nil, nil)
		for pod := range 9 {
			r.send(exitOf(pod))
		}
		assert.EqualValues(t, 1, r.replicaDeaths())

		r.send(exitOf(0))
		r = r.kill()
		r.send(exitOf(0))
		r.send(exitOf(9))
		assert.EqualValues(t, 3, r.replicaDeaths())

		time.Sleep(loopWindow)
		r.send(exitOf(0))
		assert.EqualValues(t, 1, r.replicaDeaths())
	})
}

func TestALoopOfMoreReplicasThanAreRememberedIsALoop(t *testing.T) {
	withRig(t, nil, func(t *testing.T, r *rig) {
		for n := range loopLength * maxDeaths {
			r.send(exitOf(n % maxDeaths))
		}
		assert.EqualValues(t, loopLength, r.replicaDeaths())
	})
}
