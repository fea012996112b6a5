package gocrashconnector

import (
	"slices"
	"time"

	"github.com/otel-gocrash/gocrash/internal/schema"
)

const (
	// The alerts call this many deaths in this time a loop.
	loopLength = 3
	loopWindow = 20 * time.Minute
	// maxDeaths is how many of a workload's deaths are remembered: three rounds of 300 replicas.
	maxDeaths = 900
)

// A death is one replica's exit, or its end by SIGQUIT. It is stored.
type death struct {
	Replica uint64 `json:"replica"` // a hash
	Cause   string `json:"cause"`
	Time    int64  `json:"time"` // in seconds since 1970
}

// mayBeRoutine reports whether each replica can end like this once with nothing wrong: in a reboot, or
// because a person asked for its stacks.
func mayBeRoutine(o observation) bool {
	return o.Type == "exit" || o.Fatal && o.Cause == string(schema.Sigquit)
}

// countDeath sets the gauge that tells one replica's loop from one death of each replica.
func (u *update) countDeath(o observation) {
	w := u.workload
	latest := death{o.replica, o.Cause, u.now.Unix()}
	cutoff := u.now.Add(-loopWindow).Unix()
	w.deaths = slices.DeleteFunc(w.deaths, func(d death) bool { return d.Time <= cutoff })
	w.deaths = append(w.deaths[max(len(w.deaths)+1-maxDeaths, 0):], latest)

	var most int64
	counts := map[uint64]int64{}
	for _, d := range w.deaths {
		if d.Cause == o.Cause {
			counts[d.Replica]++
			most = max(most, counts[d.Replica])
		}
	}
	if len(w.deaths) == maxDeaths { // a loop of more replicas than are remembered must not pass for a reboot
		most = max(most, loopLength)
	}
	u.set(u.touch(seriesKey{Metric: metricReplicaDeaths, Name: o.Type, Cause: o.Cause}), most)
}
