// Package gocrashprocessor is the go_crash processor. It puts Go crash dumps together again from
// log streams and emits each as structured records. All other records pass unchanged.
package gocrashprocessor
