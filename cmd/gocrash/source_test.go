package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/schema"
)

const shopDir = "testdata/shop"

// shopOutput builds the program in shopDir, and returns what it prints as it dies.
func shopOutput(t *testing.T, scenario string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", "run", "-C", shopDir, "-trimpath", "-buildvcs=false", ".", scenario)
	cmd.Env = append(os.Environ(), "GOWORK=off", "GOTRACEBACK=", "CGO_ENABLED=0")
	out, err := cmd.CombinedOutput()
	require.Error(t, err)
	return string(out)
}

func TestACycleIsDrawnWithItsLines(t *testing.T) {
	t.Parallel()
	dump := shopOutput(t, "cycle")
	got := built(t, "", dump, "--source", shopDir)
	assert.Equal(t, "gocrash: listing the packages in testdata/shop\n", got.err)

	doc, err := os.ReadFile("../../docs/command.md")
	require.NoError(t, err)
	chain, id := regexp.MustCompile(`  Chain .*\n( {15}.*\n)+`), regexp.MustCompile(`goroutine \d+`)
	want := id.ReplaceAllString(chain.FindString(string(doc)), "goroutine N")
	require.Contains(t, want, "37 │ stock.mu.Lock()")
	assert.Equal(t, want, id.ReplaceAllString(chain.FindString(got.out), "goroutine N"))

	fields := jsonLines(t, built(t, "", dump, "--source", shopDir, "--format=json").out)[0]
	assert.Equal(t, []any{"lock_cycle"}, fields[schema.Findings])
	assert.Contains(t, strings.Join(strings.Fields(got.out), " "), fields[schema.Diagnosis])
	assert.Contains(t, fields[schema.Diagnosis], "taken at main.go:33")
}

func TestAnAbandonedLockIsDrawnWithProgress(t *testing.T) {
	t.Parallel()
	screen := terminal{present: true, redraws: true, width: 80}
	got := runOn(console{outTerminal: screen, errTerminal: screen}, shopOutput(t, "abandoned"), "--source", shopDir)
	assert.Regexp(t, `^\r\x1b\[Klisting the packages.*reading the source: \d+ files.*\r\x1b\[K$`, got.err)
	assert.Contains(t, got.out, `
  Chain        a path that leaves it locked
                 locks it in main.(*Stock).take (main.go:42)
                    42 │ s.mu.Lock()
                 leaves in main.(*Stock).take (main.go:44)
                    44 │ return false
               goroutine 1
                 waits for Stock.mu in main.(*Stock).add (main.go:52)
                    52 │ s.mu.Lock()
`)
}

func TestAChainFromTheDumpAloneIsAGuess(t *testing.T) {
	assert.Regexp(t, `Chain +┌> goroutine 1\n +│ +probably holds `, piped(fixture(t, "deadlock")).out)
}

func TestACrashShowsItsCulpritsLines(t *testing.T) {
	got := built(t, "", shopOutput(t, "crash"), "--source", shopDir)
	assert.Empty(t, got.err, "no package is loaded")
	assert.Contains(t, got.out, `
           53  │     defer s.mu.Unlock()
         > 54  │     s.count[item]++
           55  │ }
`)
}

func TestEachOfTwoMixedDumpsIsCheckedAgainstTheSource(t *testing.T) {
	dir := tree(t, map[string]string{"main.go": "package main\n\nfunc total() {\n\tpanic(\"boom\")\n}\n"})
	for _, functions := range [][2]string{{"total", "renamed"}, {"renamed", "total"}} {
		var log strings.Builder
		for _, line := range []string{"panic: boom", "", "goroutine 1 [running]:", "main.NAME()", "\t/app/main.go:4 +0x1d"} {
			for _, function := range functions {
				log.WriteString(function + "-1  | " + strings.ReplaceAll(line, "NAME", function) + "\n")
			}
		}
		got := piped(log.String(), "--source", dir)
		assert.Regexp(t, `main.total\n +/app/main.go:4\n +2  │`, got.out)
		assert.Regexp(t, `main.renamed\n +/app/main.go:4\n +\(--source lacks`, got.out)
	}
}

func TestAWrongSourceFallsBackToTheDump(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile(filepath.Join(shopDir, "main.go"))
	require.NoError(t, err)
	dump := strings.Repeat(shopOutput(t, "cycle"), 2)
	alone := column(t, piped(dump, "--format=json").out, schema.Diagnosis)
	for says, source := range map[string]string{
		"is not the one that was built": strings.Repeat("\n", 20) + string(text),
		"does not load":                 string(text) + "var broken int = missing\n",
		"has none of the dump's":        "",
	} {
		files := map[string]string{"go.mod": "module example.com/shop\n\ngo 1.26\n"}
		if source != "" {
			files["main.go"] = source
		}
		got := built(t, tree(t, files), dump, "--source=.", "--format=json")
		assert.Equal(t, exitOK, got.code, says)
		assert.Regexp(t, says+`.*; using the dump alone\n$`, got.err)
		assert.Equal(t, 1, strings.Count(got.err, says))
		assert.Equal(t, alone, column(t, got.out, schema.Diagnosis), says)
	}

	got := piped(dump, "--source", "nowhere")
	assert.Equal(t, exitTrouble, got.code)
	assert.Contains(t, got.err, "--source: stat nowhere: ")
}
