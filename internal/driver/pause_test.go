package driver

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/testing/crashtest"
	"github.com/otel-gocrash/gocrash/parser"
)

func pausingStream() (*Stream, *outcome) {
	options := testOptions()
	options.ResumeTimeout = 2 * time.Minute
	return newStream(options)
}

func (c *collected) latest() summary {
	if len(c.updates) > 0 {
		return c.updates[len(c.updates)-1]
	}
	return c.summary
}

func TestADumpThatStallsAnywhereIsOneDumpWithItsWholeCount(t *testing.T) {
	g := newGenerator(1)
	for _, f := range crashtest.Fixtures(t) {
		log := lines(f.Text)
		whole := run(t, log)
		// Two printings are one death only if they come together.
		if len(whole.dumps) != 1 || f.Wrapped || strings.Contains(f.Name, "repanic") || strings.Count(f.Text, " [running") > 1 && f.Name != "conc-value" {
			continue
		}
		want := whole.dumps[0].summary.Dump
		for range 12 {
			at := g.IntN(len(log))
			s, o := pausingStream()
			feed(s, epoch, 0, log[:at]...)
			s.Expire(epoch.Add(4 * time.Second))
			require.True(t, s.Empty() || s.Paused())
			feed(s, epoch.Add(4*time.Second), at, log[at:]...)
			s.Flush(epoch, crash.Shutdown)
			s.Forget(epoch)
			requireAccounted(t, log, o)
			if twice := strings.Contains(f.Name, "zap-console-panic") || strings.Contains(f.Name, "dies"); !twice {
				require.Len(t, o.dumps, 1, "%s before %q", f, log[at])
				assert.Equal(t, want, o.dumps[0].latest().Dump, "%s before %q", f, log[at])
			}
		}
	}
}

func TestAPausedDumpIsReportedOnceAndUpdatedWhenItGoesOn(t *testing.T) {
	records := slices.Concat(boom, waiters(10))
	s, o := pausingStream()
	feed(s, epoch, 0, records[:15]...)
	s.Expire(epoch.Add(2 * time.Second))
	d := o.dumps[0]
	assert.Equal(t, 4, d.summary.Dump.Count)
	assert.True(t, s.Paused())

	feed(s, epoch.Add(90*time.Second), 15, records[15:]...)
	s.Expire(epoch.Add(92 * time.Second))
	require.Len(t, d.updates, 1)
	assert.Equal(t, 11, d.updates[0].Dump.Count)
	assert.Equal(t, 4, d.summary.Dump.Count, "a report is not changed afterwards")
	assert.Equal(t, strings.Join(records, "\n"), d.text())

	s.Expire(epoch.Add(211 * time.Second))
	assert.Empty(t, d.closed)
	s.Expire(epoch.Add(212 * time.Second))
	assert.Equal(t, crash.Idle, d.closed)
	assert.Len(t, d.updates, 1)
	assert.True(t, s.Empty())
}

func TestWhatIsNewAfterAPauseIsNoPartOfTheDump(t *testing.T) {
	for name, c := range map[string]struct {
		later []string
		dumps int
	}{
		"the same crash":      {boom, 2},
		"a bare stack":        {[]string{"goroutine 7 [running]:", "main.f()", "\t/f.go:3 +0x1"}, 2},
		"an error's frames":   {[]string{"job failed", "main.f(0x1)", "\t/f.go:3 +0x1"}, 1},
		"a restarted process": {[]string{"listening", "ready"}, 1},
	} {
		s, o := pausingStream()
		feed(s, epoch, 0, boom...)
		s.Expire(epoch.Add(time.Minute))
		feed(s, epoch.Add(time.Minute), len(boom), c.later...)
		s.Flush(epoch, crash.Idle)
		require.Len(t, o.dumps, c.dumps, name)
		assert.Empty(t, o.dumps[0].updates, name)
	}
}

func TestARememberedStartGivesItsTypeAndMessageAfterARestart(t *testing.T) {
	s, o := pausingStream()
	feed(s, epoch, 0, "panic: boom", "\tand more")
	s.Flush(epoch, crash.Shutdown)
	assert.Equal(t, []int{0, 1}, o.released)

	next, o := pausingStream()
	next.Remember(epoch, s.Remembered())
	feed(next, epoch, 2, boom[2:]...)
	next.Flush(epoch, crash.Idle)
	require.Len(t, o.dumps, 1)
	assert.Equal(t, parser.Panic, o.dumps[0].summary.Dump.Kind)
	assert.Equal(t, "boom\nand more", o.dumps[0].summary.Dump.Message)
	assert.Equal(t, s.Remembered(), o.dumps[0].recalled)
}

func TestAValueOfAnyLengthIsAPanic(t *testing.T) {
	for _, indent := range []string{"\t", ""} {
		records := slices.Concat([]string{"panic: no"}, slices.Repeat([]string{indent + "and no again, and again"}, 20*maxTentativeLines), boom[1:])
		dumps := run(t, records).dumps
		require.Len(t, dumps, 1)
		assert.Equal(t, parser.Panic, dumps[0].summary.Dump.Kind)
		assert.True(t, strings.HasPrefix(dumps[0].summary.Dump.Message, "no\nand no again"))
	}
}
