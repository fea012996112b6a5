package driver

import (
	"flag"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/runs"
	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
	"github.com/otel-gocrash/gocrash/internal/testing/crashtest"
	"github.com/otel-gocrash/gocrash/internal/traceback"
	"github.com/otel-gocrash/gocrash/parser"
)

var seeds = flag.Uint64("seeds", 1500, "how many logs each property test makes up")

// answers lists what a user would read in each dump, in an order that does not depend on their sources'.
func answers(o *outcome) []string {
	var all []string
	for _, d := range o.dumps {
		dump, report := d.summary.Dump, d.summary.Report
		all = append(all, fmt.Sprintln(dump.Kind, strings.Fields(dump.Message), dump.Count, dump.States, len(dump.Groups),
			len(dump.Registers), dump.Tests, report.Culprit, report.Fingerprint))
	}
	slices.Sort(all)
	return all
}

// plainFixtures returns the lines of the real dumps that tabs are not needed to read.
func plainFixtures(t *testing.T) (names []string, logs [][]string) {
	for _, f := range crashtest.Fixtures(t) {
		if log := lines(f.Text); (!f.Wrapped || f.Name == "logrus-panic") && !strings.Contains(f.Text, "\n\tgoroutine 9") && !strings.Contains(f.Text, "\n\tpanic: not") {
			names, logs = append(names, f.String()), append(logs, log)
		}
	}
	require.NotEmpty(t, logs)
	return names, logs
}

// inBatches feeds records in batches that end anywhere. Some are planned and refused first.
func inBatches(t *testing.T, g *generator, records []string) *outcome {
	s, o := newStream(testOptions())
	for from := 0; from < len(records); {
		batch := records[from:min(len(records), from+1+g.IntN(pick(g, 3, 200)))]
		if g.IntN(4) == 0 {
			plan(s, from, batch...).Discard()
		}
		feed(s, epoch, from, batch...)
		from += len(batch)
	}
	s.Flush(epoch, crash.Idle)
	requireAccounted(t, records, o)
	return o
}

func TestWrappedAndDamagedDumpsGiveTheCleanAnswer(t *testing.T) {
	names, logs := plainFixtures(t)
	clean := make([][]string, len(logs))
	for i, log := range logs {
		clean[i] = answers(run(t, log))
	}
	for seed := range *seeds {
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) {
			g := newGenerator(seed)
			p := g.platform()
			var want, chosen []string
			var sources [][]string
			for range pick(g, 1, 2) {
				i := g.IntN(len(logs))
				for p.needsHeader && !strings.Contains(strings.Join(logs[i], ""), "goroutine 1") {
					i = g.IntN(len(logs))
				}
				want, chosen = append(want, clean[i]...), append(chosen, names[i])
				sources = append(sources, slices.Concat([]string{g.chatter()}, g.damage(logs[i]), []string{g.chatter()}))
				if !p.namesSource {
					break
				}
			}
			records := g.mix(p, sources)
			if g.IntN(2) == 0 {
				records = asFileLog(records)
			}
			if g.IntN(8) == 0 {
				records[0] = "\ufeff" + records[0]
			}
			o := inBatches(t, g, records)

			slices.Sort(want)
			passed := slices.DeleteFunc(o.ordinary(records), func(text string) bool { return strings.Contains(text, "chatter") })
			about := fmt.Sprintf("%s in %s:\n%s\npassed:\n%s", chosen, p.name, strings.Join(records[:min(len(records), 40)], "\n"), strings.Join(passed, "\n"))
			require.Equal(t, want, answers(o), about)
			for _, d := range o.dumps {
				require.False(t, strings.Contains(d.text(), "chatter"), "a dump took an ordinary line: %s", about) //nolint:testifylint // NotContains would print the whole dump
			}
		})
	}
}

func TestOneDumpAfterAnotherGivesBothAnswers(t *testing.T) {
	fixtures := crashtest.Fixtures(t)
	for seed := range *seeds / 3 {
		g := newGenerator(seed)
		assertBothAnswers(t, pick(g, fixtures...), pick(g, fixtures...), slices.Clone)
	}
}

func TestWhatALibraryHasPrintedChangesNoLaterStack(t *testing.T) {
	fixtures := map[string]crashtest.Fixture{}
	for _, f := range crashtest.Fixtures(t) {
		fixtures[f.Name] = f
	}
	for first, second := range map[string]string{
		"go-deadlock-twice":        "errorx-nil",                // a report has no end
		"cockroach-errors-nil":     "cockroach-errors-handled",  // an error's chain repeats the panic's value
		"cockroach-errors-zap-nil": "zap-development-field-nil", // and does so in a field
		"frame-records-handled":    "frame-records-value",       // the frames of both have one wrapper
		"log-printf-handled":       "go-stack-value",            // the messages begin alike
		"goleak-handled":           "oops-nil",                  // "--- FAIL" begins as the frames do
	} {
		require.Contains(t, fixtures, first)
		require.Contains(t, fixtures, second)
		assertBothAnswers(t, fixtures[first], fixtures[second], slices.Clone)
		assertBothAnswers(t, fixtures[first], fixtures[second], collectortest.Journald)
	}
}

