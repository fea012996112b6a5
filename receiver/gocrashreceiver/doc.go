// Package gocrashreceiver watches running Go programs through their pprof endpoints. It counts their
// goroutines, and reports a leak or a hang in the same records as the go_crash processor's.
//
// A target has one poller for each of its addresses. What a profile means is decided in package watch.
package gocrashreceiver
