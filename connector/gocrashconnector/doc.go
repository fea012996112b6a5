// Package gocrashconnector turns the go_crash processor's gocrash.dump records into metrics.
// It shares no state with the processor, so it may run in another collector.
package gocrashconnector
