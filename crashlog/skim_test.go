package crashlog

import (
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/testing/crashtest"
)

// unevenReader gives a few lines at a time, so that the scanner's buffer is overwritten amid every stack.
type unevenReader struct {
	io.Reader
	random *rand.Rand
}

func (r unevenReader) Read(p []byte) (int, error) {
	return r.Reader.Read(p[:min(len(p), 1+r.random.IntN(900))])
}

func TestSkimmingGivesWhatReadingEveryLineGives(t *testing.T) {
	wrappers := map[string]func(number int, line string) string{
		"clean":   func(_ int, line string) string { return line },
		"CRLF":    func(_ int, line string) string { return line + "\r" },
		"compose": func(_ int, line string) string { return "web-1  | " + line },
		"suffix":  func(_ int, line string) string { return line + " app=shop" },
		"journald": func(number int, line string) string {
			return fmt.Sprintf("Jan  2 15:04:%02d.%06d node shop[7]: %s", number/500%60, number, strings.ReplaceAll(line, "\t", "        "))
		},
		"two sources": func(number int, line string) string {
			return "web-1  | " + line + strings.Repeat("\nweb-2  | main.other(0x1)", number%97/96)
		},
	}
	for _, f := range crashtest.Fixtures(t) {
		if strings.Count(f.Text, "\ngoroutine ") < 4 {
			continue
		}
		for name, wrap := range wrappers {
			var log strings.Builder
			for number, line := range strings.Split(f.Text+f.Text, "\n") {
				log.WriteString(wrap(number, line) + "\n")
			}
			var want []*Report
			everyLine := NewScanner(strings.NewReader(log.String()))
			everyLine.OnLine = func(int, string) {}
			for everyLine.Scan() {
				want = append(want, everyLine.Report())
			}
			got, err := scanAll(unevenReader{strings.NewReader(log.String()), rand.New(rand.NewPCG(1, uint64(log.Len())))})
			require.Equal(t, everyLine.Err(), err)
			require.Equal(t, want, got, "%s, %s", f, name)
		}
	}
}
