// Package leaks has tests that goleak fails.
package leaks

import (
	"testing"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func awaitStock(c chan int) { <-c }

// TestLeak passes, and then TestMain finds its goroutines.
func TestLeak(*testing.T) {
	go awaitStock(make(chan int))
	go awaitStock(make(chan int))
}

func TestVerifiedLeak(t *testing.T) {
	defer goleak.VerifyNone(t)
	TestLeak(t)
}

func TestNoLeak(t *testing.T) {
	defer goleak.VerifyNone(t)
	t.Error("the item is sold out")
}
