// Package exits finds the deaths that print no stack, and reports each of them once.
//
// Three kinds of evidence tell of one: a container's restart count rises, systemd or the kernel
// prints a notice, or a Go logger writes a record at level fatal. One death often leaves several, and a
// dump too, in any order. So evidence opens a suspicion, which later evidence joins or explains, and
// which the caller collects after a while. The package has no clock: time is passed in.
//
// A process is what the caller keeps last lines for. A run is one life of a program. In a pod's log and
// in journald the two are the same; a plain file is one process that holds many runs, and a syslog file
// many programs. docs/bugs.md states the rules.
package exits
