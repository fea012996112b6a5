package parser_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/otel-gocrash/gocrash/parser"
)

const crash = `listening on :8080
panic: runtime error: index out of range [3] with length 3

goroutine 1 [running]:
main.pick(...)
	/src/main.go:14
main.main()
	/src/main.go:9 +0x1d

goroutine 6 [chan receive, 5 minutes]:
main.work(0xc000020060)
	/src/work.go:21 +0x25
created by main.main in goroutine 1
	/src/main.go:7 +0x4f

goroutine 7 [chan receive]:
main.work(0xc0000200c0)
	/src/work.go:21 +0x25
created by main.main in goroutine 1
	/src/main.go:7 +0x4f
exit status 2
`

func ExampleParse() {
	dumps, err := parser.Parse(strings.NewReader(crash))
	if err != nil {
		log.Fatal(err)
	}
	for _, dump := range dumps {
		fmt.Printf("%s: %s\n", dump.Kind, dump.Message)
		for _, group := range dump.Groups {
			fmt.Printf("%d %s in %s, for up to %s\n", group.Count, group.State, group.Frames[0].Function, group.MaxWait)
		}
	}
	// Output:
	// panic: runtime error: index out of range [3] with length 3
	// 2 chan receive in main.work, for up to 5m0s
	// 1 running in main.pick, for up to 0s
}

func ExampleParser() {
	var p parser.Parser
	for line := range strings.Lines(crash) {
		verdict := p.Feed(line)
		if verdict == parser.End || verdict == parser.Next {
			if dump := p.Finish(); dump != nil {
				fmt.Println("a dump of", dump.Count, "goroutines")
			}
			verdict = p.Feed(line)
		}
		if verdict == parser.Foreign {
			fmt.Print("ordinary: ", line)
		}
	}
	// Output:
	// ordinary: listening on :8080
	// a dump of 3 goroutines
	// ordinary: exit status 2
}

func ExampleParser_Begin() {
	// The fields of one of zap's records.
	message, stack := "cannot open the archive", "main.open\n\t/src/main.go:40\nmain.main\n\t/src/main.go:12"

	var p parser.Parser
	p.Begin(parser.LogFatal, message)
	for line := range strings.Lines(stack) {
		p.Feed(line)
	}
	dump := p.Finish()
	fmt.Println(dump.Kind, dump.Message, dump.First.Frames[0].Function)
	// Output: log_fatal cannot open the archive main.open
}
