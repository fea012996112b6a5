package crashlog

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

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

// inJournal prints a message of a program as each of journalctl's rarer forms does.
var inJournal = map[string]func(program, message string) string{
	"export": func(program, message string) string {
		field := "MESSAGE=" + message
		if strings.Contains(message, "\n") {
			field = string(binary.LittleEndian.AppendUint64([]byte("MESSAGE\n"), uint64(len(message)))) + message
		}
		return fmt.Sprintf("__CURSOR=%s\n%s\n%sSYSLOG_IDENTIFIER=%s \n\n", cursor, field, strings.Repeat("_UID=0\n", 30), program)
	},
	"verbose": func(program, message string) string {
		message = strings.ReplaceAll(message, "\n", "\n            ")
		return fmt.Sprintf("Sat 2026-03-14 09:00:02.000001 UTC [%s]\n    SYSLOG_IDENTIFIER=%s\n    \x1b[1mMESSAGE=%s\x1b[0m\n", cursor, program, message)
	},
	"json-seq": func(program, message string) string { return "\x1e" + inJSON(program, message) },
	"json-sse": func(program, message string) string { return "data: " + inJSON(program, message) + "\n" },
}

const cursor = "s=23;i=1;b=cd;m=18;t=64cf836028881;x=c9"

func inJSON(program, message string) string {
	return fmt.Sprintf(`{"__CURSOR":"s","__REALTIME_TIMESTAMP":"1773478802000001","SYSLOG_IDENTIFIER":%q,"MESSAGE":%q}`+"\n", program, message)
}

func TestEachOfJournalctlsFormsGivesTheSameDeaths(t *testing.T) {
	dump := fixture(t, "nil-deref")
	want := mustScan(t, dump)[0]
	for form, entry := range inJournal {
		log := []string{"-- Journal begins at Sat 2026-03-14 09:00:00 UTC. --\n", entry("till", dump), "-- Boot cd57 --\n"}
		for _, line := range collectortest.Lines(dump) {
			log = append(log, entry("shop", line))
		}
		log = append(log, entry("cart", `no "config"`), entry("systemd", "cart.service: Main process exited, code=exited, status=1/FAILURE"))

		s := NewScanner(iotest.OneByteReader(strings.NewReader(strings.Join(log, ""))))
		s.Exits = true
		deaths := map[string]string{}
		for s.Scan() {
			r := s.Report()
			deaths[r.Service] = r.Dump.Message
			assert.Equal(t, "2026-03-14T09:00:02Z", r.Time.Format(time.RFC3339), form)
			assert.Equal(t, r.Service != "cart.service", r.BugID == want.BugID, form)
		}
		require.NoError(t, s.Err(), form)
		assert.Equal(t, map[string]string{"till": want.Dump.Message, "shop": want.Dump.Message, "cart.service": `no "config"`}, deaths, form)
	}
}

func TestAJournalsExportThatIsCutOffInAValueIsNamed(t *testing.T) {
	log := inJournal["export"]("shop", fixture(t, "nil-deref"))
	_, err := scanAll(strings.NewReader(log[:100]))
	require.EqualError(t, err, "the journal's export is cut off or damaged")
}

func TestALineThatJournalctlHidAboveAStackIsNamedOnce(t *testing.T) {
	const hidden = "[22B blob data]"
	stack := []string{hidden, "goroutine 1 [running]:", "main.main()", "\t/app/main.go:9 +0x1d"}
	_, err := scanAll(strings.NewReader(strings.Join(collectortest.Journald(append(stack, stack...)), "\n")))
	require.EqualError(t, err, "line 1: journalctl has left out the line above a stack (export it with --all), so a crash may pass for a stack dump")
	assert.Len(t, mustScan(t, hidden+"\n"+fixture(t, "nil-deref")), 1, "the panic's own line is there")
}

