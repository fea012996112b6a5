package collectortest

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"go.opentelemetry.io/collector/pdata/plog"
)

// httpClient uses no proxy and leaves no connection open.
var httpClient = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: patience}

// AppendLines adds a record for each line to logs, under a resource of its own with the given service.name.
func AppendLines(logs plog.Logs, service string, lines []string) plog.Logs {
	resource := logs.ResourceLogs().AppendEmpty()
	resource.Resource().Attributes().PutStr("service.name", service)
	records := resource.ScopeLogs().AppendEmpty().LogRecords()
	records.EnsureCapacity(len(lines))
	for _, line := range lines {
		records.AppendEmpty().Body().SetStr(line)
	}
	return logs
}

// Send posts logs to the OTLP/HTTP receiver at address. It returns nil once they are accepted.
func Send(address string, logs plog.Logs) error {
	body, err := (&plog.ProtoMarshaler{}).MarshalLogs(logs)
	if err != nil {
		return err
	}
	_, err = readBody(httpClient.Post("http://"+address+"/v1/logs", "application/x-protobuf", bytes.NewReader(body)))
	return err
}

func readBody(response *http.Response, err error) (string, error) {
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s: %s: %q", response.Request.URL, response.Status, body)
	}
	return string(body), err
}

// A Sample is one line of a Prometheus endpoint.
type Sample struct {
	Name   string
	Labels map[string]string
	Value  float64
}

// Samples is what one scrape found.
type Samples []Sample

// Scrape reads the Prometheus endpoint at address.
func Scrape(address string) (Samples, error) {
	text, err := readBody(httpClient.Get("http://" + address + "/metrics"))
	if err != nil {
		return nil, err
	}
	var samples Samples
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		sample, err := parseSample(line)
		if err != nil {
			return nil, fmt.Errorf("reading the sample %q: %w", line, err)
		}
		samples = append(samples, sample)
	}
	return samples, nil
}

// parseSample reads a line such as: name{a="x",b="y"} 3
func parseSample(line string) (Sample, error) {
	end := max(strings.IndexAny(line, "{ "), 0)
	sample, rest := Sample{Name: line[:end], Labels: map[string]string{}}, line[end:]
	for rest[0] == '{' || rest[0] == ',' {
		name, after, _ := strings.Cut(rest[1:], "=")
		quoted, err := strconv.QuotedPrefix(after)
		if err != nil || len(quoted) == len(after) {
			return sample, strconv.ErrSyntax
		}
		sample.Labels[name], _ = strconv.Unquote(quoted) // QuotedPrefix has checked it
		rest = after[len(quoted):]
	}
	_, err := fmt.Sscan(rest[1:], &sample.Value)
	return sample, err
}

// Select returns the samples with the given name whose labels include the given name, value pairs.
func (ss Samples) Select(name string, pairs ...string) Samples {
	var selected Samples
	for _, s := range ss {
		match := s.Name == name
		for i := 0; match && i < len(pairs); i += 2 {
			match = s.Labels[pairs[i]] == pairs[i+1]
		}
		if match {
			selected = append(selected, s)
		}
	}
	return selected
}

// Sum adds up the samples' values.
func (ss Samples) Sum() (sum float64) {
	for _, s := range ss {
		sum += s.Value
	}
	return sum
}
