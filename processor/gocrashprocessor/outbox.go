package gocrashprocessor

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/collector/consumer"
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

var (
	errOutboxFull = errors.New("go_crash holds all that it may for a consumer that refuses it")
	errOvertakes  = errors.New("the consumer refuses earlier lines of the same stream, which go_crash has held")
)

// A parcel is one record to send, or only a note for the journal that follows the records before it.
type parcel struct {
	ownRecord // zero for a note
	tenant    tenant
	passedIn  streamKey // set for an ordinary record that was held
	withNext  bool      // it leaves in one batch with the next parcel

	entry *journal.Entry
	mark  *journal.Mark // what of the entry has been delivered with this parcel
	last  bool          // all of it has
}

// An outbox sends what gocrash emits, and retries it. Each tenant has a queue of its own, which
// leaves in order: one caller sends at a time, and the others leave their parcels and go on.
type outbox struct {
	limit     int
	next      consumer.Logs
	store     *store
	telemetry *telemetry
	size      atomic.Int64
	late      atomic.Int64 // ordinary records among the parcels

	background context.Context // of the senders that retry
	abort      context.CancelFunc
	senders    sync.WaitGroup

	mu       sync.Mutex // guards all below, and the queues' fields
	queues   map[streamKey]*queue
	draining bool
}

// A queue is in its outbox for as long as it has parcels.
type queue struct {
	tenant  streamKey
	sender  lock // held by whoever sends
	parcels []parcel
	size    int
	late    map[streamKey]int // its ordinary records, by their stream

	attended bool          // by a sender in the background
	backoff  time.Duration // 0 unless the last send failed
	retryAt  time.Time
	lastErr  error
}

func newOutbox(limit int, next consumer.Logs, store *store, telemetry *telemetry) *outbox {
	o := &outbox{limit: limit, next: next, store: store, telemetry: telemetry, queues: map[streamKey]*queue{}}
	o.background, o.abort = context.WithCancel(context.Background())
	return o
}

