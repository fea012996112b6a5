// Package lastlines remembers the last lines of many processes, within limits on lines, bytes and
// processes. Every ordinary line comes through here, so a known process costs one lock for a run of
// its lines, and no allocation.
package lastlines

import (
	"cmp"
	"container/list"
	"sync"
)

// A Key is a hash of all that tells a process apart, its tenant included.
type Key uint64

// A Line is a record's text, and the channel that it came on: "stdout", "stderr" or "".
type Line struct{ Text, Channel string }

// Limits bound a [Memory]. A zero field gets its default.
type Limits struct {
	Lines     int // of one process: 16
	LineBytes int // a longer line is cut: 2 KiB
	Bytes     int // of all processes: 32 MiB
	Processes int // 10,000
}

// shardCount keeps concurrent callers apart. Each shard gets an equal part of the limits.
const shardCount = 16

// A Memory holds the lines. It is safe for concurrent use.
type Memory struct {
	limits    Limits // of one shard
	forgotten func(Key)
	shards    [shardCount]shard
}

type shard struct {
	mu        sync.Mutex
	processes map[Key]*process
	queue     list.List // of *process, the next to be forgotten first
	bytes     int
	_         [48]byte // two shards share no cache line
}

// New returns an empty Memory. At a limit it forgets the processes that have been quiet longest, and
// tells forgotten, which may be nil, with no lock held.
func New(limits Limits, forgotten func(Key)) *Memory {
	m := &Memory{forgotten: forgotten, limits: Limits{
		Lines:     cmp.Or(limits.Lines, 16),
		LineBytes: cmp.Or(limits.LineBytes, 2<<10),
		Bytes:     cmp.Or(limits.Bytes, 32<<20) / shardCount,
		Processes: cmp.Or(limits.Processes, 10_000) / shardCount,
	}}
	for i := range m.shards {
		m.shards[i].processes = map[Key]*process{}
	}
	return m
}

// Add remembers a run of a process's lines, oldest first, and reports whether the process is new.
// It copies the text, so that no buffer of the caller's stays alive.
func (m *Memory) Add(key Key, run []Line) (isNew bool) {
	s := &m.shards[key%shardCount]
	s.mu.Lock()
	p := s.processes[key]
	if isNew = p == nil; isNew {
		p = &process{key: key, slots: make([]slot, m.limits.Lines)}
		s.processes[key] = p
		s.queue.PushBack(p)
	} else {
		s.bytes -= p.size()
		p.heard = true
	}
	p.add(run, m.limits.LineBytes)
	s.bytes += p.size()
	gone := s.shrink(m.limits, p)
	s.mu.Unlock()

	if m.forgotten != nil {
		for _, key := range gone {
			m.forgotten(key)
		}
	}
	return isNew
}

// shrink forgets processes other than keep until the shard is within its limits. One that was heard
// since its last turn goes to the back instead, which spares Add the upkeep of an exact order.
func (s *shard) shrink(limits Limits, keep *process) (gone []Key) {
	for len(s.processes) > 1 && (len(s.processes) > limits.Processes || s.bytes > limits.Bytes) {
		front := s.queue.Front()
		p := front.Value.(*process)
		if p.heard || p == keep {
			p.heard = false
			s.queue.MoveToBack(front)
			continue
		}
		s.queue.Remove(front)
		delete(s.processes, p.key)
		s.bytes -= p.size()
		gone = append(gone, p.key)
	}
	return gone
}

// Last returns copies of up to n of a process's last lines, oldest first.
func (m *Memory) Last(key Key, n int) []Line {
	s := &m.shards[key%shardCount]
	s.mu.Lock()
	defer s.mu.Unlock()
	if p := s.processes[key]; p != nil {
		return p.last(n)
	}
	return nil
}

// Count returns how many lines a process has added since it was new.
func (m *Memory) Count(key Key) int {
	s := &m.shards[key%shardCount]
	s.mu.Lock()
	defer s.mu.Unlock()
	if p := s.processes[key]; p != nil {
		return p.count
	}
	return 0
}

// Size returns the bytes that the memory holds.
func (m *Memory) Size() (bytes int) {
	for i := range m.shards {
		s := &m.shards[i]
		s.mu.Lock()
		bytes += s.bytes
		s.mu.Unlock()
	}
	return bytes
}
