// Package driver takes lines and time, and gives reports. The processor and the command both read
// logs through it, so they agree. It knows no clock and no collector type.
//
// # A line's way
//
// [Driver.Mark] scans each line once. Nearly every line has no mark and belongs to no dump, so it goes
// straight to its log's history in package runs. Any other goes to its log's [Stream].
//
// There, package unwrap decodes a record into lines, and says how each fits the wrapper of each track.
// The line goes to the dump that it fits best, whose cursor makes a token of it (route.go). If no
// dump takes it, it joins the backlog, and may be a start, or be held behind one (starts.go).
// The stack is the evidence: its first position shows the wrapper, and the backlog is then read
// once more through that wrapper (lookback.go). Only this opens a dump. A logger's own caller
// is no position (callers.go).
//
// All that happens in a [Plan], which notes events and can be undone. Committing it plays the
// events to each dump's parser and text (assembly.go). So a batch that is refused changes nothing.
// Package crash examines each dump once, and runs says where it came from.
//
// # Words
//
//   - A stream is one process's log, or a log in which several sources are mixed.
//   - A source is whatever wrote the lines that have one wrapper.
//   - An anchor is a word that package scan looks for. A line without one starts nothing.
//   - A start is a line with which a dump may begin. A sure start needs no stack. A loose one stands
//     behind words, so that its prefix says little about its source.
//   - A mention only speaks of a panic. It is never held, but the next few lines are watched for frames.
//   - A unit is routed as one: a record, or the records that hold the pieces of one line.
//   - The backlog is the last lines that no dump took, whether they are held or have passed.
//   - A bystander is a line that a start holds without taking it, so that the two leave in order.
//   - A track follows one start, or one dump.
//
// # The states of a track
//
//	tentative   A start that holds its lines. Its cursor only says for how long.
//	            It is gone when they turn out to be a dump, or to be none.
//	remembered  A start whose lines have passed, because it went idle or held too many.
//	            A line of Go's own makes it tentative again.
//	open        A dump that takes lines.
//	sealed      A dump that is complete. It waits only for a second printing, or a second thread's panic.
//	paused      A dump that has been reported, because it went idle or was flushed.
//	            A line that goes on with it makes it open again.
//	gone        The end of every track.
package driver
