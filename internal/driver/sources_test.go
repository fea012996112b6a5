package driver

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/runs"
	"github.com/otel-gocrash/gocrash/parser"
)

func TestADeathPrintedTwiceBeforeASuffixIsOne(t *testing.T) {
	records := append([]string{`{"level":"panic","msg":"boom","stacktrace":"main.f\n\t/f.go:3"}`}, boom...)
	for i := range records {
		records[i] += fmt.Sprintf(" [seq=%d]", i)
	}
	assert.Len(t, run(t, records).dumps, 1)
}

func TestSourcesNamedByABareNumberStayApart(t *testing.T) {
	var records []string
	for _, line := range slices.Concat(boom, waiters(2)) {
		records = append(records, "<14>1 15:04:05 host app 812 - - "+line, "<14>1 15:04:05 host app 977 - - "+line)
	}
	o := run(t, records)
	require.Len(t, o.dumps, 2)
	for _, d := range o.dumps {
		assert.Equal(t, 3, d.summary.Dump.Count)
		assert.NotEqual(t, strings.Contains(d.text(), " 812 "), strings.Contains(d.text(), " 977 "))
	}
}

func TestAnotherSourcesLongValueCostsNoFirstLine(t *testing.T) {
	value := slices.Concat([]string{"panic: no price"}, slices.Repeat([]string{"\tnor in this row"}, 2*maxBystanders))
	abort, stack := []string{"SIGABRT: abort", "PC=0x7f6e2e286eec m=0 sigcode=0"}, boom[1:]
	var records []string
	for i, lines := range [][]string{abort, value, stack, stack} {
		for _, line := range lines {
			// Until a stack comes, the id that changes looks as much like the source's name as the name does.
			records = append(records, fmt.Sprintf("web-%d <evt-%d> %s", i%2, len(records), line))
		}
	}
	want := slices.Concat(answers(run(t, slices.Concat(abort, stack))), answers(run(t, slices.Concat(value, stack))))
	assert.ElementsMatch(t, want, answers(run(t, records)))
}

// podsCrash returns the crashes of many pods, with each line of all of them before the next.
func podsCrash(pods int) (records []string) {
	for _, line := range slices.Concat(boom, waiters(1)) {
		for pod := range pods {
			records = append(records, fmt.Sprintf("[pod/shop-%x/app] %s", pod, line))
		}
	}
	return records
}

func TestEveryOneOfManySourcesHasItsDump(t *testing.T) {
	const pods = 5000
	o := run(t, podsCrash(pods))
	require.Len(t, o.dumps, pods)
	assert.Empty(t, o.released)
	assert.Empty(t, o.limits)
	for _, d := range o.dumps {
		require.Equal(t, "boom", d.summary.Dump.Message)
		require.Equal(t, 2, d.summary.Dump.Count)
	}
}

func TestSourcesThatAFieldNamesStayApartBeyondTheRecentOnes(t *testing.T) {
	const pods = 3 * maxRecent
	var records []string
	for _, line := range boom {
		for pod := range pods {
			records = append(records, fmt.Sprintf(`{"pod":"shop-%x","log":%q}`, pod, line))
		}
	}
	o := run(t, records)
	require.Len(t, o.dumps, pods)
	assert.Empty(t, o.released)
	for _, d := range o.dumps {
		require.Equal(t, 1, d.summary.Dump.Count)
	}
}

func TestOneDeathOnTwoChannelsIsOneDump(t *testing.T) {
	logged := on(logline.Stdout, []string{`{"level":"panic","msg":"boom","stacktrace":"main.f\n\t/f.go:3"}`})
	raised := on(logline.Stderr, boom)
	for _, records := range [][]runs.Line{slices.Concat(logged, raised), slices.Concat(raised, logged)} {
		o := runChannels(t, records)
		require.Len(t, o.dumps, 1)
		assert.Equal(t, parser.Panic, o.dumps[0].summary.Dump.Kind)
	}
}

func TestBlankLinesInARecordCostNoMemory(t *testing.T) {
	record := "panic: assignment to entry in nil map" + strings.Repeat("\n", 4<<20)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	require.Len(t, run(t, []string{record}).dumps, 1)
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(32<<20))
}
