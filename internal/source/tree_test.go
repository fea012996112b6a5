package source_test

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/source"
	"github.com/otel-gocrash/gocrash/parser"
)

const (
	goMod = "module example.com/till\n\ngo 1.26\n"

	tillMain = `package main

import "example.com/till/drawer"

func main() {
	new(drawer.Drawer).Open()
}
`
	tillDrawer = `package drawer

import "sync"

type Drawer struct {
	mu    sync.Mutex
	coins int
}

func (d *Drawer) Open() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.count()
	d.coins = 0
}

func (d *Drawer) count() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.coins++
}
`
	reading = "drawer.(*Drawer).Open (drawer.go:13) holds Drawer.mu, taken at drawer.go:11, and waits for it in drawer.(*Drawer).count (drawer.go:18)."
)

// till writes a program that deadlocks, with some files changed. An empty text leaves a file out.
func till(t *testing.T, changed map[string]string) string {
	t.Helper()
	files := map[string]string{"go.mod": goMod, "cmd/till/main.go": tillMain, "drawer/drawer.go": tillDrawer}
	maps.Copy(files, changed)
	dir := t.TempDir()
	for name, text := range files {
		if text != "" {
			require.NoError(t, os.MkdirAll(filepath.Join(dir, filepath.Dir(name)), 0o700))
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
		}
	}
	return dir
}

func drawerWith(old, replacement string) map[string]string {
	return map[string]string{"drawer/drawer.go": strings.Replace(tillDrawer, old, replacement, 1)}
}

func tillDump(t *testing.T, flags ...string) *parser.Dump {
	t.Helper()
	return dumpsOf(t, build(t, filepath.Join(till(t, nil), "cmd/till"), flags...))[0]
}

func TestTheSourceIsFoundWhereverItWasBuilt(t *testing.T) {
	link := filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Symlink(till(t, nil), link))
	nested := till(t, map[string]string{
		"go.mod": "", "cmd/till/main.go": "", "drawer/drawer.go": "",
		"till/go.mod": goMod, "till/cmd/till/main.go": tillMain, "till/drawer/drawer.go": tillDrawer,
	})
	trees := map[string]string{
		"another directory":   till(t, nil),
		"a part of a module":  filepath.Join(till(t, nil), "cmd/till"),
		"above a module":      nested,
		"a link":              link,
		"saved on Windows":    till(t, map[string]string{"drawer/drawer.go": "\uFEFF" + strings.ReplaceAll(tillDrawer, "\n", "\r\n")}),
		"files of equal name": till(t, map[string]string{"cmd/other/main.go": "package main\n\nfunc main() {}\n", "old/drawer.go": "package old\n"}),
		"a broken neighbour":  till(t, map[string]string{"draft/draft.go": "package draft\n\nvar x int = nil\n"}),
	}
	dumps := []*parser.Dump{tillDump(t), tillDump(t, "-trimpath"), tillDump(t, "-gcflags=-N -l")}
	for name, dir := range trees {
		tree := openTree(t, dir)
		for _, d := range dumps {
			r := examine(t, tree, d)
			require.Contains(t, r.Diagnosis, reading, name)
			line, _ := lineAt(tree, r.Findings[0].Edges[0].TakenAt)
			assert.Equal(t, "\td.mu.Lock()", line, name)
		}
	}
}

func TestAnotherSourceIsRefused(t *testing.T) {
	const differs, broken = "is not the one that was built: ", "does not load: "
	d := tillDump(t, "-trimpath")
	for want, changed := range map[string]map[string]string{
		differs + "drawer/drawer.go:18 does not call Lock":                drawerWith("import", "// one more line\nimport"),
		differs + "drawer/drawer.go:13 makes no call":                     drawerWith("d.count()\n\td.coins = 0", "d.coins = 0\n\td.count()"),
		differs + "drawer/drawer.go:18 is not in drawer.(*Drawer).count":  drawerWith(") count()", ") tally()"),
		differs + "drawer/drawer.go:18 is past the file's end":            {"drawer/drawer.go": "package drawer\n"},
		differs + "example.com/till/drawer has no file drawer.go":         {"drawer/drawer.go": "", "drawer/box.go": tillDrawer},
		"has none of the dump's functions":                                {"drawer/drawer.go": "", "cmd/till/main.go": ""},
		broken + "drawer/drawer.go:14:12: undefined: zero":                drawerWith("= 0", "= zero"),
		broken + "no required module provides package example.com/absent": drawerWith(`import "sync"`, `import ("sync"; _ "example.com/absent")`),
		broken + "go: errors parsing go.mod: go.mod:4: unknown directive": {"go.mod": goMod + "wrong\n"},
		broken + "drawer.go is left out of the build here":                drawerWith("package drawer\n\nimport \"sync\"\n\n", "//go:build never\n\npackage drawer; import \"sync\"\n\n"),
	} {
		code, err := openTree(t, till(t, changed)).Load(withoutSource(d))
		assert.Nil(t, code)
		assert.ErrorContains(t, err, want)
	}
}

