package unwrap

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/logline"
)

const header = "goroutine 1 [running]:"

func learned(sample string) Wrapper {
	at := strings.Index(sample, header)
	return Learn(&Line{Text: sample}, at, at+len(header))
}

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		sample, line string
		want         Fit
	}{
		{"Dec 31 23:59:59 a app[7]: %", "Jan 31 00:00:01 a app[7]: %", Same},
		{"[  999.5] %", "[ 1000.25] %", Same},
		{"2025-01-02T15:04:05.1Z [DEBUG] p: %", "2025-01-02T15:04:06Z [ERROR] p: %", Same},
		{"31.12.2025 % | 9 |", "01.01.2026 % | 10 |", Same},
		{"9 %", "10 %", Counted},
		{"0x9f|%", "0xa0|%", Counted},
		{"web-1 | %", "web-2 | %", Renamed},
		{"a app[7]: %", "a app[8]: %", Renamed},
		{"10.0.0.1 pid=4 %", "10.0.0.2 pid=5 %", Renamed},
	} {
		w := learned(strings.ReplaceAll(c.sample, "%", header))
		line := Line{Text: strings.ReplaceAll(c.line, "%", "\tmain.go:1")}
		m := w.Match(&line)
		assert.Equal(t, "\tmain.go:1", m.Text, c.line)
		assert.Equal(t, c.want, m.Fit, c.line)
		w.Adopt(&m)
		assert.Equal(t, Same, w.Match(&line).Fit, "what has changed once may change: %s", c.line)
	}
}

func TestOtherFits(t *testing.T) {
	for _, c := range []struct {
		sample, line string
		want         Fit
	}{
		{"15:04:05 app[7]:   | ", "15:04:06 app[7]: job failed", Partial},
		{"15:04:05 stderr F ", "15:04:06 stdout F hello", Across},
		{"15:04:05 app[7]:   | ", "15:04:06 app[8]: job failed", Elsewhere},
		{"15:04:05 app[7]: ", "15:04:06 kernel: hello", Elsewhere},
		{"api | ", "web-1 | hello", Elsewhere},
		{"12 api 34 > ", "13 worker 35 > hello", Elsewhere},
	} {
		w := learned(c.sample + header)
		assert.Equal(t, c.want, w.Match(&Line{Text: c.line}).Fit, c.line)
	}
}

func decode(d *Decoder, record string, context ...logline.Field) (lines []Line) {
	d.Decode(record, context, func(line *Line) {
		if line.Lead == nil || line.Lead.Text == "" {
			lines = append(lines, *line)
		}
	})
	return lines
}

func texts(lines []Line) []string {
	var all []string
	for _, line := range lines {
		all = append(all, line.Text)
	}
	return all
}

func TestDecode(t *testing.T) {
	for record, want := range map[string][]string{
		"\ufeff\x1b[1;31mpanic:\u00a0x\x1b[0m":                        {"panic: x"},
		`{"a":{"b":"panic: \u00e9\ud83d\ude00\/ C:\x"}}`:              {`panic: é😀/ C:\x`},
		`{"known":"\tmain.f()\n"}`:                                    {"\tmain.f()"},
		`at=1 known=main.f()`:                                         {"main.f()"},
		`{"other":"main.f()"}`:                                        {`{"other":"main.f()"}`},
		`panic: {"known":"a value, not a record"}`:                    {`panic: {"known":"a value, not a record"}`},
		`{"s":["goroutine 1 [running]:", "main.f()"]}`:                {header, "main.f()"},
		`s="goroutine 1 [running]:\nmain.f(`:                          {header, "main.f("},
		`panic: invoice #0123: a.go:12: #0112 is due`:                 {`panic: invoice #0123: a.go:12: #0112 is due`},
		`panic: C:\new\a.go:12: no such file`:                         {`panic: C:\new\a.go:12: no such file`},
		`panic: child: "goroutine 1 [running]:\nmain.f()\n\t/a.go:1"`: {`panic: child: "goroutine 1 [running]:\nmain.f()\n\t/a.go:1"`},
		`goroutine 1 [running]:#012#011a.go:1`:                        {header, "\ta.go:1"},
		`goroutine 1 [select labels:{"known": "a\nb.go:1"}]:`:         {`goroutine 1 [select labels:{"known": "a\nb.go:1"}]:`},
	} {
		d := Decoder{Known: []*Wrapper{{envelope: envelope{{key: "known"}}}}}
		assert.Equal(t, want, texts(decode(&d, record)), record)
	}
}

func TestNestingIsBounded(t *testing.T) {
	record := "panic: x"
	for depth := range MaxDepth + 2 {
		record = `{"k":` + strconv.Quote(record) + `}`
		var d Decoder
		lines := decode(&d, record)
		assert.Equal(t, depth >= MaxDepth, d.Limited, depth)
		assert.Equal(t, depth <= MaxDepth, lines[0].Text == "panic: x", depth)
	}
}

func FuzzUnwrap(f *testing.F) {
	f.Add(`{"log":"panic: x\n","stream":"stderr"}`, `{"log":"\tmain.go:1","stream":"stderr"}`, 3, 5)
	f.Add("15:04:05 stderr P "+header+" | 1", "15:04:06 stderr F main.f() | 22", 18, 40)
	f.Add(`level=fatal msg=x stack="main.f\n\tf.go:1`, "\x1b[31m#012"+header, 0, 0)
	f.Fuzz(func(t *testing.T, first, second string, start, end int) {
		var d Decoder
		sample := decode(&d, first)[0]
		if start < 0 || start > end || end > len(sample.Text) {
			start, end = len(sample.Text)/2, 0
		}
		w := Learn(&sample, start, end)
		own := w.Match(&sample)
		require.Equal(t, Same, own.Fit, "a wrapper fits the line that it was learned from")

		d.Known = []*Wrapper{&w}
		for _, line := range decode(&d, second, logline.Field{Key: "level", Value: first}) {
			m := w.Match(&line)
			require.True(t, strings.HasPrefix(line.Text[m.Start:], m.Text), "a match is a piece of its line")
			line.Said(m.Text, logline.Wording{Omits: HoldsStack, Tells: HoldsStack})
		}
		if a, ok := FindPiece(first); ok {
			if b, ok := FindPiece(second); ok {
				require.Contains(t, JoinPieces([]Piece{a, b}), first[a.start:a.end]+second[b.start:b.end])
			}
		}
	})
}
