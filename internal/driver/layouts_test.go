package driver

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/parser"
)

var (
	culprit = parser.Frame{Function: "example.com/mill/grind.(*Stone).Turn", File: "/src/mill/grind/stone.go", Line: 33}
	handler = parser.Frame{Function: "example.com/mill/safe.Run.func1", File: "/src/mill/safe/run.go", Line: 18}
	gopanic = parser.Frame{Function: "runtime.gopanic", File: "/usr/local/go/src/runtime/panic.go", Line: 860}
	fault   = []parser.Frame{
		{Function: "runtime.panicmem", File: "/usr/local/go/src/runtime/panic.go", Line: 336},
		{Function: "runtime.sigpanic", File: "/usr/local/go/src/runtime/signal_unix.go", Line: 931},
	}
	callers = []parser.Frame{
		{Function: "example.com/mill/grind.Batch[...]", File: "/src/mill/grind/batch.go", Line: 7},
		{Function: "example.com/mill/safe.Run", File: "/src/mill/safe/run.go", Line: 22},
		{Function: "main.main", File: "/src/mill/main.go", Line: 120},
		{Function: "runtime.main", File: "/usr/local/go/src/runtime/proc.go", Line: 290},
		{Function: "runtime.goexit", File: "/usr/local/go/src/runtime/asm_amd64.s", Line: 1771},
	}
)

// A layout is a made-up way to print a frame. Its format has the places FUNC, FILE, LINE, INDEX and PC.
type layout struct {
	format    string
	isObject  bool
	shortName bool // functions lack their import paths
	reversed  bool
}

func (g *generator) layout() layout {
	l := layout{shortName: g.IntN(5) == 0, reversed: g.IntN(6) == 0}
	function := pick(g, "FUNC", "FUNC", "FUNC()", "FUNC(...)", "(FUNC)", "[FUNC]", "func=FUNC", "func:FUNC", "fn: FUNC", `"FUNC"`, "FUNC+PC")
	position := pick(g, "FILE:LINE", "FILE:LINE", "FILE:LINE", "(FILE:LINE)", "[FILE:LINE]", "FILE:LINE +PC", "FILE:LINE (PC)", "FILE(LINE)",
		"FILE#LLINE", `File "FILE", line LINE`, "file=FILE line=LINE", "file:FILE line:LINE", "FILE line LINE", "<FILE:LINE>")
	lead := pick(g, "", "", "\t", "    ", "at ", "\tat ", "-> ", "* ", "| ", "#INDEX ", "INDEX: ", "[INDEX] ", "INDEX). ", "→ ", "frame INDEX: ", "#INDEX PC in ")
	joint := pick(g, " ", " ", "\t", ", ", " - ", " @ ", " at ", " in ", " | ", " => ", "\n\t", "\n\t", "\n    at ", "\n")
	switch parts := []string{function, position}; g.IntN(12) {
	case 0:
		parts = []string{`"` + pick(g, "func", "function", "name", "method") + `":"FUNC"`, `"` + pick(g, "file", "path", "source") + `":"FILE"`, pick(g, `"line":LINE`, `"lineno":"LINE"`)}
		g.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
		l.format, l.isObject = "{"+strings.Join(parts, ",")+"}", true
	case 1:
		l.format = lead + pick(g, "{FUNC FILE LINE}", "FUNC FILE LINE", "FUNC,FILE,LINE", "FUNC:FILE:LINE", "FUNC@FILE:LINE", "FUNC:LINE", "FILE:LINE")
		l.reversed = l.reversed && strings.Contains(l.format, "FUNC") // a few files alone do not show their order
	case 2, 3, 4:
		l.format = lead + parts[1] + joint + parts[0]
	default:
		l.format = lead + parts[0] + joint + parts[1]
	}
	return l
}

func (l layout) name(f parser.Frame) string {
	if l.shortName {
		return path.Base(f.Function)
	}
	return f.Function
}

func (l layout) print(stack []parser.Frame) (frames []string) {
	if l.reversed {
		stack = slices.Clone(stack)
		slices.Reverse(stack)
	}
	for i, f := range stack {
		pc := fmt.Sprintf("%#x", 0x4a1b+f.Line)
		frames = append(frames, strings.NewReplacer("FUNC", l.name(f), "FILE", f.File, "LINE", strconv.Itoa(f.Line), "INDEX", strconv.Itoa(i), "PC", pc).Replace(l.format))
	}
	return frames
}

