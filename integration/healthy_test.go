package integration

import (
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
	"github.com/otel-gocrash/gocrash/parser"
)

// clients is more than a pile-up needs.
const clients = 150

// A healthyServer is a real one, with the requests that keep it idle or busy.
type healthyServer struct {
	command    string // ADDRESS, PEER and DIR are filled in
	config     string // of DIR/config.yaml
	ready      string
	work, hold request // hold is a request that stays open, or else one that leaves an idle connection
}

type request struct{ path, body string }

func TestHealthyServersGetNoFinding(t *testing.T) {
	t.Parallel()
	query, alert := request{"/api/v1/query?query=count(up)", ""}, request{"/api/v2/alerts", `[{"labels": {"alertname": "Test"}}]`}
	for name, s := range map[string]healthyServer{
		"Prometheus": {
			command: "prometheus --config.file=DIR/config.yaml --storage.tsdb.path=DIR/data --web.listen-address=ADDRESS",
			config:  "scrape_configs: [{job_name: self, scrape_interval: 5s, static_configs: [{targets: ['ADDRESS']}]}]",
			ready:   "/-/ready", work: query, hold: query,
		},
		"Alertmanager": {
			command: "prometheus-alertmanager --config.file=DIR/config.yaml --storage.path=DIR --web.listen-address=ADDRESS --cluster.listen-address=",
			config:  "{route: {receiver: none}, receivers: [{name: none}]}",
			ready:   "/-/ready", work: alert, hold: alert,
		},
		"etcd": {
			command: kubernetesTool("etcd") + " --enable-pprof --data-dir=DIR/data --listen-client-urls=http://ADDRESS --advertise-client-urls=http://ADDRESS" +
				" --listen-peer-urls=http://PEER --initial-advertise-peer-urls=http://PEER --initial-cluster=default=http://PEER",
			ready: "/health", work: request{"/v3/kv/put", `{"key": "YQ==", "value": "Yg=="}`}, hold: request{"/v3/watch", `{"create_request": {"key": "Yw=="}}`},
		},
		"VictoriaLogs": {
			command: filepath.Join(root, ".build/tools/victoria-logs") + " -httpListenAddr=ADDRESS -storageDataPath=DIR/data",
			ready:   "/health", work: request{"/insert/jsonline", `{"_msg": "hello"}`}, hold: request{"/select/logsql/query?query=hello", ""},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s.check(t)
		})
	}
}

func (s healthyServer) check(t *testing.T) {
	dir, address := t.TempDir(), collectortest.Address(t)
	fill := strings.NewReplacer("ADDRESS", address, "PEER", collectortest.Address(t), "DIR", dir)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "config.yaml"), []byte(fill.Replace(s.config)), 0o600))
	base := "http://" + address
	serve(t, answers(base+s.ready), "sh", "-c", fill.Replace("echo $$ > DIR/pid; exec "+s.command+" 2> DIR/log"))

	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	for range clients {
		running.Go(func() { s.hold.send(ctx, &http.Client{Transport: new(http.Transport)}, base) })
	}
	// The second collection starts the goroutines' clocks.
	for range 2 {
		time.Sleep(5 * time.Second)
		get(base + "/debug/pprof/heap?gc=1")
	}
	time.Sleep(2*time.Minute + 5*time.Second)
	_, profile := get(base + "/debug/pprof/goroutine?debug=2")
	assert.GreaterOrEqual(t, assertHealthy(t, "idle", profile).MaxWait, 2*time.Minute)

	var served atomic.Int64
	for range clients {
		running.Go(func() {
			client := &http.Client{Transport: new(http.Transport)}
			s.work.send(ctx, client, base)
			served.Add(1)
			for ctx.Err() == nil {
				s.work.send(ctx, client, base)
			}
		})
	}
	// A server may have closed the idle connections by now, so only these make up the count.
	await(t, "an answer to each client", func() bool { return served.Load() == clients })
	for range 5 {
		time.Sleep(500 * time.Millisecond)
		_, profile = get(base + "/debug/pprof/goroutine?debug=2")
		assert.Greater(t, assertHealthy(t, "under load", profile).Count, clients)
	}

	text, err := os.ReadFile(filepath.Join(dir, "pid"))
	require.NoError(t, err)
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	require.NoError(t, err)
	require.NoError(t, syscall.Kill(pid, syscall.SIGQUIT))
	await(t, "the server's end", func() bool { return syscall.Kill(pid, 0) != nil })
	text, err = os.ReadFile(filepath.Join(dir, "log"))
	require.NoError(t, err)
	assertHealthy(t, "SIGQUIT under load", string(text))
}

// send ignores failures, because the server is stopped in the middle of its work.
func (r request) send(ctx context.Context, client *http.Client, base string) {
	post, _ := http.NewRequestWithContext(ctx, http.MethodPost, base+r.path, strings.NewReader(r.body))
	post.Header.Set("Content-Type", "application/json")
	response, err := client.Do(post)
	if err == nil {
		_, _ = io.Copy(io.Discard, response.Body)
		response.Body.Close()
	}
}

func assertHealthy(t *testing.T, when, text string) *parser.Dump {
	t.Helper()
	dumps, err := parser.Parse(strings.NewReader(text))
	require.NoError(t, err)
	require.Len(t, dumps, 1, when)
	r := crash.Examine(dumps[0], crash.Options{})
	assert.Subset(t, []schema.FindingKind{schema.LockContention}, r.FindingKinds(), "%s: %s", when, r.Diagnosis)
	return dumps[0]
}
