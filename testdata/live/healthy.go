package main

import (
	"context"
	"io"
	"log"
	"net"
	"sync"
	"time"
)

// triangle rises for half of its period, and then falls.
func triangle(step, period int) int { return min(step%period, period-step%period) }

func waves(step int) { replaceJobs(10 + 40*triangle(step, 14)) }

var jobsDone = make(chan int)

func replaceJobs(n int) {
	close(jobsDone)
	jobsDone = make(chan int)
	for range n {
		go runJob(jobsDone)
	}
}

func runJob(done chan int) { <-done }

var tasks = make(chan func())

func warmUp(step int) {
	for range 20 {
		if step <= 6 {
			go consume()
		}
		if step <= 30 {
			go poolWorker()
		}
	}
}

func consume() {
	for task := range tasks {
		task()
	}
}

func poolWorker() {
	for task := range tasks {
		task()
	}
}

var (
	chat = sync.OnceValue(func() net.Listener {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			log.Fatal(err)
		}
		return listener
	})
	clients []net.Conn
)

// followTraffic keeps a reader and a writer for each connection, and their number rises for 40 steps.
func followTraffic(step int) {
	want := 5 * triangle(step, 80)
	for len(clients) < want {
		client, err := net.Dial("tcp", chat().Addr().String())
		if err != nil {
			log.Fatal(err)
		}
		conn, err := chat().Accept()
		if err != nil {
			log.Fatal(err)
		}
		clients = append(clients, client)
		closed := make(chan int)
		go func() {
			io.Copy(io.Discard, conn)
			close(closed)
		}()
		go func() {
			<-closed
			conn.Close()
		}()
	}
	for ; len(clients) > want; clients = clients[1:] {
		clients[0].Close()
	}
}

var hotLock sync.Mutex

func contend(step int) {
	if step > 1 {
		return
	}
	for range 12 {
		go func() {
			for {
				update()
			}
		}()
	}
}

func update() {
	hotLock.Lock()
	defer hotLock.Unlock()
	time.Sleep(20 * time.Millisecond)
}

var reports = sync.OnceValue(openPool)

func useEveryConnection(step int) {
	if step > 1 {
		return
	}
	for range 8 {
		go func() {
			for {
				buildReport()
			}
		}()
	}
}

func buildReport() {
	conn, err := reports().Conn(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	defer conn.Close()
	time.Sleep(20 * time.Millisecond)
}
