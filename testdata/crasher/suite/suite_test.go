// Each test fails in its own way. Run one at a time.
package suite

import (
	"sync"
	"testing"
)

func TestPanic(t *testing.T) {
	var totals map[string]int
	totals["a"] = 1
}

func TestHang(t *testing.T) {
	t.Run("reply", awaitReply)
}

func awaitReply(*testing.T) { <-make(chan int) }

func TestLockTwice(t *testing.T) {
	var mu sync.Mutex
	mu.Lock()
	mu.Lock()
}
