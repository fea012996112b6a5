package runs

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/schema"
)

// movingTag is the same for every release.
const movingTag = "latest"

var (
	// A deployment names its pods NAME-HASH-RANDOM. The hash is spelled without vowels, or in hex.
	deploymentPod = regexp.MustCompile(`.-([0-9a-f]{6,10}|[0-9bcdfghj-np-tv-xz]{8,10})-[0-9a-z]{5}$`)
	// A cron job's pods have the minute since 1970 in that place, and a word can be spelled in hex.
	noHash = regexp.MustCompile(`^(?:[0-3]\d+|\D+)$`)
)

// releasesOf returns the version that the platform names, and what stands in for one.
func releasesOf(get func(keys ...string) string, pod string) (release, likely string) {
	image, _, _ := strings.Cut(get("container.image.name"), "@")
	_, inName, _ := strings.Cut(image[strings.LastIndexByte(image, '/')+1:], ":")
	var tag string
	for candidate := range strings.Lines(cmp.Or(get("container.image.tags", "container.image.tag"), inName)) {
		if tag == "" || tag == movingTag {
			tag = strings.TrimSpace(candidate)
		}
	}
	if tag == movingTag {
		tag, likely = "", movingTag
	}
	if m := deploymentPod.FindStringSubmatch(pod); m != nil && !noHash.MatchString(m[1]) {
		likely = m[1]
	}
	return cmp.Or(get("service.version"), tag), cmp.Or(get("k8s.pod.label.pod-template-hash"), likely)
}

// releaseOf returns the version of a run's program. Behind an unknown prefix, the run may have another program's.
func (t *Table) releaseOf(r *run, by writer, lines []Line) string {
	logged := r.logged.version
	if by.prefix != nil && r.logged.start != "" && !by.wrote(r.logged.start) {
		logged = ""
		for _, line := range lines {
			if line.Marks&MayNameRelease != 0 && by.wrote(line.Text) {
				logged = cmp.Or(t.releaseIn(new(logline.Read(line.Text))), logged)
			}
		}
	}
	return cmp.Or(r.log.source.Release, logged, r.log.source.LikelyRelease)
}

// A naming is a version, with the message of a record that has it, and the start of its line.
type naming struct{ version, message, start string }

// name takes a version that the program logged. A run has one, but a file may go on with the next run at any
// line. That shows when the first record comes again with another version, or two different records agree on one.
func (r *run) name(n naming) {
	isNextRun := r.logged.message == "" || r.logged.message == n.message || r.doubted.version == n.version && r.doubted.message != n.message
	if r.logged.version == "" || isNextRun && !r.isOneRun() {
		r.logged = n
	} else {
		r.doubted = n
	}
}

// noteReleases reads the lines that may name another version than the known one.
func (t *Table) noteReleases(l *log, lines []Line, known string) {
	for i := range lines {
		if line := &lines[i]; line.Marks&MayNameRelease != 0 && !hasWord(line.Text, known) {
			for text := range strings.Lines(line.Text) {
				read := logline.Read(text)
				known = t.noteRelease(l, text, &read, t.releaseIn(&read), known)
			}
		}
	}
}

// releaseIn returns the release's field of a logger's record. At the end of a plain sentence, it is one of the words.
func (t *Table) releaseIn(line *logline.Line) string {
	firstWord, _, _ := strings.Cut(line.Text, " ")
	if line.Level == logline.LevelNone && !strings.ContainsAny(firstWord, "{=") {
		return ""
	}
	return t.releaseAmong(line.Fields)
}

func (t *Table) releaseAmong(fields logline.Fields) string {
	const shortestCommit = 7
	version := fields.Get(t.options.ReleaseField)
	isCounter := len(version) < shortestCommit && strings.Trim(version, "0123456789") == "" // as a row's version is
	if isCounter || !schema.LooksLikeRelease(version) {
		return ""
	}
	return version
}

// noteRelease takes what a record names as its version, and returns the version that is known for the whole log.
func (t *Table) noteRelease(l *log, text string, line *logline.Line, version, known string) string {
	if version == "" {
		return known
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	r := l.runOf(line.Source)
	message := strings.ReplaceAll(cut(line.Message, contextLine), version, "")
	r.name(naming{strings.Clone(version), strings.Clone(message), strings.Clone(cut(text, logline.MaxPrefix))})
	s := t.shardOf(l.key)
	s.mu.Lock()
	defer s.mu.Unlock()
	l.release = ""
	if line.Source == (logline.Source{}) {
		l.release = r.logged.version
	}
	return l.release
}

// hasWord reports whether text has a version, and no longer one that begins with it.
func hasWord(text, version string) bool {
	before, after, found := strings.Cut(text, version)
	isValue := strings.HasSuffix(before, `"`) || strings.HasSuffix(before, "=")
	return version != "" && found && isValue && (after == "" || strings.IndexByte("\"\\ \t\n", after[0]) >= 0)
}
