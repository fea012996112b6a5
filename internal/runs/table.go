package runs

import (
	"cmp"
	"container/list"
	"slices"
	"sync"
	"time"

	"github.com/otel-gocrash/gocrash/internal/crash"
)

// A Key is a hash of all that tells a log apart, its tenant included.
type Key uint64

// Options say what a [Table] looks for.
type Options struct {
	// LastLines is how many of a run's last lines a report gets.
	LastLines int
	// ReleaseField is the field of a program's own records that names its version.
	ReleaseField string
	// Exits turns on the search for deaths without a stack.
	Exits bool
	// Memory bounds the bytes of all last lines. With 0 it is 32 MiB.
	Memory  int
	Examine crash.Options
	// LimitReached hears of what is given up. It must not call the table.
	LimitReached func(Limit)
	// Guard runs the work on one death, so that a bug there need not cost the others.
	Guard func(work func())
}

// A Limit is one of the bounds that gocrash keeps.
type Limit string

// The limits that a table keeps, as telemetry names them.
const (
	LimitLastLines Limit = "last_lines"
	LimitRuns      Limit = "runs"
	LimitExits     Limit = "exits"
)

const (
	// shardCount keeps concurrent callers apart. Each shard gets an equal part of the limits.
	shardCount = 16
	maxLogs    = 10_000
	// linesToChooseFrom leaves room for other programs' lines, and for a stack or a usage text behind the last words.
	linesToChooseFrom = 64
	// contextLine is where a line is cut in a report, and minHistory the least that a log keeps.
	contextLine, minHistory = 2 << 10, 1 << 10
)

// A Table knows the logs, their runs and their deaths. It is safe for concurrent use.
type Table struct {
	options     Options
	releaseWord string
	bound       bound
	shards      [shardCount]shard

	// mu guards all below, and every run. It is taken before a shard's.
	mu        sync.Mutex
	byName    map[name][]*log // oldest first
	recent    []*death        // which further evidence may join, oldest first
	waiting   []*death        // to be reported, oldest first
	unnoticed []*death        // printed ones, of which systemd may yet tell
}

type shard struct {
	mu    sync.Mutex
	logs  map[Key]*log
	queue list.List // of *log, the next to be forgotten first
	bytes int
	bound bound    // smaller than the table's while memory is short
	_     [40]byte // two shards share no cache line
}

// A log is what is known of one stream of lines.
type log struct {
	key Key

	// Its shard's lock guards these.
	history history
	newest  Seq    // the highest number of a line that has passed
	taken   Seq    // the last line that a dump took
	reading int    // dumps that have not been reported yet
	release string // the last that it named, unless several programs share it
	heard   bool   // since its last turn to be forgotten
	// complains says whether its lines ended in a complaint, when judged was the newest.
	complains bool
	judged    Seq

	// The table's lock guards these.
	source    Source
	recipient Recipient // nil until Begin
	first     Line      // without its text
	runs      []*run    // the latest of each writer
	waiting   int       // deaths in the table's list that its lines told of
}

// NewTable returns a table that keeps at least lookBack lines of each log.
func NewTable(options Options, lookBack int) *Table {
	t := &Table{options: options, releaseWord: options.releaseWord(), byName: map[name][]*log{}}
	t.options.Memory = cmp.Or(options.Memory, 32<<20)
	t.bound.lines = max(lookBack, options.LastLines)
	if options.Exits || options.LastLines > 0 {
		t.bound.lines = max(t.bound.lines, linesToChooseFrom)
	}
	t.bound.bytes = max(t.bound.lines*contextLine, 2*maxLine)
	for i := range t.shards {
		t.shards[i].logs, t.shards[i].bound = map[Key]*log{}, t.bound
	}
	return t
}

// Kept returns how many of a log's last lines are kept.
func (t *Table) Kept() int { return t.bound.lines }

func (t *Table) shardOf(key Key) *shard { return &t.shards[key%shardCount] }

// LastMarks returns those of a log's last line, unless a dump has come since.
func (t *Table) LastMarks(key Key) Marks {
	s := t.shardOf(key)
	s.mu.Lock()
	defer s.mu.Unlock()
	if l := s.logs[key]; l != nil && l.history.last().number > l.taken {
		return l.history.last().marks
	}
	return 0
}

// Knows reports whether a log has not been forgotten.
func (t *Table) Knows(key Key) bool { return t.find(key) != nil }

func (t *Table) find(key Key) *log {
	s := t.shardOf(key)
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.logs[key]
}

