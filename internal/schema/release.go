package schema

import (
	"regexp"
	"strings"
)

// releasePart matches what stands between a release's separators: a number, a commit, or a word from a closed set.
var releasePart = regexp.MustCompile(`^(?:\d{1,14}|\d{8}T\d{4,6}Z?|g?(?:[0-9a-f]{6,12}|[0-9a-f]{40})|` +
	`(?i:\d*(?:v|r|a|b|p|rc|alpha|beta|pre|preview|dev|devel|snapshot|nightly|canary|hotfix|patch|build|release|` +
	`main|master|git|sha|dirty|incompatible)\d{0,14}))$`)

// LooksLikeRelease reports whether s is a version or a commit, such as "v1.4.0-rc.1", "2026.03.14" or "main-3f2a9c1".
// Such a text holds no word of a log.
func LooksLikeRelease(s string) bool {
	const maxRelease = 80
	if len(s) > maxRelease || !strings.ContainsAny(s, "0123456789") {
		return false
	}
	for _, part := range strings.FieldsFunc(s, func(r rune) bool { return strings.ContainsRune(".-+_", r) }) {
		if !releasePart.MatchString(part) {
			return false
		}
	}
	return true
}