func (o *outbox) add(parcels []parcel) {
	if len(parcels) == 0 {
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, p := range parcels {
		q := o.queues[p.tenant.key]
		if q == nil {
			q = &queue{tenant: p.tenant.key, sender: make(lock, 1), late: map[streamKey]int{}}
			o.queues[q.tenant] = q
		}
		q.parcels = append(q.parcels, p)
		o.count(q, &p, 1)
	}
}

// count adds a parcel to the sums, or with a sign of -1 takes it off.
func (o *outbox) count(q *queue, p *parcel, sign int) {
	q.size += sign * p.size
	o.size.Add(int64(sign * p.size))
	if p.passedIn == 0 {
		return
	}
	o.late.Add(int64(sign))
	q.late[p.passedIn] += sign
	if q.late[p.passedIn] == 0 {
		delete(q.late, p.passedIn)
	}
}

// makeWay sends the ordinary records of some streams that still wait here, so that later ones do not overtake them.
func (o *outbox) makeWay(ctx context.Context, tenant streamKey, spans []span) error {
	for q := o.lateIn(tenant, spans); q != nil; q = o.lateIn(tenant, spans) {
		if err := q.sender.take(ctx); err != nil {
			return err
		}
		o.mu.Lock()
		q.retryAt = time.Time{} // the sender's own batch would be tried now
		o.mu.Unlock()
		if !o.sendDue(ctx, q) && o.lateIn(tenant, spans) != nil {
			return errOvertakes
		}
	}
	return nil
}

// lateIn returns a tenant's queue if it has an ordinary record of one of the spans' streams.
func (o *outbox) lateIn(tenant streamKey, spans []span) *queue {
	if o.late.Load() == 0 {
		return nil
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if q := o.queues[tenant]; q != nil && slices.ContainsFunc(spans, func(s span) bool { return q.late[s.key] > 0 }) {
		return q
	}
	return nil
}

// overShare returns a tenant's queue if the outbox is full and that tenant has its share of it.
func (o *outbox) overShare(tenant streamKey) *queue {
	if o.size.Load() < int64(o.limit) {
		return nil
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if q := o.queues[tenant]; q != nil && q.size >= o.limit/(2*len(o.queues)) {
		return q
	}
	return nil
}

// admit returns once there is room. A consumer that is slow makes it wait; one that fails makes it refuse.
func (o *outbox) admit(ctx context.Context, tenant streamKey) error {
	for q := o.overShare(tenant); q != nil; q = o.overShare(tenant) {
		if err := q.sender.take(ctx); err != nil {
			return err
		}
		if !o.sendDue(ctx, q) && o.overShare(tenant) != nil {
			o.telemetry.limitReached(limitOutbox)
			return errOutboxFull
		}
	}
	return nil
}

// send delivers what is waiting for a tenant, unless somebody else is at it.
func (o *outbox) send(ctx context.Context, tenant streamKey) {
	o.mu.Lock()
	q := o.queues[tenant]
	o.mu.Unlock()
	if q == nil {
		return
	}
	if q.sender.try() {
		o.sendDue(ctx, q)
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.attend(q)
}

// wake has all that is waiting sent in the background.
func (o *outbox) wake() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, q := range o.queues {
		o.attend(q)
	}
}

func (o *outbox) attend(q *queue) {
	if len(q.parcels) > 0 && !q.attended && !o.draining {
		q.attended = true
		o.senders.Go(func() { o.sendAll(o.background, o.background, q) })
	}
}

// sendAll sends until the queue is empty or ctx is done. It waits for no retry once patience is done.
func (o *outbox) sendAll(ctx, patience context.Context, q *queue) {
	for count, wait := o.pending(q); count > 0; count, wait = o.pending(q) {
		if wait > 0 {
			select {
			case <-time.After(wait):
			case <-patience.Done():
				return
			}
		}
		if q.sender.take(ctx) != nil {
			return
		}
		o.sendDue(ctx, q)
	}
}

// pending returns how many parcels are waiting, and for how long their back-off still lasts.
func (o *outbox) pending(q *queue) (count int, wait time.Duration) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return len(q.parcels), time.Until(q.retryAt)
}

// sendDue delivers the parcels that are waiting now, if no back-off is under way, and reports
// whether they have all left. The caller holds the sender's place, which sendDue gives up.
func (o *outbox) sendDue(ctx context.Context, q *queue) bool {
	defer q.sender.give()
	left, wait := o.pending(q)
	for left > 0 && wait <= 0 {
		parcels := o.nextBatch(q)
		if !o.settle(q, parcels, o.deliver(ctx, parcels)) {
			return false
		}
		left -= len(parcels)
	}
	return left <= 0
}

func (o *outbox) nextBatch(q *queue) []parcel {
	o.mu.Lock()
	defer o.mu.Unlock()
	n, size := 1, q.parcels[0].size
	for ; n < len(q.parcels) && size+q.parcels[n].size <= maxBatchSize; n++ {
		size += q.parcels[n].size
	}
	for whole := n; whole > 0; whole-- {
		if !q.parcels[whole-1].withNext {
			return q.parcels[:whole:whole]
		}
	}
	return q.parcels[:n:n]
}

// deliver returns an error if the parcels have to be sent again.
func (o *outbox) deliver(ctx context.Context, parcels []parcel) error {
	// A copy, because a consumer may change a batch and then refuse it.
	out := copier{logs: plog.NewLogs()}
	for i := range parcels {
		if parcels[i].size > 0 {
			out.add(parcels[i].location)
		}
	}
	if records := out.logs.LogRecordCount(); records > 0 {
		if err := o.next.ConsumeLogs(parcels[0].tenant.context(ctx), out.logs); err != nil {
			o.telemetry.failedEmission(err, records)
			if comesAgain(err) {
				return err
			}
		}
	}
	o.store.settled(ctx, parcels)
	return nil
}

// settle takes the parcels that were delivered off their queue, or else begins a back-off.
func (o *outbox) settle(q *queue, parcels []parcel, err error) (delivered bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	q.lastErr = err
	if err != nil {
		q.backoff = min(max(2*q.backoff, firstBackoff), maxBackoff)
		q.retryAt = time.Now().Add(q.backoff)
		return false
	}
	for i := range parcels {
		o.count(q, &parcels[i], -1)
	}
	clear(q.parcels[:len(parcels)])
	q.backoff, q.parcels = 0, q.parcels[len(parcels):]
	if len(q.parcels) == 0 {
		delete(o.queues, q.tenant)
	}
	return true
}

// drain tries to send everything, and returns how many records are left, and why.
func (o *outbox) drain(ctx context.Context) (unsent int, cause error) {
	o.mu.Lock()
	o.draining = true
	queues := slices.Collect(maps.Values(o.queues))
	for _, q := range queues {
		q.backoff, q.retryAt = 0, time.Time{}
	}
	o.mu.Unlock()

	// Only the retries are cut short: a slow consumer gets as long as ctx allows.
	patience, cancel := context.WithTimeout(ctx, drainTime)
	defer cancel()
	for _, q := range queues {
		o.sendAll(ctx, patience, q)
	}

	o.mu.Lock()
	defer o.mu.Unlock()
	for _, q := range o.queues {
		for i := range q.parcels {
			unsent += min(q.parcels[i].size, 1)
		}
		cause = q.lastErr
	}
	return unsent, errors.Join(cause, ctx.Err())
}

// close ends the senders in the background.
func (o *outbox) close(ctx context.Context) error {
	o.abort()
	return wait(ctx, &o.senders)
}
