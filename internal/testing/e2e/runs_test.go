package e2e

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
)

// shippedSettings are those of the configurations in deploy/.
const shippedSettings = "processors::go_crash: {storage: file_storage, exits: true, context_lines: 20, release_field: service.version}"

// A node is a collector that reads pods' logs as the kubelet lays them out, and the kernel's and systemd's in host.log.
type node struct{ *pipeline }

func startNode(t *testing.T, settings ...string) node {
	return node{startPipeline(t, slices.Concat([]string{
		shippedSettings, tailing, "processors::go_crash::idle_timeout: 500ms",
		`receivers::file_log/pods: {include: ["${env:FILES}/*/*/*.log"], start_at: beginning, include_file_path: true, storage: file_storage,` +
			` poll_interval: 100ms, retry_on_failure: {enabled: true}, operators: [{type: container}]}`,
		"service::pipelines::logs::receivers: [otlp, file_log, file_log/pods]",
	}, settings)...)}
}

const podUID = "968a06fb-9ab9-4819-8caf-0392ddff3d9b"

// A runLog writes a run's lines as a container runtime does.
type runLog struct {
	node node
	name string
	mu   sync.Mutex
}

func (n node) run(pod, uid string, restarts int) *runLog {
	dir := filepath.Join("shop_"+pod+"_"+uid, "app")
	require.NoError(n.t, os.MkdirAll(filepath.Join(n.files, dir), 0o700))
	return &runLog{node: n, name: filepath.Join(dir, fmt.Sprint(restarts, ".log"))}
}

func (l *runLog) say(channel string, lines ...string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	lines = slices.Clone(lines)
	for i, line := range lines {
		lines[i] = fmt.Sprint(time.Now().UTC().Format(time.RFC3339Nano), " ", channel, " F ", line)
	}
	l.node.appendTo(l.name, lines...)
}

type channelWriter struct {
	log     *runLog
	channel string
	partial []byte
	logged  func(text []byte) // is called once whole lines have their time
}

func (w *channelWriter) Write(text []byte) (int, error) {
	w.partial = append(w.partial, text...)
	if end := bytes.LastIndexByte(w.partial, '\n'); end >= 0 {
		w.log.say(w.channel, strings.Split(string(w.partial[:end]), "\n")...)
		w.logged(w.partial[:end])
		w.partial = w.partial[end+1:]
	}
	return len(text), nil
}

// execute runs a program, and closes its input once a fatal record is in the log.
func (l *runLog) execute(program string, args ...string) {
	cmd := exec.Command(program, args...)
	input, err := cmd.StdinPipe()
	if err != nil {
		l.node.t.Error(err)
		return
	}
	logged := func(text []byte) {
		if bytes.Contains(text, []byte("level=fatal")) {
			assert.NoError(l.node.t, input.Close())
		}
	}
	cmd.Stdout, cmd.Stderr = &channelWriter{log: l, channel: "stdout", logged: logged}, &channelWriter{log: l, channel: "stderr", logged: logged}
	assert.Error(l.node.t, cmd.Run())
}

// awaitLines waits until an ordinary line has left so many times.
func (n node) awaitLines(text string, count int) {
	require.NoError(n.t, n.Await(text, func() bool {
		return len(slices.DeleteFunc(n.records().Named(""), func(r collectortest.Record) bool { return r.Body().Str() != text })) >= count
	}))
}

// deaths stops the collector, which reports all that it knows of, and returns each death once by its id.
func (n node) deaths() map[string][]collectortest.Record {
	require.NoError(n.t, n.Stop())
	byName, ids := map[string][]collectortest.Record{}, map[string]bool{}
	for _, dump := range n.records().Named(schema.EventDump) {
		if name := dump.Str("k8s.pod.name") + dump.Str(schema.SubjectUnit); !ids[dump.Str(schema.ID)] {
			byName[name], ids[dump.Str(schema.ID)] = append(byName[name], dump), true
		}
	}
	return byName
}

