package exits

import (
	"regexp"
	"slices"
	"strings"
)

// This file tells the programs and the runs of one stream apart, such as a syslog file's.

// linesOf picks the lines of a notice's victim out of a stream that it shares with systemd and others.
// A program that is not named after its unit is taken to be the one that logged last, in the same second.
func linesOf(n *notice, line string, lines []string) []string {
	lines = upTo(lines, line)
	var guess []string
	for i, line := range slices.Backward(lines[:max(len(lines)-1, 0)]) {
		e := entryOf(line)
		if earlier, ok := readNotice(e); ok && earlier.unit == n.unit && !earlier.joins(*n) && earlier.kinds&byKernel == 0 {
			break // the end of the run before
		}
		switch {
		case e.program == systemd || e.program == kernel || e.program == "" && managerText.MatchString(e.text):
		case e.program == "" && n.unit != "" || n.names(Source{Program: e.program, PID: e.pid}):
			return lastRun(lines[:i+1])
		case guess == nil && n.unit != "" && !e.clock.IsZero() && within(e.clock, n.clock, 0):
			guess = lines[:i+1]
		}
	}
	return lastRun(guess)
}

// managerText matches systemd's and the kernel's lines where no writer is named.
var managerText = regexp.MustCompile(`^(?:(?:Start(?:ed|ing)|Stopp(?:ed|ing)) )?\S+\.service\b|^\[ *\d+\.\d+\] `)

// upTo drops what came after a line. Last lines may hold only its start.
func upTo(lines []string, line string) []string {
	for i, kept := range slices.Backward(lines) {
		if kept != "" && strings.HasPrefix(line, kept) {
			return lines[:i+1]
		}
	}
	return lines
}

// OwnLines returns those of the lines before a dump that its own writer printed. In a syslog file, the
// others are other programs', or those of an earlier run.
func OwnLines(before []string, dumpText string) []string {
	first, _, _ := strings.Cut(dumpText, "\n")
	if entryOf(first).pid == 0 {
		return before
	}
	own := lastRun(append(slices.Clip(before), first))
	return own[:len(own)-1]
}

// lastRun returns the lines that have the last one's writer.
func lastRun(lines []string) []string {
	if len(lines) == 0 {
		return nil
	}
	last := entryOf(lines[len(lines)-1])
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		e := entryOf(line)
		return e.pid != last.pid || e.pid != 0 && e.program != last.program
	})
}
