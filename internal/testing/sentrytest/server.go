// Package sentrytest is a loopback server that stands where Sentry would. Its types are its own, so
// that a misspelt key in the exporter shows.
package sentrytest

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// Key is the key in every DSN of a server.
const Key = "5f2b8e0c4a7d4e91b3c6d8f0a1e2b4c7"

// An Event is what a request held.
type Event struct {
	Envelope []byte    `json:"-"`
	Path     string    `json:"-"`
	Arrived  time.Time `json:"-"`

	ID                                    string `json:"event_id"`
	Timestamp                             time.Time
	Level, Platform, Release, Environment string
	Fingerprint                           []string
	Tags                                  map[string]string
	LogEntry                              struct{ Formatted string }
	Contexts                              struct {
		Trace   map[string]string
		Gocrash struct{ Trimmed bool }
	}
	Exception   struct{ Values []Exception }
	Threads     struct{ Values []Thread }
	Breadcrumbs struct{ Values []struct{ Message string } }
}

// An Exception is an event's.
type Exception struct {
	Type, Value string
	ThreadID    int `json:"thread_id"`
	Mechanism   struct{ Handled bool }
	Stacktrace  struct{ Frames []Frame }
}

// A Thread is an event's.
type Thread struct {
	ID          int
	Name, State string
	Crashed     bool
	Stacktrace  struct{ Frames []Frame }
	HeldLocks   map[string]Lock `json:"held_locks"`
}

// A Lock is a thread's.
type Lock struct {
	Type     string
	ThreadID int `json:"thread_id"`
}

// A Frame is a stack's.
type Frame struct {
	Module, Function, Filename string
	Lineno                     int
	InApp                      bool   `json:"in_app"`
	SourceLink                 string `json:"source_link"`
}

// Innermost returns the innermost frame of the exception that is the program's own.
func (e Event) Innermost() Frame {
	for _, f := range slices.Backward(e.Exception.Values[0].Stacktrace.Frames) {
		if f.InApp {
			return f
		}
	}
	return Frame{}
}

// A Server keeps every event that it is sent, whatever it answers.
type Server struct {
	tb  testing.TB
	url string

	mu     sync.Mutex
	events []Event
	answer http.HandlerFunc
}

// NewServer returns a server that accepts everything, and ends with the test.
func NewServer(tb testing.TB) *Server {
	s := &Server{tb: tb}
	server := httptest.NewServer(s)
	tb.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.url = server.URL
	return s
}

// DSN returns a project's.
func (s *Server) DSN(project string) string {
	return strings.Replace(s.url, "://", "://"+Key+"@", 1) + "/" + project
}

// Answer sets how the server answers from now on. nil accepts.
func (s *Server) Answer(answer http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.answer = answer
}

// Status returns an answer with the given header names and values. Its body repeats the request's key, as a careless server's may.
func Status(code int, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		for pair := range slices.Chunk(headers, 2) {
			w.Header().Add(pair[0], pair[1])
		}
		http.Error(w, r.Header.Get("X-Sentry-Auth"), code)
	}
}

// Hang is an answer that never comes.
func Hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

// Events returns the event of each request so far.
func (s *Server) Events() []Event {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.events)
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil { // the sender was killed
		return
	}
	assert.Equal(s.tb, "application/x-sentry-envelope", r.Header.Get("Content-Type"))
	assert.Contains(s.tb, r.Header.Get("X-Sentry-Auth"), "sentry_key="+Key)
	event := Event{Envelope: body, Path: r.URL.Path, Arrived: time.Now()}
	lines := bytes.Split(body, []byte("\n"))
	if assert.Len(s.tb, lines, 4) {
		var item struct{ Length int }
		assert.NoError(s.tb, json.Unmarshal(lines[1], &item))
		assert.Len(s.tb, lines[2], item.Length)
		assert.NoError(s.tb, json.Unmarshal(lines[2], &event))
	}

	s.mu.Lock()
	s.events = append(s.events, event)
	answer := s.answer
	s.mu.Unlock()
	if answer != nil {
		answer(w, r)
	}
}