func TestLinesOfAnotherVersionAreNotShown(t *testing.T) {
	d := tillDump(t, "-trimpath")
	frame := d.First.Frames[len(d.First.Frames)-2]
	same, shifted := openTree(t, till(t, nil)), openTree(t, till(t, drawerWith("import", "\nimport")))
	assert.Equal(t, []source.Line{{Number: 12, Text: "\tdefer d.mu.Unlock()"}, {Number: 13, Text: "\td.count()"}, {Number: 14, Text: "\td.coins = 0"}}, same.Lines(frame, 1))
	require.Error(t, shifted.Check(withoutSource(d)))
	assert.Empty(t, shifted.Lines(frame, 1))
}

func TestATestThatHangsIsRead(t *testing.T) {
	dir := till(t, map[string]string{"drawer/drawer_test.go": `package drawer

import "testing"

func TestCount(t *testing.T) {
	var d Drawer
	d.mu.Lock()
	d.count()
}
`})
	executable := filepath.Join(t.TempDir(), "test")
	out, err := exec.Command("go", "-C", dir, "test", "-c", "-vet=off", "-o", executable, "./drawer").CombinedOutput()
	require.NoError(t, err, "%s", out)
	r := examine(t, openTree(t, dir), dumpsOf(t, executable)[0])
	assert.Contains(t, r.Diagnosis, "drawer.TestCount (drawer_test.go:8) holds Drawer.mu, taken at drawer_test.go:7")
}

func TestAProgramOutsideAnyModuleIsRead(t *testing.T) {
	dir := t.TempDir()
	text := strings.Replace(tillDrawer, "package drawer", "package main", 1) + "\nfunc main() { new(Drawer).Open() }\n"
	require.NoError(t, os.WriteFile(filepath.Join(dir, "main.go"), []byte(text), 0o600))
	r := examine(t, openTree(t, dir), dumpsOf(t, build(t, dir, "main.go"))[0])
	assert.Contains(t, r.Diagnosis, "holds Drawer.mu, taken at main.go:11")
}

func TestPackagesLoadOnceAndOnlyForAHang(t *testing.T) {
	var steps []string
	tree, err := source.Open(till(t, nil), func(step string) { steps = append(steps, step) })
	require.NoError(t, err)
	hang := tillDump(t, "-trimpath")

	crash := parser.Group{Count: 1, State: "running", Stack: parser.Stack{Frames: hang.First.Frames[len(hang.First.Frames)-2:]}}
	examine(t, tree, &parser.Dump{Kind: parser.Panic, Count: 1, First: crash, Groups: []parser.Group{crash}})
	examine(t, tree, &parser.Dump{Kind: parser.StackDump, Count: 1, First: crash, Groups: []parser.Group{crash}})
	assert.Empty(t, steps)

	assert.Equal(t, []schema.FindingKind{schema.LockCycle}, examine(t, tree, hang).FindingKinds())
	loading := len(steps)
	require.Greater(t, loading, 2)
	assert.Empty(t, steps[loading-1])
	examine(t, tree, hang)
	assert.Len(t, steps, loading)
}

func TestTheCollectorLinksNoneOfThis(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", "../../processor/...", "../../connector/...", "../../converter/...").Output()
	require.NoError(t, err)
	assert.Contains(t, string(out), "internal/crash")
	assert.NotContains(t, string(out), "internal/source")
	assert.NotContains(t, string(out), "golang.org/x/tools")
}

func TestACrashMustBePossibleOnItsLine(t *testing.T) {
	const nilPointer, index = "invalid memory address or nil pointer dereference", "index out of range [3] with length 1"
	for _, tc := range []struct {
		fault, line string
		fits        bool
	}{
		{nilPointer, "return o.total", true},
		{nilPointer, "if o == nil { return 0 }", false},
		{index, "return o.items[3]", true},
		{index, "return o.total", false},
	} {
		dir := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(dir, "main.go"), []byte("package main\n\nfunc total(o *Order) int {\n"+tc.line+"\n}\n"), 0o600))
		dumps, err := parser.Parse(strings.NewReader("panic: runtime error: " + tc.fault + "\n\ngoroutine 1 [running]:\nmain.total(0x0)\n\t/app/main.go:4 +0x1d\n"))
		require.NoError(t, err)
		tree := openTree(t, dir)
		err = tree.Check(withoutSource(dumps[0]))
		_, shown := lineAt(tree, dumps[0].First.Frames[0])
		assert.Equal(t, tc.fits, err == nil, "%s: %v", tc.line, err)
		assert.Equal(t, tc.fits, shown, tc.line)
	}
}

func lineAt(tree *source.Tree, frame parser.Frame) (string, bool) {
	lines := tree.Lines(frame, 0)
	if len(lines) == 0 {
		return "", false
	}
	return lines[0].Text, true
}
