#!/bin/sh
# Usage, from the repository's root: make/dist.sh OCB OUTPUT_DIR OS/ARCH...
# Writes an archive for each platform, and checksums.txt for every archive of this version there.
set -eu

ocb=$1 out=$2
shift 2
[ $# -gt 0 ] || { echo "PLATFORMS is empty: name one, such as linux/amd64" >&2; exit 2; }
for platform; do
	go tool dist list | grep -qxF "$platform" ||
		{ echo "PLATFORMS: $platform is not in \`go tool dist list\`" >&2; exit 2; }
	case $platform in windows/*)
		command -v zip >/dev/null || { echo "$platform needs zip, which is not installed" >&2; exit 2; }
	esac
done

root=$PWD
version=$(sed -n 's/^  version: //p' builder-config.yaml)
mkdir -p "$out" .build
out=$(cd "$out" && pwd)
work=$(mktemp -d .build/dist.XXXXXX)
trap 'rm -rf "$root/$work"' EXIT

env "dist.output_path=$work/sources" "$ocb" --config builder-config.yaml --skip-compilation

for platform; do
	os=${platform%/*} arch=${platform#*/}
	name=gocrash_${version}_${os}_$arch
	stage=$root/$work/$name
	exe=$(GOOS=$os GOARCH=$arch go env GOEXE)
	echo "Building $name"

	mkdir "$stage"
	env CGO_ENABLED=0 GOOS="$os" GOARCH="$arch" "dist.output_path=$work/sources" \
		"$ocb" --config builder-config.yaml --skip-generate --skip-get-modules
	mv "$work/sources/otelcol-gocrash$exe" "$stage"
	CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -trimpath -ldflags="-s -w -X main.version=v$version" \
		-o "$stage/" ./cmd/gocrash
	cp -R LICENSE README.md deploy docs "$stage"
	rm -r "$stage/deploy/grafana/generator"
	tar -cf - processor/*/*.md connector/*/*.md | tar -xf - -C "$stage" # the components' settings

	rm -f "$out/$name".*
	case $os in
	windows) (cd "$work" && zip -qr "$out/$name.zip" "$name") ;;
	*) tar -C "$work" -czf "$out/$name.tar.gz" "$name" ;;
	esac
done

cd "$out"
if command -v sha256sum >/dev/null; then
	sha256sum "gocrash_${version}_"*
else
	shasum -a 256 "gocrash_${version}_"*
fi >checksums.txt
cat checksums.txt
