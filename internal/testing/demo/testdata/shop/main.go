// Shop takes orders, leaks a goroutine for each, and dies on the first guest.
package main

import (
	"log"
	"runtime/debug"
	"time"
)

type customer struct{ discount int }

type order struct {
	customer *customer // nil for a guest
	cents    int
}

func (o *order) total() int { return o.cents - o.customer.discount }

func awaitReceipt(receipts chan string) { log.Println(<-receipts) }

func checkout(o *order) int {
	go awaitReceipt(make(chan string))
	return o.total()
}

func main() {
	debug.SetTraceback("all")
	log.Println("shop is open")
	for range 250 {
		checkout(&order{customer: &customer{discount: 100}, cents: 1999})
	}
	time.Sleep(100 * time.Millisecond)
	log.Println("a guest checks out")
	log.Println("paid", checkout(&order{cents: 1999}))
}