func TestEachRunOfARealServerDiesOnceWithItsOwnWords(t *testing.T) {
	t.Parallel()
	server := filepath.Join(t.TempDir(), "server")
	out, err := exec.Command("go", "build", "-trimpath", "-o", server, "testdata/server/main.go").CombinedOutput()
	require.NoError(t, err, string(out))

	const busy = `listen tcp 127\.0\.0\.1:\d+: bind: address already in use$`
	want := map[string]string{
		"busy-port": "^exit: Listen error: " + busy, "child": "^exit: Listen error: " + busy, "fatal": "^exit: " + busy,
		"silent": "^exit: $", "rows": "^panic: boom$",
	}
	n := startNode(t, "processors::go_crash::idle_timeout: 1h") // a slow machine must not decide
	var pods sync.WaitGroup
	for way := range want {
		pods.Go(func() {
			for restarts, word := range []string{"orders", "invoices"} {
				n.run(way, podUID, restarts).execute(server, way, word)
			}
			n.run(way, podUID, 2).say("stdout", "the last run")
		})
	}
	pods.Wait()
	// Other languages' loggers go on after a fatal record.
	n.run("node", podUID, 0).say("stdout", `{"level":"fatal","time":1767348000000,"pid":1,"hostname":"node","msg":"lost a peer"}`,
		"F, [2026-01-02T10:00:00.000000 #1] FATAL -- : lost a peer")
	n.awaitLines("the last run", len(want))
	n.run("marker", podUID, 0).say("stdout", "a later poll")
	n.awaitLines("a later poll", 1)

	deaths := n.deaths()
	assert.Empty(t, deaths["node"])
	for way, pattern := range want {
		require.Len(t, deaths[way], 2, way)
		for _, death := range deaths[way] {
			assert.Regexp(t, pattern, death.Str(schema.Type)+": "+death.Str(schema.ExceptionMessage), way)
			assert.Equal(t, "v1.2.3", death.Str(schema.Release), way)
			assert.Equal(t, deaths[way][0].Str(schema.BugID), death.Str(schema.BugID), way)
		}
	}
}

func TestContainersInBackOffAreNotForgotten(t *testing.T) {
	t.Parallel()
	const waiting, talking = 20, 330
	n := startNode(t)
	for pod := range waiting {
		n.run(fmt.Sprint("waits-", pod), podUID, 0).say("stderr", "cannot connect to db")
	}
	n.awaitLines("cannot connect to db", waiting)
	for pod := range talking {
		n.send(fmt.Sprint("talks-", pod), slices.Repeat([]string{strings.Repeat("x", 1<<10)}, 70))
	}
	assert.Contains(t, n.Log(), "The limit on last_lines was reached")
	for pod := range waiting {
		n.run(fmt.Sprint("waits-", pod), podUID, 1).say("stderr", "starting")
	}
	n.awaitLines("starting", waiting)
	deaths := n.deaths()
	require.Len(t, deaths, waiting)
	for pod, exits := range deaths {
		require.Len(t, exits, 1, pod)
		assert.Equal(t, "cannot connect to db", exits[0].Str(schema.ExceptionMessage), pod)
	}
}

func TestADeathInBackOffOutlivesTheCollector(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGHUP, syscall.SIGKILL} {
		n := startNode(t)
		n.run("shop-0", podUID, 0).say("stderr", "level=info service.version=v1.2.3", "cannot connect to db")
		n.awaitLines("cannot connect to db", 1)
		if signal == syscall.SIGKILL { // the lines are stored once the container has been quiet for a while
			require.NoError(t, n.Await("the last words in storage", func() bool {
				stored, err := os.ReadFile(filepath.Join(n.storage, journalFile))
				return err == nil && bytes.Contains(stored, []byte(`"lines":`))
			}))
			n.send("later", collectortest.Lines(crowd(t, 3))) // its write follows that one
		}
		n.restart(signal)
		n.run("shop-0", podUID, 1).say("stderr", "starting")
		n.awaitLines("starting", 1)
		exits := n.deaths()["shop-0"]
		require.Len(t, exits, 1, signal)
		assert.Equal(t, []string{"cannot connect to db", "v1.2.3"}, []string{exits[0].Str(schema.ExceptionMessage), exits[0].Str(schema.Release)}, signal)
	}
}

// A signal cancels the receiver's batch, which it then reads again beside the next run's log.
func TestLastWordsThatAreUnderWayAtARestartCountOnce(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGHUP, syscall.SIGKILL} {
		n := startNode(t)
		n.setBackend(staysSilent)
		n.run("shop-0", podUID, 0).say("stderr", "cannot connect to db")
		n.awaitLines("cannot connect to db", 1)
		n.setBackend(accepts)
		n.restart(signal)
		n.run("shop-0", podUID, 1).say("stderr", "starting")
		n.awaitLines("starting", 1)
		n.awaitLines("cannot connect to db", 2)
		exits := n.deaths()["shop-0"]
		require.Len(t, exits, 1, signal)
		assert.Equal(t, "cannot connect to db", exits[0].Str(schema.ExceptionMessage), signal)
	}
}