func assertBothAnswers(t *testing.T, first, second crashtest.Fixture, wrap func([]string) []string) {
	t.Helper()
	between := slices.Repeat([]string{"2025/12/31 23:59:59 INFO chatter"}, 4)
	a, b := run(t, wrap(lines(first.Text))), run(t, wrap(lines(second.Text)))
	if len(a.dumps) > 0 && mayBeOneDeath(a.dumps[len(a.dumps)-1].summary.Dump, second.Text) {
		return
	}
	want := slices.Concat(answers(a), answers(b))
	slices.Sort(want)
	assert.Equal(t, want, answers(run(t, wrap(slices.Concat(lines(first.Text), between, lines(second.Text))))), "%s, then %s", first, second)
}

// mayBeOneDeath leaves out the pairs that docs/formats.md lists as ambiguous: a crash with no stack
// and then a stack, and a recovered panic and then a crash with its value.
func mayBeOneDeath(first *parser.Dump, second string) bool {
	_, value, raised := strings.Cut(second, "panic: ")
	value, _, _ = strings.Cut(value, "\n")
	value, _ = traceback.CutRecovered(value)
	return first.Kind.Fatal() && len(first.First.Frames) == 0 ||
		first.Kind == parser.RecoveredPanic && raised && strings.Contains(first.Message, value)
}

func TestTheShortWayChangesNothing(t *testing.T) {
	_, logs := plainFixtures(t)
	long := testOptions()
	long.noShortWay = true
	for seed := range *seeds / 5 {
		g := newGenerator(seed)
		records := g.mix(g.platform(), [][]string{g.damage(pick(g, logs...)), g.damage(pick(g, logs...))})
		s, o := newStream(long)
		feed(s, epoch, 0, records...)
		s.Flush(epoch, crash.Idle)
		require.Equal(t, o, run(t, records), "seed %d", seed)
	}
}

func TestThePrefilterMissesNoStart(t *testing.T) {
	for _, f := range crashtest.Fixtures(t) {
		for line := range strings.Lines(f.Text) {
			if _, isStart := traceback.FindStart(line); isStart || traceback.IsPanicLine(line) {
				require.Equal(t, runs.MayStart, Prefilter(line), line)
			}
		}
	}
}

// mix wraps the lines of several sources, and interleaves them at random.
func (g *generator) mix(p platform, sources [][]string) []string {
	var records []string
	for slices.ContainsFunc(sources, func(left []string) bool { return len(left) > 0 }) {
		if s := g.IntN(len(sources)); len(sources[s]) > 0 {
			records = append(records, p.wrap(s, sources[s][0])...)
			sources[s] = sources[s][1:]
		}
	}
	return records
}

func TestADumpInOneRecordGivesTheCleanAnswer(t *testing.T) {
	packings := map[string]func(string) string{
		"newlines": func(text string) string { return text },
		"escapes":  func(text string) string { return "job 7: " + strings.Trim(strconv.Quote(text), `"`) },
		"rsyslog": func(text string) string {
			return "Jan  2 15:04:05 host app: " + strings.NewReplacer("\n", "#012", "\t", "#011").Replace(text)
		},
		"json":   func(text string) string { return `{"at":"15:04:05","output":` + quote(text) + `}` },
		"logfmt": func(text string) string { return `at=15:04:05 output=` + strconv.Quote(text) },
		"nested": func(text string) string {
			return `{"log":` + quote(`{"output":`+quote(text)+"}\n") + `,"stream":"stderr"}`
		},
	}
	names, logs := plainFixtures(t)
	for i, log := range logs {
		if len(log) < 4 {
			continue // with no stack, escapes are as likely a quotation
		}
		want := answers(run(t, log))
		for packing, pack := range packings {
			record := pack(strings.Join(log, "\n") + "\n")
			o := run(t, []string{"before", record, "after"})
			require.Equal(t, want, answers(o), "%s as %s", names[i], packing)
			if len(want) == 1 {
				require.Equal(t, record, o.dumps[0].text())
				require.Equal(t, []int{0, 2}, o.released)
			}
		}
	}
}

func TestADumpCutAnywhereIsAtMostOneDump(t *testing.T) {
	names, logs := plainFixtures(t)
	g := newGenerator(1)
	for i, log := range logs {
		whole := run(t, log)
		if len(whole.dumps) != 1 {
			continue
		}
		text := strings.Join(log, "\n")
		for range 8 {
			at := g.IntN(len(text))
			head := run(t, lines(text[:at]))
			require.LessOrEqual(t, len(head.dumps), 1, "%s cut after %q", names[i], text[max(0, at-80):at])
			if stack := strings.Index(text, " +0x"); stack >= 0 && at > stack+4 {
				require.Len(t, head.dumps, 1, "%s cut after %q", names[i], text[max(0, at-80):at])
			}
			tail := run(t, lines(text[at:]))
			require.LessOrEqual(t, len(tail.dumps), 1, "%s cut before %q", names[i], text[at:min(len(text), at+80)])
		}
	}
}

func TestHardWrappedLinesCostOnlyTheirFrames(t *testing.T) {
	names, logs := plainFixtures(t)
	for i, log := range logs {
		for _, width := range []int{80, 100} {
			var wrapped []string
			for _, line := range log {
				for chunk := range slices.Chunk([]byte(line), width) {
					wrapped = append(wrapped, string(chunk))
				}
			}
			want, got := run(t, log), run(t, wrapped)
			require.Len(t, got.dumps, len(want.dumps), "%s at %d", names[i], width)
			for j, d := range want.dumps {
				require.Equal(t, d.summary.Dump.Kind, got.dumps[j].summary.Dump.Kind, "%s at %d", names[i], width)
				require.Equal(t, d.summary.Dump.Count, got.dumps[j].summary.Dump.Count, "%s at %d", names[i], width)
			}
		}
	}
}
