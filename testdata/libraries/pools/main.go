// Command pools lets a pool, a supervisor or a middleware catch the panic, and log it as it does by default.
package main

import (
	"context"
	"log"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/go-martini/martini"
	"github.com/panjf2000/ants/v2"
	"github.com/thejerf/suture/v4"
	"github.com/urfave/negroni/v3"

	"example.com/libraries/shop"
)

func main() {
	shop.Main(map[string]func(shop.Work){
		"ants":    logging(withAnts),
		"suture":  logging(withSuture),
		"negroni": logging(withNegroni),
		"martini": logging(withMartini),
	})
}

func logging(run func(job func())) func(shop.Work) {
	return func(work shop.Work) {
		log.Print(shop.Before)
		run(func() {
			if err := work(); err != nil {
				log.Print("job 7 failed: ", err)
			}
		})
		log.Print(shop.After)
	}
}

func withAnts(job func()) {
	pool := shop.Must(ants.NewPool(1))
	shop.Must(0, pool.Submit(job))
	time.Sleep(100 * time.Millisecond) // the pool logs after it has let the worker go
}

// A service does its job at its first start, and ends the supervisor at the next.
type service struct{ job func() }

func (s *service) String() string { return "till" }

func (s *service) Serve(context.Context) error {
	if job := s.job; job != nil {
		s.job = nil
		job()
	}
	return suture.ErrTerminateSupervisorTree
}

func withSuture(job func()) {
	supervisor := suture.NewSimple("shop")
	supervisor.Add(&service{job})
	_ = supervisor.Serve(context.Background()) // it returns the service's last error
}

func withNegroni(job func()) {
	server := negroni.New(negroni.NewRecovery())
	server.UseHandlerFunc(func(http.ResponseWriter, *http.Request) { job() })
	server.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/orders", nil))
}

func withMartini(job func()) {
	server := martini.New()
	server.Use(martini.Recovery())
	server.Action(job)
	server.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/orders", nil))
}
