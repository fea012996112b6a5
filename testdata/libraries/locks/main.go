// Command locks misuses go-deadlock's mutexes, in the way that its argument names.
package main

import (
	"log"
	"os"
	"time"

	"github.com/sasha-s/go-deadlock"

	"example.com/libraries/shop"
)

var till, shelf deadlock.Mutex

func main() {
	log.Print(shop.Before)
	map[string]func(){"order": inBothOrders, "twice": lockTwice, "timeout": waitTooLong}[os.Args[1]]()
}

func lockBoth(first, second *deadlock.Mutex) {
	first.Lock()
	second.Lock()
	second.Unlock()
	first.Unlock()
}

func inBothOrders() {
	lockBoth(&till, &shelf)
	lockBoth(&shelf, &till)
}

func lockTwice() { lockBoth(&till, &till) }

func waitTooLong() {
	deadlock.Opts.DeadlockTimeout = time.Second
	held := make(chan bool)
	go holdTill(held)
	<-held
	till.Lock()
}

func holdTill(held chan bool) {
	till.Lock()
	close(held)
	time.Sleep(time.Hour)
}
