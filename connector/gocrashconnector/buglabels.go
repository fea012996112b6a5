package gocrashconnector

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/schema/received"
)

// This file keeps a log's words out of a bug's labels. A log can forge a frame, and anybody may have
// written the record, so each label is built from closed sets and from what has the shape of a name from code.

// A bug is the labels that one bug has in every release.
type bug struct {
	id      string
	title   string
	subject string // the title without the message, which the variants of one function's message share
	finding string // what a hang is named after
}

// A build is the labels that can change from one release of a bug to the next.
type build struct {
	Release string `json:"release,omitempty"`
	Place   string `json:"place,omitempty"`
	URL     string `json:"url,omitempty"`
}

const (
	identifier = `[\pL_][\pL\pN_]*`
	qualifier  = `[\w.-]+(?:/v\d+)?\.`
	receiver   = `\(\*` + identifier + `\)\.`
	goFile     = `[\w.-]+\.(?:go|s)`
)

var (
	bugIDShape = regexp.MustCompile(`^b\d{1,3}-[0-9a-f]{1,32}$`)
	// "orders.(*Order).Total", "pgx/v5.Connect", "(*Order).Total", or "orders/total.go" where the function is not printed.
	functionShape = regexp.MustCompile(`^(?:(?:` + qualifier + `|(?:` + qualifier + `)?` + receiver + `)` + identifier + `|(?:[\w.-]+/(?:v\d+/)?)?` + goFile + `)$`)
	fileShape     = regexp.MustCompile(`^` + goFile + `$`)
	linkShape     = regexp.MustCompile(`^https?://[\w.-]+(?::\d+)?/[\w./+~%-]+#(?:L|lines-)\d+$`)
	nameSeparator = regexp.MustCompile(`, | and `)
)

// faults maps the words with which a title can begin to their finding, or to "".
var faults = func() map[string]string {
	faults := map[string]string{}
	for _, key := range schema.Types {
		faults[schema.FaultTitle(key)] = ""
	}
	for _, cause := range schema.CauseKinds {
		faults[schema.FaultTitle(string(cause))] = ""
	}
	for _, finding := range schema.FindingKinds {
		faults[schema.FaultTitle(string(finding))] = string(finding)
	}
	return faults
}()

// newBug returns the labels of a dump's bug. They are zero if the id is none.
func newBug(id, title, dumpType, cause string, messageInTitle bool) bug {
	if !bugIDShape.MatchString(id) {
		return bug{}
	}
	head, _, _ := strings.Cut(title, ": ")
	fault, names, _ := strings.Cut(head, " in ")
	finding, known := faults[strings.TrimSuffix(fault, " with no finding")]
	switch {
	case !known && cause == string(schema.Other):
		head = schema.FaultTitle(dumpType)
	case !known:
		head = schema.FaultTitle(cause)
	case !areFunctions(names):
		head = fault
	}
	b := bug{id: strings.Clone(id), subject: labelValue(head), finding: finding}
	b.title = b.subject
	if messageInTitle && title != "" {
		b.title = labelValue(title)
	}
	return b
}

// areFunctions reports whether a list such as "a.F, b.G and others" holds only names from code.
func areFunctions(list string) bool {
	names := nameSeparator.Split(strings.TrimSuffix(list, " and others"), -1)
	return !slices.ContainsFunc(names, func(name string) bool { return !functionShape.MatchString(name) })
}

func newBuild(dump received.Reading, resource pcommon.Map) build {
	var b build
	if schema.LooksLikeRelease(dump.Release) || namesRelease(resource, dump.Release) {
		b.Release = labelValue(dump.Release)
	}
	file := path.Base(dump.File)
	if !fileShape.MatchString(file) || dump.Line == 0 {
		return b
	}
	b.Place = labelValue(file + ":" + strconv.FormatInt(dump.Line, 10))
	leadsThere := linkShape.MatchString(dump.SourceURL) && strings.Contains(dump.SourceURL, "/"+file+"#")
	if leadsThere && len(dump.SourceURL) <= maxLabelBytes { // a link that is cut leads elsewhere
		b.URL = labelValue(dump.SourceURL)
	}
	return b
}

// releaseAttributes are where a platform names a release. It may choose any name, such as "blue".
var releaseAttributes = []string{
	"service.version", "container.image.tags", "container.image.tag", "container.image.name",
	"k8s.pod.label.pod-template-hash", "k8s.pod.name",
}

func namesRelease(resource pcommon.Map, release string) bool {
	return slices.ContainsFunc(releaseAttributes, func(name string) bool {
		return strings.Contains(received.Text(resource, name), release)
	})
}
