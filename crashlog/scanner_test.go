package crashlog

import (
	"bytes"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
	"github.com/otel-gocrash/gocrash/internal/testing/crashtest"
	"github.com/otel-gocrash/gocrash/parser"
)

const ordinary = "level=info msg=\"request completed\" took=41µs\n"

func fixture(tb testing.TB, name string) string {
	tb.Helper()
	text, err := os.ReadFile(filepath.Join("..", "testdata", "fixtures", "go1.21", name+".log"))
	require.NoError(tb, err)
	return string(text)
}

func scanAll(r io.Reader) ([]*Report, error) {
	var reports []*Report
	s := NewScanner(r)
	for s.Scan() {
		reports = append(reports, s.Report())
	}
	return reports, s.Err()
}

func mustScan(t *testing.T, log string) []*Report {
	t.Helper()
	reports, err := scanAll(strings.NewReader(log))
	require.NoError(t, err)
	return reports
}

func dumpsOf(reports []*Report) (dumps []*parser.Dump) {
	for _, r := range reports {
		dumps = append(dumps, r.Dump)
	}
	return dumps
}

func TestFixturesBehindAPrefix(t *testing.T) {
	for _, f := range crashtest.Fixtures(t) {
		if strings.HasPrefix(f.Name, "log-indented-json") {
			continue // behind a prefix it loses its value, as docs/formats.md says
		}
		log := strings.Join(collectortest.Journald(collectortest.Lines(f.Text)), "\n")
		assert.NoError(t, f.Check(dumpsOf(mustScan(t, log))), f.String())
	}
}

func TestAReportHasItsPlaceAndTheDiagnosis(t *testing.T) {
	reports := mustScan(t, strings.Repeat(ordinary, 20_000)+fixture(t, "divide"))
	require.Len(t, reports, 1)
	r := reports[0]
	assert.Equal(t, 20_001, r.Line)
	assert.Equal(t, "panic: runtime error: integer divide by zero", r.Text)
	assert.Equal(t, Cause("divide_by_zero"), r.Cause)
	assert.Contains(t, r.BugTitle, r.Culprit.Function)
	assert.Regexp(t, `^main\.`, r.Culprit.Function)
	assert.Regexp(t, `^b1-[0-9a-f]+ v1-[0-9a-f]+$`, r.BugID+" "+r.Fingerprint)
}

func TestLastLinesAndReleaseAreTheProgramsOwnBehindAnyPrefix(t *testing.T) {
	for shop, db := range map[string]string{
		"0|shop | ": "1|db   | ", "[0] ": "[1] ", "shop:dev: ": "db:dev: ", "10:00:00 <shop> ": "10:00:00 <db> ", "0: ": "1: ", "#7 ": "#8 ",
		"shop\tRun it\t2026-01-02T10:00:00Z ": "db\tRun it\t2026-01-02T10:00:00Z ",
	} {
		own, others := shop+"level=info msg=up service.version=v1.4.0", db+"level=info msg=ready service.version=v9.9.9 password=hunter2"
		for _, dump := range [][]string{
			{"panic: boom", "", "goroutine 1 [running]:", "main.main()", "\t/src/main.go:9 +0x1"},
			{`{"level":"fatal","msg":"no db","stacktrace":"main.main\n\t/src/main.go:9"}`},
			{`{"level":"fatal","ts":1767348000.1,"msg":"no db"}`},
			{"FATA[0003] no db"},
			{"2026/01/02 10:00:00 recovered from panic: runtime error: integer divide by zero"},
			{"2026-01-02T10:00:00.000Z\tFATAL\tshop/main.go:9\tno db"},
		} {
			s := NewScanner(strings.NewReader(others + "\n" + own + "\n" + shop + strings.Join(dump, "\n"+shop)))
			s.Exits = true
			require.True(t, s.Scan(), shop+dump[0])
			// A death with no stack is its run's last line.
			assert.Equal(t, []string{own}, slices.DeleteFunc(s.Report().LastLines, func(line string) bool { return line == shop+dump[0] }))
			assert.Equal(t, "v1.4.0", s.Report().Release, shop+dump[0])
		}
	}
}

func TestLastLinesComeFromBothChannels(t *testing.T) {
	dump := strings.Join([]string{"panic: boom", "goroutine 1 [running]:", "main.main()", "\t/src/main.go:9 +0x1"}, "\nshop STDERR> ")
	reports := mustScan(t, "shop STDOUT> listening\nshop STDERR> "+dump)
	require.Len(t, reports, 1)
	assert.Equal(t, []string{"shop STDOUT> listening"}, reports[0].LastLines)
}

