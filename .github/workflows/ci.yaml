name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  check:
    name: make ${{ matrix.targets }}
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        targets:
          - check-generated lint lint-page check-api
          - test test-newest-go test-newest-collector demo
          - integration-deps test-integration # without root, the node and the hosts are skipped
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
          check-latest: true
          cache-dependency-path: |
            **/go.sum
            builder-config*.yaml
      - uses: mamba-org/setup-micromamba@v2
      - if: contains(matrix.targets, 'lint')
        uses: golangci/golangci-lint-action@v9
        with: {version: v2.12.2, install-only: true}
      - run: make ${{ matrix.targets }}

  release:
    if: github.ref_type == 'tag'
    needs: check
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: write
      packages: write
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - uses: actions/setup-go@v6
        with: {go-version: "1.26", check-latest: true, cache: false}
      - name: Require the tag to be the version
        run: test "$GITHUB_REF_NAME" = "v$(make --silent version)"
      - run: make dist
      - name: Push the image
        env:
          TOKEN: ${{ github.token }}
        run: |
          image=ghcr.io/${GITHUB_REPOSITORY_OWNER,,}/otelcol-gocrash:${GITHUB_REF_NAME#v}
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          for arch in amd64 arm64; do
            docker load --input dist/*_linux_"$arch".image.tar
            docker tag "otelcol-gocrash:${GITHUB_REF_NAME#v}" "$image-$arch"
            docker push "$image-$arch"
          done
          docker manifest create "$image" "$image-amd64" "$image-arm64"
          docker manifest push "$image"
      - name: Publish the files
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --notes-file CHANGELOG.md dist/*