// The kernel's lines are written here: a test may not read the machine's own.
func TestAKillForMemoryCountsOnce(t *testing.T) {
	t.Parallel()
	const staticUID = "0f3c7d2e9b1a4c5d8e6f7a8b9c0d1e2f"
	n := startNode(t, "processors::go_crash::idle_timeout: 1h")
	var clock time.Time // of the host's lines, which a slow disk must not drive apart
	host := func(tag string, texts ...string) {
		for _, text := range texts {
			clock = cmp.Or(clock, time.Now()).Add(10 * time.Microsecond)
			n.appendTo("host.log", clock.UTC().Format("2006-01-02T15:04:05.000000Z07:00")+" node-1 "+tag+": "+text)
		}
	}
	kill := func(cgroup string, pid int, wholeGroup bool) {
		killed := "Memory cgroup out of memory: Killed process %d (app) total-vm:58868kB, anon-rss:51200kB, file-rss:0kB, shmem-rss:0kB"
		host("kernel", fmt.Sprintf("oom-kill:constraint=CONSTRAINT_MEMCG,nodemask=(null),task_memcg=%s,task=app,pid=%d,uid=0", cgroup, pid), fmt.Sprintf(killed, pid))
		if wholeGroup {
			host("kernel", "Tasks in "+cgroup+" are going to be killed due to memory.oom.group set", fmt.Sprintf(killed, pid-1), fmt.Sprintf(killed, pid))
		}
	}
	childUID := strings.Replace(podUID, "9", "1", 1)
	pods := map[string]string{"group": podUID, "static": staticUID, "child": childUID}
	for pod, uid := range pods {
		n.run(pod, uid, 0).say("stderr", "loading")
	}
	n.awaitLines("loading", len(pods))
	kill("/kubepods/pod"+podUID+"/0f", 10, true)
	kill("/kubepods/pod"+staticUID+"/0f", 20, true)
	kill("/kubepods/pod"+childUID+"/0f", 30, false)
	kill("/system.slice/newer.service", 40, true)
	host("systemd[1]", "newer.service: The kernel OOM killer killed some processes in this unit.", "newer.service: Main process exited, code=killed, status=9/KILL")
	kill("/system.slice/parent.service", 50, false)
	host("systemd[1]", "parent.service: A process of this unit has been killed by the OOM killer.")
	n.appendTo("host.log", "the end")
	n.awaitLines("the end", 1)
	n.run("group", podUID, 1).say("stderr", "starting")
	n.run("static", staticUID, 1).say("stderr", "starting")
	n.awaitLines("starting", 2)

	var got []string
	for name, exits := range n.deaths() {
		for _, exit := range exits {
			assert.Equal(t, "oom_kill: killed for memory with 50 MiB in use", exit.Str(schema.Cause)+": "+exit.Str(schema.ExceptionMessage), name)
			got = append(got, name)
		}
	}
	assert.ElementsMatch(t, []string{"group", "static", "newer.service"}, got)
}

func TestLinesThatAreReadAgainCountForNothing(t *testing.T) {
	t.Parallel()
	p := startPipeline(t, shippedSettings, tailing, neverIdle, "receivers::file_log::include_file_record_offset: true")
	crash := trimmed(crowd(t, 3))
	p.appendTo("shop.log", slices.Concat([]string{"starting"}, crash, []string{"starting"}, crash, []string{"level=info msg=up"})...)
	node{p}.awaitLines("level=info msg=up", 1)
	require.NoError(t, p.Stop())
	// This is the worst that a kill can do to the receiver.
	checkpoints, err := filepath.Glob(filepath.Join(p.storage, "receiver_*"))
	require.NoError(t, err)
	require.NotEmpty(t, checkpoints)
	for _, file := range checkpoints {
		require.NoError(t, os.Remove(file))
	}
	p.appendTo("shop.log", slices.Concat(crash, []string{"level=info msg=end"})...)
	p.start()
	node{p}.awaitLines("level=info msg=end", 1)
	assert.Len(t, node{p}.deaths()[""], 3)
}
