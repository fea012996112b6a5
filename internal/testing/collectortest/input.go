package collectortest

import (
	_ "embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

//go:embed testdata/crowd/main.go
var crowdSource string

// Crowd returns the dump of a real program whose main.main panics among the given number of
// goroutines, itself included. Each step of depth adds a frame to every other stack.
func Crowd(goroutines, depth int) (string, error) {
	return Crash(crowdSource, strconv.Itoa(goroutines), strconv.Itoa(depth))
}

// Crash builds and runs a program of one file, and returns what it wrote to standard error before it died.
func Crash(source string, args ...string) (string, error) {
	dir, err := os.MkdirTemp("", "gocrash")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	for name, text := range map[string]string{"main.go": source, "go.mod": "module example.com/shop\n\ngo 1.26\n"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			return "", err
		}
	}
	build := exec.Command("go", "build", "-C", dir, "-trimpath", "-buildvcs=false", "-o", "program")
	build.Env = append(os.Environ(), "GOWORK=off", "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the program: %w\n%s", err, out)
	}

	// The runtime prints a few bytes at a time, which is slow into a pipe.
	log, err := os.Create(filepath.Join(dir, "stderr"))
	if err != nil {
		return "", err
	}
	defer log.Close()
	run := exec.Command(filepath.Join(dir, "program"), args...)
	run.Env, run.Stderr = append(os.Environ(), "GOTRACEBACK="), log
	if err := run.Run(); run.ProcessState.ExitCode() != 2 {
		return "", errors.Join(errors.New("the program did not crash"), err)
	}
	text, err := os.ReadFile(log.Name())
	return string(text), err
}

// Lines splits a text that ends in a newline.
func Lines(text string) []string {
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

// Journald puts the prefix of `journalctl -o short-precise` before each line. No two lines get the same time.
func Journald(lines []string) []string {
	start := time.Date(2026, time.March, 14, 9, 0, 0, 0, time.UTC)
	prefixed := make([]string, len(lines))
	for i, line := range lines {
		prefixed[i] = start.Add(time.Duration(i)*time.Microsecond).Format(time.StampMicro) + " node-1 shop[1479]: " + line
	}
	return prefixed
}

// InboxReceiver is the start of a file_log receiver's entry that reads what [Collector.Feed] is given.
// It deletes each file at its end, which is the only sign that the receiver gives of being done.
const InboxReceiver = `
  file_log:
    include: ["${env:INBOX}/*"]
    start_at: beginning
    delete_after_read: true
`

// Feed hands a copy of a log to an [InboxReceiver] under the given file name, and waits until it is read.
func (c *Collector) Feed(name string, log io.Reader) error {
	dir := filepath.Dir(c.logPath)
	path := filepath.Join(dir, "inbox", name)
	file, err := os.CreateTemp(dir, "")
	if err != nil {
		return err
	}
	// The receiver waits for the rest of an unfinished last line, and ignores an empty file.
	_, err = io.Copy(file, io.MultiReader(log, strings.NewReader("\n")))
	if err := errors.Join(err, file.Close(), os.MkdirAll(filepath.Dir(path), 0o700), os.Rename(file.Name(), path)); err != nil {
		return err
	}
	return c.Await("the end of "+name, func() bool {
		_, err := os.Stat(path)
		return errors.Is(err, fs.ErrNotExist)
	})
}