func TestFatalRecordsWithoutAStack(t *testing.T) {
	for line, want := range map[string]string{
		`time="2026-01-02T10:00:00Z" level=fatal msg="panic: runtime error: integer divide by zero"`: "panic: runtime error: integer divide by zero",
		`{"log":"\u001b[90m3:33AM\u001b[0m \u001b[31mFTL\u001b[0m no db\n","stream":"stderr"}`:       "no db",
	} {
		s := NewScanner(strings.NewReader(line))
		s.Exits = true
		require.True(t, s.Scan(), line)
		assert.Equal(t, parser.LogFatal, s.Report().Dump.Kind, line)
		assert.Equal(t, want, s.Report().Dump.Message)
		assert.False(t, s.Scan(), line)
	}
}

func TestAFatalInAHandlerBlamesThePanic(t *testing.T) {
	reports := mustScan(t, `{"level":"fatal","msg":"lost a worker","stacktrace":"main.guard.func1\n\t/src/main.go:8\nruntime.gopanic\n\t/go/src/runtime/panic.go:860\nmain.pick\n\t/src/main.go:46"}`)
	require.Len(t, reports, 1)
	assert.Equal(t, "main.pick (main.go:46) panicked, and a deferred call logged a fatal error.", reports[0].Diagnosis)
}

func TestAReportHasItsFindings(t *testing.T) {
	findings := mustScan(t, fixture(t, "stuck"))[0].Findings
	require.NotEmpty(t, findings)
	assert.Equal(t, FindingKind("stuck"), findings[0].Kind)
	assert.Contains(t, findings[0].Sentence, "main.deliver")
	assert.Equal(t, "chan send", findings[0].Groups[0].State)
}

func TestModulesAreBlamedFirst(t *testing.T) {
	s := NewScanner(strings.NewReader(fixture(t, "nil-map")))
	s.Modules = []string{"example.com/other"}
	require.True(t, s.Scan())
	assert.Equal(t, "main.nilMap", s.Report().Culprit.Function, "and not the dependency that it calls")
}

// The scanner skips most lines. The driver must find the same when it is given every one,
// wherever the end of a block falls.
func TestSkippingChangesNothing(t *testing.T) {
	for i, f := range crashtest.Fixtures(t) {
		log := strings.Repeat(ordinary, 100) + f.Text + strings.Repeat(ordinary, 40) + f.Text
		var want []*Report
		everyLine := NewScanner(strings.NewReader(log))
		everyLine.OnLine = func(int, string) {}
		for everyLine.Scan() {
			want = append(want, everyLine.Report())
		}

		cut := 100*len(ordinary) + i%min(len(f.Text), 300)
		reports, err := scanAll(io.MultiReader(strings.NewReader(log[:cut]), strings.NewReader(log[cut:])))
		require.NoError(t, err, f.String())
		assert.Equal(t, want, reports, f.String())
	}
}

func TestADumpThatGoesOnIsReportedAgain(t *testing.T) {
	text := fixture(t, "crowd")
	half := len(text)/2 + strings.Index(text[len(text)/2:], "\ngoroutine ") + 1
	r, w := io.Pipe()
	s := NewScanner(io.MultiReader(strings.NewReader(text[:half]), r))
	s.IdleTimeout = 200 * time.Millisecond

	require.True(t, s.Scan())
	first := s.Report()
	assert.Equal(t, Idle, first.End)
	assert.False(t, first.Update)

	go func() {
		_, err := io.WriteString(w, text[half:])
		w.CloseWithError(err)
	}()
	require.True(t, s.Scan())
	assert.True(t, s.Report().Update)
	assert.Equal(t, first.Line, s.Report().Line)
	assert.Equal(t, 121, s.Report().Dump.Count)
	assert.Less(t, first.Dump.Count, 121, "the first report is the caller's to keep")
	assert.False(t, s.Scan())
	assert.NoError(t, s.Err())
}

func TestWhatCameBeforeAnErrorIsReported(t *testing.T) {
	broken := errors.New("the disk is gone")
	reports, err := scanAll(io.MultiReader(strings.NewReader(fixture(t, "string")), iotest.ErrReader(broken)))
	require.ErrorIs(t, err, broken)
	assert.Len(t, reports, 1)
}

