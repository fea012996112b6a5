package driver

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/runs"
	"github.com/otel-gocrash/gocrash/internal/testing/crashtest"
	"github.com/otel-gocrash/gocrash/internal/unwrap"
	"github.com/otel-gocrash/gocrash/parser"
)

var boom = []string{"panic: boom", "", "goroutine 1 [running]:", "main.main()", "\t/src/main.go:9 +0x1d"}

func waiters(count int) []string {
	var records []string
	for id := 2; id < 2+count; id++ {
		records = append(records, "", fmt.Sprintf("goroutine %d [select]:", id), "main.wäit()", "\t/src/wait.go:3 +0x1")
	}
	return records
}

func TestFalseStartsLeaveInOrder(t *testing.T) {
	g := newGenerator(1)
	for range 500 {
		var records []string
		for range 60 {
			records = append(records, pick(g,
				"panic: no stack follows", "[ERROR] worker panicked", "[INFO] all is well", "I0102 15:04:05.000123 1 a.go:1] panic recovered: 0",
				"I0102 15:04:05.000123 1 a.go:1] synced", "a.c:1: fatal error: a.h", "2025/01/02 15:04:05 job: panic: x", "plain words",
				`{"level":"fatal","msg":"no stack"}`, `{"level":"info","msg":"fine"}`, "==================", "SIGTERM: received"))
		}
		o := inBatches(t, g, records)
		require.Empty(t, o.dumps, strings.Join(records, "\n"))
		require.True(t, slices.IsSorted(o.released), "%v\n%s", o.released, strings.Join(records, "\n"))
	}
}

func TestOtherTextPasses(t *testing.T) {
	for _, text := range []string{
		`{"level":"error","msg":"panic recovered: 0","stacktrace":"main.f\n\t/src/f.go:3\nruntime.main\n\t/go/src/runtime/proc.go:1"}`,
		`{"level":"dpanic","msg":"odd","stacktrace":"main.f\n\t/src/f.go:3"}`,
		`{"level":"error","msg":"child died","error":"panic: no route"}`,
		`level=info msg="panic: runtime error: integer divide by zero"`,
		"2025-01-02T15:04:05Z\tERROR\tf.go:3\tfailed\nmain.f\n\t/src/f.go:3",
		"thread 'main' panicked at src/main.rs:4:5:\nboom\nstack backtrace:\n   0: rust_begin_unwind\n             at /rustc/library/std/src/panicking.rs:645:5",
		"PANIC:  could not write to file\nFATAL:  the database system is in recovery mode",
		"Fatal error: Unexpectedly found nil\nFATAL ERROR: JavaScript heap out of memory\n 1: 0xb7b3e0 node::Abort()",
		"panic: Bad file descriptor at /usr/lib/perl5/x.pm line 3.\nfoo.bar()\n\t/srv/app.py:12",
		"f.go:3:2: undefined: panic\n./g.go:9:1: missing return",
	} {
		assert.Empty(t, run(t, lines(text)).dumps, text)
		assert.Empty(t, run(t, []string{text}).dumps, text)
	}
}

func TestIdleTimer(t *testing.T) {
	s, o := newStream(testOptions())
	feed(s, epoch, 0, boom...)
	feed(s, epoch.Add(time.Second), 5, waiters(1)...)
	feed(s, epoch.Add(2500*time.Millisecond), 9, "a foreign line")
	assert.Equal(t, []int{9}, o.released, "a foreign line passes at once")
	s.Expire(epoch.Add(2900 * time.Millisecond))
	assert.Empty(t, o.dumps[0].closed)
	s.Expire(epoch.Add(3 * time.Second))
	assert.Equal(t, crash.Idle, o.dumps[0].closed, "and does not extend the timer")
	assert.True(t, s.Empty())
}

