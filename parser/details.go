package parser

import (
	"strconv"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/traceback"
)

// readStart reads `SIGQUIT: quit`, `Signal 35` or `Exception 0xc0000005 0x0 0x18 0x6e8c14b2`.
func (s *Signal) readStart(text string) {
	fields := strings.Fields(clip(text))
	switch {
	case len(fields) == 5 && fields[0] == "Exception":
		code, _, _ := traceback.CutHex(fields[2])
		s.Name, s.Code = keep(fields[1]), signed(code)
		s.Addr, _, s.HasAddr = traceback.CutHex(fields[3])
	case len(fields) == 2 && fields[0] == "Signal":
		s.Name = keep(fields[1])
	case len(fields) > 0:
		s.Name = keep(strings.TrimSuffix(fields[0], ":"))
	}
}

// read reads `[signal SIGSEGV: segmentation violation code=0x1 addr=0x8 pc=0x69a120]`,
// `PC=0x46b7a1 m=0 sigcode=0` or `signal arrived during cgo execution`.
func (s *Signal) read(text string) {
	if rest, ok := strings.CutPrefix(text, "[signal "); ok {
		s.readStart(rest)
	}
	s.External = s.External || strings.HasPrefix(text, "signal arrived during ")
	for field := range strings.FieldsSeq(clip(text)) {
		key, value, _ := strings.Cut(strings.TrimSuffix(field, "]"), "=")
		number, err := strconv.ParseUint(value, 0, 64)
		switch {
		case err != nil:
		case key == "code" || key == "sigcode":
			s.Code = signed(number)
		case key == "addr":
			s.Addr, s.HasAddr = number, true
		case key == "pc" || key == "PC":
			s.PC = number
		}
	}
}

// signed undoes the runtime's printing of a negative code as an unsigned number.
func signed(code uint64) int64 { return int64(code) }

// parseAccess reads `Previous write at 0x00c00024e0b8 by goroutine 16:`.
func parseAccess(text string) Access {
	var access Access
	previous := ""
	for word := range strings.FieldsSeq(clip(text)) {
		switch {
		case strings.EqualFold(word, "write"):
			access.Write = true
		case previous == "at":
			access.Addr, _, _ = traceback.CutHex(word)
		case previous == "goroutine":
			access.Goroutine, _ = strconv.ParseUint(strings.TrimSuffix(word, ":"), 10, 64) // 0 if damaged
		}
		previous = word
	}
	return access
}
