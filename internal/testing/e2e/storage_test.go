package e2e

import (
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
)

const journalFile = "processor_go_crash_"

// restore puts a file of testdata, unpacked, into the storage directory.
func (p *pipeline) restore(fixture, name string) {
	packed, err := os.Open(filepath.Join("testdata", fixture))
	require.NoError(p.t, err)
	defer packed.Close()
	unpacker, err := gzip.NewReader(packed)
	require.NoError(p.t, err)
	stored, err := io.ReadAll(unpacker)
	require.NoError(p.t, err)
	require.NoError(p.t, os.WriteFile(filepath.Join(p.storage, name), stored, 0o600))
}

// The pipeline "logs" sends to the backend, and "logs/other" to a file.
func TestEachPipelineKeepsItsOwnJournal(t *testing.T) {
	t.Parallel()
	const dumps = 10
	lines := collectortest.Lines(crowd(t, 3))
	otherOTLP, otherFile := collectortest.Address(t), filepath.Join(t.TempDir(), "other.json")
	pipelineNamed := func(name string) string {
		return "service::pipelines::" + name + ": {receivers: [otlp/other], processors: [go_crash], exporters: [file]}"
	}
	p := startPipeline(t, withStorage, neverIdle,
		"receivers::otlp/other::protocols::http::endpoint: "+otherOTLP,
		fmt.Sprintf("exporters::file: {path: %q, append: true}", otherFile),
		pipelineNamed("logs/other"))
	for i := range dumps {
		p.send(fmt.Sprint("first-", i), lines)
		require.NoError(t, collectortest.Send(otherOTLP, logsOf(fmt.Sprint("other-", i), lines)))
	}
	p.Kill()
	// An edit adds pipelines, which changes the order in which all of them start.
	p.settings = append(p.settings,
		"service::pipelines::logs/a: {receivers: [otlp], processors: [go_crash], exporters: [nop]}",
		"service::pipelines::logs/z: {receivers: [otlp], processors: [go_crash], exporters: [nop]}")
	p.start()
	require.NoError(t, p.Stop())

	var other collectortest.Records
	require.NoError(t, collectortest.ScanRecords(otherFile, func(r collectortest.Record) { other = append(other, r) }))
	for prefix, records := range map[string]collectortest.Records{"first-": p.records(), "other-": other} {
		assert.Len(t, records.Named(schema.EventDump), dumps, prefix)
		for _, dump := range records.Named(schema.EventDump) {
			assert.Contains(t, dump.Str("service.name"), prefix)
		}
	}
}

func TestATruncatedStorageFileIsSetAside(t *testing.T) {
	t.Parallel()
	p := startPipeline(t, withStorage, neverIdle)
	for _, size := range []int64{100, 8192, 20_000} {
		p.send(fmt.Sprint("lost-", size), collectortest.Lines(crowd(t, 300)))
		p.Kill()
		require.NoError(t, os.Truncate(filepath.Join(p.storage, journalFile), size))
		p.start()
		assert.Contains(t, p.Log(), "A storage file is truncated", "at %d bytes", size)
	}

	p.send("shop", collectortest.Lines(crowd(t, 3)))
	p.restart(syscall.SIGKILL)
	require.NoError(t, p.Stop())
	assert.Len(t, p.records().Named(schema.EventDump), 1, "the new journal works")
}

// The fixture is the file that release 0.1.0 left when it was killed. It is never made again.
// Its max_record_size was 1024. It holds, for the service
//
//	ended   a panic of 1 goroutine, closed by the next start but refused by the backend, and that start
//	open    a panic of 40 goroutines so far, of whose text all but the first and last parts had left
//	held    a line that may start a dump
func TestTheJournalOfTheFirstReleaseOpens(t *testing.T) {
	t.Parallel()
	p := newPipeline(t, withStorage, neverIdle, "processors::go_crash::max_record_size: 1024")
	p.restore("journal-0.1.0.gz", journalFile)

	p.start()
	p.send("open", []string{"", "goroutine 41 [select]:", "main.wait()", "\t/src/wait.go:3 +0x1"})
	require.NoError(t, p.Stop())

	var got []string
	for _, r := range p.records() {
		switch r.EventName() {
		case schema.EventDump:
			got = append(got, fmt.Sprint(r.Str("service.name"), ": ", r.Str(schema.ExceptionMessage), ", ", r.Int(schema.GoroutineCount)))
		case schema.EventText:
			got = append(got, fmt.Sprint(r.Str("service.name"), ": part ", r.Int(schema.Part)))
		case "":
			got = append(got, fmt.Sprint(r.Str("service.name"), ": ", r.Body().Str()))
		}
	}
	assert.ElementsMatch(t, []string{"ended: first, 1", "ended: second, 1", "open: boom, 41", "open: part 3", "held: panic: perhaps"}, got)
	assert.NotContains(t, p.Log(), "set aside")
}
