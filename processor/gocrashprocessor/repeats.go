package gocrashprocessor

import (
	"sync"
	"time"
)

// maxCountedCrashes bounds the counter. A crash that finds it full counts as new.
const maxCountedCrashes = 50_000

// A repeatCounter counts each crash within the current minute.
type repeatCounter struct {
	mu     sync.Mutex
	since  time.Time
	counts map[streamKey]int
}

// add returns how often the crash has come in this minute, this time included.
func (c *repeatCounter) add(crash streamKey, now time.Time) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	if now.Sub(c.since) >= time.Minute {
		c.since, c.counts = now, map[streamKey]int{}
	}
	count := c.counts[crash] + 1
	if count > 1 || len(c.counts) < maxCountedCrashes {
		c.counts[crash] = count
	}
	return count
}