// Add takes lines that no dump has taken, in the order in which they pass. It copies what it keeps of them.
func (t *Table) Add(key Key, lines []Line, now time.Time) {
	for len(lines) > 0 {
		var (
			step    []Line
			release string
			newest  Seq
		)
		l := t.change(key, func(l *log, b bound) {
			step, release, newest = lines[:stepLength(lines, l.newest)], l.release, l.newest
			l.newest = max(newest, step[len(step)-1].Number)
			l.history.add(b, step)
		})
		switch {
		case !t.options.Exits:
		case newest == 0:
			t.noteFirst(l, &step[0])
		case step[0].Number < newest:
			t.addLate(l, step[0])
		}
		if t.releaseWord != "" { // which spares the loop
			t.noteReleases(l, step, release)
		}
		if last := &step[len(step)-1]; last.Clue != nil {
			t.readClue(l, last, now)
		}
		lines = lines[len(step):]
	}
}

// stepLength returns how many lines are added at once. A death is read with the lines up to its own,
// and one that was held comes alone, because later ones have overtaken it.
func stepLength(lines []Line, newest Seq) int {
	for i := range lines {
		switch line := &lines[i]; {
		case line.Number < newest:
			return max(i, 1)
		case line.Clue != nil:
			return i + 1
		}
		newest = lines[i].Number
	}
	return len(lines)
}

// change runs apply under the lock of a log, which it adds if it is new, and then keeps the limits.
func (t *Table) change(key Key, apply func(*log, bound)) *log {
	l, gone := t.changeShard(t.shardOf(key), key, apply)
	for _, l := range gone {
		t.forget(l)
	}
	return l
}

func (t *Table) changeShard(s *shard, key Key, apply func(*log, bound)) (l *log, gone []*log) {
	s.mu.Lock()
	defer s.mu.Unlock()
	l = s.logs[key]
	if l == nil {
		l = &log{key: key}
		s.logs[key] = l
		s.queue.PushBack(l)
	} else {
		l.heard = true
		s.bytes -= l.history.size()
	}
	apply(l, s.bound)
	s.bytes += l.history.size()
	return l, t.keepLimits(s, l)
}

// keepLimits lets all logs keep fewer lines before it forgets one, and returns those that it has forgotten.
func (t *Table) keepLimits(s *shard, keep *log) (gone []*log) {
	limit := t.options.Memory / shardCount
	if s.bytes < limit/4 {
		s.bound.bytes = min(2*s.bound.bytes, t.bound.bytes)
	}
	for s.bytes > limit && s.bound.bytes > minHistory {
		t.limitReached(LimitLastLines)
		s.bound.bytes, s.bytes = s.bound.bytes/2, 0
		for _, l := range s.logs {
			l.history.shrink(s.bound)
			s.bytes += l.history.size()
		}
	}
	// One that was heard since its last turn goes to the back, which spares Add the upkeep of an exact order.
	for len(s.logs) > 1 && (len(s.logs) > maxLogs/shardCount || s.bytes > limit) {
		front := s.queue.Front()
		l := front.Value.(*log)
		if l.heard || l == keep {
			l.heard = false
			s.queue.MoveToBack(front)
			continue
		}
		s.queue.Remove(front)
		delete(s.logs, l.key)
		s.bytes -= l.history.size()
		gone = append(gone, l)
	}
	return gone
}

// limitReached is silent for a table that only serves the look-back.
func (t *Table) limitReached(limit Limit) {
	if o := &t.options; o.Exits || o.LastLines > 0 || o.ReleaseField != "" {
		o.LimitReached(limit)
	}
}

// linesOf returns copies of a log's last lines, oldest first.
func (t *Table) linesOf(l *log) []Line {
	s := t.shardOf(l.key)
	s.mu.Lock()
	defer s.mu.Unlock()
	return l.history.lines(s.bound, 0)
}

// Recall returns the lines since a log's last dump, as they would be kept once the pending ones are added.
// taken is the last line that a dump is about to take, or 0. The result reuses buffer.
func (t *Table) Recall(buffer []Line, key Key, pending []Line, taken Seq) []Line {
	s, lines := t.shardOf(key), buffer[:0]
	from, _ := t.bound.ofLines(pending)
	s.mu.Lock()
	if l := s.logs[key]; l != nil {
		taken = max(taken, l.taken)
		if from == 0 && l.newest > taken {
			lines = append(lines, l.history.lines(s.bound, 0)...)
		}
	}
	s.mu.Unlock()
	lines = slices.DeleteFunc(append(lines, pending[from:]...), func(line Line) bool { return line.Number <= taken })
	slices.SortStableFunc(lines, byNumber)
	from, _ = t.bound.ofLines(lines)
	for i := from; i < len(lines); i++ {
		lines[i].Text = t.bound.cut(lines[i].Text)
	}
	return slices.Delete(lines, 0, from)
}
