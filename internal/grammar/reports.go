package grammar

import "strings"

// Race reports and pprof's debug=1 profiles have grammars of their own.

var (
	raceAccesses = []string{"Read ", "Write ", "Previous read ", "Previous write ", "Atomic ", "Previous atomic "}
	raceAsides   = []string{"Heap block of size ", "Global var ", "Location is ", "Mutex M"}
)

func (c *Cursor) stepRace(text string, t *Token) Verdict {
	if c.form == FormRule {
		s, ok := FindStart(text)
		if !ok {
			return End
		}
		if s.Form != FormRace {
			return Next
		}
		c.enter(s)
		t.Role, t.Start = RoleStart, s
		return Part
	}
	t.Text = text
	switch {
	case isRaceAccess(text):
		c.confirmed, t.Role = true, RoleAccess
	case !c.confirmed:
		return c.spend(logLineCost, c.other(text, t))
	case strings.HasPrefix(text, raceRule):
		t.Role = RoleNote
		return Last
	case hasShape(text, "Goroutine #") && strings.Contains(text, "created at:"):
		t.Role = RoleOrigin
		t.Header.ID, _, _ = cutDecimal(text[len("Goroutine "):])
	case hasAnyPrefix(text, raceAsides):
		t.Role = RoleAside
	case strings.HasPrefix(text, "[failed to restore the stack]"):
		t.Role = RoleNote
	default:
		return c.stepRaceFrame(text, t)
	}
	c.wantPosition = false
	return Part
}

// isRaceAccess matches `Read at 0x00c00024e0b8 by goroutine 15:`. Old releases print no address.
func isRaceAccess(text string) bool {
	what, who, ok := strings.Cut(text, " by ")
	if _, address, hasAddress := strings.Cut(what, " at "); hasAddress {
		_, rest, isAddress := CutHex(address)
		ok = ok && isAddress && rest == ""
	}
	return ok && hasAnyPrefix(text, raceAccesses) && (hasShape(who, "goroutine #") || strings.HasPrefix(who, "main goroutine"))
}

func (c *Cursor) stepRaceFrame(text string, t *Token) Verdict {
	if p, ok := parsePosition(text); ok && (c.wantPosition || p.certain()) {
		c.takePosition(p, t)
		return Part
	}
	if name, ok := parseCall(text); ok {
		c.takeCall(RoleCall, name, t)
		return Part
	}
	return c.other(text, t)
}

func (c *Cursor) stepProfile(text string, t *Token) Verdict {
	// 640 @ 0x43a1d6 0x4d9c35
	if count, rest, ok := cutCount(text); ok && (strings.HasPrefix(rest, " @ 0x") || rest == " @") {
		c.confirmed, c.settled = true, true
		t.Role, t.Line = RoleGroup, count
		return Part
	}
	if !c.confirmed {
		return c.spend(logLineCost, c.other(text, t))
	}
	// #	0x4d9c34	main.fanOut+0x187	/src/room.go:212
	mark, rest := cutWord(text)
	if mark != "#" || !strings.HasPrefix(rest, "0x") && !strings.HasPrefix(rest, "labels: ") {
		return c.other(text, t)
	}
	t.Role = RoleNote
	_, rest = cutWord(rest)
	call, rest := cutWord(rest)
	if name, _, ok := strings.Cut(call, "+0x"); ok {
		p, _ := parsePosition(rest)
		t.Role, t.Text, t.File, t.Line = RoleFrame, name, p.file, p.line
	}
	return Part
}
