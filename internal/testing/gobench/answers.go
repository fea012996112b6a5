package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/crash/hang"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

// classFindings has the findings that are right for each published class of lock bug. GoBench files
// a missing unlock under double locking.
var classFindings = map[string][]schema.FindingKind{
	"ab-ba deadlock": {schema.LockCycle},
	"ab-ba leak":     {schema.LockCycle},
	"rwr deadlock":   {schema.LockCycle},
	"double locking": {schema.LockCycle, schema.AbandonedLock},
	"missing unlock": {schema.AbandonedLock},
	"channel & lock": {schema.BlockedHolder},
}

var lockFindings = []schema.FindingKind{schema.LockCycle, schema.BlockedHolder, schema.AbandonedLock}

// holders has the functions that hold a lock when each program hangs, or that left it locked.
// GoBench does not publish these: they are model-labelled, from the programs' code.
var holders = map[string][]string{
	"Cockroach10214":  {"Store.sendQueuedHeartbeats", "Replica.tick"},
	"Cockroach1055":   {"Stopper.Stop", "Stopper.Quiesce"},
	"Cockroach16167":  {"Executor.execParsed"},
	"Cockroach3710":   {"Store.ForceRaftLogScanAndProcess"},
	"Cockroach584":    {"gossip.bootstrap"},
	"Cockroach6181":   {"rangeDescriptorCache.LookupRangeDescriptor"},
	"Cockroach7504":   {"tableState.release", "tableNameCache.get"},
	"Cockroach9935":   {"loggingT.outputLogEntry"},
	"Etcd10492":       {"lessor.Renew"},
	"Etcd5509":        {"remoteClient.acquire"},
	"Etcd6708":        {"httpClusterClient.Sync"},
	"Etcd6873":        {"watchBroadcasts.stop"},
	"Etcd7492":        {"tokenSimple.assignSimpleTokenToUser"},
	"Etcd7902":        {"doRounds"},
	"Grpc1460":        {"http2Client.keepalive"},
	"Grpc3017":        {"lbCacheClientConn.RemoveSubConn"},
	"Grpc795":         {"Server.GracefulStop"},
	"Hugo3251":        {"remoteLock.URLLock", "resGetRemote"},
	"Hugo5379":        {"Page.initContent", "Page.initPlain"},
	"Istio16224":      {"Istio16224"},
	"Kubernetes10182": {"statusManager.SetPodStatus"},
	"Kubernetes11298": {"notifier.serviceLoop"},
	"Kubernetes13135": {"Cacher.startCaching", "WatchCache.processEvent"},
	"Kubernetes1321":  {"Mux.distribute"},
	"Kubernetes26980": {"processorListener.pop"},
	"Kubernetes30872": {"federatedInformerImpl.ClustersSynced", "DeltaFIFO.Pop"},
	"Kubernetes58107": {"ResourceQuotaController.worker"},
	"Kubernetes62464": {"stateMemory.GetCPUSetOrDefault"},
	"Kubernetes6632":  {"idleAwareFramer.WriteFrame"},
	"Moby17176":       {"DeviceSet.cleanupDeletedDevices"},
	"Moby27782":       {"JSONFileLogger.readLogs"},
	"Moby28462":       {"Daemon.StateChanged"},
	"Moby36114":       {"serviceVM.hotAddVHDsAtStart"},
	"Moby4951":        {"DeviceSet.DeleteDevice"},
	"Moby7559":        {"UDPProxy.Run"},
	"Serving2137":     {"Serving2137"},
	"Syncthing4829":   {"Mapping.clearAddresses"},
}

// A tally counts the answers of one way to diagnose.
type tally struct {
	bugs      int // lock bugs that hang
	bugsNamed int // those in which a blocker is named
	bugsRight int // those with the finding of their class, and the function that holds each lock

	named      int // programs of any class in which a blocker is named
	namedRight int // those in which each named goroutine is one that holds a lock
}

