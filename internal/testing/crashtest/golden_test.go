package crashtest_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/testing/crashtest"
	"github.com/otel-gocrash/gocrash/parser"
)

var update = flag.Bool("update", false, "write the golden files again")

// The cases say what is right, in part. The golden files say exactly what users get, so that no
// change to it goes unseen. A fingerprint may move only if it came from a wrong answer.
func TestGolden(t *testing.T) {
	got := map[string]string{}
	for _, f := range crashtest.Fixtures(t) {
		dumps := assemble(f.Text)
		if len(dumps) == 0 {
			got[f.Release] += f.Name + " no dump\n"
		}
		for _, d := range dumps {
			got[f.Release] += f.Name + " " + describe(d) + "\n"
		}
	}
	for release, text := range got {
		path := filepath.Join("testdata", release+".golden")
		if *update {
			require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		}
		want, err := os.ReadFile(path)
		require.NoError(t, err)
		if string(want) != text {
			t.Errorf("if these changes are right, run go test -run TestGolden -update\n%s", diff(path, text))
		}
	}
}

func describe(d *parser.Dump) string {
	r := crash.Examine(d, crash.Options{})
	culprit := "none"
	if r.Culprit != (parser.Frame{}) {
		culprit = fmt.Sprintf("%s@%s:%d", r.Culprit.Function, filepath.Base(r.Culprit.File), r.Culprit.Line)
	}
	return fmt.Sprintf("%s %s %s culprit=%s goroutines=%d groups=%d states=%s message[%d]=%.400q",
		r.Fingerprint, d.Kind, r.Cause, culprit, d.Count, len(d.Groups), fmt.Sprint(d.States)[len("map"):], len(d.Message), d.Message)
}

// diff shows the lines that differ. An assertion would print both files whole.
func diff(path, text string) []byte {
	cmd := exec.Command("diff", path, "-")
	cmd.Stdin = strings.NewReader(text)
	out, _ := cmd.CombinedOutput() // it exits with 1 for a difference
	return out
}
