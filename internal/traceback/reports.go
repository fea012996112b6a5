package traceback

import (
	"strings"

	"github.com/otel-gocrash/gocrash/internal/ascii"
	"github.com/otel-gocrash/gocrash/internal/frames"
	"github.com/otel-gocrash/gocrash/internal/logline"
)

// Race reports, pprof's debug=1 profiles and the reports of go-deadlock and the address sanitizer have grammars of their own.

var (
	raceAccesses = []string{"Read ", "Write ", "Previous read ", "Previous write ", "Atomic ", "Previous atomic "}
	raceAsides   = []string{"Heap block of size ", "Global var ", "Location is ", "Mutex M"}
)

// stepRace reads a report of the race detector:
//
//	[ rule ] warning { ( access | origin | aside ) { call position } } rule
func (c *Cursor) stepRace(text string, t *Token) Verdict {
	if c.form == FormRule {
		s, ok := FindStart(text)
		if !ok {
			return End
		}
		if s.Form != FormRace {
			return Next
		}
		c.enter(s, NewMessage, t)
		return Part
	}
	t.Text = text
	switch {
	case isRaceAccess(text):
		c.claim, t.Role = certain, RoleAccess
	case !c.Confirmed():
		return c.spend(logLineCost, c.other(text))
	case strings.HasPrefix(text, raceRule):
		c.phase, t.Role = done, RoleNote
		return Last
	case ascii.HasShape(text, "Goroutine #") && strings.Contains(text, "created at:"):
		t.Role = RoleOrigin
		t.Header.ID, _, _ = cutDecimal(text[len("Goroutine "):])
	case hasAnyPrefix(text, raceAsides):
		t.Role = RoleAside
	case strings.HasPrefix(text, "[failed to restore the stack]"), isRacer(text) && strings.HasSuffix(text, ":") && !strings.Contains(text, "["):
		t.Role = RoleNote
	default:
		return c.stepRaceFrame(text, t)
	}
	c.last = afterOther
	return Part
}

// isRaceAccess matches `Read at 0x00c00024e0b8 by goroutine 15:`. Old releases print no address.
// The goroutine is a write of its own, so another writer's text may stand in its place.
func isRaceAccess(text string) bool {
	what, who, ok := strings.Cut(text, " by")
	if !ok || !hasAnyPrefix(text, raceAccesses) {
		return false
	}
	if _, address, hasAddress := strings.Cut(what, " at "); hasAddress {
		_, rest, isAddress := CutHex(address)
		return isAddress && rest == ""
	}
	return isRacer(strings.TrimPrefix(who, " "))
}

func isRacer(text string) bool {
	return ascii.HasShape(text, "goroutine #") || strings.HasPrefix(text, "main goroutine")
}

func (c *Cursor) stepRaceFrame(text string, t *Token) Verdict {
	if p, ok := parsePosition(text); ok && (c.last == afterCall || p.certain()) {
		c.takePosition(p, t)
		return Part
	}
	if name, ok := parseCall(text); ok {
		c.takeCall(RoleCall, name, t)
		return Part
	}
	return c.other(text)
}

// stepProfile reads a profile at debug=1:
//
//	total { count "@" addresses [ "[" state "]" ] [ labels ] { "#" address function position } }
func (c *Cursor) stepProfile(text string, t *Token) Verdict {
	if count, rest, ok := cutCount(text); ok && (strings.HasPrefix(rest, " @ 0x") || rest == " @") {
		c.claim = certain
		t.Role, t.Line, t.Header = RoleGroup, count, Header{Leaked: strings.HasPrefix(c.message, "goroutineleak")}
		_, state, _ := strings.Cut(rest, " [") // gocrash adds it to a binary profile's text
		t.Header.State = strings.TrimSuffix(state, "]")
		return Part
	}
	if !c.Confirmed() {
		return c.spend(logLineCost, c.other(text))
	}
	isRow, function, position, isFrame := cutProfileFrame(text)
	if !isRow {
		return c.other(text)
	}
	t.Role = RoleNote
	if _, labels, ok := strings.Cut(text, "labels: {"); ok && !isFrame {
		t.Role, t.Text = RoleLabels, strings.TrimSuffix(labels, "}")
	}
	if isFrame {
		p, _ := parsePosition(position)
		c.first.positions++
		t.Role, t.Text, t.File, t.Line = RoleFrame, function, p.file, p.line
	}
	return Part
}

// cutProfileFrame reads `#	0x4d9c34	main.fanOut+0x187	/src/room.go:212`. isRow is also set for the other lines of a group.
func cutProfileFrame(text string) (isRow bool, function, position string, isFrame bool) {
	mark, rest := ascii.CutWord(text)
	if mark != "#" || !strings.HasPrefix(rest, "0x") && !strings.HasPrefix(rest, "labels: ") {
		return false, "", "", false
	}
	_, rest = ascii.CutWord(rest)
	call, position := ascii.CutWord(rest)
	function, _, isFrame = strings.Cut(call, "+0x")
	return true, function, position, isFrame
}

// lockHeadings stand above the stacks in go-deadlock's report.
var lockHeadings = []string{
	"Previous place where the lock", "Have been trying to lock", "Here is what goroutine", "All current goroutines",
	"happened before", "happened after", "in another goroutine: ", "Other goroutines holding locks",
}

func isLockHeading(text string) bool {
	return hasAnyPrefix(text, lockHeadings) || strings.Contains(text, "goroutine ") && strings.Contains(text, " lock 0x")
}

// stepReport reads the report of go-deadlock or of the address sanitizer. Its first stack is the one to blame:
//
//	title { heading | frame | header stack } [ "==PID==ABORTING" ]
func (c *Cursor) stepReport(text string, t *Token) Verdict {
	part, _ := frames.Scan(text)
	isSanitizer := c.form == FormSanitizer
	t.Role = RoleNote
	switch {
	case isSanitizer && strings.HasSuffix(text, "==ABORTING"):
		c.phase = done
		return Last
	case isSanitizer && text[0] == '#', !isSanitizer && part.Positions > 0 && part.Start == 0:
		c.takeFrames(text, &part, t)
		c.patience = longPatience
		return Part
	case parseWholeHeader(text, &t.Header) && c.foreign == 0:
		return c.beginGoroutine(t)
	case isSanitizer && !logline.IsLogLine(text) && !startsAnother(text) && !isTrailer(text), isLockHeading(text):
		if c.first.calls > 0 {
			t.Role = RoleAside
		}
		return c.spend(1, Part)
	case !c.Confirmed():
		return c.spend(logLineCost, c.other(text))
	default:
		return c.other(text)
	}
}
