#!/bin/sh
# Usage, from the repository's root: make/require-collector.sh v0.NNN.0 MODFILE
# Makes a go.mod require one release of the collector, and no more than that release requires itself.
set -eu

release=$1 modfile=$2
sed -i.old -e '/^	go\.opentelemetry\.io\//d' -e '/\/\/ indirect$/d' "$modfile"
rm "$modfile.old"
go get -modfile="$modfile" "go.opentelemetry.io/collector/otelcol@$release" "go.opentelemetry.io/collector/service@$release" \
	"go.opentelemetry.io/collector/exporter/exporterhelper@$release" "go.opentelemetry.io/collector/receiver/receiverhelper@$release"
go mod tidy -modfile="$modfile"
