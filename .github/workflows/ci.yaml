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
          - check-generated lint check-api
          - test test-newest-go demo
          - integration-deps test-integration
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

  dist:
    if: github.ref_type == 'tag'
    needs: check
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - uses: actions/setup-go@v6
        with: {go-version: "1.26", check-latest: true, cache: false}
      - run: make dist
      - uses: actions/upload-artifact@v4
        with: {name: dist, path: dist/, if-no-files-found: error}
