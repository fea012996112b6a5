package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/logfile"
	"github.com/otel-gocrash/gocrash/internal/runs"
)

// A logFile is what an argument names, or a file below it.
type logFile struct {
	name   string
	source runs.Source
}

// A fileList expands directories. It follows links, because /var/log/containers has nothing else,
// and lists each file below a directory once.
type fileList struct {
	files   []logFile
	seen    map[string]bool // by the path without links
	output  os.FileInfo     // the report's own file, which must not be read back
	trouble func(name string, err error)
}

func listFiles(arguments []string, out io.Writer, trouble func(string, error)) []logFile {
	l := fileList{seen: map[string]bool{}, trouble: trouble}
	if file, ok := out.(*os.File); ok {
		l.output, _ = file.Stat()
	}
	for _, name := range arguments {
		if info, err := os.Stat(name); name == stdinArgument || err != nil || !info.IsDir() {
			l.files = append(l.files, logFile{name, sourceOf(name)})
		} else if l.add(name) == 0 {
			trouble(name, errors.New("there is no file in this directory"))
		}
	}
	return l.files
}

// add returns how many entries it has met at or below name.
func (l *fileList) add(name string) int {
	info, err := os.Stat(name)
	if err != nil {
		l.trouble(name, err)
		return 1
	}
	target := withoutLinks(name)
	if l.seen[target] {
		return 1
	}
	l.seen[target] = true

	switch {
	case info.IsDir():
		return l.addEntries(name)
	case !info.Mode().IsRegular():
		l.trouble(name, errors.New("it is not a regular file, so it is read only if you name it"))
	case l.output == nil || !os.SameFile(info, l.output):
		if name == stdinArgument {
			name = "." + string(filepath.Separator) + name
		}
		l.files = append(l.files, logFile{name, logfile.SourceOf(target)})
	}
	return 1
}

func (l *fileList) addEntries(dir string) (met int) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		l.trouble(dir, err)
		met++
	}
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	for _, name := range oldestFirst(names) {
		met += l.add(filepath.Join(dir, name))
	}
	return met
}

// oldestFirst sorts paths that have slashes, directory by directory.
func oldestFirst(paths []string) []string {
	keys := make(map[string][]string, len(paths))
	for _, path := range paths {
		for name := range strings.SplitSeq(path, "/") {
			keys[path] = append(keys[path], ageKey(name), name)
		}
	}
	slices.SortFunc(paths, func(a, b string) int { return slices.Compare(keys[a], keys[b]) })
	return paths
}

var (
	digits = regexp.MustCompile(`\d+`)
	// A rotated file ends in a date, or in a number that rises with its age.
	rotation = regexp.MustCompile(`^(.+?)(?:[.-](\d{4}[\d-]{4,})|\.(\d{1,3}))?(?:\.gz)?$`)
)

// ageKey sorts names oldest first: 2.log before 10.log, and app.log.2 before app.log.1 before app.log.
func ageKey(name string) string {
	parts := rotation.FindStringSubmatch(name)
	if parts == nil {
		return name
	}
	stem, date, number := parts[1], parts[2], parts[3]
	stem = digits.ReplaceAllStringFunc(stem, func(n string) string { return fmt.Sprintf("%020s", n) })
	age := "~" // the file that is being written
	switch {
	case date != "":
		age = date
	case number != "":
		age = strings.Map(func(digit rune) rune { return '9' - digit + '0' }, fmt.Sprintf("%03s", number))
	}
	return stem + "\x00" + age
}

// sourceOf returns what a file's own path says of its writer, such as a container's run.
func sourceOf(name string) runs.Source {
	if name == stdinArgument {
		return runs.Source{}
	}
	return logfile.SourceOf(withoutLinks(name))
}

// withoutLinks returns an absolute path that has slashes.
func withoutLinks(name string) string {
	target, _ := filepath.EvalSymlinks(name)
	target, _ = filepath.Abs(cmp.Or(target, name))
	return filepath.ToSlash(target)
}

// podsFirst orders files so that a pod is known when the kernel's log tells of a kill in it.
func podsFirst[File any](files []File, source func(File) runs.Source) []File {
	var pods, others []File
	for _, file := range files {
		if source(file).Container != "" {
			pods = append(pods, file)
		} else {
			others = append(others, file)
		}
	}
	return append(pods, others...)
}
