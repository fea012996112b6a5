// Package runs knows what each process did before it died: its last lines and its release. It also
// finds the deaths that print no stack, and lets each death count once. It has no clock.
//
// A log is a stream of lines that the caller tells apart by a [Key]. Every ordinary line goes into its
// log's history unread, which costs one lock for many lines and no allocation. A run is one life of
// one process. In a pod's log and in journald the two are the same. A plain file holds one run after
// another, and a syslog file those of many programs, which are told apart when a line matters.
//
// Four kinds of evidence tell of a death: a dump, a Go logger's record at level fatal, a notice of
// systemd's or the kernel's, and a container's restart. One death often leaves several, in any
// order. So evidence waits a while for more, until [Table.Report] is called. docs/bugs.md states the rules.
package runs
