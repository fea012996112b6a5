package integration

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// sandboxDir is the one directory of this machine that a test in a sandbox can write. It is empty outside.
var sandboxDir = os.Getenv("SANDBOX")

// inSandbox runs body in a copy of this test that has namespaces and cgroups of its own, and
// only a loopback network. script is of testdata/sandbox, and prepare fills sandboxDir from outside.
func inSandbox(t *testing.T, script string, prepare func(dir string), body func(*testing.T)) {
	t.Helper()
	if sandboxDir != "" {
		body(t)
		return
	}
	t.Parallel()
	if os.Getuid() != 0 {
		cannotRun(t, "only root can make the sandbox's cgroups")
	}
	probe := exec.Command("true")
	probe.SysProcAttr = newNamespaces()
	if err := probe.Run(); err != nil {
		cannotRun(t, "this machine gives no namespaces:", err)
	}
	dir, cgroups := t.TempDir(), newCgroups(t)
	prepare(dir)
	runSandbox(t, script, dir, cgroups)
}

func newNamespaces() *syscall.SysProcAttr {
	ids := []syscall.SysProcIDMap{{Size: 65536}}
	return &syscall.SysProcAttr{
		Cloneflags: syscall.CLONE_NEWUSER | syscall.CLONE_NEWPID | syscall.CLONE_NEWNS |
			syscall.CLONE_NEWNET | syscall.CLONE_NEWUTS | syscall.CLONE_NEWIPC,
		UidMappings: ids, GidMappings: ids, GidMappingsEnableSetgroups: true,
		Setsid: true, Pdeathsig: syscall.SIGKILL,
	}
}

func runSandbox(t *testing.T, script, dir string, cgroups []string) {
	t.Helper()
	runtime.LockOSThread() // Pdeathsig comes when the thread ends
	defer runtime.UnlockOSThread()
	self, err := os.Executable()
	require.NoError(t, err)
	status, statusWriter, err := os.Pipe()
	require.NoError(t, err)
	defer status.Close()
	output, err := os.Create(filepath.Join(dir, "output"))
	require.NoError(t, err)
	defer output.Close()

	cmd := exec.Command("testdata/sandbox/enter.sh", "testdata/sandbox/"+script, self, "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env = []string{
		"PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
		"SANDBOX=" + dir, "SANDBOX_CGROUPS=" + strings.Join(cgroups, " "),
	}
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles, cmd.SysProcAttr = output, output, []*os.File{statusWriter}, newNamespaces()
	require.NoError(t, errors.Join(cmd.Start(), statusWriter.Close(), status.SetReadDeadline(time.Now().Add(3*patience))))
	code, err := bufio.NewReader(status).ReadString('\n')
	_ = cmd.Process.Kill() // and with it every process in the sandbox
	_ = cmd.Wait()         // reports the kill

	log := read(t, output.Name())
	t.Log("in the sandbox:\n" + log)
	require.NoError(t, err)
	require.Equal(t, "0\n", code)
	require.Contains(t, log, "--- PASS: "+t.Name())
}

// newCgroups makes a child of each cgroup that this process is in, so that their limits still hold.
func newCgroups(t *testing.T) (dirs []string) {
	t.Helper()
	name := "gocrash-test-" + rand.Text()
	for _, line := range lines(read(t, "/proc/self/cgroup")) {
		fields := strings.SplitN(line, ":", 3)
		hierarchy := filepath.Join("/sys/fs/cgroup", cmp.Or(strings.TrimPrefix(fields[1], "name="), "unified"))
		if !exists(hierarchy) {
			hierarchy = filepath.Dir(hierarchy) // version 2 alone
		}
		parent := filepath.Join(hierarchy, fields[2])
		dir := filepath.Join(parent, name)
		if err := os.Mkdir(dir, 0o755); err != nil {
			cannotRun(t, "this machine gives no cgroup:", err)
		}
		t.Cleanup(func() { await(t, "the removal of "+dir, func() bool { return removeCgroup(dir) == nil }) })
		if fields[1] == "cpuset" { // a new one has no processor and no memory
			for _, file := range []string{"cpuset.cpus", "cpuset.mems"} {
				require.NoError(t, os.WriteFile(filepath.Join(dir, file), []byte(read(t, parent, file)), 0o600))
			}
		}
		dirs = append(dirs, dir)
	}
	return dirs
}

func removeCgroup(top string) error {
	var dirs []string
	err := filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			dirs = append(dirs, path)
		}
		return err
	})
	for _, dir := range slices.Backward(dirs) {
		err = errors.Join(err, os.Remove(dir))
	}
	return err
}

// buildMortal puts the program of testdata/mortal into dir.
func buildMortal(t *testing.T, dir string) {
	t.Helper()
	run(t, "testdata/mortal", []string{"CGO_ENABLED=0"}, "go", "build", "-trimpath", "-buildvcs=false", "-o", dir+"/mortal")
}

// A tally counts deaths by "WORKLOAD TYPE".
type tally map[string]int

// tallies returns what the records and the counters say. It waits for the death of the workload
// last, which the test has caused after all others, so that one too many has shown by then.
func tallies(t *testing.T, store *sink, metrics, last string) (records, counters tally) {
	t.Helper()
	await(t, "the last death", func() bool {
		return store.count("service.name")[last] > 0 && scrape(t, metrics).Select("gocrash_dumps_total", "gocrash_workload", last).Sum() > 0
	})
	records, counters = tally{}, tally{}
	for _, dump := range store.dumps() {
		records[fmt.Sprint(dump.Str("service.name"), " ", dump.Str("gocrash.type"))]++
	}
	for _, sample := range scrape(t, metrics).Select("gocrash_dumps_total") {
		if sample.Value > 0 {
			counters[fmt.Sprint(sample.Labels["gocrash_workload"], " ", sample.Labels["gocrash_type"])] += int(sample.Value)
		}
	}
	return records, counters
}

// stated returns the values that an attribute has in a workload's dumps, each once.
func stated(store *sink, workload, attribute string) []string {
	var values []string
	for _, dump := range store.dumps() {
		if dump.Str("service.name") == workload {
			values = append(values, dump.Str(attribute))
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}
