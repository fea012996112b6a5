package integration

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
	"github.com/otel-gocrash/gocrash/internal/testing/livetest"
)

// watching runs the shipped configuration for a host, with some targets that are all named shop.
func watching(tb testing.TB, storeURL, interval string, endpoints ...string) deployment {
	tb.Helper()
	var targets []string
	for _, endpoint := range endpoints {
		targets = append(targets, fmt.Sprintf("{endpoint: %q, service_name: shop}", endpoint))
	}
	c := shipped(tb, "host/collector.yaml")
	c.set("receivers::go_crash/live::collection_interval", interval)
	c.set("receivers::go_crash/live::timeout", patience.String())
	return deploy(tb, c, withEnv("GOCRASH_LOGS="+tb.TempDir()+"/*.log", "GOCRASH_OTLP_ENDPOINT="+storeURL, "GOCRASH_TARGETS=["+strings.Join(targets, ", ")+"]"))
}

func TestFromLeakToAlert(t *testing.T) {
	t.Parallel()
	service, store := livetest.Start(t, livetest.Build(t), "slow-leak"), newSink(t, "")
	collector := watching(t, store.url, "1s", service.URL)
	server := startPrometheus(t, monitoring{targets: []string{collector.crashMetrics}})
	await(t, "the alert", func() bool {
		return slices.ContainsFunc(server.alerts(t), func(alert string) bool {
			return strings.HasPrefix(alert, "GoGoroutineLeak: shop probably leaks goroutines: goroutine growth in main.forwardEvents")
		})
	})
	t.Log(server.alerts(t))
	await(t, "the record", func() bool { return len(store.dumps()) > 0 })
	assert.Len(t, store.dumps(), 1)

	live := server.query(t, `gocrash_live_goroutines{gocrash_workload="shop", server_address="127.0.0.1", gocrash_goroutine_state="select"}`)
	require.Len(t, live, 1)
	assert.GreaterOrEqual(t, live[0].value, 10.0)

	// The receiver's row is closed, so it holds its own panels.
	var rows struct{ Panels []dashboard }
	require.NoError(t, json.Unmarshal([]byte(read(t, root, "deploy/grafana/dashboard.json")), &rows))
	board := readDashboard(t)
	board.Panels = rows.Panels[len(rows.Panels)-1].Panels
	require.Len(t, board.Panels, 2)
	for _, panel := range board.Panels {
		query := board.expand(t, panel.Targets[0].Expr, map[string]string{"service": "shop"})
		assert.NotEmpty(t, server.query(t, query), query)
	}
}

func TestTheLeakProfileOfTheNewestGo(t *testing.T) {
	t.Parallel()
	newest := regexp.MustCompile(`NEWEST_GO \?= (\S+)`).FindStringSubmatch(read(t, root, "make/fixtures.mk"))[1]
	service, store := livetest.Start(t, livetest.Build(t, "GOTOOLCHAIN="+newest), "unreachable"), newSink(t, "")
	watching(t, store.url, "100ms", service.URL)
	await(t, "the full dump", func() bool { return service.Stats(t).Dumps > 0 })
	await(t, "40 polls", func() bool { return service.Stats(t).Polls >= 40 && len(store.dumps()) > 0 })

	require.Len(t, store.dumps(), 1)
	dump := store.dumps()[0]
	assert.Equal(t, "goroutine leak in main.deliver", dump.Str(schema.BugTitle))
	assert.Contains(t, dump.Str(schema.Diagnosis), "started by main.leakOnce")
	stats := service.Stats(t)
	assert.Equal(t, 1, stats.Dumps)
	assert.LessOrEqual(t, stats.LastDumpAt, 10)
}

func TestRealServersUnderLoadAreLeftAlone(t *testing.T) {
	t.Parallel()
	logsAddress := collectortest.Address(t)
	logs := "http://" + logsAddress
	serve(t, answers(logs+"/health"), filepath.Join(root, ".build/tools/victoria-logs"), "-httpListenAddr="+logsAddress, "-storageDataPath="+t.TempDir())
	metrics := string(startPrometheus(t, monitoring{targets: []string{logsAddress}}))

	for name, server := range map[string]struct {
		url   string
		paths []string
	}{
		"Prometheus":   {metrics, []string{"/api/v1/query?query=" + url.QueryEscape(`count by (__name__) ({job!=""})`), "/api/v1/labels", "/metrics"}},
		"VictoriaLogs": {logs, []string{"/insert/jsonline", "/select/logsql/query?query=" + url.QueryEscape("order | stats count()"), "/metrics"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			target, err := url.Parse(server.url)
			require.NoError(t, err)
			var polls, dumps, answered atomic.Int64
			proxy := httputil.NewSingleHostReverseProxy(target)
			counter := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if r.RequestURI == "/debug/pprof/goroutine" {
					polls.Add(1)
				} else if r.URL.RawQuery != "" {
					dumps.Add(1)
				}
				proxy.ServeHTTP(w, r)
			}))
			t.Cleanup(counter.Close)
			store := newSink(t, "")
			collector := watching(t, store.url, "200ms", counter.URL)

			// The clients come one a poll, each with a connection of its own, and then go again.
			const clients, wantedPolls = 25, 200
			var load sync.WaitGroup
			for n := range int64(clients) {
				load.Go(func() {
					client := &http.Client{Transport: &http.Transport{}}
					defer client.CloseIdleConnections()
					for i := 0; polls.Load() <= wantedPolls && t.Context().Err() == nil; i++ {
						phase := polls.Load() % (2 * clients)
						if n >= min(phase, 2*clients-phase) {
							client.CloseIdleConnections()
						} else if ask(client, server.url+server.paths[i%len(server.paths)]) {
							answered.Add(1)
						}
						time.Sleep(100 * time.Millisecond)
					}
				})
			}
			await(t, "the polls", func() bool { return polls.Load() > wantedPolls })
			load.Wait()

			t.Logf("%d requests were answered in %d polls", answered.Load(), polls.Load())
			assert.Greater(t, answered.Load(), int64(wantedPolls))
			assert.Zero(t, dumps.Load())
			assert.Empty(t, store.records())
			assert.Zero(t, scrape(t, collector.ownMetrics).Select("otelcol_receiver_gocrash_failed_polls").Sum())
			assert.Positive(t, scrape(t, collector.crashMetrics).Select("gocrash_live_goroutines").Sum())
		})
	}
}

func ask(client *http.Client, address string) (ok bool) {
	method, body := http.MethodGet, ""
	if strings.Contains(address, "/insert/") {
		method, body = http.MethodPost, strings.Repeat(`{"_msg":"order placed"}`+"\n", 50)
	}
	request, err := http.NewRequest(method, address, strings.NewReader(body))
	if err != nil {
		return false
	}
	response, err := client.Do(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	return err == nil && response.StatusCode == http.StatusOK
}
