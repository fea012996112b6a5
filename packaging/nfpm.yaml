# The .deb and the .rpm. make/dist.sh sets the variables.
name: otelcol-gocrash
version: ${VERSION}
arch: ${ARCH}
description: |
  OpenTelemetry Collector that turns Go crash dumps in logs into records and metrics
  It comes with the command gocrash, which reads the same dumps from a file.
homepage: https://github.com/otel-gocrash/gocrash
maintainer: The gocrash authors
license: Apache-2.0
section: admin
umask: 0o022

contents:
  - {src: "${STAGE}/otelcol-gocrash", dst: /usr/bin/otelcol-gocrash, expand: true, file_info: {mode: 0o755}}
  - {src: "${STAGE}/gocrash", dst: /usr/bin/gocrash, expand: true, file_info: {mode: 0o755}}
  - {src: deploy/host/collector.yaml, dst: /etc/otelcol-gocrash/collector.yaml, type: config|noreplace, file_info: {mode: 0o644}}
  - {src: deploy/host/otelcol-gocrash.service, dst: /usr/lib/systemd/system/otelcol-gocrash.service}
  - {src: deploy/host/tmpfiles.conf, dst: /usr/lib/tmpfiles.d/otelcol-gocrash.conf}
  - {src: deploy/host/log-to-file.conf, dst: /usr/share/otelcol-gocrash/log-to-file.conf}
  - {src: LICENSE, dst: /usr/share/doc/otelcol-gocrash/LICENSE}

scripts:
  postinstall: packaging/postinstall.sh
  preremove: packaging/preremove.sh
