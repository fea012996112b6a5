package journal

import (
	"encoding/json"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/testing/memstore"
)

type loaded struct {
	Head  Head
	Mark  Mark
	End   string
	Texts []string
}

func load(t testing.TB, store *memstore.Store) (*Journal, []*Entry, []loaded, []error) {
	j, loader := Open(store, 1<<20, "label")
	var (
		entries []*Entry
		all     []loaded
	)
	for _, s := range loader.Entries(t.Context()) {
		texts := slices.Concat(slices.Collect(loader.Texts(t.Context(), s.Entry))...)
		entries, all = append(entries, s.Entry), append(all, loaded{s.Head, s.Mark, s.End, texts})
	}
	return j, entries, all, loader.Problems
}

var (
	dumpHead = Head{Order: 1, ID: "abc", Record: []byte{1, 2}, InBody: true, Metadata: map[string][]string{"tenant": {"a"}}}
	heldHead = Head{Order: 2, Record: []byte{3}, Field: "log", Passed: true}
	runHead  = Head{Order: 3, Record: []byte{4}, Run: &Run{
		Release: "v2", Died: true, Lines: []Line{{Text: "no db", Channel: logline.Stderr, Time: 7, Tells: true}},
		Bookmark: Bookmark{Last: []Line{{Text: "no db"}}, Offset: 80, Sums: map[int64]uint32{0: 9}},
	}}
	sample = []loaded{
		{Head: dumpHead, Mark: Mark{First: 3, Offset: 9, Parts: 2}, End: "idle", Texts: []string{"panic: x", "", "\xff"}},
		{Head: heldHead},
		{Head: runHead},
	}
)

func writeSample(t testing.TB) *memstore.Store {
	store := memstore.New(nil)
	j, _, _, _ := load(t, store)
	var tx Tx
	dump := tx.Open(dumpHead)
	tx.Append(dump, "panic: x")
	tx.Append(dump, "")
	tx.Open(heldHead)
	tx.Open(runHead)
	require.NoError(t, j.Commit(t.Context(), &tx))
	tx.Append(dump, "\xff")
	tx.End(dump, "idle")
	tx.Mark(dump, sample[0].Mark)
	require.NoError(t, j.Commit(t.Context(), &tx))
	return store
}

func stored(t *testing.T, version string) (values map[string][]byte) {
	data, err := os.ReadFile("testdata/" + version + ".json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &values))
	return values
}

// The fixtures are never made again: every later release must read them.
func TestEveryVersionOpens(t *testing.T) {
	for version, want := range map[string][]loaded{"v1": sample[:2], "v2": sample} {
		_, _, got, problems := load(t, memstore.New(stored(t, version)))
		assert.Equal(t, want, got)
		assert.Empty(t, problems)
	}
	assert.Equal(t, stored(t, "v2"), writeSample(t).Values(), "a change in what is written needs a new version")
}

func TestRemovalLeavesNothingAndSlotsAreUsedAgain(t *testing.T) {
	store := writeSample(t)
	j, entries, _, _ := load(t, store)
	for range 1000 {
		var tx Tx
		tx.Remove(entries[0])
		tx.Remove(entries[1])
		entries = []*Entry{tx.Open(dumpHead), tx.Open(heldHead)}
		tx.Append(entries[0], strings.Repeat("x", 100_000))
		require.NoError(t, j.Commit(t.Context(), &tx))
	}
	assert.Len(t, slices.Collect(maps.Keys(store.Values())), 5, "the count of slots, three heads and a chunk")
	assert.LessOrEqual(t, j.slots, 5)
}

func TestADumpTakesAtMostHalf(t *testing.T) {
	store := memstore.New(nil)
	j, _, _, _ := load(t, store)
	var tx Tx
	endless := tx.Open(dumpHead)
	tx.Append(endless, "first")
	require.NoError(t, j.Commit(t.Context(), &tx))
	tx.Append(endless, strings.Repeat("x", 600_000))
	require.ErrorIs(t, j.Commit(t.Context(), &tx), ErrFull)
	tx.Append(endless, "would not fit on")
	tx.Open(heldHead)
	require.NoError(t, j.Commit(t.Context(), &tx))

	_, _, got, _ := load(t, store)
	assert.Equal(t, []loaded{{Head: dumpHead, Texts: []string{"first"}}, {Head: heldHead}}, got)
}

func TestAFailedRemovalIsTriedAgain(t *testing.T) {
	store, full := writeSample(t), errors.New("disk full")
	j, entries, _, _ := load(t, store)
	store.Fail(full)
	var tx Tx
	tx.Remove(entries[0])
	never := tx.Open(dumpHead)
	require.ErrorIs(t, j.Commit(t.Context(), &tx), full)
	store.Fail(nil)
	tx.Append(never, "has no head")
	require.NoError(t, j.Commit(t.Context(), &tx))

	_, _, got, _ := load(t, store)
	assert.Equal(t, sample[1:], got)
}

func TestUnreadableValuesAreSetAside(t *testing.T) {
	for key, value := range writeSample(t).Values() {
		values := writeSample(t).Values()
		values[key] = append([]byte{version + 1}, value[1:]...)
		store := memstore.New(values)
		_, _, got, problems := load(t, store)
		assert.Len(t, problems, 1, key)
		assert.NotEmpty(t, got, key)
		assert.Equal(t, values[key], store.Values()["aside/label/"+key], key)

		_, _, again, problems := load(t, store)
		assert.Empty(t, problems, key)
		assert.Equal(t, got, again, key)
	}
}

// FuzzLoad replaces one stored value, with a right checksum or a wrong one.
func FuzzLoad(f *testing.F) {
	keys := []string{"0/head", "0/mark", "0/end", "0/0", "0/1", "0/2", "2/head"}
	for i, key := range keys {
		payload, _ := unseal(writeSample(f).Values()[key])
		f.Add(uint8(i), payload, true)
	}
	f.Fuzz(func(t *testing.T, key uint8, value []byte, sealed bool) {
		values := writeSample(t).Values()
		if sealed {
			value = seal(value)
		}
		values[keys[int(key)%len(keys)]] = value
		store := memstore.New(values)
		j, entries, got, _ := load(t, store)
		require.Contains(t, got, sample[1], "the other entry is whole")

		var tx Tx
		for _, e := range entries {
			tx.Remove(e)
		}
		require.NoError(t, j.Commit(t.Context(), &tx))
		_, _, got, _ = load(t, store)
		require.Empty(t, got)
	})
}
