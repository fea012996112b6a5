package driver

import (
	"fmt"
	"strings"
	"testing"

	"github.com/otel-gocrash/gocrash/internal/crash"
)

func readAll(records ...string) {
	s, _ := newStream(testOptions())
	feed(s, epoch, 0, records...)
	s.Flush(epoch, crash.Idle)
}

// BenchmarkAwkwardShapes shows that time is linear in the input: each shape should have about the
// same speed at both sizes.
func BenchmarkAwkwardShapes(b *testing.B) {
	const stack = `goroutine 1 [running]:\nmain.main()\n\t/m.go:1 +0x1\n`
	// Each @ stands for as many repeats of the next filling as make up the size.
	for name, shape := range map[string][]string{
		"anchors":     {"panic @", "SIG"},
		"spaces":      {"@@", "runtime stack: a ", " "},
		"long prefix": {`@ {"stack":"` + stack + `@"}`, "x", `a msg=panic\n`},
		"long field":  {`{"error":"@","stack":"` + stack + `@"}`, `x\t`, `msg=panic\n`},
		"headers":     {"@", `goroutine 1 [{"`},
		"quotes":      {`a panic {@`, `"`},
		"braces":      {`a panic @`, `{"a":`},
		"backslashes": {`{"msg":"panic: @`, `\`},
		"mentions":    {"@", "a panic here\n"},
		"parentheses": {"goroutine 1 [running]:\nmain.f@@", "(", ")"},
	} {
		for _, size := range []int{40 << 10, 400 << 10} {
			record := shape[0]
			for _, filling := range shape[1:] {
				record = strings.Replace(record, "@", strings.Repeat(filling, size/len(filling)), 1)
			}
			b.Run(fmt.Sprintf("%s/%dKiB", name, size>>10), func(b *testing.B) {
				b.SetBytes(int64(len(record)))
				for b.Loop() {
					readAll(record)
				}
			})
		}
	}
}

// BenchmarkSources shows that a line's cost does not grow with the number of sources that are in a dump.
func BenchmarkSources(b *testing.B) {
	for _, pods := range []int{500, 5000} {
		falseStarts := podsCrash(pods)[:pods]
		for name, records := range map[string][]string{"crashes": podsCrash(pods), "false starts": falseStarts} {
			b.Run(fmt.Sprintf("%s/%d", name, pods), func(b *testing.B) {
				for b.Loop() {
					readAll(records...)
				}
			})
		}
	}
}
