// Package gocrashsentryexporter sends gocrash's dump records to a tracker that speaks Sentry's protocol.
//
// A batch is split into dumps, and each waits in its workload's queue as the records that it came in.
// It becomes an event only as it is sent.
package gocrashsentryexporter
