package gocrashprocessor

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/otel-gocrash/gocrash/internal/journal"
	"github.com/otel-gocrash/gocrash/internal/runs"
)

const (
	// quietRun is how long a container must have been silent for its last lines to be stored. The shortest back-off is 10 s.
	quietRun = 3 * time.Second
	// keptFor outlasts a receiver's checkpoints. Until then a stream's lines may be read again.
	keptFor = 2 * time.Minute
	// maxKept leaves room, beside the runs that the table knows, for the bookmarks of some that it has forgotten.
	maxKept = 12_000
)

// A keeper stores what is known of each stream's run, and how far its dumps and deaths have been read.
type keeper struct {
	store *store
	table *runs.Table

	rereading atomic.Int64 // streams with a bookmark from before the restart

	mu   sync.Mutex // also orders the writes of entries, so it is held during a commit
	kept map[streamKey]*kept
}

type kept struct {
	*newcomer
	entry *journal.Entry
	facts runs.Facts // as stored
	since time.Time  // of their last change, or the bookmark's

	bookmark  journal.Bookmark
	rereading bool
}

// A place is a stream that has changed, with its new bookmark if it has read on.
type place struct {
	key      streamKey
	newcomer *newcomer
	bookmark *journal.Bookmark
}

func (k *keeper) knows(key streamKey) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.kept[key] != nil
}

// add begins to look after a stream.
func (k *keeper) add(n *newcomer) {
	if k.store.isOpen() {
		k.mu.Lock()
		defer k.mu.Unlock()
		k.get(n)
	}
}

func (k *keeper) get(n *newcomer) *kept {
	if k.kept[n.key] == nil {
		k.kept[n.key] = &kept{newcomer: n, since: time.Now()}
	}
	return k.kept[n.key]
}

// commit stores changes in one write with the places that they reach, so that after a kill the two agree.
func (k *keeper) commit(ctx context.Context, c *changes) {
	if len(c.places) > 0 && k.store.isOpen() {
		k.mu.Lock()
		defer k.mu.Unlock()
		var changed []*kept
		for _, p := range c.places {
			run := k.kept[p.key]
			if p.newcomer != nil {
				run = k.get(p.newcomer)
			}
			if run != nil && p.bookmark != nil {
				k.endRereading(run)
				run.bookmark, run.since = movedOn(run.bookmark, *p.bookmark), time.Now()
			}
			if run != nil && !slices.Contains(changed, run) {
				changed = append(changed, run)
			}
		}
		for _, run := range changed {
			k.save(c, run, time.Now().Add(-quietRun))
		}
	}
	k.store.commit(ctx, &c.tx)
}

// sweep stores the runs that have changed, and lets go of those that no longer matter.
func (k *keeper) sweep(ctx context.Context, quiet time.Time) {
	k.mu.Lock()
	defer k.mu.Unlock()
	var c changes
	for key, run := range k.kept {
		facts, isOld := k.table.FactsOf(runs.Key(key), quiet), time.Since(run.since) > keptFor
		matters := facts.Running || facts.Waiting > 0 || facts.Release != ""
		mayBeReread := !isOld && len(run.bookmark.Last) > 0 && len(k.kept) <= maxKept
		switch {
		case facts == runs.Facts{} && !mayBeReread && !k.table.Knows(runs.Key(key)):
			k.erase(&c, run)
			delete(k.kept, key)
		case facts != run.facts:
			k.save(&c, run, quiet)
		case isOld && !matters && run.entry != nil:
			k.erase(&c, run)
		case isOld && len(run.bookmark.Last) > 0:
			k.endRereading(run)
			run.bookmark = journal.Bookmark{}
			k.save(&c, run, quiet)
		}
	}
	k.store.commit(ctx, &c.tx)
}

func (k *keeper) save(c *changes, run *kept, quiet time.Time) {
	saved := k.table.Save(runs.Key(run.key), quiet)
	stored := journal.Run{Release: saved.Release, Died: saved.Died, Bookmark: run.bookmark}
	for _, line := range saved.Lines {
		stored.Lines = append(stored.Lines, journal.Line{Text: line.Text, Channel: line.Channel, Time: line.Time, Tells: line.Clue != nil})
	}
	if saved.Died != run.facts.Died || saved.Running != run.facts.Running {
		run.since = time.Now()
	}
	c.tx.Remove(run.entry)
	run.facts, run.entry = saved.Facts, k.store.openEntry(c, run.tenant, run.logs, journal.Head{Run: &stored})
}

func (k *keeper) erase(c *changes, run *kept) {
	k.endRereading(run)
	c.tx.Remove(run.entry)
	run.entry, run.bookmark = nil, journal.Bookmark{}
}

func (k *keeper) endRereading(run *kept) {
	if run.rereading {
		run.rereading = false
		k.rereading.Add(-1)
	}
}

// restore takes up a stored run.
func (r *reader) restore(tenant tenant, at location, stored *journal.Stored) {
	key, _ := r.keyOf(tenant, at)
	n, from, now := r.newNewcomer(tenant, key, at), stored.Head.Run, time.Now()
	saved := runs.Saved{Facts: runs.Facts{Release: from.Release, Died: from.Died}}
	first := r.reserveSeqs(len(from.Lines))
	for i, l := range from.Lines {
		line := runs.Line{Text: l.Text, Channel: l.Channel, Number: first + runs.Seq(i), Time: l.Time, Arrived: now.Add(-quietRun).UnixNano()}
		if l.Tells {
			line.Clue = &runs.Clue{Source: n.source, Recipient: &n.exitOrigin}
		}
		saved.Lines = append(saved.Lines, line)
	}
	r.begin(n, runs.Line{Number: first, Arrived: now.UnixNano()}, now)
	r.driver.Runs.Restore(runs.Key(key), saved, now)

	k := r.out.keeper
	k.mu.Lock()
	defer k.mu.Unlock()
	run := k.get(n)
	run.entry, run.facts, run.bookmark = stored.Entry, k.table.FactsOf(runs.Key(key), time.Time{}), from.Bookmark
	if len(run.bookmark.Last) > 0 && !run.rereading {
		run.rereading = true
		k.rereading.Add(1)
	}
}
