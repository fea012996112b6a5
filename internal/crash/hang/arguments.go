package hang

import (
	"strconv"
	"strings"
)

// A word is one argument of a call, as far as the dump shows it.
type word struct {
	value uint64 // 0 for a composite or unknown one
	sure  bool   // a word that the runtime marks with "?" may be stale
}

// firstPage is below every address.
const firstPage = 4096

func (w word) isPointer() bool { return w.value >= firstPage }

// onHeap tells a 64-bit process's objects from its code, its globals and most numbers.
func (w word) onHeap() bool { return w.value >= 1<<32 && w.value < 1<<48 && w.value%4 == 0 }

// splitArguments splits "0xc000012345, {0x1, 0x2}, 0x3?" into one word for each parameter.
func splitArguments(args string) []word {
	var words []word
	depth, start := 0, 0
	for i := range len(args) + 1 {
		switch {
		case i == len(args) || args[i] == ',' && depth == 0:
			text, stale := strings.CutSuffix(strings.TrimSpace(args[start:i]), "?")
			value, err := strconv.ParseUint(text, 0, 64)
			words, start = append(words, word{value: value, sure: err == nil && !stale}), i+1
		case args[i] == '{':
			depth++
		case args[i] == '}':
			depth--
		}
	}
	return words
}
