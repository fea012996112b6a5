// Package integration tests what deploy/ and the docs ship, with the built collector and real
// servers on loopback. `make integration-deps test-integration` runs it.
package integration
