package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"go.opentelemetry.io/collector/pdata/plog"
	"go.yaml.in/yaml/v3"

	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
)

const containers = 200

// onANode reads a tree like /var/log/pods. The processor's settings are to be added.
const onANode = `
extensions::file_storage: {directory: "${env:STORAGE}", create_directory: true}
service::extensions: [file_storage]
service::pipelines::logs::processors: [go_crash]
receivers::file_log:
  include: ["${env:INBOX}/*/*/*.log"]
  include_file_path: true
  include_file_name: false
  operators: [{type: container}]
processors::go_crash: `

// shippedSettings are the processor's in deploy/kubernetes.
func shippedSettings() (map[string]any, error) {
	root, err := collectortest.Root()
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(filepath.Join(root, "deploy", "kubernetes", "collector.yaml"))
	var config struct{ Processors map[string]map[string]any }
	err = errors.Join(err, yaml.Unmarshal(text, &config))
	return config.Processors["go_crash"], err
}

func (b *bench) shipped() ([]row, error) {
	settings, err := shippedSettings()
	if err != nil {
		return nil, err
	}
	inline, err := json.Marshal(settings)
	if err != nil {
		return nil, err
	}
	l, lines := load{}, logLines(b.lines/2, ordinaryMessages)
	for c := range containers {
		var text strings.Builder
		for i := c; i < len(lines); i += containers {
			fmt.Fprintf(&text, "2026-03-14T09:00:00.%09dZ stdout F %s\n", i, lines[i])
		}
		l.files = append(l.files, file{fmt.Sprintf("shop_app-%d_%032x/app/0.log", c, c), text.String()})
	}
	const work = "Ordinary lines from 200 containers, with the settings of `deploy/`"
	inCollector, err := b.shareRow("shipped", work, l, pipeline{settings: onANode + string(inline), want: tally{others: len(lines)}})
	if err != nil {
		return nil, err
	}

	delete(settings, "storage") // ordinary lines never reach it
	f := feed{lines: logLines(b.lines/5/containers+1, ordinaryMessages), streams: containers, pods: true, settings: settings}
	inProcess, err := b.allocationRow(work+", in process", f)
	return []row{inCollector, inProcess}, err
}

// appendPodLine adds a record as the container operator leaves it, in a resource of its own.
func appendPodLine(logs plog.Logs, pod, line string) {
	resource := logs.ResourceLogs().AppendEmpty()
	attributes := resource.Resource().Attributes()
	attributes.PutStr("k8s.namespace.name", "shop")
	attributes.PutStr("k8s.pod.name", pod)
	attributes.PutStr("k8s.pod.uid", pod)
	attributes.PutStr("k8s.container.name", "app")
	attributes.PutStr("k8s.container.restart_count", "0")
	r := resource.ScopeLogs().AppendEmpty().LogRecords().AppendEmpty()
	r.Body().SetStr(line)
	r.Attributes().PutStr("log.iostream", "stdout")
	r.Attributes().PutStr("log.file.path", "/var/log/pods/shop_"+pod+"_"+pod+"/app/0.log")
}
