// Package collectortest runs a built collector and reads what it exports. It serves the
// end-to-end tests, the benchmarks and the demo.
package collectortest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// patience bounds every wait. It is long, because it only ends a run that has failed anyway.
const patience = 2 * time.Minute

// Options say how to run a collector.
type Options struct {
	Binary string   // bin/otelcol-gocrash if empty
	Config string   // YAML, laid over a base that turns the collector's own metrics off
	Args   []string // further flags
	Env    []string // further variables, as KEY=value
}

// A Collector is a running collector process.
type Collector struct {
	cmd     *exec.Cmd
	logPath string
	exited  chan struct{}
	exitErr error // set before exited is closed
}

// Root returns the top of the checkout that holds the working directory.
func Root() (string, error) {
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "builder-config.yaml")); err == nil {
			return dir, nil
		}
	}
	return "", errors.Join(errors.New("the working directory is outside gocrash's checkout"), err)
}

func defaultBinary() (string, error) {
	root, err := Root()
	if err != nil {
		return "", err
	}
	path := filepath.Join(root, "bin", "otelcol-gocrash")
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("run `make build` first: %w", err)
	}
	return path, nil
}

// Launch starts a collector, and waits until it is ready.
// Its configuration and its log go into dir.
func Launch(dir string, opts Options) (*Collector, error) {
	if opts.Binary == "" {
		var err error
		if opts.Binary, err = defaultBinary(); err != nil {
			return nil, err
		}
	}
	config := filepath.Join(dir, "collector.yaml")
	if err := os.WriteFile(config, []byte(opts.Config), 0o600); err != nil {
		return nil, err
	}
	log, err := os.Create(filepath.Join(dir, "collector.stderr"))
	if err != nil {
		return nil, err
	}
	defer log.Close()

	cmd := exec.Command("sh", append([]string{
		"-c", `trap "" INT; exec "$0" "$@"`, opts.Binary, // see takesSignals
		"--config=yaml:service::telemetry::metrics::level: none", // two runs cannot share their fixed port
		"--config=file:" + config,
	}, opts.Args...)...)
	cmd.Env = append(append(os.Environ(), "INBOX="+filepath.Join(dir, "inbox")), opts.Env...)
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	c := &Collector{cmd: cmd, logPath: log.Name(), exited: make(chan struct{})}
	go func() {
		c.exitErr = cmd.Wait()
		close(c.exited)
	}()
	if err := c.Await("start-up", func() bool { return c.starts() > 0 && c.takesSignals() }); err != nil {
		c.Kill()
		return nil, err
	}
	return c, nil
}

func (c *Collector) starts() int { return strings.Count(c.Log(), "Everything is ready") }

// takesSignals reports whether SIGTERM and SIGHUP no longer kill the collector, which says that it is ready a moment
// before that. It asks for SIGINT with them, and so stops ignoring it. Only Linux shows this.
func (c *Collector) takesSignals() bool {
	var ignored uint64
	return c.scanStatus("SigIgn:", "%x", &ignored) != nil || ignored&(1<<(syscall.SIGINT-1)) == 0
}

// scanStatus reads a field of what Linux says of the process.
func (c *Collector) scanStatus(field, format string, value *uint64) error {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", c.cmd.Process.Pid))
	if err != nil {
		return err
	}
	_, rest, _ := strings.Cut(string(status), field)
	if _, err := fmt.Sscanf(rest, format, value); err != nil {
		return fmt.Errorf("reading %s %w", field, err)
	}
	return nil
}

// Reload has the collector shut its components down and start them again, and waits until it is ready.
func (c *Collector) Reload() error {
	before := c.starts()
	if err := c.cmd.Process.Signal(syscall.SIGHUP); err != nil {
		return err
	}
	return c.Await("the reload", func() bool { return c.starts() > before })
}

// Await polls until done reports true. It fails if the collector exits first, or after two minutes.
func (c *Collector) Await(what string, done func() bool) error {
	deadline := time.After(patience)
	for !done() {
		select {
		case <-c.exited:
			return fmt.Errorf("waiting for %s: the collector exited with %s:\n%s", what, c.cmd.ProcessState, c.Log())
		case <-deadline:
			return fmt.Errorf("waiting for %s: nothing after %s:\n%s", what, patience, c.Log())
		case <-time.After(20 * time.Millisecond):
		}
	}
	return nil
}

// Stop shuts the collector down in good order, which flushes what it holds.
func (c *Collector) Stop() error {
	if err := c.cmd.Process.Signal(syscall.SIGTERM); err != nil && !errors.Is(err, os.ErrProcessDone) {
		c.Kill()
		return err
	}
	select {
	case <-c.exited:
	case <-time.After(patience):
		c.Kill()
	}
	if c.exitErr != nil {
		return fmt.Errorf("stopping the collector: %w:\n%s", c.exitErr, c.Log())
	}
	return nil
}

// Kill ends the collector with SIGKILL, if it still runs.
func (c *Collector) Kill() {
	_ = c.cmd.Process.Kill() // fails only if it has ended
	<-c.exited
}

// Log returns what the collector has printed so far.
func (c *Collector) Log() string {
	text, err := os.ReadFile(c.logPath)
	if err != nil {
		return err.Error()
	}
	return string(text)
}

// CPUTime waits for the collector to end, and returns the user and system time that it took.
func (c *Collector) CPUTime() time.Duration {
	<-c.exited
	return c.cmd.ProcessState.UserTime() + c.cmd.ProcessState.SystemTime()
}

// PeakMemory returns the most resident memory, in bytes, that the running collector has had. It needs Linux.
func (c *Collector) PeakMemory() (int64, error) {
	var kib uint64
	err := c.scanStatus("VmHWM:", "%d", &kib)
	return int64(kib) << 10, err
}