// carry writes words and frames as a program and its logger would.
func (g *generator) carry(l layout, words string, frames []string) []string {
	const header = "2025/12/31 23:59:58 "
	text, key := strings.Join(frames, "\n"), pick(g, "stack", "stacktrace", "trace", "frames")
	record := func(value string) []string {
		return []string{`{"level":"error","msg":` + quote(words) + `,"` + key + `":` + value + `}`}
	}
	switch g.IntN(9) {
	case 0:
		return lines(header + strings.ReplaceAll(words+"\n"+text, "\n", "\n"+header))
	case 1:
		return record(quote(text))
	case 2:
		for i := range frames {
			if !l.isObject {
				frames[i] = quote(frames[i])
			}
		}
		return record("[" + strings.Join(frames, ",") + "]")
	case 3:
		return []string{"level=error msg=" + strconv.Quote(words) + " " + key + "=" + strconv.Quote(text)}
	case 4:
		return []string{header + words + ", stack: " + strings.ReplaceAll(strings.Join(frames, pick(g, "; ", " <- ", " | ")), "\n", " ")}
	case 5:
		return []string{header + strings.NewReplacer("\n", "#012", "\t", "#011").Replace(words+"\n"+text)}
	case 6:
		return lines(header + words + pick(g, "\nStack trace:\n", "\nstack=", "\n\n") + text)
	default:
		return lines(pick(g, header, "", "[ERROR] ") + words + "\n" + text)
	}
}

func TestAStackInAnyLayoutGivesItsCulprit(t *testing.T) {
	failures := 0
	for seed := range *seeds {
		if problem := checkLayout(t, newGenerator(seed)); problem != "" {
			t.Errorf("seed %d: %s", seed, problem)
			if failures++; failures == 20 {
				return
			}
		}
	}
}

func checkLayout(t *testing.T, g *generator) (problem string) {
	l, value := g.layout(), "the sack is torn"
	below := append([]parser.Frame{culprit}, callers[:3+g.IntN(3)]...)
	stack, words := append([]parser.Frame{handler, gopanic}, below...), pick(g, "job 7 failed: ", "recovered: ", "worker panicked: ", "panic recovered: ")
	isHandled := false
	switch g.IntN(4) {
	case 0:
		stack, words, isHandled = below, "job 7 failed: ", true
	case 1:
		stack, words = below, pick(g, "recovered: ", "worker panicked: ", "[Recovery] ", "recovered from a panic: ")
	case 2:
		stack, value = slices.Insert(stack, 2, fault...), "runtime error: invalid memory address or nil pointer dereference"
	}
	p := g.platform()
	for g.whole = true; p.needsHeader; {
		p = g.platform()
	}
	const before, after = "2025/12/31 23:59:57 the mill is open", "2025/12/31 23:59:59 the next sack, please"
	records := g.mix(p, [][]string{slices.Concat([]string{before}, g.carry(l, words+value, l.print(stack)), []string{after})})
	if g.IntN(2) == 0 {
		records = asFileLog(records)
	}
	o := inBatches(t, g, records)

	want := parser.Frame{Line: culprit.Line}
	if strings.Contains(l.format, "FUNC") {
		want.Function = l.name(culprit)
	}
	if strings.Contains(l.format, "FILE") {
		want.File = culprit.File
	}
	passed := strings.Join(o.ordinary(records), "\n")
	switch {
	case !strings.Contains(passed, before) || !strings.Contains(passed, after):
		problem = "a dump took an ordinary line"
	case isHandled && len(o.dumps) == 0:
		return ""
	case isHandled || len(o.dumps) != 1:
		problem = fmt.Sprint(len(o.dumps), " dumps")
	default:
		dump := o.dumps[0].summary.Dump
		blamed := crash.Examine(dump, crash.Options{}).Culprit
		if dump.Kind == parser.RecoveredPanic && strings.Contains(dump.Message, value) && !strings.Contains(dump.Message, ".go") && blamed == want {
			return ""
		}
		problem = fmt.Sprintf("%s %q in %v", dump.Kind, dump.Message, blamed)
	}
	return fmt.Sprintf("%s, for %q:\n%s", problem, l.format, strings.Join(records, "\n"))
}
