package unwrap

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/parser"
)

const header = "goroutine 1 [running]:"

func learned(sample string) Wrapper {
	at := strings.Index(sample, header)
	return Learn(&Line{Text: sample}, at, at+len(header))
}

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		sample, line string
		want         Distance
	}{
		{"Dec 31 23:59:59 a app[7]: %", "Jan 31 00:00:01 a app[7]: %", 0},
		{"[  999.5] %", "[ 1000.25] %", 0},
		{"2025-01-02T15:04:05.1Z [DEBUG] p: %", "2025-01-02T15:04:06Z [ERROR] p: %", 0},
		{"31.12.2025 % | 9 |", "01.01.2026 % | 10 |", 0},
		{"9 %", "10 %", Counted},
		{"0x9f|%", "0xa0|%", Counted},
		{"web-1 | %", "web-2 | %", Renumbered},
		{"a app[7]: %", "a app[8]: %", Renumbered},
		{"10.0.0.1 pid=4 %", "10.0.0.2 pid=5 %", 2 * Renumbered},
	} {
		w := learned(strings.ReplaceAll(c.sample, "%", header))
		line := Line{Text: strings.ReplaceAll(c.line, "%", "\tmain.go:1")}
		m := w.Match(&line)
		assert.Equal(t, "\tmain.go:1", m.Text, c.line)
		assert.Equal(t, c.want, m.Distance, c.line)
		w.Adopt(&m)
		assert.Zero(t, w.Match(&line).Distance, "what has changed once may change: %s", c.line)
	}
}

func TestAnotherSourceMatchesOnlyInPart(t *testing.T) {
	w := learned("15:04:05 stderr F " + header)
	m := w.Match(&Line{Text: "15:04:06 stdout F hello"})
	assert.False(t, m.Whole)
	assert.Equal(t, "stdout F hello", m.Text)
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
		"\ufeff\x1b[1;31mpanic:\u00a0x\x1b[0m":                {"panic: x"},
		`{"a":{"b":"panic: \u00e9\ud83d\ude00\/ C:\x"}}`:      {`panic: é😀/ C:\x`},
		`{"known":"\tmain.f()\n"}`:                            {"\tmain.f()"},
		`at=1 known=main.f()`:                                 {"main.f()"},
		`{"other":"main.f()"}`:                                {`{"other":"main.f()"}`},
		`panic: {"known":"a value, not a record"}`:            {`panic: {"known":"a value, not a record"}`},
		`{"s":["goroutine 1 [running]:", "main.f()"]}`:        {header, "main.f()"},
		`s="goroutine 1 [running]:\nmain.f(`:                  {header, "main.f("},
		`goroutine 1 [running]:#012#011a.go:1`:                {header, "\ta.go:1"},
		`goroutine 1 [select labels:{"known": "a\nb.go:1"}]:`: {`goroutine 1 [select labels:{"known": "a\nb.go:1"}]:`},
	} {
		d := Decoder{Keys: []string{"known" + keyEnd}}
		assert.Equal(t, want, texts(d.Decode(nil, record, nil)), record)
	}
}

func TestLeads(t *testing.T) {
	const frames = `main.f\n\t/f.go:1`
	for record, want := range map[string]Lead{
		`{"level":"fatal","msg":"no archive","error":"denied","stacktrace":"` + frames + `"}`: {parser.LogFatal, "no archive: denied", true},
		`{"L":"PANIC","M":"ahead","S":"` + frames + `"}`:                                      {parser.RecoveredPanic, "ahead", true},
		`{"msg":"caught","panic":"x","stack":"` + header + `\nmain.f()"}`:                     {parser.StackDump, "caught: x", true},
		`level=error msg="job panicked" err=EOF`:                                              {parser.StackDump, "job panicked: EOF", false},
	} {
		lines := new(Decoder).Decode(nil, record, nil)
		assert.Equal(t, &want, lines[0].Lead, record)
	}
}

func TestNestingIsBounded(t *testing.T) {
	record := "panic: x"
	for depth := range MaxDepth + 2 {
		record = `{"k":` + strconv.Quote(record) + `}`
		var d Decoder
		lines := d.Decode(nil, record, nil)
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
		sample := d.Decode(nil, first, nil)[0]
		if start < 0 || start > end || end > len(sample.Text) {
			start, end = len(sample.Text)/2, 0
		}
		w := Learn(&sample, start, end)
		own := w.Match(&sample)
		require.True(t, own.Whole, "a wrapper fits the line that it was learned from")
		require.Zero(t, own.Distance)

		d.Keys = []string{w.Key()}
		for _, line := range d.Decode(nil, second, []Field{{Key: "level", Value: first}}) {
			m := w.Match(&line)
			require.True(t, strings.HasPrefix(line.Text[m.Start:], m.Text), "a match is a piece of its line")
			w.Wraps(&line, len(line.Text)/2)
		}
		if a, ok := FindPiece(first); ok {
			if b, ok := FindPiece(second); ok {
				require.Contains(t, JoinPieces([]Piece{a, b}), first[a.start:a.end]+second[b.start:b.end])
			}
		}
	})
}