func TestATentativeStartHoldsForOneTimeoutAtMost(t *testing.T) {
	s, o := newStream(testOptions())
	feed(s, epoch, 0, "panic: perhaps")
	feed(s, epoch.Add(1900*time.Millisecond), 1, "or perhaps not")
	assert.Empty(t, o.released)
	s.Expire(epoch.Add(2 * time.Second))
	assert.Equal(t, []int{0, 1}, o.released)
	assert.Equal(t, 1, o.falseStarts)
}

func TestATentativeStartHoldsFewLines(t *testing.T) {
	s, o := newStream(testOptions())
	feed(s, epoch, 0, append([]string{"panic: perhaps"}, make([]string, maxTentativeLines)...)...)
	assert.Len(t, o.released, maxTentativeLines+1)
	assert.Equal(t, []runs.Limit{LimitTentative}, o.limits)
}

func TestAfterALimitTheRestIsText(t *testing.T) {
	for name, limit := range map[string]func(*Stream){
		"memory":   func(s *Stream) { s.Shed(epoch.Add(time.Minute)) },
		"duration": func(s *Stream) { s.Expire(epoch.Add(time.Minute)) },
	} {
		records := slices.Concat(boom, waiters(10))
		s, o := newStream(testOptions())
		feed(s, epoch, 0, records[:13]...)
		feed(s, epoch.Add(time.Minute), 13, records[13:20]...)
		limit(s)
		feed(s, epoch.Add(time.Minute), 20, records[20:]...)
		s.Flush(epoch, crash.Shutdown)

		require.Len(t, o.dumps, 1, name)
		assert.Equal(t, crash.Limited, o.dumps[0].summary.End, name)
		assert.Equal(t, 5, o.dumps[0].summary.Dump.Count, name)
		assert.Equal(t, strings.Join(records, "\n"), o.dumps[0].text(), name)
	}
}

func TestTooManyStacksAreStillCounted(t *testing.T) {
	options := testOptions()
	options.Parser.Groups = 1
	s, o := newStream(options)
	feed(s, epoch, 0, slices.Concat(boom, waiters(10))...)
	s.Flush(epoch, crash.Idle)
	assert.Equal(t, crash.Limited, o.dumps[0].summary.End)
	assert.Equal(t, 11, o.dumps[0].summary.Dump.Count)
	assert.Equal(t, []runs.Limit{LimitStacks}, o.limits)
}

func TestPartsAndResuming(t *testing.T) {
	records := slices.Concat([]string{"panic: " + strings.Repeat("€", 200) + "\n"}, boom[1:], waiters(30))
	options := testOptions()
	options.PartSize = 100
	send := func(resume Progress) *collected {
		s, o := newStream(options)
		o.resume = resume
		feed(s, epoch, 0, records...)
		s.Flush(epoch, crash.Idle)
		return o.dumps[0]
	}
	whole := send(Progress{})
	assert.Equal(t, records[0]+strings.Join(records[1:], "\n"), whole.text())
	assert.Equal(t, len(whole.parts)+1, whole.summary.Progress.Parts)
	for i, part := range append([]string{whole.summary.First}, whole.parts[:len(whole.parts)-1]...) {
		assert.LessOrEqual(t, len(part), 100)
		assert.True(t, utf8.ValidString(part), i)
		assert.True(t, strings.HasSuffix(part, "\n") || !strings.Contains(part, "\n"), "part %d is cut at a line's end", i)
	}
	for i, mark := range whole.marks {
		resumed := send(mark)
		assert.Equal(t, whole.summary, resumed.summary)
		assert.Equal(t, strings.Join(whole.parts[i+1:], "|"), strings.Join(resumed.parts, "|"))
	}

	options.MaxText = 250
	capped := send(Progress{})
	assert.Equal(t, whole.text()[:250], capped.text())
	assert.Equal(t, len(whole.text())-250, capped.summary.Dropped)
	assert.Equal(t, 31, capped.summary.Dump.Count)
}

