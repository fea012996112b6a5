package links

import (
	"regexp"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"
)

// A Build is what is known of the program that ran. Any field may be empty.
type Build struct {
	Repository string // its address
	Revision   string // the commit
	Release    string
}

// BuildOf reads a build from a resource's attributes, and from the release that gocrash found.
func BuildOf(attribute func(name string) string, release string) Build {
	// The hash of a pod's template only looks like a commit.
	if attribute("k8s.pod.label.pod-template-hash") == release || strings.Contains(attribute("k8s.pod.name"), "-"+release+"-") {
		release = ""
	}
	return Build{attribute("vcs.repository.url.full"), attribute("vcs.ref.head.revision"), release}
}

var (
	revisionShape = regexp.MustCompile(`^\w[\w+-]*(?:[./][\w+-]+)*$`)
	// "3f2a9c1", an image's tag "sha-3f2a9c1", or "v1.2.3-4-g3f2a9c1" from git describe.
	commitInRelease = regexp.MustCompile(`^(?:sha-|git-|\S+-\d+-g)?([0-9a-f]{7,12}|[0-9a-f]{40})$`)
	// A tag that was cut from a repository, as against a number that a build made up.
	tagShape = regexp.MustCompile(`^v\d+\.\d+\.\d+(?:-(?:alpha|beta|rc)\.?\d*)?$`)
)

// ref returns the commit or tag of the program's own code, or "".
func (b Build) ref() (ref string, isTag bool) {
	commit := commitInRelease.FindStringSubmatch(b.Release)
	switch {
	case revisionShape.MatchString(b.Revision):
		return b.Revision, false
	case commit != nil && strings.ContainsAny(commit[1], "abcdef"): // digits alone are a date or a build's number
		return commit[1], false
	case module.IsPseudoVersion(b.Release):
		return moduleRef("", b.Release), false
	case tagShape.MatchString(b.Release):
		return moduleRef("", b.Release), true
	default:
		return "", false
	}
}

// moduleRef returns the commit or tag of a version of the module in dir, or "".
func moduleRef(dir, version string) string {
	version = strings.TrimSuffix(version, "+incompatible")
	// These stand for a module that a directory replaces, or for changes that were never committed.
	unpublished := version == "v0.0.0" || module.IsZeroPseudoVersion(version) || semver.Build(version) != ""
	if unpublished || !semver.IsValid(version) {
		return ""
	}
	commit, err := module.PseudoVersionRev(version)
	if err == nil {
		return commit
	}
	return strings.TrimPrefix(withoutMajor(dir)+"/"+version, "/")
}

var (
	majorAtEnd   = regexp.MustCompile(`(?:^|/)v(?:[2-9]|[1-9]\d+)$`)
	majorAtStart = regexp.MustCompile(`^v(?:[2-9]|[1-9]\d+)/`)
)

func withoutMajor(dir string) string { return majorAtEnd.ReplaceAllString(dir, "") }
