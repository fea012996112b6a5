package journal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"go.opentelemetry.io/collector/extension/xextension/storage"

	"github.com/otel-gocrash/gocrash/internal/logline"
)

// maxSlots bounds the search for entries when their count is unreadable or absurd.
const maxSlots = 1 << 18

// Stored is an entry that an earlier run left.
type Stored struct {
	Entry *Entry
	Head  Head
	Mark  Mark
	End   string // "" if the dump was open or paused
	// Channel is none unless the dump went on on another than its first record's.
	Channel logline.Channel
}

// A Loader reads what an earlier run left. It sets aside what it cannot read, and goes on.
type Loader struct {
	journal *Journal
	aside   string
	// Problems has an error for each value that was set aside.
	Problems []error
}

// Open returns a journal that stores at most limit bytes, and a Loader whose Entries must be called
// before anything is committed. Unreadable values are moved under "aside/" and label.
func Open(client storage.Client, limit int, label string) (*Journal, *Loader) {
	j := &Journal{client: client, limit: limit}
	return j, &Loader{journal: j, aside: "aside/" + label + "/"}
}

// Entries returns the stored entries, oldest first.
func (l *Loader) Entries(ctx context.Context) []Stored {
	j := l.journal
	slots, found, ok := read[int](ctx, l, slotsKey)
	j.storedSlots = slots
	if found && !ok || slots < 0 || slots > maxSlots {
		slots, j.storedSlots = maxSlots, 0
	}
	var entries []Stored
	for slot := range slots {
		if stored, ok := l.entry(ctx, slot); ok {
			entries = append(entries, stored)
			j.lastOrder = max(j.lastOrder, stored.Head.Order)
			for ; j.slots < slot; j.slots++ {
				j.free = append(j.free, j.slots)
			}
			j.slots++
		}
	}
	if j.storedSlots < j.slots && !j.unread {
		j.storedSlots = j.slots
		l.note(slotsKey, j.client.Set(ctx, slotsKey, encode(j.slots)))
	}
	slices.SortStableFunc(entries, func(a, b Stored) int { return cmp.Compare(a.Head.Order, b.Head.Order) })
	return entries
}

func (l *Loader) entry(ctx context.Context, slot int) (Stored, bool) {
	e := &Entry{stored: true, slot: slot}
	head, found, ok := read[Head](ctx, l, e.key(headPart))
	if !ok {
		if found {
			l.moveAll(ctx, e)
		}
		return Stored{}, false
	}
	e.size = head.size()
	l.journal.size += e.size
	stored := Stored{Entry: e, Head: head}
	// Without its mark, a dump is sent again from its start.
	if mark, _, _ := read[Mark](ctx, l, e.key(markPart)); mark.valid() {
		stored.Mark = mark
	}
	stored.End, _, _ = read[string](ctx, l, e.key(endPart))
	stored.Channel, _, _ = read[logline.Channel](ctx, l, e.key(channelPart))
	return stored, true
}

// Texts yields the texts of a stored dump, a chunk at a time. It must be read to its end.
func (l *Loader) Texts(ctx context.Context, e *Entry) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		for {
			key := e.key(chunkPart(e.chunks))
			value := l.get(ctx, key)
			if value == nil {
				return
			}
			e.chunks++
			e.size, l.journal.size = e.size+len(value), l.journal.size+len(value)
			texts, err := decodeChunk(value)
			if err != nil {
				// An empty chunk takes its place, so that the ones after it are still found.
				l.note(key, errors.Join(err, l.journal.client.Batch(ctx,
					storage.SetOperation(l.aside+key, value), storage.SetOperation(key, seal(nil)))))
			}
			if !yield(texts) {
				return
			}
		}
	}
}

// SetAside sets a whole entry aside, because the caller cannot use it.
func (l *Loader) SetAside(ctx context.Context, e *Entry, reason error) {
	l.note(e.key(headPart), reason)
	l.moveAll(ctx, e)
	l.journal.release(e)
}

func read[T payload](ctx context.Context, l *Loader, key string) (v T, found, ok bool) {
	value := l.get(ctx, key)
	if value == nil {
		return v, false, false
	}
	decoded, err := decode[T](value)
	if err != nil {
		l.note(key, err)
		l.move(ctx, key)
		return v, true, false
	}
	return decoded, true, true
}

func (l *Loader) moveAll(ctx context.Context, e *Entry) {
	for _, p := range fixedParts {
		l.move(ctx, e.key(p))
	}
	for chunk, found := 0, true; found; chunk++ {
		found = l.move(ctx, e.key(chunkPart(chunk)))
	}
}

func (l *Loader) move(ctx context.Context, key string) (found bool) {
	value := l.get(ctx, key)
	if value != nil {
		l.note(key, l.journal.client.Batch(ctx, storage.SetOperation(l.aside+key, value), storage.DeleteOperation(key)))
	}
	return value != nil
}

func (l *Loader) get(ctx context.Context, key string) []byte {
	value, err := l.journal.client.Get(ctx, key)
	l.note(key, err)
	if err != nil {
		l.journal.unread = true
		return nil
	}
	return value
}

func (l *Loader) note(key string, err error) {
	if err != nil {
		l.Problems = append(l.Problems, fmt.Errorf("key %q: %w", key, err))
	}
}

// FirstPipeline returns the pipeline that client has noted. If there is none, it notes candidate.
func FirstPipeline(ctx context.Context, client storage.Client, candidate string) (string, error) {
	value, err := client.Get(ctx, firstPipelineKey)
	switch {
	case err != nil:
		return "", err
	case value == nil:
		return candidate, client.Set(ctx, firstPipelineKey, encode(candidate))
	default:
		return decode[string](value)
	}
}
