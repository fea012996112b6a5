package main

import (
	"fmt"
	"io/ioutil"
	"log"
	"net"
	"net/http"
	"os"
	"sync"
)

func init() {
	scenarios["http"] = brokenServer
	scenarios["healthy"] = healthyServer
}

func serve(handler http.HandlerFunc) (address string) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	server := &http.Server{Handler: handler, ErrorLog: log.New(os.Stderr, "", log.LstdFlags)}
	go server.Serve(l)
	return l.Addr().String()
}

func request(address, path string) net.Conn {
	conn, err := net.Dial("tcp", address)
	check(err)
	fmt.Fprintf(conn, "GET %s HTTP/1.1\r\nHost: crasher\r\n\r\n", path)
	return conn
}

func brokenServer() {
	address := serve(handleOrder)
	for _, path := range []string{"/orders/1", "/orders/2"} {
		ioutil.ReadAll(request(address, path)) // the server logs, then hangs up
	}
}

func handleOrder(_ http.ResponseWriter, r *http.Request) { panic("no route to " + r.URL.Path) }

// healthyServer has a pool of workers behind a mutex and a channel, and 120 open connections.
func healthyServer() {
	jobs := make(chan int)
	for i := 0; i < 16; i++ {
		go work(jobs)
	}
	var mu sync.Mutex
	address := serve(func(w http.ResponseWriter, _ *http.Request) {
		jobs <- 1
		mu.Lock()
		defer mu.Unlock()
		sink++
		fmt.Fprint(w, sink)
	})
	var conns []net.Conn
	for i := 0; i < 120; i++ {
		conns = append(conns, request(address, "/"))
	}
	for _, conn := range conns {
		defer conn.Close()
		_, err := conn.Read(make([]byte, 512))
		check(err)
	}
	settle()
	writeProfile("goroutine", 2)
}

func work(jobs chan int) {
	for range jobs {
	}
}
