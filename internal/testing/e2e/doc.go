// Package e2e tests bin/otelcol-gocrash from its receivers to its exporters. `make test` builds it
// first. The slow tests of its memory have the build tag "load", and `make test-load` runs them.
package e2e
