// Package journal keeps what the processor holds in a storage extension, so that it outlives a kill.
//
// Entries live in numbered slots that are used again. A write therefore costs what was added,
// however many dumps are open, and loading needs no list of keys.
package journal

import (
	"context"
	"errors"
	"fmt"
	"slices"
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
	// What waits for Commit. It belongs to the stream.
	head    *Head
	pending []byte

	// What is stored. The journal's lock guards it.
	stored bool
	broken bool // a write is missing, so later text would not fit on
	slot   int
	chunks int
	size   int
}

// A Tx collects changes, which Commit writes at once. The zero Tx is empty, and a nil Entry is ignored.
type Tx struct {
	grown   []*Entry // by a head or by text
	notes   map[note][]byte
	removed []*Entry
}

// A note is a small value of an entry, which a later one replaces. It is stored even if text no longer is.
type note struct {
	entry *Entry
	part  part
}

// Open begins an entry.
func (tx *Tx) Open(head Head) *Entry {
	e := &Entry{head: &head}
	tx.grown = append(tx.grown, e)
	return e
}

// Append adds a record's text to a dump.
func (tx *Tx) Append(e *Entry, text string) {
	if e == nil {
		return
	}
	if e.head == nil && e.pending == nil {
		tx.grown = append(tx.grown, e)
	}
	e.pending = appendText(e.pending, text)
}

// End notes why a dump was closed, or that a record only waits to be sent.
func (tx *Tx) End(e *Entry, end string) { put(tx, note{e, endPart}, end) }

// Channel notes that a dump goes on on another channel.
func (tx *Tx) Channel(e *Entry, channel logline.Channel) { put(tx, note{e, channelPart}, channel) }

// Mark notes how much of a dump has been delivered.
func (tx *Tx) Mark(e *Entry, mark Mark) { put(tx, note{e, markPart}, mark) }

func put[T payload](tx *Tx, n note, value T) {
	if n.entry == nil {
		return
	}
	if tx.notes == nil {
		tx.notes = map[note][]byte{}
	}
	tx.notes[n] = encode(value)
}

// Remove deletes an entry.
func (tx *Tx) Remove(e *Entry) {
	if e != nil {
		tx.removed = append(tx.removed, e)
	}
}

// Len counts the changes.
func (tx *Tx) Len() int { return len(tx.grown) + len(tx.notes) + len(tx.removed) }

func (tx *Tx) reset() {
	for _, e := range tx.grown {
		e.head, e.pending = nil, nil
	}
	*tx = Tx{}
}

// Commit writes the changes in one batch, and empties tx. After an error the entries concerned
// keep what they had and take no more text; they can still be marked and removed.
func (j *Journal) Commit(ctx context.Context, tx *Tx) (full error) {
	if tx.Len() == 0 {
		return nil
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	defer tx.reset()
	if j.unread {
		return errUnread
	}

	var ops []*storage.Operation
	for _, e := range tx.grown {
		switch {
		case e.broken:
		case j.reserve(e):
			ops = j.write(ops, e)
		default:
			e.broken, full = true, ErrFull
		}
	}
	for n, value := range tx.notes {
		if n.entry.stored {
			ops = append(ops, storage.SetOperation(n.entry.key(n.part), value))
		}
	}
	j.leftover = slices.DeleteFunc(append(j.leftover, tx.removed...), func(e *Entry) bool { return !e.stored })
	for _, e := range j.leftover {
		ops = appendRemoval(ops, e)
	}
	if len(ops) == 0 {
		return full
	}
	if err := j.client.Batch(ctx, ops...); err != nil {
		j.fail(tx.grown)
		return fmt.Errorf("writing the journal: %w", err)
	}
	for _, e := range j.leftover {
		j.release(e)
	}
	j.leftover = nil
	return full
}

// reserve takes the room for what e has gained, if there is enough.
func (j *Journal) reserve(e *Entry) bool {
	size := len(e.pending)
	if e.head != nil {
		size += e.head.size()
	}
	// One endless dump must leave room for the others.
	if j.size+size > j.limit || e.size+size > j.limit/2 {
		return false
	}
	j.size, e.size = j.size+size, e.size+size
	return true
}

// write adds the operations that store what e has gained.
func (j *Journal) write(ops []*storage.Operation, e *Entry) []*storage.Operation {
	if e.head != nil {
		j.lastOrder++
		e.head.Order, e.slot, e.stored = j.lastOrder, j.takeSlot(), true
		ops = append(ops, storage.SetOperation(e.key(headPart), encode(*e.head)))
		if e.slot >= j.storedSlots {
			// Rounded up, so that a burst of new dumps does not write it for each.
			const step = 64
			j.storedSlots = (j.slots/step + 1) * step
			ops = append(ops, storage.SetOperation(slotsKey, encode(j.storedSlots)))
		}
	}
	if e.pending != nil {
		ops = append(ops, storage.SetOperation(e.key(chunkPart(e.chunks)), seal(e.pending)))
		e.chunks++
	}
	return ops
}

func (j *Journal) takeSlot() (slot int) {
	if last := len(j.free) - 1; last >= 0 {
		slot, j.free = j.free[last], j.free[:last]
		return slot
	}
	j.slots++
	return j.slots - 1
}

// fail takes back what a batch that was not written had reserved.
func (j *Journal) fail(grown []*Entry) {
	j.storedSlots = 0
	for _, e := range grown {
		e.broken = true
		if e.head != nil {
			j.release(e)
		}
	}
}

func appendRemoval(ops []*storage.Operation, e *Entry) []*storage.Operation {
	for _, p := range fixedParts {
		ops = append(ops, storage.DeleteOperation(e.key(p)))
	}
	for chunk := range e.chunks {
		ops = append(ops, storage.DeleteOperation(e.key(chunkPart(chunk))))
	}
	return ops
}

func (j *Journal) release(e *Entry) {
	if e.stored {
		j.free, j.size = append(j.free, e.slot), j.size-e.size
		e.stored, e.broken = false, true
	}
}

// Close releases the storage client.
func (j *Journal) Close(ctx context.Context) error { return j.client.Close(ctx) }
