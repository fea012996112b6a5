package gocrashprocessor

import (
	"sync/atomic"
	"time"

	"go.opentelemetry.io/collector/consumer/consumererror"
)

// patience is for how many idle timeouts a dump waits for a receiver that is held up.
// With the default, that outlasts the longest back-off of file_log and of OTLP exporters.
const patience = 25

// An inputClock stands still while back-pressure holds the input up. A dump's next lines may then
// be waiting in the receiver, and its silence does not mean that it is over.
type inputClock struct {
	latest   atomic.Uint64 // the number of the last call of ConsumeLogs to begin
	finished atomic.Uint64 // equal to latest once that call has returned
	refusing atomic.Bool   // the last call to return was refused
	stopped  atomic.Int64  // for how long in all, in nanoseconds

	// Only tick uses these.
	seen    uint64
	stalled time.Duration
}

func (c *inputClock) now() time.Time { return time.Now().Add(-time.Duration(c.stopped.Load())) }

func (c *inputClock) begin() (call uint64) { return c.latest.Add(1) }

func (c *inputClock) end(call uint64, err error) {
	if c.latest.Load() == call {
		c.finished.Store(call)
	}
	if refused := err != nil && !consumererror.IsPermanent(err); c.refusing.Load() != refused {
		c.refusing.Store(refused)
	}
}

// tick takes the period that has just passed off the clock if the input was held up, but no more
// than limit in a row.
func (c *inputClock) tick(period, limit time.Duration) {
	latest := c.latest.Load()
	blocked := latest == c.seen && c.finished.Load() != latest
	if c.seen = latest; !blocked && !c.refusing.Load() {
		c.stalled = 0
	} else if c.stalled < limit {
		c.stalled += period
		c.stopped.Add(int64(period))
	}
}
