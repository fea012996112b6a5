package gocrashprocessor

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/consumer/consumererror"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/journal"
)

const (
	// maxBatchSize leaves room under gRPC's 4 MiB for what later processors add.
	maxBatchSize = 3 << 20

	firstBackoff = 100 * time.Millisecond
	maxBackoff   = 5 * time.Second
	// drainTime is how long Shutdown retries at most: the collector gives it no deadline.
	drainTime = 5 * time.Second
)

var errOutboxFull = errors.New("go_crash holds all that it may for a consumer that refuses it")

// A parcel is one record to send, or only a note for the journal that follows the records before it.
type parcel struct {
	ownRecord // zero for a note
	tenant    tenant

	entry *journal.Entry
	mark  *journal.Mark // what of the entry has been delivered with this parcel
	last  bool          // all of it has
}

// An outboxOwner learns what became of parcels.
type outboxOwner interface {
	// settled is told of parcels that were accepted, or refused for good.
	settled(context.Context, []parcel)
	refused(err error, records int)
	full()
}

// An outbox sends what gocrash emits, in order, and retries it. One caller sends at a time; the
// others leave their parcels and go on.
type outbox struct {
	limit int
	next  consumer.Logs
	owner outboxOwner

	size    atomic.Int64
	waiting atomic.Int64  // parcels
	sender  chan struct{} // held by whoever sends
	wakeUp  chan struct{}

	mu      sync.Mutex
	queue   []parcel
	backoff time.Duration // 0 unless the last send failed
	retryAt time.Time
	lastErr error
}

func newOutbox(limit int, next consumer.Logs, owner outboxOwner) *outbox {
	return &outbox{limit: limit, next: next, owner: owner, sender: make(chan struct{}, 1), wakeUp: make(chan struct{}, 1)}
}

func (o *outbox) add(parcels []parcel) {
	if len(parcels) == 0 {
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.queue = append(o.queue, parcels...)
	o.account(parcels, 1)
}

func (o *outbox) account(parcels []parcel, sign int64) {
	for i := range parcels {
		o.size.Add(sign * int64(parcels[i].size))
	}
	o.waiting.Add(sign * int64(len(parcels)))
}

// admit returns once there is room. A consumer that is slow makes it wait; one that fails makes it refuse.
func (o *outbox) admit(ctx context.Context) error {
	for o.size.Load() >= int64(o.limit) {
		select {
		case o.sender <- struct{}{}:
		case <-ctx.Done():
			return ctx.Err()
		}
		if !o.sendDue(ctx) && o.size.Load() >= int64(o.limit) {
			o.owner.full()
			return errOutboxFull
		}
	}
	return nil
}

// send delivers what is waiting, unless somebody else is at it.
func (o *outbox) send(ctx context.Context) {
	if o.waiting.Load() == 0 {
		return
	}
	select {
	case o.sender <- struct{}{}:
		o.sendDue(ctx)
	default:
	}
	o.wake()
}

// wake has the background sender look at what is waiting.
func (o *outbox) wake() {
	if o.waiting.Load() > 0 {
		select {
		case o.wakeUp <- struct{}{}:
		default:
		}
	}
}

// sendDue delivers the parcels that are waiting now, if no back-off is under way, and reports
// whether they have all left. The caller holds the sender's place, which sendDue gives up.
func (o *outbox) sendDue(ctx context.Context) bool {
	defer func() { <-o.sender }()
	if o.untilRetry() > 0 {
		return false
	}
	for left := int(o.waiting.Load()); left > 0; {
		parcels := o.nextBatch()
		if !o.deliver(ctx, parcels) {
			return false
		}
		left -= len(parcels)
	}
	return true
}

func (o *outbox) untilRetry() time.Duration {
	o.mu.Lock()
	defer o.mu.Unlock()
	return time.Until(o.retryAt)
}

// nextBatch returns the first parcels, as far as they have one tenant and fit in one batch.
func (o *outbox) nextBatch() []parcel {
	o.mu.Lock()
	defer o.mu.Unlock()
	n, size := 1, o.queue[0].size
	for ; n < len(o.queue) && o.queue[n].tenant.key == o.queue[0].tenant.key && size+o.queue[n].size <= maxBatchSize; n++ {
		size += o.queue[n].size
	}
	return o.queue[:n:n]
}

func (o *outbox) deliver(ctx context.Context, parcels []parcel) bool {
	// A copy, because a consumer may change a batch and then refuse it.
	out := copier{logs: plog.NewLogs()}
	for i := range parcels {
		if parcels[i].size > 0 {
			out.add(parcels[i].location)
		}
	}
	var err error
	if records := out.logs.LogRecordCount(); records > 0 {
		if err = o.next.ConsumeLogs(parcels[0].tenant.context(ctx), out.logs); err != nil {
			o.owner.refused(err, records)
		}
	}
	retry := err != nil && !consumererror.IsPermanent(err)
	if !retry {
		o.owner.settled(ctx, parcels)
	}

	o.mu.Lock()
	defer o.mu.Unlock()
	if o.lastErr = err; retry {
		o.backoff = min(max(2*o.backoff, firstBackoff), maxBackoff)
		o.retryAt = time.Now().Add(o.backoff)
		return false
	}
	o.backoff = 0
	o.account(parcels, -1)
	clear(o.queue[:len(parcels)])
	o.queue = o.queue[len(parcels):]
	return true
}

// run sends in the background: what the timer emits, and what was refused.
func (o *outbox) run(ctx context.Context, stop <-chan struct{}) {
	for {
		select {
		case <-stop:
			return
		case <-o.wakeUp:
			o.sendAll(ctx, stop)
		}
	}
}

// sendAll sends until nothing is waiting, ctx is done or stop is closed.
func (o *outbox) sendAll(ctx context.Context, stop <-chan struct{}) {
	for o.waiting.Load() > 0 {
		select {
		case <-time.After(o.untilRetry()):
		case <-stop:
			return
		case <-ctx.Done():
			return
		}
		select {
		case o.sender <- struct{}{}:
			o.sendDue(ctx)
		case <-ctx.Done():
			return
		}
	}
}

// drain tries to send everything, and returns how many records are left, and why.
func (o *outbox) drain(ctx context.Context) (unsent int, cause error) {
	o.mu.Lock()
	o.backoff, o.retryAt = 0, time.Time{}
	o.mu.Unlock()

	// Only the retries are cut short: a slow consumer gets as long as ctx allows.
	giveUp := make(chan struct{})
	defer time.AfterFunc(drainTime, func() { close(giveUp) }).Stop()
	o.sendAll(ctx, giveUp)

	o.mu.Lock()
	defer o.mu.Unlock()
	for i := range o.queue {
		if o.queue[i].size > 0 {
			unsent++
		}
	}
	return unsent, errors.Join(o.lastErr, ctx.Err())
}