func (t tally) String() string {
	return fmt.Sprintf("a blocker is named in %d of the %d lock bugs that hang, and %d have the right finding and function. "+
		"Of all %d programs with a named blocker, %d have the right goroutines.", t.bugsNamed, t.bugs, t.bugsRight, t.named, t.namedRight)
}

// add scores a report, and returns its cell in the table.
func (t *tally) add(p program, onLock bool, r *crash.Report) string {
	chains := slices.DeleteFunc(slices.Clone(r.Findings), func(p hang.Finding) bool { return !slices.Contains(lockFindings, p.Kind) })
	isHolder := func(f parser.Frame) bool { return slices.Contains(holders[p.name], plainName(f)) }
	rightGoroutines, rightFunctions := true, true
	for _, chain := range chains {
		for _, b := range blockers(chain) {
			rightGoroutines = rightGoroutines && slices.ContainsFunc(b.stack, isHolder)
			rightFunctions = rightFunctions && isHolder(b.function)
		}
	}
	isBug := onLock && p.isLockBug()
	t.bugs += count(isBug)
	if len(chains) == 0 {
		return "-"
	}
	finding := chains[0].Kind
	rightClass := !isBug || slices.Contains(classFindings[strings.ToLower(p.class)], finding)
	t.named++
	t.namedRight += count(rightGoroutines)
	t.bugsNamed += count(isBug)
	t.bugsRight += count(isBug && rightClass && rightFunctions)
	switch {
	case !rightGoroutines:
		return string(finding) + ", WRONG GOROUTINE"
	case !rightFunctions:
		return string(finding) + ", another function"
	case !rightClass:
		return string(finding) + ", another class"
	default:
		return string(finding)
	}
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

// A blocker is a function that a pattern blames, and the stack that it is on.
type blocker struct {
	function parser.Frame
	stack    []parser.Frame
}

func blockers(p hang.Finding) []blocker {
	if p.Kind == schema.AbandonedLock {
		return []blocker{{p.Exits[0].TakenAt, p.Blamed[0].Frames}}
	}
	var all []blocker
	for _, e := range p.Edges {
		isBlamed := slices.ContainsFunc(p.Blamed, func(s parser.Stack) bool { return slices.Contains(s.Frames, e.HoldsIn) })
		if isBlamed {
			all = append(all, blocker{e.HoldsIn, e.To.Group.Frames})
		}
	}
	return all
}

// noise is what a name loses to become "Type.method": all before the receiver, the program's suffix and closures' numbers.
var noise = regexp.MustCompile(`^.*\(\*|^main\.|_[a-z]+\d+|\)|\.(func)?\d+`)

func plainName(f parser.Frame) string { return noise.ReplaceAllString(f.Function, "") }

// A rootTally counts the answers for the bugs of channels, WaitGroups and Conds. The runtime's leak
// profile says which goroutines can never go on, and the root must be one of them.
type rootTally struct{ bugs, found, named, right int }

func (t rootTally) String() string {
	return fmt.Sprintf("of the %d that hang, a root is named in %d, and is a leaked goroutine in %d. %d get a finding.", t.bugs, t.named, t.right, t.found)
}

// add scores a report, and returns its cell in the table.
func (t *rootTally) add(marked *parser.Dump, r *crash.Report) string {
	t.bugs++
	if strings.HasPrefix(r.Diagnosis, "No pattern") || len(r.Stacks) == 0 {
		return "-"
	}
	isLeaked := slices.ContainsFunc(marked.Groups, func(g parser.Group) bool { return g.Leaked && slices.Equal(g.Frames, r.Stacks[0].Frames) })
	t.named++
	t.right += count(isLeaked)
	t.found += count(len(r.Findings) > 0)
	cell := "a root"
	if len(r.Findings) > 0 {
		cell = string(r.Findings[0].Kind)
	}
	if !isLeaked {
		return cell + ", WRONG GOROUTINE"
	}
	return cell
}
