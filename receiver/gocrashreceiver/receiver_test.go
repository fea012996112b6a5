package gocrashreceiver

import (
	"context"
	"encoding/pem"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/pprof"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/config/configopaque"
	"go.opentelemetry.io/collector/confmap"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/schema/received"
	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
	"github.com/otel-gocrash/gocrash/parser"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestTheGaugeCountsEachState(t *testing.T) {
	endpoint := serve(t, pprof.Index)
	r := newRig(t, endpoint)
	r.start().awaitPolls(1)
	resource := r.gauges.AllMetrics()[0].ResourceMetrics().At(0)
	assert.Equal(t, map[string]any{"service.name": "shop", "service.instance.id": strings.TrimPrefix(endpoint, "http://")}, resource.Resource().Attributes().AsRaw())
	metric := resource.ScopeMetrics().At(0).Metrics().At(0)
	assert.Equal(t, "gocrash.live.goroutines", metric.Name())
	assert.Equal(t, "{goroutine}", metric.Unit())
	counts := map[string]int64{}
	for _, point := range metric.Gauge().DataPoints().All() {
		state := received.Text(point.Attributes(), "gocrash.goroutine.state")
		assert.True(t, schema.KnownState(state), state)
		assert.Equal(t, map[string]any{"gocrash.workload": "shop", "server.address": "127.0.0.1", "gocrash.goroutine.state": state}, point.Attributes().AsRaw())
		counts[state] = point.IntValue()
	}
	assert.Positive(t, counts["running"])
	assert.Positive(t, counts["IO wait"])
}

func TestAStateThatHasEmptiedIsZero(t *testing.T) {
	states := map[string]int{"sleep": 4}
	recount(states, &parser.Dump{Count: 3, States: map[string]int{"select": 2}})
	assert.Equal(t, map[string]int{"sleep": 0, "select": 2, "other": 1}, states)
}

func TestABadTargetIsCountedAndLoggedOnce(t *testing.T) {
	silent := func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }
	for want, endpoint := range map[string]string{
		"refused":                   "http://" + collectortest.Address(t),
		"answers 404":               serve(t, http.NotFound),
		"it is not a profile":       serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("<html>")) }),
		"deadline exceeded|Timeout": serve(t, silent),
	} {
		t.Run(want, func(t *testing.T) {
			r := newRig(t, endpoint)
			if strings.Contains(want, "Timeout") {
				r.config.ClientConfig.Timeout = time.Millisecond
			}
			r.start().await("failures", func() bool { return r.count("failed_polls") >= 5 })
			require.Equal(t, 1, r.log.Len())
			assert.Regexp(t, want, r.log.All()[0].ContextMap()["error"])
			assert.Empty(t, r.gauges.AllMetrics())
		})
	}
	t.Run("and delays no other", func(t *testing.T) {
		r := newRig(t, serve(t, silent), serve(t, pprof.Index))
		r.start().awaitPolls(5)
		assert.Zero(t, r.count("failed_polls"), "the silent one's first poll still waits")
	})
}

func TestATargetThatComesAndGoesIsLoggedOnceWithoutItsPassword(t *testing.T) {
	var requests atomic.Int64
	endpoint := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		assert.Equal(t, "secret", password)
		if requests.Add(1)%3 == 0 {
			http.NotFound(w, r)
			return
		}
		pprof.Index(w, r)
	})
	r := newRig(t, strings.Replace(endpoint, "//", "//user:secret@", 1))
	r.start().awaitPolls(12)
	require.Equal(t, 1, r.log.Len())
	for _, value := range r.log.All()[0].ContextMap() {
		assert.NotContains(t, value, "secret")
	}
}

