package crashlog_test

import (
	"fmt"
	"io"
	"log"
	"strings"
	"time"

	"github.com/otel-gocrash/gocrash/crashlog"
)

const podLog = `2026-03-14T09:00:01.100Z stdout F listening on :8080
2026-03-14T09:00:02.200Z stderr F panic: runtime error: index out of range [3] with length 3
2026-03-14T09:00:02.201Z stderr F
2026-03-14T09:00:02.202Z stderr F goroutine 1 [running]:
2026-03-14T09:00:02.203Z stderr F example.com/shop/cart.(*Cart).Item(0xc000010030, 0x3)
2026-03-14T09:00:02.204Z stderr F 	/src/shop/cart/cart.go:41 +0x1d
2026-03-14T09:00:02.205Z stderr F main.main()
2026-03-14T09:00:02.206Z stderr F 	/src/shop/main.go:12 +0x25
`

func Example() {
	scanner := crashlog.NewScanner(strings.NewReader(podLog))
	for scanner.Scan() {
		report := scanner.Report()
		fmt.Printf("line %d: %s: %s\n", report.Line, report.Dump.Kind, report.BugTitle)
		fmt.Printf("%s:%d\n", report.Culprit.File, report.Culprit.Line)
	}
	if err := scanner.Err(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// line 2: panic: index out of range in cart.(*Cart).Item
	// /src/shop/cart/cart.go:41
}

// A log that stays open needs an IdleTimeout, because a panic has no last line of its own.
func ExampleScanner_live() {
	logReader, logWriter := io.Pipe()
	defer logReader.Close()
	go fmt.Fprint(logWriter, podLog)

	scanner := crashlog.NewScanner(logReader)
	scanner.IdleTimeout = 200 * time.Millisecond
	if scanner.Scan() {
		fmt.Println(scanner.Report().Cause, scanner.Report().End)
	}
	// Output: index_out_of_range idle
}
