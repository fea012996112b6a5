package suite

import "testing"

func TestTill(t *testing.T) {
	t.Run("counts", func(t *testing.T) { t.Error("a coin is missing") })
	t.Run("refunds", func(t *testing.T) {
		t.Run("twice", func(*testing.T) { panic("the till is empty") })
	})
}

func TestShelf(t *testing.T) {
	t.Run("restocks", func(*testing.T) {
		stock, done := 0, make(chan bool)
		go func() { stock++; done <- true }()
		stock++
		<-done
	})
}
