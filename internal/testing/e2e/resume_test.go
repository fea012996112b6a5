package e2e

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/schema"
)

// afterGoroutines returns the index of the line that follows a dump's first n goroutines.
func afterGoroutines(lines []string, n int) int {
	for i, line := range lines {
		if strings.HasPrefix(line, "goroutine ") {
			if n--; n < 0 {
				return i
			}
		}
	}
	return len(lines)
}

// requireOnePanic checks that the backend has one dump, and that its records hold the lines and count the goroutines.
func (p *pipeline) requireOnePanic(lines []string, goroutines int) {
	p.t.Helper()
	records := p.records()
	dumps := records.Named(schema.EventDump)
	require.Len(p.t, dumps, 1)
	id := dumps[0].Str(schema.ID)
	assert.Equal(p.t, "panic", dumps[0].Str(schema.Type))
	assert.Equal(p.t, "the crowd is complete", dumps[0].Str(schema.ExceptionMessage))
	assert.Equal(p.t, goroutines, goroutinesIn(records, id))
	var got []string
	for _, r := range records.Named("") { // a start that left before its stack came
		got = append(got, r.Body().Str())
	}
	assert.Equal(p.t, lines, append(got, trimmed(records.Text(id))...))
}

// To the processor, a stalled writer, a burst in another file and a refusing memory_limiter are all
// the same silence as a slow poll.
func TestAStalledDumpCountsOnce(t *testing.T) {
	t.Parallel()
	for _, poll := range []string{"20ms", "1s"} {
		t.Run("poll_interval "+poll, func(t *testing.T) {
			t.Parallel()
			lines := trimmed(crowd(t, 300))
			first, second := afterGoroutines(lines, 5), afterGoroutines(lines, 200)+2
			require.Less(t, first, 100, "it must be one batch of file_log, or a stall between two could end it early")
			p := startPipeline(t, tailing, quickIdle, "receivers::file_log::poll_interval: "+poll)
			p.appendTo("shop.log", lines[:first]...)
			assert.Equal(t, 5, p.awaitRecord(schema.EventDump).Int(schema.GoroutineCount))
			p.appendTo("shop.log", lines[first:second]...)
			p.awaitRecord(schema.EventUpdate)
			p.appendTo("shop.log", lines[second:]...)

			p.await(300, "gocrash_goroutines")
			p.await(1, "gocrash_dumps_total")
			require.NoError(t, p.Stop())
			p.requireOnePanic(lines, 300)
		})
	}
}

func TestADumpGoesOnAfterAGracefulRestart(t *testing.T) {
	t.Parallel()
	lines := trimmed(crowd(t, 300))
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGHUP} {
		for _, cut := range []int{1, afterGoroutines(lines, 100)} {
			t.Run(fmt.Sprintf("%s after %d lines", signal, cut), func(t *testing.T) {
				t.Parallel()
				p := startPipeline(t, withStorage, connectorStorage, neverIdle)
				p.send("shop", lines[:cut])
				p.restart(signal)
				require.NotEmpty(t, p.records(), "a drain delivers everything")
				p.send("shop", lines[cut:])
				p.restart(signal)
				p.requireOnePanic(lines, 300)

				// The next crash of the same process is a new one.
				p.send("shop", lines)
				require.NoError(t, p.Stop())
				assert.Len(t, p.records().Named(schema.EventDump), 2)
			})
		}
	}
}
