// Package journal keeps what the processor holds in a storage extension, so that it outlives a kill.
//
// Entries live in numbered slots that are used again. A write therefore costs what was added,
// however many dumps are open, and loading needs no list of keys.
package journal

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"go.opentelemetry.io/collector/extension/xextension/storage"

	"github.com/otel-gocrash/gocrash/internal/logline"
)

// ErrFull says that something was not stored because the journal is at its limit.
var ErrFull = errors.New("the journal is at its limit")

var errUnread = errors.New("the journal could not be read at start-up, and is left as it is")

// A Journal is safe for concurrent use.
type Journal struct {
	client storage.Client
	limit  int

	mu          sync.Mutex
	slots       int // ever used
	storedSlots int // the count that storage has, which is at least the highest slot in use
	free        []int
	size        int
	lastOrder   uint64
	unread      bool     // loading failed, so it is not known which slots are free
	leftover    []*Entry // whose removal failed
}

// An Entry is what one Head begins.
type Entry struct {
	// Changes that wait for Commit. They belong to the stream.
	head    *Head
	pending []byte
	end     string
	channel logline.Channel
	changed bool

	// What is stored. The journal's lock guards it.
	stored bool
	isNew  bool // its head is in the batch being written
	broken bool // a write is missing, so later text would not fit on
	slot   int
	chunks int
	size   int
}

// A Tx collects changes, which Commit writes at once. The zero Tx is empty, and a nil Entry is ignored.
type Tx struct {
	changed []*Entry
	marks   map[*Entry]Mark
	removed []*Entry
}

// Open begins an entry.
func (tx *Tx) Open(head Head) *Entry {
	e := &Entry{head: &head}
	tx.touch(e)
	return e
}

// Append adds a record's text to a dump.
func (tx *Tx) Append(e *Entry, text string) {
	if e != nil {
		e.pending = appendText(e.pending, text)
		tx.touch(e)
	}
}

// End notes why a dump was closed, or that a record only waits to be sent.
func (tx *Tx) End(e *Entry, end string) {
	if e != nil {
		e.end = end
		tx.touch(e)
	}
}

// Channel notes that a dump goes on on another channel.
func (tx *Tx) Channel(e *Entry, channel logline.Channel) {
	if e != nil {
		e.channel = channel
		tx.touch(e)
	}
}

// Mark notes how much of a dump has been delivered.
func (tx *Tx) Mark(e *Entry, mark Mark) {
	if e == nil {
		return
	}
	if tx.marks == nil {
		tx.marks = map[*Entry]Mark{}
	}
	tx.marks[e] = mark
}

// Remove deletes an entry.
func (tx *Tx) Remove(e *Entry) {
	if e != nil {
		delete(tx.marks, e)
		tx.removed = append(tx.removed, e)
	}
}

// Len counts the changes.
func (tx *Tx) Len() int { return len(tx.changed) + len(tx.marks) + len(tx.removed) }

func (tx *Tx) touch(e *Entry) {
	if !e.changed {
		e.changed = true
		tx.changed = append(tx.changed, e)
	}
}

// Commit writes the changes in one batch, and empties tx. After an error the entries concerned
// keep what they had and take no more text; they can still be marked and removed.
func (j *Journal) Commit(ctx context.Context, tx *Tx) error {
	if tx.Len() == 0 {
		return nil
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	defer func() { *tx = Tx{} }()
	if j.unread {
		for _, e := range tx.changed {
			*e = Entry{}
		}
		return errUnread
	}

	var (
		ops  []*storage.Operation
		full error
	)
	for _, e := range tx.changed {
		var fits bool
		ops, fits = j.write(ops, e)
		if !fits {
			full = ErrFull
		}
	}
	for e, mark := range tx.marks {
		if e.stored {
			ops = append(ops, storage.SetOperation(markKey(e.slot), encode(mark)))
		}
	}
	j.leftover = append(j.leftover, tx.removed...)
	for _, e := range j.leftover {
		ops = appendRemoval(ops, e)
	}
	if len(ops) > 0 {
		if err := j.client.Batch(ctx, ops...); err != nil {
			j.fail(tx.changed)
			return fmt.Errorf("writing the journal: %w", err)
		}
	}
	j.forgetRemoved()
	return full
}

// write adds the operations that store e's changes, if they fit.
func (j *Journal) write(ops []*storage.Operation, e *Entry) (_ []*storage.Operation, fits bool) {
	head, pending, end, channel := e.head, e.pending, e.end, e.channel
	e.head, e.pending, e.end, e.channel, e.changed = nil, nil, "", logline.NoChannel, false
	e.isNew = false
	size := len(pending)
	if head != nil {
		size += head.size()
	}
	// One endless dump must leave room for the others.
	fits = e.broken || j.size+size <= j.limit && e.size+size <= j.limit/2
	e.broken = e.broken || !fits
	if !e.broken {
		j.size, e.size = j.size+size, e.size+size
		if head != nil {
			ops = j.allocate(ops, e, *head)
		}
		if len(pending) > 0 {
			ops = append(ops, storage.SetOperation(chunkKey(e.slot, e.chunks), seal(pending)))
			e.chunks++
		}
	}
	if end != "" && e.stored {
		ops = append(ops, storage.SetOperation(endKey(e.slot), encode(end)))
	}
	if channel != logline.NoChannel && e.stored {
		ops = append(ops, storage.SetOperation(channelKey(e.slot), encode(channel)))
	}
	return ops, fits
}

func (j *Journal) allocate(ops []*storage.Operation, e *Entry, head Head) []*storage.Operation {
	if last := len(j.free) - 1; last >= 0 {
		e.slot, j.free = j.free[last], j.free[:last]
	} else {
		e.slot = j.slots
		j.slots++
	}
	if e.slot >= j.storedSlots {
		// Rounded up, so that a burst of new dumps does not write it for each.
		j.storedSlots = (j.slots/slotStep + 1) * slotStep
		ops = append(ops, storage.SetOperation(slotsKey, encode(j.storedSlots)))
	}
	j.lastOrder++
	head.Order, e.stored, e.isNew = j.lastOrder, true, true
	return append(ops, storage.SetOperation(headKey(e.slot), encode(head)))
}

const slotStep = 64

// fail takes back what a batch that was not written had reserved.
func (j *Journal) fail(changed []*Entry) {
	j.storedSlots = 0
	for _, e := range changed {
		e.broken = true
		if e.isNew {
			j.release(e)
		}
	}
	stillStored := j.leftover[:0]
	for _, e := range j.leftover {
		if e.stored {
			stillStored = append(stillStored, e)
		}
	}
	j.leftover = stillStored
}

func appendRemoval(ops []*storage.Operation, e *Entry) []*storage.Operation {
	if !e.stored {
		return ops
	}
	for _, key := range []string{headKey(e.slot), markKey(e.slot), endKey(e.slot), channelKey(e.slot)} {
		ops = append(ops, storage.DeleteOperation(key))
	}
	for chunk := range e.chunks {
		ops = append(ops, storage.DeleteOperation(chunkKey(e.slot, chunk)))
	}
	return ops
}

func (j *Journal) forgetRemoved() {
	for _, e := range j.leftover {
		j.release(e)
	}
	j.leftover = nil
}

func (j *Journal) release(e *Entry) {
	if e.stored {
		j.free, j.size = append(j.free, e.slot), j.size-e.size
		e.stored, e.broken = false, true
	}
}

// Close releases the storage client.
func (j *Journal) Close(ctx context.Context) error { return j.client.Close(ctx) }
