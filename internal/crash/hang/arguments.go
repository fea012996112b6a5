package hang

import (
	"iter"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/traceback"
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

// ifSure returns the value, or 0 if it may be stale.
func (w word) ifSure() uint64 {
	if !w.sure {
		return 0
	}
	return w.value
}

// firstWord reads the first of a call's arguments.
func firstWord(args string) word {
	value, rest, ok := traceback.CutHex(args)
	if !ok {
		return word{}
	}
	return word{value: value, sure: !strings.HasPrefix(rest, "?")}
}

// wordsOf yields one word for each parameter in "0xc000012345, {0x1, 0x2}, 0x3?".
func wordsOf(args string) iter.Seq2[int, word] {
	return func(yield func(int, word) bool) {
		more := args != "" && yield(0, firstWord(args))
		for i, depth, n := 0, 0, 0; more && i < len(args); i++ {
			switch {
			case args[i] == ',' && depth == 0:
				n++
				more = yield(n, firstWord(strings.TrimPrefix(args[i+1:], " ")))
			case args[i] == '{':
				depth++
			case args[i] == '}':
				depth--
			}
		}
	}
}
