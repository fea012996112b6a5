package schema

import "slices"

// A CauseKind is a kind of fault. The set is closed, so a cause is safe as a metric label.
type CauseKind string

// The causes.
const (
	NilDereference      CauseKind = "nil_dereference"
	IndexOutOfRange     CauseKind = "index_out_of_range"
	SliceBounds         CauseKind = "slice_bounds_out_of_range"
	NilMapWrite         CauseKind = "nil_map_write"
	TypeAssertion       CauseKind = "type_assertion"
	DivideByZero        CauseKind = "divide_by_zero"
	ChannelMisuse       CauseKind = "channel_misuse"
	SyncMisuse          CauseKind = "sync_misuse"
	UnhashableType      CauseKind = "unhashable_type"
	InvalidSize         CauseKind = "invalid_size"
	NilPanic            CauseKind = "nil_panic"
	RuntimeError        CauseKind = "runtime_error"
	ConcurrentMapAccess CauseKind = "concurrent_map_access"
	Deadlock            CauseKind = "deadlock"
	StackOverflow       CauseKind = "stack_overflow"
	OutOfMemory         CauseKind = "out_of_memory"
	OOMKill             CauseKind = "oom_kill"
	ThreadExhaustion    CauseKind = "thread_exhaustion"
	MemoryCorruption    CauseKind = "memory_corruption"
	MemoryFault         CauseKind = "memory_fault"
	IllegalInstruction  CauseKind = "illegal_instruction"
	Sigquit             CauseKind = "sigquit"
	Sigabrt             CauseKind = "sigabrt"
	TestTimeout         CauseKind = "test_timeout"
	DataRace            CauseKind = "data_race"
	Other               CauseKind = "other"
)

// CauseKinds lists every cause.
var CauseKinds = []CauseKind{
	NilDereference, IndexOutOfRange, SliceBounds, NilMapWrite, TypeAssertion, DivideByZero, ChannelMisuse, SyncMisuse,
	UnhashableType, InvalidSize, NilPanic, RuntimeError, ConcurrentMapAccess, Deadlock, StackOverflow, OutOfMemory,
	OOMKill, ThreadExhaustion, MemoryCorruption, MemoryFault, IllegalInstruction, Sigquit, Sigabrt, TestTimeout,
	DataRace, Other,
}

// A FindingKind is a kind of pattern among a dump's goroutines. The set is closed, so a finding is safe
// as a metric label.
type FindingKind string

// The findings.
const (
	LockCycle      FindingKind = "lock_cycle"
	BlockedHolder  FindingKind = "blocked_holder"
	AbandonedLock  FindingKind = "abandoned_lock"
	AllBlocked     FindingKind = "all_blocked"
	Leaked         FindingKind = "leaked"
	WaitCycle      FindingKind = "wait_cycle"
	Exhausted      FindingKind = "exhausted"
	BlockedWorker  FindingKind = "blocked_worker"
	NoAnswer       FindingKind = "no_answer"
	UnclosedBody   FindingKind = "unclosed_body"
	Growing        FindingKind = "growing"
	LockContention FindingKind = "lock_contention"
	Pileup         FindingKind = "pileup"
	Stuck          FindingKind = "stuck"
)

// FindingKinds lists every finding, the most telling first.
var FindingKinds = []FindingKind{
	LockCycle, BlockedHolder, AbandonedLock, AllBlocked, Leaked,
	WaitCycle, Exhausted, BlockedWorker, NoAnswer, UnclosedBody, Growing, LockContention, Pileup, Stuck,
}

// FatalTypes are the values of [Type] that mean a death, and Types are all of them.
var (
	FatalTypes = []string{"panic", "fatal_error", "signal", "test_timeout", "log_fatal", "exit"}
	Types      = slices.Concat(FatalTypes, []string{"recovered_panic", "data_race", "stack_dump"})
)

// KnownState reports whether some Go release prints a goroutine's state. Only such a state is safe as a metric label.
func KnownState(state string) bool { return slices.Contains(states, state) }

var states = []string{
	"running", "runnable", "syscall", "copystack", "preempted", "idle", "dead", "???", "sync.Mutex.Lock",
	"sync.RWMutex.Lock", "sync.RWMutex.RLock", "sync.WaitGroup.Wait", "sync.Cond.Wait", "semacquire", "chan send",
	"chan send (synctest)", "chan receive", "chan receive (synctest)", "chan send (nil chan)",
	"chan receive (nil chan)", "select", "select (synctest)", "select (no cases)", "IO wait", "sleep", "cleanup wait",
	"coroutine", "debug call", "dumping heap", "finalizer wait", "flushing proc caches", "force gc (idle)",
	"garbage collection", "garbage collection scan", "GC assist marking", "GC assist wait", "GC mark termination",
	"GC scavenge wait", "GC sweep wait", "GC weak to strong wait", "GC worker (active)", "GC worker (idle)",
	"GOMAXPROCS updater (idle)", "leaked", "page trace flush", "panicwait", "stopping the world", "synctest.Run",
	"synctest.Wait", "timer goroutine (idle)", "trace goroutine status", "trace proc status", "trace reader (blocked)",
	"wait for GC cycle", "waiting", "waiting for cgo callback",
}

// Unlisted stands for any value outside its closed set.
const Unlisted = "other"
