package crashlog

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
)

type entry struct {
	Labels  map[string]string `json:"labels"`
	Message string            `json:"message"`
	Time    string            `json:"timestamp"`
}

func entries(lines []string) (all []entry) {
	for _, line := range lines {
		all = append(all, entry{map[string]string{"pod": "shop-1"}, line, "2026-03-14T09:00:00Z"})
	}
	return all
}

func marshal[T any](t *testing.T, value T, indented bool) string {
	t.Helper()
	text, err := json.Marshal(value)
	if indented {
		text, err = json.MarshalIndent(value, "", "  ")
	}
	require.NoError(t, err)
	return string(text) + "\n"
}

func TestAnExportGivesWhatItsLogGives(t *testing.T) {
	log := "starting\n" + fixture(t, "nil-deref") + "starting\n" + fixture(t, "crowd")
	want, lines := mustScan(t, log), collectortest.Lines(log)
	require.Len(t, want, 2)
	var pairs [][2]string
	for _, line := range lines {
		pairs = append(pairs, [2]string{"1773478800000000000", line})
	}
	for _, indented := range []bool{false, true} {
		var objects strings.Builder
		for _, e := range entries(lines) {
			objects.WriteString(marshal(t, e, indented))
		}
		for name, export := range map[string]string{
			"objects":           marshal(t, entries(lines), indented),
			"strings":           marshal(t, lines, indented),
			"pairs":             marshal(t, pairs, indented),
			"two pages":         marshal(t, entries(lines[:4]), indented) + marshal(t, entries(lines[4:]), indented),
			"a byte-order mark": "\ufeff" + strings.ReplaceAll(marshal(t, entries(lines), indented), "\n", "\r\n"),
			"no array":          objects.String(),
			"an envelope":       marshal(t, map[string][]entry{"events": entries(lines)}, indented),
			"nested envelopes":  marshal(t, map[string]map[string][]map[string][][2]string{"data": {"result": {{"values": pairs}}}}, indented),
		} {
			got := mustScan(t, export)
			require.Equal(t, dumpsOf(want), dumpsOf(got), "%s, indented: %t", name, indented)
			assert.Equal(t, want[1].Line, got[1].Line, name)
		}
	}
}

func TestAnExportMayHaveATitle(t *testing.T) {
	log := fixture(t, "nil-deref")
	export := marshal(t, entries(collectortest.Lines(log)), true)
	for _, pasted := range []string{"// exported today\n" + export, "$ logs read\n```json\n" + export + "```\n"} {
		assert.Equal(t, dumpsOf(mustScan(t, log)), dumpsOf(mustScan(t, pasted)))
	}
}

func TestAnExportThatIsNewestFirstIsNamed(t *testing.T) {
	lines := collectortest.Lines(fixture(t, "nil-deref"))
	slices.Reverse(lines)
	reports, err := scanAll(strings.NewReader(marshal(t, entries(lines), true)))
	require.EqualError(t, err, "the log is newest first: export it oldest first, or turn its array round with jq reverse")
	assert.Empty(t, reports)
}

func TestADamagedExportIsNamed(t *testing.T) {
	export := marshal(t, entries(collectortest.Lines(fixture(t, "string")+ordinary)), false)
	for damaged, want := range map[string]string{
		export[:len(export)-10]:                         "it is cut off",
		strings.Replace(export, `"level=`, `level=`, 1): "invalid character",
	} {
		reports, err := scanAll(strings.NewReader(damaged))
		require.ErrorContains(t, err, "the JSON cannot be read after entry")
		require.ErrorContains(t, err, want)
		assert.Len(t, reports, 1)
	}
}

func TestALogMayStartLikeAnExport(t *testing.T) {
	for _, start := range []string{
		"[{shop 8080}]\n", "[[main]] up\n", "[\"a\", \"b\"] are the flags\n", "[]\n", "# example.com/shop\n", "[1] up\n", "[{\"a\":1}]\n",
		strings.Repeat(`[0] {"level":"info","msg":"up"}`+"\n", 10),
		"{\n  \"port\": 8080\n}\n", "{\n  \"port\": 8080,\n", "{\"events\":[1,2],\"msg\":\"up\"}\n",
	} {
		got := mustScan(t, start+fixture(t, "string"))
		require.Len(t, got, 1, start)
		assert.Equal(t, "the ledger is closed", got[0].Dump.Message, start)
		assert.Equal(t, strings.Count(start, "\n")+1, got[0].Line, start)
	}
}
