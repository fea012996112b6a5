package main

import (
	"context"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
)

func init() {
	maps.Copy(programs, map[string]func(){
		"flight-for-reply": flightForReply, "loader-loads": loaderLoads, "server-shutdown": serverShutdown, "test-server": testServer,
		"receiver-gone": receiverGone, "select-in-library": selectInLibrary,
	})
}

type Profiles struct {
	flights singleflight.Group
	replies chan string
}

func (p *Profiles) fetch() (any, error) { return <-p.replies, nil }

func (p *Profiles) Get() { p.flights.Do("ada", p.fetch) }

// The callers that share a call are not the loop that should answer it.
func flightForReply() {
	background()
	p := &Profiles{replies: make(chan string)}
	for range 5 {
		go p.Get()
	}
}

// A generic method does not print its receiver.
type Memo[V any] struct {
	mu     sync.Mutex
	values map[string]V
}

func (m *Memo[V]) Get(key string, load func() V) V {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.values[key] = load()
	return m.values[key]
}

func loaderLoads() {
	background()
	m := &Memo[int]{values: map[string]int{}}
	go m.Get("total", func() int { return m.Get("net", func() int { return 1 }) })
}

var events = make(chan []byte)

func streamEvents(w http.ResponseWriter, _ *http.Request) {
	for event := range events {
		w.Write(event)
	}
}

func askBriefly(address string) { (&http.Client{Timeout: time.Second}).Get(address) }

func serverShutdown() {
	l, server := listen(), &http.Server{Handler: http.HandlerFunc(streamEvents)}
	go server.Serve(l)
	askBriefly("http://" + l.Addr().String())
	server.Shutdown(context.Background())
}

func testServer() {
	background()
	release := make(chan struct{})
	defer close(release)
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-release }))
	defer server.Close()
	askBriefly(server.URL)
}

type Lobby struct{ posts, guest chan string }

func (l *Lobby) run() {
	for post := range l.posts {
		l.fanOut(post)
	}
}

func (l *Lobby) fanOut(post string) { l.guest <- post }

func (l *Lobby) Post(post string) { l.posts <- post }

func receiverGone() {
	background()
	l := &Lobby{posts: make(chan string), guest: make(chan string)}
	go l.run()
	for range 5 {
		go l.Post("hello")
	}
}

type Replica struct {
	mu   sync.Mutex
	conn net.Conn
}

func (r *Replica) Send() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.conn.Write([]byte("entry"))
}

func (r *Replica) Peer() net.Addr {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.conn.RemoteAddr()
}

// A net.Pipe waits in a select, as an idle loop does.
func selectInLibrary() {
	background()
	conn, _ := net.Pipe()
	r := &Replica{conn: conn}
	go r.Send()
	time.Sleep(time.Second)
	go r.Peer()
}
