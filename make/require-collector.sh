#!/bin/sh
# Usage, from the repository's root: make/require-collector.sh v0.NNN.0 MODFILE
# Makes a go.mod require one release of the collector, and no more than that release requires itself.
set -eu

release=$1 modfile=$2
modules=$(sed -n 's|^	\(go\.opentelemetry\.io/collector/[^ ]*\) v[^ ]*$|\1|p' "$modfile")
sed -i.old -e '/^	go\.opentelemetry\.io\//d' -e '/\/\/ indirect$/d' "$modfile"
rm "$modfile.old"

# A module bears the release's number until it is stable, and from then on that of the release's component.
go get -modfile="$modfile" "go.opentelemetry.io/collector/component/componenttest@$release"
stable=$(go list -modfile="$modfile" -m -f '{{.Version}}' go.opentelemetry.io/collector/component)
set --
for module in $modules; do
	version=$(go list -modfile="$modfile" -m -f '{{.Version}}' "$module@$stable" 2>/dev/null) || version=$release
	set -- "$@" "$module@$version"
done
go get -modfile="$modfile" "$@"
go mod tidy -modfile="$modfile"