func TestThreeCrashesInOneRecordHaveTheirOwnTexts(t *testing.T) {
	one := strings.Join(boom, "\n") + "\n"
	o := run(t, []string{one + one + one})
	require.Len(t, o.dumps, 3)
	for _, d := range o.dumps {
		assert.Equal(t, one, d.text())
	}
}

func TestFixturesInRecordsOfTheirOwn(t *testing.T) {
	for _, f := range crashtest.Fixtures(t) {
		var dumps []*parser.Dump
		for _, d := range run(t, asFileLog(lines(f.Text))).dumps {
			dumps = append(dumps, d.summary.Dump)
		}
		if !strings.Contains(f.Text, "\n\t\n") { // trimming takes an empty line out of its message
			assert.Len(t, dumps, len(f.Want), f.String())
		}
	}
}

// FuzzStream checks that whatever comes, in whatever batches, every record leaves once.
func FuzzStream(f *testing.F) {
	g := newGenerator(1)
	for _, fixture := range crashtest.Fixtures(f) {
		if len(fixture.Text) < 1500 && fixture.Release == "go1.26" {
			f.Add(fixture.Text, uint8(3))
			f.Add(strings.Join(g.mix(g.platform(), [][]string{lines(fixture.Text), boom}), "\n"), uint8(g.IntN(256)))
		}
	}
	forms, err := filepath.Glob("../../testdata/forms/*.log")
	require.NoError(f, err)
	for _, path := range forms {
		text, err := os.ReadFile(path)
		require.NoError(f, err)
		f.Add(string(text), uint8(g.IntN(256)))
	}
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		// A NUL stands for a newline inside a record.
		records := lines(text)
		for i := range records {
			records[i] = strings.ReplaceAll(records[i], "\x00", "\n")
		}
		options := testOptions()
		options.PartSize, options.ResumeTimeout = 64, time.Duration(size&16)*time.Second
		s, o := newStream(options)
		from := 0
		for batch := range slices.Chunk(records, 1+int(size%16)) {
			now := epoch.Add(time.Duration(from) * time.Duration(size/64) * 100 * time.Millisecond)
			feed(s, now, from, batch...)
			if from += len(batch); size&32 != 0 && from%7 == 0 {
				s.Shed(now)
			}
			s.Expire(now)
		}
		s.Flush(epoch, crash.Shutdown)
		s.Forget(epoch)
		requireAccounted(t, records, o)
		require.Zero(t, s.Size())
	})
}

func TestALineWhoseLastPieceNeverComesIsNotLost(t *testing.T) {
	const stamp = "2026-01-02T10:00:00.000000001Z stderr "
	for name, giveUp := range map[string]func(*Stream){
		"idle":     func(s *Stream) { s.Expire(epoch.Add(testOptions().IdleTimeout)) },
		"shutdown": func(s *Stream) { s.Flush(epoch, crash.Shutdown) },
		"memory":   func(s *Stream) { s.Shed(epoch) },
	} {
		records := []string{stamp + "P panic: is the word", stamp + "P  that it began with"}
		s, o := newStream(testOptions())
		feed(s, epoch, 0, records...)
		s.Expire(epoch.Add(time.Second))
		require.Empty(t, o.released, name)
		require.Positive(t, s.Size(), name)

		giveUp(s)
		s.Expire(epoch.Add(2 * testOptions().IdleTimeout))
		assert.Equal(t, []int{0, 1}, o.released, name)
		assert.True(t, s.Empty(), name)
	}
}

func TestARecordThatIsNestedTooDeepPassesAndIsCounted(t *testing.T) {
	record := strings.Join(boom, "\n")
	for range 2 * unwrap.MaxDepth {
		record = fmt.Sprintf(`{"log":%q}`, record)
	}
	o := run(t, []string{record})
	assert.Equal(t, []int{0}, o.released)
	assert.Equal(t, []runs.Limit{LimitRecordSize}, o.limits)
}
