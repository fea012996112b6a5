package frames

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Layouts are tested in package driver. This is about text that only resembles them.
func TestAnyMixOfPiecesGivesFramesFromItsText(t *testing.T) {
	pieces := []string{
		"a", "A", "main", "runtime", "panic", "file", "line", "func", "L", "0", "12", "0x1", ".", "..", "/", ":", " ", "\n", "\t", ".go", ".s", ".c",
		"(", ")", "(*T)", "[...]", "{", "}", `"`, `\`, "=", ",", "#", "-", "+", "@v1", "~", "C:", "é", "→", "\xff", generated, "created by ",
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range 50_000 {
		var mix strings.Builder
		for range 1 + random.IntN(10) {
			mix.WriteString(pieces[random.IntN(len(pieces))])
		}
		text := mix.String()
		if line, ok := Scan(text); ok {
			require.True(t, line.Start <= line.End && line.End <= len(text), "%q", text)
		}
		for _, f := range Read(text).Frames {
			require.True(t, strings.Contains(text, f.Function) && strings.Contains(text, f.File), "%q", text)
		}
	}
}
