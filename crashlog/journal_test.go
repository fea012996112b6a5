package crashlog

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
)

type journalEntry[M string | []int] struct {
	Message M      `json:"MESSAGE"`
	Cursor  string `json:"__CURSOR"`
}

func inNumbers(text string) (numbers []int) {
	for _, b := range []byte(text) {
		numbers = append(numbers, int(b))
	}
	return numbers
}

func TestAJournalsMessagesMayBeListsOfNumbers(t *testing.T) {
	log := strings.Repeat("long ", 2000) + "\n" + fixture(t, "nil-deref") + "starting\n" + fixture(t, "crowd")
	want := mustScan(t, log)
	require.Len(t, want, 2)
	for _, indented := range []bool{false, true} {
		var export strings.Builder
		for i, line := range collectortest.Lines(log) {
			if i%3 == 2 {
				export.WriteString(marshal(t, journalEntry[string]{Message: line}, indented))
			} else {
				export.WriteString(marshal(t, journalEntry[[]int]{Message: inNumbers("\x1b[31m" + line + "\x1b[0m")}, indented))
			}
		}
		got := mustScan(t, export.String())
		require.Equal(t, dumpsOf(want), dumpsOf(got), "indented: %t", indented)
		assert.Equal(t, want[1].Line, got[1].Line)
	}
}

func TestAMessageThatJournalctlLeftOutIsNamedOnce(t *testing.T) {
	const (
		others  = `{"__CURSOR":"s","MESSAGE":["two","values"],"OLD_MESSAGE":null}` + "\n" + `{"__CURSOR":"s","MESSAGE":[27,91` + "\n"
		omitted = `{ "__CURSOR" : "s", "MESSAGE" : null }` + "\n"
	)
	_, err := scanAll(strings.NewReader(others + omitted + omitted))
	require.EqualError(t, err, "line 3: journalctl has left out a long message (export it with --all), so a dump may be missed")
	assert.Empty(t, mustScan(t, `{"MESSAGE":null}`), "it is no journal")
}
