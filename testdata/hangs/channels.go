package main

import (
	"context"
	"maps"
	"sync"
)

func init() {
	maps.Copy(resting, map[string]func(){
		"send-send": sendSend, "unread-results": unreadResults, "not-closed": notClosed, "receive-receive": receiveReceive,
		"leak-own-channels": leakOwnChannels, "leak-over-time": leakOverTime, "leak-beside-pool": leakBesidePool,
	})
}

func sendSend() {
	requests, replies := make(chan int), make(chan int)
	go func() { replies <- 1 }()
	requests <- 1
}

func unreadResults() {
	results := make(chan int)
	var wg sync.WaitGroup
	for i := range 3 {
		wg.Go(func() { results <- i })
	}
	wg.Wait()
}

func notClosed() {
	jobs := make(chan int)
	var wg sync.WaitGroup
	wg.Go(func() { work(jobs) })
	jobs <- 1
	wg.Wait()
}

func receiveReceive() {
	start, done := make(chan int), make(chan int)
	go func() { done <- <-start }()
	<-done
}

func answer(reply chan int) { reply <- 1 }

func leakOwnChannels() {
	for range 150 {
		go answer(make(chan int))
	}
}

func watchContext(ctx context.Context) { <-ctx.Done() }

// leakOverTime leaves a goroutine behind for each request, all on one channel.
func leakOverTime() {
	ctx, cancel := context.WithCancel(context.Background())
	stop = cancel
	for range 150 {
		var request sync.WaitGroup
		request.Go(func() { go watchContext(ctx) })
		request.Wait()
	}
}

var stop func()

func leakBesidePool() {
	startPool(500)
	leakOverTime()
}