func TestEachAddressOfANameIsWatchedWhileItIsListed(t *testing.T) {
	_, port, err := net.SplitHostPort(collectortest.Address(t))
	require.NoError(t, err)
	polls := map[string]*atomic.Int64{"127.0.0.1": {}, "127.0.0.2": {}}
	for address, count := range polls {
		listener, err := net.Listen("tcp", net.JoinHostPort(address, port))
		if err != nil {
			t.Skip("this system has one loopback address:", err)
		}
		server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			assert.Equal(t, "shop.test:"+port, r.Host)
			count.Add(1)
			pprof.Index(w, r)
		})}}
		server.Start()
		t.Cleanup(server.Close)
	}

	type answer struct {
		addresses string
		err       error
	}
	answers := make(chan answer)
	r := newRig(t, "http://shop.test:"+port)
	r.lookUp = func(ctx context.Context, _, _ string) (found []netip.Addr, _ error) {
		select {
		case a := <-answers:
			for address := range strings.FieldsSeq(a.addresses) {
				found = append(found, netip.MustParseAddr(address))
			}
			return found, a.err
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	r.start()
	// The second answer is taken once the first has had its effect.
	resolve := func(a answer) { answers <- a; answers <- a }
	awaitPollsOf := func(address string) {
		want := polls[address].Load() + 10
		r.await("polls of "+address, func() bool { return polls[address].Load() >= want })
	}

	resolve(answer{addresses: "::ffff:127.0.0.1 ::1"})
	awaitPollsOf("127.0.0.1")
	assert.Zero(t, polls["127.0.0.2"].Load())
	assert.Zero(t, r.count("failed_polls"), "::1 is the same process")

	resolve(answer{addresses: "127.0.0.1 127.0.0.2"})
	resolve(answer{err: errors.New("the name server is away")})
	awaitPollsOf("127.0.0.1")
	awaitPollsOf("127.0.0.2")

	resolve(answer{addresses: "127.0.0.2"})
	before := polls["127.0.0.1"].Load()
	awaitPollsOf("127.0.0.2")
	assert.LessOrEqual(t, polls["127.0.0.1"].Load(), before+1, "one may have been under way")
}

func TestACertificateIsCheckedAgainstTheName(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "example.com", r.TLS.ServerName)
		pprof.Index(w, r)
	}))
	t.Cleanup(server.Close)
	r := newRig(t, strings.Replace(server.URL, "127.0.0.1", "example.com", 1))
	r.lookUp = func(context.Context, string, string) ([]netip.Addr, error) {
		return []netip.Addr{netip.MustParseAddr("127.0.0.1")}, nil
	}
	r.config.ClientConfig.TLS.CAPem = configopaque.String(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	r.start().awaitPolls(1)
}

func TestASlowCallDoesNotMoveTheLaterOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
		defer cancel()
		start, seconds := time.Now(), []int(nil)
		every(ctx, 7*time.Second, time.Minute, func() {
			seconds = append(seconds, int(time.Since(start).Seconds()))
			if len(seconds) == 2 {
				time.Sleep(70 * time.Second)
			}
		})
		assert.Equal(t, []int{7, 67, 187, 247}, seconds)
	})
}

func TestCutKeepsLinesAndCharactersWhole(t *testing.T) {
	text := "ab\ncd\nef" + strings.Repeat("é", 9)
	parts := cut(text, 7)
	assert.Equal(t, "ab\ncd\n", parts[0])
	assert.Equal(t, text, strings.Join(parts, ""))
	for _, part := range parts {
		assert.True(t, utf8.ValidString(part) && len(part) <= 7, part)
	}
}

func TestSettings(t *testing.T) {
	type settings = map[string]any
	shop := settings{"endpoint": "http://shop:6060"}
	for want, given := range map[string]settings{
		"": {},
		"targets::1::endpoint is wrong: it must look like http://HOST:PORT": {"targets": []any{shop, settings{"endpoint": "shop:6060"}}},
		"targets::1::endpoint is listed twice":                              {"targets": []any{shop, shop}},
		"collection_interval must be above 0":                               {"collection_interval": "0s"},
		"timeout must be above 0":                                           {"timeout": "0s"},
		"endpoint must not be set here, but in each of targets":             shop,
	} {
		config := createDefaultConfig().(*Config)
		require.NoError(t, confmap.NewFromStringMap(given).Unmarshal(config))
		if want == "" {
			require.NoError(t, config.Validate())
			assert.Empty(t, config.Targets)
		} else {
			assert.EqualError(t, config.Validate(), want)
		}
	}
}