func TestBinaryDataIsAnError(t *testing.T) {
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	_, err := io.WriteString(w, fixture(t, "crowd"))
	require.NoError(t, errors.Join(err, w.Close()))

	_, err = scanAll(strings.NewReader(packed.String()))
	require.ErrorContains(t, err, "line 1: it is not text")

	reports, err := scanAll(strings.NewReader(fixture(t, "crowd") + packed.String()))
	require.ErrorContains(t, err, "it is not text")
	assert.Len(t, reports, 1)
}

func TestStrayBytesAreText(t *testing.T) {
	for name, before := range map[string]string{
		"Latin-1":         strings.Repeat("d\xe9j\xe0 vu \xe0 l'\xe9t\xe9\n", 40),
		"colours":         strings.Repeat("\x1b[31mred\x1b[0m\a\n", 40),
		"a hole":          ordinary + strings.Repeat("\x00", 1<<20),
		"Docker's frames": strings.Repeat("\x01\x00\x00\x00\x00\x00\x00\x2e"+ordinary, 40),
	} {
		reports, err := scanAll(strings.NewReader(before + fixture(t, "string")))
		require.NoError(t, err, name)
		assert.Len(t, reports, 1, name)
	}
}

func TestAnErrorIsToldAtOnce(t *testing.T) {
	s := NewScanner(strings.NewReader(strings.Repeat("\x00\x01\xff", 100) + "\n" + fixture(t, "string") + fixture(t, "divide")))
	var heard error
	s.OnError = func(err error) { heard = err }
	require.True(t, s.Scan())
	require.ErrorContains(t, heard, "it is not text")
	assert.ErrorIs(t, s.Err(), heard)
}

func TestNewestFirstIsNamedOrReadRight(t *testing.T) {
	for _, f := range crashtest.Fixtures(t) {
		lines := collectortest.Journald(collectortest.Lines(f.Text))
		slices.Reverse(lines)
		reports, err := scanAll(strings.NewReader(strings.Join(lines, "\n")))
		if err != nil {
			assert.EqualError(t, err, "the log is newest first: turn it round with tac", f.String())
		} else {
			slices.Reverse(reports)
			assert.NoError(t, f.Check(dumpsOf(reports)), f.String())
		}
	}
}

func TestWholeRecordsMayComeInAnyOrder(t *testing.T) {
	record := fmt.Sprintf(`{"level":"error","msg":"recovered","stack":%q}`, fixture(t, "string"))
	lines := collectortest.Journald([]string{"up", record, "serving", record, "serving", "serving"})
	slices.Reverse(lines)
	assert.Len(t, mustScan(t, strings.Join(lines, "\n")), 2)
}

func TestAStackWhoseWordsAreOnAnotherLineNeedsTheOrder(t *testing.T) {
	_, stack, _ := strings.Cut(fixture(t, "recovered"), "goroutine ")
	lines := collectortest.Journald([]string{"up", "job 7 failed", strconv.Quote("goroutine " + stack), "serving"})
	slices.Reverse(lines)
	reports, err := scanAll(strings.NewReader(strings.Join(lines, "\n")))
	require.ErrorContains(t, err, "newest first")
	assert.NotEmpty(t, reports)
}

func FuzzScanner(f *testing.F) {
	f.Add(fixture(f, "nil-deref"))
	f.Add(fmt.Sprintf("[\n {\"log\": %q}, [1], \"x\"\n]\r\x00", fixture(f, "string")))
	for _, entry := range inJournal {
		f.Add(entry("shop", fixture(f, "string")))
	}
	f.Fuzz(func(t *testing.T, log string) {
		whole, _ := scanAll(strings.NewReader(log))
		for _, r := range whole {
			assert.Positive(t, r.Line)
			assert.NotEmpty(t, r.BugID)
		}
		if !strings.Contains(log, "\x00") { // how much of a hole is dropped depends on the reads
			inPieces, _ := scanAll(iotest.OneByteReader(strings.NewReader(log)))
			assert.Equal(t, dumpsOf(whole), dumpsOf(inPieces))
		}
	})
}

func BenchmarkOrdinary(b *testing.B) {
	log := strings.Repeat(ordinary, 500_000)
	b.SetBytes(int64(len(log)))
	for b.Loop() {
		require.False(b, NewScanner(strings.NewReader(log)).Scan())
	}
}

func BenchmarkCrowd(b *testing.B) {
	log, err := collectortest.Crowd(10_000, 2)
	require.NoError(b, err)
	b.SetBytes(int64(len(log)))
	b.ReportAllocs()
	for b.Loop() {
		reports, err := scanAll(strings.NewReader(log))
		require.NoError(b, err)
		require.Equal(b, 10_000, reports[0].Dump.Count)
	}
}
