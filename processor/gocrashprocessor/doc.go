// Package gocrashprocessor is the go_crash processor. It puts Go crash dumps together again from
// log streams and emits each as structured records. All other records pass unchanged.
//
// # A batch's way
//
//  1. The prefilter divides a batch into spans, each of one stream, and has the driver scan every record
//     once (prefilter.go). Nearly every batch has no start and belongs to no open dump. It goes on as it
//     came, and only the history of its runs hears of it.
//  2. Otherwise its streams are locked (streams.go), and the driver plans what it would do with their
//     records (plan.go). The ordinary ones are sent on. If they are refused, the plan is dropped, so
//     that the batch can come again (consume.go).
//  3. A commit carries the plan out (sink.go). A dump's text goes into the store (dump.go), and its
//     records (report.go) into the outbox, which sends them in order and retries (outbox.go).
//  4. A timer reports the dumps that have gone idle, and the deaths that printed no stack (exits.go).
//
// At start-up, the journal is fed to the streams again (replay.go).
//
// # Words
//
//   - A stream is what one process wrote. Its channels are standard output and standard error.
//   - A start is a line with which a dump may begin. The records that wait for its stack are held.
//   - A dump is paused when it has been reported, and keeps its place for lines that come late.
//   - A tenant is the client metadata that metadata_keys names.
//   - A parcel is a record in the outbox.
package gocrashprocessor
