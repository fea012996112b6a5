//go:build load && linux

package e2e

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
)

// Four programs crash 50 times each, and write each dump in pieces, while the collector restarts every second.
func TestLoadRestarts(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGHUP, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			const programs, each, goroutines = 4, 50, 100
			read := filepath.Join(t.TempDir(), "read.json")
			p := startPipeline(t, tailing, withStorage, connectorStorage,
				fmt.Sprintf("exporters::file: {path: %q, append: true}", read),
				"service::pipelines::logs/read: {receivers: [file_log], exporters: [file]}")
			increase := p.watchIncrease("gocrash_dumps_total", "gocrash_fatal", "true")

			var writers sync.WaitGroup
			crashes := crashLoops(trimmed(crowd(t, goroutines)), programs*each)
			for program := range programs {
				writers.Go(func() { p.writeInPieces(program, crashes[program*each:][:each]) })
			}
			written := make(chan struct{})
			go func() { writers.Wait(); close(written) }()
			restarts := 0
			for writing := true; writing; restarts++ {
				select {
				case <-written:
					writing = false
				case <-time.After(time.Second):
				}
				p.restart(signal)
			}
			p.awaitEnds(programs)
			// Once a later crash is counted, all before it are.
			p.appendTo("later.log", trimmed(crowd(t, 3))...)
			p.await(1, "gocrash_dumps_total", "gocrash_workload", "later.log")
			time.Sleep(time.Second)
			counted := increase.total() - 1
			require.NoError(t, p.Stop())

			result := judge(t, p.records(), crashes, goroutines)
			t.Logf("%d restarts: %d ids, counted as %.0f; %d lines were read twice", restarts, result.ids, counted, result.readTwice)
			assert.Equal(t, len(crashes), result.ids)
			assert.InDelta(t, len(crashes), counted, 0)
			if signal != syscall.SIGKILL { // which cuts that file short
				require.NoError(t, collectortest.ScanRecords(read, func(r collectortest.Record) { result.times[r.Body().Str()]-- }))
				assert.Zero(t, slices.Max(slices.Collect(maps.Values(result.times))), "no line leaves more often than the receiver read it")
			}
		})
	}
}

func fileOf(program int) string { return fmt.Sprint("program-", program, ".log") }

// awaitEnds waits until the programs' files have been read to their ends.
func (p *pipeline) awaitEnds(programs int) {
	for program := range programs {
		end := fmt.Sprint("level=info msg=end-", program)
		p.appendTo(fileOf(program), end)
		require.NoError(p.t, p.Await(end, func() bool {
			return slices.ContainsFunc(p.records().Named(""), func(r collectortest.Record) bool { return r.Body().Str() == end })
		}))
	}
}

// crashLoops returns copies of a dump in which no two lines are the same, by their times.
func crashLoops(dump []string, count int) [][]string {
	all := collectortest.Journald(slices.Repeat(dump, count))
	return slices.Collect(slices.Chunk(all, len(dump)))
}

func (p *pipeline) writeInPieces(program int, crashes [][]string) {
	random := rand.New(rand.NewPCG(12, uint64(program)))
	for _, crash := range crashes {
		first := 1 + random.IntN(6)
		second := first + 1 + random.IntN(len(crash)-first-1)
		for _, piece := range [][]string{crash[:first], crash[first:second], crash[second:]} {
			p.appendTo(fileOf(program), piece...)
			time.Sleep(time.Duration(random.IntN(400)) * time.Millisecond)
		}
	}
}

type verdict struct {
	ids, readTwice int
	times          map[string]int // how often each line left
}

// judge requires that no line is lost, and that each crash is one whole dump.
func judge(t *testing.T, records collectortest.Records, crashes [][]string, goroutines int) (v verdict) {
	t.Helper()
	times := map[string]int{}
	v.times = times
	for _, r := range records.Named("") {
		times[r.Body().Str()]++
	}
	dumps, dumpsWith := map[string]collectortest.Record{}, map[string][]string{}
	for _, dump := range records.Named(schema.EventDump) {
		dumps[dump.Str(schema.ID)] = dump
	}
	for id, dump := range dumps {
		if dump.Str(schema.FileName) != "later.log" {
			v.ids++
		}
		for line := range strings.SplitSeq(records.Text(id), "\n") {
			times[line]++
			dumpsWith[line] = append(dumpsWith[line], id)
		}
	}
	for i, crash := range crashes {
		var ids []string
		for _, line := range crash {
			require.Positive(t, times[line], "crash %d lost %q", i, line)
			v.readTwice += times[line] - 1
			ids = append(ids, dumpsWith[line]...)
		}
		slices.Sort(ids)
		ids = slices.Compact(ids)
		require.Len(t, ids, 1, "the dumps of crash %d", i)
		assert.Equal(t, "panic", dumps[ids[0]].Str(schema.Type), "crash %d", i)
		assert.Equal(t, goroutines, goroutinesIn(records, ids[0]), "crash %d", i)
	}
	return v
}
