package pprof

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/otel-gocrash/gocrash/parser"
)

// A full dump stops its process for a time that follows the frames to print.
const (
	maxStoppedGoroutines = 10_000
	maxStoppedFrames     = 100_000
	maxDumpSize          = 32 << 20
)

// MayStop reports whether the process of a profile is small enough to be asked for a full dump.
func MayStop(profile *parser.Dump) bool {
	frames := 0
	for _, g := range profile.Groups {
		frames += g.Count * len(g.Frames)
	}
	return profile.Count <= maxStoppedGoroutines && frames <= maxStoppedFrames
}

// ParseAddress reads a process's base address, such as http://shop:6060. It may end in pprof's own path.
func ParseAddress(address string) (*url.URL, error) {
	base, err := url.Parse(address)
	if err != nil || base.Hostname() == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("it must look like http://HOST:PORT")
	}
	base.Path, _, _ = strings.Cut(base.Path, "/debug/pprof")
	base.RawPath, base.RawQuery = "", ""
	return base, nil
}

// A Server is one process that serves pprof.
type Server struct {
	client http.Client
	base   *url.URL
	dial   string
}

// NewServer returns the server at base. dial, if set, is the host and port to connect to in place of base's.
// The client bounds the time of each answer. No redirect is followed.
func NewServer(client *http.Client, base *url.URL, dial string) *Server {
	s := &Server{client: *client, base: base, dial: cmp.Or(dial, base.Host)}
	s.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return s
}

// Goroutines returns the goroutine profile, which stops the process only briefly.
func (s *Server) Goroutines(ctx context.Context) (*parser.Dump, error) {
	return get(ctx, s, goroutineProfile, "", Read)
}

// Leaks returns the goroutines that the runtime knows to be leaked. It costs the process a garbage collection.
// Most programs that were built before Go 1.27 have no such profile.
func (s *Server) Leaks(ctx context.Context) (*parser.Dump, error) {
	return get(ctx, s, leakProfile, "", Read)
}

// Stacks returns the text of a full dump, which stops the process while it is written. See [MayStop].
// It marks the goroutines that [Server.Leaks] has found.
func (s *Server) Stacks(ctx context.Context) (string, error) {
	return get(ctx, s, goroutineProfile, "debug=2", func(body io.Reader) (string, error) {
		text, err := readAtMost(body, maxDumpSize)
		return string(text), err
	})
}

func get[T any](ctx context.Context, s *Server, name, query string, read func(io.Reader) (T, error)) (answer T, err error) {
	address := s.base.JoinPath("debug/pprof", name)
	address.Host, address.RawQuery = s.dial, query
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), http.NoBody)
	if err != nil {
		return answer, err
	}
	request.Host = s.base.Host
	response, err := s.client.Do(request)
	if err != nil {
		return answer, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return answer, fmt.Errorf("%s answers %d %s", request.URL.RequestURI(), response.StatusCode, http.StatusText(response.StatusCode))
	}
	answer, err = read(response.Body)
	if err != nil {
		return answer, fmt.Errorf("reading %s: %w", request.URL.RequestURI(), err)
	}
	return answer, nil
}

// Snapshot returns the text that says most about the process without hurting it: a full dump with the leaks marked,
// or else its profile.
func (s *Server) Snapshot(ctx context.Context) (string, error) {
	profile, err := s.Goroutines(ctx)
	if err != nil {
		return "", err
	}
	if !MayStop(profile) {
		return Text(profile), nil
	}
	_, _ = s.Leaks(ctx) // a process need not have that profile
	return s.Stacks(ctx)
}
