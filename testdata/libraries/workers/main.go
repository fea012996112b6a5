// Command workers does its work in another goroutine, whose panic a library hands on.
package main

import (
	"log"

	"github.com/sourcegraph/conc"
	"github.com/sourcegraph/conc/pool"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/singleflight"

	"example.com/libraries/shop"
)

func main() {
	shop.Main(map[string]func(shop.Work){
		"conc":              logging(inPool),
		"conc-recovered":    logging(waitAndRecover),
		"errgroup":          logging(inGroup),
		"singleflight":      logging(shared),
		"singleflight-chan": logging(sharedByChannel),
	})
}

func logging(run func(shop.Work) error) func(shop.Work) {
	return func(work shop.Work) {
		log.Print(shop.Before)
		log.Printf("job 7 failed: %v", run(work))
		log.Print(shop.After)
	}
}

func inPool(work shop.Work) error {
	p := pool.New().WithErrors()
	p.Go(work)
	return p.Wait()
}

func waitAndRecover(work shop.Work) (err error) {
	var group conc.WaitGroup
	group.Go(func() { err = work() })
	if recovered := group.WaitAndRecover(); recovered != nil {
		return recovered.AsError()
	}
	return err
}

func inGroup(work shop.Work) error {
	var group errgroup.Group
	group.Go(work)
	return group.Wait()
}

func shared(work shop.Work) error {
	_, err, _ := new(singleflight.Group).Do("order", func() (any, error) { return nil, work() })
	return err
}

// DoChan raises the panic again in a new goroutine, whose stack shows nothing of the work.
func sharedByChannel(work shop.Work) error {
	return (<-new(singleflight.Group).DoChan("order", func() (any, error) { return nil, work() })).Err
}
