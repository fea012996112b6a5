package main

import (
	"fmt"
	"path"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/otel-gocrash/gocrash/internal/render"

	"github.com/stretchr/testify/assert"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/testing/crashtest"
)

func TestEveryDumpFitsAScreen(t *testing.T) {
	t.Parallel()
	const width, height = 80, 40
	for _, f := range crashtest.Fixtures(t) {
		out := runOn(console{outTerminal: terminal{present: true, width: width}}, f.Text).out
		assert.LessOrEqual(t, strings.Count(out, "\n"), height, f.String())
		for line := range strings.SplitSeq(out, "\n") {
			assert.LessOrEqual(t, utf8.RuneCountInString(line), width, line)
		}
	}
}

func TestColour(t *testing.T) {
	coloured := func(term terminal) bool {
		return strings.Contains(runOn(console{outTerminal: term}, fixture(t, "crowd")).out, "\x1b[")
	}
	t.Setenv("TERM", "xterm")
	t.Setenv("NO_COLOR", "")
	assert.True(t, coloured(newTerminal(80)))
	assert.False(t, coloured(terminal{}))
	t.Setenv("NO_COLOR", "1")
	assert.False(t, coloured(newTerminal(80)))
}

func TestControlCharactersAreShown(t *testing.T) {
	const controls = "\a\b\x7f\u009b\u202e\x1b"
	log := strings.NewReplacer("too many", "too"+controls+" many", "main.go", "m"+controls+"_.go", "subscribe(", "sub\u009b\u202e(").Replace(fixture(t, "crowd"))
	for _, format := range []string{"text", "json"} {
		got := piped(log, "--format", format, "-", "gone"+controls)
		assert.Contains(t, got.out, `\u009b\u202e`, format)
		assert.False(t, strings.ContainsAny(got.out+got.err, controls), format)
	}
}

func TestRepeatsFoldByBug(t *testing.T) {
	index := fixture(t, "index")
	first := jsonLines(t, piped(index, "--format=json").out)[0]
	message, place := first[schema.ExceptionMessage].(string), fmt.Sprint(path.Base(first[schema.CodeFile].(string)), ":", first[schema.CodeLine])
	const otherMessage = "runtime error: index out of range [9] with length 1"
	got := built(t, "", inPod("09:00:00", fixture(t, "divide"))+
		inPod("09:01:00", index)+
		inPod("09:02:00", strings.Replace(index, message, otherMessage, 1))+
		inPod("09:03:00", strings.Replace(index, place, place+"0", 1))+
		inPod("09:04:00", index))

	dumps, list, _ := strings.Cut(got.out, "5 dumps, 2 bugs\n")
	assert.Equal(t, 2, strings.Count(dumps, "Fingerprint"), "each bug is printed once")
	assert.Regexp(t, `^
  4 times      index out of range in main.pick
            2  `+regexp.QuoteMeta(place+"  "+message)+`
            1  `+regexp.QuoteMeta(place+"  "+otherMessage)+`
            1  `+regexp.QuoteMeta(place+"0  "+message)+`
  Bug          b1-\w+, panic
  First seen   2026-03-14T09:01:00Z at stdin:\d+
  Last seen    2026-03-14T09:04:00Z at stdin:\d+

  1 time       divide by zero in `, list)
}

func TestAFloodOfMessagesHidesNoPlace(t *testing.T) {
	const crash = "panic: order %d is lost\n\ngoroutine 1 [running]:\nmain.ship()\n\t/src/ship.go:%d +0x1d\n"
	var log strings.Builder
	for order := range render.MaxVariants + 3 {
		fmt.Fprintf(&log, crash, order, 10)
	}
	fmt.Fprintf(&log, crash, 7, 20)
	out := piped(log.String()).out
	assert.Contains(t, out, " 1  ship.go:20  order 7 is lost\n")
	assert.Contains(t, out, " 3  with other messages")
}

func TestANarrowTerminalKeepsThePodsName(t *testing.T) {
	dir := tree(t, map[string]string{podDir + "app/0.log": fixture(t, "index")})
	out := runOn(console{outTerminal: terminal{present: true, width: 80}}, "", dir).out
	assert.Contains(t, out, "/shop_cart-7d9f8b6c5-x2k4q_…/app/0.log:1\n")
}

func TestOneBugIsShownWhole(t *testing.T) {
	long := strings.Repeat("a long line ", 30) + "ends"
	log := fixture(t, "divide") + "first\nsecond\nthird\n" + long + "\n" + fixture(t, "index")
	id := column(t, piped(log, "--format=json").out, schema.BugID)[1]
	got := piped(log, "--bug", id)
	assert.Equal(t, exitOK, got.code)
	assert.NotContains(t, got.out, "divide")
	for _, text := range []string{"Last lines   first\n", long + "\n", " main.main\n                   /build/crasher/main.go:"} {
		assert.Contains(t, got.out, text)
	}
	assert.Equal(t, result{exitTrouble, "", "gocrash: --bug: no dump has the bug id or fingerprint b1-0\n"}, piped(log, "--bug", "b1-0"))

	race := fixture(t, "race")
	assert.Contains(t, piped(race, "--bug", column(t, piped(race, "--format=json").out, schema.BugID)[0]).out, " before it\n")
}

func TestGroupsThatLookAlikeShowWhereTheyDiffer(t *testing.T) {
	var log strings.Builder
	for i, callers := range [][2]string{{"get", "cart"}, {"get", "order"}, {"put", "cart"}} {
		fmt.Fprintf(&log, "goroutine %d [select]:\n", i+1)
		for _, function := range []string{"wait", "call", callers[0], callers[1]} {
			fmt.Fprintf(&log, "main.%s()\n\t/src/%[1]s.go:7 +0x1\n", function)
		}
		log.WriteString("\n")
	}
	log.WriteString("goroutine 9 [sleep]:\nmain.wait()\n\t/src/wait.go:7 +0x1\n")
	assert.Contains(t, piped(log.String()).out, `
            1  main.wait (wait.go:7)
               select
               differs in main.get (get.go:7)
               differs in main.cart (cart.go:7)
            1  main.wait (wait.go:7)
               select
               differs in main.get (get.go:7)
               differs in main.order (order.go:7)
            1  main.wait (wait.go:7)
               select
               differs in main.put (put.go:7)
            1  main.wait (wait.go:7)
               sleep
`)
}
