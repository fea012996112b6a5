package gocrashsentryexporter

import (
	"errors"
	"net/url"
	"path"
	"regexp"
	"strings"

	"go.opentelemetry.io/collector/config/configopaque"
)

// A dsn is a project's address and key. The address does not hold the key, so an error may name it.
type dsn struct {
	envelopeURL string
	key         configopaque.String
}

var (
	keyShape     = regexp.MustCompile(`^[\w-]+$`)
	projectShape = regexp.MustCompile(`^\d+$`)
)

// parseDSN's errors complete a sentence, and hold nothing of the text.
func parseDSN(text configopaque.String) (dsn, error) {
	u, err := url.Parse(strings.TrimSpace(string(text))) // a secret's file may end in a newline
	switch {
	case text == "":
		return dsn{}, errors.New("it is empty")
	case err != nil || u.Hostname() == "" || u.Scheme != "https" && u.Scheme != "http":
		return dsn{}, errors.New("it is no http or https address")
	case !keyShape.MatchString(u.User.Username()):
		return dsn{}, errors.New("it has no key")
	}
	prefix, project := path.Split(strings.TrimSuffix(u.Path, "/"))
	if !projectShape.MatchString(project) {
		return dsn{}, errors.New("it does not end in a project's number")
	}
	envelope := url.URL{Scheme: u.Scheme, Host: u.Host, Path: prefix + "api/" + project + "/envelope/"}
	return dsn{envelope.String(), configopaque.String(u.User.Username())}, nil
}
