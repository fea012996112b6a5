#!/bin/sh
# Usage, from the repository's root: VERSION=... CERTIFICATES=FILE make/dist.sh OCB OUTPUT_DIR OS/ARCH...
# Writes an archive for each platform, and for Linux also a .deb, an .rpm and an image. checksums.txt
# lists every file of this version there.
set -eu

ocb=$1 out=$2
shift 2
[ $# -gt 0 ] || { echo "PLATFORMS is empty: name one, such as linux/amd64" >&2; exit 2; }
for platform; do
	go tool dist list | grep -qxF "$platform" ||
		{ echo "PLATFORMS: $platform is not in \`go tool dist list\`" >&2; exit 2; }
	case $platform in
	windows/*) command -v zip >/dev/null || { echo "$platform needs zip, which is not installed" >&2; exit 2; } ;;
	linux/*) [ -r "$CERTIFICATES" ] || { echo "CERTIFICATES: the image needs a PEM file, and $CERTIFICATES is none" >&2; exit 2; } ;;
	esac
done

root=$PWD
mkdir -p "$out" .build
out=$(cd "$out" && pwd)
work=$(mktemp -d .build/dist.XXXXXX)
trap 'rm -rf "$root/$work"' EXIT

tools=$root/$work/tools
GOOS='' GOARCH='' CGO_ENABLED=0 go -C packaging build -trimpath -o "$tools/" ./image tool
env "dist.output_path=$work/sources" "$ocb" --config builder-config.yaml --skip-compilation

for platform; do
	os=${platform%/*} arch=${platform#*/}
	name=gocrash_${VERSION}_${os}_$arch
	stage=$root/$work/$name
	exe=$(GOOS=$os GOARCH=$arch go env GOEXE)
	echo "Building $name"

	mkdir "$stage"
	env CGO_ENABLED=0 GOOS="$os" GOARCH="$arch" "dist.output_path=$work/sources" \
		"$ocb" --config builder-config.yaml --skip-generate --skip-get-modules
	mv "$work/sources/otelcol-gocrash$exe" "$stage"
	CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -trimpath -ldflags="-s -w -X main.version=v$VERSION" \
		-o "$stage/" ./cmd/gocrash
	cp -R LICENSE README.md CHANGELOG.md CONTRIBUTING.md deploy docs "$stage"
	rm -r "$stage/deploy/grafana/generator"
	tar -cf - ./*/gocrash*/*.md | tar -xf - -C "$stage" # the components' settings

	rm -f "$out/$name".*
	case $os in
	windows) (cd "$work" && zip -qr "$out/$name.zip" "$name") ;;
	*) tar -C "$work" -czf "$out/$name.tar.gz" "$name" ;;
	esac

	[ "$os" = linux ] || continue
	for format in deb rpm; do
		ARCH=$arch STAGE=$stage "$tools/nfpm" package --config packaging/nfpm.yaml --packager $format --target "$out/$name.$format"
	done
	"$tools/image" -collector "$stage/otelcol-gocrash" -certificates "$CERTIFICATES" -license LICENSE \
		-arch "$arch" -tag "otelcol-gocrash:$VERSION" -output "$out/$name.image.tar"
done

cd "$out"
if command -v sha256sum >/dev/null; then
	sha256sum "gocrash_${VERSION}_"*
else
	shasum -a 256 "gocrash_${VERSION}_"*
fi >checksums.txt
cat checksums.txt
