// Shop hangs or crashes in the way that its argument names.
package main

import (
	"os"
	"sync"
)

type Stock struct {
	mu    sync.Mutex
	count map[string]int
}

type Prices struct{ mu sync.Mutex }

var (
	stock  Stock
	prices Prices
	// meet lets two goroutines take their first locks before either takes its second.
	meet sync.WaitGroup
)

func reserve() {
	stock.mu.Lock()
	defer stock.mu.Unlock()
	meet.Done()
	meet.Wait()
	prices.mu.Lock()
	defer prices.mu.Unlock()
}

func reprice() {
	prices.mu.Lock()
	defer prices.mu.Unlock()
	meet.Done()
	meet.Wait()
	stock.mu.Lock()
	defer stock.mu.Unlock()
}

func (s *Stock) take(item string) bool {
	s.mu.Lock()
	if s.count[item] == 0 {
		return false
	}
	s.count[item]--
	s.mu.Unlock()
	return true
}

func (s *Stock) add(item string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.count[item]++
}

func main() {
	switch os.Args[1] {
	case "cycle":
		meet.Add(2)
		go reprice()
		reserve()
	case "abandoned":
		stock.take("tea")
		stock.add("tea")
	case "crash":
		stock.add("tea")
	}
}