func TestWhatAPlatformSaysOfTheWriterIsNoPartOfADump(t *testing.T) {
	dump := fixture(t, "nil-deref")
	want := mustScan(t, dump)[0]
	for _, envelope := range []string{
		`{"__CURSOR":"s","_CMDLINE":"/bin/shop panic","MESSAGE":%q}`,
		`{"__CURSOR":"s","MESSAGE":%q,"_CMDLINE":"/bin/shop --log-level panic --listen :80"}`,
		`{"kubernetes":{"annotations":{"runbook":"on panic: call the owner"}},"stream":"stderr","log":%q}`,
		`{"line":12,"data":%q}`,
	} {
		var log strings.Builder
		for _, line := range collectortest.Lines("listening\n" + dump + "listening\n" + dump) {
			fmt.Fprintf(&log, envelope+"\n", line)
		}
		reports := mustScan(t, log.String())
		require.Len(t, reports, 2, envelope)
		for _, r := range reports {
			assert.Equal(t, want.Dump.Kind, r.Dump.Kind, envelope)
			assert.Equal(t, want.BugID, r.BugID, envelope)
		}
	}
}

func TestAUnitsExitHasItsLastWordsUnderAnyName(t *testing.T) {
	const notice = "db.service: Main process exited, code=exited, status=1/FAILURE"
	for _, log := range []string{
		`{"__CURSOR":"s","_SYSTEMD_UNIT":"db.service","CONTAINER_NAME":"systemd-db","_PID":"7","MESSAGE":"no disk"}` + "\n" + inJSON("systemd", notice),
		"Sat 2026-03-14 09:00:02 UTC a db.service[7]: no disk\nSat 2026-03-14 09:00:02 UTC a init.scope[1]: " + notice,
		"Sat 2026-03-14 09:00:02 UTC a user@1000.service/db.service[7]: no disk\nSat 2026-03-14 09:00:02 UTC a user@1000.service/init.scope[5]: " + notice,
	} {
		s := NewScanner(strings.NewReader(log))
		s.Exits = true
		require.True(t, s.Scan(), log)
		assert.Equal(t, "no disk", s.Report().Dump.Message, log)
		assert.Equal(t, "db.service", s.Report().Service, log)
		assert.False(t, s.Scan(), log)
	}
}

func TestANoticeAmongOtherUnitsLinesCountsItsDeathOnce(t *testing.T) {
	const died = "systemd[1]: shop.service: Main process exited, code=exited, status=2/INVALIDARGUMENT"
	panics := func(tag string) []string {
		return []string{tag + "panic: no stock", tag + "goroutine 1 [running]:", tag + "main.main()", tag + "\t/app/main.go:9 +0x1d"}
	}
	for name, test := range map[string]struct {
		lines []string
		want  []string
	}{
		"it overtakes a dump with no pid":           {slices.Concat([]string{"shop: starting", died}, panics("shop: ")), []string{"panic no stock"}},
		"it overtakes a dump that has another name": {slices.Concat([]string{"app[7]: starting", died}, panics("app[7]: ")), []string{"panic no stock"}},
		"two units start at once": {slices.Concat(
			[]string{"systemd[1]: Started shop.service.", "systemd[1]: Started till.service.", "app[7]: starting", "cash[8]: no port"},
			panics("app[7]: "),
			[]string{"systemd[1]: till.service: Main process exited, code=exited, status=1/FAILURE", died},
		), []string{"panic no stock", "exit till.service"}},
	} {
		var log strings.Builder
		for i, line := range test.lines {
			fmt.Fprintf(&log, "Mar 14 09:00:02.%06d host %s\n", 1000+i, line)
		}
		s := NewScanner(strings.NewReader(log.String()))
		s.Exits = true
		var got []string
		for s.Scan() {
			r := s.Report()
			got = append(got, fmt.Sprint(r.Dump.Kind, " ", cmp.Or(r.Dump.Message, r.Service)))
		}
		assert.ElementsMatch(t, test.want, got, name)
	}
}
