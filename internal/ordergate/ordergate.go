// Package ordergate knows the collector's feature gate without which file_log reorders a file's lines.
package ordergate

import "go.opentelemetry.io/collector/featuregate"

// ID is the gate's name.
const ID = "stanza.synchronousLogEmitter"

// IsOff reports whether this collector has the gate, and has it off.
func IsOff() (off bool) {
	featuregate.GlobalRegistry().VisitAll(func(gate *featuregate.Gate) {
		off = off || gate.ID() == ID && !gate.IsEnabled()
	})
	return off
}

// TurnOn turns the gate on, if this collector has it.
func TurnOn() {
	_ = featuregate.GlobalRegistry().Set(ID, true) // fails only in a collector that has no such gate
}
